//! Nodes that copy and fill.

use std::sync::Arc;

use super::copy::{SymbolCopy, needs_device};
use super::graph_nodes::{getters, node_calls};
use super::prelude::*;
use super::{context, pitched};
use crate::graph::{CopyWork, Work};
use crate::memory::{self, Location, Side};
use crate::operation::{Copy, CopyForm, Fill};

node_calls! {
    (parameters: In<hipMemcpy3DParms>) => volume_work(parameters),
        { add hipGraphAddMemcpyNode, set hipGraphMemcpyNodeSetParams, exec hipGraphExecMemcpyNodeSetParams };
    (to: usize, from: usize, size: usize, kind: u32) =>
        checked(CopyWork::new(Copy::linear(to, from, size), CopyForm::Linear, kind)),
        { add hipGraphAddMemcpyNode1D, set hipGraphMemcpyNodeSetParams1D, exec hipGraphExecMemcpyNodeSetParams1D };
    (symbol: usize, other: usize, size: usize, offset: usize, kind: u32) =>
        symbol_work(SymbolCopy { symbol, offset, size, other, kind, is_to_symbol: true }), {
        add hipGraphAddMemcpyNodeToSymbol,
        set hipGraphMemcpyNodeSetParamsToSymbol,
        exec hipGraphExecMemcpyNodeSetParamsToSymbol,
    };
    (other: usize, symbol: usize, size: usize, offset: usize, kind: u32) =>
        symbol_work(SymbolCopy { symbol, offset, size, other, kind, is_to_symbol: false }), {
        add hipGraphAddMemcpyNodeFromSymbol,
        set hipGraphMemcpyNodeSetParamsFromSymbol,
        exec hipGraphExecMemcpyNodeSetParamsFromSymbol,
    };
    (copy: In<HIP_MEMCPY3D>, context: usize) => in_context(context, || driver_work(copy)),
        { add hipDrvGraphAddMemcpyNode, exec hipDrvGraphExecMemcpyNodeSetParams };
    (copy: In<HIP_MEMCPY3D>) => driver_work(copy), { set hipDrvGraphMemcpyNodeSetParams };
    (parameters: In<hipMemsetParams>) => parameters.get().and_then(fill_work),
        { add hipGraphAddMemsetNode, set hipGraphMemsetNodeSetParams, exec hipGraphExecMemsetNodeSetParams };
    (parameters: In<HIP_MEMSET_NODE_PARAMS>, context: usize) => in_context(context, || driver_fill_work(parameters)),
        { add hipDrvGraphAddMemsetNode, exec hipDrvGraphExecMemsetNodeSetParams };
    (parameters: In<hipMemsetParams>, context: usize) => in_context(context, || fill_work(parameters.get()?)),
        { add v7_hipDrvGraphAddMemsetNode, exec v7_hipDrvGraphExecMemsetNodeSetParams };
}

getters! {
    hipGraphMemcpyNodeGetParams: Work::Copy(work) => hipMemcpy3DParms = work.parameters;
    hipDrvGraphMemcpyNodeGetParams: Work::Copy(work) => HIP_MEMCPY3D = describe(work.copy);
    hipGraphMemsetNodeGetParams: Work::Fill(fill) => hipMemsetParams = hipMemsetParams {
        dst: fill.to.address,
        elementSize: fill.element_bytes as u32,
        width: fill.extent[0] / fill.element_bytes,
        height: fill.extent[1],
        pitch: fill.to.pitch,
        value: fill.value as u32,
    };
}

fn in_context(context: usize, work: impl FnOnce() -> Result<Work>) -> Result<Work> {
    if context != 0 {
        context::device_of(context)?;
    }
    work()
}

fn checked(work: CopyWork) -> Result<Work> {
    valid(!work.copy.is_empty())?;
    work.copy.locate(&*Device::current()?.session()?, needs_device(work.parameters.kind)?)?;
    Ok(Work::Copy(Arc::new(work)))
}

pub fn volume_work(parameters: In<hipMemcpy3DParms>) -> Result<Work> {
    let parameters = parameters.get()?;
    checked(CopyWork { copy: pitched::volume(&parameters)?, parameters, form: CopyForm::Pitched })
}

fn driver_work(copy: In<HIP_MEMCPY3D>) -> Result<Work> {
    checked(CopyWork::new(pitched::driver_volume(&copy.get()?)?, CopyForm::Pitched, hipMemcpyDefault))
}

fn symbol_work(copy: SymbolCopy) -> Result<Work> {
    let session = Device::current()?.session()?;
    let work = CopyWork::new(copy.resolve(&session)?, copy.form(), copy.kind);
    // A second symbol would be taken for its stand-in on the host.
    let has_pageable_side =
        || work.copy.locate(&session, false).is_ok_and(|locations| locations.iter().any(Location::is_pageable));
    valid(copy.kind != hipMemcpyDeviceToDevice || work.copy.is_empty() || !has_pageable_side())?;
    checked(work)
}

/// The same copy, with its origins folded into its addresses.
fn describe(Copy { to, from, extent: [WidthInBytes, Height, Depth] }: Copy) -> HIP_MEMCPY3D {
    let side = |side: Side| {
        let height = side.slice_pitch.checked_div(side.pitch).unwrap_or(Height);
        match memory::find(side.address).is_none_or(|found| found.kind.is_host()) {
            true => (hipMemoryTypeHost, side.address, 0, height),
            false => (hipMemoryTypeDevice, 0, side.address, height),
        }
    };
    let (dstMemoryType, dstHost, dstDevice, dstHeight) = side(to);
    let (srcMemoryType, srcHost, srcDevice, srcHeight) = side(from);
    HIP_MEMCPY3D {
        dstMemoryType,
        dstHost,
        dstDevice,
        dstHeight,
        dstPitch: to.pitch,
        srcMemoryType,
        srcHost,
        srcDevice,
        srcHeight,
        srcPitch: from.pitch,
        WidthInBytes,
        Height,
        Depth,
        ..Default::default()
    }
}

pub fn fill_work(hipMemsetParams { dst, elementSize, height, pitch, value, width }: hipMemsetParams) -> Result<Work> {
    valid([1, 2, 4].contains(&elementSize) && width != 0 && height != 0)?;
    let line = Fill::linear(dst, value.into(), elementSize as usize, width)?;
    let fill = Fill { to: Side { pitch, slice_pitch: 0, ..line.to }, extent: [line.extent[0], height, 1], ..line };
    fill.locate_anywhere(&*Device::current()?.session()?).map(|_| Work::Fill(fill))
}

fn driver_fill_work(parameters: In<HIP_MEMSET_NODE_PARAMS>) -> Result<Work> {
    let HIP_MEMSET_NODE_PARAMS { dst, pitch, value, elementSize, width, height } = parameters.get()?;
    fill_work(hipMemsetParams { dst, elementSize, height, pitch, value, width })
}
