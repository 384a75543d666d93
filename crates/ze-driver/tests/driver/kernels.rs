//! Modules and launches. They need `hipze-compile` built beside the driver, and `spirv-as`.

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};
use std::sync::atomic::Ordering::SeqCst;

use proptest::prelude::*;

use crate::harness::*;
use crate::strict::strictly;

type Kernel = ze_kernel_handle_t;

pub const SOURCE: &str = include_str!("kernels.spvasm");
const INVALID: ze_result_t = ZE_RESULT_ERROR_INVALID_ARGUMENT;

pub fn assemble(source: &str) -> Vec<u8> {
    // A bundle of these tests brings the binaries along, for machines without the assembler.
    let name = format!("{:x}.spv", source.bytes().fold(0u64, |hash, byte| hash.wrapping_mul(31) ^ u64::from(byte)));
    let stored = driver_path().with_file_name("spirv").join(name);
    std::fs::read(&stored).unwrap_or_else(|_| {
        std::fs::create_dir_all(stored.parent().unwrap()).unwrap();
        let [input, output] = [(); 2].map(|()| tempfile::NamedTempFile::new_in(stored.parent().unwrap()).unwrap());
        std::fs::write(&input, source).unwrap();
        let mut assembler = std::process::Command::new("spirv-as");
        let status = assembler.args(["--target-env", "spv1.4", "-o"]).args([output.path(), input.path()]).status();
        assert!(status.expect("spirv-as, from the package spirv-tools").success());
        output.persist(&stored).unwrap();
        std::fs::read(&stored).unwrap()
    })
}

impl Ze {
    /// The module, or the build log.
    pub fn try_module(&self, spirv: &[u8], base: Option<u32>) -> Result<ze_module_handle_t, String> {
        let mut value: *const c_void = base.as_ref().map_or(null(), |base| std::ptr::from_ref(base).cast());
        let constants = ze_module_constants_t {
            numConstants: base.is_some().into(),
            pConstantIds: &7,
            pConstantValues: &mut value,
        };
        let desc = ze_module_desc_t {
            inputSize: spirv.len(),
            pInputModule: spirv.as_ptr(),
            pConstants: &constants,
            ..Default::default()
        };
        let (mut module, mut log, mut text) = (null_mut(), null_mut(), [0; 4096]);
        let result = call!(self.api, zeModuleCreate(self.context, self.device, &desc, &mut module, &mut log));
        assert_ne!(result, ZE_RESULT_ERROR_UNKNOWN);
        expect!(self.api, zeModuleBuildLogGetString(log, &mut text.len(), text.as_mut_ptr()));
        expect!(self.api, zeModuleBuildLogDestroy(log));
        if result == ZE_RESULT_SUCCESS { Ok(module) } else { Err(name_text(&text)) }
    }

    fn kernel_in(&self, module: ze_module_handle_t, name: &CStr) -> Kernel {
        get!(self.api, zeKernelCreate(module, &ze_kernel_desc_t { pKernelName: name.as_ptr(), ..Default::default() }))
    }

    pub fn kernel(&self, name: &CStr) -> Kernel {
        self.kernel_in(self.try_module(&assemble(SOURCE), None).unwrap(), name)
    }

    pub fn try_set<T>(&self, kernel: Kernel, index: u32, value: T) -> ze_result_t {
        call!(self.api, zeKernelSetArgumentValue(kernel, index, size_of::<T>(), (&raw const value).cast()))
    }

    fn set<T>(&self, kernel: Kernel, index: u32, value: T) {
        assert_eq!(self.try_set(kernel, index, value), ZE_RESULT_SUCCESS);
    }

    fn try_launch(&self, list: List, kernel: Kernel, count: [u32; 3]) -> ze_result_t {
        call!(self.api, zeCommandListAppendLaunchKernel(list, kernel, &groups(count), null_mut(), 0, null_mut()))
    }

    fn launch(&self, list: List, kernel: Kernel, count: u32) {
        assert_eq!(result_name(self.try_launch(list, kernel, [count, 1, 1])), "ZE_RESULT_SUCCESS");
    }

    fn zeros(&self, list: List, count: usize) -> *mut c_void {
        let memory = self.device_memory(4 * count);
        assert_eq!(self.try_fill(list, memory, &[0], 4 * count), ZE_RESULT_SUCCESS);
        memory
    }

    /// The kernel `store`, set to write to `address`.
    fn storing(&self, address: u64, base: Option<u32>) -> Kernel {
        let kernel = self.kernel_in(self.try_module(&assemble(SOURCE), base).unwrap(), c"store");
        expect!(self.api, zeKernelSetIndirectAccess(kernel, ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST));
        self.set(kernel, 0, [0, address, 0]);
        kernel
    }
}

fn groups([x, y, z]: [u32; 3]) -> ze_group_count_t {
    ze_group_count_t { groupCountX: x, groupCountY: y, groupCountZ: z }
}

#[test]
fn every_group_runs_once() {
    with_each(&[&[], &[STRICT], &[("HIPZE_CPU_THREADS", "7")]], || {
        let ze = Ze::new();
        let (list, kernel) = (ze.list(), ze.kernel(c"number"));
        for (count, [x, y, z]) in [([1, 1, 1], [1024, 1, 1]), ([5003, 1, 1], [33, 1, 1]), ([7, 11, 13], [3, 5, 2])] {
            let total = count.iter().product::<u32>() as usize;
            let cells = ze.zeros(list, total);
            ze.set(kernel, 0, cells);
            expect!(ze.api, zeKernelSetGroupSize(kernel, x, y, z));
            assert_eq!(ze.try_launch(list, kernel, count), ZE_RESULT_SUCCESS);
            assert!(ze.download::<u32>(list, cells, total) == vec![x * y * z; total]);
        }
    });
}

#[test]
fn a_regular_list_replays_its_launches() {
    in_both_modes(|ze| {
        let (immediate, kernel) = (ze.list(), ze.kernel(c"number"));
        let desc = ze_command_list_desc_t { flags: ZE_COMMAND_LIST_FLAG_IN_ORDER, ..Default::default() };
        let (mut list, cells) =
            (get!(ze.api, zeCommandListCreate(ze.context, ze.device, &desc)), ze.zeros(immediate, 5));
        for start in 0..4 {
            ze.set(kernel, 0, cells.wrapping_add(4 * start));
            ze.launch(list, kernel, 4 - start as u32);
        }
        ze.copy(list, cells.wrapping_add(16), cells.wrapping_add(12), 4);
        expect!(ze.api, zeCommandListClose(list));
        for _ in 0..3 {
            let none = null_mut();
            expect!(ze.api, zeCommandListImmediateAppendCommandListsExp(immediate, 1, &mut list, none, 0, null_mut()));
        }
        assert_eq!(ze.download::<u32>(immediate, cells, 5), [3, 6, 9, 12, 12]);
    });
}

#[test]
fn groups_may_wait_for_earlier_ones() {
    with_each(&[&[], &[("HIPZE_CPU_THREADS", "1")], &[("HIPZE_CPU_THREADS", "5")]], || {
        let ze = Ze::on_cpu();
        let (list, kernel) = (ze.list(), ze.kernel(c"chain"));
        let counter = ze.zeros(list, 1);
        ze.set(kernel, 0, counter);
        ze.launch(list, kernel, 3000);
        assert_eq!(ze.download::<u32>(list, counter, 1), [3000]);
    });
}

#[test]
fn a_cooperative_launch_has_all_groups_live() {
    in_both_modes(|ze| {
        let (list, kernel) = (ze.list(), ze.kernel(c"meet"));
        for size in [1, 100, 1024] {
            expect!(ze.api, zeKernelSetGroupSize(kernel, size, 1, 1));
            let (most, counter): (u32, _) =
                (get!(ze.api, zeKernelSuggestMaxCooperativeGroupCount(kernel)), ze.zeros(list, 1));
            ze.set(kernel, 0, counter);
            ze.set(kernel, 1, most * size);
            let launch = |count| {
                let count = groups([count, 1, 1]);
                call!(
                    ze.api,
                    zeCommandListAppendLaunchCooperativeKernel(list, kernel, &count, null_mut(), 0, null_mut())
                )
            };
            assert_eq!([launch(most + 1), launch(most)], [INVALID, ZE_RESULT_SUCCESS]);
            assert_eq!(ze.download::<u32>(list, counter, 1), [most * size]);
        }
    });
}

#[test]
fn a_kernel_that_was_brief_still_gets_all_threads() {
    with_each(&[&[("HIPZE_CPU_THREADS", "9")]], || {
        let ze = Ze::on_cpu();
        let (list, kernel) = (ze.list(), ze.kernel(c"meet"));
        expect!(ze.api, zeKernelSetGroupSize(kernel, 32, 1, 1));
        let most: u32 = get!(ze.api, zeKernelSuggestMaxCooperativeGroupCount(kernel));
        for count in [2, 9, most] {
            // With a target of 0 no group waits; with the last, all must be live.
            for target in [0, 0, 0, 0, 0, 0, count * 32] {
                let counter = ze.zeros(list, 1);
                ze.set(kernel, 0, counter);
                ze.set(kernel, 1, target);
                ze.launch(list, kernel, count);
                assert_eq!(ze.download::<u32>(list, counter, 1), [count * 32]);
            }
        }
    });
}

#[test]
fn a_spinning_kernel_lets_other_lists_run() {
    with_each(&[&[("HIPZE_CPU_THREADS", "1")]], || {
        let ze = Ze::on_cpu();
        let (kernel, counter, lists) = (ze.kernel(c"meet"), ze.words(1), [ze.list(), ze.list(), ze.list()]);
        ze.set(kernel, 0, counter.as_ptr());
        ze.set(kernel, 1, 3u32);
        ze.launch(lists[0], kernel, 1);
        ze.assert_blocked(lists[0]);
        // Sharing memory pauses all kernels for a moment.
        expect!(ze.api, zeMemGetIpcHandle(ze.context, ze.device_memory(1), &mut Default::default()));
        lists[1..].iter().for_each(|&list| ze.launch(list, kernel, 1));
        lists.iter().for_each(|&list| ze.finish(list));
        assert_eq!(counter[0].load(SeqCst), 3);
    });
}

#[test]
fn a_kernel_loads_while_a_list_waits_for_the_host() {
    let ze = Ze::new();
    let (list, word) = (ze.list(), &ze.words(1)[0]);
    let gate = ze.hold(list);
    ze.launch(list, ze.storing(word.as_ptr() as u64, Some(500)), 1);
    ze.assert_blocked(list);
    ze.open(gate);
    ze.finish(list);
    assert_eq!(word.load(SeqCst), 532);
}

#[test]
fn work_group_buffers_lie_apart() {
    in_both_modes(|ze| {
        let (list, kernel, word) = (ze.list(), ze.kernel(c"locals"), &ze.words(1)[0]);
        let properties: ze_kernel_properties_t = get!(ze.api, zeKernelGetProperties(kernel));
        assert_eq!([properties.numKernelArgs, properties.localMemSize, properties.requiredGroupSizeY], [3, 40, 1]);
        expect!(ze.api, zeKernelSetGroupSize(kernel, 2, 1, 1), ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION);
        ze.set(kernel, 0, word);
        expect!(ze.api, zeKernelSetArgumentValue(kernel, 1, 60_000, null()));
        assert_eq!(ze.try_launch(list, kernel, [1; 3]), INVALID);
        expect!(ze.api, zeKernelSetArgumentValue(kernel, 2, 1 << 20, null()));
        assert_eq!(ze.try_launch(list, kernel, [1; 3]), ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
        expect!(ze.api, zeKernelSetArgumentValue(kernel, 2, 4, null()));
        ze.launch(list, kernel, 1);
        ze.finish(list);
        assert_eq!(word.load(SeqCst), 13);
    });
}

#[test]
fn a_bad_access_loses_the_context_but_hangs_nothing() {
    in_both_modes(|ze| {
        let (list, words, done, kernel) = (ze.list(), ze.words(2), ze.event(), ze.storing(0x1230, None));
        let gate = ze.hold(list);
        ze.launch(list, kernel, 1000);
        ze.store(list, &words[0], 1);
        ze.host_function(list, || words[1].store(1, SeqCst));
        ze.signal(list, done);
        ze.open(gate);
        expect!(ze.api, zeEventHostSynchronize(done, TIMEOUT), ZE_RESULT_ERROR_DEVICE_LOST);
        assert_eq!([words[0].load(SeqCst), words[1].load(SeqCst)], [0, 1]);
        assert_eq!(ze.try_launch(list, kernel, [1; 3]), ZE_RESULT_ERROR_DEVICE_LOST);
        let fault: zex_hipze_fault_t = get!(ze.extensions, zexHipzeContextGetFault(ze.context));
        assert_eq!(fault.cause, ZEX_HIPZE_FAULT_ILLEGAL_ADDRESS);
        if ze.properties().r#type == ZE_DEVICE_TYPE_CPU {
            assert_eq!(fault.address, 0x1230);
            assert!(name_text(&fault.description).starts_with("kernel store, in group"));
            let fresh = Ze::new();
            let (list, word) = (fresh.list(), &fresh.words(1)[0]);
            fresh.launch(list, fresh.storing(word.as_ptr() as u64, None), 1);
            fresh.finish(list);
            assert!(word.load(SeqCst) > 100);
        }
    });
}

#[test]
fn the_programs_own_faults_still_reach_it() {
    use std::os::unix::process::ExitStatusExt;
    extern "C" fn leave(_signal: i32) {
        unsafe { libc::_exit(42) }
    }
    let Some(role) = role() else {
        assert_eq!(rerun("handler", &[]).status.code(), Some(42));
        return assert_eq!(rerun("default", &[]).status.signal(), Some(libc::SIGSEGV));
    };
    unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        libc::signal(libc::SIGSEGV, if role == "handler" { leave as *const () as usize } else { libc::SIG_DFL });
    }
    let ze = Ze::on_cpu();
    let list = ze.list();
    ze.launch(list, ze.storing(8, None), 1);
    expect!(ze.api, zeCommandListHostSynchronize(list, TIMEOUT), ZE_RESULT_ERROR_DEVICE_LOST);
    unsafe { std::hint::black_box(8 as *mut u8).write_volatile(1) };
}

#[test]
fn strict_mode_holds_kernels_to_their_rules() {
    strictly(|ze| {
        let module = ze.try_module(&assemble(SOURCE), None).unwrap();
        let (list, memory) = (ze.list(), ze.device_memory(4));
        let (number, store) = (ze.kernel_in(module, c"number"), ze.kernel_in(module, c"store"));
        assert_eq!([ze.try_set(number, 0, &0u32), ze.try_set(number, 0, memory.wrapping_add(4))], [INVALID; 2]);
        assert_eq!(ze.try_set(store, 0, [0u8; 20]), ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);

        ze.set(store, 0, [0, memory as u64, 0]);
        assert_eq!(ze.try_launch(list, store, [1; 3]), INVALID);
        expect!(ze.api, zeContextMakeMemoryResident(ze.context, ze.device, memory, 4));
        let gate = ze.hold(list);
        ze.launch(list, store, 1);
        expect!(ze.api, zeKernelDestroy(store), ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
        expect!(ze.api, zeModuleDestroy(module), ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
        ze.open(gate);
        assert_eq!(ze.download::<u32>(list, memory, 1), [108], "no size was required, so sub-groups have 8");
        [number, store].into_iter().for_each(|kernel| expect!(ze.api, zeKernelDestroy(kernel)));
        expect!(ze.api, zeModuleDestroy(module));
    });
}

#[test]
fn strict_mode_wants_both_flags_past_4_gib() {
    strictly(|ze| {
        let relaxed = ze_relaxed_allocation_limits_exp_desc_t {
            flags: ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE,
            ..Default::default()
        };
        let desc = ze_host_mem_alloc_desc_t { pNext: (&raw const relaxed).cast(), ..Default::default() };
        let mut memory = null_mut();
        if call!(ze.api, zeMemAllocHost(ze.context, &desc, (4 << 30) + 1, 0, &mut memory)) != ZE_RESULT_SUCCESS {
            return eprintln!("skipped: the system does not promise 4 GiB of memory");
        }
        assert_eq!(ze.try_launch(ze.list(), ze.storing(memory as u64, None), [1; 3]), INVALID);
    });
}

#[test]
fn a_refused_module_says_why() {
    with_each(&[&[("HIPZE_DRIVER_WITHOUT", "fp64")]], || {
        let ze = Ze::on_cpu();
        let why = |from, to| ze.try_module(&assemble(&SOURCE.replacen(from, to, 1)), None).unwrap_err();
        assert!(why("OpCapability Int8", "OpCapability Float64").contains("uses fp64"));
        assert!(why("SubgroupSize 32", "SubgroupSize 64").contains("chain requires sub-groups of 64"));
        assert!(why("%u32 10\n", "%u32 20000\n").contains("locals needs 80000 bytes"));
        assert!(
            why("OpBranch %c_loop", "%again = OpFunctionCall %void %chain %c_counter").contains("chain is recursive")
        );
        let large = "%many = OpConstant %u32 257\n%Many = OpTypeArray %u64 %many\n%Padded = OpTypeStruct %Many";
        assert!(why("%Padded = OpTypeStruct %u8 %u64 %u32", large).contains("store take 2056 bytes"));
        let mut newer = assemble(SOURCE);
        newer[5] = 5;
        assert!(ze.try_module(&newer, None).unwrap_err().contains("SPIR-V 1.5"));
        assert!(ze.try_module(b"not a module at all!", None).unwrap_err().contains("not a SPIR-V module"));
    });
}

#[test]
fn damaged_modules_never_panic() {
    let (ze, whole) = (Ze::on_cpu(), assemble(SOURCE));
    let word = prop_oneof![0u32..80, any::<u32>(), Just(u32::MAX)];
    let damage = proptest::collection::vec((0..whole.len() / 4, word), 1..6);
    let seeded =
        ProptestConfig { cases: 3000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() };
    proptest!(seeded, |(damage in damage, length in prop_oneof![Just(whole.len()), 1..whole.len()])| {
        let mut spirv = whole.clone();
        for (index, word) in damage {
            spirv.as_chunks_mut().0[index] = word.to_le_bytes();
        }
        match ze.try_module(&spirv[..length], Some(1)) {
            Ok(module) => expect!(ze.api, zeModuleDestroy(module)),
            Err(log) => prop_assert!(!log.is_empty()),
        }
    });
}
