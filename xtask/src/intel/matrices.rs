//! Checks that the current driver gets a matrix product for its XMX units, but not before their check has passed.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use hipze_code_object::variant::Variant;
use hipze_compiler_client::compiler::Job;
use xshell::cmd;

use super::{driver::BUILD_FLAGS, instructions, simulated::Gpu};
use crate::{kernels, project::Project};

pub fn check(project: &Project, gpus: &[Gpu]) -> Result<()> {
    let (sh, hipcc, folder) = (&project.sh, project.hipcc(), project.target.join("intel-matrices"));
    sh.remove_path(&folder)?;
    let program = sh.create_dir(&folder)?.join("product");
    cmd!(sh, "{hipcc} -O3 -Xarch_host -O0 --offload-arch=gfx1100 benches/matrices/product.hip -o {program}").run()?;
    let mut found = kernels::of_programs(project, &[program], Variant::usual)?;
    found.retain(|kernel| kernel.name.contains("product"));
    let spirv = folder.join("product.spv");
    fs::copy(&found[0].spirv, &spirv)?;
    for job in [Job::UseXmx, Job::Adapt] {
        fs::write(&spirv, kernels::compile(&kernels::compiler(project), &job, &spirv)?)?;
    }
    let probe = folder.join("probe");
    cmd!(sh, "{hipcc} -O3 --offload-arch=gfx1100 xtask/src/intel/tile.hip -o {probe}").run()?;

    let target = &project.target;
    kernels::in_parallel(gpus, |gpu| {
        // Alchemist's units have 8 lanes.
        let (has_xmx, dumps) = (gpu.product != "dg2", folder.join(gpu.product));
        if has_xmx {
            instructions::build(gpu, &spirv, &["-spirv_input", "-options", BUILD_FLAGS.to_str()?], &dumps, false)?;
            // Two for each of its 16 products.
            ensure!(count_dpas(&dumps, "product")? == 32, "{gpu} has other code, in {}", dumps.display());
        }
        // Nothing runs here, so no check can pass.
        let mut command = super::command(target, &probe, gpu);
        let output = command.env("IGC_ShaderDumpEnable", "1").env("IGC_DumpToCustomDir", &dumps).output()?;
        let log = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success() && log.contains("is not used") == has_xmx, "{gpu}: {}\n{log}", output.status);
        ensure!(count_dpas(&dumps, "one_tile")? == 0, "{gpu} uses XMX without a check");
        ensure!(!has_xmx || count_dpas(&dumps, "matrix_check")? > 0, "{gpu} does not build the check:\n{log}");
        Ok(())
    })?;
    eprintln!("A matrix product has dpas, which is not used unchecked.");
    Ok(())
}

/// The most in any build of a kernel. There must be one.
fn count_dpas(dumps: &Path, kernel: &str) -> Result<usize> {
    let paths = fs::read_dir(dumps)?.flatten().map(|entry| entry.path());
    let texts = paths.filter(|path| path.extension().is_some_and(|it| it == "asm")).flat_map(fs::read_to_string);
    let of_kernel =
        texts.filter(|text| text.lines().any(|line| line.starts_with("//.kernel") && line.contains(kernel)));
    let counts = of_kernel.map(|text| text.lines().filter(|line| line.trim_start().starts_with("dpas")).count());
    counts.max().ok_or_else(|| anyhow::anyhow!("{} has no assembly of {kernel}", dumps.display()))
}
