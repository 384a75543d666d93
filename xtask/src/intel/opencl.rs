//! A second opinion on our SPIR-V: programs of the suite run their kernels on Intel's OpenCL runtime for CPUs.
//!
//! That has the SPIR-V reader of Intel's GPU compiler, and unlike the simulated GPUs it gives results. The programs
//! reach it through `opencl_driver.cpp`. The driver acts like an Intel GPU, so the modules are those that one gets.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use xshell::cmd;

use crate::{cmake, kernels, project::Project};

/// The first lacks a dependency on the second, which has libraries that it links to.
const PACKAGES: [&str; 2] = ["intel-opencl-rt==2026.*", "intel-cmplr-lib-rt==2026.*"];
/// What `opencl_driver.cpp` prints before a kernel's name, at each launch.
const LAUNCHED: &str = "OpenCL runs ";

/// Cases that need more than OpenCL promises.
const LEFT_OUT: [(&str, &str); 2] = [
    ("warps_wait_for_each_other_in_callees", "it runs a group's warps one after another"),
    ("double_sine_and_cosine_are_within_one_unit", "its own are within 4 units, which the case `accuracy` checks"),
];
/// Cases that only a thorough run has time for.
const SLOW: [&str; 2] = ["accuracy", "rounding_modes"];

/// How many random kernels of each kind a thorough run checks. One whose lanes work together takes 20 times as long.
const SWEEPS: [(&str, usize); 2] = [("threads", 2000), ("warps", 200)];

/// A random kernel that is built without the runtime's optimiser, which takes `char(-x) < 0` for `char(x) > 0` in it.
const UNOPTIMISED: &str = "random2523run";
/// For the random kernels whose threads work alone. With the vectoriser about one in 40 gives wrong results, which vary
/// from run to run. The other kind needs it for its warps.
const NO_VECTORISER: (&str, &str) = ("CL_CONFIG_USE_VECTORIZER", "False");

struct Runtime {
    libraries: PathBuf,
    driver: PathBuf,
    cache: PathBuf,
}

pub fn check(project: &Project) -> Result<()> {
    let libraries = match install(project) {
        Ok(libraries) => libraries,
        Err(error) => {
            eprintln!("Skipped Intel's OpenCL runtime for CPUs, which could not be had: {error:#}");
            return Ok(());
        }
    };
    let runtime = Runtime::build(project, libraries)?;
    let folder = cmake::build(project, "hip_tests")?;
    let mut runs = vec![(folder.join("random/random.threads.O3"), None)];
    for name in ["atomics", "maths"] {
        let program = folder.join(format!("device/device.{name}"));
        for case in cmd!(project.sh, "{program} --list").env("HIPZE_DEVICE", "cpu").quiet().read()?.lines() {
            match LEFT_OUT.iter().find(|(name, _)| *name == case) {
                Some((_, why)) => eprintln!("Skipped {case} on Intel's OpenCL runtime: {why}."),
                None if SLOW.contains(&case) && !cmake::is_thorough() => {}
                None => runs.push((program.clone(), Some(case.to_owned()))),
            }
        }
    }
    let counts = kernels::in_parallel(&runs, |(program, case)| {
        count_kernels(runtime.command(program, 180).args(case).envs(case.is_none().then_some(NO_VECTORISER)))
    })?;
    eprintln!("{} kernels give the right results on Intel's OpenCL runtime.", counts.iter().sum::<usize>());
    if cmake::is_thorough() { sweep(project, &runtime) } else { Ok(()) }
}

fn sweep(project: &Project, runtime: &Runtime) -> Result<()> {
    let (script, hipcc) = (project.root.join("hip_tests/random/sweep.sh"), project.hipcc());
    kernels::in_parallel(&SWEEPS, |&(kind, count)| {
        let mut command = runtime.command("sh", 7200);
        command.envs((kind == "threads").then_some(NO_VECTORISER));
        let ran = count_kernels(command.arg(&script).arg(kind).arg(&hipcc).args(["0", &count.to_string()]))?;
        ensure!(ran == count, "only {ran} of {count} random kernels reached the OpenCL runtime");
        eprintln!("{count} random kernels of the kind `{kind}` agree on Intel's OpenCL runtime.");
        Ok(())
    })
    .map(drop)
}

/// Runs a program that checks its own results, and counts the kernels that it has launched on the OpenCL runtime.
fn count_kernels(command: &mut Command) -> Result<usize> {
    let output = command.output()?;
    let [printed, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let (mut launches, others): (Vec<_>, Vec<_>) = errors.lines().partition(|line| line.starts_with(LAUNCHED));
    ensure!(output.status.success(), "{command:?}: {}\n{printed}{}", output.status, others.join("\n"));
    // A loader that cannot open the driver says nothing, and the runtime then takes the bundled one.
    ensure!(!launches.is_empty(), "{command:?} launched nothing on the OpenCL runtime");
    launches.dedup();
    Ok(launches.len())
}

/// Gives the folder of the libraries.
fn install(project: &Project) -> Result<PathBuf> {
    let (sh, prefix) = (&project.sh, project.target.join("intel-opencl"));
    if !prefix.exists() {
        let draft = prefix.with_extension("draft");
        eprintln!("Installing PyPI's intel-opencl-rt in {}", prefix.display());
        let flags = ["--quiet", "--ignore-installed", "--no-compile", "--disable-pip-version-check"];
        cmd!(sh, "python3 -m pip install {flags...} --prefix {draft} {PACKAGES...}").quiet().run()?;
        std::fs::rename(draft, &prefix)?;
    }
    // Debian's pip adds this level.
    Ok(if prefix.join("local").exists() { prefix.join("local/lib") } else { prefix.join("lib") })
}

impl Runtime {
    fn build(project: &Project, libraries: PathBuf) -> Result<Self> {
        let (driver, bundled) = (project.target.join("libze_opencl.so"), project.dist.join("lib/hipze/libze_hipze.so"));
        let (source, loader) = ("xtask/src/intel/opencl_driver.cpp", libraries.join("libOpenCL.so.1"));
        cmd!(
            project.sh,
            "c++ -std=c++17 -Wall -shared -fPIC {source} -Wl,--no-as-needed {bundled} {loader} -o {driver}"
        )
        .run()?;
        Ok(Self { libraries, driver, cache: project.target.join("test-cache") })
    }

    fn command(&self, program: impl AsRef<OsStr>, seconds: u32) -> Command {
        let mut command = Command::new("timeout");
        command.args(["--kill-after=5", &seconds.to_string()]).arg(program);
        command
            .envs([("HIPZE_DEVICE", "cpu"), ("HIPZE_DRIVER_LIKE", "b580"), ("OPENCL_UNOPTIMISED", UNOPTIMISED)])
            .envs([
                ("HIPZE_CACHE_DIR", &*self.cache),
                ("ZE_ENABLE_ALT_DRIVERS", &self.driver),
                ("LD_LIBRARY_PATH", &self.libraries),
                ("OCL_ICD_FILENAMES", &self.libraries.join("libintelocl.so")),
                // No other OpenCL platform.
                ("OCL_ICD_VENDORS", Path::new("/nonexistent")),
            ]);
        command
    }
}
