//! The scoreboard: runs us and a peer in turn on the CPU, and prints the ratios. The programs check their results.

mod kernels;
mod ratio;
mod startup;

use std::{ffi::OsString, path::PathBuf};

use anyhow::Result;

use crate::{dist, packages, project::Project};

const PACKAGES: &[packages::Package] = &[("opencl-c-headers", "/usr/include/CL/cl.h"), ("time", "/usr/bin/time")];

struct Bench<'a> {
    project: &'a Project,
    folder: PathBuf,
    /// The prefix that holds PoCL, if it can be had.
    pocl: Option<PathBuf>,
}

/// With names, runs only those kernels.
pub fn run(project: &Project, rounds: usize, names: &[String]) -> Result<()> {
    packages::ensure(project, &[packages::TEST, PACKAGES].concat())?;
    dist::build(project)?;
    let (sh, folder) = (&project.sh, project.sh.create_dir(project.target.join("bench"))?);
    let pocl = packages::conda(project, "pocl-cpu=7.1")?;
    match &pocl {
        Some(prefix) => sh.set_var("OCL_ICD_VENDORS", prefix.join("etc/OpenCL/vendors")),
        None => eprintln!("Skipping the rows against PoCL: it comes from conda-forge, and micromamba is not on PATH."),
    }
    sh.set_var("HIPZE_DEVICE", "cpu");
    let bench = Bench { project, folder, pocl };
    bench.clear_caches()?;
    kernels::run(&bench, rounds, names)?;
    if names.is_empty() { startup::run(&bench) } else { Ok(()) }
}

impl Bench<'_> {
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
