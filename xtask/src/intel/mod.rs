//! Holds hipze to Intel's own GPU driver, started without hardware. It checks calls and builds kernels, but runs none.

mod driver;
mod instructions;

use std::path::Path;
use std::process::{Command, ExitStatus};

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
        // The simulated dg2 has no compute units, and the driver aborts when private memory comes to no bytes.
        ("OverrideNumComputeUnitsForScratch", "64"),
        ("AUBDumpCaptureFileName", "/dev/null"),
    ]);
    command
}

pub fn check(project: &Project) -> Result<()> {
    let kernels = kernels::of_suite(project)?;
    let mut batches = Vec::new();
    for (product, has_fp64) in PRODUCTS {
        // The runtime refuses the others, and names what they lack: this driver has no clock for kernels.
        let is_possible = |kernel: &&Kernel| (has_fp64 || !kernel.uses.fp64) && !kernel.uses.clock;
        let possible: Vec<_> = kernels.iter().filter(is_possible).collect();
        eprintln!("Building {} of {} kernels for {product}.", possible.len(), kernels.len());
        batches.extend(possible.chunks(16).map(|batch| (product, batch.to_vec())));
    }
    kernels::in_parallel(&batches, |(product, batch)| driver::build(product, batch))?;
    run_samples(project)?;
    check_without_fp64(project)
}

/// What a program prints when it runs on the simulated GPU, and how it ends.
fn run(target: &Path, program: &Path, product: &str, environment: &[(&str, &str)]) -> Result<(String, ExitStatus)> {
    let mut command = simulated(product, 60);
    command.arg(program).current_dir(program.parent().unwrap_or(program)).envs(environment.iter().copied());
    command.env("HIPZE_CACHE_DIR", target.join("test-cache"));
    let output = command.envs([("HIPZE_DEVICE", "intel"), ("HIPZE_LOG", "warn")]).output()?;
    Ok((String::from_utf8_lossy(&output.stderr).into_owned(), output.status))
}

/// A kernel in double precision is refused by name, unless the driver emulates it.
fn check_without_fp64(project: &Project) -> Result<()> {
    const EMULATION: [(&str, &str); 2] = [("OverrideDefaultFP64Settings", "1"), ("IGC_EnableDPEmulation", "1")];
    let program = cmake::build(project, "hip_tests")?.join("cases/cases.struct_arguments.O2");
    for (product, _) in PRODUCTS.into_iter().filter(|(_, has_fp64)| !has_fp64) {
        let (errors, _) = run(&project.target, &program, product, &[])?;
        ensure!(errors.contains("unpack") && errors.contains("fp64"), "{product} did not refuse fp64:\n{errors}");
        // The only complaint is the program's own, about its result.
        let (errors, _) = run(&project.target, &program, product, &EMULATION)?;
        let has_launched = errors.lines().count() == 1 && errors.contains("got[i] ==");
        ensure!(has_launched, "{product} did not emulate fp64:\n{errors}");
    }
    Ok(())
}

/// Results cannot be right, so a sample passes if no call of HIP or Level Zero fails.
fn run_samples(project: &Project) -> Result<()> {
    const WRONG_RESULT: i32 = 1;
    let (folder, target) = (cmake::build(project, "samples")?, &project.target);
    let mut programs = project.sh.read_dir(&folder)?;
    programs.retain(|path| path.extension().is_some_and(|level| level == "O2"));
    ensure!(!programs.is_empty(), "there are no samples in {}", folder.display());
    let runs: Vec<_> = programs.iter().flat_map(|program| PRODUCTS.map(|(product, _)| (program, product))).collect();
    kernels::in_parallel(&runs, |&(program, product)| {
        let (errors, status) = run(target, program, product, &[])?;
        // The simulation's waits return, but its events never read as signalled, so they have no times.
        let lacks_times =
            errors.lines().count() == 1 && errors.contains("hipEventElapsedTime") && errors.contains("not ready");
        let passes = lacks_times || errors.is_empty() && matches!(status.code(), Some(0 | WRONG_RESULT));
        ensure!(passes, "{} on {product}: {status}\n{errors}", program.display());
        Ok(())
    })?;
    eprintln!("No call failed in {} samples on each simulated GPU.", programs.len());
    Ok(())
}
