//! Shows that strict mode's rules are Intel's: each test runs on both drivers. Intel's starts without hardware and runs
//! nothing, so these are the rules that it checks in a call. They need the package intel-opencl-icd.

use std::ptr::null_mut;

use crate::harness::*;
use crate::kernels::{SOURCE, assemble};

const SIMULATED: [(&str, &str); 5] = [
    ("NEOReadDebugKeys", "1"),
    ("SetCommandStreamReceiver", "1"),
    ("ProductFamilyOverride", "pvc"),
    ("OverrideMaxWorkgroupSize", "1024"),
    ("AUBDumpCaptureFileName", "/dev/null"),
];

fn on_both_drivers(test: impl FnOnce(Ze)) {
    with_each(&[&SIMULATED, &[STRICT, ("HIPZE_DRIVER_API", "1.3")]], || {
        if std::env::var_os(STRICT.0).is_some() {
            return test(Ze::on_cpu());
        }
        let ze = Ze::on(unsafe { Api::from_loader(LOADER_SONAME) }.unwrap(), 0);
        assert_eq!((ze.properties().vendorId, ze.properties().r#type), (0x8086, ZE_DEVICE_TYPE_GPU));
        test(ze)
    });
}

#[test]
fn a_pointer_argument_must_lie_in_an_allocation() {
    on_both_drivers(|ze| {
        let (kernel, memory) = (ze.kernel(c"number"), ze.device_memory(1 << 16));
        assert_eq!(ze.try_set(kernel, 0, memory.wrapping_add(100)), ZE_RESULT_SUCCESS);
        assert_eq!(ze.try_set(kernel, 0, memory.wrapping_add(1 << 16)), ZE_RESULT_ERROR_INVALID_ARGUMENT);
        assert_eq!(ze.try_set(kernel, 0, &*Box::new(0u32)), ZE_RESULT_ERROR_INVALID_ARGUMENT);
    });
}

#[test]
fn an_allocation_stays_within_the_maximum() {
    on_both_drivers(|ze| {
        let size = ze.properties().maxMemAllocSize as usize + 1;
        expect!(
            ze.api,
            zeMemAllocDevice(ze.context, &Default::default(), size, 0, ze.device, &mut null_mut()),
            ZE_RESULT_ERROR_UNSUPPORTED_SIZE
        );
    });
}

#[test]
fn a_fill_needs_an_allocation() {
    on_both_drivers(|ze| {
        let list = ze.list_with(Default::default());
        assert_eq!(ze.try_fill(list, ze.device_memory(64), &[1, 2], 64), ZE_RESULT_SUCCESS);
        assert_eq!(ze.try_fill(list, Box::leak(Box::new(0u64)), &[1], 8), ZE_RESULT_ERROR_INVALID_ARGUMENT);
    });
}

#[test]
fn arguments_take_at_most_2048_bytes() {
    on_both_drivers(|ze| {
        let properties: ze_device_module_properties_t = get!(ze.api, zeDeviceGetModuleProperties(ze.device));
        assert_eq!(properties.maxArgumentsSize, 2048);
        let builds = |words: u32| {
            let large = format!(
                "%n = OpConstant %u32 {words}\n%Rest = OpTypeArray %u64 %n\n%Padded = OpTypeStruct %u8 %u64 %Rest"
            );
            ze.try_module(&assemble(&SOURCE.replace("%Padded = OpTypeStruct %u8 %u64 %u32", &large)), None).map(drop)
        };
        assert_eq!(builds(254), Ok(()));
        assert!(builds(255).is_err());
    });
}

#[test]
fn timestamps_are_narrow_and_the_stype_picks_their_unit() {
    on_both_drivers(|ze| {
        let mut newer = ze_device_properties_t { stype: ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2, ..Default::default() };
        expect!(ze.api, zeDeviceGetProperties(ze.device, &mut newer));
        assert_eq!([newer.timestampValidBits, newer.kernelTimestampValidBits], [36, 32]);
        assert!(ze.properties().timerResolution < 1000 && newer.timerResolution > 1_000_000);
    });
}

#[test]
fn imported_pages_may_not_overlap() {
    on_both_drivers(|ze| {
        let pages = unsafe { std::alloc::alloc_zeroed(std::alloc::Layout::from_size_align(3 << 12, 1 << 12).unwrap()) };
        expect!(ze.extensions, zexDriverImportExternalPointer(ze.driver, pages.cast(), 2 << 12));
        let second = pages.wrapping_add(1 << 12).cast();
        assert_ne!(call!(ze.extensions, zexDriverImportExternalPointer(ze.driver, second, 2 << 12)), ZE_RESULT_SUCCESS);
    });
}

#[test]
fn an_old_driver_has_no_wait_for_a_list() {
    on_both_drivers(|ze| {
        let result = call!(ze.api, zeCommandListHostSynchronize(ze.list_with(Default::default()), 0));
        assert!([ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, ZE_RESULT_ERROR_UNSUPPORTED_VERSION].contains(&result));
    });
}
