//! Copies of one, two or three dimensions, and how long each holds up its caller.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::{Allocation, Kind, Relay, find, is_plain_copy, staging};
use crate::abi::hipMemcpyDefault;
use crate::device::{Device, Session};
use crate::error::{Error, Result, ensure, valid};
use crate::graph::{CopyWork, Work, capture};
use crate::queue::LockedQueue;
use crate::soname;
use crate::stream::Stream;
use crate::ze::{List, Rows};

/// An asynchronous copy from pageable memory goes through a pinned buffer up to this size. A larger one waits.
const MAX_STAGED_COPY: usize = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Side {
    pub address: usize,
    /// Bytes from one row to the next, and from one slice to the next.
    pub pitch: usize,
    pub slice_pitch: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Copy {
    pub to: Side,
    pub from: Side,
    /// Bytes, rows and slices.
    pub extent: [usize; 3],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Blocking {
    /// As `hipMemcpy` and `hipMemset`.
    Synchronous,
    /// As their `Async` forms.
    Asynchronous,
}

/// Where one side lies, as a session sees it.
#[derive(Clone)]
pub enum Place {
    /// Host memory that the session's driver does not know.
    Pageable,
    Reachable(Arc<Allocation>),
    /// Memory that the program allocated in the session's context through Level Zero.
    Native,
    /// Memory of a device that this one cannot reach.
    Remote(Arc<Allocation>),
}

impl Side {
    pub fn dense(address: usize, [width, height, _]: [usize; 3]) -> Self {
        Self { address, pitch: width, slice_pitch: width.saturating_mul(height) }
    }

    /// The bytes from the first to the last of a region that is not empty.
    pub(super) fn span(&self, [width, height, depth]: [usize; 3]) -> Result<usize> {
        ensure(height == 1 || self.pitch >= width, Error::InvalidPitchValue)?;
        let slice = self.pitch.checked_mul(height - 1).and_then(|rows| rows.checked_add(width));
        let slice = slice.filter(|&slice| depth == 1 || self.slice_pitch >= slice);
        let span = slice.and_then(|slice| self.slice_pitch.checked_mul(depth - 1)?.checked_add(slice));
        span.filter(|&span| self.address.checked_add(span).is_some()).ok_or(Error::InvalidValue)
    }

    /// Finds the memory, and checks that the region fits it.
    pub fn locate(&self, session: &Session, extent: [usize; 3]) -> Result<Place> {
        valid(self.address != 0)?;
        let span = self.span(extent)?;
        let Some(allocation) = find(self.address) else {
            let is_native = session.is_exposed.load(Relaxed) && session.context.knows(self.address);
            return Ok(if is_native { Place::Native } else { Place::Pageable });
        };
        let owner = allocation.session_at(self.address).device;
        valid(allocation.contains(self.address, span))?;
        // Another thread's reset is about to free it, and will not wait for the session that follows.
        let is_stale = allocation.session.device == session.device && !std::ptr::eq(&*allocation.session, session);
        valid(!is_stale || allocation.kind == super::Kind::ManagedVariable)?;
        let shares_context = Arc::ptr_eq(&allocation.session.context, &session.context);
        if allocation.kind.is_host_visible() {
            return Ok(if shares_context { Place::Reachable(allocation) } else { Place::Pageable });
        }
        let is_remote = owner != session.device && !(shares_context && session.device.reaches(owner));
        if let Ok(reserved) = allocation.reserved() {
            reserved.check_access(self.address, span, if is_remote { owner } else { session.device })?;
        }
        if is_remote {
            return Ok(Place::Remote(allocation));
        }
        if owner != session.device {
            session.has_crossed.store(true, Relaxed);
        }
        Ok(Place::Reachable(allocation))
    }

    /// The side that starts at this byte, row and slice of this one.
    pub fn at(self, [x, y, z]: [usize; 3]) -> Result<Self> {
        let offset = || self.pitch.checked_mul(y)?.checked_add(self.slice_pitch.checked_mul(z)?)?.checked_add(x);
        let address = offset().and_then(|offset| self.address.checked_add(offset)).filter(|_| self.address != 0);
        Ok(Self { address: address.ok_or(Error::InvalidValue)?, ..self })
    }

    fn moved(self, bytes: usize) -> Self {
        Self { address: self.address + bytes, ..self }
    }

    pub(super) fn row(self, row: usize, slice: usize) -> Self {
        self.moved(row * self.pitch + slice * self.slice_pitch)
    }
}

impl Place {
    pub fn is_pageable(&self) -> bool {
        matches!(self, Self::Pageable)
    }

    /// The session that can copy this side: the one that sees it so, unless it is remote.
    pub fn runner(&self, side: Side, session: &Arc<Session>) -> Option<Arc<Session>> {
        match self {
            Self::Pageable => None,
            Self::Reachable(_) | Self::Native => Some(session.clone()),
            Self::Remote(found) => Some(found.session_at(side.address).into_owned()),
        }
    }

    /// The device that has this side, if it is device memory and not the session's. AMD runs a blocking copy of it on
    /// that device's default stream, so programs read a device's results without making it current.
    pub(super) fn other_device(&self, side: Side, session: &Session) -> Option<&'static Device> {
        let (Self::Reachable(found) | Self::Remote(found)) = self else { return None };
        Some(found.session_at(side.address).device).filter(|&it| it != session.device && !found.kind.is_host_visible())
    }

    pub(super) fn seam_within(&self, address: usize, size: usize) -> Option<usize> {
        let Self::Reachable(allocation) = self else { return None };
        allocation.seam_within(address, size)
    }

    fn is_host_visible(&self) -> bool {
        matches!(self, Self::Reachable(found) if found.kind.is_host_visible())
    }

    /// Whether a synchronous call may return before it has finished with this memory. From HIP 6 on, AMD's do for
    /// linear device memory.
    pub(super) fn allows_early_return(&self) -> bool {
        let Self::Reachable(found) = self else { return false };
        !found.kind.is_host_visible()
            && found.kind != Kind::Array
            && !found.is_synchronous.load(Relaxed)
            && !soname::is_loaded(5)
    }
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
    pub fn run(&self, stream: &Stream, needs_device: bool, blocking: Blocking) -> Result {
        let (to, from) = (self.to.address, self.from.address);
        if let (Blocking::Asynchronous, [size @ (1..), 1, 1]) = (blocking, self.extent)
            && to != from
            && !capture::is_on(stream)
            && is_plain_copy(&stream.session, [to, from], size)
        {
            return stream.submit(|queue| queue.list().copy(to, from, size));
        }
        self.run_any(stream, needs_device, blocking)
    }

    fn run_any(&self, stream: &Stream, needs_device: bool, blocking: Blocking) -> Result {
        if self.is_empty() {
            return Ok(());
        }
        let session = &stream.session;
        let places = self.locate(session, needs_device);
        if blocking == Blocking::Asynchronous && capture::is_on(stream) {
            return capture::add(stream, places.map(|_| Work::Copy(Arc::new(CopyWork::new(*self, hipMemcpyDefault)))));
        }
        let places = places?;
        let others = [(self.to, &places[0]), (self.from, &places[1])]
            .map(|(side, place)| place.other_device(side, session).filter(|_| blocking == Blocking::Synchronous));
        others.iter().flatten().try_for_each(|device| device.legacy_stream()?.synchronize())?;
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
        Relay::copy(self, stream, &stream.session, places, &mut Default::default())?.run(stream)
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
pub(super) fn waits_for_host_to_host() -> bool {
    soname::is_loaded(7)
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
