//! The operations that LLVM has no instruction for. In the IR each is a call of `__hipze_NAME`.
//!
//! Source code calls them through `primitives.h` and the device library's `table.h`. The translator, the passes and the
//! SPIR-V reader add calls of their own.

use hipze_code_object::convention::{Fault, MAX_BLOCK_THREADS};

use crate::ir::{AttributeSite, Builder, FUNCTION_CONVENTION, Module, SpirSpace, Type, Value};

pub const PREFIX: &str = "__hipze_";

/// The part of the compiler that replaces a primitive's calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Translator,
    Passes,
    BackEnd,
}

/// What the optimiser may assume of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effects {
    /// The result depends only on the arguments and the thread.
    Pure,
    /// Only reads and writes through its pointer arguments.
    ArgumentMemory,
    /// The result depends on the active lanes or on the time, so a call is neither moved nor merged with another.
    Convergent,
    /// Also orders all accesses to memory.
    Barrier,
    NoReturn,
}

struct Row {
    name: &'static str,
    result: fn() -> Type,
    effects: Effects,
    stage: Stage,
}

macro_rules! primitives {
    ($($(#[$doc:meta])* $variant:ident: $name:literal, $result:expr, $effects:ident, $stage:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Primitive {
            $($(#[$doc])* $variant,)*
        }

        const ALL: &[Primitive] = &[$(Primitive::$variant,)*];
        const ROWS: &[Row] =
            &[$(Row { name: $name, result: $result, effects: Effects::$effects, stage: Stage::$stage },)*];
    };
}

primitives! {
    /// Whether any lane has this bit of EXEC.
    AnyLane: "any_lane", Type::bool, Convergent, Translator;
    /// Takes EXEC's bit and a value, which only matters where that bit is set.
    WhereActive: "where_active", Type::i32, Pure, Translator;
    /// Takes the two halves of an address, and an offset.
    GlobalAddress: "global_address", generic_pointer, Pure, Translator;
    /// The same for an address that may be in any memory.
    FlatAddress: "flat_address", generic_pointer, Pure, Translator;
    /// Takes a word, and gives the address that it was loaded from. That is null on a path without the load. If no path has one, the second
    /// argument is used.
    SourceAddress: "source_address", generic_pointer, Pure, Translator;
    /// The high half of the addresses of the arguments. Its uses show whether any such address is left.
    ArgumentsAperture: "arguments_aperture", Type::i32, Pure, Translator;
    /// A value that cannot be computed. Takes the index of the message with which a use of it is refused.
    Unknown: "unknown", Type::i32, Pure, Translator;
    Sleep: "sleep", Type::void, Barrier, Translator;
    /// Stands in front of an access to memory, and takes its kind.
    AccessMark: "access_mark", Type::void, Barrier, Translator;

    /// Takes an axis, as do the next two.
    ThreadIdx: "thread_idx", Type::i32, Pure, Passes;
    BlockDim: "block_dim", Type::i32, Pure, Passes;
    /// One axis of `Hidden::BlockDim`.
    HiddenBlockDim: "hidden_block_dim", Type::i32, Pure, Passes;
    /// The passes compute it from `LocalId`. For SPIR-V that asks for it, the CPU and PTX back ends replace it.
    Lane: "lane", Type::i32, Pure, Passes;
    /// Only the device library calls this.
    WarpSize: "warp_size", Type::i32, Pure, Passes;
    /// As `Shuffle`, but the lane need not be active.
    ReadLane: "read_lane", Type::i32, Convergent, Passes;
    /// As `Ballot`, for the lanes from 32 on.
    BallotHigh: "ballot_high", Type::i32, Convergent, Passes;
    /// Takes the words of A, of B and of the sums, and the number of a [`crate::tile::Form`]. In a warp of 64, each
    /// thread has only the first half of each.
    Tile: "tile", tile_sums, Convergent, Passes;
    /// The same in a warp of 64, with the number of a [`crate::passes::mfma::Part`].
    Mfma: "mfma", tile_sums, Convergent, Passes;
    DynamicShared: "dynamic_shared", generic_pointer, Pure, Passes;
    DynamicSharedBytes: "dynamic_shared_bytes", Type::i32, Pure, Passes;
    StaticSharedBytes: "static_shared_bytes", Type::i32, Pure, Passes;
    IsShared: "is_shared", Type::bool, Pure, Passes;
    IsPrivate: "is_private", Type::bool, Pure, Passes;
    Segment: "segment", global_pointer, Pure, Passes;
    RecordTable: "record_table", global_pointer, Pure, Passes;
    HeapTable: "heap_table", global_pointer, Pure, Passes;
    GridState: "grid_state", global_pointer, Pure, Passes;
    /// Marks where a wave arrives at a split barrier, for `passes::split_barriers`.
    BarrierSignal: "barrier_signal", Type::void, Barrier, Passes;
    Fault: "fault", Type::void, NoReturn, Passes;

    /// The thread's index in the block as it was launched. Takes a constant axis, as do the next three.
    LocalId: "local_id", Type::i32, Pure, BackEnd;
    LocalSize: "local_size", Type::i32, Pure, BackEnd;
    BlockIdx: "block_idx", Type::i32, Pure, BackEnd;
    GridDim: "grid_dim", Type::i32, Pure, BackEnd;
    /// Only the SPIR-V reader calls this.
    SubGroupSize: "sub_group_size", Type::i32, Pure, BackEnd;
    /// The specialisation constant that holds `Rows`.
    Rows: "rows", Type::i32, Pure, BackEnd;
    /// The specialisation constant that is 0 if the block is made of whole warps.
    HasPartialWarp: "has_partial_warp", Type::i32, Pure, BackEnd;
    /// The specialisation constant that holds what each stack for recursion gains.
    ExtraStackWords: "extra_stack_words", Type::i32, Pure, BackEnd;
    Barrier: "barrier", Type::void, Barrier, BackEnd;
    WarpBarrier: "warp_barrier", Type::void, Barrier, BackEnd;
    /// Takes a value and the lane to read it from.
    Shuffle: "shuffle", Type::i32, Convergent, BackEnd;
    /// A value in the lowest active lane.
    FirstLane: "first_lane", Type::i32, Convergent, BackEnd;
    /// The active lanes below 32 in which the argument is true.
    Ballot: "ballot", Type::i32, Convergent, BackEnd;
    /// Nanoseconds.
    Clock: "clock", Type::i64, Convergent, BackEnd;
}

fn generic_pointer() -> Type {
    Type::pointer(SpirSpace::GENERIC)
}

fn tile_sums() -> Type {
    Type::i32().vector(crate::tile::SUMS as u32)
}

fn global_pointer() -> Type {
    Type::pointer(SpirSpace::GLOBAL)
}

/// The values of LLVM's `memory` attribute.
const NO_MEMORY: u64 = 0;
const ARGUMENT_MEMORY: u64 = 0b11;
const INACCESSIBLE_MEMORY: u64 = 0b1100;

impl Effects {
    /// Gives a function the attributes that say so.
    pub fn describe(self, function: Value) -> Value {
        let memory = |effects| function.add_attribute(AttributeSite::Function, "memory", effects);
        function.with_attributes(&["nounwind", "nocallback"]).remove_attribute(AttributeSite::Function, "convergent");
        match self {
            Self::Pure => memory(NO_MEMORY).with_attributes(&["willreturn", "nosync", "speculatable"]),
            Self::ArgumentMemory => memory(ARGUMENT_MEMORY).with_attributes(&["willreturn", "nosync"]),
            Self::Convergent => memory(INACCESSIBLE_MEMORY).with_attributes(&["convergent", "willreturn"]),
            Self::Barrier => function.with_attributes(&["convergent", "willreturn"]),
            Self::NoReturn => function.with_attributes(&["convergent", "noreturn", "cold"]),
        }
    }
}

impl Primitive {
    /// The primitive that an instruction calls.
    pub fn of(instruction: Value) -> Option<Self> {
        Self::named(&instruction.called_function()?.name())
    }

    pub fn named(function: &str) -> Option<Self> {
        let name = function.strip_prefix(PREFIX)?;
        ALL.iter().copied().find(|primitive| primitive.row().name == name)
    }

    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    fn name(self) -> String {
        format!("{PREFIX}{}", self.row().name)
    }

    pub fn stage(self) -> Stage {
        self.row().stage
    }

    pub fn effects(self) -> Effects {
        self.row().effects
    }

    /// Whether the lanes of a warp take part in it together.
    pub fn is_warp_operation(self) -> bool {
        matches!(self, Self::WarpBarrier | Self::Shuffle | Self::FirstLane | Self::Ballot | Self::BallotHigh)
            || matches!(self, Self::ReadLane | Self::Tile | Self::Mfma)
    }

    /// Whether it needs HIP's warps, whose lanes are in the order of the linear thread index.
    pub fn needs_warps(self) -> bool {
        self == Self::Lane || self.is_warp_operation()
    }

    /// Whether a value is a call of this primitive.
    pub fn is(self, value: Value) -> bool {
        Self::of(value) == Some(self)
    }

    pub fn calls(self, module: &Module) -> Vec<Value> {
        module.calls_of(&self.name())
    }

    pub fn calls_in(self, function: Value) -> Vec<Value> {
        function.instructions().into_iter().filter(|&instruction| self.is(instruction)).collect()
    }

    pub fn call(self, builder: &Builder, arguments: &[Value]) -> Value {
        let call = builder.call_named(&self.name(), (self.row().result)(), arguments);
        self.describe(call.callee().set_convention(FUNCTION_CONVENTION));
        call.set_convention(FUNCTION_CONVENTION)
    }

    /// Calls a convergent primitive at a place where all lanes of the warp run together, as they do in translated
    /// code. The result then depends only on the arguments, so LLVM may merge two such calls, or remove an unused one.
    pub fn call_in_all_lanes(self, builder: &Builder, arguments: &[Value]) -> Value {
        self.call(builder, arguments).add_attribute(AttributeSite::Function, "memory", NO_MEMORY)
    }

    /// Whether a value comes from [`Self::call_in_all_lanes`].
    pub fn is_in_all_lanes(self, value: Value) -> bool {
        self.is(value) && value.attribute_number(AttributeSite::Function, "memory") == Some(NO_MEMORY)
    }

    pub fn calls_in_all_lanes(self, module: &Module) -> Vec<Value> {
        self.calls(module).into_iter().filter(|&call| self.is_in_all_lanes(call)).collect()
    }

    /// Makes ordinary calls of those from [`Self::call_in_all_lanes`], which passes may then neither merge nor move.
    pub fn pin_calls_in_all_lanes(module: &Module) {
        for call in [Self::Ballot, Self::BallotHigh, Self::Shuffle].iter().flat_map(|it| it.calls_in_all_lanes(module))
        {
            call.remove_attribute(AttributeSite::Function, "memory");
        }
    }

    /// Tells the optimiser what it may assume of this primitive's declaration.
    pub fn describe(self, function: Value) {
        self.effects().describe(function);
        match self {
            Self::ThreadIdx | Self::LocalId => function.set_result_range(0, MAX_BLOCK_THREADS.into()),
            Self::BlockDim | Self::LocalSize => function.set_result_range(1, u64::from(MAX_BLOCK_THREADS) + 1),
            _ => {}
        }
    }
}

/// Ends the current block by reporting a fault.
pub fn fault(builder: &Builder, fault: Fault) {
    Primitive::Fault.call(builder, &[Value::i32(fault as u32)]);
    builder.unreachable();
}

/// Reports a fault where a condition holds, and goes on in a new block.
pub fn fault_if(builder: &Builder, condition: Value, kind: Fault) {
    let [go_on, stop] = [(); 2].map(|()| builder.block().append_after(""));
    builder.branch_if(condition, stop, go_on);
    builder.move_to_end(stop);
    fault(builder, kind);
    builder.move_to_end(go_on);
}
