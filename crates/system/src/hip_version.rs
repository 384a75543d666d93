//! The version of HIP that the headers follow. `hip_version.h` is its one source.

const HEADER: &str = include_str!("../../../include/hip/hip_version.h");

/// The value of `HIP_VERSION_<name>`, such as `MAJOR`.
pub fn part(name: &str) -> &'static str {
    let value = |line: &'static str| line.strip_prefix("#define HIP_VERSION_")?.strip_prefix(name)?.strip_prefix(' ');
    HEADER.lines().find_map(value).expect("the header defines each part").trim_matches('"')
}

/// `major.minor.patch-build`, as `hipconfig --version` prints it.
pub fn full() -> String {
    format!("{}.{}.{}-{}", part("MAJOR"), part("MINOR"), part("PATCH"), part("GITHASH"))
}
