//! Fills of one, two or three dimensions.

use std::sync::Arc;

use super::copy::{append_rows, wait_for_earlier_work};
use super::{Blocking, Relay};
use crate::abi::hipDeviceMallocFinegrained;
use crate::device::{Session, staging};
use crate::error::{Error, Result, valid};
use crate::memory::{Location, Side};
use crate::queue::LockedQueue;
use crate::stream::Stream;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fill {
    pub to: Side,
    /// Bytes, rows and slices. The bytes are a multiple of the element's.
    pub extent: [usize; 3],
    pub value: u64,
    /// 1, 2, 4 or 8.
    pub element_bytes: usize,
}

impl Fill {
    pub fn linear(to: usize, value: u64, element_bytes: usize, count: usize) -> Result<Self> {
        let extent = [count.checked_mul(element_bytes).ok_or(Error::InvalidValue)?, 1, 1];
        Ok(Self { to: Side::dense(to, extent), extent, value, element_bytes })
    }

    pub fn is_empty(&self) -> bool {
        self.extent.contains(&0)
    }

    /// Checks a fill that is not empty.
    pub fn locate(&self, session: &Session) -> Result<Location> {
        let (location, owner) = self.locate_anywhere(session)?;
        valid(owner.is_none()).map(|()| location)
    }

    /// As [`Self::locate`], but allows remote memory. For that it also returns the session that must fill it.
    pub fn locate_anywhere(&self, session: &Session) -> Result<(Location, Option<Arc<Session>>)> {
        match self.to.locate(session, self.extent) {
            Ok(Location::Remote(found)) => {
                let owner = found.session_at(self.to.address).into_owned();
                Ok((Location::Reachable(found), Some(owner)))
            }
            Ok(Location::Pageable) | Err(_) => Err(Error::InvalidValue),
            Ok(location) => Ok((location, None)),
        }
    }

    pub(super) fn submit(&self, stream: &Stream, blocking: Blocking) -> Result {
        if self.is_empty() {
            return Ok(());
        }
        let session = &stream.session;
        let (location, owner) = self.locate_anywhere(session)?;
        if let Some(device) = location.other_device(self.to, session).filter(|_| blocking == Blocking::Synchronous) {
            wait_for_earlier_work(stream)?;
            let there = Stream::legacy(device)?;
            return self.submit(&there, blocking).and_then(|()| there.finish());
        }
        if let Some(owner) = owner {
            return Relay::fill(*self, stream, &owner, location)?.submit(stream);
        }
        // As on AMD, a synchronous fill returns early only from the start of a coarse-grained device allocation.
        let is_at_start = matches!(&location, Location::Reachable(found)
            if found.address == self.to.address && found.flags & hipDeviceMallocFinegrained == 0);
        let must_wait = blocking == Blocking::Synchronous && !(is_at_start && location.allows_early_return());
        stream.submit(|queue| self.append(session, queue, &location))?;
        if must_wait { stream.finish() } else { Ok(()) }
    }

    /// Level Zero fills only contiguous ranges. So this fills the first row, and copies the finished rows onto the next
    /// ones, doubling them each time: 7 rows take a fill and copies of 1, 2 and 3 rows. Later slices copy the first.
    pub fn append(&self, session: &Session, queue: &mut LockedQueue, location: &Location) -> Result {
        let (to, [mut width, mut height, mut depth]) = (self.to, self.extent);
        if to.pitch.checked_mul(height) == Some(to.slice_pitch) {
            (height, depth) = (height * depth, 1);
        }
        if to.pitch == width {
            (width, height) = (width * height, 1);
        }
        let locations = [location.clone(), location.clone()];
        self.append_line(session, queue, &locations, width)?;
        let mut done = 1;
        while done < height {
            let count = done.min(height - done);
            append_rows(queue.list(), &locations, [to.row(done, 0), to], width, count)?;
            done += count;
        }
        (1..depth).try_for_each(|slice| append_rows(queue.list(), &locations, [to.row(0, slice), to], width, height))
    }

    /// Where the driver cannot fill with this pattern, one element is uploaded and then doubled in the same way.
    fn append_line(
        &self,
        session: &Session,
        queue: &mut LockedQueue,
        locations: &[Location; 2],
        size: usize,
    ) -> Result {
        let (start, end) = (self.to.address, self.to.address + size);
        let bytes = self.value.to_le_bytes();
        let pattern = &bytes[..self.element_bytes];
        if queue.list().can_fill(start, pattern) {
            let mut at = start;
            while at < end {
                let next = locations[0].mapping_boundary_within(at, end - at).unwrap_or(end);
                queue.list().fill(at, pattern, next - at)?;
                at = next;
            }
            return Ok(());
        }
        let line = |address| Side::dense(address, [size, 1, 1]);
        staging::stage(session, queue, pattern.len(), |queue, buffer| {
            // SAFETY: the buffer is ours alone, and as long as the pattern.
            unsafe { std::ptr::copy_nonoverlapping(pattern.as_ptr(), buffer as *mut u8, pattern.len()) };
            append_rows(queue.list(), locations, [line(start), line(buffer)], pattern.len(), 1)
        })?;
        let mut done = pattern.len();
        while done < size {
            let count = done.min(size - done);
            append_rows(queue.list(), locations, [line(start + done), line(start)], count, 1)?;
            done += count;
        }
        Ok(())
    }
}
