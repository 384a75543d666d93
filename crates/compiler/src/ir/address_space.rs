//! The two numberings of address spaces. They differ: 0 is private memory in the first, and generic in the second.

use llvm_sys::core::LLVMGetPointerAddressSpace;

use super::Type;

pub trait AddressSpace: Copy {
    fn number(self) -> u32;
}

/// In the IR from which SPIR-V is written. These are clang's numbers for SPIR-V's storage classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SpirSpace(u32);

impl SpirSpace {
    pub const PRIVATE: Self = Self(0);
    pub const GLOBAL: Self = Self(1);
    pub const CONSTANT: Self = Self(2);
    pub const SHARED: Self = Self(3);
    pub const GENERIC: Self = Self(4);
}

impl AddressSpace for SpirSpace {
    fn number(self) -> u32 {
        self.0
    }
}

/// In the IR that is read from SPIR-V for the CPU and for PTX. These are NVPTX's numbers. Private memory is generic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeviceSpace(u32);

impl DeviceSpace {
    pub const GENERIC: Self = Self(0);
    pub const GLOBAL: Self = Self(1);
    pub const SHARED: Self = Self(3);
    /// Only libclc has it.
    pub const CONSTANT: Self = Self(4);
}

impl AddressSpace for DeviceSpace {
    fn number(self) -> u32 {
        self.0
    }
}

impl Type {
    pub fn spir_space(self) -> SpirSpace {
        SpirSpace(llvm!(LLVMGetPointerAddressSpace(self)))
    }

    pub fn device_space(self) -> DeviceSpace {
        DeviceSpace(llvm!(LLVMGetPointerAddressSpace(self)))
    }
}
