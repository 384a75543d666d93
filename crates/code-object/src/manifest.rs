//! What the runtime must know about a module's kernels and variables.
//!
//! Users keep binaries that hold this as JSON. Never rename or remove a field or a variant, and give each new field
//! a default that means what older binaries meant.

use serde::{Deserialize, Serialize};

use crate::{Architecture, convention::WARP_SIZE};

/// Describes one device-independent module.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    pub kernels: Vec<Kernel>,
    pub segment: Segment,
    /// What the kernels were compiled as. Without one, they fit any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub architecture: Option<Architecture>,
}

/// How to launch one kernel. [`crate::convention`] explains the parameters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Kernel {
    /// The mangled name, which is also the SPIR-V entry point's.
    pub name: String,
    /// The source's parameters, each at its natural alignment from offset 0, as in AMD's argument segment.
    pub arguments: Vec<Argument>,
    /// Values that the runtime adds to the block. Only those that the kernel reads are listed.
    pub hidden: Vec<HiddenArgument>,
    /// Size of the argument block: a multiple of 8, and at least 8.
    pub block_bytes: u32,
    /// The block is too large to pass by value, so parameter 0 holds its 8-byte device address.
    pub spilled: bool,
    /// Parameter 1 exists: the work-group pointer to dynamic shared memory.
    pub dynamic_shared: bool,
    /// The kernel needs sub-groups of 32 and one-dimensional work-groups, and derives `threadIdx` itself.
    pub linear: bool,
    /// The kernel was machine code for an AMD GPU. It is linear, and [`Kernel::group_size`] and
    /// [`Kernel::shared_argument_bytes`] tell how else it differs.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub translated: bool,
    /// The kernel is linear, and has warps of 64. Each work-item runs two threads of one: the lanes `n` and `n + 32`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub paired: bool,
    /// Which of machine code's `arguments` are pointers. It is built for their alignment.
    #[serde(skip)]
    pub pointers: Vec<usize>,
    /// Machine code for gfx12 has 16 bits each for `blockIdx.y` and `blockIdx.z`.
    #[serde(skip)]
    pub has_short_grid: bool,
    pub static_shared_bytes: u32,
    /// Private memory per thread, as far as the front end can tell.
    pub private_bytes: u32,
    /// The first argument of `__launch_bounds__`.
    pub max_block_threads: Option<u32>,
    pub uses: Uses,
}

impl Kernel {
    /// The threads that one sub-group runs.
    pub fn warp_size(&self) -> u32 {
        WARP_SIZE << u32::from(self.paired)
    }

    /// The work-group for a block. Machine code keeps values in lanes that hold no thread, so it gets whole warps.
    pub fn group_size(&self, [x, y, z]: [u32; 3]) -> [u32; 3] {
        match (self.linear, self.translated || self.paired) {
            (false, _) => [x, y, z],
            (true, false) => [x * y * z, 1, 1],
            (true, true) => [(x * y * z).div_ceil(self.warp_size()) * WARP_SIZE, 1, 1],
        }
    }

    /// The largest block that a work-group of this size holds.
    pub fn most_threads(&self, work_items: u32) -> u32 {
        if self.paired { (work_items / WARP_SIZE).saturating_mul(self.warp_size()) } else { work_items }
    }

    /// The size of parameter 1. Machine code has its static shared memory there too, in front.
    pub fn shared_argument_bytes(&self, dynamic: u32) -> u32 {
        if self.translated { dynamic.saturating_add(self.static_shared_bytes) } else { dynamic }
    }
}

/// What a kernel needs of the device and the runtime, callees included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Uses {
    /// `printf`, `assert` or a trap: the table's record fields must be set.
    pub records: bool,
    /// Device `malloc` or `free`: the table's heap fields must be set.
    pub heap: bool,
    pub fp64: bool,
    /// An atomic of system scope, which is meant for host or managed memory.
    pub system_atomics: bool,
    /// `clock64`, `wall_clock64` or a sleep.
    pub clock: bool,
    /// Recursion, with a stack that [`crate::variant::Variant::extra_stack_bytes`] enlarges.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stack: bool,
}

/// A source parameter's place in the argument block.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub offset: u32,
    pub size: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HiddenArgument {
    pub kind: Hidden,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Hidden {
    /// `u64`: the address of the module's segment, which starts with a [`crate::convention::Table`].
    Segment,
    /// Three `u32`: `blockDim`, for linear kernels.
    BlockDim,
    /// `u32`: the launch's dynamic shared memory in bytes.
    DynamicSharedBytes,
    /// `u64`: the address of [`crate::convention::GRID_SYNC_BYTES`] zeroed bytes that belong to this cooperative
    /// launch, or 0 in an ordinary launch.
    GridSync,
}

impl Hidden {
    pub const fn size(self) -> u32 {
        match self {
            Self::Segment | Self::GridSync => 8,
            Self::BlockDim => 12,
            Self::DynamicSharedBytes => 4,
        }
    }
}

/// The device memory of a module: the table, then the variables. The runtime makes one per device.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Segment {
    /// The whole size, table included; 0 if no kernel needs a segment and there is no variable.
    pub size: u64,
    pub align: u64,
    pub variables: Vec<Variable>,
    /// Initial contents. All other bytes start as zero.
    pub data: Vec<Data>,
    pub relocations: Vec<Relocation>,
    /// Kernels without arguments that the runtime runs once, in order, on one thread, after it fills the segment.
    pub initializers: Vec<String>,
}

/// A variable that the host may name. As on AMD, `__managed__ x` is two: the pointer `x`, which the runtime sets,
/// and `x.managed`, which holds the initial value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub offset: u64,
    pub size: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Data {
    pub offset: u64,
    #[serde(with = "base64_bytes")]
    pub bytes: Vec<u8>,
}

/// The runtime stores the segment's address plus `target`, as a `u64`, at `offset`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Relocation {
    pub offset: u64,
    pub target: i64,
}

impl Manifest {
    /// Checks that every offset lies inside its block or segment, so that users of the manifest need not.
    pub fn validate(&self) -> Result<(), String> {
        let fits = |offset: u64, size: u64, limit: u64| offset.checked_add(size).is_some_and(|end| end <= limit);
        for kernel in &self.kernels {
            let explicit = kernel.arguments.iter().map(|argument| (argument.offset, argument.size));
            let hidden = kernel.hidden.iter().map(|hidden| (hidden.offset, hidden.kind.size()));
            let limit = u64::from(kernel.block_bytes);
            let inside = explicit.chain(hidden).all(|(offset, size)| fits(offset.into(), size.into(), limit));
            crate::limits::ARGUMENT_BYTES.check(limit).map_err(|error| error.to_string())?;
            if !inside || limit == 0 || limit % 8 != 0 {
                return Err(format!("the arguments of kernel {} do not fit their block", kernel.name));
            }
        }
        let segment = &self.segment;
        let variables = segment.variables.iter().map(|variable| (variable.offset, variable.size));
        let data = segment.data.iter().map(|data| (data.offset, data.bytes.len() as u64));
        let relocations = segment.relocations.iter().map(|relocation| (relocation.offset, 8));
        if !variables.chain(data).chain(relocations).all(|(offset, size)| fits(offset, size, segment.size)) {
            return Err("a device variable lies outside its segment".into());
        }
        Ok(())
    }
}

mod base64_bytes {
    use base64::{Engine, engine::general_purpose::STANDARD};
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}
