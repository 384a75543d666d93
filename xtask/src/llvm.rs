//! Copies clang, LLVM and the linker from the installed Debian packages into a prefix, so that it needs none of them.
//!
//! They go in `lib/hipze/llvm`, laid out as in LLVM's own prefix, where clang finds its headers and tools by itself. No
//! run path of a user's program leads there.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use hipze_system::install;
use xshell::cmd;

use crate::{dist, packages, project::Project};

const SYSTEM_PREFIX: &str = "/usr/lib/llvm-22";
/// What clang runs for `hipcc`. The bundler runs `llvm-objcopy`, `--emit-static-lib` needs `llvm-ar`, and `-flto` the plugin.
const TOOLS: [&str; 6] =
    ["bin/clang", "bin/clang-offload-bundler", "bin/llvm-objcopy", "bin/ld.lld", "bin/llvm-ar", "lib/LLVMgold.so"];
/// What `-fopenmp` links against. Programs load a copy in the prefix's own `lib`, where their run path leads.
const OPENMP: &str = "lib/libomp.so";
/// Clang's headers, and the runtimes of its sanitizers and profilers.
const RESOURCES: &str = "lib/clang/22";
/// The owners of [`RESOURCES`], and of the maths inside `hipze-compile`.
const OTHER_PACKAGES: [&str; 4] = ["libclang-common-22-dev", "libclang-rt-22-dev", "libomp-22-dev", "libclc-22"];
/// This must match the system's dynamic linker, so it stays behind.
const GLIBC: &str = "libc6";

/// Whether hipze is built with an LLVM that came as Debian packages, which tell its licences.
pub fn is_packaged(project: &Project) -> bool {
    let is_used = std::env::var_os("LLVM_SYS_221_PREFIX").is_none_or(|prefix| Path::new(&prefix) == SYSTEM_PREFIX);
    is_used && owners(project, [&Path::new(SYSTEM_PREFIX).join(TOOLS[0])]).is_ok()
}

pub fn folder(prefix: &Path) -> PathBuf {
    prefix.join("lib/hipze").join(install::LLVM)
}

pub fn install(project: &Project, prefix: &Path) -> Result<()> {
    packages::ensure(project, packages::RELEASE)?;
    let (sh, system, folder) = (&project.sh, Path::new(SYSTEM_PREFIX), folder(prefix));
    // Each file's place in the folder, and where it is now.
    let mut files = BTreeMap::new();
    for name in TOOLS.into_iter().chain([OPENMP]) {
        let file = system.join(name).canonicalize().with_context(|| format!("{SYSTEM_PREFIX} lacks {name}"))?;
        files.extend(libraries(project, &file)?);
        files.insert(name.to_owned(), file);
    }
    let owners = owners(project, files.values())?;
    files.retain(|_, file| owners[file] != GLIBC);
    for (name, file) in &files {
        dist::copy(file, &folder.join(name))?;
    }
    dist::copy(&files[OPENMP], &prefix.join(format!("{OPENMP}.5")))?;
    // Unlike the RUNPATH that these come with, an RPATH also serves the libraries below, and precedes LD_LIBRARY_PATH.
    let is_llvm = |name: &&String| TOOLS.contains(&name.as_str()) || name.ends_with(".so.22.1");
    for file in files.keys().filter(is_llvm).map(|name| folder.join(name)) {
        cmd!(sh, "patchelf --force-rpath --set-rpath '$ORIGIN/../lib' {file}").quiet().run()?;
    }
    dist::mirror(&system.join(RESOURCES), &folder.join(RESOURCES))?;
    cmd!(sh, "find {folder}/{RESOURCES} -name '*-i386.*' -delete").quiet().run()?;

    let names = files.values().map(|file| owners[file].as_str()).chain(OTHER_PACKAGES).collect();
    copy_licences(project, &names, &prefix.join("share/doc/hipze/licences"))
}

/// The libraries that the dynamic linker loads for a file, each as `lib/SONAME` with its real path.
fn libraries(project: &Project, file: &Path) -> Result<Vec<(String, PathBuf)>> {
    let listing = cmd!(project.sh, "ldd {file}").env_remove("LD_LIBRARY_PATH").quiet().read()?;
    let library = |(soname, place): (&str, &str)| match place.rsplit_once(" (") {
        Some((path, _)) => Ok((format!("lib/{soname}"), Path::new(path).canonicalize()?)),
        None => bail!("{} needs {soname}, which is not installed", file.display()),
    };
    listing.lines().filter_map(|line| line.trim().split_once(" => ")).map(library).collect()
}

/// The package that each file belongs to.
fn owners<'a>(project: &Project, files: impl IntoIterator<Item = &'a PathBuf>) -> Result<BTreeMap<PathBuf, String>> {
    // A package may know `/usr/lib` as `/lib`.
    let with_tail = |file: &'a PathBuf| (file, file.to_string_lossy().trim_start_matches("/usr").to_owned());
    let files: Vec<_> = files.into_iter().map(with_tail).collect();
    let patterns = files.iter().map(|(_, tail)| format!("*{tail}"));
    let listing =
        cmd!(project.sh, "dpkg-query --search {patterns...}").quiet().ignore_status().ignore_stderr().read()?;
    let owner = |(file, tail): (&PathBuf, String)| {
        let mut lines = listing.lines().filter_map(|line| line.split_once(": "));
        let line = lines.find(|(_, path)| path.trim_start_matches("/usr") == tail);
        let (package, _) = line.with_context(|| format!("{} belongs to no package", file.display()))?;
        Ok((file.clone(), package.trim_end_matches(":amd64").to_owned()))
    };
    files.into_iter().map(owner).collect()
}

fn copy_licences(project: &Project, packages: &BTreeSet<&str>, folder: &Path) -> Result<()> {
    project.sh.remove_path(folder)?;
    for package in packages {
        dist::copy(&Path::new("/usr/share/doc").join(package).join("copyright"), &folder.join(package))?;
    }
    dist::mirror(Path::new("/usr/share/common-licenses"), &folder.join("common-licenses"))?;
    let format = "--showformat=${Package}: ${source:Package}=${source:Version}\n";
    let sources = cmd!(project.sh, "dpkg-query --show {format} {packages...}").quiet().read()?;
    let index = format!(
        "The files in lib/hipze/llvm, lib/libomp.so.5, and the maths functions in hipze-compile, come from the packages below.\n\
         Only run paths were changed. Each package has a file here with its copyright and licence. Where that names a text in\n\
         /usr/share/common-licenses, see common-licenses.\n\n\
         `apt-get source`, with what follows a package's name, fetches its source code.\n\n{sources}\n"
    );
    dist::write(&folder.join("README"), index.as_bytes(), 0o644)
}
