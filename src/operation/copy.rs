//! Copies of one, two or three dimensions, and how long each holds up its caller.

use std::sync::Arc;

use super::{Blocking, Relay};
use crate::device::{Session, staging};
use crate::error::{Result, valid};
use crate::memory::{self, Location, Side, find};
use crate::queue::LockedQueue;
use crate::soname;
use crate::stream::Stream;
use crate::ze::{List, Rows};

/// An asynchronous copy from pageable memory goes through a pinned buffer up to this size. A larger one waits.
const MAX_STAGED_COPY: usize = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Copy {
    pub to: Side,
    pub from: Side,
    /// Bytes, rows and slices.
    pub extent: [usize; 3],
}

/// The kind of call that described a copy. Up to HIP 5.2, each kind has its own type of node.
#[derive(Clone, Copy)]
pub enum CopyForm {
    Pitched,
    Linear,
    FromSymbol,
    ToSymbol,
}

impl Copy {
    pub fn linear(to: usize, from: usize, size: usize) -> Self {
        let extent = [size, 1, 1];
        Self { to: Side::dense(to, extent), from: Side::dense(from, extent), extent }
    }

    pub fn is_empty(&self) -> bool {
        self.extent.contains(&0)
    }

    /// Checks a copy that is not empty. `needs_device` says that the program claims one side for device memory.
    pub fn locate(&self, session: &Session, needs_device: bool) -> Result<[Location; 2]> {
        let locations = [self.to.locate(session, self.extent)?, self.from.locate(session, self.extent)?];
        let is_unknown = |side: &Side| find(side.address).is_none();
        let is_pageable = matches!(locations, [Location::Pageable, Location::Pageable]);
        valid(!(needs_device && is_pageable && is_unknown(&self.to) && is_unknown(&self.from)))?;
        Ok(locations)
    }

    #[inline]
    pub(super) fn submit(&self, stream: &Stream, needs_device: bool, blocking: Blocking) -> Result {
        let (to, from) = (self.to.address, self.from.address);
        if let (Blocking::Asynchronous, [size @ (1..), 1, 1]) = (blocking, self.extent)
            && to != from
            && is_plain_copy(&stream.session, [to, from], size)
        {
            return stream.submit(|queue| queue.list().copy(to, from, size));
        }
        self.submit_any(stream, needs_device, blocking)
    }

    fn submit_any(&self, stream: &Stream, needs_device: bool, blocking: Blocking) -> Result {
        if self.is_empty() {
            return Ok(());
        }
        let session = &stream.session;
        let locations = self.locate(session, needs_device)?;
        let others = [(self.to, &locations[0]), (self.from, &locations[1])]
            .map(|(side, location)| location.other_device(side, session).filter(|_| blocking == Blocking::Synchronous));
        others.iter().flatten().try_for_each(|device| Stream::legacy(device)?.synchronize())?;
        let size: usize = self.extent.iter().product();
        let has_pageable = locations.iter().any(Location::is_pageable);
        let must_wait = match &locations {
            locations if Relay::is_needed(locations) && !has_pageable => {
                let relayed = self.submit_in_stream_order(stream, locations);
                return if blocking == Blocking::Synchronous { relayed.and(stream.finish()) } else { relayed };
            }
            locations if is_for_host(locations) => {
                wait_for_earlier_work(stream)?;
                return self.run_on_host(session);
            }
            [to, Location::Pageable] if blocking == Blocking::Asynchronous && may_stage(session, to, size) => {
                return stream.submit(|queue| self.append_staged(session, queue, &locations));
            }
            // A driver may do this copy during the append. Drain the stream first, so it does not block under our lock.
            _ if has_pageable => wait_for_earlier_work(stream).map(|()| true)?,
            _ if others != [None; 2] => true,
            // AMD's pitched copies go by the direction that the program names, and wait if it names none.
            _ if blocking == Blocking::Synchronous => {
                !(locations.iter().all(Location::allows_early_return) && (needs_device || self.extent[1..] == [1, 1]))
            }
            _ => {
                locations.iter().all(Location::is_host_visible)
                    && (waits_for_host_to_host() || self.extent[1..] != [1, 1])
            }
        };
        let appended = stream.submit(|queue| self.append(queue.list(), &locations));
        if must_wait { appended.and(stream.finish()) } else { appended }
    }

    /// Never blocks the host. Pageable memory is read when the stream gets to the copy.
    pub fn submit_in_stream_order(self, stream: &Stream, locations: &[Location; 2]) -> Result {
        if !Relay::is_needed(locations) {
            return stream.submit(|queue| self.append_without_waiting(queue, locations));
        }
        Relay::copy(self, stream, &stream.session, locations, &mut Default::default())?.submit(stream)
    }

    /// As [`Self::submit_in_stream_order`], for a copy that needs no relay.
    pub fn append_without_waiting(self, queue: &mut LockedQueue, locations: &[Location; 2]) -> Result {
        if !is_for_host(locations) {
            return self.append(queue.list(), locations);
        }
        queue.call_on_host(move |status| _ = status.map(|()| self.move_bytes()))
    }

    fn append_staged(&self, session: &Session, queue: &mut LockedQueue, locations: &[Location; 2]) -> Result {
        staging::stage(session, queue, self.extent.iter().product(), |queue, buffer| {
            let buffer = Side::dense(buffer, self.extent);
            Self { to: buffer, ..*self }.move_bytes();
            Self { from: buffer, ..*self }.append(queue.list(), locations)
        })
    }

    /// Copies now, between pageable memory and any other. The other side's device does it, on its utility queue.
    pub fn run_on_host(&self, session: &Arc<Session>) -> Result {
        let copier = match self.locate(session, false)? {
            [Location::Pageable, from] | [_, from @ Location::Remote(_)] => from.copying_session(self.from, session),
            [to, _] => to.copying_session(self.to, session),
        };
        let Some(copier) = copier else {
            self.move_bytes();
            return Ok(());
        };
        let (locations, queue) = (self.locate(&copier, false)?, copier.utility()?);
        let appended = queue.submit(|queue| self.append(queue.list(), &locations));
        appended.and(queue.synchronize())
    }

    /// Both sides are host memory.
    fn move_bytes(&self) {
        let [width, height, depth] = self.extent;
        for (slice, row) in (0..depth).flat_map(|slice| (0..height).map(move |row| (slice, row))) {
            let (to, from) = (self.to.row(row, slice).address, self.from.row(row, slice).address);
            // SAFETY: the program vouches for its memory, and staging buffers have the region's size.
            unsafe { std::ptr::copy(from as *const u8, to as *mut u8, width) };
        }
    }

    /// Neither side may be remote. Pageable memory must stay as it is until the copy has ended.
    pub fn append(&self, list: &mut List, locations: &[Location; 2]) -> Result {
        let Self { to, from, extent: [width, height, depth] } = *self;
        if to == from {
            return Ok(());
        }
        let is_gapped = |side: &Side| side.pitch.checked_mul(height) != Some(side.slice_pitch);
        if depth > 1 && (is_gapped(&to) || is_gapped(&from)) {
            return (0..depth)
                .try_for_each(|z| append_rows(list, locations, [to.row(0, z), from.row(0, z)], width, height));
        }
        append_rows(list, locations, [to, from], width, height * depth)
    }
}

/// Blocks until the stream's work has ended, and the work of its peers that a new operation would wait for. The caller
/// can then do its operation on the host: later work of its thread comes only after it returns.
pub(super) fn wait_for_earlier_work(stream: &Stream) -> Result {
    stream.submit(|_| Ok(()))?;
    stream.finish()
}

/// Whether an asynchronous copy of pageable memory may return as soon as it has read its source. HIP 5's never does.
fn may_stage(session: &Session, to: &Location, size: usize) -> bool {
    size <= MAX_STAGED_COPY && !to.is_host_visible() && !soname::is_loaded(5) && !staging::is_full(session)
}

/// Whether an asynchronous linear copy waits if both sides are pinned, registered or managed. A pitched one always does.
#[inline]
fn waits_for_host_to_host() -> bool {
    soname::is_loaded(7)
}

/// Whether a copy between these ranges is one command, which the caller need not wait for.
#[inline]
fn is_plain_copy(session: &Arc<Session>, addresses: [usize; 2], size: usize) -> bool {
    memory::ordinary_kinds(session, addresses, size)
        .is_some_and(|[to, from]| !(waits_for_host_to_host() && to.is_host_visible() && from.is_host_visible()))
}

/// Whether the host must do the copy, because no single device can.
fn is_for_host(locations: &[Location; 2]) -> bool {
    Relay::is_needed(locations) || locations.iter().all(Location::is_pageable)
}

/// Copies `height` rows of `width` bytes, in few commands.
///
/// One command may not cross from one of the driver's mappings into the next, and a 2D command needs 32-bit sizes and
/// spans that do not overlap. So rows without gaps are cut at each boundary, and other rows are halved until they fit.
/// With a boundary inside row 5 of 8, the commands cover rows 0 to 3, row 4, the two parts of row 5, and rows 6 to 7.
pub(super) fn append_rows(
    list: &mut List,
    locations: &[Location; 2],
    sides: [Side; 2],
    width: usize,
    height: usize,
) -> Result {
    let [to, from] = sides;
    let span = |side: Side| side.pitch * (height - 1) + width;
    let boundary = |index: usize| {
        let side = sides[index];
        locations[index].mapping_boundary_within(side.address, span(side)).map(|boundary| boundary - side.address)
    };
    let boundary = boundary(0).into_iter().chain(boundary(1)).min();
    if height == 1 || (to.pitch == width && from.pitch == width) {
        let (size, first) = (width * height, boundary.unwrap_or(width * height));
        list.copy(to.address, from.address, first)?;
        let rest = sides.map(|side| side.moved(first));
        return if first < size { append_rows(list, locations, rest, size - first, 1) } else { Ok(()) };
    }
    let narrow = |value: usize| u32::try_from(value).ok();
    // Drivers refuse regions whose spans overlap, even where their rows do not.
    let is_apart = to.address + span(to) <= from.address || from.address + span(from) <= to.address;
    match (narrow(to.pitch), narrow(from.pitch), narrow(span(to).max(span(from)))) {
        (Some(to_pitch), Some(from_pitch), Some(_)) if boundary.is_none() && is_apart => {
            let (to, from) =
                (Rows { address: to.address, pitch: to_pitch }, Rows { address: from.address, pitch: from_pitch });
            list.copy_rows(to, from, width as u32, height as u32)
        }
        _ => {
            let half = height / 2;
            append_rows(list, locations, sides, width, half)?;
            append_rows(list, locations, sides.map(|side| side.row(half, 0)), width, height - half)
        }
    }
}

/// Reads device memory now, without waiting for the program's streams.
pub fn read_back(session: &Arc<Session>, address: usize, bytes: &mut [u8]) -> Result {
    Copy::linear(bytes.as_mut_ptr() as usize, address, bytes.len()).run_on_host(session)
}
