//! Which release of HIP 5 the program expects.
//!
//! The releases share `libamdhip64.so.5`, but 5.3 numbered the types of nodes anew and rearranged
//! `hipMemAllocationProp`, and 5.7 gave managed memory a type of its own. A binary does not name its headers, so this
//! takes the first of these that gives one answer:
//!
//! 1. `HIPZE_HIP5`.
//! 2. The compilers' notes in the loaded files that call HIP.
//! 3. The installed libraries of AMD, whose behaviour the program would get without hipze.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use hipze_system::libraries;
use object::read::elf::ElfFile64;
use object::{Object, ObjectSection, ObjectSymbol};

use crate::config::CONFIG;
use crate::error::{Error, Result};

const SONAME: &str = "libamdhip64.so.5";

/// Distributions build each release of HIP with one clang.
const DISTRIBUTIONS: [(&str, u32); 3] =
    [("Debian clang version 15.", 2), ("Debian clang version 17.", 7), ("Ubuntu clang version 17.", 7)];

/// The minor version. Where it cannot be told, the calls that depend on it are refused.
pub fn minor() -> Result<u32> {
    static MINOR: LazyLock<Result<u32>> = LazyLock::new(|| {
        let from_compilers = || only(libraries::loaded().iter().filter_map(|file| of_compiler(file)));
        let from_libraries = || only(libraries::search_path().into_iter().filter_map(of_installed_library));
        CONFIG.hip5_minor.or_else(from_compilers).or_else(from_libraries).ok_or_else(|| {
            Error::NotSupported.because(
                "this call's answer differs between releases of HIP 5, and the program does not show which it was \
                 built for; set HIPZE_HIP5, for example to 5.2 or 5.7",
            )
        })
    });
    *MINOR
}

fn only(minors: impl Iterator<Item = u32>) -> Option<u32> {
    let mut minors: BTreeSet<_> = minors.collect();
    minors.pop_first().filter(|_| minors.is_empty())
}

fn digit_after(text: &str, start: &str) -> Option<u32> {
    text.split_once(start)?.1.chars().next()?.to_digit(10)
}

fn of_compiler(path: &Path) -> Option<u32> {
    // SAFETY: the dynamic linker has mapped the file too, so nobody may change it.
    let bytes = unsafe { memmap2::Mmap::map(&File::open(path).ok()?) }.ok()?;
    let file = ElfFile64::<object::Endianness>::parse(&*bytes).ok()?;
    let is_hip = |name: &str| name.trim_start_matches('_').starts_with("hip") && !name.contains("hipze_");
    let mut imports = file.dynamic_symbols().filter(|symbol| symbol.is_undefined());
    imports.find(|symbol| symbol.name().is_ok_and(is_hip))?;
    of_comment(&String::from_utf8_lossy(file.section_by_name(".comment")?.data().ok()?))
}

/// AMD's clang names its release, as in `roc-5.4.3`.
fn of_comment(comment: &str) -> Option<u32> {
    let of_distribution = || only(DISTRIBUTIONS.iter().filter(|(note, _)| comment.contains(note)).map(|known| known.1));
    digit_after(comment, " roc-5.").or_else(of_distribution)
}

/// AMD's soname is a link to a file such as `libamdhip64.so.5.2.21153`. Ours is not.
fn of_installed_library(folder: PathBuf) -> Option<u32> {
    digit_after(folder.join(SONAME).canonicalize().ok()?.file_name()?.to_str()?, ".so.5.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compilers_note_names_the_release_or_none() {
        let amd =
            "GCC: 11\0AMD clang version 15.0.0 (https://github.com/RadeonOpenCompute/llvm-project roc-5.4.3 23045)";
        assert_eq!(of_comment(amd), Some(4));
        assert_eq!(of_comment("Debian clang version 15.0.6\0Linker: Debian LLD 15.0.6"), Some(2));
        assert_eq!(of_comment("Debian clang version 17.0.6 (22)"), Some(7));
        assert_eq!(of_comment("Debian clang version 15.0.6\0Debian clang version 17.0.6"), None);
        assert_eq!(of_comment("GCC: (Debian 12.2.0-14) 12.2.0\0Debian clang version 22.1.0"), None);
    }
}
