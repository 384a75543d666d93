//! Runs the prefix's compilers.

use std::{
    io,
    path::Path,
    process::{Command, Stdio},
};

use hipze_system::{install, tool};

/// Variables that are meant for the user's program or builds, not for us.
const FOREIGN: [&str; 3] = ["HIPCC_VERBOSE", "HIPCC_COMPILE_FLAGS_APPEND", "HIPCC_LINK_FLAGS_APPEND"];

pub fn hipcc() -> io::Result<Command> {
    Ok(tool::command(install::prefix().map_err(io::Error::other)?.join("bin/hipcc")))
}

/// The program that takes bitcode to a module.
pub fn device_compiler() -> io::Result<Command> {
    Ok(tool::command(install::private_dir().map_err(io::Error::other)?.join("llvm-spirv")))
}

/// Runs a tool that makes the file `output`, and returns its bytes. What it prints goes to `log`, and is the error.
pub fn make(mut command: Command, output: &Path, log: &mut String) -> io::Result<Vec<u8>> {
    FOREIGN.iter().for_each(|name| _ = command.env_remove(name));
    let mut file = tool::file_with(&[])?;
    command.arg("-o").arg(output).stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file.try_clone()?);
    let status = command.spawn()?.wait();
    let printed = tool::read_back(&mut file)?;
    log.push_str(&String::from_utf8_lossy(&printed));
    // A tool that was killed, or met a full disk, may leave half a file. But a program that ignores SIGCHLD gets no
    // status, and then only the file shows whether the tool succeeded.
    if let Some(status) = status.ok().filter(|status| !status.success()) {
        return Err(io::Error::other(if printed.is_empty() {
            format!("the compiler ended with {status}")
        } else {
            log.clone()
        }));
    }
    std::fs::read(output)
        .map_err(|_| io::Error::other(if printed.is_empty() { "the compiler made nothing" } else { log.as_str() }))
}
