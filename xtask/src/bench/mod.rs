//! The scoreboard: runs us and a peer in turn, and prints the ratios. The programs check their results.

mod chart;
mod compile;
pub mod gpu;
mod kernel_size;
mod kernels;
mod llama;
mod runtime;
mod startup;
mod table;

use std::{ffi::OsString, path::PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use self::table::Table;
use crate::{apps, dist, packages, project::Project};

const PACKAGES: &[packages::Package] =
    &[("opencl-c-headers", "/usr/include/CL/cl.h"), ("time", "/usr/bin/time"), ("valgrind", "valgrind")];

#[derive(Args)]
pub struct Options {
    /// How often each program runs
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Run only these parts
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// Put the tables in docs/performance.md, and draw docs/speed.svg from that
    #[arg(long, conflicts_with = "kernels")]
    record: bool,
    /// Run nothing, and take the tables from the benchmarks.md of a GPU bundle's run
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    #[command(flatten)]
    setup: apps::Setup,
    /// Time only these kernels
    kernels: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Kernels and launches, beside C with OpenMP and PoCL
    Kernels,
    /// The time to a first result
    Startup,
    /// The first launch of a kernel of ten times the size
    KernelSize,
    /// The time to build a program and its kernels, beside Debian's hipcc
    Compile,
    /// Debian's llama.cpp, which needs --model and the superuser
    Llama,
    /// The cost of calls with ten times as many objects
    Growth,
    /// The instructions of a launch, beside hand-written Level Zero
    Instructions,
}

struct Bench<'a> {
    project: &'a Project,
    folder: PathBuf,
    rounds: u16,
    /// The prefix that holds PoCL, if it can be had.
    pocl: Option<PathBuf>,
    /// The tables so far, as Markdown.
    tables: String,
}

pub fn run(project: &Project, options: &Options) -> Result<()> {
    let (sh, folder) = (&project.sh, project.sh.create_dir(project.target.join("bench"))?);
    let tables = match &options.from {
        Some(file) => sh.read_file(std::path::absolute(file)?)?,
        None => measure(project, folder.clone(), options)?,
    };
    if !options.record {
        return Ok(sh.write_file(folder.join("speed.svg"), chart::draw(&tables))?);
    }
    let page = with_tables(&sh.read_file("docs/performance.md")?, &tables)?;
    sh.write_file("docs/speed.svg", chart::draw(&page))?;
    Ok(sh.write_file("docs/performance.md", page)?)
}

fn measure(project: &Project, folder: PathBuf, options: &Options) -> Result<String> {
    packages::ensure(project, &[packages::TEST, PACKAGES].concat())?;
    dist::build(project)?;
    let pocl = packages::conda(project, "pocl-cpu=7.1")?;
    match &pocl {
        Some(prefix) => project.sh.set_var("OCL_ICD_VENDORS", prefix.join("etc/OpenCL/vendors")),
        None => eprintln!("Skipping the rows against PoCL: it comes from conda-forge, and micromamba is not on PATH."),
    }
    project.sh.set_var("HIPZE_DEVICE", "cpu");
    let mut bench = Bench { project, folder, rounds: options.rounds, pocl, tables: String::new() };
    bench.clear_caches()?;
    let all = if options.kernels.is_empty() { Part::value_variants() } else { &[Part::Kernels] };
    for part in if options.only.is_empty() { all } else { &options.only } {
        match part {
            Part::Kernels => kernels::run(&mut bench, &options.kernels),
            Part::Startup => startup::run(&mut bench),
            Part::KernelSize => kernel_size::run(&mut bench),
            Part::Compile => compile::run(&mut bench),
            Part::Llama => match &options.setup.model {
                Some(model) => {
                    let root =
                        options.setup.open(project, packages::TESTING, &options.setup.tarball(project)?, None)?;
                    llama::run(&mut bench, &root, model)
                }
                None => {
                    eprintln!("Skipping llama.cpp's rows, since no --model is given.");
                    Ok(())
                }
            },
            Part::Growth => runtime::growth(&mut bench),
            Part::Instructions => runtime::instructions(&mut bench),
        }?;
    }
    Ok(bench.tables)
}

/// The page, with each of the tables in place of the one that has its heading.
fn with_tables(page: &str, tables: &str) -> Result<String> {
    let mut blocks: Vec<_> = page.trim_end().split("\n\n").collect();
    for table in tables.trim().split("\n\n") {
        let heading = table.lines().next().unwrap_or_default();
        let place = blocks.iter_mut().find(|block| block.lines().next() == Some(heading));
        *place.with_context(|| format!("docs/performance.md has no table that starts with `{heading}`"))? = table;
    }
    Ok(blocks.join("\n\n") + "\n")
}

impl Bench<'_> {
    fn publish(&mut self, table: &Table) {
        println!("{table}");
        self.tables += &format!("{table}\n");
    }

    fn clear_caches(&self) -> Result<()> {
        for variable in ["HIPZE_CACHE_DIR", "POCL_CACHE_DIR"] {
            let cache = self.folder.join(variable.to_lowercase());
            self.project.sh.remove_path(&cache)?;
            self.project.sh.set_var(variable, cache);
        }
        Ok(())
    }

    /// The flags that link PoCL's own OpenCL loader.
    fn opencl_flags(&self) -> Option<Vec<OsString>> {
        let libraries = self.pocl.as_ref()?.join("lib");
        Some(vec![libraries.join("libOpenCL.so.1").into(), "-Xlinker".into(), "-rpath".into(), libraries.into()])
    }
}
