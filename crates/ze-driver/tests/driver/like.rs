//! The habits that `HIPZE_DRIVER_LIKE` gives the CPU device.

use std::ptr::null_mut;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use crate::harness::*;

const A770: (&str, &str) = ("HIPZE_DRIVER_LIKE", "a770");

fn like_a770(test: impl FnOnce(Ze)) {
    with_each(&[&[A770]], || test(Ze::on_cpu()));
}

/// Whether `call` returns only once the gate is opened. A call that does not wait is given a moment to show it.
fn waits_for(ze: &Ze, gate: Event, call: impl FnOnce()) -> bool {
    let (api, gate, is_open) = (ze.api, gate as usize, AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(Duration::from_millis(50));
            is_open.store(true, SeqCst);
            expect!(api, zeEventHostSignal(gate as _));
        });
        call();
        is_open.load(SeqCst)
    })
}

#[test]
fn a_wait_for_a_counter_event_also_waits_for_later_commands() {
    like_a770(|ze| {
        let (list, counter, regular) = (ze.list(), ze.counter_event(Default::default()), ze.event());
        ze.signal(list, counter);
        ze.signal(list, regular);
        let gate = ze.hold(ze.list());
        expect!(ze.api, zeEventHostSynchronize(regular, TIMEOUT));
        expect!(ze.api, zeEventQueryStatus(counter));
        assert!(waits_for(&ze, gate, || expect!(ze.api, zeEventHostSynchronize(counter, TIMEOUT))));
    });
}

#[test]
fn a_small_copy_waits_for_its_list_unless_that_has_waited_for_an_event() {
    like_a770(|ze| {
        let (held, list, device, words) = (ze.list(), ze.list(), ze.device_memory(1 << 16), ze.words(1 << 13));
        let gate = ze.hold(held);
        ze.copy(held, device, words.as_ptr(), 8);
        ze.copy(list, device, words.as_ptr(), 1 << 16);
        assert!(waits_for(&ze, gate, || ze.copy(list, device, words.as_ptr(), 8)));
    });
}

#[test]
fn a_list_takes_no_command_while_a_thread_waits_for_it() {
    like_a770(|ze| {
        let (api, list, word) = (ze.api, ze.list(), &ze.words(1)[0]);
        let (gate, handle) = (ze.hold(list), list as usize);
        let wait = move || while call!(api, zeCommandListHostSynchronize(handle as _, TIMEOUT)) != ZE_RESULT_SUCCESS {};
        let waiter = std::thread::spawn(wait);
        while ze.try_fill(list, word, &[1], 1) == ZE_RESULT_SUCCESS {
            std::thread::sleep(Duration::from_millis(1));
        }
        ze.open(gate);
        waiter.join().unwrap();
        assert_ne!(ze.counter("violations"), 0);
    });
}

#[test]
fn an_engine_that_would_hang_says_so() {
    if role().is_some() {
        let ze = Ze::on_cpu();
        let (waiter, signaller) = (ze.list(), ze.list());
        ze.signal(signaller, ze.hold(waiter));
        return ze.finish(waiter);
    }
    let output = rerun("test", &[A770]);
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("the GPU would hang"));
}

#[test]
fn each_family_has_a_handle_with_the_same_uuid() {
    with_each(&[&[("HIPZE_DRIVER_LIKE", "a770,max"), ("NEO_FP64_EMULATION", "0")]], || {
        let api = Ze::on_cpu().api;
        let (mut drivers, mut count) = ([null_mut(); 3], 3);
        expect!(api, zeDriverGet(&mut count, drivers.as_mut_ptr()));
        let describe = |driver| {
            let properties: ze_driver_properties_t = get!(api, zeDriverGetProperties(driver));
            let device = get!(api, zeDeviceGet(driver, &mut 1));
            let module: ze_device_module_properties_t = get!(api, zeDeviceGetModuleProperties(device));
            (properties.uuid.id, module.flags.contains(ZE_DEVICE_MODULE_FLAG_FP64))
        };
        let [(first, a770_has_fp64), (second, max_has_fp64)] =
            [2, 1].map(|back| describe(drivers[count as usize - back]));
        assert!(first == second && !a770_has_fp64 && max_has_fp64);
    });
}
