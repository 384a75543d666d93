//! Kernel and launch times beside C with OpenMP, and beside PoCL.

use std::path::Path;

use anyhow::Result;
use xshell::cmd;

use super::{
    Bench,
    table::{Figure, Table, figures},
};

pub fn is_launch(figure: &Figure) -> bool {
    figure.name.starts_with("launch")
}

pub fn run(bench: &mut Bench, names: &[String]) -> Result<()> {
    let (sh, hipcc) = (&bench.project.sh, bench.project.hipcc());
    let source = bench.project.root.join("benches/kernels");
    let [ours, object, openmp, opencl] = ["hip", "openmp.o", "openmp", "opencl"].map(|name| bench.folder.join(name));
    cmd!(sh, "{hipcc} -O3 {source}/hip.hip -o {ours}").run()?;
    // Without the last flag, `sqrtf` must set errno and no loop that calls it is vectorised.
    cmd!(sh, "gcc -O3 -march=native -fopenmp -fno-math-errno -c {source}/openmp.c -o {object}").run()?;
    cmd!(sh, "g++ -O2 -fopenmp {source}/openmp.cpp {object} -o {openmp}").run()?;
    if let Some(flags) = bench.opencl_flags() {
        let folder = format!("-DKERNEL_FOLDER=\"{}\"", source.display());
        cmd!(sh, "g++ -O2 {folder} {source}/opencl.cpp {flags...} -o {opencl}").run()?;
        compare(bench, &ours, &opencl, "PoCL 7.1", names)?;
    }
    compare(bench, &ours, &openmp, "C with OpenMP", names)
}

fn compare(bench: &mut Bench, ours: &Path, peer: &Path, title: &str, names: &[String]) -> Result<()> {
    let sh = &bench.project.sh;
    // This first run also tells which kernels the peer has.
    let (launches, kernels) = figures(cmd!(sh, "{peer} 1 {names...}"))?.into_iter().partition::<Vec<_>, _>(is_launch);
    let tables =
        [Table::new("Kernels on the CPU", "hipze", title).with_mean(), Table::new("On the CPU", "hipze", title)];
    for (rows, mut table) in [kernels, launches].into_iter().zip(tables).filter(|(rows, _)| !rows.is_empty()) {
        for Figure { name, .. } in &rows {
            for _ in 0..bench.rounds {
                table.add(&figures(cmd!(sh, "{ours} 1 {name}"))?, &figures(cmd!(sh, "{peer} 1 {name}"))?)?;
            }
        }
        bench.publish(&table);
    }
    Ok(())
}
