//! The sets of flags in use. An entry point takes one as an integer, and checks it with `parse`.

use crate::error::{Error, Result};

/// Each flag is also a constant of the module, so that code names it as C does.
macro_rules! flags {
    ($($type:ident: $bits:ty { $($name:ident = $value:literal,)* })*) => {
        $(
            bitflags::bitflags! {
                #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
                pub struct $type: $bits { $(const $name = $value;)* }
            }
            $(pub const $name: $type = $type::$name;)*

            impl $type {
                /// Refuses unknown bits.
                pub fn parse(bits: $bits) -> Result<Self> {
                    Self::from_bits(bits).ok_or(Error::InvalidValue)
                }
            }
        )*

        /// Every flag by name, for `tests/abi.rs`.
        pub const FLAGS: &[(&str, u64)] = &[$($((stringify!($name), $value),)*)*];
    };
}

flags! {
    StreamFlags: u32 {
        hipStreamNonBlocking = 0x01,
    }
    EventFlags: u32 {
        hipEventBlockingSync = 0x1,
        hipEventDisableTiming = 0x2,
        hipEventInterprocess = 0x4,
        hipEventDisableSystemFence = 0x20000000,
        hipEventReleaseToDevice = 0x40000000,
        hipEventReleaseToSystem = 0x80000000,
    }
    EventRecordFlags: u32 {
        hipEventRecordExternal = 0x1,
    }
    EventWaitFlags: u32 {
        hipEventWaitExternal = 0x1,
    }
    HostMallocFlags: u32 {
        hipHostMallocPortable = 0x1,
        hipHostMallocMapped = 0x2,
        hipHostMallocWriteCombined = 0x4,
        hipHostMallocUncached = 0x10000000,
        hipHostMallocNumaUser = 0x20000000,
        hipHostMallocCoherent = 0x40000000,
        hipHostMallocNonCoherent = 0x80000000,
    }
    HostRegisterFlags: u32 {
        hipHostRegisterPortable = 0x1,
        hipHostRegisterMapped = 0x2,
        hipHostRegisterIoMemory = 0x4,
        hipHostRegisterReadOnly = 0x08,
        hipExtHostRegisterUncached = 0x80000000,
    }
    DeviceFlags: u32 {
        hipDeviceScheduleMask = 0x7,
        hipDeviceMapHost = 0x8,
        hipDeviceLmemResizeToMax = 0x10,
    }
    ArrayFlags: u32 {
        hipArrayLayered = 0x01,
        hipArraySurfaceLoadStore = 0x02,
        hipArrayCubemap = 0x04,
        hipArrayTextureGather = 0x08,
    }
    TextureFlags: u32 {
        HIP_TRSF_READ_AS_INTEGER = 0x01,
        HIP_TRSF_NORMALIZED_COORDINATES = 0x02,
        HIP_TRSF_SRGB = 0x10,
    }
    TextureArrayFlags: u32 {
        HIP_TRSA_OVERRIDE_FORMAT = 0x01,
    }
    IpcMemFlags: u32 {
        hipIpcMemLazyEnablePeerAccess = 0x01,
    }
    MemcpyFlags: u32 {
        hipMemcpyFlagPreferOverlapWithCompute = 1,
    }
    OccupancyFlags: u32 {
        hipOccupancyDisableCachingOverride = 0x01,
    }
    MultiDeviceLaunchFlags: u32 {
        hipCooperativeLaunchMultiDeviceNoPreSync = 0x01,
        hipCooperativeLaunchMultiDeviceNoPostSync = 0x02,
    }
    GraphUserObjectFlags: u32 {
        hipGraphUserObjectMove = 1,
    }
    GraphInstantiateFlags: u64 {
        hipGraphInstantiateFlagAutoFreeOnLaunch = 1,
        hipGraphInstantiateFlagUpload = 2,
        hipGraphInstantiateFlagUseNodePriority = 8,
    }
}
