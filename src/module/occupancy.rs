//! How many blocks of a kernel a processor holds at once.

use std::sync::Arc;

use super::instance::Program;
use super::{Function, architecture};
use crate::device::Session;
use crate::device::limits::MAX_BLOCKS_PER_PROCESSOR;
use crate::error::Result;
use crate::ze;

pub struct Occupancy {
    hardware: &'static ze::Device,
    program: Arc<Program>,
}

impl Occupancy {
    /// Builds the kernel, since only the driver knows its needs.
    pub fn of(session: &Arc<Session>, function: &Function) -> Result<Self> {
        let instance = function.module.instance(session)?;
        let program = instance.program(session, function, instance.likely_variant(function))?;
        Ok(Self { hardware: session.device.hardware, program })
    }

    pub fn max_block_threads(&self) -> u32 {
        self.program.max_block_threads
    }

    /// So many blocks on each processor are also a grid that can be launched cooperatively.
    pub fn blocks_per_processor(&self, threads: u32, dynamic_shared: usize) -> Result<u32> {
        let (hardware, kernel) = (self.hardware, self.program.function.kernel());
        let shared = dynamic_shared.saturating_add(kernel.static_shared_bytes as usize);
        if threads > self.max_block_threads() || shared > hardware.shared_bytes as usize {
            return Ok(0);
        }
        let by_threads = (hardware.threads_per_processor / threads.next_multiple_of(architecture().warp_size)).max(1);
        let by_shared = hardware.shared_bytes.checked_div(shared as u32).unwrap_or(u32::MAX);
        let mut blocks = by_threads.min(by_shared).min(MAX_BLOCKS_PER_PROCESSOR);
        if hardware.has_cooperative_launch {
            let mut query_kernel = self.program.query_kernel.lock();
            query_kernel.set_group(kernel.group_size([threads, 1, 1]))?;
            if kernel.dynamic_shared {
                query_kernel.set_dynamic_shared(kernel.shared_argument_bytes(dynamic_shared as u32))?;
            }
            blocks = blocks.min(query_kernel.max_cooperative_groups()? / hardware.processors).max(1);
        }
        Ok(blocks)
    }

    /// The most dynamic shared memory with which a processor still holds so many blocks, or 0 if it never does.
    pub fn dynamic_shared_for(&self, blocks: u32, threads: u32) -> Result<usize> {
        let (mut fits, mut too_much) = (0, self.hardware.shared_bytes as usize + 1);
        while too_much - fits > 1 {
            let bytes = fits.midpoint(too_much);
            *if self.blocks_per_processor(threads, bytes)? >= blocks { &mut fits } else { &mut too_much } = bytes;
        }
        Ok(fits)
    }

    /// The grid that fills the device, and the largest block size with the most resident threads.
    pub fn best_launch(&self, dynamic_shared: usize, limit: Option<u32>) -> Result<(u32, u32)> {
        let mut size = self.max_block_threads().min(limit.unwrap_or(u32::MAX));
        let (mut best, warp_size) = ((0, 0), architecture().warp_size);
        while size > 0 {
            let blocks = self.blocks_per_processor(size, dynamic_shared)?;
            if blocks * size > best.0 * best.1 {
                best = (blocks, size);
            }
            size = (size - 1) / warp_size * warp_size;
        }
        Ok((best.0 * self.hardware.processors, best.1))
    }
}
