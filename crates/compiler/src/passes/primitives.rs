//! The functions that the compiler itself implements. `primitives.h` and the library's `table.h` declare them to the
//! source. As a pass, tells the optimiser what it may assume of them.

use anyhow::Result;
use hipze_code_object::convention::{Fault, MAX_BLOCK_THREADS, WARP_SIZE};

use super::{FUNCTION_CONVENTION, Unit, space, subnormals};
use crate::ir::{AttributeSite, Builder, Module, Ordering, Type, Value};

const PREFIX: &str = "__hipze_";

macro_rules! primitives {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Primitive {
            $($(#[$doc])* $variant,)*
        }

        const NAMES: &[(Primitive, &str)] = &[$((Primitive::$variant, $name),)*];
    };
}

primitives! {
    // Passes remove these.
    ThreadIdx = "thread_idx",
    BlockDim = "block_dim",
    Lane = "lane",
    DynamicShared = "dynamic_shared",
    DynamicSharedBytes = "dynamic_shared_bytes",
    StaticSharedBytes = "static_shared_bytes",
    IsShared = "is_shared",
    IsPrivate = "is_private",
    Segment = "segment",
    RecordTable = "record_table",
    HeapTable = "heap_table",
    GridState = "grid_state",
    Fault = "fault",
    /// One axis of `Hidden::BlockDim`.
    HiddenBlockDim = "hidden_block_dim",

    // The back end takes these. Axes are constants by then.
    LocalId = "local_id",
    LocalSize = "local_size",
    BlockIdx = "block_idx",
    GridDim = "grid_dim",
    /// The specialisation constant that holds `Rows`.
    Rows = "rows",
    /// The specialisation constant that holds what each stack for recursion gains.
    ExtraStackWords = "extra_stack_words",
    Barrier = "barrier",
    WarpBarrier = "warp_barrier",
    Shuffle = "shuffle",
    FirstLane = "first_lane",
    Ballot = "ballot",
    Clock = "clock",
}

impl Primitive {
    /// The primitive that an instruction calls.
    pub fn of(instruction: Value) -> Option<Self> {
        Self::named(&instruction.called_function()?.name())
    }

    fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix(PREFIX)?;
        NAMES.iter().find(|(_, known)| *known == name).map(|(primitive, _)| *primitive)
    }

    fn name(self) -> String {
        format!("{PREFIX}{}", NAMES[self as usize].1)
    }

    /// The calls of this primitive in a function.
    pub fn calls_in(self, function: Value) -> Vec<Value> {
        function.instructions().into_iter().filter(|&instruction| Self::of(instruction) == Some(self)).collect()
    }

    /// Whether it needs HIP's warps: 32 lanes, in the order of the linear thread index.
    pub fn needs_warps(self) -> bool {
        matches!(self, Self::Lane | Self::WarpBarrier | Self::Shuffle | Self::FirstLane | Self::Ballot)
    }

    fn is_constant(self) -> bool {
        use Primitive::*;
        !matches!(self, Fault | Barrier | WarpBarrier | Shuffle | FirstLane | Ballot | Clock)
    }

    /// Calls a primitive that a pass may introduce.
    pub fn call(self, builder: &Builder, arguments: &[Value]) -> Value {
        let result = match self {
            Self::Fault | Self::WarpBarrier => Type::void(),
            Self::Segment | Self::RecordTable | Self::GridState => Type::pointer(space::GLOBAL),
            Self::Clock => Type::i64(),
            _ => Type::i32(),
        };
        let call = call_library(builder, &self.name(), result, arguments);
        describe(call.callee());
        call
    }
}

/// Calls a function that has the device library's convention.
pub fn call_library(builder: &Builder, name: &str, result: Type, arguments: &[Value]) -> Value {
    let call = builder.call_named(name, result, arguments);
    call.callee().set_convention(FUNCTION_CONVENTION);
    call.set_convention(FUNCTION_CONVENTION)
}

/// Ends the current block by reporting a fault.
pub fn fault(builder: &Builder, fault: Fault) {
    Primitive::Fault.call(builder, &[Value::i32(fault as u32)]);
    builder.unreachable();
}

/// Calls an instruction of OpenCL.std whose result has the type of its first argument.
pub fn call_opencl(builder: &Builder, name: &str, arguments: &[Value]) -> Value {
    let ty = arguments[0].ty();
    call_pure(builder, &format!("{PREFIX}cl_{name}_{}", type_suffix(ty, false)), ty, arguments)
}

/// Converts a floating-point number, rounding towards zero. An integer result saturates.
pub fn call_truncation(builder: &Builder, value: Value, to: Type, signed: bool) -> Value {
    let name = format!("{PREFIX}convert_rtz_{}_{}", type_suffix(to, signed), type_suffix(value.ty(), true));
    call_pure(builder, &name, to, &[value])
}

pub fn call_pure(builder: &Builder, name: &str, result: Type, arguments: &[Value]) -> Value {
    let call = builder.call_named(name, result, arguments);
    describe(call.callee());
    call
}

fn type_suffix(ty: Type, signed: bool) -> String {
    let kind = if ty.is_float() {
        'f'
    } else if signed {
        's'
    } else {
        'u'
    };
    format!("{kind}{}", ty.bits())
}

/// For `__hipze_cl_NAME_TYPE`, the name of its instruction in OpenCL.std.
pub fn opencl_name(function: &str) -> Option<&str> {
    Some(function.strip_prefix(PREFIX)?.strip_prefix("cl_")?.rsplit_once('_')?.0)
}

/// For `__hipze_convert_MODE_TO_FROM`, the rounding mode and whether either type is a signed integer.
pub fn conversion(function: &str) -> Option<(&str, bool)> {
    let (mode, types) = function.strip_prefix(PREFIX)?.strip_prefix("convert_")?.split_once('_')?;
    Some((mode, types.contains('s')))
}

pub fn is_known(function: &str) -> bool {
    Primitive::named(function).is_some()
        || subnormals::is_marker(function)
        || opencl_name(function).is_some()
        || conversion(function).is_some()
}

/// The value of LLVM's `memory` attribute for a function that touches none, only its arguments', or only memory that
/// the module cannot name.
const NO_MEMORY: u64 = 0;
const ARGUMENT_MEMORY: u64 = 0b11;
const HIDDEN_MEMORY: u64 = 0b1100;

fn describe(function: Value) {
    let memory = |effects| function.add_attribute(AttributeSite::Function, "memory", effects);
    let takes_pointer = function.parameters().iter().any(|parameter| parameter.ty().is_pointer());
    let primitive = Primitive::named(&function.name());
    function.with_attributes(&["nounwind", "nocallback"]);
    match primitive {
        Some(Primitive::Fault) => function.with_attributes(&["noreturn", "cold"]),
        Some(Primitive::Barrier | Primitive::WarpBarrier) => function.with_attributes(&["convergent", "willreturn"]),
        // The effect on hidden memory keeps two of these apart, and each where its lanes are active.
        Some(other) if !other.is_constant() => memory(HIDDEN_MEMORY).with_attributes(&["convergent", "willreturn"]),
        None if takes_pointer => memory(ARGUMENT_MEMORY).with_attributes(&["willreturn", "nosync"]),
        _ => memory(NO_MEMORY).with_attributes(&["willreturn", "nosync", "speculatable"]),
    };
    if primitive.is_none_or(Primitive::is_constant) {
        function.remove_attribute(AttributeSite::Function, "convergent");
    }
    match primitive {
        Some(Primitive::ThreadIdx | Primitive::LocalId) => function.set_result_range(0, MAX_BLOCK_THREADS.into()),
        Some(Primitive::BlockDim | Primitive::LocalSize) => {
            function.set_result_range(1, u64::from(MAX_BLOCK_THREADS) + 1)
        }
        Some(Primitive::Lane) => function.set_result_range(0, WARP_SIZE.into()),
        _ => {}
    }
}

/// Tells the optimiser of the primitives that are declared so far.
pub fn describe_all(module: &Module) {
    module.functions().into_iter().filter(|function| is_known(&function.name())).for_each(describe);
}

pub fn run(unit: &mut Unit) -> Result<()> {
    for name in ["llvm.trap", "llvm.debugtrap", "llvm.ubsantrap"] {
        for call in unit.module.calls_of(name) {
            Primitive::Fault.call(&Builder::before(call), &[Value::i32(Fault::Trap as u32)]);
            call.erase();
        }
    }
    for name in ["llvm.readcyclecounter", "llvm.readsteadycounter"] {
        for call in unit.module.calls_of(name) {
            call.replace(Primitive::Clock.call(&Builder::before(call), &[]));
        }
    }
    for function in unit.module.functions().into_iter().filter(|function| is_known(&function.name())) {
        describe(function);
        let primitive = Primitive::named(&function.name());
        for call in function.calls() {
            if primitive.is_none_or(Primitive::is_constant) {
                call.remove_attribute(AttributeSite::Function, "convergent");
            }
            // LLVM takes it that no call touches memory behind a `__restrict__` pointer, but that a fence does.
            // AMD's compiler moves no access past a reading of the clock either.
            if matches!(primitive, Some(Primitive::Barrier | Primitive::WarpBarrier | Primitive::Clock)) {
                for builder in [Builder::before(call), Builder::after(call)] {
                    builder.fence(Ordering::LLVMAtomicOrderingAcquireRelease).set_scope("singlethread");
                }
            }
        }
    }
    Ok(())
}
