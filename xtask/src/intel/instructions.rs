//! Compares Intel's code for the benchmark kernels with its code for the same text as OpenCL C.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use hipze_code_object::variant::Variant;
use xshell::cmd;

use super::driver::BUILD_FLAGS;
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
    let (sh, hipcc, folder) = (&project.sh, project.hipcc(), project.target.join("intel-instructions"));
    sh.remove_path(&folder)?;
    let (program, flags) = (sh.create_dir(&folder)?.join("kernels"), BUILD_FLAGS.to_str()?);
    cmd!(sh, "{hipcc} -O3 benches/kernels/hip.hip -o {program}").run()?;
    let build = |side: &str, input: &Path, arguments: &[&str]| {
        let command = cmd!(sh, "ocloc compile -q -device pvc -out_dir {folder} -file {input} {arguments...}");
        command
            .env("IGC_ShaderDumpEnable", "1")
            .env("IGC_DumpToCustomDir", folder.join(side))
            .quiet()
            .ignore_stderr()
            .run()
    };
    // The benchmark launches all kernels that use warps with blocks of one row.
    for kernel in kernels::adapt(project, kernels::of_programs(project, &[program], Variant::usual)?)? {
        build("hip", &kernel.spirv, &["-spirv_input", "-options", flags])?;
    }
    // This release of the compiler cannot read its own header for pvc at any later version of the language.
    let options = format!("{flags} -cl-std=CL1.2 -Ibenches/kernels");
    build("opencl", Path::new("benches/kernels/kernels.h"), &["-options", &options])?;

    let (ours, theirs) = (read_dumps(project, &folder.join("hip"))?, read_dumps(project, &folder.join("opencl"))?);
    println!(
        "\n| Instructions for pvc | hipze | OpenCL C | Ratio | Lanes | Spilled bytes |\n|---|---|---|---|---|---|"
    );
    for (name, peer) in &theirs {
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
    let read = |path: &std::path::PathBuf| {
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
