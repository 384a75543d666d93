//! Start-up: loaders, variables, and what the driver says of itself.

use std::ptr::null_mut;
use std::sync::atomic::Ordering::SeqCst;

use crate::harness::*;

fn does_work(ze: &Ze) {
    let (list, word, done) = (ze.list_with(Default::default()), &ze.words(1)[0], ze.event());
    ze.store(list, word, 7);
    ze.signal(list, done);
    expect!(ze.api, zeEventHostSynchronize(done, TIMEOUT));
    assert_eq!(word.load(SeqCst), 7);
}

#[test]
fn runs_under_the_system_loader() {
    if unsafe { Api::from_loader(LOADER_SONAME) }.is_err() {
        panic!("{LOADER_SONAME} is missing; it is in the package libze1");
    }
    let path = driver_path();
    let driver = ("ZE_ENABLE_ALT_DRIVERS", path.to_str().unwrap());
    let validated = [driver, STRICT, ("ZE_ENABLE_VALIDATION_LAYER", "1"), ("ZE_ENABLE_PARAMETER_VALIDATION", "1")];
    with_each(&[&[driver], &validated], || {
        let ze = Ze::on(unsafe { Api::from_loader(LOADER_SONAME) }.unwrap(), 0);
        does_work(&ze);
        assert_eq!(ze.counter("live_lists"), 1);
    });
}

#[test]
fn acts_as_an_old_driver() {
    with_each(&[&[("HIPZE_DRIVER_API", "1.3"), STRICT]], || {
        let ze = Ze::new();
        let version: u32 = get!(ze.api, zeDriverGetApiVersion(ze.driver));
        assert_eq!(version, ZE_MAKE_VERSION(1, 3));
        assert!(ze.api.zeCommandListHostSynchronize.is_none() && ze.api.zeEventCounterBasedCreate.is_none());
        assert!(ze.extensions.zexCommandListAppendWaitOnMemory.is_none());
        let in_order = ze_command_queue_desc_t { flags: ZE_COMMAND_QUEUE_FLAG_IN_ORDER, ..Default::default() };
        expect!(
            ze.api,
            zeCommandListCreateImmediate(ze.context, ze.device, &in_order, &mut null_mut()),
            ZE_RESULT_ERROR_INVALID_ENUMERATION
        );
        does_work(&ze);
    });
}

#[test]
fn a_bad_variable_is_named() {
    if role().is_some() {
        let api = unsafe { Api::from_driver(driver_path()) }.unwrap();
        return expect!(api, zeInit(ze_init_flags_t::empty()), ZE_RESULT_ERROR_UNINITIALIZED);
    }
    let output = rerun("test", &[("HIPZE_CPU_DEVICES", "many")]);
    assert_passed(&output);
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("HIPZE_CPU_DEVICES is \"many\", but must be from 1 to 64")
    );
}

#[test]
fn offers_several_devices_and_sub_devices() {
    with_each(&[&[("HIPZE_CPU_DEVICES", "3"), ("HIPZE_CPU_SUB_DEVICES", "2")]], || {
        let ze = Ze::on_cpu();
        let (mut devices, mut count) = ([null_mut(); 8], 8);
        expect!(ze.api, zeDeviceGet(ze.driver, &mut count, devices.as_mut_ptr()));
        assert_eq!(count, 3);
        expect!(ze.api, zeDeviceGetSubDevices(devices[2], &mut count, devices[3..].as_mut_ptr()));
        assert_eq!(count, 2);
        let root: ze_device_handle_t = get!(ze.api, zeDeviceGetRootDevice(devices[4]));
        assert_eq!(root, devices[2]);
        let uuid = |&device| Ze { device, ..ze }.properties().uuid.id;
        assert_eq!(devices[..5].iter().map(uuid).collect::<std::collections::HashSet<_>>().len(), 5);
        does_work(&Ze { device: devices[4], ..ze });
    });
}

#[test]
fn counts_calls_and_objects() {
    with_each(&[&[("HIPZE_DRIVER_COUNT", "1")]], || {
        let ze = Ze::new();
        let calls = ze.counter("calls");
        let (event, memory) = (ze.event(), ze.device_memory(1));
        assert_eq!([ze.counter("calls") - calls, ze.counter("zeEventCreate")], [3, 1]);
        assert_eq!([ze.counter("live_events"), ze.counter("live_allocations")], [1, 1]);
        expect!(ze.api, zeEventDestroy(event));
        expect!(ze.api, zeMemFree(ze.context, memory));
        assert_eq!([ze.counter("live_events"), ze.counter("live_allocations")], [0, 0]);
    });
}

#[test]
fn null_arguments_are_refused_with_a_cause() {
    let ze = Ze::new();
    expect!(ze.api, zeEventHostSignal(null_mut()), ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
    expect!(ze.api, zeDeviceGetProperties(ze.device, null_mut()), ZE_RESULT_ERROR_INVALID_NULL_POINTER);
    let text = get!(ze.api, zeDriverGetLastErrorDescription(ze.driver));
    assert_eq!(unsafe { std::ffi::CStr::from_ptr(text) }, c"zeDeviceGetProperties: a pointer is null");
}

#[test]
fn a_forked_child_gets_errors_and_can_exit() {
    with_each(&[&[]], || {
        let ze = Ze::new();
        let list = ze.list();
        let gate = ze.hold(list);
        let mut status = -1;
        unsafe {
            let child = libc::fork();
            if child == 0 {
                libc::exit(
                    (ze.api.zeCommandListHostSynchronize(list, u64::MAX) != ZE_RESULT_ERROR_UNINITIALIZED).into(),
                );
            }
            libc::waitpid(child, &mut status, 0);
        }
        assert_eq!(status, 0);
        ze.open(gate);
        ze.finish(list);
        // The process ends with a list blocked.
        ze.hold(list);
    });
}

#[test]
fn nothing_runs_while_lists_are_blocked() {
    with_each(&[&[]], || {
        let ze = Ze::on_cpu();
        does_work(&ze);
        ze.hold(ze.list());
        let activity = || {
            let read = |task: std::io::Result<std::fs::DirEntry>| std::fs::read_to_string(task?.path().join("status"));
            let tasks = std::fs::read_dir("/proc/self/task").unwrap().flat_map(read);
            let is_telling = |line: &&str| line.starts_with("State") || line.contains("ctxt_switches");
            let ours = tasks.filter(|status| status.contains("hipze-"));
            ours.flat_map(|status| status.lines().filter(is_telling).map(String::from).collect::<Vec<_>>()).collect()
        };
        let is_still = |_| {
            let before: String = activity();
            std::thread::sleep(std::time::Duration::from_millis(100));
            before == activity() && before.contains("sleeping") && !before.contains("running")
        };
        assert!((0..100).any(is_still));
    });
}
