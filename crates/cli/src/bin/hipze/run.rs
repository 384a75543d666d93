//! `hipze run`.
//!
//! The libraries are found through `LD_LIBRARY_PATH` and not preloaded, so a program gets the soname that it asks for,
//! with that version's structures. `redirect.c` covers the lookups that bypass that variable.

use std::ffi::{OsStr, OsString, c_int};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use anyhow::{Context, Result, ensure};
use clap::ValueHint;
use hipze_system::install;
use hipze_trace::FOLDER_VARIABLE;

use crate::trace;

#[derive(clap::Args)]
pub struct Options {
    /// Choose devices, as HIPZE_DEVICE does: gpu, cpu, intel, nvidia, gpu:1, ...
    #[arg(long, value_name = "FILTER")]
    device: Option<String>,
    /// Write a timeline of calls, kernels and copies, as JSON for Perfetto
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Print the time by kernel and by call on stderr, when the program ends
    #[arg(long)]
    summary: bool,
    /// Run on the CPU, and report a kernel's access out of bounds or to freed memory
    #[arg(long)]
    check: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM", value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

/// `program`, set to use this installation.
pub fn command(program: impl AsRef<OsStr>) -> Result<Command> {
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
    Ok(command)
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let (program, device) = (Path::new(&options.command[0]), options.device.as_deref());
    let is_cpu = |filter: &str| filter.trim().to_lowercase().starts_with("cpu");
    ensure!(
        !options.check || device.is_none_or(|filters| filters.split(',').all(is_cpu)),
        "--check needs --device cpu"
    );
    let mut command = command(program)?;
    command.args(&options.command[1..]);
    command.envs(device.or(options.check.then_some("cpu")).map(|filter| ("HIPZE_DEVICE", filter)));
    let is_traced = options.trace.is_some() || options.summary;
    if !is_traced && !options.check {
        return Ok(cannot_start(program, &command.exec()));
    }

    if let Some(path) = &options.trace {
        // Check the path before a long run. Do not truncate, so an earlier trace stays if the program cannot start.
        File::options()
            .append(true)
            .create(true)
            .open(path)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let [records, reports] = ["records", "reports"].map(|name| folder.path().join(name));
    std::fs::create_dir(&records)?;
    command.envs(is_traced.then_some((FOLDER_VARIABLE, &records)));
    command.envs(options.check.then_some(("HIPZE_CPU_CHECK", &reports)));
    let status = match supervise(&mut command) {
        Ok(status) => status,
        Err(error) => return Ok(cannot_start(program, &error)),
    };
    if is_traced {
        trace::report(&records, options.trace.as_deref(), options.summary)?;
    }
    Ok(ExitCode::from(if options.check { status.max(print_verdict(&reports).into()) } else { status }))
}

/// Returns whether the check has failed. The driver makes the file when it starts, and adds each report.
fn print_verdict(reports: &Path) -> bool {
    let is_clean = reports.metadata().map(|reports| reports.len() == 0);
    match is_clean {
        Ok(true) => eprintln!("hipze: the check found no bad access"),
        Ok(false) => eprintln!("hipze: the check found a bad access"),
        Err(_) => eprintln!("hipze: nothing was checked, as the program did not use a device"),
    }
    is_clean.is_ok_and(|is_clean| !is_clean)
}

/// Returns the status that a shell would. Signals end the program and not this process, so that a hang can be traced.
fn supervise(command: &mut Command) -> io::Result<u8> {
    const SIGNALS: [c_int; 6] =
        [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGUSR1, libc::SIGUSR2];
    static CHILD: AtomicI32 = AtomicI32::new(0);
    /// A signal that came before the child's ID was known.
    static EARLY: AtomicI32 = AtomicI32::new(0);
    extern "C" fn pass_on(signal: c_int, info: &libc::siginfo_t) {
        match CHILD.load(Relaxed) {
            0 => EARLY.store(signal, Relaxed),
            // A terminal sends its signals to the program too.
            _ if info.si_code == libc::SI_KERNEL => {}
            // SAFETY: a handler may call this, and the child has not been waited for.
            child => _ = unsafe { libc::kill(child, signal) },
        }
    }
    // What is ignored, as under `nohup`, stays so for the program.
    let handle_with = |handler| {
        for signal in SIGNALS {
            // SAFETY: the structures are plain data, and the handler takes what this flag promises.
            unsafe {
                let mut action: libc::sigaction = std::mem::zeroed();
                libc::sigaction(signal, std::ptr::null(), &mut action);
                if action.sa_sigaction != libc::SIG_IGN {
                    (action.sa_sigaction, action.sa_flags) = (handler, libc::SA_SIGINFO);
                    libc::sigaction(signal, &action, std::ptr::null_mut());
                }
            }
        }
    };
    handle_with(pass_on as *const () as usize);
    let status = command.spawn().and_then(|mut child| {
        CHILD.store(child.id() as i32, Relaxed);
        // SAFETY: the child has not been waited for, and signal 0 does nothing.
        unsafe { libc::kill(child.id() as i32, EARLY.load(Relaxed)) };
        child.wait()
    });
    handle_with(libc::SIG_DFL);
    let status = status?;
    if status.signal().is_some() {
        eprintln!("hipze: the program ended with {status}");
    }
    Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
}

/// Returns a shell's status for a program that cannot start.
fn cannot_start(program: &Path, error: &io::Error) -> ExitCode {
    let is_missing = error.kind() == ErrorKind::NotFound;
    let is_here = is_missing && program.components().count() == 1 && program.is_file();
    let hint = if is_here { format!("; did you mean ./{}?", program.display()) } else { String::new() };
    eprintln!("hipze: cannot run {}: {error}{hint}", program.display());
    ExitCode::from(if is_missing { 127 } else { 126 })
}
