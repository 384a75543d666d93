//! The constants and structures of `include/hip`, under their C names.
//!
//! Enumerations are `u32`, since C code may pass any value. Handles and addresses are `usize`.

mod constants;
mod flags;
mod structures;

pub use constants::*;
pub use flags::*;
pub use structures::*;

pub const hipStreamLegacy: usize = 1;
pub const hipStreamPerThread: usize = 2;
pub const hipCpuDeviceId: i32 = -1;
pub const hipInvalidDeviceId: i32 = -2;
pub const HIP_LAUNCH_PARAM_BUFFER_POINTER: usize = 1;
pub const HIP_LAUNCH_PARAM_BUFFER_SIZE: usize = 2;
pub const HIP_LAUNCH_PARAM_END: usize = 3;

pub type hipHostFn_t = unsafe extern "C" fn(data: usize);
pub type hipStreamCallback_t = unsafe extern "C" fn(stream: usize, status: i32, data: usize);

impl From<dim3> for [u32; 3] {
    fn from(dim3 { x, y, z }: dim3) -> Self {
        [x, y, z]
    }
}

impl From<[u32; 3]> for dim3 {
    fn from([x, y, z]: [u32; 3]) -> Self {
        Self { x, y, z }
    }
}
