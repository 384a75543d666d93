//! Compiles one source for the host and the device at once.
//!
//! Clang does one after the other, though the host needs the device's code only at its very end. So this takes clang's
//! own list of jobs, starts the host's early, and gives it the device's code through a pipe.

use std::{
    env,
    ffi::OsString,
    fs::{self, File},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    io::{self, Seek},
    os::unix::process::CommandExt,
    path::Path,
    process::Stdio,
};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::{
    arguments::{Item, Request},
    jobs::{self, Job, command, is_success, run_in_order, value_of},
};

/// Flags with which there is no such pair of jobs, or with which clang does more than run them.
const SERIAL: &str = "-E -S -M -MM -fsyntax-only -fgpu-rdc -fcuda-rdc --cuda-* --offload-host-only -v -### --version \
    --offload-device-only -save-temps* --save-temps* -MJ* -ftime-* -fproc-stat-report* -cuid=* -fuse-cuid=* -gen-* \
    -print-* --print-* --analyze --emit-static-lib";
const DEVICE_CODE: &str = "-fcuda-include-gpubinary";

pub struct Plan {
    jobs: Vec<Job>,
    host: usize,
    /// Holds the files that pass between the jobs.
    folder: TempDir,
    /// Only one `hipcc` at a time does this, so that a parallel build needs no more memory than its user planned for.
    _lock: File,
}

fn can_overlap(request: &Request) -> bool {
    let needs_driver = |item: &Item| match item {
        Item::Input { path, .. } => !Path::new(path).is_file() || Path::new(path).starts_with("/dev"),
        Item::Pair(option, _) => *option == "-MJ" || option.ends_with("-diagnostics"),
        Item::Flag(_) => false,
    };
    request.hip_sources() == 1 && !request.has(SERIAL) && !request.items.iter().any(needs_driver)
}

/// Names the source in the object's symbols. Clang's own name would differ under `-###`, and so from run to run.
pub fn identity(request: &Request) -> Option<OsString> {
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((&request.items, request.architecture()));
    can_overlap(request).then(|| format!("-cuid={hash:x}").into())
}

impl Plan {
    /// `None` where clang should do the work itself, which includes reporting all faults of the command line.
    pub fn new(request: &Request, clang: &Path, line: &[OsString]) -> Option<Self> {
        if !can_overlap(request) || std::thread::available_parallelism().ok()?.get() < 2 {
            return None;
        }
        let lock = File::open(env::current_exe().ok()?).ok().filter(|file| file.try_lock().is_ok())?;
        let folder = tempfile::tempdir().ok()?;
        let mut jobs = jobs::list(clang, line, folder.path()).filter(|listing| listing.warnings.is_empty())?.jobs;
        let hosts: Vec<_> = (0..jobs.len()).filter(|&job| value_of(&mut jobs[job], DEVICE_CODE).is_some()).collect();
        let [host] = hosts[..] else { return None };
        Some(Self { jobs, host, folder, _lock: lock })
    }

    /// Returns whether all jobs succeeded.
    pub fn run(mut self) -> Result<bool> {
        jobs::survive_interrupt();
        let succeeded = self.compile()? && run_in_order(&self.jobs[self.host + 1..])?;
        if !succeeded {
            jobs::remove_output(&mut self.jobs);
        }
        Ok(succeeded)
    }

    fn compile(&mut self) -> Result<bool> {
        let (earlier, [host, ..]) = self.jobs.split_at_mut(self.host) else { unreachable!("the host's job exists") };
        let code = std::mem::replace(value_of(host, DEVICE_CODE).expect("it marks the job"), "/dev/stdin".into());
        // Both sides write the dependencies, and the host's list is the one that stays.
        let dependencies = value_of(host, "-dependency-file").cloned();
        for file in earlier.iter_mut().filter_map(|job| value_of(job, "-dependency-file")) {
            if Some(&*file) == dependencies.as_ref() {
                *file = "/dev/null".into();
            }
        }
        let mut messages = tempfile::tempfile_in(&self.folder)?;
        let mut start = command(host);
        // SAFETY: `prctl` may be called between fork and exec. An orphan would take the pipe's end for the whole code.
        unsafe { start.pre_exec(|| Ok(_ = libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM))) };
        let mut child =
            start.stdin(Stdio::piped()).stderr(messages.try_clone()?).spawn().context("cannot run clang")?;
        let code = run_in_order(earlier).and_then(|succeeded| Ok(succeeded.then(|| fs::read(code)).transpose()?));
        let (Ok(Some(code)), Some(pipe)) = (&code, &mut child.stdin) else {
            // SAFETY: the child has not been waited for, so the number is still its own. This signal lets it clean up.
            unsafe { libc::kill(child.id() as libc::pid_t, libc::SIGTERM) };
            let _open = child.stdin.take();
            child.wait()?;
            return code.map(|_| false);
        };
        // The host does not read it if the source has errors, or no device code.
        let _ = io::Write::write_all(pipe, code);
        let status = child.wait()?;
        messages.rewind()?;
        io::copy(&mut messages, &mut io::stderr())?;
        Ok(is_success(host, status))
    }
}
