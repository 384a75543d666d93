//! `hipze-compile`. Its command line is private: only the same release's libraries and `hipcc` run it.

use std::{
    io::{Read, Write, stdin, stdout},
    path::Path,
    process::ExitCode,
};

use anyhow::{Result, bail};
use hipze_compiler::{front::bitcode, job};
use hipze_compiler_client::cache;

fn run() -> Result<()> {
    let mut words = std::env::args_os();
    let program = words.next().unwrap_or_default();
    if let Some(name) = bitcode::PROGRAM_NAMES.into_iter().find(|name| Path::new(&program).ends_with(name)) {
        return bitcode::main(name, words);
    }
    let arguments: Vec<_> = words.collect();
    match &arguments[..] {
        [mode, json] if mode == "job" => {
            let mut input = Vec::new();
            stdin().read_to_end(&mut input)?;
            let result = job::run(&serde_json::from_slice(json.as_encoded_bytes())?, &input)?;
            cache::frame(&result, &mut stdout())?;
            Ok(stdout().flush()?)
        }
        _ => bail!("this program is run by hipcc and the runtime"),
    }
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
