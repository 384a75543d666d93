//! The fields of a kernel descriptor that say how a wave starts. They have the names of LLVM's guide to AMD GPUs.

use bitfield_struct::bitfield;

use crate::{Result, reader::Reader};

#[derive(Clone, Copy, Debug)]
pub struct Descriptor {
    pub entry: u64,
    pub compute_pgm_rsrc1: ComputePgmRsrc1,
    pub compute_pgm_rsrc2: ComputePgmRsrc2,
    pub kernel_code_properties: KernelCodeProperties,
}

impl Descriptor {
    pub(super) const BYTES: u64 = 64;

    /// How far past the entry a wave starts. Code that preloads arguments begins with a part for older firmware.
    pub fn skipped_bytes(&self) -> u64 {
        if self.kernel_code_properties.kernarg_preload_spec_length() == 0 { 0 } else { 256 }
    }

    pub(super) fn parse(address: u64, bytes: &[u8]) -> Result<Self> {
        let field = |offset, size| Reader::new(bytes, offset).uint(size);
        let word = |offset| field(offset, 4).map(|word| word as u32);
        Ok(Self {
            entry: address.wrapping_add(field(16, 8)?),
            compute_pgm_rsrc1: word(48)?.into(),
            compute_pgm_rsrc2: word(52)?.into(),
            kernel_code_properties: word(56)?.into(),
        })
    }
}

#[bitfield(u32)]
pub struct ComputePgmRsrc1 {
    #[bits(12)]
    __: u32,
    /// 0 rounds to the nearest even number.
    #[bits(2)]
    pub float_round_mode_32: u32,
    #[bits(2)]
    pub float_round_mode_16_64: u32,
    /// 0 flushes subnormal operands and results, and 3 keeps both.
    #[bits(2)]
    pub float_denorm_mode_32: u32,
    #[bits(2)]
    pub float_denorm_mode_16_64: u32,
    #[bits(9)]
    __: u32,
    /// A block's waves may run on both compute units of a work-group processor, which have separate caches.
    pub wgp_mode: bool,
    #[bits(2)]
    __: u32,
}

#[bitfield(u32)]
pub struct ComputePgmRsrc2 {
    __: bool,
    #[bits(5)]
    pub user_sgpr_count: usize,
    __: bool,
    pub enable_sgpr_workgroup_id_x: bool,
    pub enable_sgpr_workgroup_id_y: bool,
    pub enable_sgpr_workgroup_id_z: bool,
    pub enable_sgpr_workgroup_info: bool,
    /// The last axis for which the wave gets the thread's index.
    #[bits(2)]
    pub enable_vgpr_workitem_id: u32,
    #[bits(19)]
    __: u32,
}

#[bitfield(u32)]
pub struct KernelCodeProperties {
    pub enable_sgpr_private_segment_buffer: bool,
    pub enable_sgpr_dispatch_ptr: bool,
    pub enable_sgpr_queue_ptr: bool,
    pub enable_sgpr_kernarg_segment_ptr: bool,
    pub enable_sgpr_dispatch_id: bool,
    pub enable_sgpr_flat_scratch_init: bool,
    pub enable_sgpr_private_segment_size: bool,
    #[bits(9)]
    __: u32,
    #[bits(7)]
    pub kernarg_preload_spec_length: u32,
    #[bits(9)]
    pub kernarg_preload_spec_offset: u32,
}
