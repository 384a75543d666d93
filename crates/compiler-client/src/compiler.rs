//! Gets code from the cache, and runs `hipze-compile` on a miss.
//!
//! The compiler is given `job` and a [`Job`] as JSON. It reads its input from stdin, and writes its result to stdout
//! in the cache's framing. All three streams are files in memory, so no `SIGPIPE` can reach the user's program, and
//! the framing shows success even where that program ignores `SIGCHLD`.

use std::{
    ffi::CString,
    fs::File,
    io::{self, Read},
    os::{fd::IntoRawFd, unix::ffi::OsStrExt},
    path::{Path, PathBuf},
    sync::LazyLock,
};

use hipze_code_object::{
    CodeObject,
    cpu_abi::{Checks, GroupShape, Processor},
    variant::Variant,
};
use hipze_system::{
    install,
    tool::{self, file_with, read_back},
};
use serde::{Deserialize, Serialize};

use crate::{
    Error, Result,
    cache::{self, Cache, Entry, Key},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    /// From `amdgcnspirv` to a module as our `hipcc` makes them.
    Import,
    /// From a code object to the SPIR-V of one kernel.
    Lower { kernel: String, variant: Variant },
    /// From the SPIR-V of one kernel to the same, as Intel's compiler and driver need it.
    Adapt,
    /// From the SPIR-V of one kernel to the same, with its matrix products on Intel's XMX units.
    UseXmx,
    /// From nothing to the SPIR-V of a kernel that checks matrix products.
    MatrixCheck,
    /// From SPIR-V to a shared object that follows [`hipze_code_object::cpu_abi`].
    Cpu { kernel: String, sub_group_size: u32, shape: GroupShape, checks: Checks, processor: Processor },
    /// From SPIR-V to PTX for a compute capability, such as 90. With a `long_axis`, its kernels are launched with the
    /// group counts of that axis and of x exchanged.
    Ptx { sm: u32, long_axis: Option<usize> },
}

pub(crate) fn import(spirv: &[u8]) -> Result<Vec<u8>> {
    Ok(cached(&Job::Import, spirv, &[spirv], "spv")?.contents)
}

/// The SPIR-V of one kernel, for `zeModuleCreate`. The kernel's name is its entry point.
pub fn lower(code: &CodeObject, kernel: &str, variant: Variant) -> Result<Vec<u8>> {
    let job = Job::Lower { kernel: kernel.into(), variant };
    Ok(cached(&job, code.bytes(), &[code.digest()], "spv")?.contents)
}

/// A kernel's SPIR-V, with what Intel's compiler and driver need to run it as the convention means it.
pub fn adapt(spirv: &[u8]) -> Result<Vec<u8>> {
    Ok(cached(&Job::Adapt, spirv, &[spirv], "spv")?.contents)
}

/// A kernel's SPIR-V, with its matrix products on Intel's XMX units.
pub fn use_xmx(spirv: &[u8]) -> Result<Vec<u8>> {
    Ok(cached(&Job::UseXmx, spirv, &[spirv], "spv")?.contents)
}

/// The SPIR-V of [`hipze_code_object::module::MATRIX_CHECK_KERNEL`].
pub fn matrix_check() -> Result<Vec<u8>> {
    Ok(cached(&Job::MatrixCheck, &[], &[], "spv")?.contents)
}

/// The path of a shared object that runs one kernel of a SPIR-V module on this processor.
pub fn cpu(spirv: &[u8], kernel: &str, sub_group_size: u32, shape: GroupShape, checks: Checks) -> Result<PathBuf> {
    let job = Job::Cpu { kernel: kernel.into(), sub_group_size, shape, checks, processor: Processor::here() };
    let Entry { contents, path } = cached(&job, spirv, &[spirv], "so")?;
    match path.filter(|path| allows_code(path)) {
        Some(path) => Ok(path),
        // The descriptor stays open, because the loader would take a reused path for the same library.
        None => Ok(format!("/proc/self/fd/{}", file_with(&contents).map_err(cannot_run)?.into_raw_fd()).into()),
    }
}

/// The PTX of a SPIR-V module, without a terminator.
pub fn ptx(spirv: &[u8], sm: u32, long_axis: Option<usize>) -> Result<Vec<u8>> {
    Ok(cached(&Job::Ptx { sm, long_axis }, spirv, &[spirv], "ptx")?.contents)
}

fn cached(job: &Job, input: &[u8], identity: &[&[u8]], extension: &'static str) -> Result<Entry> {
    let json = serde_json::to_string(job).expect("a job is plain data");
    let key = Key::new(&[&[version()?, json.as_bytes()], identity].concat(), extension);
    Cache::user().get_or_make(&key, || {
        log::info!("compiling {json}");
        run(&json, input).map_err(cannot_run)?.map_err(|cause| {
            let what = match job {
                Job::Lower { kernel, .. } | Job::Cpu { kernel, .. } => format!("kernel {kernel}"),
                Job::Import => "its amdgcnspirv code".into(),
                Job::Adapt | Job::UseXmx | Job::MatrixCheck => "a kernel for this driver".into(),
                Job::Ptx { sm, .. } => format!("a module for sm_{sm}"),
            };
            Error::Compile { what, cause }
        })
    })
}

fn program() -> Result<PathBuf> {
    Ok(install::private_dir()?.join(install::COMPILER))
}

/// The start of the compiler's file, which holds its build ID.
pub fn version() -> Result<&'static [u8]> {
    static VERSION: LazyLock<Result<Vec<u8>>> = LazyLock::new(|| {
        let mut start = Vec::with_capacity(4096);
        File::open(program()?).and_then(|file| file.take(4096).read_to_end(&mut start)).map_err(cannot_run)?;
        Ok(start)
    });
    VERSION.as_deref().map_err(Clone::clone)
}

/// The result, or the compiler's complaint on one line.
fn run(job: &str, input: &[u8]) -> io::Result<Result<Vec<u8>, String>> {
    let (mut output, mut log) = (file_with(&[])?, file_with(&[])?);
    let mut command = tool::command(program().map_err(io::Error::other)?);
    command.args(["job", job]);
    let status = command.stdin(file_with(input)?).stdout(output.try_clone()?).stderr(log.try_clone()?).spawn()?.wait();
    if let Some(result) = cache::unframe(read_back(&mut output)?) {
        return Ok(Ok(result));
    }
    let log = read_back(&mut log)?;
    let log = String::from_utf8_lossy(&log);
    let complaint = log.lines().map(str::trim).filter(|line| !line.is_empty()).take(3).collect::<Vec<_>>().join(" ");
    Ok(Err(match status {
        Ok(status) if status.code() == Some(1) => complaint,
        Ok(status) => format!("{} ended with {status} {complaint}", install::COMPILER).trim_end().into(),
        Err(_) => format!("{} failed {complaint}", install::COMPILER).trim_end().into(),
    }))
}

fn cannot_run(error: io::Error) -> Error {
    Error::System(format!("cannot run {}: {error}", install::COMPILER))
}

/// Whether the file system lets a file be loaded as code.
fn allows_code(path: &Path) -> bool {
    let Ok(path) = CString::new(path.as_os_str().as_bytes()) else { return false };
    // SAFETY: `statvfs` is plain data that the call fills, and the path is terminated.
    unsafe {
        let mut status: libc::statvfs = std::mem::zeroed();
        libc::statvfs(path.as_ptr(), &mut status) == 0 && status.f_flag & libc::ST_NOEXEC == 0
    }
}
