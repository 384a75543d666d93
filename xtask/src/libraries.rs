//! Places `libamdhip64` in the prefix: the runtime, and for each soname a thin library of jumps into it.
//!
//! A preloaded library stands in for one soname only, and symbol versions do not tell the ABIs of 5, 6 and 7 apart.
//! So each soname gets a library of its own, while a process that loads several still has one runtime.

use std::{collections::BTreeSet, fmt::Write, fs, path::Path};

use anyhow::{Result, bail};
use xshell::cmd;

use crate::{dist, project::Project};

const RUNTIME: &str = "libhipze_runtime.so";
const SONAMES: [u32; 3] = [5, 6, 7];
/// The one that our headers describe.
const LINKED_SONAME: u32 = 6;

const EMPTY_LINKER_SCRIPT: &str =
    "/* Build files for ROCm link HSA beside HIP. hipze needs none, so this adds nothing. */\n";

/// One line of the library's symbol table.
pub struct Export {
    pub name: String,
    /// The function that it leads to: another name's for an alias.
    pub function: String,
    pub version: String,
}

pub fn exports(project: &Project) -> Result<Vec<Export>> {
    let list = fs::read_to_string(project.root.join("src/api/exports.txt"))?;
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
    let range = |name: &String| Export { name: name.clone(), function: name.clone(), version: "ROCTX_4.1".into() };
    let ranges: Vec<_> = implemented.iter().filter(|name| name.starts_with("roctx")).map(range).collect();
    let is_listed = |function: &str| exports.iter().chain(&ranges).any(|export| function.ends_with(&export.function));
    if let Some(stray) = implemented.iter().find(|function| *function != "refuse" && !is_listed(function)) {
        bail!("{stray} is missing from src/api/exports.txt");
    }

    let link = |name: &str, major: u32, exports: &[Export], constructor: &str| {
        let soname = format!("{name}.so.{major}");
        let [library, source, versions] = ["", ".s", ".map"].map(|ending| work.join(format!("{soname}{ending}")));
        dist::write(&versions, version_script(exports)?.as_bytes(), 0o644)?;
        dist::write(&source, (jumps(exports, &implemented, major)? + constructor).as_bytes(), 0o644)?;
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
    dist::write(&lib.join("libhsa-runtime64.so"), EMPTY_LINKER_SCRIPT.as_bytes(), 0o644)?;
    link("libroctx64", 4, &ranges, "")?;
    dist::link("libroctx64.so.4", &lib.join("libroctx64.so"))?;
    SONAMES.into_iter().try_for_each(|major| link("libamdhip64", major, &exports, &announcement(major)))?;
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

fn jumps(exports: &[Export], implemented: &BTreeSet<String>, major: u32) -> Result<String> {
    let mut source = String::new();
    for Export { name, function, .. } in exports {
        writeln!(source, ".text\n.globl {name}\n.type {name}, @function\n.p2align 3\n{name}:")?;
        let candidates = [format!("v{major}_{function}"), function.clone(), format!("refused_{function}")];
        match candidates.into_iter().find(|name| implemented.contains(name)) {
            Some(target) => writeln!(source, "  jmp *hipze_{target}@GOTPCREL(%rip)\n.size {name}, .-{name}")?,
            None => {
                writeln!(source, "  lea 1f(%rip), %rdi\n  jmp *hipze_refuse@GOTPCREL(%rip)\n.size {name}, .-{name}")?;
                writeln!(source, ".section .rodata\n1: .asciz \"{function}\"")?;
            }
        }
    }
    Ok(source)
}
