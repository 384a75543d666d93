//! Runs Debian's builds of AMD's libraries, and of applications on them, and prints the table for the manual.

mod cupy;
mod ggml;
mod gtest;
mod programs;
pub mod root;
mod suites;
mod tally;

use std::{path::PathBuf, time::Duration};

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
    /// The root for Debian testing's packages, with hipze in it.
    pub fn open<'a>(&self, project: &'a Project) -> Result<Root<'a>> {
        let tarball = self.tarball(project)?;
        let root = Root::open(project, packages::TESTING, self.path(project), None)?;
        root.install_hipze(&tarball)?;
        Ok(root)
    }

    fn path(&self, project: &Project) -> PathBuf {
        self.root.clone().unwrap_or_else(|| project.target.join("apps"))
    }

    /// Also installs what making a root needs.
    fn tarball(&self, project: &Project) -> Result<PathBuf> {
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

/// A line of the table.
struct Row {
    software: String,
    command: String,
    result: String,
    has_passed: bool,
}

impl Options {
    fn sample<T>(&self, cases: Vec<T>) -> Vec<T> {
        self.sample_of(self.cases, cases)
    }

    /// The same cases for the same seed, in their own order.
    fn sample_of<T>(&self, count: usize, cases: Vec<T>) -> Vec<T> {
        let mut chosen = fastrand::Rng::with_seed(self.seed).choose_multiple(cases.into_iter().enumerate(), count);
        chosen.sort_by_key(|(index, _)| *index);
        chosen.into_iter().map(|(_, case)| case).collect()
    }

    fn time_limit(&self) -> Duration {
        Duration::from_secs(self.timeout)
    }
}

pub fn run(project: &Project, options: &Options) -> Result<()> {
    let (path, tarball) = (options.setup.path(project), options.setup.tarball(project)?);
    let (arch, mut failures) = (options.arch.as_deref(), Vec::new());
    println!("| Software | Command | Device | Result |\n|---|---|---|---|");
    for &app in if options.apps.is_empty() { App::value_variants() } else { &options.apps } {
        let root = match app {
            App::Cupy => Root::open(project, cupy::SUITE, path.with_added_extension(cupy::SUITE), arch)?,
            _ => Root::open(project, packages::TESTING, path.clone(), arch)?,
        };
        root.install_hipze(&tarball)?;
        let device = root.device()? + &arch.map(|arch| format!(" as {arch}")).unwrap_or_default();
        let rows = match app {
            App::Rocblas => vec![suites::rocblas(&root, options)?],
            App::Rocsolver => vec![suites::rocsolver(&root, options)?],
            App::Rocsparse => vec![suites::rocsparse(&root, options)?],
            App::Rocfft => vec![suites::rocfft(&root, options)?],
            App::Rocprim => vec![suites::of_algorithms(&root, options, "rocPRIM")?],
            App::Hipcub => vec![suites::of_algorithms(&root, options, "hipCUB")?],
            App::Rocthrust => vec![suites::rocthrust(&root, options)?],
            App::Ggml => vec![ggml::operations(&root, options)?],
            App::Llama => ggml::perplexities(&root, options)?,
            App::Hashcat => vec![programs::hashcat(&root)?],
            App::Openmm => vec![programs::openmm(&root)?],
            App::Cupy => vec![cupy::compare(project, &root)?],
        };
        for Row { software, command, result, has_passed } in rows {
            println!("| {software} | {command} | {device} | {result} |");
            failures.extend((!has_passed).then(|| format!("{software}, whose log is in {}", root.work().display())));
        }
    }
    ensure!(failures.is_empty(), "these rows fall short:\n{}", failures.join("\n"));
    Ok(())
}
