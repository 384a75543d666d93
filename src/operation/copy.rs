//! Copies of one, two or three dimensions, and how long each holds up its caller.

use std::sync::Arc;

use super::{Blocking, Relay};
use crate::device::{Session, staging};
use crate::error::{Result, valid};
use crate::memory::{self, Place, Side, find};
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

impl Copy {
    pub fn linear(to: usize, from: usize, size: usize) -> Self {
        let extent = [size, 1, 1];
        Self { to: Side::dense(to, extent), from: Side::dense(from, extent), extent }
    }

    pub fn is_empty(&self) -> bool {
        self.extent.contains(&0)
    }

    /// Checks a copy that is not empty. `needs_device` says that the program claims one side for device memory.
    pub fn locate(&self, session: &Session, needs_device: bool) -> Result<[Place; 2]> {
        let places = [self.to.locate(session, self.extent)?, self.from.locate(session, self.extent)?];
        let is_unknown = |side: &Side| find(side.address).is_none();
        let is_pageable = matches!(places, [Place::Pageable, Place::Pageable]);
        valid(!(needs_device && is_pageable && is_unknown(&self.to) && is_unknown(&self.from)))?;
        Ok(places)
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
        let places = self.locate(session, needs_device)?;
        let others = [(self.to, &places[0]), (self.from, &places[1])]
            .map(|(side, place)| place.other_device(side, session).filter(|_| blocking == Blocking::Synchronous));
        others.iter().flatten().try_for_each(|device| Stream::legacy(device)?.synchronize())?;
        let size: usize = self.extent.iter().product();
        let has_pageable = places.iter().any(Place::is_pageable);
        let must_wait = match &places {
            places if Relay::is_needed(places) && !has_pageable => {
                let relayed = self.run_in_turn(stream, places);
                return if blocking == Blocking::Synchronous { relayed.and(stream.finish()) } else { relayed };
            }
            places if is_for_host(places) => {
                await_turn(stream)?;
                return self.run_on_host(session);
            }
            [to, Place::Pageable] if blocking == Blocking::Asynchronous && may_stage(session, to, size) => {
                return stream.submit(|queue| self.append_staged(session, queue, &places));
            }
            // A driver may do such a copy during the append, and must not wait there with the queue locked.
            _ if has_pageable => await_turn(stream).map(|()| true)?,
            _ if others != [None; 2] => true,
            // AMD's pitched copies go by the direction that the program names, and wait if it names none.
            _ if blocking == Blocking::Synchronous => {
                !(places.iter().all(Place::allows_early_return) && (needs_device || self.extent[1..] == [1, 1]))
            }
            _ => places.iter().all(Place::is_host_visible) && waits_for_host_to_host(),
        };
        let appended = stream.submit(|queue| self.append(queue.list(), &places));
        if must_wait { appended.and(stream.finish()) } else { appended }
    }

    /// Does not hold up the host, and reads pageable memory when its turn comes.
    pub fn run_in_turn(self, stream: &Stream, places: &[Place; 2]) -> Result {
        if !Relay::is_needed(places) {
            return stream.submit(|queue| self.append_without_waiting(queue, places));
        }
        Relay::copy(self, stream, &stream.session, places, &mut Default::default())?.submit(stream)
    }

    /// The same, for a copy that needs no relay.
    pub fn append_without_waiting(self, queue: &mut LockedQueue, places: &[Place; 2]) -> Result {
        if !is_for_host(places) {
            return self.append(queue.list(), places);
        }
        queue.call_on_host(move |status| _ = status.map(|()| self.move_bytes()))
    }

    fn append_staged(&self, session: &Session, queue: &mut LockedQueue, places: &[Place; 2]) -> Result {
        staging::stage(session, queue, self.extent.iter().product(), |queue, buffer| {
            let buffer = Side::dense(buffer, self.extent);
            Self { to: buffer, ..*self }.move_bytes();
            Self { from: buffer, ..*self }.append(queue.list(), places)
        })
    }

    /// Copies now, between pageable memory and any other. That side's device does it, on a queue of its own.
    pub fn run_on_host(&self, session: &Arc<Session>) -> Result {
        let runner = match self.locate(session, false)? {
            [Place::Pageable, from] | [_, from @ Place::Remote(_)] => from.runner(self.from, session),
            [to, _] => to.runner(self.to, session),
        };
        let Some(runner) = runner else {
            self.move_bytes();
            return Ok(());
        };
        let (places, queue) = (self.locate(&runner, false)?, runner.utility()?);
        let appended = queue.submit(|queue| self.append(queue.list(), &places));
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

    /// Neither place may be remote. Pageable memory must stay as it is until the copy has ended.
    pub fn append(&self, list: &mut List, places: &[Place; 2]) -> Result {
        let Self { to, from, extent: [width, height, depth] } = *self;
        if to == from {
            return Ok(());
        }
        let is_gapped = |side: &Side| side.pitch.checked_mul(height) != Some(side.slice_pitch);
        if depth > 1 && (is_gapped(&to) || is_gapped(&from)) {
            return (0..depth)
                .try_for_each(|z| append_rows(list, places, [to.row(0, z), from.row(0, z)], width, height));
        }
        append_rows(list, places, [to, from], width, height * depth)
    }
}

/// Waits for all that the stream's next operation would. Later work cannot overtake the caller, who has not returned.
pub(super) fn await_turn(stream: &Stream) -> Result {
    stream.submit(|_| Ok(()))?;
    stream.finish()
}

/// Whether an asynchronous copy of pageable memory may return as soon as it has read its source. HIP 5's never does.
fn may_stage(session: &Session, to: &Place, size: usize) -> bool {
    size <= MAX_STAGED_COPY && !to.is_host_visible() && !soname::is_loaded(5) && !staging::is_full(session)
}

/// Whether an asynchronous copy waits if both sides are pinned, registered or managed.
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

/// Whether no single device can do the copy.
fn is_for_host(places: &[Place; 2]) -> bool {
    Relay::is_needed(places) || places.iter().all(Place::is_pageable)
}

/// Appends as few commands as the driver's limits and the seams between its mappings allow.
pub(super) fn append_rows(
    list: &mut List,
    places: &[Place; 2],
    sides: [Side; 2],
    width: usize,
    height: usize,
) -> Result {
    let [to, from] = sides;
    let span = |side: Side| side.pitch * (height - 1) + width;
    let seam = |index: usize| {
        let side = sides[index];
        places[index].seam_within(side.address, span(side)).map(|seam| seam - side.address)
    };
    let seam = seam(0).into_iter().chain(seam(1)).min();
    if height == 1 || (to.pitch == width && from.pitch == width) {
        let (size, first) = (width * height, seam.unwrap_or(width * height));
        list.copy(to.address, from.address, first)?;
        let rest = sides.map(|side| side.moved(first));
        return if first < size { append_rows(list, places, rest, size - first, 1) } else { Ok(()) };
    }
    let narrow = |value: usize| u32::try_from(value).ok();
    // Drivers refuse regions whose spans overlap, even where their rows do not.
    let is_apart = to.address + span(to) <= from.address || from.address + span(from) <= to.address;
    match (narrow(to.pitch), narrow(from.pitch), narrow(span(to).max(span(from)))) {
        (Some(to_pitch), Some(from_pitch), Some(_)) if seam.is_none() && is_apart => {
            let (to, from) =
                (Rows { address: to.address, pitch: to_pitch }, Rows { address: from.address, pitch: from_pitch });
            list.copy_rows(to, from, width as u32, height as u32)
        }
        _ => {
            let half = height / 2;
            append_rows(list, places, sides, width, half)?;
            append_rows(list, places, sides.map(|side| side.row(half, 0)), width, height - half)
        }
    }
}

/// Reads device memory now, without waiting for the program's streams.
pub fn read_back(session: &Arc<Session>, address: usize, bytes: &mut [u8]) -> Result {
    Copy::linear(bytes.as_mut_ptr() as usize, address, bytes.len()).run_on_host(session)
}
