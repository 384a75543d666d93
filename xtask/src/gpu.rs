//! Packs the tests and benchmarks for a machine with an NVIDIA GPU, which needs neither Rust nor clang.

use std::path::Path;

use anyhow::Result;
use xshell::cmd;

use crate::{
    bench::gpu::MATRIX_TARGETS,
    cmake, dist, packages,
    project::{Project, built_program},
};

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
    let build = cmd!(sh, "cargo test --release --workspace --exclude xtask --test driver --no-run");
    let (program, private) = (built_program(build, "driver")?, target.join("dist/lib/hipze"));
    cmd!(sh, "{program} --quiet kernels::").run()?;
    dist::copy(&program, &private.join("driver-tests"))?;
    dist::mirror(&program.with_file_name("spirv"), &private.join("spirv"))?;

    let [calls, kernels, patterns] =
        ["calls/overhead", "kernels/hip", "patterns/patterns"].map(|name| stage.join("benches").join(name));
    for program in [&calls, &kernels, &patterns] {
        cmd!(sh, "{hipcc} -O3 -pthread {program}.hip -o {program}.hipze").run()?;
    }
    cmd!(sh, "{hipcc} -O3 -pthread --offload-arch=gfx90a {kernels}.hip -o {kernels}.hipze64").run()?;
    for (target, ending) in [("gfx1030", "amd"), ("gfx90a", "amd64")] {
        cmd!(sh, "/usr/bin/hipcc -O3 -std=c++17 -w --offload-arch={target} {kernels}.hip -o {kernels}.{ending}")
            .run()?;
    }
    let product = stage.join("benches/matrices/product");
    for target in MATRIX_TARGETS {
        cmd!(sh, "{hipcc} -O3 --offload-arch={target} {product}.hip -o {product}.{target}").run()?;
    }
    dist::copy(&std::env::current_exe()?, &stage.join("xtask"))?;

    let programs = cmd!(sh, "find {stage} -type f -executable").read()?;
    let is_elf = |path: &&str| std::fs::read(path).is_ok_and(|bytes| bytes.starts_with(b"\x7fELF"));
    let programs: Vec<&str> = programs.lines().filter(is_elf).collect();
    cmd!(sh, "strip {programs...}").quiet().run()?;
    let archive = bundle.join("hipze.tar.xz");
    cmd!(sh, "tar --create --xz --file {archive} --directory {stage} .").env("XZ_OPT", "-1 -T0").run()?;
    dist::copy(&project.root.join("xtask/gpu-run.sh"), &bundle.join("run.sh"))?;
    download_llvm(project, &bundle)?;
    eprintln!("\nCopy {} to the GPU's machine, and run its run.sh there.", bundle.display());
    Ok(())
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
