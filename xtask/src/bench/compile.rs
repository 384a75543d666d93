//! The time to build saxpy, against AMD's `hipcc` from Debian.

use std::{path::Path, time::Instant};

use anyhow::Result;
use xshell::cmd;

use super::{
    Bench,
    table::{Figure, Table, Unit},
};

pub fn run(bench: &mut Bench) -> Result<()> {
    let mut table = Table::new("Building saxpy", "hipze", "Debian's `hipcc`");
    for _ in 0..bench.rounds {
        table.add(&build(bench, &bench.project.hipcc())?, &build(bench, Path::new("/usr/bin/hipcc"))?)?;
    }
    bench.publish(&table);
    Ok(())
}

/// The seconds that pass, and those that all processes together use.
fn build(bench: &Bench, hipcc: &Path) -> Result<[Figure; 2]> {
    let (program, start) = (bench.folder.join("saxpy"), Instant::now());
    let timed =
        cmd!(bench.project.sh, "/usr/bin/time --format '%U %S' {hipcc} --offload-arch=gfx1030 samples/saxpy.hip");
    let report = timed.arg("-o").arg(program).read_stderr()?;
    let used = report.lines().last().unwrap_or_default().split(' ').map(str::parse::<f64>);
    let time = Figure::new("Time", start.elapsed().as_secs_f64(), Unit::Seconds);
    Ok([time, Figure::new("Processor time", used.sum::<Result<_, _>>()?, Unit::Seconds)])
}
