//! Holds hipze to Intel's own GPU driver, started without hardware. It checks calls and builds kernels, but runs none.

mod assembly;
mod driver;
mod instructions;
mod simulated;

use std::path::Path;
use std::process::{Command, ExitStatus};

use anyhow::{Result, ensure};
use xshell::cmd;

pub use self::driver::build_here;
pub use self::instructions::compare;
use self::simulated::Gpu;
use crate::kernels::{self, Kernel};
use crate::{cmake, project::Project};

pub fn check(project: &Project) -> Result<()> {
    let (kernels, gpus) = (kernels::adapt(project, kernels::of_suite(project)?)?, simulated::of_system());
    build_kernels(&kernels, &gpus, 1)?;
    run_samples(project, &gpus)?;
    check_without_fp64(project, &gpus)?;

    let root = match simulated::unpack_current(project) {
        Ok(root) => root,
        Err(error) => {
            eprintln!("Skipped the current driver, which could not be had: {error:#}");
            return Ok(());
        }
    };
    let gpus = simulated::of_current(&root);
    let test = cmd!(project.sh, "cargo test --package level-zero-sys --test header");
    test.env("LEVEL_ZERO_INCLUDE", root.join("usr/include/level_zero")).run()?;
    assembly::check(project, &gpus)?;
    build_kernels(&kernels, &gpus, if cmake::is_thorough() { 1 } else { gpus.len() })?;
    run_samples(project, &gpus)
}

/// Each GPU gets every `stride`th kernel, from a start of its own.
fn build_kernels(kernels: &[Kernel], gpus: &[Gpu], stride: usize) -> Result<()> {
    let mut batches = Vec::new();
    for (index, gpu) in gpus.iter().enumerate() {
        // The runtime refuses the others, and names what they lack: these drivers tell no rate for a kernel's clock.
        let is_possible = |kernel: &&Kernel| (gpu.has_fp64 || !kernel.uses.fp64) && !kernel.uses.clock;
        let chosen: Vec<_> = kernels.iter().skip(index % stride).step_by(stride).filter(is_possible).collect();
        eprintln!("Building {} of {} kernels for {gpu}.", chosen.len(), kernels.len());
        batches.extend(chosen.chunks(16).map(|batch| (gpu, batch.to_vec())));
    }
    kernels::in_parallel(&batches, |(gpu, batch)| driver::build(gpu, batch)).map(drop)
}

/// Runs a HIP program on the simulated GPU.
fn command(target: &Path, program: &Path, gpu: &Gpu) -> Command {
    let mut command = gpu.command(program, 60);
    command.current_dir(program.parent().unwrap_or(program)).env("HIPZE_CACHE_DIR", target.join("test-cache"));
    command.envs([("HIPZE_DEVICE", "intel"), ("HIPZE_LOG", "warn")]);
    command
}

/// What a program prints when it runs there, and how it ends.
fn run(target: &Path, program: &Path, gpu: &Gpu, environment: &[(&str, &str)]) -> Result<(String, ExitStatus)> {
    let output = command(target, program, gpu).envs(environment.iter().copied()).output()?;
    Ok((String::from_utf8_lossy(&output.stderr).into_owned(), output.status))
}

/// A kernel in double precision is refused by name, unless the driver emulates it.
fn check_without_fp64(project: &Project, gpus: &[Gpu]) -> Result<()> {
    const EMULATION: [(&str, &str); 2] = [("OverrideDefaultFP64Settings", "1"), ("IGC_EnableDPEmulation", "1")];
    let program = cmake::build(project, "hip_tests")?.join("cases/cases.struct_arguments.O2");
    for gpu in gpus.iter().filter(|gpu| !gpu.has_fp64) {
        let (errors, _) = run(&project.target, &program, gpu, &[])?;
        ensure!(errors.contains("unpack") && errors.contains("fp64"), "{gpu} did not refuse fp64:\n{errors}");
        // The only complaint is the program's own, about its result.
        let (errors, _) = run(&project.target, &program, gpu, &EMULATION)?;
        let has_launched = errors.lines().count() == 1 && errors.contains("got[i] ==");
        ensure!(has_launched, "{gpu} did not emulate fp64:\n{errors}");
    }
    Ok(())
}

/// Results cannot be right, so a sample passes if no call of HIP or Level Zero fails.
fn run_samples(project: &Project, gpus: &[Gpu]) -> Result<()> {
    const WRONG_RESULT: i32 = 1;
    let (folder, target) = (cmake::build(project, "samples")?, &project.target);
    let mut programs = project.sh.read_dir(&folder)?;
    programs.retain(|path| path.extension().is_some_and(|level| level == "O2"));
    ensure!(!programs.is_empty(), "there are no samples in {}", folder.display());
    let runs: Vec<_> = programs.iter().flat_map(|program| gpus.iter().map(move |gpu| (program, gpu))).collect();
    kernels::in_parallel(&runs, |&(program, gpu)| {
        let (errors, status) = run(target, program, gpu, &[])?;
        // The simulation's waits return, but its events never read as signalled, so they have no times.
        let lacks_times =
            errors.lines().count() == 1 && errors.contains("hipEventElapsedTime") && errors.contains("not ready");
        let passes = lacks_times || errors.is_empty() && matches!(status.code(), Some(0 | WRONG_RESULT));
        ensure!(passes, "{} on {gpu}: {status}\n{errors}", program.display());
        Ok(())
    })?;
    eprintln!("No call failed in {} samples on each simulated GPU.", programs.len());
    Ok(())
}
