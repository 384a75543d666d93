//! Places `libamdhip64` in the prefix: the runtime, and for each soname a thin library of jumps into it.
//!
//! A preloaded library stands in for one soname only, and symbol versions do not tell the ABIs of 5, 6 and 7 apart.
//! So each soname gets a library of its own, while a process that loads several still has one runtime. The libraries
//! of `src/api/companions` are made in the same way.

use std::{collections::BTreeSet, fmt::Write, fs, path::Path};

use anyhow::{Result, bail};
use xshell::cmd;

use crate::{dist, project::Project};

const RUNTIME: &str = "libhipze_runtime.so";
const SONAMES: [u32; 3] = [5, 6, 7];
/// The one that our headers describe.
const LINKED_SONAME: u32 = 6;

/// Each library of `src/api/companions`: its name there, its file, and its sonames. `-l` takes the last.
const COMPANIONS: [(&str, &str, &[u32]); 5] = [
    ("hsa", "libhsa-runtime64", &[1]),
    ("rccl", "librccl", &[1]),
    ("roctracer", "libroctracer64", &[1, 4]),
    ("roctx", "libroctx64", &[1, 4]),
    ("smi", "librocm_smi64", &[5, 6, 7, 1]),
];

/// One line of the library's symbol table.
pub struct Export {
    pub name: String,
    /// The function that it leads to: another name's for an alias.
    pub function: String,
    /// Empty in a library without symbol versions.
    pub version: String,
}

pub fn exports(project: &Project) -> Result<Vec<Export>> {
    read_exports(&project.root.join("src/api/exports.txt"))
}

fn read_exports(path: &Path) -> Result<Vec<Export>> {
    let list = fs::read_to_string(path)?;
    let (mut exports, mut version) = (Vec::new(), "");
    for word in list.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace) {
        if let Some(next) = word.strip_suffix(':') {
            version = next;
        } else {
            let (name, function) = word.split_once('=').unwrap_or((word, word));
            exports.push(Export { name: name.into(), function: function.into(), version: version.into() });
        }
    }
    Ok(exports)
}

/// The functions that the built runtime defines, without their prefix.
pub fn implemented(project: &Project) -> Result<BTreeSet<String>> {
    let runtime = project.built(RUNTIME);
    let symbols = cmd!(project.sh, "nm --dynamic --defined-only --format=just-symbols {runtime}").quiet().read()?;
    Ok(symbols.lines().filter_map(|symbol| symbol.strip_prefix("hipze_")).map(String::from).collect())
}

pub fn install(project: &Project) -> Result<()> {
    let (lib, work) = (project.dist.join("lib"), project.target.join("sonames"));
    let runtime = lib.join("hipze").join(RUNTIME);
    dist::copy(&project.built(RUNTIME), &runtime)?;

    let (exports, implemented) = (exports(project)?, implemented(project)?);
    let list_of = |name: &str| read_exports(&project.root.join(format!("src/api/companions/{name}.txt")));
    let companions = COMPANIONS.iter().map(|(name, ..)| list_of(name)).collect::<Result<Vec<_>>>()?;
    let is_listed = |function: &str| {
        let mut all = exports.iter().chain(companions.iter().flatten());
        function == "refuse"
            || function.starts_with("refuse_")
            || all.any(|export| function.ends_with(&export.function))
    };
    if let Some(stray) = implemented.iter().find(|function| !is_listed(function)) {
        bail!("{stray} is missing from src/api/exports.txt, or from its list in src/api/companions");
    }

    let link = |name: &str, major: u32, exports: &[Export], refusal: &str, constructor: &str| {
        let soname = format!("{name}.so.{major}");
        let [library, source, versions] = ["", ".s", ".map"].map(|ending| work.join(format!("{soname}{ending}")));
        dist::write(&versions, version_script(exports)?.as_bytes(), 0o644)?;
        dist::write(&source, (jumps(exports, &implemented, major, refusal)? + constructor).as_bytes(), 0o644)?;
        // An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH, so the runtime is always this prefix's.
        let flags = ["-shared", "-nostdlib", "-Wl,-z,noexecstack,-z,defs,--disable-new-dtags,-rpath,$ORIGIN/hipze"];
        cmd!(
            project.sh,
            "cc {flags...} -Wl,-soname,{soname} -Xlinker --version-script={versions} {source} {runtime} -o {library}"
        )
        .quiet()
        .run()?;
        dist::copy(&library, &lib.join(soname))
    };
    for ((name, file, majors), exports) in COMPANIONS.into_iter().zip(&companions) {
        majors.iter().try_for_each(|&major| link(file, major, exports, &format!("refuse_{name}"), ""))?;
        dist::link(&format!("{file}.so.{}", majors[majors.len() - 1]), &lib.join(format!("{file}.so")))?;
    }
    SONAMES.into_iter().try_for_each(|major| link("libamdhip64", major, &exports, "refuse", &announcement(major)))?;
    dist::link(&format!("libamdhip64.so.{LINKED_SONAME}"), &lib.join("libamdhip64.so"))
}

/// Builds the runtime with debug assertions, and gives `run` the path to preload it from.
pub fn with_debug_runtime(project: &Project, run: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    cmd!(project.sh, "cargo build --package hipze").run()?;
    // It looks for the rest of its prefix above itself.
    let folder = project.dist.join("debug");
    dist::copy(&project.target.join("debug").join(RUNTIME), &folder.join(RUNTIME))?;
    run(&folder.join(RUNTIME)).and(project.sh.remove_path(&folder).map_err(Into::into))
}

fn version_script(exports: &[Export]) -> Result<String> {
    let mut script = String::new();
    for group in exports.chunk_by(|a, b| a.version == b.version) {
        let names: String = group.iter().map(|export| format!("  {};\n", export.name)).collect();
        writeln!(script, "{} {{\n{names}}};", group[0].version)?;
    }
    Ok(script)
}

/// A constructor that tells the runtime which soname has been loaded.
fn announcement(major: u32) -> String {
    format!(
        ".text\n1: mov ${major}, %edi\n  jmp *__hipze_soname_loaded@GOTPCREL(%rip)\n\
         .section .init_array, \"aw\"\n.p2align 3\n.quad 1b\n"
    )
}

/// A function that the runtime lacks leads to `refusal`, with its name. Those names have a section of their own, which
/// `hipze inspect` reads.
fn jumps(exports: &[Export], implemented: &BTreeSet<String>, major: u32, refusal: &str) -> Result<String> {
    let mut source = String::new();
    for Export { name, function, .. } in exports {
        writeln!(source, ".text\n.globl {name}\n.type {name}, @function\n.p2align 3\n{name}:")?;
        let candidates = [format!("v{major}_{function}"), function.clone(), format!("refused_{function}")];
        let target = candidates.into_iter().find(|name| implemented.contains(name));
        match &target {
            Some(target) => writeln!(source, "  jmp *hipze_{target}@GOTPCREL(%rip)")?,
            None => writeln!(source, "  lea 1f(%rip), %rdi\n  jmp *hipze_{refusal}@GOTPCREL(%rip)")?,
        }
        writeln!(source, ".size {name}, .-{name}")?;
        if target.is_none_or(|target| target.starts_with("refused_")) {
            writeln!(source, ".section .hipze_refused, \"a\"\n1: .asciz \"{function}\"")?;
        }
    }
    Ok(source)
}
