//! `hipcc`: runs clang with hipze's headers, device compiler and library.
//!
//! Under the name `clang++` or `clang` it stands in for AMD's compiler itself, which is what CMake's HIP language wants.

mod arguments;
mod command;
mod jobs;
mod overlap;
mod preprocessed;
mod sonames;

use std::{
    env,
    ffi::OsString,
    io::Write,
    os::unix::{ffi::OsStrExt, process::CommandExt},
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

use anyhow::{Context, Result, bail};
use arguments::{Personality, Request};
use hipze_system::install;

/// Longer command lines go to clang in a response file.
const MAX_COMMAND_BYTES: usize = 100_000;

const HELP: &str = "\
Usage: hipcc [OPTIONS] FILE...

Compiles and links HIP programs. It takes clang's options; `hipcc --help-hidden` lists them all.

  hipcc app.hip -o app                  build a program, at -O3 unless told otherwise
  hipcc -c -fgpu-rdc a.hip              compile device code that calls into other files
  hipcc --genco kernels.hip -o k.co     build a module for hipModuleLoad

Device code is built once for all devices. --offload-arch says which AMD GPU it is compiled as; the default is gfx1030.
";

fn main() -> ExitCode {
    // SAFETY: no thread has been started yet.
    unsafe { hipze_system::tool::start() };
    run().unwrap_or_else(|error| {
        eprintln!("hipcc: error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode> {
    let mut words = env::args_os();
    let personality = Personality::of(Path::new(&words.next().unwrap_or_default()));
    let mut request = Request::parse(personality, words.collect())?;
    if request.has("--help") && personality == Personality::Hipcc {
        print!("{HELP}");
        return Ok(ExitCode::SUCCESS);
    }
    let appended = [("HIPCC_COMPILE_FLAGS_APPEND", request.compiles()), ("HIPCC_LINK_FLAGS_APPEND", request.links())];
    for (variable, _) in appended.into_iter().filter(|(_, applies)| *applies && personality == Personality::Hipcc) {
        let text = env::var_os(variable).unwrap_or_default();
        request.extend(arguments::split(text.as_bytes()).with_context(|| format!("in {variable}"))?)?;
    }
    if request.has("--version") && personality == Personality::Hipcc {
        println!("HIP version: {}", hipze_system::hip_version::full());
    }

    let copies = request.copy_streams()?;
    let clang = find_clang()?;
    let mut line = command::build(&request, install::prefix()?, &resource_dir(&clang)?);
    line.extend(overlap::identity(&request));
    if env::var_os("HIPCC_VERBOSE").is_some_and(|level| level != "0") {
        eprintln!("hipcc-cmd: {} {}", clang.display(), String::from_utf8_lossy(&quote(&line)));
    }
    let cannot_run = || format!("cannot run {}", clang.display());
    let is_long = line.iter().map(|word| word.len() + 1).sum::<usize>() > MAX_COMMAND_BYTES;
    let mut file = is_long.then(tempfile::NamedTempFile::new).transpose().context("cannot make a response file")?;
    if let Some(file) = &mut file {
        file.write_all(&quote(&line))?;
        line = vec![command::joined("@", file.path())];
    }
    let exit_code = |succeeded| if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    if preprocessed::is_involved(&request)
        && let Some(succeeded) = preprocessed::compile(&request, &clang, &line)?
    {
        return Ok(exit_code(succeeded));
    }
    // Temporary files must be removed afterwards.
    if is_long || !copies.is_empty() {
        let status = Command::new(&clang).args(line).status().with_context(cannot_run)?;
        return Ok(ExitCode::from(status.code().unwrap_or(1) as u8));
    }
    match overlap::Plan::new(&request, &clang, &line) {
        Some(plan) => plan.run().map(exit_code),
        None => Err(Command::new(&clang).args(line).exec()).with_context(cannot_run),
    }
}

/// Quotes words as response files and shells read them.
fn quote(words: &[OsString]) -> Vec<u8> {
    let mut text = Vec::new();
    for word in words {
        for &byte in word.as_bytes() {
            if !byte.is_ascii_alphanumeric() && byte.is_ascii() && !b"-_=+/.,:@".contains(&byte) {
                text.push(b'\\');
            }
            text.push(byte);
        }
        text.push(b' ');
    }
    text
}

fn find_clang() -> Result<PathBuf> {
    if let Some(path) = env::var_os("HIPZE_CLANG") {
        return Path::new(&path).canonicalize().with_context(|| format!("HIPZE_CLANG: {}", path.display()));
    }
    let built_with = option_env!("LLVM_SYS_221_PREFIX").map(|prefix| Path::new(prefix).join("bin/clang"));
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&path).map(|folder| folder.join("clang-22"));
    let mut candidates = install::llvm_program("clang").into_iter().chain(built_with).chain(on_path);
    candidates.find_map(|file| file.canonicalize().ok()).context(
        "clang 22 is not installed; install it (on Debian: clang-22 clang-tools-22 llvm-22), or name it in HIPZE_CLANG",
    )
}

/// The folder with clang's own headers. Asking clang would cost a process on every run.
fn resource_dir(clang: &Path) -> Result<PathBuf> {
    let prefix = clang.ancestors().nth(2).unwrap_or(clang);
    if let Some(folder) = ["lib", "lib64"].map(|lib| prefix.join(lib).join("clang/22")).into_iter().find(|f| f.is_dir())
    {
        return Ok(folder);
    }
    let answer = Command::new(clang).arg("-print-resource-dir").output();
    let answer = answer.with_context(|| format!("cannot run {}", clang.display()))?;
    let folder = PathBuf::from(String::from_utf8_lossy(&answer.stdout).trim());
    if !folder.ends_with("22") {
        bail!("{} is not clang 22, which hipze's device compiler needs", clang.display());
    }
    Ok(folder)
}
