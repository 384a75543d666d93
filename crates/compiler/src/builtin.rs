//! What a device provides beyond LLVM's instructions. The SPIR-V reader calls these, and each device lowers them.

use crate::ir::{AttributeSite, Builder, Type, Value};

/// The address spaces of the reader's output, which are NVPTX's. Private memory is in the generic one.
pub mod space {
    pub const GENERIC: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const SHARED: u32 = 3;
}

/// The synchronisation scopes of the reader's output, which are NVPTX's.
pub mod scope {
    pub const THREAD: &str = "singlethread";
    pub const GROUP: &str = "block";
    pub const DEVICE: &str = "device";
    pub const SYSTEM: &str = "";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// `i32 (i32 dimension)`, as are the next three. The dimension is a constant.
    LocalId,
    GroupId,
    GroupSize,
    GroupCount,
    /// `i32 ()`, as is the next.
    Lane,
    SubGroupSize,
    /// `i32 (i1)`: the active lanes in which the argument is true.
    Ballot,
    /// `i32 (i32 value, i32 lane)`
    Shuffle,
    /// `i32 (i32)`: the value in the lowest active lane.
    First,
    /// `void ()`, as is the next. Both also order memory within their group.
    GroupBarrier,
    SubGroupBarrier,
    /// `i64 ()`: nanoseconds.
    Clock,
}

const PREFIX: &str = "ze.";

impl Builtin {
    const ALL: [Self; 12] = [
        Self::LocalId,
        Self::GroupId,
        Self::GroupSize,
        Self::GroupCount,
        Self::Lane,
        Self::SubGroupSize,
        Self::Ballot,
        Self::Shuffle,
        Self::First,
        Self::GroupBarrier,
        Self::SubGroupBarrier,
        Self::Clock,
    ];

    pub fn name(self) -> String {
        format!("{PREFIX}{self:?}")
    }

    /// The builtin that an instruction calls.
    pub fn called_by(instruction: Value) -> Option<Self> {
        let name = instruction.called_function()?.name();
        name.starts_with(PREFIX).then(|| Self::ALL.into_iter().find(|builtin| builtin.name() == name))?
    }

    /// Whether the result depends on which lanes are active.
    pub fn is_sub_group_operation(self) -> bool {
        matches!(self, Self::Ballot | Self::Shuffle | Self::First | Self::SubGroupBarrier)
    }

    pub fn call(self, builder: &Builder, arguments: &[Value]) -> Value {
        // The values of LLVM's `memory` attribute.
        const NONE: u64 = 0;
        const INACCESSIBLE: u64 = 0b1100;
        let (result, memory) = match self {
            Self::GroupBarrier | Self::SubGroupBarrier => (Type::void(), None),
            Self::Clock => (Type::i64(), None),
            Self::Ballot | Self::Shuffle | Self::First => (Type::i32(), Some(INACCESSIBLE)),
            _ => (Type::i32(), Some(NONE)),
        };
        let call = builder.call_named(&self.name(), result, arguments);
        let role = if memory == Some(NONE) { "speculatable" } else { "convergent" };
        let function = call.callee().with_attributes(&["nounwind", "willreturn", "nocallback", role]);
        if let Some(memory) = memory {
            function.add_attribute(AttributeSite::Function, "memory", memory);
        }
        call
    }
}
