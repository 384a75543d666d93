//! Runs Debian's builds of AMD's libraries, and of applications on them, and prints the table for the manual.

mod cupy;
mod ggml;
mod gtest;
mod programs;
pub mod root;
mod suites;
mod tally;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use self::root::Root;
use crate::{dist, packages, project::Project, release};

#[derive(Args)]
pub struct Options {
    /// Run only these
    apps: Vec<App>,
    #[command(flatten)]
    setup: Setup,
    /// The architecture whose machine code runs, such as gfx90a [default: that of `HIPZE_ARCH`, or gfx1030]
    #[arg(long, value_name = "GFX")]
    arch: Option<String>,
    /// The size of each suite's sample
    #[arg(long, default_value_t = 300)]
    cases: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The seconds that one case may take, with the compilation of its kernels
    #[arg(long, default_value_t = 600)]
    timeout: u64,
}

#[derive(Args)]
pub struct Setup {
    /// The Debian root, which is made if it is not there. CuPy's is beside it, with `.trixie` after the name [default: target/apps]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// hipze's tarball [default: a new one of this checkout]
    #[arg(long, value_name = "FILE")]
    tarball: Option<PathBuf>,
    /// A language model as an f16 GGUF file, for llama.cpp
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
}

impl Setup {
    /// The root for a suite's packages, with hipze in it.
    pub fn open<'a>(
        &self,
        project: &'a Project,
        suite: &str,
        tarball: &Path,
        arch: Option<&'a str>,
    ) -> Result<Root<'a>> {
        let mut path = self.root.clone().unwrap_or_else(|| project.target.join("apps"));
        if suite != packages::TESTING {
            path.add_extension(suite);
        }
        let root = Root::open(project, suite, path, arch)?;
        root.install_hipze(tarball)?;
        Ok(root)
    }

    /// Also installs what making a root needs.
    pub fn tarball(&self, project: &Project) -> Result<PathBuf> {
        packages::ensure(project, &[packages::RELEASE, root::PACKAGES].concat())?;
        match &self.tarball {
            Some(file) => Ok(std::path::absolute(file)?),
            None => dist::build(project).and_then(|()| release::package(project)).map(|[tarball, _]| tarball),
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum App {
    Rocblas,
    Rocsolver,
    Rocsparse,
    Rocfft,
    Rocprim,
    Hipcub,
    Rocthrust,
    Ggml,
    Llama,
    Hashcat,
    Openmm,
    Cupy,
}

impl App {
    fn suite(self) -> &'static str {
        if self == Self::Cupy { cupy::SUITE } else { packages::TESTING }
    }

    fn run(self, project: &Project, root: &Root, options: &Options) -> Result<Vec<Row>> {
        Ok(match self {
            Self::Rocblas => vec![suites::rocblas(root, options)?],
            Self::Rocsolver => vec![suites::rocsolver(root, options)?],
            Self::Rocsparse => vec![suites::rocsparse(root, options)?],
            Self::Rocfft => vec![suites::rocfft(root, options)?],
            Self::Rocprim => vec![suites::of_algorithms(root, options, "rocPRIM")?],
            Self::Hipcub => vec![suites::of_algorithms(root, options, "hipCUB")?],
            Self::Rocthrust => vec![suites::rocthrust(root, options)?],
            Self::Ggml => vec![ggml::operations(root, options)?],
            Self::Llama => ggml::perplexities(root, options)?,
            Self::Hashcat => vec![programs::hashcat(root)?],
            Self::Openmm => vec![programs::openmm(root)?],
            Self::Cupy => vec![cupy::compare(project, root)?],
        })
    }
}

/// A line of the table.
struct Row {
    software: String,
    command: String,
    result: String,
    has_passed: bool,
}

impl Options {
    /// The same cases for the same seed, in their own order.
    fn sample<T>(&self, cases: Vec<T>) -> Vec<T> {
        let mut chosen = fastrand::Rng::with_seed(self.seed).choose_multiple(cases.into_iter().enumerate(), self.cases);
        chosen.sort_by_key(|(index, _)| *index);
        chosen.into_iter().map(|(_, case)| case).collect()
    }

    fn time_limit(&self) -> Duration {
        Duration::from_secs(self.timeout)
    }
}

pub fn run(project: &Project, options: &Options) -> Result<()> {
    let tarball = options.setup.tarball(project)?;
    let (arch, mut failures) = (options.arch.as_deref(), Vec::new());
    println!("| Software | Command | Device | Result |\n|---|---|---|---|");
    let apps = if options.apps.is_empty() { App::value_variants() } else { &options.apps };
    for apps in apps.chunk_by(|left, right| left.suite() == right.suite()) {
        let root = options.setup.open(project, apps[0].suite(), &tarball, arch)?;
        let device = root.device()? + &arch.map(|arch| format!(" as {arch}")).unwrap_or_default();
        for app in apps {
            for Row { software, command, result, has_passed } in app.run(project, &root, options)? {
                println!("| {software} | {command} | {device} | {result} |");
                failures
                    .extend((!has_passed).then(|| format!("{software}, whose log is in {}", root.work().display())));
            }
        }
    }
    ensure!(failures.is_empty(), "these rows fall short:\n{}", failures.join("\n"));
    Ok(())
}
