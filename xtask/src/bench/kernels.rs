//! Kernel and launch times beside C with OpenMP, and beside PoCL.

use std::path::Path;

use anyhow::{Context, Result};
use xshell::cmd;

use super::{
    Bench,
    ratio::{Ratio, duration},
};

pub fn run(bench: &Bench, rounds: usize, names: &[String]) -> Result<()> {
    let (sh, hipcc) = (&bench.project.sh, bench.project.hipcc());
    let source = bench.project.root.join("benches/kernels");
    let [ours, object, openmp, opencl] = ["hip", "openmp.o", "openmp", "opencl"].map(|name| bench.folder.join(name));
    cmd!(sh, "{hipcc} -O3 {source}/hip.hip -o {ours}").run()?;
    // Without the last flag, `sqrtf` must set errno and no loop that calls it is vectorised.
    cmd!(sh, "gcc -O3 -march=native -fopenmp -fno-math-errno -c {source}/openmp.c -o {object}").run()?;
    cmd!(sh, "g++ -O2 -fopenmp {source}/openmp.cpp {object} -o {openmp}").run()?;
    compare(bench, &ours, &openmp, "C with OpenMP", rounds, names)?;
    if let Some(flags) = bench.opencl_flags() {
        let folder = format!("-DKERNEL_FOLDER=\"{}\"", source.display());
        cmd!(sh, "g++ -O2 {folder} {source}/opencl.cpp {flags...} -o {opencl}").run()?;
        compare(bench, &ours, &opencl, "PoCL 7.1", rounds, names)?;
    }
    Ok(())
}

fn compare(bench: &Bench, ours: &Path, peer: &Path, title: &str, rounds: usize, names: &[String]) -> Result<()> {
    let times = |program: &Path, names: &[String]| -> Result<Vec<(String, f64)>> {
        let output = cmd!(bench.project.sh, "{program} 1 {names...}").read()?;
        let row = |line: &str| {
            line.split_once(' ').and_then(|(name, seconds)| Some((name.to_owned(), seconds.parse().ok()?)))
        };
        output
            .lines()
            .map(|line| row(line).with_context(|| format!("{} printed `{line}`", program.display())))
            .collect()
    };
    // This first run also tells which kernels the peer has.
    let kernels = times(peer, names)?;
    Ratio::heading("Time", title);
    let mut logarithms = Vec::new();
    for (name, _) in kernels {
        let time = |program| {
            anyhow::Ok(times(program, std::slice::from_ref(&name))?.first().context("a kernel is missing")?.1)
        };
        let ratio = Ratio::of(&(0..rounds).map(|_| Ok((time(ours)?, time(peer)?))).collect::<Result<Vec<_>>>()?);
        ratio.row(&name, duration);
        logarithms.extend((!name.starts_with("launch")).then(|| ratio.median.ln()));
    }
    if !logarithms.is_empty() {
        println!(
            "| Geometric mean of the kernels | | | {:.2} |",
            (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
        );
    }
    Ok(())
}
