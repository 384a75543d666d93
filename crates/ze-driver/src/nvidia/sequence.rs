//! Runs a regular list's commands as a CUDA graph.

use std::sync::OnceLock;

use super::cuda::{self, Handle};
use super::idle::{self, Backoff, Submitting};
use super::{Gpu, stream};
use crate::error::Result;
use crate::op::Sequence;
use crate::signal::poll;

/// Shorter sequences are launched faster one by one than as a graph.
const SHORTEST_GRAPH: usize = 3;
/// How long a run may wait for the GPU to become idle, so that the graph can be made.
const IDLE_WAIT_NANOSECONDS: u64 = 100_000;

#[derive(Default)]
struct Compiled {
    /// Making it can wait for the GPU, so it is made at the first run that finds it idle. `None` if that failed.
    graph: OnceLock<Option<Graph>>,
    backoff: Backoff,
}

struct Graph(Handle);

impl Drop for Graph {
    fn drop(&mut self) {
        status!(cuGraphExecDestroy(self.0));
    }
}

pub fn has_run(sequence: &Sequence) -> bool {
    sequence.compiled.get().is_some()
}

/// The GPU's context must be current, and the sequence's functions loaded.
pub fn run(gpu: &'static Gpu, sequence: &Sequence, stream: Handle) -> Result {
    let issue_all = |stream| sequence.ops.iter().try_for_each(|op| stream::issue(gpu, op, stream));
    let capture = |side| {
        call!(cuStreamBeginCapture_v2(side, cuda::CAPTURE_RELAXED))?;
        let (issued, mut graph) = (issue_all(side), 0);
        call!(cuStreamEndCapture(side, &mut graph))?;
        let executable = issued.and_then(|()| get!(cuGraphInstantiateWithFlags(graph, 0)));
        status!(cuGraphDestroy(graph));
        executable.map(Graph)
    };
    let compiled = sequence.compiled.get_or_init(|| Box::new(Compiled::default()));
    let Compiled { graph, backoff } = compiled.downcast_ref().expect("the sequence belongs to this backend");
    if graph.get().is_none() && sequence.ops.len() >= SHORTEST_GRAPH {
        let compile = || graph.get_or_init(|| gpu.on_side_stream(capture).ok());
        poll(backoff.next_deadline(IDLE_WAIT_NANOSECONDS), || idle::if_idle(compile).is_some());
    }
    let _submitting = Submitting::begin();
    match graph.get() {
        Some(Some(Graph(executable))) => call!(cuGraphLaunch(*executable, stream)),
        _ => issue_all(stream),
    }
}
