//! Holds hipze to Intel's own software. Its GPU driver, started without hardware, checks calls and builds kernels, but
//! runs none. Its OpenCL runtime for CPUs runs some.

mod assembly;
mod calls;
mod driver;
mod instructions;
mod matrices;
mod opencl;
mod simulated;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use anyhow::{Result, ensure};
use hipze_code_object::variant::Variant;
use xshell::cmd;

pub use self::driver::build_here;
pub use self::instructions::compare;
use self::simulated::Gpu;
use crate::kernels::{self, Kernel};
use crate::{cmake, packages, project::Project};

/// Intel's compiler can take minutes for more SPIR-V than this.
const HUGE_BYTES: u64 = 128 << 10;

pub fn check(project: &Project) -> Result<()> {
    opencl::check(project)?;
    let mut kernels = kernels::adapt(project, kernels::of_suite(project)?)?;
    if !cmake::is_thorough() {
        let is_huge = |kernel: &mut Kernel| kernel.spirv.metadata().is_ok_and(|file| file.len() > HUGE_BYTES);
        let count = kernels.extract_if(.., is_huge).count();
        eprintln!("Skipped {count} huge kernels, which only HIPZE_TEST_ALL=1 has time for.");
    }
    check_old_driver(project, &kernels)?;
    check_current_driver(project, &kernels)
}

pub fn build_programs(project: &Project, programs: &[PathBuf]) -> Result<()> {
    let kernels = kernels::adapt(project, kernels::of_programs(project, programs, |_| Variant::GENERAL)?)?;
    build_kernels(&kernels, &simulated::of_current(&simulated::unpack_current(project)?))
}

fn check_old_driver(project: &Project, kernels: &[Kernel]) -> Result<()> {
    if !packages::has_intel_driver() {
        eprintln!("Skipped the system's driver, which is not installed. Debian 13 has no package of it.");
        return Ok(());
    }
    let gpus = simulated::of_system();
    build_kernels(kernels, &gpus)?;
    run_samples(project, &gpus)?;
    check_without_fp64(project, &gpus)?;
    check_without_clock(project, &gpus[0])
}

fn check_current_driver(project: &Project, kernels: &[Kernel]) -> Result<()> {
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
    matrices::check(project, &gpus)?;
    build_kernels(kernels, &gpus)?;
    run_samples(project, &gpus)?;
    calls::check(project, &gpus, if cmake::is_thorough() { 1 } else { 24 })
}

/// The GPUs take turns, unless the run is thorough.
fn build_kernels(kernels: &[Kernel], gpus: &[Gpu]) -> Result<()> {
    let stride = if cmake::is_thorough() { 1 } else { gpus.len() };
    let mut batches = Vec::new();
    for (index, gpu) in gpus.iter().enumerate() {
        // The others are refused, with a message that names the cause.
        let is_possible =
            |kernel: &&Kernel| (gpu.has_fp64 || !kernel.uses.fp64) && (gpu.has_clock || !kernel.uses.clock);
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

/// A compiler that has no clock fails the build, and does not end the process.
fn check_without_clock(project: &Project, gpu: &Gpu) -> Result<()> {
    let program = cmake::build(project, "hip_tests")?.join("device/device.clocks");
    let (errors, _) = run(&project.target, &program, gpu, &[])?;
    let is_refused = errors.contains("the driver cannot build kernel") && errors.contains("hipGetLastError");
    ensure!(is_refused, "{gpu} did not refuse a clock:\n{errors}");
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
