//! What differs between the processors whose code is translated.

use anyhow::{Context, Result};
use bitflags::bitflags;

use super::table::FencePart;

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Generations: u32 {
        const GFX10_3 = 1;
        const GFX11_0 = 1 << 1;
        const GFX11_5 = 1 << 2;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    /// Such as `gfx1030`.
    pub processor: &'a str,
    pub generation: Generations,
    pub wave_size: u32,
    pub thread_ids: ThreadIds,
    /// The stack pointer counts the bytes of all lanes, and not those of one.
    pub has_swizzled_stack: bool,
    pub memory_model: MemoryModel,
}

/// Where a wave finds `threadIdx` when it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadIds {
    /// In v0, v1 and v2.
    Separate,
    /// In v0, with ten bits for each axis.
    Packed,
}

/// What fences and volatile accesses look like in machine code.
#[derive(Clone, Copy, Debug)]
pub struct MemoryModel {
    /// The instructions of which fences are made.
    pub fence_parts: &'static [(&'static str, FencePart)],
    /// All modifiers that concern caches.
    pub cache_modifiers: &'static [&'static str],
    /// The modifier of a volatile or atomic load.
    pub bypasses_cache: &'static str,
    /// The modifier that makes that a mere hint.
    pub non_temporal: &'static str,
    /// The modifier of an atomic that gives the old value.
    pub returns_old_value: &'static str,
}

const GFX10_3: Target = Target {
    processor: "gfx1030",
    generation: Generations::GFX10_3,
    wave_size: 32,
    thread_ids: ThreadIds::Separate,
    has_swizzled_stack: true,
    memory_model: MemoryModel {
        fence_parts: &[
            ("s_waitcnt_vscnt", FencePart::Release),
            ("buffer_gl0_inv", FencePart::GroupAcquire),
            ("buffer_gl1_inv", FencePart::DeviceAcquire),
        ],
        cache_modifiers: &["glc", "slc", "dlc"],
        bypasses_cache: "glc",
        non_temporal: "slc",
        returns_old_value: "glc",
    },
};

const GFX11_0: Target = Target {
    processor: "gfx1100",
    generation: Generations::GFX11_0,
    thread_ids: ThreadIds::Packed,
    has_swizzled_stack: false,
    ..GFX10_3
};

const GFX11_5: Target = Target { processor: "gfx1150", generation: Generations::GFX11_5, ..GFX11_0 };

/// One processor of each generation.
pub const TARGETS: [Target; 3] = [GFX10_3, GFX11_0, GFX11_5];

impl<'a> Target<'a> {
    pub fn of(processor: &'a str) -> Result<Self> {
        // The last digit tells the chips of a generation apart.
        let family = |name: &'a str| name.get(..name.len().saturating_sub(1));
        let model = match processor {
            "gfx10-3-generic" => Some(GFX10_3),
            "gfx11-generic" => Some(GFX11_0),
            _ => TARGETS.into_iter().find(|target| family(target.processor) == family(processor)),
        };
        Ok(Self { processor, ..model.with_context(|| format!("code for {processor} cannot be translated"))? })
    }
}
