//! Turns the records of traced processes into a timeline and a summary.

mod perfetto;
mod summary;
mod timeline;

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::Path;

use anyhow::{Context, Result};
use hipze_trace::{Record, now};
use timeline::Timeline;

/// Reads the files in `folder`, whose processes have just ended.
pub fn report(folder: &Path, json: Option<&Path>, has_summary: bool) -> Result<()> {
    let end = now();
    let mut files = fs::read_dir(folder)?.map(|file| Ok(file?.path())).collect::<io::Result<Vec<_>>>()?;
    files.sort();
    let read = |path| Ok(Timeline::new(Record::decode_all(&fs::read(path)?), end));
    let timelines = files.iter().map(read).collect::<io::Result<Vec<_>>>()?;
    if timelines.is_empty() {
        eprintln!("hipze: the trace is empty, as the program made no HIP call");
    } else if has_summary {
        eprint!("{}", summary::format(&timelines));
    }
    let Some(path) = json else { return Ok(()) };
    let written = File::create(path).and_then(|file| perfetto::write(&timelines, BufWriter::new(file)));
    written.with_context(|| format!("cannot write {}", path.display()))
}
