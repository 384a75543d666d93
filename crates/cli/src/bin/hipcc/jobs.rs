//! Clang's own list of jobs, for the runs in which `hipcc` starts them itself.

use std::{
    env,
    ffi::OsString,
    fs,
    io::{self, IsTerminal},
    path::Path,
    process::{Command, ExitStatus},
};

use anyhow::{Context, Result};

use crate::arguments;

/// A program and its arguments.
pub type Job = Vec<OsString>;

pub struct Listing {
    pub jobs: Vec<Job>,
    /// What clang says about the command line, as it would print it.
    pub warnings: Vec<u8>,
}

/// `None` if clang refuses the command line. The files that pass between the jobs are in `folder`.
pub fn list(clang: &Path, line: &[OsString], folder: &Path) -> Option<Listing> {
    let colours = io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none();
    let mut ask = Command::new(clang);
    ask.arg("-###").args(colours.then_some("-fcolor-diagnostics")).args(line).env("TMPDIR", folder);
    let answer = ask.output().ok().filter(|answer| answer.status.success())?.stderr;
    let (jobs, mut others): (Vec<_>, Vec<_>) =
        answer.split_inclusive(|&byte| byte == b'\n').partition(|line| line.starts_with(b" \""));
    others.retain(|line| memchr::memmem::find(line, b"warning:").is_some());
    let jobs = jobs.into_iter().map(|job| arguments::split(job).ok()).collect::<Option<_>>()?;
    Some(Listing { jobs, warnings: others.concat() })
}

/// Control-C still ends the jobs, after which `hipcc` removes their files.
pub fn survive_interrupt() {
    extern "C" fn ignore(_: libc::c_int) {}
    // SAFETY: the handler does nothing.
    unsafe { libc::signal(libc::SIGINT, ignore as *const () as libc::sighandler_t) };
}

/// Like clang after a failure, leaves no older output that could pass for the new one.
pub fn remove_output(jobs: &mut [Job]) {
    if let Some(output) =
        jobs.last_mut().and_then(|job| value_of(job, "-o")).filter(|output| Path::new(output).is_file())
    {
        let _ = fs::remove_file(output);
    }
}

pub fn value_of<'a>(job: &'a mut Job, option: &str) -> Option<&'a mut OsString> {
    job.iter_mut().skip_while(|word| *word != option).nth(1)
}

pub fn command(job: &Job) -> Command {
    let mut command = Command::new(&job[0]);
    command.args(&job[1..]);
    command
}

pub fn run_in_order(jobs: &[Job]) -> Result<bool> {
    for job in jobs {
        if !is_success(job, command(job).status().with_context(|| format!("cannot run {}", job[0].display()))?) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Prints a cause only for a signal: a job that exits has printed its own.
pub fn is_success(job: &Job, status: ExitStatus) -> bool {
    if status.code().is_none() {
        eprintln!("hipcc: error: {} ended with {status}", job[0].display());
    }
    status.success()
}
