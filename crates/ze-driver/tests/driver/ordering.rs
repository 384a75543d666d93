//! Lists, events, queues and waits.

use std::ptr::null_mut;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc;

use crate::harness::*;

#[test]
fn blocked_lists_hold_up_no_other() {
    in_both_modes(|ze| {
        let (gate, words) = (ze.event(), ze.words(201));
        let blocked: Vec<List> = (0..200).map(|_| ze.list()).collect();
        for (&list, word) in blocked.iter().zip(words) {
            ze.wait_on(list, gate);
            ze.store(list, word, 1);
        }
        let free = ze.list();
        ze.store(free, &words[200], 1);
        ze.finish(free);
        // A GPU's driver waits for the whole device here.
        expect!(ze.api, zeMemFree(ze.context, ze.device_memory(8 << 20)));
        assert_eq!(words.iter().map(|word| word.load(SeqCst)).sum::<u64>(), 1);
        ze.open(gate);
        blocked.iter().for_each(|&list| ze.finish(list));
        assert!(words.iter().all(|word| word.load(SeqCst) == 1));
    });
}

#[test]
fn the_single_fifo_blocks_every_list() {
    with_each(&[&[("HIPZE_DRIVER_FIFO", "1")]], || {
        let ze = Ze::new();
        let (first, second, idle) = (ze.list(), ze.list(), ze.list());
        let gate = ze.hold(first);
        ze.store(second, &ze.words(1)[0], 1);
        ze.assert_blocked(second);
        ze.finish(idle);
        ze.open(gate);
        ze.finish(second);
    });
}

#[test]
fn a_wait_takes_a_counter_event_as_it_stands() {
    in_both_modes(|ze| {
        let (held, waiter, idle, event, words) =
            (ze.list(), ze.list(), ze.list(), ze.counter_event(Default::default()), ze.words(2));
        expect!(ze.api, zeEventQueryStatus(event));
        let gate = ze.hold(held);
        ze.store(held, &words[0], 5);
        ze.signal(held, event);
        expect!(ze.api, zeEventQueryStatus(event), ZE_RESULT_NOT_READY);
        ze.wait_on(waiter, event);
        ze.copy(waiter, &words[1], &words[0], 8);

        ze.signal(idle, event);
        expect!(ze.api, zeEventHostSynchronize(event, TIMEOUT));
        expect!(ze.api, zeEventHostSignal(event), ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
        expect!(ze.api, zeEventHostReset(event), ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
        expect!(
            ze.api,
            zeCommandListAppendSignalEvent(ze.list_with(Default::default()), event),
            ZE_RESULT_ERROR_INVALID_ARGUMENT
        );
        expect!(ze.api, zeEventDestroy(event));
        ze.assert_blocked(waiter);
        ze.open(gate);
        ze.finish(waiter);
        assert_eq!(words[1].load(SeqCst), 5);
    });
}

#[test]
fn two_lists_hand_a_value_back_and_forth() {
    in_both_modes(|ze| {
        const STEPS: usize = 2000;
        let (lists, event, cells) =
            ([ze.list(), ze.list()], ze.counter_event(Default::default()), ze.device_memory(8 * STEPS + 8));
        ze.copy(lists[0], cells, &const { 42u64 }, 8);
        for step in 0..STEPS {
            ze.signal(lists[step % 2], event);
            ze.wait_on(lists[1 - step % 2], event);
            ze.copy(lists[1 - step % 2], cells.wrapping_add(8 * step + 8), cells.wrapping_add(8 * step), 8);
        }
        assert_eq!(ze.download::<u64>(lists[0], cells, STEPS + 1), [42; STEPS + 1]);
    });
}

#[test]
fn a_wait_sees_the_reset_before_it() {
    in_both_modes(|ze| {
        let (list, event, was_reset) = (ze.list(), ze.event(), ze.event());
        ze.open(event);
        let gate = ze.hold(list);
        expect!(ze.api, zeCommandListAppendEventReset(list, event));
        ze.signal(list, was_reset);
        ze.wait_on(list, event);
        ze.open(gate);
        expect!(ze.api, zeEventHostSynchronize(was_reset, TIMEOUT));
        ze.assert_blocked(list);
        ze.open(event);
        ze.finish(list);
    });
}

#[test]
fn blocked_host_functions_hold_up_only_their_lists() {
    in_both_modes(|ze| {
        let (words, (started, starts)) = (ze.words(40), mpsc::channel());
        let block = |word| {
            let (list, started, (release, released)) = (ze.list(), started.clone(), mpsc::channel());
            ze.store(list, word, 1);
            ze.host_function(list, move || {
                started.send(word.load(SeqCst)).unwrap();
                released.recv().unwrap()
            });
            ze.store(list, word, 2);
            (list, release)
        };
        let lists: Vec<_> = words.iter().map(block).collect();
        assert_eq!(starts.iter().take(40).collect::<Vec<_>>(), [1; 40]);
        for ((list, release), word) in lists.into_iter().zip(words) {
            assert_eq!(word.load(SeqCst), 1);
            release.send(()).unwrap();
            ze.finish(list);
            assert_eq!(word.load(SeqCst), 2);
        }
    });
}

#[test]
fn lists_wait_for_values() {
    in_both_modes(|ze| {
        let (waiter, writer) = (ze.list(), ze.list());
        let write = |address, value| {
            expect!(ze.extensions, zexCommandListAppendWriteToMemory(writer, &mut Default::default(), address, value));
            ze.finish(writer);
        };
        for address in [ze.words(1).as_ptr() as _, ze.device_memory(8)] {
            for (size, condition, data, mask, blocks, passes) in [
                (8, ZEX_HIPZE_CONDITION_GTE, 1 << 40, u64::MAX, 1 << 39, 1 << 41),
                (4, ZEX_HIPZE_CONDITION_EQ, 5, 0xff, 6, 0x7_0000_0105),
                (4, ZEX_HIPZE_CONDITION_AND, 6, 0x3, 4, 2),
                (4, ZEX_HIPZE_CONDITION_NOR, 0xffff_fff0, u64::MAX, 0xf, 0xe),
            ] {
                write(address, blocks);
                expect!(
                    ze.extensions,
                    zexHipzeCommandListAppendWaitOnBits(waiter, address, size, condition, data, mask, null_mut())
                );
                ze.assert_blocked(waiter);
                write(address, passes);
                ze.finish(waiter);
            }
            let mut desc = zex_wait_on_mem_desc_t {
                actionFlag: ZEX_WAIT_ON_MEMORY_FLAG_LESSER_THAN,
                waitScope: Default::default(),
            };
            expect!(ze.extensions, zexCommandListAppendWaitOnMemory64(waiter, &mut desc, address, 3, null_mut()));
            ze.assert_blocked(waiter);
            write(address, 2);
            ze.finish(waiter);
        }
    });
}

#[test]
fn a_regular_list_runs_again_and_again() {
    in_both_modes(|ze| {
        let (words, staging, immediate) = (ze.words(2), ze.device_memory(8), ze.list());
        let desc = ze_command_list_desc_t { flags: ZE_COMMAND_LIST_FLAG_IN_ORDER, ..Default::default() };
        let mut list = get!(ze.api, zeCommandListCreate(ze.context, ze.device, &desc));
        ze.copy(list, staging, &words[0], 8);
        ze.copy(list, &words[1], staging, 8);
        let queue = get!(ze.api, zeCommandQueueCreate(ze.context, ze.device, &Default::default()));
        let fence = get!(ze.api, zeFenceCreate(queue, &Default::default()));
        expect!(
            ze.api,
            zeCommandQueueExecuteCommandLists(queue, 1, &mut list, fence),
            ZE_RESULT_ERROR_INVALID_ARGUMENT
        );
        expect!(ze.api, zeCommandListClose(list));
        for round in 1..5 {
            words[0].store(round, SeqCst);
            expect!(ze.api, zeFenceQueryStatus(fence), ZE_RESULT_NOT_READY);
            expect!(ze.api, zeCommandQueueExecuteCommandLists(queue, 1, &mut list, fence));
            expect!(ze.api, zeFenceHostSynchronize(fence, TIMEOUT));
            expect!(ze.api, zeFenceReset(fence));
            assert_eq!(words[1].load(SeqCst), round);

            ze.store(immediate, &words[0], 99);
            let none = null_mut();
            expect!(ze.api, zeCommandListImmediateAppendCommandListsExp(immediate, 1, &mut list, none, 0, null_mut()));
            ze.finish(immediate);
            assert_eq!(words[1].load(SeqCst), 99);
        }
    });
}

#[test]
fn timestamps_span_a_pause() {
    in_both_modes(|ze| {
        let (list, properties, words) = (ze.list(), ze.properties(), ze.words(2));
        let first = ze.counter_event(ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP);
        let second = ze.event_in(ze.pool(ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP));
        let stamp = |word: &std::sync::atomic::AtomicU64, event| {
            expect!(ze.api, zeCommandListAppendWriteGlobalTimestamp(list, word.as_ptr(), event, 0, null_mut()));
        };
        let start = std::time::Instant::now();
        stamp(&words[0], first);
        ze.host_function(list, || std::thread::sleep(std::time::Duration::from_millis(30)));
        stamp(&words[1], second);
        ze.finish(list);
        let possible = 29_000_000..start.elapsed().as_nanos() as u64;

        let end = |event| {
            let times: ze_kernel_timestamp_result_t = get!(ze.api, zeEventQueryKernelTimestamp(event));
            times.global.kernelEnd
        };
        let span =
            |from: u64, to: u64, bits| (to.wrapping_sub(from) & u64::MAX >> (64 - bits)) * properties.timerResolution;
        assert!(possible.contains(&span(end(first), end(second), properties.kernelTimestampValidBits)));
        assert!(possible.contains(&span(words[0].load(SeqCst), words[1].load(SeqCst), properties.timestampValidBits)));
    });
}
