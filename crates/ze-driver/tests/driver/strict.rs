//! The rules of strict mode that need no kernel.

use std::ptr::null_mut;
use std::sync::atomic::Ordering::SeqCst;

use crate::harness::*;

const IN_USE: ze_result_t = ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE;
const BAD_EVENT: ze_result_t = ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT;

pub fn strictly(test: impl FnOnce(Ze)) {
    with_each(&[&[STRICT]], || test(Ze::on_cpu()));
}

#[test]
fn nothing_is_destroyed_in_flight() {
    strictly(|ze| {
        let (list, memory, pool) = (ze.list(), ze.device_memory(8), ze.pool(ZE_EVENT_POOL_FLAG_HOST_VISIBLE));
        let (gate, done) = (ze.hold(list), ze.event_in(pool));
        ze.try_fill(list, memory, &[0], 8);
        ze.signal(list, done);
        expect!(ze.api, zeMemFree(ze.context, memory), IN_USE);
        expect!(ze.api, zeCommandListDestroy(list), IN_USE);
        expect!(ze.api, zeEventDestroy(gate), IN_USE);
        expect!(ze.api, zeEventDestroy(done), IN_USE);
        expect!(ze.api, zeEventPoolDestroy(pool), IN_USE);
        expect!(ze.api, zeContextDestroy(ze.context), IN_USE);
        assert_eq!(ze.counter("violations"), 6);
        ze.open(gate);
        expect!(ze.api, zeEventHostSynchronize(done, TIMEOUT));
        expect!(ze.api, zeMemFree(ze.context, memory));
        expect!(ze.api, zeCommandListDestroy(list));
        expect!(ze.api, zeEventDestroy(done));
        expect!(ze.api, zeEventPoolDestroy(pool));
        expect!(ze.api, zeEventQueryStatus(done), ZE_RESULT_ERROR_INVALID_ARGUMENT);
    });
}

#[test]
fn regular_events_follow_their_rules() {
    strictly(|ze| {
        let (list, event) = (ze.list(), ze.event());
        let gate = ze.hold(list);
        expect!(ze.api, zeEventHostReset(gate), IN_USE);
        ze.signal(list, event);
        ze.open(gate);
        ze.finish(list);
        expect!(ze.api, zeCommandListAppendSignalEvent(list, event), BAD_EVENT);
        expect!(ze.api, zeEventHostReset(event));
        expect!(ze.api, zeEventHostSignal(event), ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
        ze.signal(list, event);

        expect!(ze.api, zeEventQueryStatus(ze.event_in(ze.pool(Default::default()))), BAD_EVENT);
        let unscoped = get!(ze.api, zeEventCreate(ze.pool(ZE_EVENT_POOL_FLAG_HOST_VISIBLE), &Default::default()));
        expect!(ze.api, zeEventHostSynchronize(unscoped, 0), BAD_EVENT);
        expect!(ze.api, zeCommandListAppendSignalEvent(list, Ze::on_cpu().event()), ZE_RESULT_ERROR_INVALID_ARGUMENT);
    });
}

#[test]
fn sizes_and_patterns_have_limits() {
    strictly(|ze| {
        let allocate = |size| {
            call!(ze.api, zeMemAllocDevice(ze.context, &Default::default(), size, 0, ze.device, &mut null_mut()))
        };
        assert_eq!([allocate(0), allocate((4 << 30) + 1)], [ZE_RESULT_ERROR_UNSUPPORTED_SIZE; 2]);
        let (list, memory) = (ze.list(), ze.device_memory(1024));
        assert_eq!(ze.download::<u8>(list, memory, 1024), [0xa5; 1024]);
        assert_eq!(ze.try_fill(list, memory, &[0; 3], 6), ZE_RESULT_ERROR_INVALID_SIZE);
        assert_eq!(ze.try_fill(list, memory, &[0; 256], 256), ZE_RESULT_ERROR_INVALID_SIZE);
        assert_eq!(ze.try_fill(list, memory, &[0; 4], 6), ZE_RESULT_ERROR_INVALID_SIZE);
        assert_eq!(ze.try_fill(list, memory.wrapping_add(2), &[0; 4], 4), ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT);
        assert_eq!(ze.try_fill(list, memory, &[0], 1025), ZE_RESULT_ERROR_INVALID_ARGUMENT);
        assert_eq!(ze.try_fill(list, Box::leak(Box::new(0u8)), &[0], 1), ZE_RESULT_ERROR_INVALID_ARGUMENT);
    });
}

#[test]
fn what_nothing_orders_is_reordered() {
    strictly(|ze| {
        let last_store = |flags, has_barrier| {
            let (list, word) = (ze.list_with(flags), &ze.words(1)[0]);
            let gate = ze.hold(list);
            ze.store(list, word, 1);
            if has_barrier {
                ze.signal(list, null_mut());
            }
            ze.store(list, word, 2);
            ze.open(gate);
            ze.finish(list);
            word.load(SeqCst)
        };
        assert_eq!(
            [
                last_store(Default::default(), false),
                last_store(Default::default(), true),
                last_store(ZE_COMMAND_QUEUE_FLAG_IN_ORDER, false)
            ],
            [1, 2, 2]
        );
    });
}

#[test]
fn a_copy_reads_pageable_memory_late() {
    strictly(|ze| {
        let (list, memory, source) = (ze.list(), ze.device_memory(8), std::sync::atomic::AtomicU64::new(1));
        let gate = ze.hold(list);
        ze.copy(list, memory, &source, 8);
        source.store(2, SeqCst);
        ze.open(gate);
        assert_eq!(ze.download::<u64>(list, memory, 1), [2]);
    });
}

#[test]
fn host_functions_may_not_call_the_driver() {
    strictly(|ze| {
        let (list, event, word) = (ze.list(), ze.event(), &ze.words(1)[0]);
        ze.host_function(list, move || word.store(call!(ze.api, zeEventHostSignal(event)).into(), SeqCst));
        ze.finish(list);
        assert_eq!(word.load(SeqCst), ZE_RESULT_ERROR_NOT_AVAILABLE.into());
    });
}

#[test]
fn two_threads_may_not_append_at_once() {
    strictly(|ze| {
        let desc = ze_command_queue_desc_t { mode: ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS, ..Default::default() };
        let list: List = get!(ze.api, zeCommandListCreateImmediate(ze.context, ze.device, &desc));
        let (api, address, (sender, result)) = (ze.api, list as usize, std::sync::mpsc::channel());
        // A synchronous append is still under way while its host function runs.
        ze.host_function(list, move || {
            let append = move || call!(api, zeCommandListAppendBarrier(address as List, null_mut(), 0, null_mut()));
            sender.send(std::thread::spawn(append).join().unwrap()).unwrap();
        });
        assert_eq!(result.recv(), Ok(IN_USE));
    });
}

#[test]
fn the_timer_is_narrow_and_its_unit_depends_on_the_stype() {
    strictly(|ze| {
        let mut newer = ze_device_properties_t { stype: ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2, ..Default::default() };
        expect!(ze.api, zeDeviceGetProperties(ze.device, &mut newer));
        assert_eq!([ze.properties().timerResolution, newer.timerResolution], [80, 12_500_000]);
        assert_eq!([newer.timestampValidBits, newer.kernelTimestampValidBits], [36, 32]);
        newer.stype = 0;
        expect!(ze.api, zeDeviceGetProperties(ze.device, &mut newer), ZE_RESULT_ERROR_INVALID_ARGUMENT);
        let timer = || -> u64 { get!(ze.api, zeDeviceGetGlobalTimestamps(ze.device, &mut 0)) };
        timer();
        std::thread::sleep(std::time::Duration::from_millis(25));
        assert!(timer() < 1 << 32, "the timer has wrapped");
    });
}
