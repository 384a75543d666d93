//! The licences of the crates that hipze's programs and libraries contain.

use std::{fmt::Write, path::Path};

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::cmd;

use crate::{dist, project::Project};

/// Gives each crate a folder with its licence files, and lists them all in `README`.
pub fn copy_for_crates(project: &Project, folder: &Path) -> Result<()> {
    let sh = &project.sh;
    let shipped = "--workspace --exclude xtask --exclude hipze-fuzz --edges normal,no-proc-macro".split(' ');
    let shipped = cmd!(sh, "cargo tree --prefix none {shipped...}").quiet().read()?;
    let metadata = cmd!(sh, "cargo metadata --format-version 1 --filter-platform x86_64-unknown-linux-gnu").quiet();
    let metadata: Value = serde_json::from_str(&metadata.read()?)?;
    let mut list = String::from("hipze contains these Rust crates. Their sources are at https://crates.io.\n\n");
    for package in metadata["packages"].as_array().context("cargo names no packages")? {
        let [name, version, licence, manifest] =
            ["name", "version", "license", "manifest_path"].map(|key| package[key].as_str().unwrap_or_default());
        let is_this = |line: &str| line.split(' ').take(2).eq([name, &format!("v{version}")]);
        if package["source"].is_null() || !shipped.lines().any(is_this) {
            continue;
        }
        writeln!(list, "{name} {version}: {licence}")?;
        for path in sh.read_dir(Path::new(manifest).with_file_name(""))? {
            let file = path.file_name().unwrap_or_default().to_string_lossy();
            if path.is_file() && ["LICEN", "COPY", "NOTICE"].iter().any(|it| file.to_uppercase().starts_with(it)) {
                dist::copy(&path, &folder.join(format!("{name}-{version}")).join(&*file))?;
            }
        }
    }
    Ok(sh.write_file(folder.join("README"), list)?)
}
