//! Copies that involve memory out of a device's reach. Each device does its part, on a branch of the stream.

use std::sync::Arc;

use super::{Block, Copy, Place, Side, staging};
use crate::device::Session;
use crate::error::Result;
use crate::queue::Point;
use crate::stream::{Branch, Stream};

pub struct Relay {
    legs: Vec<(Branch, Copy, [Place; 2])>,
    /// Between two legs.
    buffer: Option<Arc<Block>>,
}

impl Relay {
    pub fn is_needed(places: &[Place; 2]) -> bool {
        places.iter().any(|place| matches!(place, Place::Remote(_)))
    }

    /// The places are as `session` sees them. If much is staged already, this waits for the stream.
    pub fn new(copy: Copy, stream: &Stream, session: &Arc<Session>, [to, from]: &[Place; 2]) -> Result<Self> {
        let runner = |side: Side, place: &Place| match place {
            Place::Remote(found) => Some(found.session_at(side.address).into_owned()),
            Place::Reachable(found) if found.kind.is_host_visible() => None,
            Place::Reachable(_) | Place::Native => Some(session.clone()),
            Place::Pageable => None,
        };
        let leg = |copy: Copy, runner: &Arc<Session>| -> Result<_> {
            let branch = stream.branches(&[Arc::downgrade(runner)])?.remove(0);
            Ok((branch, copy, copy.locate(runner, false)?))
        };
        match (runner(copy.to, to), runner(copy.from, from)) {
            (Some(target), Some(source)) if !Arc::ptr_eq(&target, &source) => {
                if staging::is_full(&source) {
                    stream.finish()?;
                }
                let buffer = staging::take(&source, copy.extent.iter().product())?;
                let between = Side::dense(buffer.address, copy.extent);
                let legs =
                    vec![leg(Copy { to: between, ..copy }, &source)?, leg(Copy { from: between, ..copy }, &target)?];
                Ok(Self { legs, buffer: Some(buffer) })
            }
            (target, source) => Ok(Self {
                legs: vec![leg(copy, target.as_ref().or(source.as_ref()).unwrap_or(session))?],
                buffer: None,
            }),
        }
    }

    /// Appends the copy after `start`, and gives its end. No branch may be locked.
    pub fn append(&self, start: Point) -> Result<Point> {
        self.legs.iter().try_fold(start, |after, (branch, copy, places)| {
            branch.queue.submit(|lane| {
                lane.wait(&after)?;
                let appended = copy.append(lane.list(), places);
                let end = match &self.buffer {
                    Some(buffer) => lane.defer_to_point(buffer.clone()),
                    None => lane.mark(false),
                };
                appended.and(end)
            })
        })
    }
}
