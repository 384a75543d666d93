//! `hipze inspect`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{borrow::Cow, process::ExitCode};

use anyhow::Result;
use hipze_code_object::bundle;
use hipze_compiler_client::image;
use hipze_system::install;

use crate::binary::Binary;
use crate::dependencies::Dependencies;
use crate::rocm_libraries;

const KERNELS_SHOWN: usize = 20;

/// The device code of one file.
#[derive(Default)]
struct DeviceCode {
    targets: BTreeSet<String>,
    kernels: Vec<String>,
    is_translated: bool,
    /// Why some of it cannot be loaded.
    errors: BTreeSet<String>,
}

impl DeviceCode {
    fn of(binary: &Binary) -> Self {
        let mut code = Self::default();
        for image in binary.images() {
            let plain = if image.starts_with(bundle::COMPRESSED_MAGIC) {
                bundle::decompress(image).map(Cow::from)
            } else {
                Ok(image.into())
            };
            let opened = plain.map_err(Into::into).and_then(|plain| {
                let entries = bundle::entries(&plain).unwrap_or_default();
                code.targets.extend(entries.iter().filter(|it| !it.is_host()).map(|it| it.target().to_owned()));
                image::open(&plain)
            });
            match opened {
                Ok(object) => {
                    let kernels = &object.manifest().kernels;
                    code.kernels.extend(kernels.iter().map(|kernel| kernel.name.clone()));
                    code.is_translated |= kernels.iter().any(|kernel| kernel.translated);
                }
                Err(error) => _ = code.errors.insert(error.to_string()),
            }
        }
        code
    }

    fn show(&self, shows_all: bool) {
        if !self.targets.is_empty() {
            println!("Targets: {}", list(&self.targets));
        }
        println!("Kernels: {}", self.kernels.len());
        let shown = if shows_all { self.kernels.len() } else { self.kernels.len().min(KERNELS_SHOWN) };
        self.kernels[..shown].iter().for_each(|name| println!("  {name}"));
        if shown < self.kernels.len() {
            println!("  and {} more, which --all shows", self.kernels.len() - shown);
        }
    }
}

/// What decides whether a file and its libraries will run.
#[derive(Default)]
struct Verdict {
    uses_hip: bool,
    is_translated: bool,
    /// What hipze's libraries among the dependencies define, and which of that they refuse.
    offered: BTreeSet<String>,
    refused: BTreeSet<String>,
    refused_imports: BTreeSet<String>,
    obstacles: BTreeSet<String>,
}

impl Verdict {
    /// `place` is empty for the file itself, and otherwise names the library.
    fn add(&mut self, place: &str, binary: &Binary, code: &DeviceCode) {
        self.uses_hip |= !code.kernels.is_empty();
        self.is_translated |= code.is_translated;
        self.obstacles.extend(code.errors.iter().map(|error| format!("{place}{error}")));
        self.refused_imports.extend(binary.symbols(false).into_iter().filter(|name| self.refused.contains(name)));
        if binary.runtime().is_some() && !self.offered.is_empty() {
            let lacking = hip_imports(binary).into_iter().filter(|name| !self.offered.contains(name));
            self.obstacles.extend(lacking.map(|name| format!("{place}hipze lacks {name}")));
        }
    }

    fn add_dependencies(&mut self, dependencies: Dependencies) -> Result<Vec<(String, PathBuf)>> {
        self.obstacles.extend(dependencies.mismatches);
        self.obstacles.extend(dependencies.missing.iter().map(|name| match rocm_libraries::source_of(name) {
            _ if name.starts_with("libamdhip64.so") => format!("hipze has no {name}"),
            Some(source) => format!("{name} is not found; {source}"),
            None => format!("{name} is not found"),
        }));
        let prefix = install::prefix()?;
        let (ours, others): (Vec<_>, _) =
            dependencies.found.into_iter().partition(|(_, file)| file.starts_with(prefix));
        for (_, file) in ours {
            let library = Binary::open(&file)?;
            self.uses_hip = true;
            self.offered.extend(library.symbols(true));
            self.refused.extend(library.refused_functions());
        }
        Ok(others)
    }

    fn show(mut self) -> ExitCode {
        if !self.refused_imports.is_empty() {
            println!("Refused if it calls them: {}", list(&self.refused_imports));
        }
        if !self.uses_hip && self.obstacles.is_empty() {
            self.obstacles.insert("it has no kernels, and does not link to libamdhip64".into());
        }
        self.obstacles.iter().for_each(|obstacle| println!("It will not run: {obstacle}."));
        match (self.obstacles.is_empty(), self.is_translated) {
            (false, _) => return ExitCode::FAILURE,
            (true, true) => {
                println!("It will run if its kernels translate, which `hipze compile` checks for each file.")
            }
            (true, false) => println!("It will run."),
        }
        ExitCode::SUCCESS
    }
}

fn list<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    Vec::from_iter(names.into_iter().map(String::as_str)).join(", ")
}

fn hip_imports(binary: &Binary) -> Vec<String> {
    // Libraries such as hipBLAS also start their names with "hip", but a lower-case letter follows.
    let is_hip = |name: &String| {
        name.trim_start_matches('_').strip_prefix("hip").is_some_and(|rest| rest.starts_with(char::is_uppercase))
    };
    binary.symbols(false).into_iter().filter(is_hip).collect()
}

pub fn run(path: &Path, shows_all: bool) -> Result<ExitCode> {
    let (binary, mut verdict) = (Binary::open(path)?, Verdict::default());
    let code = DeviceCode::of(&binary);
    code.show(shows_all);
    if let Some(runtime) = binary.runtime() {
        println!("Imports from {runtime}: {}", list(&hip_imports(&binary)));
    }
    let libraries = if binary.is_for_host() { verdict.add_dependencies(Dependencies::of(path)?)? } else { Vec::new() };
    verdict.add("", &binary, &code);
    for (name, file) in libraries {
        let library = Binary::open(&file)?;
        let code = DeviceCode::of(&library);
        if library.runtime().is_some() {
            let targets = if code.targets.is_empty() { String::new() } else { format!(" for {}", list(&code.targets)) };
            println!("Library {}: {} kernels{targets}", file.display(), code.kernels.len());
        }
        verdict.add(&format!("in {name}, "), &library, &code);
    }
    Ok(verdict.show())
}
