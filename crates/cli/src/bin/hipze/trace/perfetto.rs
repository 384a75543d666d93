//! The Trace Event format, which Perfetto and `chrome://tracing` read. Each event has a line.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use super::timeline::{Kind, Row, Timeline};

/// A track is shown as a thread, with an ID past any of the system's.
const FIRST_TRACK: u32 = 1 << 23;

pub fn write(timelines: &[Timeline], mut out: impl Write) -> io::Result<()> {
    let origin = timelines.iter().flat_map(|timeline| &timeline.slices).map(|slice| slice.start).min().unwrap_or(0);
    let microseconds = |nanoseconds: u64| nanoseconds as f64 / 1e3;
    let (mut separator, mut id) = ("", 0u64);
    write!(out, r#"{{"displayTimeUnit":"ns","traceEvents":["#)?;
    for timeline in timelines {
        let mut emit = |row: Row, time: u64, mut event: Value| {
            event["pid"] = timeline.process.into();
            event["ts"] = microseconds(time - origin).into();
            event["tid"] = match row {
                Row::Thread(thread) => thread.into(),
                Row::Track(track) => (FIRST_TRACK + track).into(),
            };
            write!(out, "{}\n{event}", std::mem::replace(&mut separator, ","))
        };
        let naming = |what: &str, name: &str| json!({"ph": "M", "name": what, "args": {"name": name}});
        emit(Row::Thread(timeline.process), origin, naming("process_name", &timeline.name))?;
        timeline.rows.iter().try_for_each(|(&row, name)| emit(row, origin, naming("thread_name", name)))?;

        for slice in &timeline.slices {
            let mut args: Map<_, _> =
                slice.details.iter().map(|(key, value)| (key.to_string(), json!(value))).collect();
            args.extend((!slice.has_ended).then(|| ("state".into(), json!("not seen to end"))));
            let (name, cat) = (&slice.name, category(slice.kind));
            let event = match slice.kind {
                Kind::Mark => json!({"ph": "i", "s": "t", "name": name, "cat": cat}),
                Kind::FreeRange => {
                    id += 1;
                    emit(slice.row, slice.start, json!({"ph": "b", "id": id, "name": name, "cat": cat, "args": args}))?;
                    emit(slice.row, slice.end, json!({"ph": "e", "id": id, "name": name, "cat": cat}))?;
                    continue;
                }
                _ => {
                    json!({"ph": "X", "dur": microseconds(slice.end - slice.start), "name": name, "cat": cat, "args": args})
                }
            };
            emit(slice.row, slice.start, event)?;
        }
        for arrow in &timeline.arrows {
            id += 1;
            let name = if arrow.is_dependency { "dependency" } else { "submission" };
            for (phase, slice) in [("s", &timeline.slices[arrow.from]), ("f", &timeline.slices[arrow.to])] {
                emit(slice.row, slice.start, json!({"ph": phase, "bp": "e", "id": id, "name": name, "cat": name}))?;
            }
        }
    }
    writeln!(out, "\n]}}")?;
    out.flush()
}

fn category(kind: Kind) -> &'static str {
    match kind {
        Kind::Call => "call",
        Kind::Range | Kind::FreeRange | Kind::Mark => "roctx",
        Kind::Kernel => "kernel",
        Kind::Transfer => "transfer",
    }
}
