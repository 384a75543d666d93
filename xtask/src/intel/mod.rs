//! Holds hipze to Intel's own GPU driver, started without hardware. It checks calls and builds kernels, but runs none.

mod driver;
mod instructions;

use std::process::Command;

use anyhow::{Result, ensure};

pub use self::driver::build_here;
pub use self::instructions::compare;
use crate::kernels::{self, Kernel};
use crate::{cmake, project::Project};

/// Each with whether it has fp64.
const PRODUCTS: [(&str, bool); 3] = [("pvc", true), ("dg2", false), ("tgllp", false)];

/// A command that sees one simulated GPU, and ends after `seconds`.
fn simulated(product: &str, seconds: u32) -> Command {
    let mut command = Command::new("timeout");
    command.args(["--kill-after=5", &seconds.to_string()]).env_remove("ZE_ENABLE_ALT_DRIVERS").envs([
        ("NEOReadDebugKeys", "1"),
        ("SetCommandStreamReceiver", "1"),
        ("ProductFamilyOverride", product),
        ("OverrideMaxWorkgroupSize", "1024"),
        ("AUBDumpCaptureFileName", "/dev/null"),
    ]);
    command
}

pub fn check(project: &Project) -> Result<()> {
    let kernels = kernels::of_suite(project)?;
    // The whole suite takes several minutes on the two smaller GPUs, so by default they get its first programs.
    let is_thorough = std::env::var_os("HIPZE_TEST_ALL_KERNELS").is_some();
    let first = ["samples", "hip_tests/cases"].map(|folder| project.target.join("cmake").join(folder));
    let mut batches = Vec::new();
    for (product, has_fp64) in PRODUCTS {
        // The runtime refuses the others, and names what they lack: this driver has no clock for kernels.
        let is_possible = |kernel: &&Kernel| (has_fp64 || !kernel.uses.fp64) && !kernel.uses.clock;
        let is_first = |kernel: &Kernel| first.iter().any(|folder| kernel.program.starts_with(folder));
        let is_chosen = |kernel: &&Kernel| is_thorough || product == "pvc" || is_first(kernel);
        let possible: Vec<_> = kernels.iter().filter(is_possible).filter(is_chosen).collect();
        eprintln!("Building {} of {} kernels for {product}.", possible.len(), kernels.len());
        batches.extend(possible.chunks(16).map(|batch| (product, batch.to_vec())));
    }
    kernels::in_parallel(&batches, |(product, batch)| driver::build(product, batch))?;
    run_samples(project)
}

/// Results cannot be right, so a sample passes if no call of HIP or Level Zero fails.
fn run_samples(project: &Project) -> Result<()> {
    const WRONG_RESULT: i32 = 1;
    let (folder, cache) = (cmake::build(project, "samples")?, project.target.join("test-cache"));
    let mut programs = project.sh.read_dir(&folder)?;
    programs.retain(|path| path.extension().is_some_and(|level| level == "O2"));
    ensure!(!programs.is_empty(), "there are no samples in {}", folder.display());
    let runs: Vec<_> = programs.iter().flat_map(|program| PRODUCTS.map(|(product, _)| (program, product))).collect();
    kernels::in_parallel(&runs, |&(program, product)| {
        let mut command = simulated(product, 60);
        command.arg(program).current_dir(&folder).env("HIPZE_CACHE_DIR", &cache);
        let output = command.envs([("HIPZE_DEVICE", "intel"), ("HIPZE_LOG", "warn")]).output()?;
        let errors = String::from_utf8_lossy(&output.stderr);
        // The simulation's waits return, but its events never read as signalled, so they have no times.
        let lacks_times =
            errors.lines().count() == 1 && errors.contains("hipEventElapsedTime") && errors.contains("not ready");
        let passes = lacks_times || errors.is_empty() && matches!(output.status.code(), Some(0 | WRONG_RESULT));
        ensure!(passes, "{} on {product}: {}\n{errors}", program.display(), output.status);
        Ok(())
    })?;
    eprintln!("No call failed in {} samples on each simulated GPU.", programs.len());
    Ok(())
}
