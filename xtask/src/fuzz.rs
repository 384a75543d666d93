//! Runs libFuzzer on the readers in `crates/fuzz`.

use anyhow::Result;
use clap::ValueEnum;
use xshell::cmd;

use crate::{packages, project::Project};

#[derive(Clone, Copy, ValueEnum)]
pub enum Reader {
    Bundles,
    CodeObjects,
    Spirv,
}

const LIBRARY: &str = "/usr/lib/llvm-22/lib/libFuzzer.a";
/// Naming it keeps the flags away from build scripts, which do not link libFuzzer.
const TARGET: &str = "x86_64-unknown-linux-gnu";
const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares -Cdebug-assertions -Coverflow-checks";

/// The corpus, and any input that fails, stay in `target/fuzz`.
pub fn run(project: &Project, readers: &[Reader], minutes: u32) -> Result<()> {
    packages::ensure(
        project,
        &[packages::BUILD, &[("spirv-tools", "spirv-val"), ("libfuzzer-22-dev", LIBRARY)]].concat(),
    )?;
    let sh = &project.sh;
    cmd!(sh, "cargo build --release --package hipze-fuzz --features libfuzzer --target {TARGET}")
        .env("RUSTFLAGS", format!("{COVERAGE} -Clink-arg={LIBRARY} -Clink-arg=-lstdc++"))
        .env("CARGO_PROFILE_RELEASE_LTO", "off")
        .run()?;
    let (program, seconds) = (project.target.join(TARGET).join("release/hipze-fuzz"), (60 * minutes).to_string());
    let readers = if readers.is_empty() { Reader::value_variants() } else { readers };
    for reader in readers.iter().filter_map(Reader::to_possible_value) {
        let (name, folder) = (reader.get_name(), project.target.join("fuzz"));
        let corpus = sh.create_dir(folder.join(name))?;
        cmd!(sh, "{program} {name} {corpus} -max_total_time={seconds} -timeout=10 -artifact_prefix={folder}/{name}-")
            .run()?;
    }
    Ok(())
}
