//! `hipze`: looks at the machine, runs programs on hipze, and keeps its cache.

mod binary;
mod cache;
mod compile;
mod dependencies;
mod devices;
mod info;
mod inspect;
mod rocm_libraries;
mod run;
mod selftest;
mod trace;
mod unused_gpus;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  hipze info                       Which devices are there, and what is missing?
  hipze run ./app --size 100       Run a program that was linked against AMD's library
  hipze run --summary ./app        The same, and where did its time go?
  hipze run --check ./app          Which kernel overruns its memory?
  hipze inspect ./app              Will it run, and if not, why?
  hipze compile librocrand.so.1    Compile all its kernels now, and not at their first launch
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
    /// Show the drivers, the devices and ROCm's libraries, and what is missing
    Info,
    /// Run a program with hipze's libraries in place of AMD's
    #[command(after_help = "Examples:
  hipze run ./app --size 100                     Run a program that was linked against AMD's library
  hipze run --device cpu ./app                   The same, on the CPU
  hipze run --trace out.json ./app               Write a timeline for ui.perfetto.dev
  hipze run --summary mpirun -n 2 ./app          Add up the time of all processes
  hipcc -g app.hip && hipze run --check ./a.out  Find the line that overruns an array")]
    Run(run::Options),
    /// Show a binary's targets, kernels, HIP imports and libraries, and whether it will run
    #[command(after_help = "Examples:
  hipze inspect ./app
  hipze inspect --all librocrand.so.1")]
    Inspect {
        /// List every kernel
        #[arg(long)]
        all: bool,
        /// A program, a library or a code object
        file: PathBuf,
    },
    /// Compile a binary's kernels for the device ahead of their first launch
    #[command(after_help = "Examples:
  hipze compile librocrand.so.1
  HIPZE_DEVICE=gpu:1 hipze compile ./app")]
    Compile {
        /// Stop at SPIR-V, which serves every device
        #[arg(long)]
        portable: bool,
        /// A program, a library or a code object
        file: PathBuf,
    },
    /// Check results, ordering and overhead on a device, and print a report to paste into a bug
    #[command(after_help = "Examples:
  hipze selftest
  hipze selftest --device gpu:1")]
    Selftest {
        /// Choose the device, as HIPZE_DEVICE does
        #[arg(long, value_name = "FILTER")]
        device: Option<String>,
    },
    /// Show, limit or clear the cache of compiled kernels
    #[command(after_help = "Examples:
  hipze cache
  hipze cache limit 500M
  hipze cache clear")]
    Cache {
        #[command(subcommand)]
        action: Option<cache::Action>,
    },
    /// Print the script that completes hipze's command line in a shell
    #[command(after_help = "Examples:
  source <(hipze completions bash)
  hipze completions fish > ~/.config/fish/completions/hipze.fish")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    // SAFETY: no other thread exists yet. A closed pipe should end this program quietly, as it does others.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    let outcome = match Arguments::parse().command {
        Command::Info => info::show(),
        Command::Run(options) => run::run(&options),
        Command::Inspect { all, file } => inspect::run(&file, all),
        Command::Compile { portable, file } => compile::run(&file, portable),
        Command::Selftest { device } => selftest::run(device.as_deref()),
        Command::Cache { action } => cache::run(action.unwrap_or(cache::Action::Show)),
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Arguments::command(), "hipze", &mut std::io::stdout());
            Ok(ExitCode::SUCCESS)
        }
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("hipze: {error:#}");
        ExitCode::FAILURE
    })
}
