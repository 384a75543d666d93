//! `hipze compile`.

use std::{
    path::Path,
    process::ExitCode,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
};

use anyhow::{Result, ensure};
use hipze_code_object::variant::Variant;
use hipze_compiler_client::{compiler, image};
use indicatif::ProgressBar;

use crate::binary::Binary;

/// Makes each kernel's SPIR-V for the usual kind of launch, on all cores.
pub fn run(path: &Path) -> Result<ExitCode> {
    let binary = Binary::open(path)?;
    let objects = binary.images().into_iter().map(image::open).collect::<Result<Vec<_>, _>>()?;
    let kernels: Vec<_> =
        objects.iter().flat_map(|code| code.manifest().kernels.iter().map(move |kernel| (code, kernel))).collect();
    ensure!(!kernels.is_empty(), "{} has no kernels", path.display());
    let (progress, next, failures) = (ProgressBar::new(kernels.len() as u64), AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        while let Some((code, kernel)) = kernels.get(next.fetch_add(1, Relaxed)) {
            if let Err(error) = compiler::lower(code, &kernel.name, Variant::usual(kernel)) {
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
    println!("{} of {} kernels are ready.", kernels.len() - failures, kernels.len());
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
