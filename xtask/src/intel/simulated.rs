//! Two releases of Intel's driver, and the GPUs that each can simulate.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use xshell::cmd;

use crate::packages::{self, TESTING};
use crate::project::Project;

const PACKAGES: [&str; 6] = ["intel-ocloc", "libze-intel-gpu1", "libigc2", "libigdfcl2", "libze1", "libze-dev"];

#[derive(Clone)]
pub struct Gpu {
    pub product: &'static str,
    pub has_fp64: bool,
    /// Whether its compiler takes kernels that read a clock.
    pub has_clock: bool,
    /// Where the current driver is unpacked, with the C library that it needs. `None` for the system's driver.
    root: Option<PathBuf>,
}

impl std::fmt::Display for Gpu {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} on the {} driver", self.product, if self.root.is_some() { "current" } else { "system's" })
    }
}

pub fn of_system() -> [Gpu; 3] {
    [("pvc", true), ("dg2", false), ("tgllp", false)].map(|(product, has_fp64)| Gpu {
        product,
        has_fp64,
        has_clock: false,
        root: None,
    })
}

/// The runtime has this driver emulate fp64 on dg2.
pub fn of_current(root: &Path) -> [Gpu; 3] {
    ["bmg", "dg2", "pvc"].map(|product| Gpu { product, has_fp64: true, has_clock: true, root: Some(root.to_owned()) })
}

impl Gpu {
    /// A command that sees only this GPU, and ends after `seconds`.
    pub fn command(&self, program: impl AsRef<OsStr>, seconds: u32) -> Command {
        let mut command = Command::new("timeout");
        command.args(["--kill-after=5", &seconds.to_string()]).env_remove("ZE_ENABLE_ALT_DRIVERS").envs([
            ("NEOReadDebugKeys", "1"),
            ("ProductFamilyOverride", self.product),
            ("OverrideMaxWorkgroupSize", "1024"),
        ]);
        match &self.root {
            None => command.envs([
                ("SetCommandStreamReceiver", "1"),
                // The simulated dg2 has no compute units, and the driver aborts when private memory comes to no bytes.
                ("OverrideNumComputeUnitsForScratch", "64"),
                ("AUBDumpCaptureFileName", "/dev/null"),
            ]),
            Some(root) => {
                // Unlike LD_LIBRARY_PATH, this leaves the programs that the runtime starts with the system's libraries.
                let libraries = root.join("usr/lib/x86_64-linux-gnu");
                command.arg(libraries.join("ld-linux-x86-64.so.2")).arg("--library-path").arg(libraries).envs([
                    ("SetCommandStreamReceiver", "5"),
                    ("UseAubStream", "0"),
                    ("HardwareInfoOverride", "2x4x8"),
                    ("UseExternalAllocatorForSshAndDsh", "0"),
                    ("NEO_FP64_EMULATION", "1"),
                    ("NEO_CACHE_PERSISTENT", "0"),
                ])
            }
        };
        command.arg(program);
        command
    }

    /// The current driver's offline compiler, which has its version in its name.
    pub fn ocloc(&self) -> Result<Command> {
        let programs = std::fs::read_dir(self.root.as_ref().context("this is the system's driver")?.join("usr/bin"))?;
        let mut found = programs.flatten().filter(|entry| entry.file_name().to_string_lossy().starts_with("ocloc"));
        Ok(self.command(found.next().context("the driver came without ocloc")?.path(), 600))
    }
}

/// Unpacks the current driver from the system's Debian mirror, once, and gives its root. Nothing is installed.
pub fn unpack_current(project: &Project) -> Result<PathBuf> {
    let (sh, folder) = (&project.sh, project.target.join("intel-driver"));
    let (root, draft) = (folder.join("root"), folder.join("draft"));
    if PACKAGES.iter().all(|package| root.join("usr/share/doc").join(package).symlink_metadata().is_ok()) {
        return Ok(root);
    }
    sh.remove_path(&folder)?;
    let [lists, archives] = ["lists", "archives"].map(|name| folder.join(name));
    [&lists, &archives].into_iter().try_for_each(|path| sh.create_dir(path.join("partial")).map(drop))?;
    let (mirror, sources) = (packages::mirror(project)?, folder.join("sources.list"));
    sh.write_file(
        &sources,
        format!("deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] {mirror} {TESTING} main\n"),
    )?;
    let options = [
        format!("-oDir::Etc::sourcelist={}", sources.display()),
        format!("-oDir::State::lists={}", lists.display()),
        format!("-oDir::Cache={}", folder.display()),
    ];
    // With no package taken as installed, all that these depend on comes along. A mirror's copy may be some days old.
    let fixed = "-qq -oDir::Etc::sourceparts=- -oDir::State::status=/dev/null -oDebug::NoLocking=1 \
                 -oAcquire::Languages=none -oAcquire::Check-Valid-Until=false";
    let apt = || sh.cmd("apt-get").args(&options).args(fixed.split_whitespace()).quiet();
    eprintln!("Unpacking Intel's driver from Debian's {TESTING} in {}", root.display());
    apt().arg("update").run()?;
    apt().args(["install", "--yes", "--download-only", "--no-install-recommends"]).args(PACKAGES).run()?;
    for package in sh.read_dir(&archives)?.into_iter().filter(|path| path.extension().is_some_and(|end| end == "deb")) {
        cmd!(sh, "dpkg --extract {package} {draft}").quiet().run()?;
    }
    std::fs::rename(draft, &root)?;
    Ok(root)
}
