//! Runs our compilers from inside the user's program, whose signals and environment are not ours.
//!
//! The program only spawns, since code between `fork` and `exec` would make it copy its whole address space. The tool
//! then sets up its own process, with [`start`].

use std::{
    env,
    ffi::OsStr,
    fs::File,
    io::{self, Read, Seek, Write},
    process::Command,
};

/// Holds the ID of the process that a tool must not outlive.
const PARENT: &str = "HIPZE_PARENT";

/// The thread that spawns it must also wait for it, because the tool ends with that thread.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env(PARENT, std::process::id().to_string()).env_remove("LD_PRELOAD").env_remove("LD_AUDIT");
    command
}

/// Lets a tool wait for its own children, and ends it with the program that ran it through [`command`]. Both last
/// across `exec`.
///
/// # Safety
/// The process must have one thread.
pub unsafe fn start() {
    // SAFETY: these calls change only the process's own state, and no other thread reads the environment.
    unsafe {
        // Where this is ignored, which a child inherits, the system discards the status of each child.
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        let Ok(parent) = env::var(PARENT) else { return };
        env::remove_var(PARENT);
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        // It may have ended before that.
        if parent != libc::getppid().to_string() {
            libc::_exit(1);
        }
    }
}

/// A file in memory, for a tool's stream. Unlike a pipe it raises no `SIGPIPE`, and a forked child cannot hold it up.
pub fn file_with(contents: &[u8]) -> io::Result<File> {
    let mut file = crate::pages::memory_file(c"hipze")?;
    file.write_all(contents)?;
    file.rewind()?;
    Ok(file)
}

pub fn read_back(file: &mut File) -> io::Result<Vec<u8>> {
    let mut contents = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut contents)?;
    Ok(contents)
}
