//! The system packages that the tasks need.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use xshell::cmd;

use crate::project::Project;

/// A Debian package, and a program on `PATH` or an absolute path that shows that its contents are there.
pub type Package = (&'static str, &'static str);

/// Debian's suite that has Intel's current driver and ROCm 6.4.
pub const TESTING: &str = "forky";

pub const BUILD: &[Package] = &[
    ("g++", "g++"),
    ("clang-22", "clang++-22"),
    ("clang-tools-22", "clang-offload-bundler-22"),
    ("lld-22", "ld.lld-22"),
    ("llvm-22-dev", "/usr/lib/llvm-22/include/llvm-c"),
    ("libclc-22", "/usr/lib/clc/nvptx64--nvidiacl.bc"),
];

/// For a prefix that brings its own LLVM.
pub const RELEASE: &[Package] = &[
    ("patchelf", "patchelf"),
    ("libclang-rt-22-dev", "/usr/lib/llvm-22/lib/clang/22/lib"),
    ("libomp-22-dev", "/usr/lib/llvm-22/lib/libomp.so"),
];

pub const TEST: &[Package] = &[
    ("cmake", "cmake"),
    ("ninja-build", "ninja"),
    ("make", "make"),
    ("jq", "jq"),
    ("pkgconf", "pkg-config"),
    ("valgrind", "valgrind"),
    ("spirv-tools", "spirv-val"),
    ("librocprim-dev", "/usr/include/rocprim/rocprim.hpp"),
    ("hipcc", "/usr/bin/hipcc"),
    ("librocrand-dev", "/usr/include/rocrand/rocrand.h"),
    ("libze1", "/usr/lib/x86_64-linux-gnu/libze_loader.so.1"),
    INTEL_DRIVER,
    ("libze-dev", "/usr/include/level_zero/ze_api.h"),
    ("opencl-c-headers", "/usr/include/CL/cl.h"),
    ("libamdhip64-dev", "/usr/include/hip/hip_runtime_api.h"),
    ("openmpi-bin", "mpirun.openmpi"),
    ("libopenmpi-dev", "/usr/lib/x86_64-linux-gnu/openmpi/include/mpi.h"),
];

/// Debian 13 has no driver for Intel's GPUs. The tests that need it are skipped there.
const INTEL_DRIVER: Package = ("intel-opencl-icd", "ocloc");

pub fn has_intel_driver() -> bool {
    find(INTEL_DRIVER.1).is_some()
}

/// Installs the missing packages on Debian. Elsewhere, names them and fails.
pub fn ensure(project: &Project, packages: &[Package]) -> Result<()> {
    let release = std::fs::read_to_string("/etc/os-release").unwrap_or_default();
    let is_debian_13 = release.lines().any(|line| line == "VERSION_CODENAME=trixie");
    let offered = packages.iter().filter(|&&package| !is_debian_13 || package != INTEL_DRIVER);
    let missing: Vec<_> = offered.filter(|(_, proof)| find(proof).is_none()).collect();
    if missing.is_empty() {
        return Ok(());
    }
    if !release.lines().any(|line| line == "ID=debian") {
        let list: Vec<_> = missing.iter().map(|(name, proof)| format!("  {name} (for {proof})")).collect();
        bail!("install your system's version of these Debian packages, then try again:\n{}", list.join("\n"));
    }
    let names: Vec<_> = missing.iter().map(|(name, _)| *name).collect();
    eprintln!("Installing the missing system packages: {}", names.join(" "));
    let sh = &project.sh;
    let sudo = if cmd!(sh, "id -u").read()? == "0" { &["env"][..] } else { &["sudo", "env"] };
    let apt = || sh.cmd(sudo[0]).args(&sudo[1..]).args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
    apt().arg("update").run()?;
    apt().args(["install", "--yes", "--no-install-recommends"]).args(names).ignore_stdout().run()?;
    Ok(())
}

/// The address of the system's Debian mirror.
pub fn mirror(project: &Project) -> Result<String> {
    let mirrors = cmd!(project.sh, "apt-get indextargets --format '$(REPO_URI)' 'Label: Debian'").quiet().read()?;
    Ok(mirrors.lines().next().context("apt knows no Debian mirror")?.into())
}

/// An absolute path that exists, or a program on `PATH`.
pub fn find(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).map(|folder| folder.join(Path::new(name))).find(|file| file.exists())
}

/// The prefix of a conda-forge package that Debian 12 lacks. `None` without `micromamba` to install it.
pub fn conda(project: &Project, package: &str) -> Result<Option<PathBuf>> {
    let prefix = project.target.join("conda").join(package.replace('=', "-"));
    if !prefix.join("lib").exists() {
        let Some(micromamba) = find("micromamba") else { return Ok(None) };
        eprintln!("Installing conda-forge's {package} in {}", prefix.display());
        cmd!(project.sh, "{micromamba} create --yes --quiet --prefix {prefix} --channel conda-forge {package}")
            .run()?;
    }
    Ok(Some(prefix))
}
