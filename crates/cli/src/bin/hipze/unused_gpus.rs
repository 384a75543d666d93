//! Finds the GPUs on the PCI bus that no Level Zero driver offers, and what stands in the way of each.

use std::fs::{self, File};
use std::path::Path;

use level_zero_sys::{LOADER_SONAME, ze_device_properties_t};

const INTEL: u32 = 0x8086;
const NVIDIA: u32 = 0x10de;
const DISPLAY_CONTROLLER: u32 = 3;

const INSTALL_INTEL_DRIVER: &str = "On Debian 12, apt install intel-opencl-icd. On Ubuntu and Debian testing, apt install \
    libze-intel-gpu1. Debian 13 has no package of it: get it from github.com/intel/compute-runtime.";

struct Gpu {
    address: String,
    vendor: u32,
    model: u32,
    /// The kernel module that has taken it.
    module: Option<String>,
    /// The name of its file in `/dev/dri`.
    render_node: Option<String>,
}

/// A paragraph for each GPU of Intel or NVIDIA that is not among `offered`.
pub fn explain(offered: &[ze_device_properties_t]) -> Vec<String> {
    let explain = |gpu: &Gpu| {
        let (vendor, obstacles) = match gpu.vendor {
            INTEL => ("Intel", intel_obstacles(gpu)),
            NVIDIA => ("NVIDIA", nvidia_obstacles(gpu)),
            _ => return None,
        };
        let lines: String = obstacles.iter().map(|line| format!("\n      {line}")).collect();
        Some(format!("The {vendor} GPU {:04x}:{:04x} at {} is not in use.{lines}", gpu.vendor, gpu.model, gpu.address))
    };
    on_bus(Path::new("/sys/bus/pci/devices")).iter().filter(|gpu| !gpu.is_among(offered)).filter_map(explain).collect()
}

impl Gpu {
    fn is_among(&self, offered: &[ze_device_properties_t]) -> bool {
        // Intel's driver may support only one of two models. NVIDIA's GPUs may be offered without their model's number.
        offered.iter().any(|gpu| gpu.vendorId == self.vendor && (self.vendor != INTEL || gpu.deviceId == self.model))
    }
}

fn on_bus(devices: &Path) -> Vec<Gpu> {
    let name = |path: &Path| Some(path.file_name()?.to_string_lossy().into_owned());
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let gpu = |folder: &Path| {
        let number = |file| u32::from_str_radix(fs::read_to_string(folder.join(file)).ok()?.trim().get(2..)?, 16).ok();
        (number("class")? >> 16 == DISPLAY_CONTROLLER).then_some(Gpu {
            address: name(folder)?,
            vendor: number("vendor")?,
            model: number("device")?,
            module: fs::read_link(folder.join("driver")).ok().and_then(|module| name(&module)),
            render_node: entries(&folder.join("drm")).filter_map(|node| name(&node)).find(|n| n.starts_with("renderD")),
        })
    };
    let mut gpus: Vec<_> = entries(devices).filter_map(|folder| gpu(&folder)).collect();
    gpus.sort_by(|first, second| first.address.cmp(&second.address));
    gpus
}

fn intel_obstacles(gpu: &Gpu) -> Vec<String> {
    let device = match (gpu.module.as_deref(), &gpu.render_node) {
        (Some("i915" | "xe"), Some(node)) => cannot_open(
            &format!("/dev/dri/{node}"),
            "In a container, pass it in, as with --device /dev/dri.",
            "Join its group, usually with sudo usermod -aG render $USER, and log in again.",
        ),
        (Some("i915" | "xe") | None, _) => Some(
            "No kernel module runs it. It needs a Linux whose i915 or xe knows it, and its firmware; dmesg tells which \
             is missing."
                .into(),
        ),
        (Some(other), _) => Some(format!("The kernel module {other} holds it. Bind it to i915 or xe.")),
    };
    let loader = cannot_load("The Level Zero loader", LOADER_SONAME, "On Debian and Ubuntu, apt install libze1.");
    let driver = cannot_load("Intel's driver", "libze_intel_gpu.so.1", INSTALL_INTEL_DRIVER);
    let variables = ["ZE_AFFINITY_MASK", "ZE_ENABLE_ALT_DRIVERS"].map(may_hide);
    or_else(
        [device, loader, driver].into_iter().chain(variables),
        "Intel's driver does not know it. Get a release that does from github.com/intel/compute-runtime.",
    )
}

fn nvidia_obstacles(gpu: &Gpu) -> Vec<String> {
    const INSTALL: &str = "Install NVIDIA's driver for CUDA 12 or later.";
    let device = match gpu.module.as_deref() {
        Some("nvidia") => cannot_open(
            "/dev/nvidiactl",
            "In a container, pass it in, as with --gpus all.",
            "Join its group, and log in again.",
        ),
        Some(other) => Some(format!("The kernel module {other} holds it, and not nvidia. {INSTALL}")),
        None => Some(format!("No kernel module runs it. {INSTALL}")),
    };
    or_else(
        [device, cannot_load("NVIDIA's library", "libcuda.so.1", INSTALL), may_hide("CUDA_VISIBLE_DEVICES")],
        "It needs compute capability 7.0, and a driver for CUDA 12 or later. nvidia-smi shows both.",
    )
}

/// The obstacles that were found, or else the one that cannot be seen from here.
fn or_else(obstacles: impl IntoIterator<Item = Option<String>>, last: &str) -> Vec<String> {
    let found: Vec<_> = obstacles.into_iter().flatten().collect();
    if found.is_empty() { vec![last.into()] } else { found }
}

fn cannot_open(node: &str, if_hidden: &str, if_denied: &str) -> Option<String> {
    let error = File::options().read(true).write(true).open(node).err()?;
    // EPERM comes from a container's rules for devices.
    let fix = if error.raw_os_error() == Some(libc::EACCES) { if_denied } else { if_hidden };
    Some(format!("{node} cannot be opened: {error}. {fix}"))
}

fn cannot_load(what: &str, soname: &str, fix: &str) -> Option<String> {
    // SAFETY: a HIP program loads the same library. It is never unloaded, so its threads and exit handlers stay valid.
    let error = unsafe { libloading::Library::new(soname) }.map(std::mem::forget).err()?;
    Some(format!("{what} does not load ({error}). {fix}"))
}

fn may_hide(variable: &str) -> Option<String> {
    std::env::var_os(variable).map(|value| format!("{variable}={} may hide it. Unset that.", value.display()))
}

#[test]
fn one_intel_gpu_does_not_stand_for_another_model() {
    let gpu = |vendor, model| Gpu { address: String::new(), vendor, model, module: None, render_node: None };
    let offer = |vendor, model| ze_device_properties_t { vendorId: vendor, deviceId: model, ..Default::default() };
    let offered = [offer(INTEL, 0x56a0), offer(NVIDIA, 0)];
    assert!(gpu(INTEL, 0x56a0).is_among(&offered) && gpu(NVIDIA, 0x2330).is_among(&offered));
    assert!(!gpu(INTEL, 0xe20b).is_among(&offered) && !gpu(NVIDIA, 0x2330).is_among(&offered[..1]));
}
