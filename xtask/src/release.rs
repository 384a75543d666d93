//! Installs the built prefix, and packs it as a tarball and a Debian package.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::cmd;

use crate::{dist, licences, llvm, project::Project};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Away from AMD's files in `/usr` and `/opt/rocm`, so that both can be installed.
const DEBIAN_PREFIX: &str = "opt/hipze";

/// Adds the files to `prefix`, and leaves others there alone.
pub fn install(project: &Project, prefix: &Path) -> Result<()> {
    let (sh, dist) = (&project.sh, project.dist.join("."));
    let is_foreign = prefix.join("bin/hipcc").exists() && !prefix.join("lib/hipze").exists();
    ensure!(!is_foreign, "{} holds another HIP installation; choose a folder of its own", prefix.display());
    let prefix = sh.create_dir(prefix)?;
    // An earlier installation's, whose libraries would win over the ones that this compiler was built with.
    sh.remove_path(llvm::folder(&prefix))?;
    cmd!(sh, "cp --recursive --no-dereference --remove-destination {dist} {prefix}").run()?;
    if llvm::is_packaged(project) {
        llvm::install(project, &prefix)?;
    } else {
        eprintln!("This LLVM did not come as Debian packages, so the prefix has no copy of it, and uses the system's.");
    }
    licences::copy_for_crates(project, &prefix.join("share/doc/hipze/licences/crates"))
}

/// Returns the tarball and the package.
pub fn package(project: &Project) -> Result<[PathBuf; 2]> {
    ensure!(llvm::is_packaged(project), "the packages bring Debian's LLVM 22, and this build uses another");
    let (sh, folder) = (&project.sh, project.target.join("package"));
    let (name, root) = (format!("hipze-{VERSION}"), folder.join("root"));
    let [tarball, deb] =
        [format!("{name}-x86_64.tar.gz"), format!("hipze_{VERSION}_amd64.deb")].map(|file| folder.join(file));
    sh.remove_path(&folder)?;
    install(project, &root.join(DEBIAN_PREFIX))?;
    for path in dist::COMPLETIONS.map(|(_, path)| path).into_iter().chain(["bin/hipze", "share/doc/hipze"]) {
        dist::link(&format!("/{DEBIAN_PREFIX}/{path}"), &root.join("usr").join(path))?;
    }
    // The builder's umask must not decide who can use the package.
    cmd!(sh, "chmod --recursive u=rwX,go=rX {root}").run()?;
    let size = cmd!(sh, "du --summarize --block-size=1K {root}").quiet().read()?;
    let size = size.split_whitespace().next().unwrap_or_default();
    let rename = format!("--transform=s,^hipze,{name},S");
    cmd!(sh, "tar --create --gzip --owner=0 --group=0 {rename} --file {tarball} --directory {root}/opt hipze").run()?;
    let glibc = cmd!(sh, "getconf GNU_LIBC_VERSION").quiet().read()?;
    let glibc = glibc.trim_start_matches("glibc ");
    let control = format!(
        "Package: hipze\nVersion: {VERSION}\nArchitecture: amd64\nSection: devel\nPriority: optional\n\
         Maintainer: The hipze authors\nInstalled-Size: {size}\n\
         Depends: libc6 (>= {glibc}), libgcc-s1\n\
         Recommends: g++, libze1\n\
         Description: HIP runtime and compiler on Level Zero\n \
         Runs HIP programs, from source or built for AMD GPUs, on Intel and NVIDIA GPUs and on the CPU.\n \
         Its hipcc is in /{DEBIAN_PREFIX}/bin, so that it can stand beside AMD's.\n"
    );
    sh.write_file(root.join("DEBIAN/control"), control)?;
    cmd!(sh, "chmod --recursive u=rwX,go=rX {root}/DEBIAN").run()?;
    cmd!(sh, "dpkg-deb --root-owner-group -Zzstd --build {root} {deb}").run()?;
    sh.remove_path(root)?;
    Ok([tarball, deb])
}

/// Installs hipze in each way outside the checkout, and runs `installed.sh` on each with the checkout and the
/// system's LLVM hidden.
pub fn check(project: &Project) -> Result<()> {
    let (sh, [tarball, deb]) = (&project.sh, package(project)?);
    let temporary = sh.create_temp_dir()?;
    let folder = temporary.path();
    let [unpacked, installed] = ["root", "installed"].map(|name| folder.join(name));
    cmd!(sh, "tar --extract --file {tarball} --directory {folder}").run()?;
    cmd!(sh, "dpkg-deb --extract {deb} {unpacked}").run()?;
    install(project, &installed)?;
    for file in cmd!(sh, "find {unpacked} -not -type d -printf '%P\n'").quiet().read()?.lines() {
        ensure!(file.contains("hipze"), "AMD's packages could have the file /{file} too");
    }
    cmd!(sh, "cp xtask/installed.sh samples/saxpy.hip samples/common.h {folder}").run()?;
    cmd!(
        sh,
        "/usr/bin/hipcc -std=c++17 -w --offload-arch=gfx1030 -Ihip_tests hip_tests/cases/divergence.hip -o {folder}/amd"
    )
    .run()?;

    let (root, target) = (&project.root, &project.target);
    let hide = r#"for folder in "$2" "$1" /usr/lib/llvm-22; do mount -t tmpfs none "$folder"; done
        for file in /usr/lib/x86_64-linux-gnu/lib{LLVM,clang-cpp}.so.22.1; do mount --bind /dev/null "$file"; done
        exec bash installed.sh "$3""#;
    let _inside = sh.push_dir(folder);
    let can_hide = cmd!(sh, "unshare --map-root-user --mount true").quiet().run().is_ok();
    if !can_hide {
        eprintln!("Skipped: hiding the checkout and the system's LLVM, since this system allows no mount namespace.");
    }
    for prefix in [folder.join(format!("hipze-{VERSION}")), unpacked.join(DEBIAN_PREFIX), installed] {
        let script = match can_hide {
            true => cmd!(sh, "unshare --map-root-user --mount bash -ec {hide} bash {root} {target} {prefix}"),
            false => cmd!(sh, "bash installed.sh {prefix}"),
        };
        script.env_clear().env("PATH", "/usr/bin:/bin").run()?;
    }
    Ok(())
}
