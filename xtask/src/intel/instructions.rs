//! Compares the current compiler's code for the benchmark kernels with its code for the same text as OpenCL C.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hipze_code_object::variant::Variant;
use xshell::cmd;

use super::driver::BUILD_FLAGS;
use super::simulated::{self, Gpu};
use crate::{dist, kernels, packages, project::Project};

#[derive(Clone, Copy, Default)]
struct Code {
    instructions: u32,
    spilled_bytes: u32,
    lanes: u32,
}

pub fn compare(project: &Project) -> Result<()> {
    packages::ensure(project, packages::TEST)?;
    dist::build(project)?;
    [false, true].into_iter().try_for_each(|keeps_loops| compare_with(project, keeps_loops))
}

/// With `keeps_loops`, no compiler unrolls any.
fn compare_with(project: &Project, keeps_loops: bool) -> Result<()> {
    let (title, define) =
        if keeps_loops { ("no loop unrolled", "-DKEEP_LOOPS") } else { ("as written", "-DAS_WRITTEN") };
    let (sh, hipcc, folder) = (&project.sh, project.hipcc(), project.target.join("intel-instructions").join(title));
    sh.remove_path(&folder)?;
    let program = sh.create_dir(&folder)?.join("kernels");
    cmd!(sh, "{hipcc} -O3 -Xarch_host -O0 {define} benches/kernels/hip.hip -o {program}").run()?;
    // The benchmark launches all kernels that use warps with blocks of one row.
    let kernels = kernels::adapt(project, kernels::of_programs(project, &[program], Variant::usual)?)?;
    let flags = BUILD_FLAGS.to_str()?;
    let for_text = format!("{flags} -cl-std=CL3.0 {define} -I{}", project.root.join("benches/kernels").display());

    for gpu in simulated::of_current(&simulated::unpack_current(project)?).iter().filter(|gpu| gpu.product != "dg2") {
        let [ours, theirs] = ["hip", "opencl"].map(|side| folder.join(format!("{side}.{}", gpu.product)));
        kernels::in_parallel(&kernels, |kernel| {
            build(gpu, &kernel.spirv, &["-spirv_input", "-options", flags], &ours, keeps_loops)
        })?;
        build(gpu, &project.root.join("benches/kernels/kernels.h"), &["-options", &for_text], &theirs, keeps_loops)?;
        print_table(
            &format!("{}, {title}", gpu.product),
            &read_dumps(project, &ours)?,
            &read_dumps(project, &theirs)?,
        )?;
    }
    Ok(())
}

pub fn build(gpu: &Gpu, input: &Path, arguments: &[&str], dumps: &Path, keeps_loops: bool) -> Result<()> {
    let mut command = gpu.ocloc()?;
    command.envs(keeps_loops.then_some(("IGC_DisableLoopUnroll", "1")));
    command.args(["compile", "-q", "-device", gpu.product, "-file"]).arg(input).arg("-out_dir").arg(dumps);
    let output = command.args(arguments).env("IGC_ShaderDumpEnable", "1").env("IGC_DumpToCustomDir", dumps).output()?;
    ensure!(output.status.success(), "{}: {}", input.display(), String::from_utf8_lossy(&output.stdout));
    Ok(())
}

fn print_table(title: &str, ours: &BTreeMap<String, Code>, theirs: &BTreeMap<String, Code>) -> Result<()> {
    println!("\n| Instructions for {title} | hipze | OpenCL C | Ratio | Lanes | Spilled bytes |");
    println!("|---|---|---|---|---|---|");
    // The compiler adds a kernel of its own to some modules.
    for (name, peer) in theirs.iter().filter(|(name, _)| !name.starts_with("Intel_")) {
        let mangled = format!("_Z{}{name}", name.len());
        let (_, own) = ours.iter().find(|(own, _)| own.starts_with(&mangled)).with_context(|| format!("no {name}"))?;
        println!(
            "| {name} | {} | {} | {:.2} | {} and {} | {} and {} |",
            own.instructions,
            peer.instructions,
            f64::from(own.instructions) / f64::from(peer.instructions),
            own.lanes,
            peer.lanes,
            own.spilled_bytes,
            peer.spilled_bytes
        );
    }
    Ok(())
}

/// A kernel may be built more than once; the last build is the one that is kept.
fn read_dumps(project: &Project, folder: &Path) -> Result<BTreeMap<String, Code>> {
    let mut paths = project.sh.read_dir(folder)?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "asm"));
    paths.sort_by_key(|path| path.metadata().and_then(|metadata| metadata.modified()).ok());
    let read = |path: &PathBuf| {
        let text = project.sh.read_file(path)?;
        let field = |name: &str| text.lines().find_map(|line| line.strip_prefix(name)).map(str::trim);
        let number = |name| field(name).and_then(|value| value.parse().ok());
        let lanes =
            path.to_string_lossy().rsplit_once("simd").and_then(|(_, rest)| rest.split('_').next()?.parse().ok());
        let code = Code {
            instructions: number("//.instCount").context("a dump has no instruction count")?,
            spilled_bytes: number("//.spill size").unwrap_or(0),
            lanes: lanes.unwrap_or(0),
        };
        Ok((field("//.kernel").context("a dump names no kernel")?.to_owned(), code))
    };
    paths.iter().map(read).collect()
}
