//! How much memory the process can have: the machine's, within the limits of its control groups.
//!
//! Linux grants any allocation, and kills the process when it touches too much. So whoever wants to fail cleanly has to
//! ask first.

use std::{
    fs,
    path::Path,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HostMemory {
    pub total: u64,
    /// What is unused, or holds only cached files.
    pub available: u64,
    /// 0 under a control group's limit.
    pub free_swap: u64,
}

/// The names that one version of control groups has for its memory figures.
struct Controller {
    mount: &'static str,
    /// As `/proc/self/cgroup` lists it.
    name: &'static str,
    limit: &'static str,
    usage: &'static str,
    /// The lines of `memory.stat` that count cached files.
    cached: [&'static str; 2],
}

const CONTROLLERS: [Controller; 2] = [
    Controller {
        mount: "sys/fs/cgroup",
        name: "",
        limit: "memory.max",
        usage: "memory.current",
        cached: ["active_file", "inactive_file"],
    },
    Controller {
        mount: "sys/fs/cgroup/memory",
        name: "memory",
        limit: "memory.limit_in_bytes",
        usage: "memory.usage_in_bytes",
        cached: ["total_active_file", "total_inactive_file"],
    },
];

impl HostMemory {
    /// `None` without `/proc`.
    pub fn now() -> Option<Self> {
        Self::read(Path::new("/"))
    }

    fn read(root: &Path) -> Option<Self> {
        let machine = fs::read_to_string(root.join("proc/meminfo")).ok()?;
        let bytes = |name| field(&machine, name).map(|kibibytes| kibibytes << 10);
        let (total, free_swap) = (bytes("MemTotal:")?, bytes("SwapFree:").unwrap_or(0));
        let mut memory = Self { total, available: bytes("MemAvailable:")?, free_swap };
        let groups = fs::read_to_string(root.join("proc/self/cgroup")).unwrap_or_default();
        for controller in &CONTROLLERS {
            // A container may see its own group at the mount, whatever its path, and that is the last ancestor.
            for group in controller.group_in(&groups).into_iter().flat_map(Path::ancestors) {
                let folder = root.join(controller.mount).join(group);
                let Some(limit) = number(&folder.join(controller.limit)).filter(|&limit| limit < total) else {
                    continue;
                };
                let available = limit.saturating_sub(controller.held_in(&folder));
                memory =
                    Self { total: memory.total.min(limit), available: memory.available.min(available), free_swap: 0 };
            }
        }
        Some(memory)
    }
}

impl Controller {
    /// The process's group, relative to the mount.
    fn group_in<'a>(&self, groups: &'a str) -> Option<&'a Path> {
        groups.lines().find_map(|line| {
            let (names, path) = line.split_once(':')?.1.split_once(":/")?;
            names.split(',').any(|name| name == self.name).then(|| Path::new(path))
        })
    }

    /// What a group uses, apart from cached files.
    fn held_in(&self, folder: &Path) -> u64 {
        let statistics = fs::read_to_string(folder.join("memory.stat")).unwrap_or_default();
        let cached = self.cached.iter().filter_map(|name| field(&statistics, name)).sum();
        number(&folder.join(self.usage)).unwrap_or(0).saturating_sub(cached)
    }
}

fn number(file: &Path) -> Option<u64> {
    fs::read_to_string(file).ok()?.trim().parse().ok()
}

/// The number that follows a name at the start of a line.
fn field(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.split_whitespace().next()?.parse().ok())
}

/// Spares small allocations the cost of asking the system.
#[derive(Default)]
pub struct Sampler {
    unchecked_bytes: AtomicU64,
}

impl Sampler {
    const INTERVAL_BYTES: u64 = 16 << 20;

    pub const fn new() -> Self {
        Self { unchecked_bytes: AtomicU64::new(0) }
    }

    /// Whether an allocation may go ahead. Calls `fits` once per interval of bytes, and after a refusal every time.
    pub fn admits(&self, bytes: u64, fits: impl FnOnce() -> bool) -> bool {
        let bytes = bytes.min(Self::INTERVAL_BYTES);
        self.unchecked_bytes.fetch_add(bytes, Relaxed) + bytes < Self::INTERVAL_BYTES
            || fits().then(|| self.unchecked_bytes.store(0, Relaxed)).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MACHINE: HostMemory = HostMemory { total: 1000 << 10, available: 600 << 10, free_swap: 50 << 10 };

    fn with_files(files: &[(&str, &str)]) -> HostMemory {
        let root = tempfile::tempdir().unwrap();
        let machine = ("proc/meminfo", "MemTotal:   1000 kB\nMemFree: 9 kB\nMemAvailable: 600 kB\nSwapFree: 50 kB\n");
        for (name, text) in files.iter().chain([&machine]) {
            let file = root.path().join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
        HostMemory::read(root.path()).unwrap()
    }

    #[test]
    fn a_group_without_a_limit_changes_nothing() {
        assert_eq!(with_files(&[]), MACHINE);
        assert_eq!(
            with_files(&[("proc/self/cgroup", "0::/job\n"), ("sys/fs/cgroup/job/memory.max", "max\n")]),
            MACHINE
        );
        let unlimited = ("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
        assert_eq!(with_files(&[("proc/self/cgroup", "4:memory:/\n"), unlimited]), MACHINE);
    }

    #[test]
    fn each_ancestor_counts_and_cached_files_are_available() {
        let memory = with_files(&[
            ("proc/self/cgroup", "0::/job/step\n"),
            ("sys/fs/cgroup/job/step/memory.max", "5000\n"),
            ("sys/fs/cgroup/job/step/memory.current", "1000\n"),
            ("sys/fs/cgroup/job/memory.max", "8000\n"),
            ("sys/fs/cgroup/job/memory.current", "7900\n"),
            ("sys/fs/cgroup/job/memory.stat", "anon 7000\ninactive_file 600\nactive_file 300\n"),
        ]);
        assert_eq!(memory, HostMemory { total: 5000, available: 1000, free_swap: 0 });
    }

    #[test]
    fn a_container_of_version_1_finds_its_group_at_the_mount() {
        let memory = with_files(&[
            ("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/containers/ours\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n"),
            ("sys/fs/cgroup/memory/memory.usage_in_bytes", "3000\n"),
            ("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 500\n"),
        ]);
        assert_eq!(memory, HostMemory { total: 5000, available: 2500, free_swap: 0 });
    }

    #[test]
    fn a_refusal_holds_for_small_allocations_too() {
        let sampler = Sampler::new();
        assert!(sampler.admits(1, || false));
        assert!(!sampler.admits(u64::MAX, || false) && !sampler.admits(1, || false));
        assert!(sampler.admits(1, || true) && sampler.admits(1, || false));
    }
}
