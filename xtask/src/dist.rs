//! Builds the relocatable prefix. Files that have not changed keep their times, so that dependants are not rebuilt.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
};

use anyhow::{Context, Result};
use xshell::cmd;

use crate::{libraries, packages, project::Project, toolchain};

/// Each shell, and where it looks below a prefix.
pub const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/hipze"),
    ("fish", "share/fish/vendor_completions.d/hipze.fish"),
    ("zsh", "share/zsh/vendor-completions/_hipze"),
];

pub fn build(project: &Project) -> Result<()> {
    packages::ensure(project, packages::BUILD)?;
    cmd!(project.sh, "cargo build --release --workspace --exclude xtask --exclude hipze-fuzz").run()?;
    let private = project.dist.join("lib/hipze");
    copy(&project.built("hipze-compile"), &private.join("hipze-compile"))?;
    copy(&project.built("libze_hipze.so"), &private.join("libze_hipze.so"))?;
    copy(&project.built("hipze"), &project.dist.join("bin/hipze"))?;
    for (shell, path) in COMPLETIONS {
        let script = cmd!(project.sh, "{private}/../../bin/hipze completions {shell}").quiet().output()?.stdout;
        write(&project.dist.join(path), &script, 0o644)?;
    }
    let (source, redirect) = ("crates/cli/src/bin/hipze/redirect.c", project.built("libhipze_redirect.so"));
    cmd!(project.sh, "cc -O2 -Wall -shared -fPIC -nostdlib -ffreestanding -fno-stack-protector {source} -o {redirect}")
        .quiet()
        .run()?;
    copy(&redirect, &private.join("libhipze_redirect.so"))?;
    let lookups = project.built("libhipze_lookups.so");
    cmd!(project.sh, "cc -O2 -Wall -shared -fPIC crates/rtc/src/lookups.c -o {lookups}").quiet().run()?;
    copy(&lookups, &private.join("libhipze_lookups.so"))?;
    let description = format!(
        "prefix=${{pcfiledir}}/../..\n\nName: hipze\nDescription: HIP runtime on Level Zero\nVersion: {}\n\
         Cflags: -I${{prefix}}/include -D__HIP_PLATFORM_AMD__\nLibs: -L${{prefix}}/lib -Wl,-rpath,${{prefix}}/lib -lamdhip64\n",
        env!("CARGO_PKG_VERSION")
    );
    write(&project.dist.join("lib/pkgconfig/hipze.pc"), description.as_bytes(), 0o644)?;
    let manual = project.dist.join("share/doc/hipze");
    for page in ["CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT", "README.md"] {
        copy(&project.root.join(page), &manual.join(page))?;
    }
    mirror(&project.root.join("docs"), &manual.join("docs"))?;
    libraries::install(project)?;
    toolchain::install(project)
}

/// Replaces a file in one step, so that programs that have the old one open go on running.
pub fn write(path: &Path, contents: &[u8], mode: u32) -> Result<()> {
    let replace = || {
        if path.is_symlink() || fs::read(path).ok().as_deref() != Some(contents) {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            let draft = path.with_added_extension("new");
            fs::write(&draft, contents)?;
            fs::rename(draft, path)?;
        }
        fs::set_permissions(path, fs::Permissions::from_mode(mode))
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    let contents = fs::read(from).with_context(|| format!("cannot read {}", from.display()))?;
    let is_program = from.metadata()?.permissions().mode() & 0o100 != 0;
    write(to, &contents, if is_program { 0o755 } else { 0o644 })
}

/// Makes `to` hold what `from` holds, and nothing else.
pub fn mirror(from: &Path, to: &Path) -> Result<()> {
    for stale in fs::read_dir(to).into_iter().flatten().flatten().filter(|entry| !from.join(entry.file_name()).exists())
    {
        if stale.file_type()?.is_dir() { fs::remove_dir_all(stale.path())? } else { fs::remove_file(stale.path())? }
    }
    for entry in fs::read_dir(from).with_context(|| format!("cannot read {}", from.display()))? {
        let (source, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        if source.is_dir() { mirror(&source, &to.join(name))? } else { copy(&source, &to.join(name))? }
    }
    Ok(())
}

/// Makes a symbolic link at `path`. The target is relative to the link's folder.
pub fn link(target: &str, path: &Path) -> Result<()> {
    if fs::read_link(path).ok().as_deref() != Some(Path::new(target)) {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let _ = fs::remove_file(path);
        symlink(target, path).with_context(|| format!("cannot link {}", path.display()))?;
    }
    Ok(())
}
