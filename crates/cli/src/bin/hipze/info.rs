//! `hipze info`.

use std::process::{Command, ExitCode};

use anyhow::Result;
use hipze_compiler_client::cache::Cache;
use hipze_system::install;
use level_zero_sys::*;

use crate::devices::{self, Driver};
use crate::{rocm_libraries, unused_gpus};

/// The variables that choose a program's devices.
pub const CHOICES: [&str; 3] = ["HIPZE_DEVICE", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"];

/// Fails if no HIP program could run.
pub fn show() -> Result<ExitCode> {
    println!("hipze {} in {}", env!("CARGO_PKG_VERSION"), install::prefix()?.display());
    let mut missing = Vec::new();
    let is_usable = show_devices(&mut missing) & check_compiler(&mut missing)?;
    rocm_libraries::show()?;
    match Cache::user().folder() {
        Some(folder) => println!("\nKernel cache: {}", folder.display()),
        None => missing.push("There is no kernel cache, so each run compiles anew. Set HIPZE_CACHE_DIR.".into()),
    }
    if missing.is_empty() {
        println!("\nNothing is missing.");
    } else {
        println!("\nMissing:");
        missing.iter().for_each(|line| println!("  - {line}"));
    }
    Ok(if is_usable { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Returns whether HIP programs get a device.
pub fn show_devices(missing: &mut Vec<String>) -> bool {
    let (system, bundled) = (devices::system_drivers(), devices::bundled_drivers());
    for (title, drivers) in [("Drivers of the system's Level Zero loader", &system), ("The bundled driver", &bundled)] {
        println!("\n{title}:");
        match drivers {
            Ok(drivers) if drivers.is_empty() => println!("  none"),
            Ok(drivers) => drivers.iter().for_each(show_driver),
            Err(error) => println!("  {error:#}"),
        }
    }

    let offered = system.iter().chain(&bundled).flatten().flat_map(|driver| &driver.devices);
    let gpus: Vec<_> = offered.map(|device| device.properties).filter(|gpu| gpu.r#type == ZE_DEVICE_TYPE_GPU).collect();
    missing.extend(unused_gpus::explain(&gpus));
    if bundled.is_err() {
        missing.push("The bundled driver does not load. Reinstall hipze.".into());
    }

    let names = devices::hip_devices();
    println!("\nHIP programs get:");
    match &names {
        Ok(names) if names.is_empty() => println!("  no device"),
        Ok(names) => names.iter().enumerate().for_each(|(index, name)| println!("  device {index}: {name}")),
        Err(error) => println!("  {error:#}"),
    }
    let is_usable = names.is_ok_and(|names| !names.is_empty());
    for variable in CHOICES {
        if let Some(value) = std::env::var_os(variable) {
            println!("  as chosen by {variable}={}", value.display());
            missing.extend((!is_usable).then(|| format!("No device is chosen. Change or unset {variable}.")));
        }
    }
    if !is_usable && missing.is_empty() {
        missing.push("HIP programs get no device; the lines above give the cause.".into());
    }
    is_usable
}

fn show_driver(driver: &Driver) {
    let (api, [build_low, build_high, minor, major]) =
        (driver.api_version, driver.properties.driverVersion.to_le_bytes());
    let build = u16::from_le_bytes([build_low, build_high]);
    println!("  version {major}.{minor}.{build}, API {}.{}", ZE_MAJOR_VERSION(api), ZE_MINOR_VERSION(api));
    for device in &driver.devices {
        let properties = &device.properties;
        let (kind, units) = match properties.r#type {
            ZE_DEVICE_TYPE_GPU => ("GPU", "multiprocessors"),
            ZE_DEVICE_TYPE_CPU => ("CPU", "threads"),
            _ => ("other", "units"),
        };
        let features = [
            (device.has_fp64, "fp64"),
            (device.has_host_atomics, "atomics on host memory"),
            (device.has_warps, "warps of 32"),
        ];
        let lacks: String = features.iter().filter(|(has, _)| !has).map(|(_, name)| format!(", no {name}")).collect();
        println!(
            "    {kind}  {}: {} {units}, {}{lacks}",
            name_text(&properties.name),
            properties.numSlices * properties.numSubslicesPerSlice,
            crate::cache::format_size(device.memory_bytes)
        );
    }
}

/// Returns whether kernels can be compiled.
fn check_compiler(missing: &mut Vec<String>) -> Result<bool> {
    // The compiler refuses an empty command line with status 1; the dynamic linker fails with 127.
    let compiler = Command::new(install::private_dir()?.join(install::COMPILER)).output()?;
    let starts = compiler.status.code() == Some(1);
    if !starts {
        let cause = String::from_utf8_lossy(&compiler.stderr);
        let fix = match install::llvm_program("clang") {
            Some(_) => "Reinstall hipze.",
            None => "This prefix uses the system's LLVM 22: on Debian, apt install libllvm22.",
        };
        missing.push(format!("The kernel compiler does not start ({}). {fix}", cause.trim()));
    }
    let preprocess = "-E --cuda-host-only -fno-caret-diagnostics -Wfatal-errors -x hip /dev/null".split(' ');
    match Command::new(install::prefix()?.join("bin/hipcc")).args(preprocess).output() {
        Ok(output) if output.status.success() => {}
        Ok(output) => missing.extend(String::from_utf8_lossy(&output.stderr).lines().last().map(String::from)),
        Err(error) => missing.push(format!("hipcc does not start ({error}). Reinstall hipze.")),
    }
    Ok(starts)
}
