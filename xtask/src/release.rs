//! Installs the built prefix, and packs it as a tarball and a Debian package.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::cmd;

use crate::{dist, project::Project};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Away from AMD's files in `/usr` and `/opt/rocm`, so that both can be installed.
const DEBIAN_PREFIX: &str = "opt/hipze";

/// Adds the files to `prefix`, and leaves others there alone.
pub fn install(project: &Project, prefix: &Path) -> Result<()> {
    let (sh, dist) = (&project.sh, project.dist.join("."));
    let is_foreign = prefix.join("bin/hipcc").exists() && !prefix.join("lib/hipze").exists();
    ensure!(!is_foreign, "{} holds another HIP installation; choose a folder of its own", prefix.display());
    let prefix = sh.create_dir(prefix)?;
    Ok(cmd!(sh, "cp --recursive --no-dereference --remove-destination {dist} {prefix}").run()?)
}

/// Gives the tarball and the package.
pub fn package(project: &Project) -> Result<[PathBuf; 2]> {
    let (sh, folder) = (&project.sh, project.target.join("package"));
    let (name, root) = (format!("hipze-{VERSION}"), folder.join("root"));
    let [tarball, deb] =
        [format!("{name}-x86_64.tar.gz"), format!("hipze_{VERSION}_amd64.deb")].map(|file| folder.join(file));
    sh.remove_path(&folder)?;
    install(project, &root.join(DEBIAN_PREFIX))?;
    let rename = format!("--transform=s,^hipze,{name},S");
    cmd!(sh, "tar --create --gzip --owner=0 --group=0 {rename} --file {tarball} --directory {root}/opt hipze").run()?;
    dist::link(&format!("/{DEBIAN_PREFIX}/bin/hipze"), &root.join("usr/bin/hipze"))?;
    let control = format!(
        "Package: hipze\nVersion: {VERSION}\nArchitecture: amd64\nSection: devel\nPriority: optional\n\
         Maintainer: The hipze authors\nDepends: libc6 (>= 2.36), libgcc-s1, libllvm22, lld-22 | binutils\n\
         Recommends: clang-22, clang-tools-22, llvm-22, g++, libze1\n\
         Description: HIP runtime and compiler on Level Zero\n"
    );
    sh.write_file(root.join("DEBIAN/control"), control)?;
    cmd!(sh, "dpkg-deb --root-owner-group -Zgzip --build {root} {deb}").run()?;
    Ok([tarball, deb])
}

/// Unpacks each package outside the checkout, and builds and runs a sample there with nothing else to go on.
pub fn check(project: &Project) -> Result<()> {
    let (sh, [tarball, deb]) = (&project.sh, package(project)?);
    let temporary = sh.create_temp_dir()?;
    let folder = temporary.path();
    cmd!(sh, "tar --extract --file {tarball} --directory {folder}").run()?;
    cmd!(sh, "dpkg-deb --extract {deb} {folder}").run()?;
    let (program, cache) = (folder.join("saxpy"), folder.join("cache"));
    for prefix in [folder.join(format!("hipze-{VERSION}")), folder.join(DEBIAN_PREFIX)] {
        cmd!(sh, "{prefix}/bin/hipcc -O2 samples/saxpy.hip -o {program}").run()?;
        let libraries = cmd!(sh, "ldd {program}").env_clear().read()?;
        ensure!(
            libraries.contains(&*prefix.join("lib/libamdhip64").to_string_lossy()),
            "it links to another runtime:\n{libraries}"
        );
        // Without even PATH, as under cron or a batch system.
        cmd!(sh, "{program}").env_clear().env("HIPZE_CACHE_DIR", &cache).run()?;
    }
    Ok(())
}
