//! Checks that the current driver gets a matrix product for its XMX units, but not before their check has passed.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hipze_code_object::variant::Variant;
use hipze_compiler_client::compiler::Job;
use xshell::cmd;

use super::{driver::BUILD_FLAGS, instructions, simulated::Gpu};
use crate::{kernels, project::Project};

pub fn check(project: &Project, gpus: &[Gpu]) -> Result<()> {
    let (sh, hipcc, folder) = (&project.sh, project.hipcc(), project.target.join("intel-matrices"));
    sh.remove_path(&folder)?;
    sh.create_dir(&folder)?;
    let with_xmx = |source: &str, name: &str| {
        let program = folder.join(name);
        cmd!(sh, "{hipcc} -O3 -Xarch_host -O0 --offload-arch=gfx1100 {source} -o {program}").run()?;
        let spirv = program.with_extension("spv");
        let all = kernels::of_programs(project, &[program], Variant::usual)?;
        fs::copy(&all.iter().find(|kernel| kernel.name.contains(name)).context("a kernel is missing")?.spirv, &spirv)?;
        for job in [Job::UseXmx, Job::Adapt] {
            fs::write(&spirv, kernels::compile(&kernels::compiler(project), &job, &spirv)?)?;
        }
        anyhow::Ok(spirv)
    };
    // Each product takes two instructions.
    let built = [
        ("product", with_xmx("benches/matrices/product.hip", "product")?, 32),
        ("one_tile", with_xmx("xtask/src/intel/tile.hip", "one_tile")?, 2),
    ];

    let target = &project.target;
    kernels::in_parallel(gpus, |gpu| {
        // Alchemist's units have 8 lanes.
        let (has_xmx, dumps) = (gpu.product != "dg2", folder.join(gpu.product));
        for (name, spirv, count) in built.iter().filter(|_| has_xmx) {
            let dumps = dumps.with_extension(name);
            instructions::build(gpu, spirv, &["-spirv_input", "-options", BUILD_FLAGS.to_str()?], &dumps, false)?;
            ensure!(count_dpas(&dumps, name)? == *count, "{gpu} has other code, in {}", dumps.display());
        }
        // Nothing runs here, so no check can pass.
        let mut command = super::command(target, &folder.join("one_tile"), gpu);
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
    counts.max().with_context(|| format!("{} has no assembly of {kernel}", dumps.display()))
}
