//! `cargo xtask`: builds, tests and measures hipze.

mod api_table;
mod api_tests;
mod apps;
mod bench;
mod cmake;
mod demo;
mod dist;
mod fuzz;
mod gpu;
mod gpu_ptx;
mod headers;
mod intel;
mod interface;
mod kernels;
mod libraries;
mod licences;
mod llvm;
mod packages;
mod project;
mod python;
mod release;
mod test;
mod toolchain;

use anyhow::Result;
use clap::Parser;

use crate::project::Project;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install the system packages that building and testing need
    Setup,
    /// Build the relocatable prefix target/dist, which uses the system's LLVM
    Dist,
    /// Build hipze and copy it to a prefix, with clang, LLVM and the linker
    Install {
        #[arg(long, value_name = "DIR")]
        prefix: std::path::PathBuf,
    },
    /// Build a relocatable tarball and a Debian package in target/package
    Package,
    /// Rewrite docs/api.md from the built runtime
    ApiTable,
    /// Add new symbols, layouts, flags and files to those that may never disappear
    Interface,
    /// Build hipze, then compile and run a few samples
    Demo,
    /// Run AMD's libraries and applications on them in a Debian root, and print the results
    Apps(apps::Options),
    /// Measure hipze beside its peers on the CPU, and draw the chart
    Bench(bench::Options),
    #[command(hide = true)]
    BenchGpu(bench::gpu::Options),
    /// Feed damaged input to the readers of device code, guided by coverage
    Fuzz {
        /// How long each reader runs
        #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..1_000_000))]
        minutes: u32,
        /// Run only these readers
        readers: Vec<fuzz::Reader>,
    },
    /// Pack the tests and benchmarks in target/gpu-bundle, for a machine with an NVIDIA GPU
    GpuBundle,
    /// Count the instructions that Intel's compiler makes of the benchmark kernels, beside OpenCL C
    IntelInstructions,
    /// Build each kernel of these programs with Intel's current driver, whose simulated GPUs take turns
    IntelKernels {
        #[arg(required = true)]
        programs: Vec<std::path::PathBuf>,
    },
    #[command(hide = true)]
    IntelBuild { files: Vec<std::path::PathBuf> },
    /// Build hipze and run the whole test suite
    Test {
        /// Run only these parts
        parts: Vec<test::Part>,
    },
}

fn main() -> Result<()> {
    let task = Task::parse();
    let project = Project::open()?;
    match task {
        Task::Setup => packages::ensure(&project, &[packages::BUILD, packages::RELEASE, packages::TEST].concat()),
        Task::Dist => dist::build(&project),
        Task::Install { prefix } => {
            dist::build(&project).and_then(|()| release::install(&project, &std::path::absolute(prefix)?))
        }
        Task::Package => dist::build(&project).and_then(|()| release::package(&project).map(drop)),
        Task::Apps(options) => apps::run(&project, &options),
        Task::Bench(options) => bench::run(&project, &options),
        Task::BenchGpu(options) => bench::gpu::run(&options),
        Task::Fuzz { minutes, readers } => fuzz::run(&project, &readers, minutes),
        Task::GpuBundle => gpu::bundle(&project),
        Task::IntelInstructions => intel::compare(&project),
        Task::IntelKernels { programs } => intel::build_programs(&project, &programs),
        Task::IntelBuild { files } => intel::build_here(&files),
        Task::ApiTable => api_table::write(&project),
        Task::Interface => dist::build(&project).and_then(|()| interface::record(&project)),
        Task::Demo => demo::run(&project),
        Task::Test { parts } => test::run(&project, &parts),
    }
}
