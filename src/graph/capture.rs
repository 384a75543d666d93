//! The graph that a capture builds. `stream::capture` keeps which streams take part.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Graph, Work};
use crate::abi::{hipStreamCaptureStatusActive, hipStreamCaptureStatusInvalidated};
use crate::error::{Error, Result, ensure, valid};
use crate::stream::Stream;
use crate::stream::capture::{self, Capture};

struct CapturedGraph {
    graph: Arc<Graph>,
    /// The program has not got the graph yet, so it is destroyed if the capture fails.
    is_ours: bool,
}

impl Drop for CapturedGraph {
    fn drop(&mut self) {
        if self.is_ours {
            let _ = self.graph.destroy();
        }
    }
}

/// What the program can ask about a capturing stream.
pub struct Info {
    pub status: u32,
    pub id: u64,
    pub graph: usize,
    /// The address and the length of the dependencies, valid until the stream's next operation.
    pub dependencies: (usize, usize),
}

fn graph_of(capture: &Capture) -> &Arc<Graph> {
    &capture.graph.downcast_ref::<CapturedGraph>().expect("`begin` makes each capture").graph
}

fn check_nodes(graph: &Graph, nodes: &[usize]) -> Result {
    valid(graph.read(|contents| nodes.iter().all(|node| contents.nodes.contains_key(node))))
}

/// Begins to capture into a new graph, or into the one given, after these nodes of it.
pub fn begin(stream: Arc<Stream>, mode: u32, into: Option<(Arc<Graph>, &[usize])>) -> Result {
    capture::begin(stream, mode, || {
        let is_ours = into.is_none();
        let (graph, dependencies) = into.map_or_else(|| Graph::new(false).map(|graph| (graph, &[][..])), Ok)?;
        check_nodes(&graph, dependencies)?;
        Ok((Box::new(CapturedGraph { graph, is_ours }), dependencies.to_vec()))
    })
}

/// Returns the graph's handle.
pub fn end(stream: &Stream) -> Result<usize> {
    let mut capture = capture::end(stream)?;
    ensure(!capture.is_invalidated, Error::StreamCaptureInvalidated)?;
    ensure(is_joined(&capture), Error::StreamCaptureUnjoined)?;
    let captured = capture.graph.downcast_mut::<CapturedGraph>().expect("`begin` makes each capture");
    captured.is_ours = false;
    Ok(captured.graph.handle)
}

/// Whether the first stream has waited for all that the others have added.
fn is_joined(capture: &Capture) -> bool {
    let mut awaited = FxHashSet::default();
    let mut pending = capture.members[0].dependencies.clone();
    graph_of(capture).read(|contents| {
        while let Some(node) = pending.pop() {
            if awaited.insert(node) {
                pending.extend(contents.nodes.get(&node).iter().flat_map(|node| &node.dependencies));
            }
        }
    });
    capture.members.iter().flat_map(|member| &member.dependencies).all(|node| awaited.contains(node))
}

/// Adds a node after the stream's latest ones. If `work` is an error, that invalidates the capture.
pub(super) fn add_node(stream: &Stream, work: Result<Work>) -> Result {
    capture::with_member(stream, |capture, member| {
        let device = Some(stream.session.device).filter(|&own| own != capture.members[0].stream.session.device);
        let add = |work| graph_of(capture).add(work, device, &capture.members[member].dependencies);
        let node = work.as_ref().map_err(|&error| error).and_then(add).map_err(|error| capture.invalidate(error))?;
        capture.members[member].dependencies = vec![node];
        Ok(())
    })
}

/// `None` if the stream is not capturing.
pub fn info(stream: &Stream) -> Result<Option<Info>> {
    capture::inspect(stream, |capture, member| Info {
        status: if capture.is_invalidated { hipStreamCaptureStatusInvalidated } else { hipStreamCaptureStatusActive },
        id: capture.id,
        graph: graph_of(capture).handle,
        dependencies: (member.dependencies.as_ptr() as usize, member.dependencies.len()),
    })
}

pub fn set_dependencies(stream: &Stream, nodes: Vec<usize>, keeps_old: bool) -> Result {
    capture::with_member(stream, |capture, member| {
        check_nodes(graph_of(capture), &nodes)?;
        let member = &mut capture.members[member];
        member.dependencies.retain(|_| keeps_old);
        member.add_dependencies(&nodes);
        Ok(())
    })
}
