//! The whole test suite.

use std::{ffi::OsString, path::Path, time::Instant};

use anyhow::{Result, bail};
use clap::ValueEnum;
use xshell::cmd;

use crate::{
    api_table, cmake, dist, libraries, packages,
    project::{Project, jobs},
};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Part {
    /// The Rust tests
    Rust,
    /// ruff and mypy, on the Python sources
    Python,
    /// CTest, on the bundled driver as users get it
    Plain,
    /// CTest, with the driver's strict mode on; then the runtime's tests on a build that checks its lock ranks
    Strict,
    /// CTest, strict, with the driver acting as one of API 1.3, through the system's loader and validation layer
    Old,
    /// CTest, through the current loader and validation layer
    Validated,
    /// The samples, the runtime's tests and random stream programs, with the driver acting like each of Intel's GPUs
    Like,
    /// Intel's own software, without a GPU: its drivers build kernels and check calls, and its CPU runtime runs some
    Intel,
    /// NVIDIA's assembler, on every kernel's PTX
    Ptx,
    /// The runtime's tests under Valgrind
    Memory,
    /// No released symbol, layout, flag or file is gone
    Interface,
    /// The tarball, the Debian package and an installed prefix, with the checkout hidden
    Packages,
}

/// Programs of `hip_tests/runtime`, a line each with its arguments.
const UNDER_VALGRIND: &str = "\
./runtime.copies
./runtime.devices
./runtime.errors
./runtime.graphs
./runtime.interop
./runtime.memory
./runtime.modules
./runtime.random_order 3
./runtime.streams
./runtime.textures
";

pub fn run(project: &Project, parts: &[Part]) -> Result<()> {
    packages::ensure(project, &[packages::BUILD, packages::TEST].concat())?;
    dist::build(project)?;
    project.sh.set_var("HIPZE_CACHE_DIR", project.target.join("test-cache"));
    for &part in if parts.is_empty() { Part::value_variants() } else { parts } {
        let start = Instant::now();
        eprintln!("\n=== {part:?}");
        run_part(project, part)?;
        eprintln!("=== {part:?} took {} s", start.elapsed().as_secs());
    }
    Ok(())
}

fn run_part(project: &Project, part: Part) -> Result<()> {
    let on = |name| (name, OsString::from("1"));
    let loader = || {
        let driver = ("ZE_ENABLE_ALT_DRIVERS", project.dist.join("lib/hipze/libze_hipze.so").into());
        vec![driver, on("ZE_ENABLE_VALIDATION_LAYER"), on("ZE_ENABLE_PARAMETER_VALIDATION")]
    };
    match part {
        Part::Rust => {
            api_table::check(project)?;
            let skip = (!packages::has_intel_driver()).then_some("--skip=intel::");
            skip.inspect(|_| eprintln!("Skipped: the tests on Intel's driver, which is not installed."));
            Ok(cmd!(project.sh, "cargo test --workspace -- {skip...}").run()?)
        }
        Part::Python => crate::python::check(project),
        Part::Intel => crate::intel::check(project),
        Part::Ptx => crate::gpu_ptx::check(project),
        Part::Memory => valgrind(project),
        Part::Interface => crate::interface::check(project),
        Part::Packages => crate::release::check(project),
        Part::Plain => ctest(project, &[]),
        Part::Strict => {
            ctest(project, &[on("HIPZE_DRIVER_STRICT")])?;
            // Unoptimised, the runtime is too slow for the tests that read large binaries.
            libraries::with_debug_runtime(project, |runtime| {
                ctest_some(project, "hip_tests", "^runtime[.]", &[("LD_PRELOAD", runtime.into())])
            })
        }
        Part::Like => like_intel(project),
        Part::Old => {
            ctest(project, &[loader(), vec![on("HIPZE_DRIVER_STRICT"), ("HIPZE_DRIVER_API", "1.3".into())]].concat())
        }
        Part::Validated => {
            let Some(prefix) = packages::conda(project, "level-zero")? else {
                eprintln!("Skipped: the current loader comes from conda-forge, and micromamba is not on PATH.");
                return Ok(());
            };
            // The layer's event and leak checkers know neither threads nor counter-based events, so only the test
            // runtime.lifetimes turns them on.
            ctest(project, &[loader(), vec![("LD_LIBRARY_PATH", prefix.join("lib").into())]].concat())
        }
    }
}

/// Each profile of the bundled driver, and the programs of `hip_tests` that it runs beside the runtime's.
const PROFILES: [(&str, &str); 3] = [
    ("a770", "cases[.].*O2|device[.](atomics|clocks)"),
    ("b580", "failures[.]|stored[.]|amd[.](divergence|waiting_loops)"),
    ("max", "cases[.]early_returns|device[.](faults|printf$)"),
];

fn like_intel(project: &Project) -> Result<()> {
    for (profile, others) in PROFILES {
        let environment = [("HIPZE_DRIVER_LIKE", profile), ("HIPZE_DRIVER_STRICT", "1"), ("HIPZE_DEVICE", "cpu")];
        let environment = environment.map(|(name, value)| (name, value.into()));
        // Tests whose names have a third part choose their own driver.
        ctest_some(project, "hip_tests", &format!("^(runtime[.][a-z_]*$|{others})"), &environment)?;
        ctest_some(project, "samples", "[.]O2$", &environment)?;
    }
    Ok(())
}

fn ctest(project: &Project, environment: &[(&str, OsString)]) -> Result<()> {
    ["hip_tests", "samples"].into_iter().try_for_each(|name| ctest_some(project, name, ".", environment))
}

fn ctest_some(project: &Project, name: &str, pattern: &str, environment: &[(&str, OsString)]) -> Result<()> {
    let (folder, jobs) = (cmake::build(project, name)?, jobs());
    let mut flags = vec!["--output-on-failure", "--no-tests=error", "--timeout", "180", "--tests-regex", pattern];
    // Those tests look for faults that only strict mode detects.
    if environment.iter().all(|(name, _)| *name != "HIPZE_DRIVER_STRICT") {
        flags.extend(["--label-exclude", "exhaustive"]);
    }
    cmd!(project.sh, "ctest --test-dir {folder} --parallel {jobs} {flags...}")
        .envs(environment.iter().cloned())
        .run()?;
    check_layer_reports(&folder.join("Testing/Temporary/LastTest.log"))
}

/// Only the programs' own processes are watched, and not the children that they start.
fn valgrind(project: &Project) -> Result<()> {
    let (folder, jobs) = (cmake::build(project, "hip_tests")?.join("runtime"), jobs());
    // What is "possibly" lost is held through pointers into it, as Rust's tables and counted references are.
    let flags = "--quiet --fair-sched=yes --error-exitcode=1 --leak-check=full --show-leak-kinds=definite,indirect \
                 --errors-for-leak-kinds=definite,indirect";
    let _inside = project.sh.push_dir(folder);
    let known = format!("--suppressions={}", project.root.join("xtask/valgrind.supp").display());
    let flags = flags.split_whitespace().chain([&*known]);
    Ok(cmd!(project.sh, "xargs -L1 -P{jobs} timeout 600 valgrind {flags...}").stdin(UNDER_VALGRIND).run()?)
}

/// The validation layer's checkers and the runtime's threads only print, so their findings are in the tests' output.
fn check_layer_reports(log: &Path) -> Result<()> {
    let text = String::from_utf8_lossy(&std::fs::read(log)?).into_owned();
    match text
        .lines()
        .find(|line| line.starts_with("Warning: ") || line.contains("LEAK =") || line.contains("panicked at"))
    {
        Some(line) => bail!("a test reported: {line}\nSee {}", log.display()),
        None => Ok(()),
    }
}
