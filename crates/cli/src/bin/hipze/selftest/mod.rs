//! `hipze selftest`. Each check of `main.hip` runs in its own process, so a crash or hang spoils no other.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use hipze_system::install;
use level_zero_sys::ZE_DEVICE_TYPE_GPU;

use crate::{devices, info, run};

const SOURCES: [(&str, &str); 4] = [
    ("main.hip", include_str!("main.hip")),
    ("common.h", include_str!("common.h")),
    ("basics.h", include_str!("basics.h")),
    ("probes.h", include_str!("probes.h")),
];
const TIMEOUT: Duration = Duration::from_secs(30);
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
    missing.iter().for_each(|line| println!("\n{line}"));

    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let program = build(folder.path())?;
    let names = run::command(&program)?.output().context("cannot run the test program")?;
    ensure!(names.status.success(), "the test program does not start: {}", String::from_utf8_lossy(&names.stderr));

    println!("\nChecks, on device 0:");
    let (mut failures, expected_devices, log) = (0, expected_devices().to_string(), folder.path().join("log"));
    for name in String::from_utf8_lossy(&names.stdout).lines() {
        let (verdict, output) = check(run::command(&program)?.args([name, &expected_devices]), &log, TIMEOUT)?;
        failures += usize::from(verdict.starts_with("FAILED"));
        println!("  {name:<30} {verdict}");
        // The runtime's notice of a CPU device would be repeated for every check.
        let is_news = |line: &&str| verdict != "ok" || !line.starts_with("hipze: ");
        output.lines().filter(is_news).take(12).for_each(|line| println!("      {line}"));
    }
    match failures {
        0 => println!("\nNo check failed."),
        _ => println!("\n{failures} failed. Please paste this whole report into a bug."),
    }
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The least number of devices that a program should get: every GPU that a driver offers, unless the user has chosen.
fn expected_devices() -> usize {
    if info::CHOICES.iter().any(|variable| std::env::var_os(variable).is_some()) {
        return 1;
    }
    let drivers = [devices::system_drivers(), devices::bundled_drivers()].into_iter().flatten().flatten();
    let offered = drivers.flat_map(|driver| driver.devices).map(|device| device.properties);
    // The loader may offer the bundled driver's too.
    BTreeSet::from_iter(offered.filter(|device| device.r#type == ZE_DEVICE_TYPE_GPU).map(|gpu| gpu.uuid.id))
        .len()
        .max(1)
}

fn build(folder: &Path) -> Result<std::path::PathBuf> {
    let (source, program) = (folder.join("main.hip"), folder.join("selftest"));
    SOURCES.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
    let mut hipcc = Command::new(install::prefix()?.join("bin/hipcc"));
    let status =
        hipcc.args(["-O2", "-pthread"]).arg(source).arg("-o").arg(&program).status().context("cannot run hipcc")?;
    ensure!(status.success(), "hipcc cannot build the test program");
    Ok(program)
}

/// The verdict, and what the check printed.
fn check(command: &mut Command, log: &Path, timeout: Duration) -> Result<(String, String)> {
    // A new file, since an earlier check that is stuck may still write to the old one.
    let _ = fs::remove_file(log);
    let output = File::create(log)?;
    let mut child = command.stdout(output.try_clone()?).stderr(output).spawn()?;
    let start = Instant::now();
    let verdict = loop {
        match child.try_wait()? {
            Some(status) if status.success() => break "ok".into(),
            Some(status) if status.code() == Some(SKIPPED) => break "skipped".into(),
            Some(status) => break format!("FAILED ({status})"),
            None if start.elapsed() > timeout => {
                // A process that is stuck in a GPU's driver may never end, so it is not waited for.
                child.kill()?;
                break format!("FAILED (no end after {} s)", timeout.as_secs());
            }
            None => std::thread::sleep(Duration::from_millis(10)),
        }
    };
    Ok((verdict, String::from_utf8_lossy(&fs::read(log)?).into_owned()))
}

#[test]
fn a_crash_and_a_hang_are_failures() {
    let folder = tempfile::tempdir().unwrap();
    let run =
        |script, timeout| check(Command::new("sh").args(["-c", script]), &folder.path().join("log"), timeout).unwrap();
    assert_eq!(run("echo reason; exit 77", TIMEOUT), ("skipped".into(), "reason\n".into()));
    assert!(run("kill -9 $$", TIMEOUT).0.starts_with("FAILED (signal: 9"));
    assert_eq!(run("exec sleep 60", Duration::from_secs(1)).0, "FAILED (no end after 1 s)");
}
