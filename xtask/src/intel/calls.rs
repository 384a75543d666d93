//! Makes the calls of the runtime's tests on the simulated GPUs. Results cannot be right there, so a case passes if it
//! ends and no call of Level Zero fails. HIP's error codes are not checked, and no case starts its child processes.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use xshell::cmd;

use super::simulated::Gpu;
use crate::{cmake, kernels, project::Project};

/// Those of `hip_tests/runtime` that are made of cases.
const PROGRAMS: &str = "batches blocking copies devices errors graphs habits interop large_launches launches lifetimes \
                        link memory modules per_thread several_devices sharing streams teardown textures";
/// How such a program ends when it has checked no result.
const SKIPPED: i32 = 77;

const NEED_RESULTS: [&str; 7] = [
    // These wait for a value that the device writes.
    "a_stream_waits_for_a_value",
    "a_value_may_be_written_after_its_wait_is_submitted",
    // These follow what they read from the device's memory.
    "a_loaded_module_has_references_too",
    "a_reference_follows_its_bindings",
    "a_view_picks_levels_layers_and_a_format",
    "objects_describe_plain_memory",
    // This one takes apart what its children print, and no case starts any here.
    "the_environment_chooses_and_orders_devices",
];

/// The driver checks this call and makes the mapping. It then fails to make that resident, for lack of a simulator.
const NEEDS_SIMULATOR: &str = "zeVirtualMemMap failed with ZE_RESULT_ERROR_UNINITIALIZED";

/// Each GPU gets every `stride`th case, from a start of its own.
pub fn check(project: &Project, gpus: &[Gpu], stride: usize) -> Result<()> {
    let (folder, target) = (cmake::build(project, "hip_tests")?.join("runtime"), &project.target);
    let mut cases: Vec<(PathBuf, String)> = Vec::new();
    for program in PROGRAMS.split_whitespace().map(|name| folder.join(format!("runtime.{name}"))) {
        let names = cmd!(project.sh, "{program} --list").env("HIPZE_DEVICE", "cpu").quiet().read()?;
        cases.extend(names.lines().map(|name| (program.clone(), name.to_owned())));
    }
    let all = cases.len();
    cases.retain(|(_, name)| !NEED_RESULTS.contains(&&**name));
    ensure!(cases.len() + NEED_RESULTS.len() == all, "a case that is left out by name is gone");
    let share = |(index, gpu)| cases.iter().skip(index % stride).step_by(stride).map(move |case| (gpu, case));
    let runs: Vec<_> = gpus.iter().enumerate().flat_map(share).collect();
    kernels::in_parallel(&runs, |&(gpu, (program, name))| {
        let output = super::command(target, program, gpu).args(["--without-results", name]).output()?;
        let errors = String::from_utf8_lossy(&output.stderr);
        let is_failure = |line: &&str| line.contains("failed with ZE_") || line.contains("panicked");
        let failures: Vec<_> =
            errors.lines().filter(is_failure).filter(|line| !line.ends_with(NEEDS_SIMULATOR)).take(3).collect();
        let passes = output.status.code() == Some(SKIPPED) && failures.is_empty();
        ensure!(passes, "{name} of {} on {gpu}: {}\n{}", program.display(), output.status, failures.join("\n"));
        Ok(())
    })?;
    eprintln!(
        "No Level Zero call failed in {} runs of the runtime's {all} cases; {} need results.",
        runs.len(),
        NEED_RESULTS.len()
    );
    Ok(())
}
