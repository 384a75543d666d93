//! Graphs and their shape.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::prelude::*;
use crate::graph::{Contents, Graph, Work};
use crate::operation::CopyForm;

/// Reports the number of items, or as many of them as `count` has room for. The rest of the array is zeroed.
fn list(items: &[usize], array: Out<usize>, count: Out<usize>) -> Result {
    if array.is_null() {
        return count.set(items.len());
    }
    let room = count.get()?;
    array.set_all(&items.iter().copied().chain(std::iter::repeat(0)).take(room).collect::<Vec<_>>())?;
    count.set(room.min(items.len()))
}

#[apply(entry)]
fn hipGraphCreate(graph: Out<usize>, flags: u32) -> Result {
    valid(!graph.is_null() && flags == 0)?;
    graph.set(Graph::new(false)?.handle)
}

#[apply(entry)]
fn hipGraphDestroy(graph: usize) -> Result {
    let graph = Graph::get(graph)?;
    ensure(!graph.is_child, Error::IllegalState)?;
    graph.destroy()
}

#[apply(entry)]
fn hipGraphClone(clone: Out<usize>, graph: usize) -> Result {
    clone.require()?;
    clone.set(Graph::get(graph)?.duplicate(false)?.handle)
}

#[apply(entry)]
fn hipGraphNodeFindInClone(node: Out<usize>, original: usize, clone: usize) -> Result {
    let find =
        |contents: &Contents| contents.clones.get(&original).copied().filter(|node| contents.nodes.contains_key(node));
    Graph::of_node(original)?;
    node.set(Graph::get(clone)?.read(find).ok_or(Error::InvalidValue)?)
}

#[apply(entry)]
fn hipGraphDestroyNode(node: usize) -> Result {
    let is_memory = Graph::read_node(node, |node| matches!(node.work, Work::Allocate(_) | Work::Free(_)))?;
    ensure(!is_memory, Error::NotSupported)?;
    Graph::of_node(node)?.remove(node)
}

#[apply(entry)]
fn hipGraphAddDependencies(graph: usize, from: In<usize>, to: In<usize>, count: usize) -> Result {
    Graph::get(graph)?.set_edges(from.slice(count)?, to.slice(count)?, true)
}

#[apply(entry)]
fn hipGraphRemoveDependencies(graph: usize, from: In<usize>, to: In<usize>, count: usize) -> Result {
    Graph::get(graph)?.set_edges(from.slice(count)?, to.slice(count)?, false)
}

#[apply(entry)]
fn hipGraphGetNodes(graph: usize, nodes: Out<usize>, count: Out<usize>) -> Result {
    list(&Graph::get(graph)?.read(|contents| Vec::from_iter(contents.nodes.keys().copied())), nodes, count)
}

#[apply(entry)]
fn hipGraphGetRootNodes(graph: usize, nodes: Out<usize>, count: Out<usize>) -> Result {
    let roots = |contents: &Contents| -> Vec<_> {
        contents.nodes.iter().filter(|(_, node)| node.dependencies.is_empty()).map(|(&handle, _)| handle).collect()
    };
    list(&Graph::get(graph)?.read(roots), nodes, count)
}

#[apply(entry)]
fn hipGraphGetEdges(graph: usize, from: Out<usize>, to: Out<usize>, count: Out<usize>) -> Result {
    valid(from.is_null() == to.is_null())?;
    let (starts, ends): (Vec<_>, Vec<_>) = Graph::get(graph)?.read(|contents| {
        contents.nodes.iter().flat_map(|(&from, node)| node.dependents.iter().map(move |&to| (from, to))).unzip()
    });
    let room = count.get()?;
    list(&starts, from, count)?;
    count.set(room)?;
    list(&ends, to, count)
}

#[apply(entry)]
fn hipGraphNodeGetDependencies(node: usize, nodes: Out<usize>, count: Out<usize>) -> Result {
    list(&Graph::read_node(node, |node| node.dependencies.clone())?, nodes, count)
}

#[apply(entry)]
fn hipGraphNodeGetDependentNodes(node: usize, nodes: Out<usize>, count: Out<usize>) -> Result {
    list(&Graph::read_node(node, |node| node.dependents.clone())?, nodes, count)
}

#[apply(entry)]
fn hipGraphNodeGetType(node: usize, node_type: Out<u32>) -> Result {
    node_type.set(Graph::read_node(node, |node| node.work.node_type())?)
}

#[apply(entry)]
fn v5_hipGraphNodeGetType(node: usize, node_type: Out<u32>) -> Result {
    if crate::hip5::minor()? >= 3 {
        return hipGraphNodeGetType(node, node_type);
    }
    node_type.set(Graph::read_node(node, |node| early_node_type(&node.work))??)
}

/// The numbers of HIP 5.2 and before.
fn early_node_type(work: &Work) -> Result<u32> {
    match work {
        Work::Copy(copy) => Ok(match copy.form {
            CopyForm::Pitched => 2,
            CopyForm::Linear => 9,
            CopyForm::FromSymbol => 10,
            CopyForm::ToSymbol => 11,
        }),
        _ => {
            ensure(work.node_type() <= hipGraphNodeTypeEventRecord, Error::NotSupported).map(|()| work.node_type() + 1)
        }
    }
}

#[apply(entry)]
fn hipGraphDebugDotPrint(graph: usize, path: Text, flags: u32) -> Result {
    let text = Graph::get(graph)?.to_dot(flags != 0);
    std::fs::write(OsStr::from_bytes(path.get()?.to_bytes()), text).map_err(|_| Error::OperatingSystem)
}

#[apply(entry)]
fn hipDeviceGetGraphMemAttribute(ordinal: i32, attribute: u32, value: Out<usize>) -> Result {
    let usage = &store::by_ordinal(ordinal)?.session()?.graph_memory;
    value.set(match attribute {
        hipGraphMemAttrUsedMemCurrent => usage.used.now(),
        hipGraphMemAttrUsedMemHigh => usage.used.peak(),
        hipGraphMemAttrReservedMemCurrent => usage.reserved.now(),
        hipGraphMemAttrReservedMemHigh => usage.reserved.peak(),
        _ => return Err(Error::InvalidValue),
    })
}

#[apply(entry)]
fn hipDeviceSetGraphMemAttribute(ordinal: i32, attribute: u32, value: In<usize>) -> Result {
    let usage = &store::by_ordinal(ordinal)?.session()?.graph_memory;
    match attribute {
        hipGraphMemAttrUsedMemHigh if value.get()? == 0 => usage.used.reset_peak(),
        hipGraphMemAttrReservedMemHigh if value.get()? == 0 => usage.reserved.reset_peak(),
        _ => return Err(Error::InvalidValue),
    }
    Ok(())
}

/// A destroyed graph's memory is in the device's cache of freed blocks.
#[apply(entry)]
fn hipDeviceGraphMemTrim(ordinal: i32) -> Result {
    store::by_ordinal(ordinal)?.session().map(|session| session.blocks.clear())
}
