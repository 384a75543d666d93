//! Runs `hipze-compile` and LLVM's tools in a temporary folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hipze_code_object::Architecture;
use hipze_compiler_client::{cache, compiler::Job};
use xshell::{Cmd, Shell, TempDir, cmd};

pub const COMPILER: &str = env!("CARGO_BIN_EXE_hipze-compile");

/// The name of each test's kernel.
pub const KERNEL: &str = "k";

pub struct Workspace {
    pub sh: Shell,
    _folder: TempDir,
}

pub fn llvm_tool(name: &str) -> PathBuf {
    Path::new(env!("LLVM_SYS_221_PREFIX")).join("bin").join(name)
}

/// A program's output. The error holds what it wrote to stderr.
pub fn output_of(command: Cmd) -> Result<Vec<u8>> {
    let output = command.quiet().ignore_status().output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}

impl Workspace {
    pub fn new() -> Result<Self> {
        let sh = Shell::new()?;
        let folder = sh.create_temp_dir()?;
        sh.change_dir(folder.path());
        Ok(Self { sh, _folder: folder })
    }

    pub fn compile(&self, job: &Job, input: &[u8]) -> Result<Vec<u8>> {
        let json = serde_json::to_string(job)?;
        cache::unframe(output_of(cmd!(self.sh, "{COMPILER} job {json}").stdin(input))?).context("no result")
    }

    /// A code object whose kernel has this body. `kernel.s` says what its registers hold at the start. Lines with
    /// `.amdhsa_` directives go to the kernel's descriptor.
    pub fn assemble(&self, processor: &str, body: &str) -> Result<Vec<u8>> {
        let (mut directives, code): (Vec<_>, Vec<_>) = body.lines().partition(|line| line.starts_with(".amdhsa_"));
        let lanes = Architecture::of(processor).context("no such processor")?.warp_size;
        directives.extend((lanes == 32).then_some(".amdhsa_wavefront_size32 1"));
        directives.extend(["gfx90a", "gfx942"].contains(&processor).then_some(".amdhsa_accum_offset 64"));
        let source = include_str!("kernel.s")
            .replace("PROCESSOR", processor)
            .replace("LANES", &lanes.to_string())
            .replace("DIRECTIVES", &directives.join("\n"))
            .replace("BODY", &code.join("\n"));
        let (assembler, linker) = (llvm_tool("llvm-mc"), llvm_tool("ld.lld"));
        let assemble = cmd!(self.sh, "{assembler} -triple=amdgcn-amd-amdhsa -mcpu={processor} -filetype=obj -o k.o")
            .arg("-mattr=+real-true16");
        output_of(assemble.stdin(source))?;
        output_of(cmd!(self.sh, "{linker} -shared k.o -o k.co"))?;
        Ok(self.sh.read_binary_file("k.co")?)
    }
}
