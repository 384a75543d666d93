//! The one list of devices. A context and a device handle, or a filter, always lead to the same [`Device`].

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Weak};

use super::filter::{self, Candidate, Choice};
use super::{ContextSource, Device, Session};
use crate::config::CONFIG;
use crate::error::{Error, Result, ensure, warn_user};
use crate::sync::{Mutex, Rank};
use crate::{lifecycle, ze};

struct Store {
    /// Each root device, with its sub-devices, in the runtime's own contexts.
    roots: Vec<(&'static Device, Vec<&'static Device>)>,
    /// Those that `HIPZE_DEVICE` picks, or its default.
    chosen: Vec<&'static Device>,
    /// Those that `hipGetDeviceCount` counts.
    visible: Vec<&'static Device>,
    /// Those that the program has adopted or opened by a filter. Their ordinals follow the visible ones'.
    extra: Mutex<Vec<&'static Device>>,
}

static STORE: LazyLock<Store> = LazyLock::new(Store::open);

static HAS_UNSHARED_MEMORY: AtomicBool = AtomicBool::new(false);

impl Store {
    fn open() -> Self {
        let (drivers, failures) = ze::Driver::discover();
        let mut roots = Vec::new();
        for driver in drivers {
            let context = &*Box::leak(Box::new(Mutex::leaf(Weak::new())));
            let device = |hardware| Device::new(Box::leak(Box::new(hardware)), ContextSource::Shared(context));
            for mut root in driver.devices() {
                // Programs tell devices apart by their addresses, so those on no bus get made-up ones.
                if root.pci == [0; 3] {
                    root.pci[2] = roots.len() as u32;
                }
                let subs = root.sub_devices().into_iter().map(device).collect();
                roots.push((device(root), subs));
            }
        }
        let mut store =
            Self { roots, chosen: Vec::new(), visible: Vec::new(), extra: Mutex::new(Rank::ExtraDevices, Vec::new()) };
        if store.roots.is_empty() {
            warn_user(format_args!("no device was found ({}); run `hipze info`", failures.join("; ")));
        } else {
            (store.chosen, store.visible) = store.choose();
        }
        for (ordinal, device) in (0..).zip(&store.visible) {
            log::info!("device {ordinal} is {}", device.hardware.name);
            device.ordinal.get_or_init(|| ordinal);
        }
        let shares_with = |device: &Device, other: &Device| {
            std::ptr::eq(device.hardware.driver, other.hardware.driver) && device.reaches_managed_memory_of(other)
        };
        let is_shared = store.visible.iter().all(|device| store.visible.iter().all(|other| shares_with(device, other)));
        HAS_UNSHARED_MEMORY.store(!is_shared, Relaxed);
        lifecycle::start(super::teardown::on_exit);
        store
    }

    fn choose(&self) -> (Vec<&'static Device>, Vec<&'static Device>) {
        let roots = || self.roots.iter().map(|(root, _)| *root);
        let has_gpu = roots().any(|root| root.hardware.is_gpu);
        let chosen = match &CONFIG.device_filter {
            Some(filters) => self.select(filters, "HIPZE_DEVICE=").unwrap_or_default(),
            None => roots().filter(|root| root.hardware.is_gpu == has_gpu).collect(),
        };
        let uuids: Vec<_> = chosen.iter().map(|device| device.hardware.uuid).collect();
        let visible = match &CONFIG.visible_devices {
            Some(list) => filter::visible(list, &uuids).into_iter().map(|index| chosen[index]).collect(),
            None => chosen.clone(),
        };
        if !has_gpu && CONFIG.device_filter.is_none() && !visible.is_empty() {
            warn_user("no GPU was found, so kernels run on the CPU (HIPZE_DEVICE=cpu silences this)");
        }
        (chosen, visible)
    }

    /// `label` names the source of the filters in an error message.
    fn select(&self, filters: &str, label: &str) -> Result<Vec<&'static Device>> {
        let describe = |(root, subs): &(&Device, Vec<_>)| Candidate {
            is_gpu: root.hardware.is_gpu,
            vendor: root.hardware.vendor,
            sub_devices: subs.len(),
        };
        let device = |(root, sub): Choice| sub.map_or(self.roots[root].0, |sub| self.roots[root].1[sub]);
        match filter::select(filters, &self.roots.iter().map(describe).collect::<Vec<_>>()) {
            Ok(choices) => Ok(choices.into_iter().map(device).collect()),
            Err(why) => Err(Error::NoDevice.because(format_args!("{label}{filters}: {why}; there is {}", self.list()))),
        }
    }

    fn list(&self) -> String {
        let mut counts = [0, 0];
        let mut name = |device: &ze::Device| {
            let count = &mut counts[usize::from(device.is_gpu)];
            *count += 1;
            format!("{}:{} ({})", if device.is_gpu { "gpu" } else { "cpu" }, *count - 1, device.name)
        };
        self.roots.iter().map(|(root, _)| name(root.hardware)).collect::<Vec<_>>().join(", ")
    }

    fn expose(&self, extra: &mut Vec<&'static Device>, device: &'static Device) -> &'static Device {
        device.ordinal.get_or_init(|| {
            HAS_UNSHARED_MEMORY.store(true, Relaxed);
            extra.push(device);
            (self.visible.len() + extra.len() - 1) as i32
        });
        device
    }
}

/// The devices that the program counts. There is at least one.
pub fn visible() -> Result<&'static [&'static Device]> {
    ensure(!STORE.visible.is_empty(), Error::NoDevice).map(|()| &STORE.visible[..])
}

/// The devices before `HIP_VISIBLE_DEVICES` has picked from them. The others among them may have no ordinal.
pub fn chosen() -> &'static [&'static Device] {
    &STORE.chosen
}

/// Whether the program may have pinned, registered or managed memory that the kernels of some device cannot reach.
#[inline]
pub fn has_unshared_memory() -> bool {
    HAS_UNSHARED_MEMORY.load(Relaxed)
}

/// Every device that has an ordinal, in their order.
pub fn exposed() -> impl Iterator<Item = &'static Device> {
    let (visible, extra) = match LazyLock::get(&STORE) {
        Some(store) => (&store.visible[..], store.extra.lock().clone()),
        None => Default::default(),
    };
    visible.iter().copied().chain(extra)
}

pub fn sessions() -> Vec<Arc<Session>> {
    exposed().filter_map(Device::session_if_started).collect()
}

pub fn by_ordinal(ordinal: i32) -> Result<&'static Device> {
    let index = usize::try_from(ordinal).unwrap_or(usize::MAX);
    let extra = || STORE.extra.lock().get(index - STORE.visible.len()).copied();
    STORE.visible.get(index).copied().or_else(extra).map_or_else(|| visible().and(Err(Error::InvalidDevice)), Ok)
}

/// The first device that the filters pick, visible or not.
pub fn by_filter(filters: &str) -> Result<&'static Device> {
    let device = STORE.select(filters, "device filter ")?[0];
    Ok(STORE.expose(&mut STORE.extra.lock(), device))
}

/// The device for a pair of Level Zero handles. A context that is not ours is adopted.
pub fn by_handles(context: usize, device: usize) -> Result<&'static Device> {
    let is_it = |candidate: &&'static Device| candidate.hardware.handle.0 as usize == device;
    let mut all = STORE.roots.iter().flat_map(|(root, subs)| [root].into_iter().chain(subs)).copied();
    let own = all.find(is_it).ok_or_else(|| {
        Error::InvalidDevice.because("the device handle is not from the Level Zero loader or driver that hipze uses")
    })?;
    let context_of = |device: &Device| match &device.context {
        ContextSource::Shared(shared) => Weak::clone(&shared.lock()).upgrade(),
        ContextSource::Adopted(adopted) => Some(adopted.clone()),
    };
    let has_context = |device: &Device| context_of(device).filter(|known| known.handle.0 as usize == context);
    let mut extra = STORE.extra.lock();
    let found = [own].iter().chain(extra.iter()).copied().filter(is_it).find(|device| has_context(device).is_some());
    let found = found.unwrap_or_else(|| {
        let known = extra.iter().find_map(|device| has_context(device));
        let context = known.unwrap_or_else(|| ze::Context::adopt(own.hardware.driver, context));
        Device::new(own.hardware, ContextSource::Adopted(context))
    });
    Ok(STORE.expose(&mut extra, found))
}
