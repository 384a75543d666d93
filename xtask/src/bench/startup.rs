//! Time and peak memory from a process's start to its exit, for programs that do next to nothing.

use std::{
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Result, ensure};
use xshell::cmd;

use super::{
    Bench,
    ratio::{Ratio, duration, megabytes},
};

pub fn run(bench: &Bench) -> Result<()> {
    let (sh, hipcc) = (&bench.project.sh, bench.project.hipcc());
    let [ours, initialise, opencl] =
        ["first_result", "initialise", "first_result_opencl"].map(|name| bench.folder.join(name));
    cmd!(sh, "{hipcc} -O2 benches/startup/first_result.hip -o {ours}").run()?;
    cmd!(sh, "gcc -O2 benches/startup/initialise.c -lze_loader -o {initialise}").run()?;
    {
        // Both programs get the one driver that has a device here, through the system's loader.
        let _driver = sh.push_env("ZE_ENABLE_ALT_DRIVERS", bench.project.dist.join("lib/hipze/libze_hipze.so"));
        compare(bench, &ours, &initialise, "`zeInit` alone", false)?;
    }
    if let Some(flags) = bench.opencl_flags() {
        cmd!(sh, "gcc -O2 benches/startup/first_result_opencl.c {flags...} -o {opencl}").run()?;
        compare(bench, &ours, &opencl, "PoCL 7.1", false)?;
        compare(bench, &ours, &opencl, "PoCL 7.1", true)?;
    }
    Ok(())
}

fn compare(bench: &Bench, ours: &Path, peer: &Path, title: &str, is_cold: bool) -> Result<()> {
    let round = || anyhow::Ok((measure(bench, ours, is_cold)?, measure(bench, peer, is_cold)?));
    round()?;
    let rounds = (0..if is_cold { 5 } else { 21 }).map(|_| round()).collect::<Result<Vec<_>>>()?;
    Ratio::heading(if is_cold { "First result, cold cache" } else { "First result, warm cache" }, title);
    Ratio::of(&rounds.iter().map(|(ours, peer)| (ours.0, peer.0)).collect::<Vec<_>>()).row("Time", duration);
    Ratio::of(&rounds.iter().map(|(ours, peer)| (ours.1, peer.1)).collect::<Vec<_>>()).row("Peak memory", megabytes);
    Ok(())
}

/// Seconds, and the peak resident bytes of the largest process, children included.
fn measure(bench: &Bench, program: &Path, is_cold: bool) -> Result<(f64, f64)> {
    let (sh, prepare) = (&bench.project.sh, || if is_cold { bench.clear_caches() } else { Ok(()) });
    prepare()?;
    let (mut command, start) = (Command::from(sh.cmd(program)), Instant::now());
    ensure!(command.stderr(Stdio::null()).status()?.success(), "{} failed", program.display());
    let seconds = start.elapsed().as_secs_f64();
    // A child's peak starts at its parent's size, so a small parent measures it.
    prepare()?;
    let report = cmd!(sh, "/usr/bin/time --format %M {program}").read_stderr()?;
    Ok((seconds, report.lines().last().unwrap_or_default().parse::<f64>()? * 1024.0))
}
