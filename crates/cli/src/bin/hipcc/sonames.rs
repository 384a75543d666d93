//! Keeps a second HIP runtime out of a program that links a library for another release of HIP.
//!
//! A library that needs `libamdhip64.so.5` does not look in the program's run path, and would get AMD's file or none.
//! If the program itself needs that soname too, ours is loaded first and serves both.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    process::Command,
};

use crate::{
    arguments::{Item, Request},
    command::find_library,
};

/// Where distributions and local builds put libraries, which the linker searches by default.
const SYSTEM_FOLDERS: [&str; 5] =
    ["/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib", "/usr/local/lib", "/usr/local/lib64"];

/// Those of our `libamdhip64.so.N` that the shared libraries of a link need, directly or through others.
pub fn needed(request: &Request, library_dir: &Path) -> BTreeSet<PathBuf> {
    let files = request.items.iter().filter_map(|item| match item {
        Item::Pair("-l", name) if name != "amdhip64" => find_library(request, name, false, &SYSTEM_FOLDERS),
        Item::Input { path, .. } => std::path::absolute(path).ok(),
        _ => None,
    });
    let libraries: Vec<_> = files.filter(|file| is_shared(file) && !file.starts_with(library_dir)).collect();
    if libraries.is_empty() {
        return BTreeSet::new();
    }
    // Without `ldd`, the link goes ahead as it is.
    let listing = Command::new("ldd").args(libraries).output().map(|output| output.stdout).unwrap_or_default();
    let listing = String::from_utf8_lossy(&listing);
    let sonames = listing.lines().filter_map(|line| line.split_whitespace().next());
    let ours = sonames.filter(|name| name.starts_with("libamdhip64.so.")).map(|name| library_dir.join(name));
    ours.filter(|file| file.exists()).collect()
}

fn is_shared(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".so") || name.contains(".so.")
}
