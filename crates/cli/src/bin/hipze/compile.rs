//! `hipze compile`.

use std::{
    ffi::{CString, c_char, c_int},
    path::Path,
    process::ExitCode,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
};

use anyhow::{Context, Result, ensure};
use hipze_code_object::{CodeObject, manifest::Kernel, variant::Variant};
use hipze_compiler_client::{compiler, image};
use indicatif::ProgressBar;

use crate::{binary::Binary, devices};

/// The runtime's `__hipzeCompileKernel`.
type ForDevice = unsafe extern "C" fn(*const u8, usize, *const c_char, u32) -> c_int;

fn compile(code: &CodeObject, kernel: &Kernel, for_device: Option<ForDevice>) -> Result<()> {
    let spirv = compiler::lower(code, &kernel.name, Variant::usual(kernel))?;
    let Some(for_device) = for_device else { return Ok(()) };
    let (name, max_threads) = (CString::new(&*kernel.name)?, kernel.max_block_threads.unwrap_or(u32::MAX));
    // SAFETY: the bytes and the name outlive the call.
    let status = unsafe { for_device(spirv.as_ptr(), spirv.len(), name.as_ptr(), max_threads) };
    ensure!(status == 0, "the device's driver gave error {status} for kernel {}", kernel.name);
    Ok(())
}

/// Compiles each kernel for the usual kind of launch, on all cores: to SPIR-V, and then for the first device.
pub fn run(path: &Path, is_portable: bool) -> Result<ExitCode> {
    let binary = Binary::open(path)?;
    let objects = binary.images().into_iter().map(image::open).collect::<Result<Vec<_>, _>>()?;
    let kernels: Vec<_> =
        objects.iter().flat_map(|code| code.manifest().kernels.iter().map(move |kernel| (code, kernel))).collect();
    ensure!(!kernels.is_empty(), "{} has no kernels", path.display());
    let (for_device, target) = if is_portable {
        (None, String::new())
    } else {
        let device = devices::hip_devices()?.into_iter().next().context("there is no device; try --portable")?;
        // SAFETY: this is that function's type.
        (Some(*unsafe { devices::runtime()?.get::<ForDevice>(b"__hipzeCompileKernel") }?), format!(" for {device}"))
    };
    let (progress, next, failures) = (ProgressBar::new(kernels.len() as u64), AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        while let Some((code, kernel)) = kernels.get(next.fetch_add(1, Relaxed)) {
            if let Err(error) = compile(code, kernel, for_device) {
                progress.suspend(|| eprintln!("hipze: {error}"));
                failures.fetch_add(1, Relaxed);
            }
            progress.inc(1);
        }
    };
    thread::scope(|scope| {
        (0..thread::available_parallelism().map_or(1, usize::from)).for_each(|_| _ = scope.spawn(work))
    });
    progress.finish_and_clear();
    let failures = failures.into_inner();
    println!("{} of {} kernels are ready{target}.", kernels.len() - failures, kernels.len());
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
