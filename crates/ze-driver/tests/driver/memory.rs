//! Allocations, copies, fills, virtual memory and sharing between processes.

use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};

use crate::harness::*;

#[test]
fn copies_and_fills_are_exact_at_any_size() {
    in_both_modes(|ze| {
        let list = ze.list();
        for size in [4, 1000, 20_000, (3 << 20) + 12] {
            let memory = ze.device_memory(size + 8);
            let mut expected: Vec<u8> = (0..size + 8).map(|index| (index % 251) as u8).collect();
            ze.copy(list, memory, expected.as_ptr(), size + 8);
            assert!(ze.download::<u8>(list, memory, size + 8) == expected);
            for pattern in [&[9][..], &[1, 2], &[1, 2, 3, 4]] {
                assert_eq!(ze.try_fill(list, memory.wrapping_add(4), pattern, size), ZE_RESULT_SUCCESS);
                expected[4..4 + size].copy_from_slice(&pattern.repeat(size / pattern.len()));
                assert!(ze.download::<u8>(list, memory, size + 8) == expected);
            }
            expect!(ze.api, zeMemFree(ze.context, memory));
        }
    });
}

#[test]
fn a_region_copy_moves_only_its_box() {
    in_both_modes(|ze| {
        let (list, memory) = (ze.list(), ze.device_memory(8 * 5 * 4));
        // The source's slices are no whole number of rows.
        let source: Vec<u8> = (0..=255).collect();
        let from = ze_copy_region_t { originX: 1, originY: 2, originZ: 0, width: 3, height: 2, depth: 2 };
        let to = ze_copy_region_t { originX: 4, originY: 0, originZ: 1, ..from };
        for slice_pitch in [60, 63] {
            assert_eq!(ze.try_fill(list, memory, &[0], 160), ZE_RESULT_SUCCESS);
            let (start, none) = (source.as_ptr().cast(), null_mut());
            expect!(
                ze.api,
                zeCommandListAppendMemoryCopyRegion(
                    list,
                    memory,
                    &to,
                    8,
                    40,
                    start,
                    &from,
                    10,
                    slice_pitch,
                    none,
                    0,
                    null_mut()
                )
            );
            let mut expected = vec![0; 160];
            for (x, y, z) in (0..12).map(|index| (index % 3, index / 3 % 2, index / 6)) {
                expected[4 + x + 8 * y + 40 * (z + 1)] = source[1 + x + 10 * (y + 2) + slice_pitch as usize * z];
            }
            assert_eq!(ze.download::<u8>(list, memory, 160), expected);
        }
    });
}

#[test]
fn an_inner_pointer_finds_its_allocation() {
    let ze = Ze::new();
    let shared =
        get!(ze.api, zeMemAllocShared(ze.context, &Default::default(), &Default::default(), 100, 0, ze.device));
    let aligned = get!(ze.api, zeMemAllocDevice(ze.context, &Default::default(), 100, 1 << 16, ze.device));
    assert_eq!(aligned as usize % (1 << 16), 0);
    let host = ze.words(13).as_ptr() as *mut c_void;
    for (start, kind) in
        [(shared, ZE_MEMORY_TYPE_SHARED), (aligned, ZE_MEMORY_TYPE_DEVICE), (host, ZE_MEMORY_TYPE_HOST)]
    {
        let (mut properties, mut base) = (ze_memory_allocation_properties_t::default(), null_mut());
        expect!(ze.api, zeMemGetAllocProperties(ze.context, start.wrapping_add(99), &mut properties, null_mut()));
        expect!(ze.api, zeMemGetAddressRange(ze.context, start.wrapping_add(99), &mut base, null_mut()));
        assert_eq!((properties.r#type, base), (kind, start));
        expect!(ze.api, zeMemGetAllocProperties(ze.context, start.wrapping_add(104), &mut properties, null_mut()));
        assert_eq!(properties.r#type, ZE_MEMORY_TYPE_UNKNOWN);
        expect!(ze.api, zeMemFree(ze.context, start.wrapping_add(1)), ZE_RESULT_ERROR_INVALID_ARGUMENT);
    }
}

#[test]
fn registered_pages_may_not_overlap() {
    in_both_modes(|ze| {
        let pages = unsafe { std::alloc::alloc_zeroed(std::alloc::Layout::from_size_align(3 << 12, 1 << 12).unwrap()) };
        let register = |start: *mut u8, size| {
            let system =
                ze_external_memmap_sysmem_ext_desc_t { pSystemMemory: start.cast(), size, ..Default::default() };
            let desc = ze_host_mem_alloc_desc_t { pNext: (&raw const system).cast(), ..Default::default() };
            call!(ze.api, zeMemAllocHost(ze.context, &desc, size as usize, 0, &mut null_mut()))
        };
        assert_eq!(register(pages, 100), ZE_RESULT_ERROR_INVALID_ARGUMENT);
        assert_eq!(register(pages, 2 << 12), ZE_RESULT_SUCCESS);
        let second = pages.wrapping_add(1 << 12).cast();
        let overlap = ZE_RESULT_ERROR_OVERLAPPING_REGIONS;
        expect!(ze.extensions, zexDriverImportExternalPointer(ze.driver, second, 2 << 12), overlap);
        expect!(ze.api, zeMemFree(ze.context, pages.cast()));
        expect!(ze.extensions, zexDriverImportExternalPointer(ze.driver, second, 2 << 12));
        let list = ze.list();
        assert_eq!(ze.try_fill(list, second, &[3], 1), ZE_RESULT_SUCCESS);
        ze.finish(list);
        assert_eq!(unsafe { *second.cast::<u8>() }, 3);
        expect!(ze.extensions, zexDriverReleaseImportedPointer(ze.driver, second));
    });
}

#[test]
fn two_mappings_share_physical_memory() {
    in_both_modes(|ze| {
        let page: usize = get!(ze.api, zeVirtualMemQueryPageSize(ze.context, ze.device, 1));
        let first: *mut c_void = get!(ze.api, zeVirtualMemReserve(ze.context, null(), 3 * page));
        let (second, list) = (first.wrapping_add(page), ze.list());
        let mut desc = ze_physical_mem_desc_t { size: page, ..Default::default() };
        let physical = get!(ze.api, zePhysicalMemCreate(ze.context, ze.device, &mut desc));
        let (writable, readable) = (ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE, ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY);
        expect!(ze.api, zeVirtualMemMap(ze.context, first, page, physical, 0, writable));
        expect!(
            ze.api,
            zeVirtualMemMap(ze.context, first, page, physical, 0, writable),
            ZE_RESULT_ERROR_INVALID_ARGUMENT
        );
        expect!(ze.api, zeVirtualMemMap(ze.context, second, page, physical, 0, ZE_MEMORY_ACCESS_ATTRIBUTE_NONE));
        expect!(ze.api, zeVirtualMemSetAccessAttribute(ze.context, second, page, readable));
        let (mut access, mut same) = (0, 0);
        expect!(ze.api, zeVirtualMemGetAccessAttribute(ze.context, second, 2 * page, &mut access, &mut same));
        assert_eq!((access, same), (readable, page));

        assert_eq!(ze.try_fill(list, first, &[7], page), ZE_RESULT_SUCCESS);
        assert_eq!(ze.download::<u8>(list, second, 4), [7; 4]);
        expect!(ze.api, zeVirtualMemUnmap(ze.context, first, 2 * page));
        expect!(ze.api, zePhysicalMemDestroy(ze.context, physical));
        expect!(ze.api, zeVirtualMemFree(ze.context, first, 3 * page));
    });
}

#[test]
fn another_process_shares_memory_and_events() {
    let encode = |data: [c_char; 64]| data.map(|byte| byte.to_string()).join(",");
    let decode = |text: &str| text.split(',').map(|byte| byte.parse().unwrap()).collect::<Vec<_>>().try_into().unwrap();
    let ze = Ze::new();
    let list = ze.list();
    if let Some((memory, pool)) = role().as_ref().and_then(|handles| handles.split_once(' ')) {
        let handle = ze_ipc_mem_handle_t { data: decode(memory) };
        let memory: *mut c_void = get!(ze.api, zeMemOpenIpcHandle(ze.context, ze.device, handle, Default::default()));
        let pool =
            get!(ze.api, zeEventPoolOpenIpcHandle(ze.context, ze_ipc_event_pool_handle_t { data: decode(pool) }));
        let event = ze.event_in(pool);
        ze.copy(list, memory.wrapping_add(4), memory, 4);
        ze.signal(list, event);
        expect!(ze.api, zeEventHostSynchronize(event, TIMEOUT));
        return expect!(ze.api, zeMemCloseIpcHandle(ze.context, memory));
    }
    for size in [8, 8, 5 << 20] {
        let (memory, pool) =
            (ze.device_memory(size), ze.pool(ZE_EVENT_POOL_FLAG_IPC | ZE_EVENT_POOL_FLAG_HOST_VISIBLE));
        ze.copy(list, memory, &const { [11u32, 0] }, 8);
        ze.finish(list);
        let memory_handle: ze_ipc_mem_handle_t = get!(ze.api, zeMemGetIpcHandle(ze.context, memory));
        let pool_handle: ze_ipc_event_pool_handle_t = get!(ze.api, zeEventPoolGetIpcHandle(pool));
        ze.wait_on(list, ze.event_in(pool));
        ze.assert_blocked(list);
        assert_passed(&rerun(&format!("{} {}", encode(memory_handle.data), encode(pool_handle.data)), &[]));
        assert_eq!(ze.download::<u32>(list, memory, 2), [11, 11]);
    }
    let nonsense = ze_ipc_mem_handle_t { data: [1; 64] };
    assert_ne!(
        call!(ze.api, zeMemOpenIpcHandle(ze.context, ze.device, nonsense, Default::default(), &mut null_mut())),
        ZE_RESULT_SUCCESS
    );
}
