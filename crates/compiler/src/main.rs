//! `hipze-compile`. Its command line is private: only the same release's libraries, `hipcc` and tests run it.
//!
//! `hipze-compile passes NAME... < FILE.ll` prints the IR and the manifest after just those passes.

use std::{
    io::{Read, Write, stdin, stdout},
    path::Path,
    process::ExitCode,
};

use anyhow::{Result, bail};
use hipze_compiler::{front::bitcode, ir::Module, job, passes};
use hipze_compiler_client::cache;

fn run() -> Result<()> {
    let mut words = std::env::args_os();
    let program = words.next().unwrap_or_default();
    if let Some(name) = bitcode::PROGRAM_NAMES.into_iter().find(|name| Path::new(&program).ends_with(name)) {
        return bitcode::main(name, words);
    }
    let arguments: Vec<_> = words.map(|word| word.to_string_lossy().into_owned()).collect();
    match &arguments[..] {
        [mode, json] if mode == "job" => {
            cache::frame(&job::run(&serde_json::from_str(json)?, &read_input()?)?, &mut stdout())?;
            Ok(stdout().flush()?)
        }
        [mode, names @ ..] if mode == "passes" => {
            let unit = passes::run_named(Module::parse(&read_input()?)?, names)?;
            Ok(writeln!(stdout(), "{}; manifest: {}", unit.module, serde_json::to_string(&unit.manifest)?)?)
        }
        _ => bail!("this program is run by hipcc and the runtime"),
    }
}

fn read_input() -> Result<Vec<u8>> {
    let mut input = Vec::new();
    stdin().read_to_end(&mut input)?;
    Ok(input)
}

fn main() -> ExitCode {
    // SAFETY: no thread has been started yet.
    unsafe { hipze_system::tool::start() };
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}
