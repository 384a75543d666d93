//! `hipze info`.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::Result;
use hipze_code_object::cache::Cache;
use hipze_code_object::install;
use level_zero_sys::*;

use crate::devices::{self, Device, Driver};

const INTEL: u32 = 0x8086;
const NVIDIA: u32 = 0x10de;

/// Fails if no HIP program could run.
pub fn show() -> Result<ExitCode> {
    println!("hipze {} in {}", env!("CARGO_PKG_VERSION"), install::prefix()?.display());
    let mut missing = Vec::new();
    let is_usable = show_devices(&mut missing) & check_compiler(&mut missing)?;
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

/// Tells whether HIP programs get a device.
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

    let found: Vec<&Device> = system.iter().chain(&bundled).flatten().flat_map(|driver| &driver.devices).collect();
    let is_gpu_of = |vendor, device: &Device| {
        (device.properties.r#type, device.properties.vendorId) == (ZE_DEVICE_TYPE_GPU, vendor)
    };
    let present = gpu_vendors(Path::new("/sys/bus/pci/devices"));
    for vendor in [INTEL, NVIDIA] {
        if present.contains(&vendor) && !found.iter().any(|device| is_gpu_of(vendor, device)) {
            missing.push(advice(vendor, system.is_ok(), Path::new("/dev/dri")));
        }
    }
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
    for variable in ["HIPZE_DEVICE", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"] {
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

/// The vendors of the display controllers on the PCI bus.
fn gpu_vendors(pci: &Path) -> Vec<u32> {
    let vendor = |device: fs::DirEntry| {
        let read =
            |name| u32::from_str_radix(fs::read_to_string(device.path().join(name)).ok()?.trim().get(2..)?, 16).ok();
        (read("class")? >> 16 == 3).then(|| read("vendor"))?
    };
    fs::read_dir(pci).into_iter().flatten().flatten().filter_map(vendor).collect()
}

/// What to do about a GPU that no driver offers.
fn advice(vendor: u32, has_loader: bool, dri: &Path) -> String {
    if vendor == NVIDIA {
        return "An NVIDIA GPU is not in use. It needs compute capability 7.0, and NVIDIA's driver for CUDA 12 or later \
                with its libcuda.so.1; nvidia-smi shows both."
            .into();
    }
    let nodes = fs::read_dir(dri).into_iter().flatten().flatten();
    let nodes: Vec<_> = nodes.filter(|node| node.file_name().to_string_lossy().starts_with("renderD")).collect();
    let fix = if !has_loader {
        "Install the Level Zero loader and Intel's driver: on Debian 12, apt install libze1 intel-opencl-icd."
    } else if nodes.is_empty() {
        "It has no /dev/dri/renderD* node: load the i915 or xe kernel module, or pass /dev/dri to the container."
    } else if nodes.iter().all(|node| fs::File::options().read(true).write(true).open(node.path()).is_err()) {
        "You may not open /dev/dri/renderD*: join the group render, and log in again."
    } else {
        "Install a release of Intel's compute runtime that knows it: on Debian 12, apt install intel-opencl-icd."
    };
    format!("An Intel GPU is not in use. {fix}")
}

/// Tells whether kernels can be compiled.
fn check_compiler(missing: &mut Vec<String>) -> Result<bool> {
    // The compiler refuses an empty command line with status 1; the dynamic linker fails with 127.
    let compiler = Command::new(install::private_dir()?.join(install::COMPILER)).output()?;
    let starts = compiler.status.code() == Some(1);
    if !starts {
        let cause = String::from_utf8_lossy(&compiler.stderr);
        missing
            .push(format!("The kernel compiler does not start ({}). On Debian, apt install libllvm22.", cause.trim()));
    }
    match Command::new(install::prefix()?.join("bin/hipcc")).arg("--version").output() {
        Ok(output) if output.status.success() => {}
        Ok(output) => missing.push(String::from_utf8_lossy(&output.stderr).trim().into()),
        Err(error) => missing.push(format!("hipcc does not start ({error}). Reinstall hipze.")),
    }
    Ok(starts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_only_display_controllers() {
        let pci = tempfile::tempdir().unwrap();
        for (slot, class, vendor) in [("a", "0x030200\n", "0x10de\n"), ("b", "0x020000\n", "0x8086\n"), ("c", "", "")] {
            fs::create_dir(pci.path().join(slot)).unwrap();
            fs::write(pci.path().join(slot).join("class"), class).unwrap();
            fs::write(pci.path().join(slot).join("vendor"), vendor).unwrap();
        }
        assert_eq!(gpu_vendors(pci.path()), [NVIDIA]);
    }

    #[test]
    fn advice_names_the_first_obstacle() {
        let dri = tempfile::tempdir().unwrap();
        assert!(advice(INTEL, false, dri.path()).contains("apt install libze1"));
        assert!(advice(INTEL, true, dri.path()).contains("kernel module"));
        fs::create_dir(dri.path().join("renderD128")).unwrap();
        assert!(advice(INTEL, true, dri.path()).contains("group render"));
        fs::write(dri.path().join("renderD129"), "").unwrap();
        assert!(advice(INTEL, true, dri.path()).contains("compute runtime"));
    }
}
