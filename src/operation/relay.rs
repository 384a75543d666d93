//! Copies and fills of memory that the stream's device cannot reach.
//!
//! A relay has one or two legs. Each runs on a device that can reach the memory, on a branch queue of the stream, and
//! the host does not wait. A copy from device 1 to device 2, in a stream of device 0, goes like this:
//!
//! ```text
//! the stream              marker 1                                                wait for 3
//! its branch on device 1  wait for 1, copy to a pinned buffer, marker 2
//! its branch on device 2                 wait for 2, copy from the buffer, marker 3
//! ```

use std::sync::Arc;

use super::{Copy, Fill};
use crate::device::{Block, Session, staging};
use crate::error::Result;
use crate::memory::{Location, Side};
use crate::queue::Point;
use crate::stream::{Branch, Stream};

pub struct Relay {
    legs: Vec<(Branch, Leg)>,
    /// The pinned memory between two legs.
    buffer: Option<Arc<Block>>,
}

enum Leg {
    Copy(Copy, [Location; 2]),
    Fill(Fill, Location),
}

/// The buffers of relays that run one after another, which can therefore share them.
#[derive(Default)]
pub struct Buffers(Vec<Arc<Block>>);

impl Buffers {
    /// If the limit for staged bytes is reached, this waits for the stream before it takes its first buffer.
    fn get(&mut self, stream: &Stream, session: &Session, size: usize) -> Result<Arc<Block>> {
        let fits = |block: &&Arc<Block>| block.size >= size && Arc::ptr_eq(&block.context, &session.context);
        if let Some(block) = self.0.iter().find(fits) {
            return Ok(block.clone());
        }
        if self.0.is_empty() && staging::is_full(session) {
            stream.finish()?;
        }
        Ok(self.0.push_mut(staging::take(session, size)?).clone())
    }
}

fn branch(stream: &Stream, session: &Arc<Session>) -> Result<Branch> {
    Ok(stream.branches(&[Arc::downgrade(session)])?.remove(0))
}

impl Relay {
    pub fn is_needed(locations: &[Location]) -> bool {
        locations.iter().any(|location| matches!(location, Location::Remote(_)))
    }

    /// The locations are as `session` sees them.
    pub fn copy(
        copy: Copy,
        stream: &Stream,
        session: &Arc<Session>,
        [to, from]: &[Location; 2],
        buffers: &mut Buffers,
    ) -> Result<Self> {
        let copier = |side: Side, location: &Location| match location {
            Location::Reachable(found) if found.kind.is_host_visible() => None,
            location => location.copying_session(side, session),
        };
        let leg = |copy: Copy, copier| -> Result<_> {
            Ok((branch(stream, copier)?, Leg::Copy(copy, copy.locate(copier, false)?)))
        };
        let (target, source) = (copier(copy.to, to), copier(copy.from, from));
        match (&target, &source) {
            (Some(target), Some(source)) if !Arc::ptr_eq(target, source) => {
                let buffer = buffers.get(stream, source, copy.extent.iter().product())?;
                let between = Side::dense(buffer.address, copy.extent);
                let (out, back) = (Copy { to: between, ..copy }, Copy { from: between, ..copy });
                Ok(Self { legs: vec![leg(out, source)?, leg(back, target)?], buffer: Some(buffer) })
            }
            _ => {
                let only = target.as_ref().or(source.as_ref()).unwrap_or(session);
                Ok(Self { legs: vec![leg(copy, only)?], buffer: None })
            }
        }
    }

    /// The location is as `owner` sees it.
    pub fn fill(fill: Fill, stream: &Stream, owner: &Arc<Session>, location: Location) -> Result<Self> {
        Ok(Self { legs: vec![(branch(stream, owner)?, Leg::Fill(fill, location))], buffer: None })
    }

    pub(super) fn submit(&self, stream: &Stream) -> Result {
        stream.submit(|queue| self.append(queue.mark(false)?).and_then(|end| queue.wait(&end)))
    }

    /// Appends the legs after `start`, and returns the end of the last. The caller may hold no branch's lock.
    pub fn append(&self, start: Point) -> Result<Point> {
        self.legs.iter().try_fold(start, |after, (branch, leg)| {
            branch.queue.submit(|queue| {
                queue.wait(&after)?;
                let appended = match leg {
                    Leg::Copy(copy, locations) => copy.append(queue.list(), locations),
                    Leg::Fill(fill, location) => fill.append(&branch.session, queue, location),
                };
                let end = match &self.buffer {
                    Some(buffer) => queue.defer_to_point(buffer.clone()),
                    None => queue.mark(false),
                };
                appended.and(end)
            })
        })
    }
}
