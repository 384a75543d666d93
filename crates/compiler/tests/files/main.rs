//! Runs each `.ll` and `.s` file below this folder through a part of the compiler, and checks the output against the
//! file's `CHECK` lines with LLVM's FileCheck. Each `; RUN:` line says which part:
//!
//! | Command | Output |
//! |---|---|
//! | `passes NAME...` | The IR and the manifest after these passes |
//! | `spirv`, `adapt` | The kernel's SPIR-V, as it is cut out for the bundled driver or for Intel's |
//! | `cpu STEP LEVEL` | The CPU back end's IR after a step, for a level of x86-64 |
//! | `xmx` | The kernel's SPIR-V for Intel's matrix units |
//! | `ptx [whole]` | The kernel's PTX, which may be for blocks of whole warps |
//! | `translate PROCESSOR STEP [exact]` | The IR after a step of the translation of machine code |
//!
//! With `fails` in front, the output is the error. `| PREFIX` at the end picks other lines than `CHECK`.
//! `HIPZE_DUMP` names the steps. `cargo test --test files -- --nocapture NAME` shows a test's output.

#[path = "../support/mod.rs"]
mod support;

use std::{fs, os::unix::fs::symlink, path::Path};

use anyhow::{Context, Result, bail, ensure};
use hipze_code_object::{
    convention::Rows,
    cpu_abi::{GroupShape, Processor},
    variant::Variant,
};
use hipze_compiler::{front::spirv, passes::PASSES};
use hipze_compiler_client::compiler::Job;
use libtest_mimic::{Arguments, Trial};
use rspirv::binary::Disassemble;
use support::{COMPILER, KERNEL, Workspace, llvm_tool, output_of};
use xshell::cmd;

fn main() -> Result<()> {
    let (root, arguments) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files"), Arguments::from_args());
    let mut files = Vec::new();
    for folder in fs::read_dir(&root)?.flatten().filter(|entry| entry.path().is_dir()) {
        for file in fs::read_dir(folder.path())? {
            let path = file?.path();
            files.push((fs::read_to_string(&path)?, path));
        }
    }
    files.sort_by(|left, right| left.1.cmp(&right.1));
    let sources: Vec<_> = files.iter().map(|(source, _)| source.clone()).collect();
    let mut trials = vec![Trial::test("each_pass_has_a_file", move || Ok(each_pass_has_a_file(&sources)?))];
    for (source, path) in files {
        let name = path.strip_prefix(&root)?.display().to_string();
        let test = move || check(&path, &source, arguments.nocapture).map_err(|error| format!("{error:#}").into());
        trials.push(Trial::test(name, test));
    }
    libtest_mimic::run(&arguments, trials).exit()
}

fn commands(source: &str) -> impl Iterator<Item = &str> {
    source.lines().filter_map(|line| line.strip_prefix("; RUN: "))
}

fn each_pass_has_a_file(sources: &[String]) -> Result<()> {
    let words: Vec<_> = sources.iter().flat_map(|source| commands(source)).flat_map(str::split_whitespace).collect();
    let missing: Vec<_> = PASSES.iter().map(|pass| pass.0).filter(|name| !words.contains(name)).collect();
    ensure!(missing.is_empty(), "no file runs {missing:?}");
    Ok(())
}

fn check(path: &Path, source: &str, prints: bool) -> Result<()> {
    ensure!(commands(source).next().is_some(), "it has no RUN line");
    for line in commands(source) {
        let (command, prefix) = line.split_once(" | ").unwrap_or((line, "CHECK"));
        let workspace = Workspace::new()?;
        let output = match command.strip_prefix("fails ") {
            Some(command) => format!("{:#}", workspace.run(command, source).err().context("it does not fail")?),
            None => workspace.run(command, source)?,
        };
        if prints {
            println!("{output}");
        }
        let file_check = llvm_tool("FileCheck");
        output_of(cmd!(workspace.sh, "{file_check} {path} --check-prefixes={prefix}").stdin(output))
            .with_context(|| format!("RUN: {line}"))?;
    }
    Ok(())
}

impl Workspace {
    fn run(&self, command: &str, source: &str) -> Result<String> {
        let disassemble = |bytes: Vec<u8>| Ok(spirv::parse(&bytes)?.disassemble());
        match command.split_whitespace().collect::<Vec<_>>()[..] {
            ["passes", ref names @ ..] => {
                Ok(String::from_utf8(output_of(cmd!(self.sh, "{COMPILER} passes {names...}").stdin(source))?)?)
            }
            ["spirv"] => disassemble(self.spirv(source)?),
            ["adapt"] => disassemble(self.compile(&Job::Adapt, &self.spirv(source)?)?),
            ["xmx"] => disassemble(self.compile(&Job::UseXmx, &self.spirv_for(source, false)?)?),
            ["ptx", ref blocks @ ..] => {
                let spirv = self.spirv_for(source, blocks != ["whole"])?;
                Ok(String::from_utf8(self.compile(&Job::Ptx { sm: 90, long_axis: None }, &spirv)?)?)
            }
            ["cpu", step, level] => {
                let (kernel, processor) = (KERNEL.into(), Processor::of_level(level.parse()?));
                let job = Job::Cpu {
                    kernel,
                    sub_group_size: 32,
                    shape: GroupShape::OneRow,
                    checks: Default::default(),
                    processor,
                };
                self.ir_after(step, &job, &self.spirv(source)?)
            }
            ["translate", processor, step, ref mode @ ..] => {
                let variant = match mode {
                    [] => Variant { rows: Rows::One, pointer_align: 16, ..Variant::GENERAL },
                    ["exact"] => Variant { is_exact: true, ..Variant::GENERAL },
                    _ => bail!("{mode:?} is no mode"),
                };
                self.ir_after(step, &Job::Lower { kernel: KERNEL.into(), variant }, &self.assemble(processor, source)?)
            }
            _ => bail!("`{command}` is no command"),
        }
    }

    /// The kernel of a module in textual IR, for blocks of one row.
    fn spirv(&self, source: &str) -> Result<Vec<u8>> {
        self.spirv_for(source, true)
    }

    fn spirv_for(&self, source: &str, has_partial_warp: bool) -> Result<Vec<u8>> {
        let program = self.sh.current_dir().join("llvm-spirv");
        symlink(COMPILER, &program)?;
        self.sh.write_file("k.ll", source)?;
        output_of(cmd!(self.sh, "{program} k.ll -o k.spv"))?;
        let variant = Variant { rows: Rows::One, has_partial_warp, ..Variant::GENERAL };
        self.compile(&Job::Lower { kernel: KERNEL.into(), variant }, &self.sh.read_binary_file("k.spv")?)
    }

    fn ir_after(&self, step: &str, job: &Job, input: &[u8]) -> Result<String> {
        let _dump = self.sh.push_env("HIPZE_DUMP", "dump");
        self.compile(job, input)?;
        // A file's name has the process, the step's number and its name.
        let is_step = |file: &&_| Path::file_stem(file).and_then(|it| it.to_str()?.splitn(3, '-').nth(2)) == Some(step);
        let files = self.sh.read_dir("dump")?;
        let file = files.iter().map(AsRef::as_ref).find(is_step).with_context(|| format!("there is no step {step}"))?;
        Ok(self.sh.read_file(file)?)
    }
}
