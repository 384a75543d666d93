//! What the runtime itself costs: with many objects, and in instructions.

use anyhow::{Context, Result};
use xshell::cmd;

use super::{
    Bench,
    table::{Figure, Table, Unit, figures},
};
use crate::project::built_program;

pub fn growth(bench: &mut Bench) -> Result<()> {
    let (sh, hipcc, program) = (&bench.project.sh, bench.project.hipcc(), bench.folder.join("growth"));
    cmd!(sh, "{hipcc} -O2 benches/calls/growth.hip -o {program}").run()?;
    let mut table = Table::new("For each call or object", "Ten times as many", "The usual number");
    for kind in ["streams", "allocations", "kernels", "nodes"] {
        for _ in 0..bench.rounds {
            table.add(&figures(cmd!(sh, "{program} {kind} 10"))?, &figures(cmd!(sh, "{program} {kind} 1"))?)?;
        }
    }
    bench.publish(&table);
    Ok(())
}

pub fn instructions(bench: &mut Bench) -> Result<()> {
    let (sh, profile) = (&bench.project.sh, bench.folder.join("callgrind.out"));
    let program = built_program(cmd!(sh, "cargo bench --bench runtime --no-run"), "runtime")?;
    let count = |side: &str| {
        let run =
            cmd!(sh, "valgrind -q --tool=callgrind --callgrind-out-file={profile} --toggle-collect=*runtime::timed*");
        let launches: f64 = run.arg(&program).env("ONE_BATCH", side).read()?.parse()?;
        let text = sh.read_file(&profile)?;
        let total = text.lines().find_map(|line| line.strip_prefix("totals: ")).context("callgrind gave no total")?;
        anyhow::Ok([Figure::new("A launch, with the driver's share", total.parse::<f64>()? / launches, Unit::Count)])
    };
    let mut table = Table::new("Instructions", "`hipLaunchKernel`", "Level Zero by hand");
    table.add(&count("hip")?, &count("level-zero")?)?;
    bench.publish(&table);
    Ok(())
}
