//! Stream capture.

use super::prelude::*;
use crate::graph::{Graph, capture};
use crate::thread;

#[apply(entry_with_spt)]
fn hipStreamBeginCapture(stream: usize, mode: u32) -> Result {
    capture::begin(Stream::get(stream)?, mode, None)
}

#[apply(entry)]
fn hipStreamBeginCaptureToGraph(
    stream: usize,
    graph: usize,
    nodes: In<usize>,
    edge_data: usize,
    count: usize,
    mode: u32,
) -> Result {
    ensure(edge_data == 0, Error::NotSupported)?;
    capture::begin(Stream::get(stream)?, mode, Some((Graph::get(graph)?, nodes.slice(count)?)))
}

#[apply(entry_with_spt)]
fn hipStreamEndCapture(stream: usize, graph: Out<usize>) -> Result {
    graph.set(0)?;
    graph.set(capture::end(&*Stream::get(stream)?)?)
}

#[apply(entry_with_spt)]
fn hipStreamGetCaptureInfo_v2(
    stream: usize,
    status: Out<u32>,
    id: Out<u64>,
    graph: Out<usize>,
    nodes: Out<usize>,
    count: Out<usize>,
) -> Result {
    status.set(hipStreamCaptureStatusNone)?;
    valid(nodes.is_null() || !count.is_null())?;
    let Some(info) = capture::info(&*Stream::get(stream)?)? else { return Ok(()) };
    id.set_optional(info.id);
    graph.set_optional(info.graph);
    nodes.set_optional(info.dependencies.0);
    count.set_optional(info.dependencies.1);
    status.set(info.status)
}

#[apply(entry_with_spt)]
fn hipStreamGetCaptureInfo(stream: usize, status: Out<u32>, id: Out<u64>) -> Result {
    hipStreamGetCaptureInfo_v2(stream, status, id, Out::NULL, Out::NULL, Out::NULL)
}

#[apply(entry_with_spt)]
fn hipStreamIsCapturing(stream: usize, status: Out<u32>) -> Result {
    hipStreamGetCaptureInfo(stream, status, Out::NULL)
}

#[apply(entry)]
fn hipStreamUpdateCaptureDependencies(stream: usize, nodes: In<usize>, count: usize, flags: u32) -> Result {
    valid(flags <= hipStreamSetCaptureDependencies)?;
    // The array may be the stream's own, so it is copied first.
    let nodes = nodes.slice(count)?.to_vec();
    capture::set_dependencies(&*Stream::get(stream)?, nodes, flags == hipStreamAddCaptureDependencies)
}

#[apply(entry)]
fn hipThreadExchangeStreamCaptureMode(mode: Out<u32>) -> Result {
    let new = mode.get()?;
    valid(new <= hipStreamCaptureModeRelaxed)?;
    mode.set(thread::with(|thread| thread.capture_mode.replace(new)))
}
