//! Linear copies, and those of device variables.

use super::prelude::*;
use crate::device::Session;
use crate::module::registry;
use crate::operation::Blocking::{self, Asynchronous, Synchronous};
use crate::operation::{Copy, CopyForm};

/// Checks a `hipMemcpyKind`, and returns whether it claims a side for device memory. The addresses decide the rest.
pub fn needs_device(kind: u32) -> Result<bool> {
    ensure(kind <= hipMemcpyDefault || kind == hipMemcpyDeviceToDeviceNoCU, Error::InvalidMemcpyDirection)?;
    Ok(kind != hipMemcpyHostToHost && kind != hipMemcpyDefault)
}

pub fn run(copy: Copy, kind: u32, stream: usize, blocking: Blocking) -> Result {
    run_as(CopyForm::Pitched, copy, kind, stream, blocking)
}

#[inline(always)]
fn run_as(form: CopyForm, copy: Copy, kind: u32, stream: usize, blocking: Blocking) -> Result {
    enqueue(&Stream::get(stream)?, Operation::Copy { copy: &copy, form, needs_device: needs_device(kind)?, blocking })
}

#[apply(entry_with_spt)]
fn hipMemcpy(to: usize, from: usize, size: usize, kind: u32) -> Result {
    run_as(CopyForm::Linear, Copy::linear(to, from, size), kind, 0, Synchronous)
}

#[apply(entry_with_spt)]
fn hipMemcpyAsync(to: usize, from: usize, size: usize, kind: u32, stream: usize) -> Result {
    run_as(CopyForm::Linear, Copy::linear(to, from, size), kind, stream, Asynchronous)
}

#[apply(entry)]
fn hipMemcpyWithStream(to: usize, from: usize, size: usize, kind: u32, stream: usize) -> Result {
    run_as(CopyForm::Linear, Copy::linear(to, from, size), kind, stream, Synchronous)?;
    Stream::get(stream)?.finish()
}

macro_rules! directed_copies {
    ($($name:ident, $async_name:ident: $kind:ident;)*) => {$(
        entry! { fn $name(to: usize, from: usize, size: usize) -> Result { hipMemcpy(to, from, size, $kind) } }
        entry! {
            fn $async_name(to: usize, from: usize, size: usize, stream: usize) -> Result {
                hipMemcpyAsync(to, from, size, $kind, stream)
            }
        }
    )*};
}

directed_copies! {
    hipMemcpyHtoD, hipMemcpyHtoDAsync: hipMemcpyHostToDevice;
    hipMemcpyDtoH, hipMemcpyDtoHAsync: hipMemcpyDeviceToHost;
    hipMemcpyDtoD, hipMemcpyDtoDAsync: hipMemcpyDeviceToDevice;
}

/// Without a stream, the copy follows what both devices' default streams have been given, and ends before the call.
pub fn run_between(copy: Copy, [first, second]: [i32; 2], stream: Option<usize>) -> Result {
    let devices = [store::by_ordinal(first)?, store::by_ordinal(second)?];
    if let Some(stream) = stream {
        return run(copy, hipMemcpyDeviceToDevice, stream, Asynchronous);
    }
    devices.iter().try_for_each(|device| Stream::legacy(device)?.synchronize())?;
    run(copy, hipMemcpyDeviceToDevice, 0, Synchronous)?;
    Stream::get(0)?.finish()
}

#[apply(entry)]
fn hipMemcpyPeer(to: usize, to_device: i32, from: usize, from_device: i32, size: usize) -> Result {
    run_between(Copy::linear(to, from, size), [to_device, from_device], None)
}

#[apply(entry)]
fn hipMemcpyPeerAsync(to: usize, to_device: i32, from: usize, from_device: i32, size: usize, stream: usize) -> Result {
    run_between(Copy::linear(to, from, size), [to_device, from_device], Some(stream))
}

/// A copy between a part of a device variable and other memory.
#[derive(Clone, Copy)]
pub struct SymbolCopy {
    pub symbol: usize,
    pub offset: usize,
    pub size: usize,
    pub other: usize,
    pub kind: u32,
    pub is_to_symbol: bool,
}

impl SymbolCopy {
    pub fn form(self) -> CopyForm {
        if self.is_to_symbol { CopyForm::ToSymbol } else { CopyForm::FromSymbol }
    }

    pub fn resolve(self, session: &std::sync::Arc<Session>) -> Result<Copy> {
        let backwards = if self.is_to_symbol { hipMemcpyDeviceToHost } else { hipMemcpyHostToDevice };
        needs_device(self.kind)?;
        ensure(self.kind != backwards && self.kind != hipMemcpyHostToHost, Error::InvalidMemcpyDirection)?;
        let (address, size) = registry::variable(session, self.symbol)?;
        valid(self.offset.checked_add(self.size).is_some_and(|end| end <= size))?;
        let (to, from) =
            if self.is_to_symbol { (address + self.offset, self.other) } else { (self.other, address + self.offset) };
        Ok(Copy::linear(to, from, self.size))
    }

    fn run(self, stream: usize, blocking: Blocking) -> Result {
        let stream = Stream::get(stream)?;
        enqueue(
            &stream,
            Operation::Copy { copy: &self.resolve(&stream.session)?, form: self.form(), needs_device: true, blocking },
        )
    }
}

#[apply(entry_with_spt)]
fn hipMemcpyToSymbol(symbol: usize, other: usize, size: usize, offset: usize, kind: u32) -> Result {
    SymbolCopy { symbol, offset, size, other, kind, is_to_symbol: true }.run(0, Synchronous)
}

#[apply(entry_with_spt)]
fn hipMemcpyToSymbolAsync(symbol: usize, other: usize, size: usize, offset: usize, kind: u32, stream: usize) -> Result {
    SymbolCopy { symbol, offset, size, other, kind, is_to_symbol: true }.run(stream, Asynchronous)
}

#[apply(entry_with_spt)]
fn hipMemcpyFromSymbol(other: usize, symbol: usize, size: usize, offset: usize, kind: u32) -> Result {
    SymbolCopy { symbol, offset, size, other, kind, is_to_symbol: false }.run(0, Synchronous)
}

#[apply(entry_with_spt)]
fn hipMemcpyFromSymbolAsync(
    other: usize,
    symbol: usize,
    size: usize,
    offset: usize,
    kind: u32,
    stream: usize,
) -> Result {
    SymbolCopy { symbol, offset, size, other, kind, is_to_symbol: false }.run(stream, Asynchronous)
}
