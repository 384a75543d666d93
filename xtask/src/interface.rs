//! Keeps what programs and scripts rely on from disappearing: symbols, layouts, flags and files.
//!
//! `xtask/interface.txt` has a line for each subject, with its facts after a colon. The prefix may have more.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use crate::project::Project;

type Facts = BTreeMap<String, BTreeSet<String>>;

const RECORD: &str = "xtask/interface.txt";
const HEADING: &str = "# What has been released. `cargo xtask interface` adds to this, and nothing may leave it.\n";
/// `hipcc` lists no options, since it takes clang's. These are the ones that clang alone would refuse or misread.
const HIPCC_FLAGS: &str = "--genco --use_fast_math -use_fast_math --offload-arch=gfx90a --amdgpu-target=gfx1030 \
    --rocm-path=/none --hip-path=/none -mcumode -munsafe-fp-atomics -mwavefrontsize64 -fgpu-rdc -xcu";

pub fn check(project: &Project) -> Result<()> {
    let missing = missing(&recorded(project)?, &present(project)?);
    ensure!(missing.is_empty(), "these were released, and are gone or have changed:\n  {}", missing.join("\n  "));
    Ok(())
}

pub fn record(project: &Project) -> Result<()> {
    check(project)?;
    let line = |(subject, facts): (String, BTreeSet<_>)| format!("{subject}: {}\n", Vec::from_iter(facts).join(" "));
    Ok(project
        .sh
        .write_file(RECORD, HEADING.to_owned() + &String::from_iter(present(project)?.into_iter().map(line)))?)
}

fn missing(recorded: &Facts, present: &Facts) -> Vec<String> {
    let gone = |(subject, facts): (&String, &BTreeSet<String>)| {
        let gone = Vec::from_iter(facts.difference(present.get(subject).unwrap_or(&BTreeSet::new())).cloned());
        (!gone.is_empty()).then(|| format!("{subject}: {}", gone.join(" ")))
    };
    recorded.iter().filter_map(gone).collect()
}

fn recorded(project: &Project) -> Result<Facts> {
    let text = project.sh.read_file(RECORD)?;
    let parse = |line: &str| {
        let (subject, facts) = line.split_once(": ").with_context(|| format!("{RECORD} has a damaged line: {line}"))?;
        Ok((subject.into(), facts.split(' ').map(String::from).collect()))
    };
    text.lines().filter(|line| !line.starts_with('#')).map(parse).collect()
}

fn present(project: &Project) -> Result<Facts> {
    let (sh, dist, mut facts) = (&project.sh, &project.dist, Facts::new());
    let mut note = |subject: String, fact: &str| _ = facts.entry(subject).or_default().insert(fact.into());
    let private = ["(", "-path", "*/lib/hipze", "-o", "-name", "detail", "-o", "-name", "doc", ")", "-prune", "-o"];
    for file in cmd!(sh, "find {dist} {private...} -not -type d -printf '%P\n'").quiet().read()?.lines() {
        let (folder, name) = file.rsplit_once('/').unwrap_or((".", file));
        note(format!("files in {folder}"), name);
        if folder == "lib" && name.contains(".so.") {
            let symbols = cmd!(sh, "nm --dynamic --defined-only --format=just-symbols {dist}/{file}").quiet().read()?;
            symbols.lines().for_each(|symbol| note(format!("symbol {symbol}"), name));
        }
    }
    layouts(project, &mut note)?;
    for program in ["bin/hipze", "bin/hipconfig"] {
        flags(project, &dist.join(program), &[], &mut note)?;
    }
    flags(project, &std::env::current_exe()?, &["install"], &mut note)?;
    for flag in HIPCC_FLAGS.split_whitespace() {
        let probe = cmd!(sh, "{dist}/bin/hipcc -Werror=unknown-argument {flag} '-###' samples/saxpy.hip");
        if probe.quiet().ignore_stderr().run().is_ok() {
            note("flags of hipcc".into(), flag);
        }
    }
    Ok(facts)
}

/// Reads a program's `--help`, and that of each of its commands.
fn flags(project: &Project, program: &Path, commands: &[&str], note: &mut impl FnMut(String, &str)) -> Result<()> {
    let help = cmd!(project.sh, "{program} {commands...} -h").quiet().read()?;
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let subject = format!("flags of {}", [&[&*name], commands].concat().join(" "));
    let section = |title: &'static str| {
        help.lines().skip_while(move |line| *line != title).skip(1).take_while(|line| !line.is_empty())
    };
    for line in section("Options:") {
        let words = line.split([' ', ',']).filter(|word| !word.is_empty());
        words.take_while(|word| word.starts_with('-')).for_each(|flag| note(subject.clone(), flag));
    }
    for command in section("Commands:").filter_map(|line| line.split_whitespace().next()).filter(|&word| word != "help")
    {
        note(subject.clone(), command);
        flags(project, program, &[commands, &[command]].concat(), note)?;
    }
    Ok(())
}

/// Each structure's size and alignment, and the offset of each member, as C sees them.
fn layouts(project: &Project, note: &mut impl FnMut(String, &str)) -> Result<()> {
    let headers =
        ["hip_runtime", "hip_complex", "hip_interop", "hiprtc"].map(|name| format!("#include <hip/{name}.h>\n"));
    let dump = |what: &str, source: &str| {
        let include = project.dist.join("include");
        let clang = cmd!(project.sh, "clang-22 -I{include} -fsyntax-only -ferror-limit=0 -Xclang {what} -xc -");
        clang.stdin(headers.concat() + source).quiet().ignore_stderr().ignore_status().read()
    };
    let is_ours = |name: &&str| {
        let is_vector = name.ends_with(|last: char| last.is_ascii_digit()) && !name.contains('_');
        is_vector || ["hip", "HIP", "texture", "surface"].iter().any(|start| name.starts_with(start))
    };
    let tree = dump("-ast-dump", "")?;
    let typedefs = tree.lines().filter(|line| line.contains("-TypedefDecl "));
    let names = typedefs.filter_map(|line| line.split(" '").next()?.rsplit(' ').next()).filter(is_ours);
    // The probe of an incomplete type is an error, and is left out of the dump.
    let probe =
        |name| format!("struct probe_{name} {{ {name} value; }}; int size_{name} = sizeof(struct probe_{name});\n");
    let layouts = dump("-fdump-record-layouts", &String::from_iter(BTreeSet::from_iter(names).into_iter().map(probe)))?;
    for layout in layouts.split("| struct probe_").skip(1) {
        let (name, members) = layout.split_once('\n').unwrap_or_default();
        let mut path = Vec::new();
        for (offset, member) in members.lines().map_while(|line| line.split_once('|')) {
            let mut note = |fact: &str| note(format!("layout of {name}"), fact);
            if let Some(totals) = member.trim().strip_prefix('[') {
                totals.split([',', ' ', ']']).filter(|total| total.contains('=')).for_each(&mut note);
                break;
            }
            // Each level is indented by two, and an unnamed member's line ends with its type.
            path.truncate((member.len() - member.trim_start().len()) / 2 - 1);
            path.push(member.rsplit(' ').next().filter(|name| !name.is_empty() && !name.ends_with(')')));
            let member = Vec::from_iter(path[1..].iter().flatten().copied()).join(".");
            // What is reserved may be put to use.
            if !member.is_empty() && !["reserved", "pad"].iter().any(|word| member.to_lowercase().contains(word)) {
                note(&format!("{member}@{}", offset.trim()));
            }
        }
    }
    Ok(())
}

#[test]
fn additions_pass_and_losses_do_not() {
    let facts = |subjects: &[(&str, &str)]| -> Facts {
        subjects
            .iter()
            .map(|(subject, facts)| (subject.to_string(), facts.split(' ').map(String::from).collect()))
            .collect()
    };
    let recorded = facts(&[("layout of a", "x@0 y@4"), ("symbol b", "libc")]);
    assert!(
        missing(&recorded, &facts(&[("layout of a", "x@0 y@4 z@8"), ("symbol b", "libc"), ("new", "d")])).is_empty()
    );
    assert_eq!(missing(&recorded, &facts(&[("layout of a", "x@0 y@8")])), ["layout of a: y@4", "symbol b: libc"]);
}
