//! The checkout, and a shell that works in it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Cmd, Shell};

pub struct Project {
    pub sh: Shell,
    pub root: PathBuf,
    /// Cargo's target folder.
    pub target: PathBuf,
    /// The prefix that `cargo xtask dist` builds.
    pub dist: PathBuf,
}

impl Project {
    pub fn open() -> Result<Self> {
        let manifest = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
        let root = Path::new(&manifest).parent().context("xtask lies in the checkout")?.to_owned();
        let target = root.join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()));
        let sh = Shell::new()?;
        sh.change_dir(&root);
        Ok(Self { sh, dist: target.join("dist"), root, target })
    }

    /// A file that the release build made.
    pub fn built(&self, name: &str) -> PathBuf {
        self.target.join("release").join(name)
    }

    pub fn hipcc(&self) -> PathBuf {
        self.dist.join("bin/hipcc")
    }
}

/// Runs Cargo, and returns the program that it built for the target of this name.
pub fn built_program(cargo: Cmd, name: &str) -> Result<PathBuf> {
    let messages = cargo.args(["--message-format", "json-render-diagnostics"]).read()?;
    let executable = |line: &str| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        (message["target"]["name"] == name).then(|| message["executable"].as_str().map(PathBuf::from))?
    };
    messages.lines().find_map(executable).with_context(|| format!("Cargo did not build {name}"))
}

/// The number of jobs to run at once, for a command line.
pub fn jobs() -> String {
    std::thread::available_parallelism().map_or(1, usize::from).to_string()
}
