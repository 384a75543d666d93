//! Copies and fills of memory that is out of a device's reach. Each device does its part, on a branch of the stream.

use std::sync::Arc;

use super::{Copy, Fill};
use crate::device::{Block, Session, staging};
use crate::error::Result;
use crate::memory::{Place, Side};
use crate::queue::Point;
use crate::stream::{Branch, Stream};

pub struct Relay {
    legs: Vec<(Branch, Leg)>,
    /// Between two legs.
    buffer: Option<Arc<Block>>,
}

enum Leg {
    Copy(Copy, [Place; 2]),
    Fill(Fill, Place),
}

/// The buffers of relays that run one after another, which can therefore share them.
#[derive(Default)]
pub struct Buffers(Vec<Arc<Block>>);

impl Buffers {
    /// If much is staged already, the first one waits for the stream.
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
    pub fn is_needed(places: &[Place]) -> bool {
        places.iter().any(|place| matches!(place, Place::Remote(_)))
    }

    /// The places are as `session` sees them.
    pub fn copy(
        copy: Copy,
        stream: &Stream,
        session: &Arc<Session>,
        [to, from]: &[Place; 2],
        buffers: &mut Buffers,
    ) -> Result<Self> {
        let runner = |side: Side, place: &Place| match place {
            Place::Reachable(found) if found.kind.is_host_visible() => None,
            place => place.runner(side, session),
        };
        let leg = |copy: Copy, runner| -> Result<_> {
            Ok((branch(stream, runner)?, Leg::Copy(copy, copy.locate(runner, false)?)))
        };
        let (target, source) = (runner(copy.to, to), runner(copy.from, from));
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

    /// The place is as `owner` sees it.
    pub fn fill(fill: Fill, stream: &Stream, owner: &Arc<Session>, place: Place) -> Result<Self> {
        Ok(Self { legs: vec![(branch(stream, owner)?, Leg::Fill(fill, place))], buffer: None })
    }

    pub(super) fn submit(&self, stream: &Stream) -> Result {
        stream.submit(|queue| self.append(queue.mark(false)?).and_then(|end| queue.wait(&end)))
    }

    /// Appends it after `start`, and gives its end. No branch may be locked.
    pub fn append(&self, start: Point) -> Result<Point> {
        self.legs.iter().try_fold(start, |after, (branch, leg)| {
            branch.queue.submit(|queue| {
                queue.wait(&after)?;
                let appended = match leg {
                    Leg::Copy(copy, places) => copy.append(queue.list(), places),
                    Leg::Fill(fill, place) => fill.append(&branch.session, queue, place),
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
