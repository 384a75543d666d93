//! `hipze run`.
//!
//! The libraries are found through `LD_LIBRARY_PATH` and not preloaded, so a program gets the soname that it asks for,
//! with that version's structures. `redirect.c` covers the lookups that would pass that variable by.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};
use hipze_code_object::install;

/// `program`, set to use this installation.
pub fn command(program: impl AsRef<OsStr>, device: Option<&str>) -> Result<Command> {
    let prefix = install::prefix()?;
    let is_listable = !prefix.to_string_lossy().contains([':', ';']);
    ensure!(is_listable, "the dynamic linker cannot search {}, as its name has a : or ;", prefix.display());
    let mut command = Command::new(program);
    let mut prepend = |variable: &str, path: &Path| {
        let mut list = OsString::from(path);
        if let Some(rest) = std::env::var_os(variable).filter(|rest| !rest.is_empty()) {
            list.extend([OsStr::new(":"), &rest]);
        }
        command.env(variable, list);
    };
    prepend("LD_LIBRARY_PATH", &prefix.join("lib"));
    prepend("LD_AUDIT", &install::private_dir()?.join("libhipze_redirect.so"));
    command.envs(device.map(|filter| ("HIPZE_DEVICE", filter)));
    Ok(command)
}

/// Returns only if the program cannot start, with a shell's status for that.
pub fn replace_process(device: Option<&str>, words: &[OsString]) -> Result<ExitCode> {
    let program = Path::new(&words[0]);
    let error = command(program, device)?.args(&words[1..]).exec();
    let is_missing = error.kind() == ErrorKind::NotFound;
    let is_here = is_missing && program.components().count() == 1 && program.is_file();
    let hint = if is_here { format!("; did you mean ./{}?", program.display()) } else { String::new() };
    eprintln!("hipze: cannot run {}: {error}{hint}", program.display());
    Ok(ExitCode::from(if is_missing { 127 } else { 126 }))
}
