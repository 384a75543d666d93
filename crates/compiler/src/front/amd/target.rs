//! What differs between the processors whose code is translated.

use anyhow::{Context, Result, ensure};
use bitflags::bitflags;
use hipze_code_object::Architecture;

use super::table::FencePart;

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Generations: u32 {
        const GFX900 = 1;
        const GFX906 = 1 << 1;
        const GFX908 = 1 << 2;
        const GFX90A = 1 << 3;
        const GFX942 = 1 << 4;
        const GFX10_1 = 1 << 5;
        const GFX10_3 = 1 << 6;
        const GFX11_0 = 1 << 7;
        const GFX11_5 = 1 << 8;
        const GFX12 = 1 << 9;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    /// Such as `gfx1030`.
    pub processor: &'a str,
    pub generation: Generations,
    pub wave_size: u32,
    pub thread_ids: ThreadIds,
    /// A wave finds `blockIdx` in the trap handler's registers, with 16 bits each for y and z.
    pub has_block_ids_in_ttmp: bool,
    /// The stack pointer counts the bytes of all lanes, and not those of one.
    pub has_swizzled_stack: bool,
    /// `ds_permute` and `ds_bpermute` move values within groups of so many lanes.
    pub permute_lanes: u32,
    /// A load into half a register clears the other half, since registers with ECC are written whole.
    pub d16_loads_clear: bool,
    pub raw_buffer: RawBuffer,
    pub memory_model: MemoryModel,
}

/// The fields by which a descriptor is known as that of a plain range of bytes.
#[derive(Clone, Copy, Debug)]
pub struct RawBuffer {
    /// In the last word: its type, its test of range and `ADD_TID`, and what those are.
    pub kind_mask: u32,
    pub kind: u32,
    /// With no data format, a descriptor is unbound.
    pub format_mask: u32,
    /// In the second word: what would change its addresses or its range.
    pub swizzle_mask: u32,
    /// A word that straddles the end is outside. Otherwise its first byte decides.
    pub tests_last_byte: bool,
}

/// Where a wave finds `threadIdx` when it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadIds {
    /// In v0, v1 and v2.
    Separate,
    /// In v0, with ten bits for each axis.
    Packed,
}

/// What a bare wait for all accesses to memory may stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    /// Only the wait for a load's result, since stores have a counter of their own.
    ForLoads,
    SystemRelease,
    /// A release for the whole system has an instruction of its own.
    DeviceRelease,
    /// The same, but only of stores that bypass the caches. Others need a write-back.
    DeviceReleaseOfUncached,
}

/// What fences and volatile accesses look like in machine code.
#[derive(Clone, Copy, Debug)]
pub struct MemoryModel {
    /// The instructions of which fences are made.
    pub fence_parts: &'static [(&'static str, FencePart)],
    pub wait: Wait,
    /// All modifiers that concern caches.
    pub cache_modifiers: &'static [&'static str],
    /// A volatile or atomic load has one of these.
    pub bypasses_cache: &'static [&'static str],
    /// The modifier that makes that a mere hint.
    pub non_temporal: &'static [&'static str],
    /// The modifier of an atomic that gives the old value, and how the modifier's value ends.
    pub returns_old_value: (&'static str, &'static str),
}

const GFX900: Target = Target {
    processor: "gfx900",
    generation: Generations::GFX900,
    wave_size: 64,
    permute_lanes: 64,
    raw_buffer: RawBuffer {
        kind_mask: 0xc080_0000,
        kind: 0,
        format_mask: 0x0007_8000,
        swizzle_mask: 0xffff_0000,
        tests_last_byte: false,
    },
    memory_model: MemoryModel {
        fence_parts: &[("buffer_wbinvl1", FencePart::DeviceAcquire), ("buffer_wbinvl1_vol", FencePart::DeviceAcquire)],
        wait: Wait::SystemRelease,
        cache_modifiers: &["glc", "slc"],
        ..GFX10_3.memory_model
    },
    ..GFX10_3
};

const GFX906: Target = Target { processor: "gfx906", generation: Generations::GFX906, ..GFX900 };
const GFX908: Target = Target { processor: "gfx908", generation: Generations::GFX908, d16_loads_clear: true, ..GFX900 };

const GFX90A: Target = Target {
    processor: "gfx90a",
    generation: Generations::GFX90A,
    thread_ids: ThreadIds::Packed,
    memory_model: MemoryModel {
        fence_parts: &[
            ("buffer_wbl2", FencePart::Release),
            ("buffer_invl2", FencePart::DeviceAcquire),
            ("buffer_wbinvl1", FencePart::DeviceAcquire),
            ("buffer_wbinvl1_vol", FencePart::DeviceAcquire),
        ],
        wait: Wait::DeviceRelease,
        ..GFX900.memory_model
    },
    ..GFX908
};

const GFX942: Target = Target {
    processor: "gfx942",
    generation: Generations::GFX942,
    has_swizzled_stack: false,
    memory_model: MemoryModel {
        fence_parts: &[("buffer_wbl2", FencePart::Release), ("buffer_inv", FencePart::DeviceAcquire)],
        wait: Wait::DeviceReleaseOfUncached,
        // Scalar loads keep the older name.
        cache_modifiers: &["sc0", "sc1", "nt", "glc"],
        bypasses_cache: &["sc0", "sc1", "glc"],
        non_temporal: &["nt"],
        returns_old_value: ("sc0", ""),
    },
    ..GFX90A
};

const GFX10_1: Target = Target { processor: "gfx1011", generation: Generations::GFX10_1, ..GFX10_3 };

const GFX10_3: Target = Target {
    processor: "gfx1030",
    generation: Generations::GFX10_3,
    wave_size: 32,
    thread_ids: ThreadIds::Separate,
    has_block_ids_in_ttmp: false,
    has_swizzled_stack: true,
    permute_lanes: 32,
    d16_loads_clear: false,
    raw_buffer: RawBuffer {
        kind_mask: 0xf080_0000,
        kind: 0x3000_0000,
        format_mask: 0x0003_f000,
        swizzle_mask: 3 << 30,
        tests_last_byte: false,
    },
    memory_model: MemoryModel {
        fence_parts: &[
            ("s_waitcnt_vscnt", FencePart::Release),
            ("buffer_gl0_inv", FencePart::GroupAcquire),
            ("buffer_gl1_inv", FencePart::DeviceAcquire),
        ],
        wait: Wait::ForLoads,
        cache_modifiers: &["glc", "slc", "dlc"],
        bypasses_cache: &["glc"],
        non_temporal: &["slc"],
        returns_old_value: ("glc", ""),
    },
};

const GFX11_0: Target = Target {
    processor: "gfx1100",
    generation: Generations::GFX11_0,
    thread_ids: ThreadIds::Packed,
    has_swizzled_stack: false,
    raw_buffer: RawBuffer { tests_last_byte: true, ..GFX10_3.raw_buffer },
    ..GFX10_3
};

const GFX11_5: Target = Target { processor: "gfx1150", generation: Generations::GFX11_5, ..GFX11_0 };

const GFX12: Target = Target {
    processor: "gfx1200",
    generation: Generations::GFX12,
    has_block_ids_in_ttmp: true,
    permute_lanes: 64,
    memory_model: MemoryModel {
        fence_parts: &[
            ("s_wait_storecnt", FencePart::Release),
            ("s_wait_storecnt_dscnt", FencePart::Release),
            ("global_wb", FencePart::Release),
            ("global_inv", FencePart::ScopedAcquire),
        ],
        wait: Wait::ForLoads,
        cache_modifiers: &["scope", "th"],
        bypasses_cache: &["scope"],
        non_temporal: &[],
        returns_old_value: ("th", "RETURN"),
    },
    ..GFX11_0
};

/// One processor of each generation, with its usual size of waves.
pub const TARGETS: [Target; 10] = [GFX10_3, GFX11_0, GFX11_5, GFX12, GFX10_1, GFX90A, GFX942, GFX908, GFX906, GFX900];

impl<'a> Target<'a> {
    pub fn of(processor: &'a str, wave_size: u32) -> Result<Self> {
        let Architecture { major, minor, stepping, warp_size } =
            Architecture::of(processor).with_context(|| format!("code for {processor} cannot be translated"))?;
        ensure!(wave_size >= warp_size, "{processor} has no waves of {wave_size}");
        let model = match (major, minor, stepping) {
            (9, 4, _) => GFX942,
            (9, _, 10) => GFX90A,
            (9, _, 8) => GFX908,
            (9, _, 4 | 6) => GFX906,
            (9, ..) => GFX900,
            (10, 1, _) => GFX10_1,
            (10, ..) => GFX10_3,
            (11, 0, _) => GFX11_0,
            (11, ..) => GFX11_5,
            _ => GFX12,
        };
        Ok(Self { processor, wave_size, permute_lanes: model.permute_lanes.min(wave_size), ..model })
    }
}
