//! The environment variables, read once.

use std::fs::File;
use std::sync::OnceLock;

use level_zero_sys::*;

use crate::error::{Error, Result};
use crate::like::{self, PROFILES, Profile};

pub struct Config {
    pub strict: bool,
    pub count_calls: bool,
    /// The driver acts as one of API version 1.x.
    pub api_minor: u32,
    /// All lists of a device share one queue.
    pub single_fifo: bool,
    /// The GPUs that the CPU stands in for, each with a driver handle of its own.
    pub like: Vec<&'static Profile>,
    pub cpu_devices: usize,
    pub cpu_sub_devices: usize,
    pub cpu_threads: Option<usize>,
    /// Kernels on the CPU check their accesses. Reports go to stderr, and to this file too.
    pub cpu_check: Option<Option<File>>,
    pub nvidia_devices: usize,
    pub failure: Option<Failure>,
    /// Intel's variable, which lets a GPU without fp64 emulate it.
    pub emulates_fp64: bool,
    pub without_fp64: bool,
    pub without_host_atomics: bool,
    pub without_peers: bool,
    /// What is wrong with the variables, if anything. The driver then refuses to start.
    complaint: Option<String>,
}

/// What `HIPZE_DRIVER_FAIL` asks for.
#[derive(Clone, Copy)]
pub struct Failure {
    /// Calls count from 1.
    pub call: u64,
    /// All contexts that exist then are lost. Otherwise memory is short, for this call alone.
    pub is_loss: bool,
}

#[inline]
pub fn config() -> &'static Config {
    static CONFIG: OnceLock<Config> = OnceLock::new();
    CONFIG.get_or_init(Config::read)
}

impl Config {
    fn read() -> Self {
        let mut complaint = None;
        let mut read = |name: &str, expected: &str, parse: &dyn Fn(&str) -> Option<usize>| {
            let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
            let parsed = value.to_str().and_then(|value| parse(value.trim()));
            if parsed.is_none() {
                complaint = Some(format!("{name} is {value:?}, but must be {expected}"));
            }
            parsed
        };
        let within = |low, high| move |text: &str| text.parse().ok().filter(|number| (low..=high).contains(number));
        let newest = ZE_MINOR_VERSION(ZE_API_VERSION_CURRENT) as usize;
        let version = |text: &str| within(3, newest)(text.strip_prefix("1.")?);
        let features = |text: &str| {
            let bit = |name: &str| ["fp64", "host-atomics", "peers"].iter().position(|known| *known == name.trim());
            text.split(',').try_fold(0, |bits, name| Some(bits | 1 << bit(name)?))
        };
        let profiles = |text: &str| {
            let bit = |key: &str| PROFILES.iter().position(|profile| profile.key == key.trim());
            text.split(',').try_fold(0, |bits, key| Some(bits | 1 << bit(key)?))
        };

        let like = read("HIPZE_DRIVER_LIKE", "a list of a770, b580 and max", &profiles).unwrap_or(0);
        let strict = read("HIPZE_DRIVER_STRICT", "0 or 1", &within(0, 1)) == Some(1) || like != 0;
        let usual_api = if like == 0 { newest } else { like::API_MINOR };
        let without = read("HIPZE_DRIVER_WITHOUT", "a list of fp64, host-atomics and peers", &features).unwrap_or(0);
        let failure = |text: &str| {
            let (call, kind) = text.split_once(':')?;
            Some(2 * within(1, 1 << 40)(call)? + ["memory", "lost"].iter().position(|known| *known == kind)?)
        };
        let failure = read("HIPZE_DRIVER_FAIL", "a call's number and :memory or :lost", &failure);
        let log = OnceLock::new();
        let check = |text: &str| match text {
            "0" | "1" => text.parse().ok(),
            _ => File::options().append(true).create(true).open(text).ok().map(|file| _ = log.set(file)).map(|()| 1),
        };
        let is_checked = read("HIPZE_CPU_CHECK", "0, 1 or a file that can be written", &check) == Some(1);
        Self {
            cpu_check: is_checked.then(|| log.into_inner()),
            failure: failure.map(|both| Failure { call: both as u64 / 2, is_loss: both % 2 == 1 }),
            strict,
            count_calls: read("HIPZE_DRIVER_COUNT", "0 or 1", &within(0, 1)) == Some(1) || strict,
            api_minor: read("HIPZE_DRIVER_API", &format!("from 1.3 to 1.{newest}"), &version).unwrap_or(usual_api)
                as u32,
            single_fifo: read("HIPZE_DRIVER_FIFO", "0 or 1", &within(0, 1)) == Some(1),
            like: (0..PROFILES.len()).filter(|bit| like >> bit & 1 != 0).map(|bit| &PROFILES[bit]).collect(),
            cpu_devices: read("HIPZE_CPU_DEVICES", "from 1 to 64", &within(1, 64)).unwrap_or(1),
            cpu_sub_devices: read("HIPZE_CPU_SUB_DEVICES", "from 0 to 8", &within(0, 8)).unwrap_or(0),
            cpu_threads: read("HIPZE_CPU_THREADS", "from 1 to 4096", &within(1, 4096)),
            nvidia_devices: read("HIPZE_NVIDIA_DEVICES", "from 1 to 8", &within(1, 8)).unwrap_or(1),
            emulates_fp64: std::env::var_os("NEO_FP64_EMULATION").is_some_and(|value| value == "1"),
            without_fp64: without & 1 != 0,
            without_host_atomics: without & 2 != 0,
            without_peers: without & 4 != 0,
            complaint,
        }
    }

    pub fn check(&self) -> Result {
        match &self.complaint {
            Some(complaint) => Err(Error::new(ZE_RESULT_ERROR_UNINITIALIZED, complaint.clone()).printed()),
            None => Ok(()),
        }
    }
}
