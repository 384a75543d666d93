//! One process's records as slices of time, with arrows between them.
//!
//! Each thread and each command list (a track) is a row. To find the arrows between tracks, each track keeps the
//! commands that its next one directly follows. A marker copies that set, and a wait adds the copy to another track's.
//! So kernel A, a marker, and on a second track a wait and kernel B give an arrow from A to B.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use hipze_code_object::symbol::demangle;
use hipze_trace::{Command, Record};

#[derive(Default)]
pub struct Timeline {
    pub process: u32,
    pub name: String,
    pub rows: BTreeMap<Row, String>,
    pub slices: Vec<Slice>,
    pub arrows: Vec<Arrow>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Row {
    Thread(u32),
    Track(u32),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Call,
    /// A range that nests with its thread's calls.
    Range,
    /// A range that may overlap others.
    FreeRange,
    Mark,
    Kernel,
    Transfer,
}

pub struct Slice {
    pub kind: Kind,
    pub name: String,
    pub row: Row,
    pub start: u64,
    pub end: u64,
    /// If not, the process ended or the device failed first, and the times are only bounds.
    pub has_ended: bool,
    pub details: Vec<(&'static str, String)>,
}

/// Its ends are indices of slices.
pub struct Arrow {
    pub from: usize,
    pub to: usize,
    /// From a command to one on another track that a marker put behind it. Otherwise from a call to its command.
    pub is_dependency: bool,
}

#[derive(Default)]
struct Track {
    /// The commands that the next one comes straight after.
    frontier: BTreeSet<usize>,
    untimed: VecDeque<usize>,
    /// When the last timed command ended.
    time: u64,
}

#[derive(Default)]
struct Reader {
    timeline: Timeline,
    /// The last time that a record gave.
    time: u64,
    calls: HashMap<u32, Vec<usize>>,
    ranges: HashMap<u64, usize>,
    tracks: BTreeMap<u32, Track>,
    /// The commands that each marker comes straight after.
    markers: HashMap<usize, BTreeSet<usize>>,
    streams: u32,
    demangled: HashMap<String, String>,
}

impl Timeline {
    /// What has not ended lasts until `end`.
    pub fn new(records: impl Iterator<Item = Record>, end: u64) -> Self {
        let mut reader = Reader::default();
        records.for_each(|record| reader.read(record));
        let Reader { mut timeline, calls, ranges, tracks, .. } = reader;
        for index in calls.into_values().flatten().chain(ranges.into_values()) {
            timeline.slices[index].end = end;
        }
        for mut track in tracks.into_values() {
            for index in track.untimed {
                let slice = &mut timeline.slices[index];
                slice.start = slice.start.max(track.time);
                slice.end = end.max(slice.start + 1);
                track.time = slice.end;
            }
        }
        timeline
    }
}

impl Reader {
    fn read(&mut self, record: Record) {
        match record {
            Record::Process { id, name } => (self.timeline.process, self.timeline.name) = (id, name),
            Record::Begin { thread, time, name, arguments } => {
                let details = Vec::from_iter((!arguments.is_empty()).then_some(("arguments", arguments)));
                let call = self.begin(Kind::Call, name, Row::Thread(thread), time, details);
                self.calls.entry(thread).or_default().push(call);
            }
            Record::End { thread, time, error } => {
                if let Some(call) = self.calls.get_mut(&thread).and_then(Vec::pop) {
                    self.end(call, time).details.extend(error.map(|error| ("result", error)));
                }
            }
            Record::Open { thread, time, range, name, is_nested } => {
                let kind = if is_nested { Kind::Range } else { Kind::FreeRange };
                let slice = self.begin(kind, name, Row::Thread(thread), time, Vec::new());
                self.ranges.insert(range, slice);
            }
            Record::Close { time, range } => _ = self.ranges.remove(&range).map(|range| self.end(range, time)),
            Record::Mark { thread, time, name } => {
                let mark = self.begin(Kind::Mark, name, Row::Thread(thread), time, Vec::new());
                self.end(mark, time);
            }
            Record::Stream { track, device, is_default } => {
                self.streams += u32::from(!is_default);
                let stream = if is_default { "default stream".into() } else { format!("stream {}", self.streams) };
                self.timeline.rows.insert(Row::Track(track), format!("device {device}, {stream}"));
            }
            Record::Append { thread, track, command } => self.append(thread, track, command),
            Record::Ran { track, times } => {
                let track = self.tracks.entry(track).or_default();
                let Some(slice) = track.untimed.pop_front().map(|index| &mut self.timeline.slices[index]) else {
                    return;
                };
                // The device's clock matches the host's only roughly, and a track's commands cannot overlap.
                let [start, end] = times.unwrap_or([0, 0]);
                slice.start = start.max(slice.start).max(track.time);
                (slice.end, slice.has_ended) = (slice.start + end.saturating_sub(start).max(1), times.is_some());
                track.time = slice.end;
            }
            Record::Signal { track, marker } => {
                self.markers.insert(marker, self.tracks.entry(track).or_default().frontier.clone());
            }
            Record::Wait { track, marker } => {
                self.tracks.entry(track).or_default().frontier.extend(self.markers.get(&marker).into_iter().flatten());
            }
        }
    }

    fn begin(&mut self, kind: Kind, name: String, row: Row, start: u64, details: Vec<(&'static str, String)>) -> usize {
        self.time = self.time.max(start);
        self.timeline.rows.entry(row).or_insert_with(|| match row {
            Row::Thread(_) => "thread".into(),
            Row::Track(track) => format!("internal queue {track}"),
        });
        self.timeline.slices.push(Slice { kind, name, row, start, end: start, has_ended: false, details });
        self.timeline.slices.len() - 1
    }

    fn end(&mut self, index: usize, time: u64) -> &mut Slice {
        let slice = &mut self.timeline.slices[index];
        (slice.end, slice.has_ended) = (time.max(slice.start), true);
        slice
    }

    fn append(&mut self, thread: u32, track: u32, command: Command) {
        let side = |is_device| if is_device { "device" } else { "host" };
        let (kind, name, details) = match command {
            Command::Kernel { name, grid, group } => {
                let name = self.demangled.entry(name).or_insert_with_key(|name| demangle(name)).clone();
                let threads: u32 = group.iter().product();
                (Kind::Kernel, name, vec![("grid", format!("{grid:?}")), ("threads per block", threads.to_string())])
            }
            Command::Copy { to_device, from_device, bytes } => {
                let name = format!("copy {} to {}", side(from_device), side(to_device));
                (Kind::Transfer, name, vec![("bytes", bytes.to_string())])
            }
            Command::Fill { bytes } => (Kind::Transfer, "fill".into(), vec![("bytes", bytes.to_string())]),
        };
        let call = self.calls.get(&thread).and_then(|calls| calls.last()).copied();
        let (row, earliest) = (Row::Track(track), call.map_or(self.time, |call| self.timeline.slices[call].start));
        let to = self.begin(kind, name, row, earliest, details);
        let (Timeline { slices, arrows, .. }, track) = (&mut self.timeline, self.tracks.entry(track).or_default());
        let others =
            std::mem::replace(&mut track.frontier, [to].into()).into_iter().filter(|&from| slices[from].row != row);
        arrows.extend(others.map(|from| Arrow { from, to, is_dependency: true }));
        arrows.extend(call.map(|from| Arrow { from, to, is_dependency: false }));
        track.untimed.push_back(to);
    }
}
