//! Making and changing nodes. `graph_copies` has those that copy and fill.

use std::sync::Arc;

use super::graph_copies::{fill_work, volume_work};
use super::prelude::*;
use super::{launch, pool};
use crate::event::Event;
use crate::graph::executable::Executable;
use crate::graph::{Graph, KernelWork, Work};
use crate::memory::graph::GraphMemory;
use crate::operation::{HostFunction, Launch};
use crate::stream::PRIORITIES;

pub fn add(
    node: Out<usize>,
    graph: usize,
    after: In<usize>,
    count: usize,
    work: impl FnOnce() -> Result<Work>,
) -> Result {
    node.require()?;
    node.set(Graph::get(graph)?.add(&work()?, None, after.slice(count)?)?)
}

pub fn work_of(node: usize) -> Result<Work> {
    Graph::read_node(node, |node| node.work.clone())
}

/// Declares the calls that add a node, change one, and change one in an executable, from the same parameters.
macro_rules! node_calls {
    ($(($($argument:ident: $type:ty),*) => $work:expr, $calls:tt;)*) => {$(
        node_calls!(@each ($($argument: $type),*) $work, $calls);
    )*};
    (@each $parameters:tt $work:expr, { $($role:ident $name:ident),* $(,)? }) => {$(
        node_calls!(@$role $name $parameters $work);
    )*};
    (@add $name:ident ($($argument:ident: $type:ty),*) $work:expr) => {
        entry! {
            fn $name(node: Out<usize>, graph: usize, after: In<usize>, count: usize $(, $argument: $type)*) -> Result {
                $crate::api::graph_nodes::add(node, graph, after, count, || $work)
            }
        }
    };
    (@set $name:ident ($($argument:ident: $type:ty),*) $work:expr) => {
        entry! {
            fn $name(node: usize $(, $argument: $type)*) -> Result { $crate::graph::Graph::replace(node, &$work?) }
        }
    };
    (@exec $name:ident ($($argument:ident: $type:ty),*) $work:expr) => {
        entry! {
            fn $name(executable: usize, node: usize $(, $argument: $type)*) -> Result {
                $crate::graph::executable::Executable::get(executable)?.replace(node, $work?)
            }
        }
    };
}
pub(super) use node_calls;

node_calls! {
    () => Ok(Work::Empty), { add hipGraphAddEmptyNode };
    (parameters: In<hipKernelNodeParams>) => kernel_work(parameters, &Work::Empty), { add hipGraphAddKernelNode };
    (parameters: In<hipHostNodeParams>) => host_work(parameters),
        { add hipGraphAddHostNode, set hipGraphHostNodeSetParams, exec hipGraphExecHostNodeSetParams };
    (child: usize) => child_work(child), { add hipGraphAddChildGraphNode, exec hipGraphExecChildGraphNodeSetParams };
    (event: usize) => event_work(event, Work::Record), {
        add hipGraphAddEventRecordNode, set hipGraphEventRecordNodeSetEvent, exec hipGraphExecEventRecordNodeSetEvent,
    };
    (event: usize) => event_work(event, Work::Wait),
        { add hipGraphAddEventWaitNode, set hipGraphEventWaitNodeSetEvent, exec hipGraphExecEventWaitNodeSetEvent };
    (parameters: Out<hipMemAllocNodeParams>) => allocation_work(parameters), { add hipGraphAddMemAllocNode };
    (address: usize) => GraphMemory::at(address).map(Work::Free),
        { add hipGraphAddMemFreeNode, add hipDrvGraphAddMemFreeNode };
    (parameters: Out<NodeParameters>) => any_work(parameters, &Work::Empty), { add hipGraphAddNode };
}

/// A kernel that replaces `old` keeps its attributes.
fn kernel_work(parameters: In<hipKernelNodeParams>, old: &Work) -> Result<Work> {
    let hipKernelNodeParams { func, gridDim, blockDim, sharedMemBytes, kernelParams, extra } = parameters.get()?;
    // SAFETY: these fields of the program's structure are a launch's two arrays.
    let arguments = unsafe { launch::arguments(In::from_field(kernelParams), In::from_field(extra)) }?;
    let launch = Launch::new(func, gridDim.into(), blockDim.into(), sharedMemBytes as usize, arguments);
    let mut work = KernelWork::new(&*Device::current()?.session()?, &launch)?;
    if let Work::Kernel(old) = old {
        work.attributes = old.attributes;
    }
    Ok(Work::Kernel(Arc::new(work)))
}

fn host_work(parameters: In<hipHostNodeParams>) -> Result<Work> {
    let parameters = parameters.get()?;
    Ok(Work::Host(HostFunction::Plain {
        function: parameters.r#fn.ok_or(Error::InvalidValue)?,
        data: parameters.userData,
    }))
}

fn child_work(graph: usize) -> Result<Work> {
    Work::child(&*Graph::get(graph)?)
}

fn event_work(handle: usize, make: fn(Arc<Event>) -> Work) -> Result<Work> {
    Event::get(handle).map(make).remap(Error::InvalidHandle, Error::InvalidValue)
}

fn allocation_work(in_out: Out<hipMemAllocNodeParams>) -> Result<Work> {
    let parameters = in_out.get()?;
    valid(parameters.bytesize != 0 && parameters.poolProps.allocType == hipMemAllocationTypePinned)?;
    let device = pool::location(parameters.poolProps.location)?;
    // SAFETY: this field of the program's structure points to its descriptors.
    let access = unsafe { In::from_field(parameters.accessDescs) }.slice(parameters.accessDescCount)?.to_vec();
    access.iter().try_for_each(|access| pool::grant(access, device).map(drop))?;
    let memory = GraphMemory::new(&device.session()?, parameters, access)?;
    in_out.set(hipMemAllocNodeParams { dptr: memory.address(), ..parameters }).map(|()| Work::Allocate(memory))
}

/// The start of `hipGraphNodeParams`. A union of the parameters of each type follows it.
#[repr(C)]
#[derive(Clone, Copy)]
struct NodeParameters {
    node_type: u32,
    reserved: [u32; 3],
}

fn any_work(parameters: Out<NodeParameters>, old: &Work) -> Result<Work> {
    let (node_type, body) = (parameters.get()?.node_type, parameters.next());
    let word = || body.cast::<usize>().get();
    match node_type {
        hipGraphNodeTypeEmpty => Ok(Work::Empty),
        hipGraphNodeTypeKernel => kernel_work(body.cast().input(), old),
        // `hipMemcpyNodeParams` starts with as many bytes again.
        hipGraphNodeTypeMemcpy => volume_work(body.next().cast().input()),
        hipGraphNodeTypeMemset => fill_work(body.cast().get()?),
        hipGraphNodeTypeHost => host_work(body.cast().input()),
        hipGraphNodeTypeGraph => child_work(word()?),
        hipGraphNodeTypeWaitEvent => event_work(word()?, Work::Wait),
        hipGraphNodeTypeEventRecord => event_work(word()?, Work::Record),
        hipGraphNodeTypeMemAlloc => allocation_work(body.cast()),
        hipGraphNodeTypeMemFree => GraphMemory::at(word()?).map(Work::Free),
        hipGraphNodeTypeBatchMemOp => super::values::batch_work(body.cast().input()),
        hipGraphNodeTypeExtSemaphoreSignal | hipGraphNodeTypeExtSemaphoreWait => Err(Error::NotSupported),
        _ => Err(Error::InvalidValue),
    }
}

/// Memory nodes cannot be changed.
fn changed_work(parameters: Out<NodeParameters>, old: &Work) -> Result<Work> {
    valid(![hipGraphNodeTypeMemAlloc, hipGraphNodeTypeMemFree].contains(&parameters.get()?.node_type))?;
    any_work(parameters, old)
}

#[apply(entry)]
fn hipGraphNodeSetParams(node: usize, parameters: Out<NodeParameters>) -> Result {
    Graph::replace(node, &changed_work(parameters, &work_of(node)?)?)
}

#[apply(entry)]
fn hipGraphExecNodeSetParams(executable: usize, node: usize, parameters: Out<NodeParameters>) -> Result {
    let executable = Executable::get(executable)?;
    executable.replace(node, changed_work(parameters, &executable.node(node)?.0)?)
}

#[apply(entry)]
fn hipGraphKernelNodeSetParams(node: usize, parameters: In<hipKernelNodeParams>) -> Result {
    Graph::replace(node, &kernel_work(parameters, &work_of(node)?)?)
}

#[apply(entry)]
fn hipGraphExecKernelNodeSetParams(executable: usize, node: usize, parameters: In<hipKernelNodeParams>) -> Result {
    let executable = Executable::get(executable)?;
    executable.replace(node, kernel_work(parameters, &executable.node(node)?.0)?)
}

/// Declares calls that read a node of one type.
macro_rules! getters {
    ($($name:ident: $pattern:pat => $type:ty = $value:expr;)*) => {$(entry! {
        fn $name(node: usize, result: Out<$type>) -> Result {
            let $pattern = $crate::api::graph_nodes::work_of(node)? else { return Err(Error::InvalidValue) };
            result.set($value)
        }
    })*};
}
pub(super) use getters;

getters! {
    hipGraphKernelNodeGetParams: Work::Kernel(kernel) => hipKernelNodeParams = hipKernelNodeParams {
        func: kernel.key,
        gridDim: kernel.grid.into(),
        blockDim: kernel.block.into(),
        sharedMemBytes: kernel.shared_bytes as u32,
        kernelParams: if kernel.pointers.is_empty() { 0 } else { kernel.pointers.as_ptr() as usize },
        extra: 0,
    };
    hipGraphHostNodeGetParams: Work::Host(HostFunction::Plain { function, data }) => hipHostNodeParams =
        hipHostNodeParams { r#fn: Some(function), userData: data };
    hipGraphChildGraphNodeGetGraph: Work::Child(child) => usize = child.0.handle;
    hipGraphEventRecordNodeGetEvent: Work::Record(event) => usize = event.handle;
    hipGraphEventWaitNodeGetEvent: Work::Wait(event) => usize = event.handle;
    hipGraphMemAllocNodeGetParams: Work::Allocate(memory) => hipMemAllocNodeParams = memory.parameters;
    hipGraphMemFreeNodeGetParams: Work::Free(memory) => usize = memory.address();
}

fn kernel_of(node: usize) -> Result<Arc<KernelWork>> {
    if let Work::Kernel(kernel) = work_of(node)? { Ok(kernel) } else { Err(Error::InvalidValue) }
}

fn change_kernel(node: usize, change: impl FnOnce(&mut KernelWork) -> Result) -> Result {
    let old = kernel_of(node)?;
    let mut new = KernelWork::new(&*Device::current()?.session()?, &old.launch())?;
    new.attributes = old.attributes;
    change(&mut new)?;
    Graph::replace(node, &Work::Kernel(Arc::new(new)))
}

#[apply(entry)]
fn hipGraphKernelNodeGetAttribute(node: usize, attribute: u32, value: Out<i32>) -> Result {
    let attributes = kernel_of(node)?.attributes;
    match attribute {
        hipLaunchAttributeAccessPolicyWindow => value.cast().set(attributes.window),
        hipLaunchAttributeCooperative => value.set(attributes.cooperative),
        hipLaunchAttributePriority => value.set(attributes.priority),
        _ => Err(Error::InvalidValue),
    }
}

#[apply(entry)]
fn hipGraphKernelNodeSetAttribute(node: usize, attribute: u32, value: In<i32>) -> Result {
    change_kernel(node, |kernel| {
        match attribute {
            hipLaunchAttributeAccessPolicyWindow => {
                kernel.attributes.window = super::stream::access_window(value.cast())?
            }
            hipLaunchAttributeCooperative => kernel.attributes.cooperative = value.get()?,
            hipLaunchAttributePriority if (PRIORITIES.1..=PRIORITIES.0).contains(&value.get()?) => {
                kernel.attributes.priority = value.get()?;
            }
            _ => return Err(Error::InvalidValue),
        }
        Ok(())
    })
}

#[apply(entry)]
fn hipGraphKernelNodeCopyAttributes(from: usize, to: usize) -> Result {
    change_kernel(to, |kernel| kernel_of(from).map(|source| kernel.attributes = source.attributes))
}
