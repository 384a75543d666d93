//! Limits that are the same on every device.

/// The alignment of the rows of pitched memory.
pub const PITCH_ALIGNMENT: usize = 256;
pub const MAX_BLOCKS_PER_PROCESSOR: u32 = 32;
/// The blocks along y and z that AMD reports. Only `hipModuleLaunchKernel` holds a launch to it.
pub const MAX_SHORT_GRID_SIDE: u32 = 1 << 16;

/// The sides of the largest arrays. Textures are sampled in software, so these are the most that any GPU allows.
pub const MAX_PLANE: [i32; 2] = [1 << 17, 1 << 16];
pub const MAX_VOLUME: [i32; 3] = [1 << 14; 3];
/// Cube maps count their faces as layers.
pub const MAX_LAYERED: [i32; 3] = [1 << 15, 1 << 15, 1 << 13];
