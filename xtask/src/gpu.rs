//! Packs the tests and benchmarks for a machine with an NVIDIA GPU, which needs neither Rust nor clang.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::cmd;

use crate::{cmake, dist, packages, project::Project};

/// What the compiler needs beyond a usual Linux system.
const LLVM_PACKAGES: [&str; 2] = ["libllvm22", "libz3-4"];

pub fn bundle(project: &Project) -> Result<()> {
    packages::ensure(project, &[packages::TEST, &[("xz-utils", "xz")]].concat())?;
    dist::build(project)?;
    let (sh, hipcc) = (&project.sh, project.hipcc());
    let (bundle, stage) = (sh.create_dir(project.target.join("gpu-bundle"))?, project.target.join("gpu-stage"));
    sh.remove_path(&stage)?;
    let (target, tests) = (sh.create_dir(stage.join("target"))?, sh.create_dir(stage.join("target/cmake"))?);
    sh.write_file(stage.join("checkout"), project.root.as_os_str().as_encoded_bytes())?;

    let prefix = &project.dist;
    cmd!(sh, "cp -a {prefix} {target}").run()?;
    cmd!(sh, "cp -a benches hip_tests samples {stage}").run()?;
    for name in ["samples", "hip_tests"] {
        let folder = cmake::build(project, name)?;
        cmd!(sh, "cp -a {folder} {tests}").run()?;
    }
    cmd!(sh, "find {tests} -name CMakeFiles -prune -exec rm -r '{}' +").run()?;

    // The driver's tests look for it beside themselves. A run here assembles their kernels.
    let (program, private) = (driver_tests(project)?, target.join("dist/lib/hipze"));
    cmd!(sh, "{program} --quiet kernels::").run()?;
    dist::copy(&program, &private.join("driver-tests"))?;
    dist::mirror(&program.with_file_name("spirv"), &private.join("spirv"))?;

    for folder in ["gpu", "kernels"] {
        let sources = sh.read_dir(stage.join("benches").join(folder)).unwrap_or_default();
        for source in sources.iter().filter(|path| path.extension().is_some_and(|extension| extension == "hip")) {
            let program = source.with_extension("hipze");
            cmd!(sh, "{hipcc} -O3 -pthread {source} -o {program}").run()?;
        }
    }

    let programs = cmd!(sh, "find {stage} -type f -executable").read()?;
    let is_elf = |path: &&str| std::fs::read(path).is_ok_and(|bytes| bytes.starts_with(b"\x7fELF"));
    let programs: Vec<&str> = programs.lines().filter(is_elf).collect();
    cmd!(sh, "strip {programs...}").quiet().run()?;
    let archive = bundle.join("hipze.tar.xz");
    cmd!(sh, "tar --create --xz --file {archive} --directory {stage} .").env("XZ_OPT", "-1 -T0").run()?;
    dist::copy(&project.root.join("benches/gpu/run.sh"), &bundle.join("run.sh"))?;
    download_llvm(project, &bundle)?;
    eprintln!("\nCopy {} to the GPU's machine, and run its run.sh there.", bundle.display());
    Ok(())
}

fn driver_tests(project: &Project) -> Result<PathBuf> {
    let build = cmd!(project.sh, "cargo test --release --workspace --exclude xtask --test driver --no-run");
    let messages = build.args(["--message-format", "json-render-diagnostics"]).read()?;
    let executable = |line: &str| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        (message["target"]["name"] == "driver").then(|| message["executable"].as_str().map(PathBuf::from))?
    };
    messages.lines().find_map(executable).context("Cargo did not build the driver's tests")
}

fn download_llvm(project: &Project, bundle: &Path) -> Result<()> {
    let sh = &project.sh;
    let _inside = sh.push_dir(bundle);
    for package in LLVM_PACKAGES {
        let version = cmd!(sh, "dpkg-query --show --showformat").args(["${Version}", package]).read()?;
        cmd!(sh, "apt-get download --quiet=2 {package}={version}").run()?;
    }
    Ok(())
}
