//! Executable graphs.

use super::prelude::*;
use crate::graph::executable::{EXECUTABLES, Executable, Mismatch};
use crate::graph::{Graph, Work};

#[apply(entry)]
fn hipGraphInstantiateWithFlags(executable: Out<usize>, graph: usize, flags: u64) -> Result {
    let flags = GraphInstantiateFlags::parse(flags)?;
    valid(!executable.is_null() && !flags.contains(hipGraphInstantiateFlagUpload))?;
    executable.set(Executable::create(&*Graph::get(graph)?, flags)?)
}

#[apply(entry)]
fn hipGraphInstantiate(
    executable: Out<usize>,
    graph: usize,
    error_node: Out<usize>,
    log: Out<u8>,
    capacity: usize,
) -> Result {
    error_node.set_optional(0);
    let _ = log.set_text("", capacity);
    hipGraphInstantiateWithFlags(executable, graph, 0)
}

#[apply(entry)]
fn hipGraphInstantiateWithParams(
    executable: Out<usize>,
    graph: usize,
    in_out: Out<hipGraphInstantiateParams>,
) -> Result {
    let parameters = in_out.get()?;
    let flags = GraphInstantiateFlags::from_bits_retain(parameters.flags);
    let mut result = hipGraphInstantiateWithFlags(executable, graph, (flags - hipGraphInstantiateFlagUpload).bits());
    if result.is_ok() && flags.contains(hipGraphInstantiateFlagUpload) {
        let handle = executable.get()?;
        result = hipGraphUpload(handle, parameters.uploadStream).inspect_err(|_| _ = hipGraphExecDestroy(handle));
    }
    let result_out = if result.is_ok() { hipGraphInstantiateSuccess } else { hipGraphInstantiateError };
    result.and(in_out.set(hipGraphInstantiateParams { errNode_out: 0, result_out, ..parameters }))
}

#[apply(entry)]
fn hipGraphExecGetFlags(executable: usize, flags: Out<u64>) -> Result {
    flags.set(Executable::get(executable)?.flags.bits())
}

/// Its launches go on.
#[apply(entry)]
fn hipGraphExecDestroy(executable: usize) -> Result {
    EXECUTABLES.remove(executable).map(drop).ok_or(Error::InvalidValue)
}

#[apply(entry)]
fn hipGraphUpload(executable: usize, stream: usize) -> Result {
    Executable::get(executable)?.upload(&Stream::get(stream)?.session)
}

#[apply(entry_with_spt)]
fn hipGraphLaunch(executable: usize, stream: usize) -> Result {
    Executable::get(executable)?.launch(&*Stream::get(stream)?)
}

#[apply(entry)]
fn hipGraphExecUpdate(executable: usize, graph: usize, error_node: Out<usize>, result: Out<u32>) -> Result {
    error_node.set(0).and(result.set(hipGraphExecUpdateError))?;
    match Executable::get(executable)?.update(&*Graph::get(graph)?)? {
        None => result.set(hipGraphExecUpdateSuccess),
        Some(Mismatch(why, node)) => error_node.set(node).and(result.set(why)).and(Err(Error::GraphExecUpdateFailure)),
    }
}

/// Only kernels, copies and fills can be switched off.
fn is_enabled(executable: &Executable, node: usize) -> Result<bool> {
    let (work, is_enabled) = executable.node(node)?;
    valid(matches!(work, Work::Kernel(_) | Work::Copy(_) | Work::Fill(_))).map(|()| is_enabled)
}

#[apply(entry)]
fn hipGraphNodeGetEnabled(executable: usize, node: usize, result: Out<u32>) -> Result {
    result.set(is_enabled(&*Executable::get(executable)?, node)?.into())
}

#[apply(entry)]
fn hipGraphNodeSetEnabled(executable: usize, node: usize, value: u32) -> Result {
    let executable = Executable::get(executable)?;
    is_enabled(&executable, node)?;
    executable.set_enabled(node, value != 0)
}
