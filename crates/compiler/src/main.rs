//! `hipze-compile`. Its command line is private: only the same release's libraries and `hipcc` run it.

use std::process::ExitCode;

use anyhow::{Result, bail};

fn run() -> Result<()> {
    bail!("this program is run by hipcc and the runtime")
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}
