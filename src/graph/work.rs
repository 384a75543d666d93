//! What a node does.

use std::sync::Arc;

use super::{Child, Graph};
use crate::abi::*;
use crate::device::Session;
use crate::error::Result;
use crate::event::Event;
use crate::memory::graph::GraphMemory;
use crate::module::{Arguments, Function};
use crate::operation::{Batch, Copy, CopyForm, Fill, HostFunction, Launch};

#[derive(Clone)]
pub enum Work {
    Empty,
    Kernel(Arc<KernelWork>),
    Copy(Arc<CopyWork>),
    Fill(Fill),
    Host(HostFunction),
    Child(Arc<Child>),
    Wait(Arc<Event>),
    Record(Arc<Event>),
    Allocate(Arc<GraphMemory>),
    Free(Arc<GraphMemory>),
    Values(Arc<Batch>),
}

pub struct KernelWork {
    pub function: Function,
    pub key: usize,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: usize,
    pub attributes: KernelAttributes,
    arguments: Box<[u8]>,
    /// The address of each argument, for the program to read.
    pub pointers: Box<[usize]>,
}

/// All but the first are stored and reported, and have no effect.
#[derive(Clone, Copy, Default)]
pub struct KernelAttributes {
    pub cooperative: i32,
    pub priority: i32,
    pub window: hipAccessPolicyWindow,
}

pub struct CopyWork {
    pub copy: Copy,
    /// How the program described it.
    pub parameters: hipMemcpy3DParms,
    pub form: CopyForm,
}

impl KernelWork {
    /// Checks the launch, and copies its arguments.
    pub fn new(session: &Session, launch: &Launch) -> Result<Self> {
        let function = Function::find(launch.key)?;
        launch.check(session, &function)?;
        let layout = function.kernel();
        let mut arguments: Box<[u8]> = vec![0; layout.block_bytes as usize].into();
        launch.arguments.write(layout, &mut arguments)?;
        let pointers =
            layout.arguments.iter().map(|argument| arguments.as_ptr() as usize + argument.offset as usize).collect();
        let attributes = KernelAttributes { cooperative: launch.is_cooperative.into(), ..Default::default() };
        let Launch { key, grid, block, shared_bytes, .. } = *launch;
        Ok(Self { function, key, grid, block, shared_bytes, attributes, arguments, pointers })
    }

    pub fn launch(&self) -> Launch<'_> {
        let launch =
            Launch::new(self.key, self.grid, self.block, self.shared_bytes, Arguments::Packed(&self.arguments));
        Launch { is_cooperative: self.attributes.cooperative != 0, ..launch }
    }
}

impl CopyWork {
    /// For a copy that the program gave as addresses.
    pub fn new(copy: Copy, form: CopyForm, kind: u32) -> Self {
        let [width, height, depth] = copy.extent;
        let pitched = |side: crate::memory::Side| hipPitchedPtr {
            ptr: side.address,
            pitch: side.pitch,
            xsize: width,
            ysize: side.slice_pitch.checked_div(side.pitch).unwrap_or(height),
        };
        let (dstPtr, srcPtr, extent) = (pitched(copy.to), pitched(copy.from), hipExtent { width, height, depth });
        let parameters = hipMemcpy3DParms { dstPtr, srcPtr, extent, kind, ..Default::default() };
        Self { copy, parameters, form }
    }
}

impl Work {
    /// A node that runs a copy of `graph`.
    pub fn child(graph: &Graph) -> Result<Self> {
        Ok(Self::Child(Arc::new(Child(graph.duplicate(true)?))))
    }

    pub fn has_same_type(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    /// Its `hipGraphNodeType`.
    pub fn node_type(&self) -> u32 {
        match self {
            Self::Empty => hipGraphNodeTypeEmpty,
            Self::Kernel(_) => hipGraphNodeTypeKernel,
            Self::Copy(_) => hipGraphNodeTypeMemcpy,
            Self::Fill(_) => hipGraphNodeTypeMemset,
            Self::Host(_) => hipGraphNodeTypeHost,
            Self::Child(_) => hipGraphNodeTypeGraph,
            Self::Wait(..) => hipGraphNodeTypeWaitEvent,
            Self::Record(..) => hipGraphNodeTypeEventRecord,
            Self::Allocate(_) => hipGraphNodeTypeMemAlloc,
            Self::Free(_) => hipGraphNodeTypeMemFree,
            Self::Values(_) => hipGraphNodeTypeBatchMemOp,
        }
    }
}
