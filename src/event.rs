//! HIP's events. Each record takes a marker of its own, so earlier waiters keep the record that they were given.

use std::sync::Arc;
use std::time::Instant;

use crate::abi::{EventFlags, hipEventDisableTiming, hipEventInterprocess};
use crate::device::{Resource, ResourceKey, Session, Stage};
use crate::error::{Error, Result, ensure};
use crate::handle::{Kind, Table};
use crate::ipc::event::{Name, SharedEvent, Ticket};
use crate::queue::{LockedQueue, Point};
use crate::stream::{Stream, capture};
use crate::sync::Mutex;
use crate::ze::{FOREVER, Marker};

static EVENTS: Table<Event> = Table::new(Kind::Event);

pub struct Event {
    pub handle: usize,
    pub session: Arc<Session>,
    pub flags: EventFlags,
    /// `Some` if other processes can open the event. It then holds the records, except for one made in a capture.
    pub shared: Option<Arc<SharedEvent>>,
    record: Mutex<Record>,
    key: ResourceKey,
}

#[derive(Clone)]
pub enum Record {
    Never,
    /// A timed record has the host's time of the call, from which follows how often the device's clock has wrapped.
    At(Point, Option<Instant>),
    /// An event that the program made with Level Zero.
    Native(Marker),
    /// The ID of a capture, and the recording stream's latest nodes.
    Captured(u64, Arc<[usize]>),
    Shared(Ticket),
}

impl Record {
    pub fn append_wait(&self, session: &Arc<Session>, queue: &mut LockedQueue) -> Result {
        match self {
            Self::Shared(ticket) if ticket.is_reached()? => Ok(()),
            Self::Shared(ticket) => {
                let (ticket, session) = (ticket.clone(), session.clone());
                queue.call_on_host(move |_| ticket.wait(|| ()).unwrap_or_else(|error| session.fail(error)))
            }
            Self::At(point, _) => queue.wait(point),
            Self::Native(marker) => queue.wait_for_marker(marker),
            Self::Never | Self::Captured(..) => Ok(()),
        }
    }
}

impl Resource for Event {
    fn key(&self) -> &ResourceKey {
        &self.key
    }

    fn release(&self) {
        EVENTS.remove(self.handle);
    }
}

impl Event {
    #[inline]
    pub fn create(session: Arc<Session>, flags: EventFlags, record: Record) -> Result<usize> {
        let shared = flags.contains(hipEventInterprocess).then(SharedEvent::create).transpose()?;
        Self::add(session, flags, shared, record)
    }

    /// Opens another process's event.
    pub fn open(session: Arc<Session>, name: Name) -> Result<usize> {
        Self::add(session, hipEventInterprocess | hipEventDisableTiming, Some(SharedEvent::open(name)?), Record::Never)
    }

    #[inline(always)]
    fn add(
        session: Arc<Session>,
        flags: EventFlags,
        shared: Option<Arc<SharedEvent>>,
        record: Record,
    ) -> Result<usize> {
        let (record, key) = (Mutex::leaf(record), ResourceKey::default());
        let (handle, event) =
            EVENTS.insert_with(|handle| Arc::new(Self { handle, session, flags, shared, record, key }))?;
        event.session.resources.add(Stage::Object, event.clone());
        Ok(handle)
    }

    #[inline]
    pub fn destroy(handle: usize) -> Result {
        let error = if EVENTS.has_kind_of(handle) { Error::ContextIsDestroyed } else { Error::InvalidHandle };
        EVENTS.remove(handle).map(|event| event.session.resources.remove(&*event)).ok_or(error)
    }

    pub fn get(handle: usize) -> Result<Arc<Self>> {
        EVENTS.get(handle).ok_or(Error::InvalidHandle)
    }

    pub fn last_record(&self) -> Record {
        match (&*self.record.lock(), &self.shared) {
            (Record::Never, Some(shared)) => Record::Shared(shared.last_record()),
            (record, _) => record.clone(),
        }
    }

    pub fn set_record(&self, record: Record) {
        let old = std::mem::replace(&mut *self.record.lock(), record);
        drop(old);
    }

    /// Only a stream of the event's own device can record it.
    #[inline]
    pub fn check_device(&self, stream: &Stream) -> Result {
        ensure(stream.session.device == self.session.device, Error::InvalidHandle)
    }

    /// A graph may record another device's event. That record has no time, since the clocks differ.
    #[inline(always)]
    pub fn append_record(&self, session: &Session, queue: &mut LockedQueue) -> Result {
        let is_timed = !self.flags.contains(hipEventDisableTiming) && session.device == self.session.device;
        if !is_timed
            && let Record::At(point, None) = &mut *self.record.lock()
            && queue.mark_again(point)?
        {
            return Ok(());
        }
        self.append_new_record(queue, is_timed)
    }

    fn append_new_record(&self, queue: &mut LockedQueue, is_timed: bool) -> Result {
        if let Some(shared) = &self.shared {
            self.set_record(Record::Never);
            let pending = shared.record();
            return queue.call_on_host(move |_| drop(pending));
        }
        self.set_record(Record::At(queue.mark(is_timed)?, is_timed.then(Instant::now)));
        Ok(())
    }

    pub fn synchronize(&self) -> Result {
        let waited = match self.last_record() {
            Record::At(point, _) => self.session.wait_for_point(&point),
            Record::Native(marker) => marker.wait(FOREVER).map(drop),
            Record::Shared(ticket) => ticket.wait(|| _ = self.session.collect_output()),
            Record::Captured(id, _) => capture::refuse_captured_event(id),
            Record::Never => Ok(()),
        };
        self.session.pools.release_surplus();
        self.session.collect_output().and(waited)
    }

    pub fn query(&self) -> Result<bool> {
        let is_reached = match self.last_record() {
            Record::At(point, _) => point.wait(0),
            Record::Native(marker) => marker.wait(0),
            Record::Shared(ticket) => ticket.is_reached(),
            Record::Captured(id, _) => capture::refuse_captured_event(id).map(|()| true),
            Record::Never => Ok(true),
        };
        self.session.collect_output().and(is_reached)
    }

    pub fn milliseconds_since(&self, start: &Self) -> Result<f32> {
        ensure(self.session.device == start.session.device, Error::InvalidHandle)?;
        let (Record::At(first, Some(first_call)), Record::At(last, Some(last_call))) =
            (start.last_record(), self.last_record())
        else {
            return Err(Error::InvalidHandle);
        };
        ensure(first.wait(0)? && last.wait(0)?, Error::NotReady)?;
        let ticks = |point: &Point| point.marker.ticks().ok_or(Error::InvalidHandle);
        let between_calls = (last_call - first_call).as_secs_f64() - (first_call - last_call).as_secs_f64();
        let hardware = self.session.device.hardware;
        let rate = hardware.timestamp_hz as f64;
        let elapsed =
            unwrap_ticks(ticks(&last)?.wrapping_sub(ticks(&first)?), hardware.timestamp_bits, between_calls * rate);
        Ok((elapsed / rate * 1e3) as f32)
    }
}

/// Undoes the wrapping of a clock of so many `bits`: returns the value nearest to `estimate` that has the same low bits
/// as `ticks`. With 8 bits, 40 ticks and an estimate of 800, that is 808.
fn unwrap_ticks(ticks: u64, bits: u32, estimate: f64) -> f64 {
    let nearest_zero = ((ticks << (64 - bits)) as i64 >> (64 - bits)) as f64;
    let period = f64::from(bits).exp2();
    nearest_zero + ((estimate - nearest_zero) / period).round() * period
}

#[cfg(test)]
mod tests {
    use super::unwrap_ticks;

    #[test]
    fn elapsed_ticks_survive_a_wrapping_clock() {
        let period = 1u64 << 36;
        assert_eq!(unwrap_ticks(5u64.wrapping_sub(period - 10), 36, 0.0), 15.0);
        assert_eq!(unwrap_ticks(3u64.wrapping_sub(10), 36, 100.0), -7.0);
        assert_eq!(unwrap_ticks(40, 36, 3.1 * period as f64), (3 * period + 40) as f64);
        assert_eq!(unwrap_ticks(3u64.wrapping_sub(10), 64, 1e9), -7.0);
    }
}
