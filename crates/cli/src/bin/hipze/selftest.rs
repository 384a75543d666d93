//! `hipze selftest`. Each check of `selftest.hip` runs in its own process, so a crash or hang spoils no other.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use hipze_code_object::install;

use crate::{info, run};

const SOURCE: &str = include_str!("selftest.hip");
const PATIENCE: Duration = Duration::from_secs(30);
const SKIPPED: i32 = 77;

pub fn run(device: Option<&str>) -> Result<ExitCode> {
    if let Some(filter) = device {
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var("HIPZE_DEVICE", filter) };
    }
    let kernel = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    println!("hipze {} self-test, on Linux {}", env!("CARGO_PKG_VERSION"), kernel.trim());
    let mut missing = Vec::new();
    ensure!(info::show_devices(&mut missing), "there is no device to test. {}", missing.join(" "));

    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let program = build(folder.path())?;
    let names = run::command(&program)?.output().context("cannot run the test program")?;
    ensure!(names.status.success(), "the test program does not start: {}", String::from_utf8_lossy(&names.stderr));

    println!("\nChecks, on device 0:");
    let mut failures = 0;
    for name in String::from_utf8_lossy(&names.stdout).lines() {
        let (verdict, output) = check(run::command(&program)?.arg(name), &folder.path().join("log"))?;
        failures += usize::from(verdict.starts_with("FAILED"));
        println!("  {name:<22} {verdict}");
        // The runtime's notice of a CPU device would stand under every check.
        let is_news = |line: &&str| verdict != "ok" || !line.starts_with("hipze: ");
        output.lines().filter(is_news).take(12).for_each(|line| println!("      {line}"));
    }
    match failures {
        0 => println!("\nNo check failed."),
        _ => println!("\n{failures} failed. Please paste this whole report into a bug."),
    }
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn build(folder: &Path) -> Result<std::path::PathBuf> {
    let (source, program) = (folder.join("selftest.hip"), folder.join("selftest"));
    fs::write(&source, SOURCE)?;
    let mut hipcc = Command::new(install::prefix()?.join("bin/hipcc"));
    let status = hipcc.arg("-O2").arg(source).arg("-o").arg(&program).status().context("cannot run hipcc")?;
    ensure!(status.success(), "hipcc cannot build the test program");
    Ok(program)
}

/// The verdict, and what the check printed.
fn check(command: &mut Command, log: &Path) -> Result<(String, String)> {
    let output = File::create(log)?;
    let mut child = command.stdout(output.try_clone()?).stderr(output).spawn()?;
    let start = Instant::now();
    let verdict = loop {
        match child.try_wait()? {
            Some(status) if status.success() => break "ok".into(),
            Some(status) if status.code() == Some(SKIPPED) => break "skipped".into(),
            Some(status) => break format!("FAILED ({status})"),
            None if start.elapsed() > PATIENCE => {
                // A process that is stuck in a GPU's driver may never end, so it is not waited for.
                child.kill()?;
                break format!("FAILED (no end after {} s)", PATIENCE.as_secs());
            }
            None => std::thread::sleep(Duration::from_millis(10)),
        }
    };
    Ok((verdict, String::from_utf8_lossy(&fs::read(log)?).into_owned()))
}
