//! A context with shorthands for common calls, and a way to run a test in a process with its own variables.

use std::ffi::{CString, c_void};
use std::path::PathBuf;
use std::process::{Command, Output};
use std::ptr::{null, null_mut};
use std::sync::atomic::AtomicU64;

pub use level_zero_sys::*;

/// Long enough for a loaded machine; a hang fails the test.
pub const TIMEOUT: u64 = 60_000_000_000;
pub const STRICT: (&str, &str) = ("HIPZE_DRIVER_STRICT", "1");
const CHILD: &str = "HIPZE_TEST_CHILD";

/// Makes a call, and returns its result.
macro_rules! call {
    ($table:expr, $name:ident($($argument:expr),* $(,)?)) => {{
        #[allow(unused_unsafe)]
        unsafe { $table.$name($($argument),*) }
    }};
}

/// Makes a call that must give this result, by default success.
macro_rules! expect {
    ($table:expr, $name:ident $arguments:tt) => { expect!($table, $name $arguments, ZE_RESULT_SUCCESS) };
    ($table:expr, $name:ident $arguments:tt, $result:expr) => {
        assert_eq!(result_name(call!($table, $name $arguments)), result_name($result), stringify!($name))
    };
}

/// Makes a call whose last parameter receives its result, and returns that.
macro_rules! get {
    ($table:expr, $name:ident($($argument:expr),*)) => {{
        let mut out = Default::default();
        expect!($table, $name($($argument,)* &mut out));
        out
    }};
}

pub fn driver_path() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("libze_hipze.so")
}

/// Runs the calling test again in a new process.
pub fn rerun(role: &str, variables: &[(&str, &str)]) -> Output {
    let name = std::thread::current().name().unwrap().to_owned();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([&name, "--exact", "--nocapture", "--test-threads=2"]).env(CHILD, role);
    command.envs(variables.iter().copied()).output().unwrap()
}

/// What [`rerun`] was given, in the process that it started.
pub fn role() -> Option<String> {
    std::env::var(CHILD).ok()
}

#[track_caller]
pub fn assert_passed(output: &Output) {
    let (out, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && out.contains("1 passed"), "{}\n{out}\n{errors}", output.status);
}

/// Runs `test` once for each set of variables, since the driver reads them once in a process.
pub fn with_each(sets: &[&[(&str, &str)]], test: impl FnOnce()) {
    match role() {
        Some(_) => test(),
        None => sets.iter().for_each(|variables| assert_passed(&rerun("test", variables))),
    }
}

pub fn in_both_modes(test: impl FnOnce(Ze)) {
    with_each(&[&[], &[STRICT]], || test(Ze::new()));
}

#[derive(Clone, Copy)]
pub struct Ze {
    pub api: &'static Api,
    pub extensions: Extensions,
    pub driver: ze_driver_handle_t,
    pub device: ze_device_handle_t,
    pub context: ze_context_handle_t,
}

pub type List = ze_command_list_handle_t;
pub type Event = ze_event_handle_t;

impl Ze {
    pub fn new() -> Self {
        Self::on(unsafe { Api::from_driver(driver_path()) }.unwrap(), 0)
    }

    /// The CPU's driver is the last.
    pub fn on_cpu() -> Self {
        Self::on(unsafe { Api::from_driver(driver_path()) }.unwrap(), usize::MAX)
    }

    pub fn on(api: Api, index: usize) -> Self {
        expect!(api, zeInit(ze_init_flags_t::empty()));
        let (mut drivers, mut count) = ([null_mut(); 2], 2);
        expect!(api, zeDriverGet(&mut count, drivers.as_mut_ptr()));
        let driver = drivers[index.min(count as usize - 1)];
        let device = get!(api, zeDeviceGet(driver, &mut 1));
        let context = get!(api, zeContextCreate(driver, &Default::default()));
        let extensions = unsafe { Extensions::load(&api, driver) };
        Self { api: Box::leak(Box::new(api)), extensions, driver, device, context }
    }

    pub fn properties(&self) -> ze_device_properties_t {
        get!(self.api, zeDeviceGetProperties(self.device))
    }

    pub fn counter(&self, name: &str) -> u64 {
        let name = CString::new(name).unwrap();
        get!(self.extensions, zexHipzeDriverGetCounter(self.driver, name.as_ptr()))
    }

    pub fn list_with(&self, flags: ze_command_queue_flags_t) -> List {
        let desc = ze_command_queue_desc_t { flags, mode: ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS, ..Default::default() };
        get!(self.api, zeCommandListCreateImmediate(self.context, self.device, &desc))
    }

    pub fn list(&self) -> List {
        self.list_with(ZE_COMMAND_QUEUE_FLAG_IN_ORDER)
    }

    pub fn pool(&self, flags: ze_event_pool_flags_t) -> ze_event_pool_handle_t {
        let desc = ze_event_pool_desc_t { flags, count: 1, ..Default::default() };
        get!(self.api, zeEventPoolCreate(self.context, &desc, 0, null_mut()))
    }

    pub fn event_in(&self, pool: ze_event_pool_handle_t) -> Event {
        get!(self.api, zeEventCreate(pool, &ze_event_desc_t { signal: ZE_EVENT_SCOPE_FLAG_HOST, ..Default::default() }))
    }

    pub fn event(&self) -> Event {
        self.event_in(self.pool(ZE_EVENT_POOL_FLAG_HOST_VISIBLE))
    }

    pub fn counter_event(&self, flags: ze_event_counter_based_flags_t) -> Event {
        let flags = flags | ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE | ZE_EVENT_COUNTER_BASED_FLAG_HOST_VISIBLE;
        let desc = ze_event_counter_based_desc_t { flags, signal: ZE_EVENT_SCOPE_FLAG_HOST, ..Default::default() };
        get!(self.api, zeEventCounterBasedCreate(self.context, self.device, &desc))
    }

    pub fn device_memory(&self, size: usize) -> *mut c_void {
        get!(self.api, zeMemAllocDevice(self.context, &Default::default(), size, 0, self.device))
    }

    /// Zeroed words of pinned memory.
    pub fn words(&self, count: usize) -> &'static [AtomicU64] {
        let address: *mut c_void = get!(self.api, zeMemAllocHost(self.context, &Default::default(), count * 8, 0));
        unsafe {
            address.write_bytes(0, count * 8);
            std::slice::from_raw_parts(address.cast(), count)
        }
    }

    /// Holds `list` back until the host signals the event that this returns.
    pub fn hold(&self, list: List) -> Event {
        let gate = self.event();
        self.wait_on(list, gate);
        gate
    }

    pub fn open(&self, gate: Event) {
        expect!(self.api, zeEventHostSignal(gate));
    }

    pub fn wait_on(&self, list: List, mut event: Event) {
        expect!(self.api, zeCommandListAppendWaitOnEvents(list, 1, &mut event));
    }

    pub fn signal(&self, list: List, event: Event) {
        expect!(self.api, zeCommandListAppendBarrier(list, event, 0, null_mut()));
    }

    pub fn copy<T, U>(&self, list: List, to: *const T, from: *const U, size: usize) {
        expect!(self.api, zeCommandListAppendMemoryCopy(list, to as _, from.cast(), size, null_mut(), 0, null_mut()));
    }

    pub fn try_fill<T>(&self, list: List, to: *const T, pattern: &[u8], size: usize) -> ze_result_t {
        let (start, length, none) = (pattern.as_ptr().cast(), pattern.len(), null_mut());
        call!(self.api, zeCommandListAppendMemoryFill(list, to as _, start, length, size, none, 0, null_mut()))
    }

    /// Sets the low half of a word.
    pub fn store(&self, list: List, word: &AtomicU64, value: u32) {
        assert_eq!(self.try_fill(list, word, &value.to_ne_bytes(), 4), ZE_RESULT_SUCCESS);
    }

    pub fn host_function(&self, list: List, function: impl FnOnce() + 'static) {
        unsafe extern "C" fn run(data: *mut c_void) {
            unsafe { Box::from_raw(data.cast::<Box<dyn FnOnce()>>())() }
        }
        let data = Box::into_raw(Box::new(Box::new(function) as Box<dyn FnOnce()>)).cast();
        expect!(self.api, zeCommandListAppendHostFunction(list, Some(run), data, null(), null_mut(), 0, null_mut()));
    }

    pub fn finish(&self, list: List) {
        expect!(self.api, zeCommandListHostSynchronize(list, TIMEOUT));
    }

    /// Checks that `list` stays blocked for a while.
    pub fn assert_blocked(&self, list: List) {
        expect!(self.api, zeCommandListHostSynchronize(list, 20_000_000), ZE_RESULT_NOT_READY);
    }

    pub fn download<T: Clone + Default>(&self, list: List, from: *const c_void, count: usize) -> Vec<T> {
        let mut values = vec![T::default(); count];
        self.copy(list, values.as_mut_ptr(), from, count * size_of::<T>());
        self.finish(list);
        values
    }
}
