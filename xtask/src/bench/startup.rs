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
    table::{Figure, Table, Unit},
};

/// A command line, and the status that it must end with.
type Run<'a> = (&'a [&'a str], i32);

pub fn run(bench: &mut Bench) -> Result<()> {
    let (sh, dist) = (&bench.project.sh, &bench.project.dist);
    let text = |path: &Path| path.display().to_string();
    let hipcc = bench.project.hipcc();
    let [ours, initialise, opencl, sparse] =
        ["first_result", "initialise", "first_result_opencl", "sparse"].map(|name| text(&bench.folder.join(name)));
    cmd!(sh, "{hipcc} -O2 benches/startup/first_result.hip -o {ours}").run()?;
    cmd!(sh, "gcc -O2 benches/startup/initialise.c -lze_loader -o {initialise}").run()?;
    let (warm, first) = ("First result, warm cache", (&[ours.as_str()][..], 0));
    {
        // Both programs get the one driver that has a device here, through the system's loader.
        let _driver = sh.push_env("ZE_ENABLE_ALT_DRIVERS", dist.join("lib/hipze/libze_hipze.so"));
        compare(bench, [warm, "`zeInit` alone"], [first, (&[&initialise], 0)], false)?;
    }
    if let Some(flags) = bench.opencl_flags() {
        cmd!(sh, "gcc -O2 benches/startup/first_result_opencl.c {flags...} -o {opencl}").run()?;
        compare(bench, [warm, "PoCL 7.1"], [first, (&[&opencl], 0)], false)?;
        compare(bench, ["First result, cold cache", "PoCL 7.1"], [first, (&[&opencl], 0)], true)?;
    }
    if Path::new("/usr/include/rocsparse").exists() {
        let source = "samples/rocsparse/conjugate_gradient.cpp";
        cmd!(sh, "g++ -O2 -D__HIP_PLATFORM_AMD__ {source} -lrocsparse -lamdhip64 -o {sparse}").run()?;
        let preload = format!("LD_PRELOAD={}/lib/libamdhip64.so.5", dist.display());
        let runs: [Run; 2] = [(&["env", &preload, &sparse, "2"], 0), (&["env", &sparse, "2"], 1)];
        compare(bench, ["rocSPARSE's first result", "AMD's runtime, to find no GPU"], runs, false)?;
    } else {
        eprintln!("Skipping the rows of rocSPARSE: librocsparse-dev is not installed.");
    }
    Ok(())
}

fn compare(bench: &mut Bench, [title, peer]: [&str; 2], runs: [Run; 2], is_cold: bool) -> Result<()> {
    let mut table = Table::new(title, "hipze", peer);
    for round in 0..=bench.rounds * if is_cold { 1 } else { 7 } {
        let (ours, theirs) = (measure(bench, runs[0], is_cold)?, measure(bench, runs[1], is_cold)?);
        if round > 0 {
            table.add(&ours, &theirs)?;
        }
    }
    bench.publish(&table);
    Ok(())
}

/// The memory is the peak of the largest process, children included.
fn measure(bench: &Bench, (line, status): Run, is_cold: bool) -> Result<[Figure; 2]> {
    let (sh, prepare) = (&bench.project.sh, || if is_cold { bench.clear_caches() } else { Ok(()) });
    prepare()?;
    let (mut command, start) = (Command::from(sh.cmd(line[0]).args(&line[1..])), Instant::now());
    let found = command.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(found.code() == Some(status), "`{}` ended with {found}", line.join(" "));
    // A child's peak starts at its parent's size, so a small parent measures it.
    prepare()?;
    let report = cmd!(sh, "/usr/bin/time --format %M {line...}").ignore_status().ignore_stdout().read_stderr()?;
    let kibibytes: f64 = report.lines().last().unwrap_or_default().parse()?;
    Ok([Figure::new("Time", seconds, Unit::Seconds), Figure::new("Peak memory", kibibytes * 1024.0, Unit::Bytes)])
}
