//! The time to build saxpy, and to compile kernels for the CPU, against AMD's `hipcc` from Debian.

use std::{path::Path, time::Instant};

use anyhow::Result;
use xshell::cmd;

use super::{
    Bench,
    table::{Figure, Table, Unit},
};

const AMD: &str = "/usr/bin/hipcc";

pub fn run(bench: &mut Bench) -> Result<()> {
    let (ours, hipze) = (bench.project.hipcc(), bench.project.dist.join("bin/hipze"));
    let output = bench.folder.join("compiled").display().to_string();
    let saxpy = ["--offload-arch=gfx1030", "samples/saxpy.hip", "-o", &output];
    let kernels =
        ["--offload-arch=gfx1030", "-O3", "-std=c++17", "-w", "--genco", "benches/kernels/hip.hip", "-o", &output];
    let mut building = Table::new("Building saxpy", "hipze", "Debian's `hipcc`");
    let mut launching = Table::new("The 19 kernels' first launches", "hipze, for the CPU", "`hipcc -O3`, for gfx1030");
    for _ in 0..bench.rounds {
        building.add(&timed(bench, &ours, &saxpy)?, &timed(bench, AMD.as_ref(), &saxpy)?)?;
        let peer = timed(bench, AMD.as_ref(), &kernels)?;
        timed(bench, &ours, &kernels)?;
        bench.clear_caches()?;
        launching.add(&timed(bench, &hipze, &["compile", &output])?[1..], &peer)?;
    }
    bench.publish(&building);
    bench.publish(&launching);
    Ok(())
}

/// The seconds that pass, and those that all processes together use.
fn timed(bench: &Bench, program: &Path, arguments: &[&str]) -> Result<[Figure; 2]> {
    let start = Instant::now();
    let report = cmd!(bench.project.sh, "/usr/bin/time --format '%U %S' {program} {arguments...}").read_stderr()?;
    let used = report.lines().last().unwrap_or_default().split(' ').map(str::parse::<f64>);
    let time = Figure::new("Time", start.elapsed().as_secs_f64(), Unit::Seconds);
    Ok([time, Figure::new("Processor time", used.sum::<Result<_, _>>()?, Unit::Seconds)])
}
