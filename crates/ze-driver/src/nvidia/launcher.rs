//! Launches through graphs of one node. Giving such a graph new arguments and running it takes NVIDIA's driver about
//! half the time of a plain launch, and changes none of its earlier runs. A new kernel or shape costs a little more
//! than a plain launch, so a stream keeps a graph for each of those that it repeats.
//!
//! A launch uses the graph with its kernel and shape, if there is one. Of those that find none, every eighth takes over
//! a graph, each graph in turn, and the rest launch plainly. So a loop over three kernels soon has three graphs, while
//! a stream whose grid changes at every launch pays for a new shape only once in eight.

use std::ffi::c_void;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, OnceLock};

use super::Gpu;
use super::cuda::{self, Handle, KernelNode, Shape};
use crate::error::{Result, lock};

/// The runs of one graph follow each other, so each stream needs its own.
const STREAMS: usize = 8;
/// Each takes about 115 KB of the GPU's memory.
const GRAPHS_PER_STREAM: usize = 8;
const MISSES_PER_REPLACEMENT: usize = 8;
/// The gain was measured from this driver version and compute capability on.
const MIN_VERSIONS: (i32, u32) = (13000, 90);
/// In place of a stream: its graphs may still be running, so no other stream may have them.
const RETIRED: Handle = Handle::MAX;

#[derive(Default)]
pub struct Launchers {
    /// The stream that has each launcher, or 0. A launch can block under the lock, which must not hold up a release.
    streams: [AtomicUsize; STREAMS],
    all: OnceLock<Mutex<Vec<Launcher>>>,
}

struct Launcher {
    graphs: Vec<Graph>,
    misses: usize,
}

struct Graph {
    executable: Handle,
    node: Handle,
    shape: Shape,
}

impl Graph {
    fn new(kernel: &KernelNode) -> Result<Self> {
        // The node is needed for each change, and belongs to this graph, which therefore stays.
        let graph = get!(cuGraphCreate(0))?;
        let node = get!(cuGraphAddKernelNode_v2(graph, std::ptr::null(), 0, kernel))?;
        Ok(Self { executable: get!(cuGraphInstantiateWithFlags(graph, 0))?, node, shape: kernel.shape })
    }

    #[inline]
    fn set(&mut self, kernel: &KernelNode) -> bool {
        let is_set = status!(cuGraphExecKernelNodeSetParams_v2(self.executable, self.node, kernel)) == cuda::SUCCESS;
        if is_set {
            self.shape = kernel.shape;
        }
        is_set
    }
}

impl Launcher {
    #[inline]
    fn graph_for(&mut self, shape: &Shape) -> Option<&mut Graph> {
        let index = self.graphs.iter().position(|graph| graph.shape == *shape).or_else(|| {
            self.misses += 1;
            self.misses
                .is_multiple_of(MISSES_PER_REPLACEMENT)
                .then_some(self.misses / MISSES_PER_REPLACEMENT % GRAPHS_PER_STREAM)
        });
        self.graphs.get_mut(index?)
    }
}

impl Launchers {
    /// Making a graph can wait for the GPU's running kernels, so all are made before there are any. `filler` is what
    /// they hold until their first use.
    pub fn prepare(&self, gpu: &Gpu, filler: &KernelNode) {
        let launcher = |_| {
            let graphs = (0..GRAPHS_PER_STREAM).map_while(|_| Graph::new(filler).ok()).collect();
            Launcher { graphs, misses: 0 }
        };
        if get!(cuDriverGetVersion()).is_ok_and(|version: i32| version >= MIN_VERSIONS.0) && gpu.sm >= MIN_VERSIONS.1 {
            self.all.get_or_init(|| Mutex::new((0..STREAMS).map(launcher).collect()));
        }
    }

    #[inline]
    fn index_of(&self, stream: Handle) -> Option<usize> {
        self.streams.iter().position(|owner| owner.load(Acquire) == stream)
    }

    /// Returns `None` if the kernel needs a plain launch, which also finds what is wrong with it.
    #[inline]
    pub fn launch(&self, kernel: &KernelNode, stream: Handle) -> Option<Result> {
        let mut all = self.all.get()?.try_lock().ok()?;
        let take_free = || self.index_of(0).inspect(|&free| self.streams[free].store(stream, Relaxed));
        let graph = all[self.index_of(stream).or_else(take_free)?].graph_for(&kernel.shape)?;
        graph.set(kernel).then(|| call!(cuGraphLaunch(graph.executable, stream)))
    }

    /// Takes back the graphs of a stream that is about to be destroyed.
    pub fn release(&self, stream: Handle) {
        if let Some(index) = self.index_of(stream) {
            let is_idle = status!(cuStreamQuery(stream)) == cuda::SUCCESS;
            self.streams[index].store(if is_idle { 0 } else { RETIRED }, Release);
        }
    }

    /// Puts `filler` in the place of a function that is about to be unloaded.
    pub fn forget(&self, function: Handle, filler: &KernelNode) {
        let Some(mut all) = self.all.get().map(lock) else { return };
        let graphs = all.iter_mut().flat_map(|launcher| &mut launcher.graphs);
        graphs.filter(|graph| graph.shape.function == function).for_each(|graph| _ = graph.set(filler));
    }
}

impl KernelNode {
    #[inline]
    pub fn new(shape: Shape, arguments: &[*const c_void]) -> Self {
        Self { shape, arguments: arguments.as_ptr(), unused: [0; 3] }
    }

    #[inline]
    pub fn launch_plainly(&self, is_cooperative: bool, stream: Handle) -> Result {
        let Shape { function, grid: [x, y, z], block: [width, height, depth], shared_bytes } = self.shape;
        let arguments = self.arguments;
        if is_cooperative {
            call!(cuLaunchCooperativeKernel(function, x, y, z, width, height, depth, shared_bytes, stream, arguments))
        } else {
            call!(cuLaunchKernel(function, x, y, z, width, height, depth, shared_bytes, stream, arguments, 0))
        }
    }
}
