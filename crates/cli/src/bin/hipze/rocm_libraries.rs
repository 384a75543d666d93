//! AMD's libraries that run on hipze as they are: which are installed, and where the others come from.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use hipze_system::{install, libraries};

/// The name, the file without its ending, and Debian's package.
const LIBRARIES: [(&str, &str, &str); 11] = [
    ("rocBLAS", "librocblas", "librocblas-dev"),
    ("hipBLAS", "libhipblas", "libhipblas-dev"),
    ("rocSOLVER", "librocsolver", "librocsolver-dev"),
    ("hipSOLVER", "libhipsolver", "libhipsolver-dev"),
    ("rocSPARSE", "librocsparse", "librocsparse-dev"),
    ("hipSPARSE", "libhipsparse", "libhipsparse-dev"),
    ("rocFFT", "librocfft", "librocfft-dev"),
    ("hipFFT", "libhipfft", "libhipfft-dev"),
    ("rocRAND", "librocrand", "librocrand-dev"),
    ("hipRAND", "libhiprand", "libhiprand-dev"),
    ("comgr", "libamd_comgr", "libamd-comgr-dev"),
];

/// The name, a header that it has, and Debian's package.
const HEADER_LIBRARIES: [(&str, &str, &str); 3] = [
    ("rocPRIM", "rocprim/rocprim.hpp", "librocprim-dev"),
    ("hipCUB", "hipcub/hipcub.hpp", "libhipcub-dev"),
    ("rocThrust", "thrust/system/hip/execution_policy.h", "librocthrust-dev"),
];

const INCLUDE_FOLDERS: [&str; 3] = ["/usr/include", "/usr/local/include", "/opt/rocm/include"];

/// Whether the file is `stem.so`, with any version after it.
fn is_file_of(file: &str, stem: &str) -> bool {
    file.strip_prefix(stem).is_some_and(|ending| ending.starts_with(".so"))
}

/// How to get the library with this file name, if it is one of AMD's.
pub fn source_of(file: &str) -> Option<String> {
    let (name, _, package) = LIBRARIES.iter().find(|(_, stem, _)| is_file_of(file, stem))?;
    Some(format!("it is part of {name}, from Debian's {package} or from the ROCm release that has this version"))
}

/// The files themselves, without the links to them.
fn installed(stem: &str) -> BTreeSet<PathBuf> {
    let entries =
        libraries::search_path().into_iter().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
    let is_it = |entry: &std::fs::DirEntry| entry.file_name().to_str().is_some_and(|file| is_file_of(file, stem));
    entries.filter(is_it).filter_map(|entry| entry.path().canonicalize().ok()).collect()
}

pub fn show() -> Result<()> {
    let compiled = LIBRARIES.map(|(name, stem, package)| (name, installed(stem), package));
    let headers = HEADER_LIBRARIES.map(|(name, header, package)| {
        let files = INCLUDE_FOLDERS.iter().map(|folder| PathBuf::from(folder).join(header));
        (name, files.filter(|file| file.exists()).collect(), package)
    });
    println!("\nROCm's libraries:");
    for (name, files, package) in compiled.iter().chain(&headers) {
        files.iter().for_each(|file| println!("  {name:<10} {}", file.display()));
        if files.is_empty() {
            println!("  {name:<10} not found; Debian's package is {package}");
        }
    }
    println!("  hipze has its own HSA, ROCm SMI, RCCL, ROCtracer and ROCTX.");
    println!("  More: {}", install::prefix()?.join("share/doc/hipze/docs/libraries.md").display());
    Ok(())
}
