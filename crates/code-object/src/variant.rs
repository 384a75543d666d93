//! What a build of a kernel may assume about the launches that use it.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::{convention::Rows, manifest::Kernel};

/// The most bytes that a lane of machine code moves at once.
pub const WIDEST_ACCESS: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Variant {
    /// For machine code and for warps of 64, any value but [`Rows::Any`] also says that the block is made of whole warps.
    pub rows: Rows,
    /// The block may end inside a warp, whose other lanes a shuffle from source then has to read as 0.
    pub has_partial_warp: bool,
    /// What each of [`Kernel::pointers`] is a multiple of.
    pub pointer_align: u32,
    /// Machine code is translated as it stands, with none of the simplifications that need a proof.
    pub is_exact: bool,
    /// What each thread's stack for recursion gains. A multiple of 16.
    pub extra_stack_bytes: u32,
}

static IS_EXACT: LazyLock<bool> = LazyLock::new(|| match std::env::var("HIPZE_TRANSLATE").as_deref() {
    Ok("exact") => true,
    Ok("optimised" | "") | Err(_) => false,
    Ok(other) => {
        eprintln!("hipze: HIPZE_TRANSLATE={other} is ignored: it is neither exact nor optimised");
        false
    }
});

impl Variant {
    /// Serves every launch.
    pub const GENERAL: Self =
        Self { rows: Rows::Any, has_partial_warp: true, pointer_align: 1, is_exact: false, extra_stack_bytes: 0 };

    /// `pointer_bits` is the OR of the low bytes of the launch's [`Kernel::pointers`].
    #[inline]
    pub fn of(kernel: &Kernel, block: [u32; 3], pointer_bits: u8) -> Self {
        if !kernel.linear {
            return Self::GENERAL;
        }
        let has_whole_warps = block.into_iter().fold(1, u32::wrapping_mul).is_multiple_of(kernel.warp_size());
        let is_padded = (kernel.translated || kernel.paired) && !has_whole_warps;
        let rows = if is_padded { Rows::Any } else { Rows::of_block(block) };
        if !kernel.translated {
            return Self { rows, has_partial_warp: !has_whole_warps, ..Self::GENERAL };
        } else if *IS_EXACT {
            return Self { is_exact: true, ..Self::GENERAL };
        }
        let pointer_align = [WIDEST_ACCESS, 4].into_iter().find(|&align| u32::from(pointer_bits).is_multiple_of(align));
        Self { rows, pointer_align: pointer_align.unwrap_or(1), ..Self::GENERAL }
    }

    /// The variant of most launches: one row of whole warps, with pointers as `hipMalloc` gives them.
    pub fn usual(kernel: &Kernel) -> Self {
        Self::of(kernel, [kernel.warp_size(), 1, 1], 0)
    }
}
