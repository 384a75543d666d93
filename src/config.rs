//! The environment variables, read once.

use std::io::Write;
use std::sync::LazyLock;

use hipze_code_object::Architecture;

use crate::error::warn_user;

pub struct Config {
    /// `HIPZE_DEVICE`.
    pub device_filter: Option<String>,
    /// `HIP_VISIBLE_DEVICES`, or `CUDA_VISIBLE_DEVICES` in its place, as on AMD.
    pub visible_devices: Option<String>,
    /// `HIPZE_ARCH`.
    pub architecture: Option<Architecture>,
    /// `HIPZE_HIP5`, without the "5.".
    pub hip5_minor: Option<u32>,
    /// `HIPZE_HOST_THREADS`: how many idle threads the host pool keeps.
    pub host_threads: usize,
    /// `HIPZE_MALLOC_HEAP_MIB`, in bytes: the least size of the heap of AMD machine code.
    pub amd_heap_bytes: usize,
    /// `HIP_LAUNCH_BLOCKING`: wait for each kernel.
    pub launch_blocking: bool,
    /// `HIP_SKIP_ABORT_ON_GPU_ERROR=0`: end the process at a kernel's failed assertion or trap.
    pub aborts_on_fault: bool,
}

pub static CONFIG: LazyLock<Config> = LazyLock::new(|| Config {
    device_filter: variable("HIPZE_DEVICE"),
    visible_devices: variable("HIP_VISIBLE_DEVICES").or_else(|| variable("CUDA_VISIBLE_DEVICES")),
    architecture: architecture("HIPZE_ARCH"),
    hip5_minor: hip5_minor("HIPZE_HIP5"),
    host_threads: number("HIPZE_HOST_THREADS").unwrap_or(4),
    amd_heap_bytes: number("HIPZE_MALLOC_HEAP_MIB").unwrap_or(0).saturating_mul(1 << 20),
    launch_blocking: number("HIP_LAUNCH_BLOCKING").is_some_and(|value| value != 0),
    aborts_on_fault: number("HIP_SKIP_ABORT_ON_GPU_ERROR") == Some(0),
});

/// Starts the log, as `HIPZE_LOG` or else `AMD_LOG_LEVEL` asks.
pub fn start_log() {
    // AMD's runtime shows each call from 3 on.
    let levels = ["off", "warn", "warn", "trace"];
    let from_amd = || number("AMD_LOG_LEVEL").map(|level| levels[level.min(3)].to_owned());
    if let Some(filter) = variable("HIPZE_LOG").or_else(from_amd) {
        let line = |out: &mut env_logger::fmt::Formatter, record: &log::Record| {
            writeln!(out, "hipze [{} {}] {}", crate::trace::thread_id(), record.level(), record.args())
        };
        let _ = env_logger::Builder::new().parse_filters(&filter).format(line).try_init();
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

fn number(name: &str) -> Option<usize> {
    let text = variable(name)?;
    text.trim().parse().inspect_err(|_| warn_user(format_args!("{name}={text} is ignored: it is not a number"))).ok()
}

fn architecture(name: &str) -> Option<Architecture> {
    let text = variable(name)?;
    Architecture::of(text.trim()).or_else(|| {
        warn_user(format_args!("{name}={text} is ignored: it is none of {}", Architecture::KNOWN));
        None
    })
}

fn hip5_minor(name: &str) -> Option<u32> {
    let text = variable(name)?;
    let minor = text.trim().strip_prefix("5.").and_then(|rest| rest.split('.').next()?.parse().ok());
    minor.filter(|&minor| minor <= 7).or_else(|| {
        warn_user(format_args!("{name}={text} is ignored: it is none of 5.0 to 5.7"));
        None
    })
}
