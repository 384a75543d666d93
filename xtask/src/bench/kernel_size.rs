//! How the first launch of a kernel grows with the kernel's size.

use std::path::PathBuf;

use anyhow::Result;
use xshell::cmd;

use super::{
    Bench,
    table::{self, Table},
};

const KINDS: [&str; 5] = ["branches", "switches", "shuffles", "barriers", "maths"];

pub fn run(bench: &mut Bench) -> Result<()> {
    let (sh, library) = (&bench.project.sh, bench.project.dist.join("lib/libamdhip64.so.5"));
    let ways = [("from source", bench.project.hipcc(), None), ("translated", "/usr/bin/hipcc".into(), Some(library))];
    for (way, hipcc, library) in ways {
        let build = |steps: &str| -> Result<PathBuf> {
            let (program, source) =
                (bench.folder.join(format!("kernel_size_{steps}")), "benches/startup/kernel_size.hip");
            cmd!(sh, "{hipcc} -O3 -std=c++17 --offload-arch=gfx1030 -DSTEPS={steps} {source} -o {program}").run()?;
            Ok(program)
        };
        let (large, small) = (build("1000")?, build("100")?);
        let mut table = Table::new(&format!("First launch, {way}"), "1,000 steps", "100 steps");
        for kind in (0..bench.rounds).flat_map(|_| KINDS) {
            let launch = |program: &PathBuf| {
                bench.clear_caches()?;
                table::figures(sh.cmd(program).arg(kind).envs(library.iter().map(|library| ("LD_PRELOAD", library))))
            };
            table.add(&launch(&large)?, &launch(&small)?)?;
        }
        bench.publish(&table);
    }
    Ok(())
}
