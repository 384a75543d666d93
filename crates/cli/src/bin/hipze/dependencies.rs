//! The libraries that a program or a library would get under `hipze run`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

const DYNAMIC_LINKER: &str = "/lib64/ld-linux-x86-64.so.2";

#[derive(Default, Debug, PartialEq)]
pub struct Dependencies {
    /// Each name that is needed, directly or not, and its file.
    pub found: Vec<(String, PathBuf)>,
    pub missing: Vec<String>,
    /// The linker's complaints about symbol versions.
    pub mismatches: Vec<String>,
}

impl Dependencies {
    /// Asks the dynamic linker, as `ldd` does. None of the files' code runs.
    pub fn of(path: &Path) -> Result<Self> {
        let mut linker = crate::run::command(DYNAMIC_LINKER)?;
        let output = linker.env("LD_TRACE_LOADED_OBJECTS", "1").arg(path.canonicalize()?).output();
        let output = output.with_context(|| format!("cannot run {DYNAMIC_LINKER}"))?;
        Ok(Self::parse(&String::from_utf8_lossy(&[output.stdout, output.stderr].concat())))
    }

    fn parse(listing: &str) -> Self {
        let mut all = Self::default();
        for line in listing.lines() {
            let place = line.trim().rsplit_once(" (0x").map(|(place, _)| place);
            match (place, line.trim().split_once(" => ")) {
                (None, Some((name, _))) if !all.missing.iter().any(|known| known == name) => {
                    all.missing.push(name.into())
                }
                (Some(place), _) if place.contains('/') => {
                    let (name, file) = place.split_once(" => ").unwrap_or((place, place));
                    all.found.push((name.into(), file.into()));
                }
                _ if line.contains(": version `") => all.mismatches.extend(line.split_once(": ").map(|it| it.1.into())),
                _ => {}
            }
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_line_is_understood() {
        let listing = "./app: /lib/libc.so.6: version `GLIBC_2.38' not found (required by ./app)\n\
                       \tlinux-vdso.so.1 (0x00007ffd)\n\tliba.so.1 => /my lib/liba.so.1 (0x00007f)\n\
                       \tlibb.so => not found\n\tlibb.so => not found\n\t/opt/libc.so (0x00007e)\n";
        let found = [("liba.so.1", "/my lib/liba.so.1"), ("/opt/libc.so", "/opt/libc.so")];
        let expected = Dependencies {
            found: found.map(|(name, file)| (name.into(), file.into())).into(),
            missing: vec!["libb.so".into()],
            mismatches: vec!["/lib/libc.so.6: version `GLIBC_2.38' not found (required by ./app)".into()],
        };
        assert_eq!(Dependencies::parse(listing), expected);
    }
}
