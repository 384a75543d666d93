//! `hipze`: looks at the machine, runs programs on hipze, and keeps its cache.

mod binary;
mod cache;
mod compile;
mod devices;
mod info;
mod inspect;
mod run;
mod selftest;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  hipze info                       Which devices are there, and what is missing?
  hipze run ./app --size 100       Run a program that was linked against AMD's library
  hipze run --device cpu ./app     The same, on the CPU
  hipze inspect ./app              Will it run, and if not, why?
  hipze compile librocrand.so.1    Translate all its kernels now, and not at their first launch
  hipze cache limit 500M           Keep the kernel cache small";

/// Runs HIP programs on Level Zero
#[derive(Parser)]
#[command(name = "hipze", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show the drivers and devices, and what is missing
    Info,
    /// Run a program with hipze's libraries in place of AMD's
    Run {
        /// Choose devices, as HIPZE_DEVICE does: gpu, cpu, intel, nvidia, gpu:1, ...
        #[arg(long, value_name = "FILTER")]
        device: Option<String>,
        /// The program and its arguments
        #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
        command: Vec<OsString>,
    },
    /// Show a binary's targets, kernels and HIP imports, and whether it will run
    Inspect {
        /// List every kernel
        #[arg(long)]
        all: bool,
        /// A program, a library or a code object
        file: PathBuf,
    },
    /// Translate a binary's kernels into the cache ahead of their first launch
    Compile {
        /// A program, a library or a code object
        file: PathBuf,
    },
    /// Check results, ordering and overhead on a device, and print a report to paste into a bug
    Selftest {
        /// Choose the device, as HIPZE_DEVICE does
        #[arg(long, value_name = "FILTER")]
        device: Option<String>,
    },
    /// Show, limit or clear the cache of compiled kernels
    Cache {
        #[command(subcommand)]
        action: Option<cache::Action>,
    },
}

fn main() -> ExitCode {
    // SAFETY: no other thread exists yet. A closed pipe should end this program quietly, as it does others.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    let outcome = match Arguments::parse().command {
        Command::Info => info::show(),
        Command::Run { device, command } => run::replace_process(device.as_deref(), &command),
        Command::Inspect { all, file } => inspect::run(&file, all),
        Command::Compile { file } => compile::run(&file),
        Command::Selftest { device } => selftest::run(device.as_deref()),
        Command::Cache { action } => cache::run(action.unwrap_or(cache::Action::Show)),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("hipze: {error:#}");
        ExitCode::FAILURE
    })
}
