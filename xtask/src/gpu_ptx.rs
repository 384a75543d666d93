//! Assembles the PTX of every kernel with NVIDIA's `ptxas`, which needs no GPU.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use hipze_compiler_client::compiler::Job;
use xshell::cmd;

use crate::{kernels, packages, project::Project};

const PACKAGE: &str = "nvidia-cuda-nvcc-cu12==12.9.86";
/// The oldest compute capability that the driver takes, and Hopper's.
const TARGETS: [u32; 2] = [70, 90];

pub fn check(project: &Project) -> Result<()> {
    let (ptxas, compiler, kernels) = (ptxas(project)?, kernels::compiler(project), kernels::of_suite(project)?);
    // The samples stand for the suite on the oldest target.
    let is_sample = |kernel: &kernels::Kernel| kernel.program.starts_with(project.target.join("cmake/samples"));
    let pairs = kernels.iter().flat_map(|kernel| TARGETS.map(|sm| (kernel, sm)));
    let jobs: Vec<_> = pairs.filter(|&(kernel, sm)| sm != TARGETS[0] || is_sample(kernel)).collect();
    kernels::in_parallel(&jobs, |&(kernel, sm)| {
        let path = kernel.spirv.with_extension(format!("{sm}.ptx"));
        let ptx = kernels::compile(&compiler, &Job::Ptx { sm, long_axis: None }, &kernel.spirv)
            .with_context(|| kernel.to_string())?;
        std::fs::write(&path, ptx)?;
        let mut assemble = Command::new(&ptxas);
        let output = assemble.arg(format!("--gpu-name=sm_{sm}")).args(["-O1", "-o", "/dev/null"]).arg(path).output()?;
        ensure!(output.status.success(), "{kernel}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    })?;
    eprintln!("ptxas assembled {} kernels.", kernels.len());
    Ok(())
}

fn ptxas(project: &Project) -> Result<PathBuf> {
    let folder = project.target.join("ptxas");
    let program = folder.join("nvidia/cuda_nvcc/bin/ptxas");
    if !program.exists() {
        packages::ensure(project, &[("python3-pip", "pip3")])?;
        eprintln!("Installing NVIDIA's {PACKAGE} in {}", folder.display());
        cmd!(project.sh, "pip3 install --quiet --root-user-action=ignore --no-deps --upgrade --only-binary=:all: --target {folder} {PACKAGE}")
            .run()?;
    }
    Ok(program)
}
