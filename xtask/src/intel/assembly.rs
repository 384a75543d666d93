//! Reads what the current compiler makes of the kernels in `probe.hip`, when the runtime gives them to the driver.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use super::simulated::Gpu;
use crate::{kernels, project::Project};

/// The last build of a kernel.
struct Build {
    /// Labels and instructions. A fence is named only in its comment.
    lines: Vec<String>,
    has_spills: bool,
    metadata: String,
    /// The runtime's log.
    log: String,
}

type Check = fn(&Build, &Gpu) -> Result<()>;

const CHECKS: [(&str, Check); 9] = [
    ("volatile_poll", polls_past_l1),
    ("atomic_poll", polls_past_l1),
    ("early_return", no_thread_misses_the_last_barrier),
    ("shuffled_pointer", has_indirect_access),
    ("plain_pointer", has_nothing_to_spare),
    ("unaligned_store", has_a_whole_store),
    ("unaligned_vector", loads_for_each_lane),
    ("wide_poll", has_whole_wide_accesses),
    ("many_sums", has_large_registers),
];

pub fn check(project: &Project, gpus: &[Gpu]) -> Result<()> {
    let (sh, hipcc, folder) = (&project.sh, project.hipcc(), project.target.join("intel-assembly"));
    sh.remove_path(&folder)?;
    let (program, target) = (sh.create_dir(&folder)?.join("probe"), &project.target);
    cmd!(sh, "{hipcc} -O3 xtask/src/intel/probe.hip -o {program}").run()?;
    let runs: Vec<_> = gpus.iter().flat_map(|gpu| CHECKS.map(|check| (gpu, check))).collect();
    kernels::in_parallel(&runs, |&(gpu, (kernel, check))| {
        let dumps = folder.join(format!("{kernel}.{}", gpu.product));
        let mut command = super::command(target, &program, gpu);
        command
            .arg(kernel)
            .env("HIPZE_LOG", "info")
            .env("IGC_ShaderDumpEnable", "1")
            .env("IGC_DumpToCustomDir", &dumps);
        let output = command.output()?;
        let log = String::from_utf8_lossy(&output.stderr).into_owned();
        ensure!(output.status.success(), "{kernel} for {gpu}: {}\n{log}", output.status);
        let checked = Build::read(&dumps, kernel, log).and_then(|build| check(&build, gpu));
        checked.with_context(|| format!("{kernel} for {gpu}, in {}", dumps.display()))
    })?;
    eprintln!("The assembly of {} kernels is as it must be.", CHECKS.len());
    Ok(())
}

impl Build {
    fn read(dumps: &Path, kernel: &str, log: String) -> Result<Self> {
        let mut paths: Vec<PathBuf> =
            std::fs::read_dir(dumps)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
        paths.sort_by_key(|path| path.metadata().and_then(|metadata| metadata.modified()).ok());
        let last = |extension: &str| {
            let of_kind = paths.iter().rev().filter(|path| path.extension().is_some_and(|found| found == extension));
            let mut texts = of_kind.filter_map(|path| std::fs::read_to_string(path).ok());
            texts.find(|text| text.contains(kernel)).with_context(|| format!("the compiler wrote no .{extension} file"))
        };
        let assembly = last("asm")?;
        let lines = assembly.lines().map(str::trim).filter(|line| !line.starts_with("//")).map(String::from).collect();
        Ok(Self { lines, has_spills: assembly.contains("//.spill size"), metadata: last("zeinfo")?, log })
    }

    fn last(&self, text: &str) -> Result<usize> {
        self.lines.iter().rposition(|line| line.contains(text)).with_context(|| format!("there is no {text}"))
    }

    /// The line of each jump, with that of each label that it may go to.
    fn jumps(&self) -> Vec<(usize, usize)> {
        let is_jump =
            |line: &str| line.split_whitespace().any(|word| matches!(word, "goto" | "goto.b" | "jmpi" | "while"));
        let place_of = |word: &str| self.lines.iter().position(|line| line.strip_suffix(':') == Some(word));
        let jumps = self.lines.iter().enumerate().filter(|(_, line)| is_jump(line));
        jumps.flat_map(|(from, line)| line.split_whitespace().filter_map(place_of).map(move |to| (from, to))).collect()
    }
}

fn polls_past_l1(build: &Build, gpu: &Gpu) -> Result<()> {
    ensure!(build.last(" atomic_").is_err(), "it has an atomic operation, which may not work on host memory");
    let (fence, load) = (build.last("fence.ugm.invalidate")?, build.last("load.ugm")?);
    let is_in_loop = build.jumps().into_iter().any(|(from, to)| to < fence && fence < load && load < from);
    ensure!(is_in_loop, "no loop invalidates the cache before its load");
    // Only Alchemist's L1 is write-back.
    let release = build.last(if gpu.product == "dg2" { "fence.ugm.evict" } else { "fence.ugm" })?;
    ensure!(release > build.last("store.ugm")?, "no fence follows the store");
    Ok(())
}

fn no_thread_misses_the_last_barrier(build: &Build, _: &Gpu) -> Result<()> {
    let (barrier, jumps) = (build.last("sync.bar")?, build.jumps());
    ensure!(!build.lines[..barrier].iter().any(|line| line.contains("EOT")), "a thread may end before the barrier");
    ensure!(!jumps.iter().any(|&(from, to)| from < barrier && barrier < to), "a jump passes the barrier");
    ensure!(jumps.iter().any(|&(from, to)| to < barrier && barrier < from), "the barrier is in no loop");
    Ok(())
}

fn has_indirect_access(build: &Build, _: &Gpu) -> Result<()> {
    ensure!(build.metadata.contains("indirect_stateless_count"), "the compiler has counted no indirect access");
    Ok(())
}

/// No access that never runs, no shuffle through an address register, and one product for all rows.
fn has_nothing_to_spare(build: &Build, _: &Gpu) -> Result<()> {
    ensure!(build.metadata.contains("is_ptr"), "the compiler has not seen that the argument is a pointer");
    ensure!(!build.metadata.contains("indirect_stateless_count"), "it has an indirect access");
    ensure!(build.last("r[a0").is_err(), "a shuffle reads registers indirectly");
    // Alchemist takes two for each 8 lanes.
    let products = build.lines.iter().filter(|line| line.contains("macl (") || line.contains("mach (")).count();
    ensure!(products <= 4, "it has {products} instructions for products");
    Ok(())
}

fn has_a_whole_store(build: &Build, _: &Gpu) -> Result<()> {
    build.last("store.ugm.d64").or_else(|_| build.last("store.ugm.d32x2")).map(drop)
}

/// The loads of arguments are transposed, which a `t` in the name shows.
fn loads_for_each_lane(build: &Build, _: &Gpu) -> Result<()> {
    build.last("load.ugm.d64.a64").or_else(|_| build.last("load.ugm.d32.a64")).map(drop)
}

fn has_whole_wide_accesses(build: &Build, _: &Gpu) -> Result<()> {
    build.last("load.ugm.d32x4.a64").and(build.last("store.ugm.d32x4.a64")).map(drop)
}

fn has_large_registers(build: &Build, gpu: &Gpu) -> Result<()> {
    ensure!(build.log.contains("with large registers"), "the runtime has not chosen large registers:\n{}", build.log);
    // Alchemist's registers are half as wide.
    ensure!(gpu.product == "dg2" || !build.has_spills, "it spills all the same");
    Ok(())
}
