//! Occupancy.

use super::prelude::*;
use crate::module::{Function, Occupancy};

fn of(kernel: usize, flags: u32) -> Result<Occupancy> {
    OccupancyFlags::parse(flags)?;
    Occupancy::of(&Device::current()?.session()?, &Function::find(kernel)?)
}

#[apply(entry)]
fn hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    blocks: Out<i32>,
    kernel: usize,
    threads: i32,
    shared_bytes: usize,
    flags: u32,
) -> Result {
    valid(!blocks.is_null() && threads > 0)?;
    blocks.set(of(kernel, flags)?.blocks_per_processor(threads as u32, shared_bytes)? as i32)
}

#[apply(entry)]
fn hipOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: Out<i32>,
    kernel: usize,
    threads: i32,
    shared: usize,
) -> Result {
    hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads, shared, 0)
}

#[apply(entry)]
fn hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    blocks: Out<i32>,
    function: usize,
    threads: i32,
    shared_bytes: usize,
    flags: u32,
) -> Result {
    hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_bytes, flags)
        .remap(Error::InvalidDeviceFunction, Error::InvalidValue)
}

#[apply(entry)]
fn hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: Out<i32>,
    function: usize,
    threads: i32,
    shared: usize,
) -> Result {
    hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared, 0)
}

fn best_launch(grid: Out<i32>, block: Out<i32>, kernel: usize, shared: usize, limit: i32, flags: u32) -> Result {
    valid(!grid.is_null() && !block.is_null())?;
    let best = of(kernel, flags)?.best_launch(shared, (limit > 0).then_some(limit as u32))?;
    grid.set(best.0 as i32).and(block.set(best.1 as i32))
}

#[apply(entry)]
fn hipOccupancyMaxPotentialBlockSize(
    grid: Out<i32>,
    block: Out<i32>,
    kernel: usize,
    shared: usize,
    limit: i32,
) -> Result {
    best_launch(grid, block, kernel, shared, limit, 0)
}

#[apply(entry)]
fn hipModuleOccupancyMaxPotentialBlockSizeWithFlags(
    grid: Out<i32>,
    block: Out<i32>,
    function: usize,
    shared: usize,
    limit: i32,
    flags: u32,
) -> Result {
    best_launch(grid, block, function, shared, limit, flags).remap(Error::InvalidDeviceFunction, Error::InvalidValue)
}

#[apply(entry)]
fn hipModuleOccupancyMaxPotentialBlockSize(
    grid: Out<i32>,
    block: Out<i32>,
    function: usize,
    shared: usize,
    limit: i32,
) -> Result {
    hipModuleOccupancyMaxPotentialBlockSizeWithFlags(grid, block, function, shared, limit, 0)
}

#[apply(entry)]
fn hipOccupancyAvailableDynamicSMemPerBlock(bytes: Out<usize>, kernel: usize, blocks: i32, threads: i32) -> Result {
    valid(!bytes.is_null() && blocks > 0 && threads > 0)?;
    bytes.set(of(kernel, 0)?.dynamic_shared_for(blocks as u32, threads as u32)?)
}
