//! What an instruction does, as a value.

use std::fmt;

use crate::ir::{AtomicOp, IntPredicate, RealPredicate, Type};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Control(Control),
    /// Has no effect here: a hint, or a wait for a counter.
    Hint,
    /// gfx9's wait for counters, which may be a release.
    Wait,
    SendMessage,
    Barrier,
    /// The first part of gfx12's split barrier. The second is the whole barrier here.
    BarrierSignal,
    Sleep,
    Fence(FencePart),
    ScalarLoad(DataType),
    Scalar(Scalar),
    Vector(Vector),
    CrossLane(CrossLane),
    Memory(Memory),
    /// Each lane loads eight elements, which the wave then transposes for WMMA.
    TransposedLoad(Memory),
    /// A typed load from a buffer.
    TextureFetch {
        channels: u32,
    },
    Matrix(Matrix),
    /// Refused, for this reason.
    Refused(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    EndProgram,
    Trap,
    Branch,
    BranchIf { flag: Flag, is_zero: bool },
    SetPc,
    SwapPc,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flag {
    Scc,
    Vcc,
    Exec,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FencePart {
    /// Waits until the wave's stores have reached the whole device, whatever scope the source asked for.
    Release,
    GroupAcquire,
    DeviceAcquire,
    /// One of those two, as its modifier says. Decoding settles that.
    ScopedAcquire,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Logic {
        logic: Logic,
        bits: u32,
    },
    SaveExec {
        logic: Logic,
        bits: u32,
    },
    /// The same, but the destination gets the new EXEC, and not the old.
    WriteExec {
        logic: Logic,
        bits: u32,
    },
    Compare(Comparison),
    /// Compares with the 16-bit constant in the instruction.
    CompareImmediate(Comparison),
    Select {
        bits: u32,
    },
    TestBit {
        bits: u32,
        is_set: bool,
    },
    MoveImmediate,
    MultiplyImmediate,
    Arithmetic {
        kind: Arithmetic,
        signed: bool,
    },
    Library {
        function: LibraryFunction,
        scc: Scc,
    },
    /// Computes with a vector instruction's function.
    Float {
        function: LibraryFunction,
        reads_high_half: bool,
    },
    GetPc,
    /// gfx12 also needs this for the high half of what `s_getpc_b64` gives.
    ExtendShort,
    Cycles,
    RealTime,
    SendMessage {
        bits: u32,
    },
    GetRegister,
    SetRegister,
    DenormMode,
    IndexModeOn,
    IndexModeOff,
}

/// What an instruction leaves in SCC.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scc {
    Unchanged,
    /// Whether its result is not zero.
    IsNotZero,
}

/// `Not0` and `Not1` invert that source first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Logic {
    Move,
    Not,
    And,
    Or,
    Xor,
    Nand,
    Nor,
    Xnor,
    AndNot0,
    OrNot0,
    AndNot1,
    OrNot1,
}

impl Logic {
    pub fn is_unary(self) -> bool {
        matches!(self, Self::Move | Self::Not)
    }
}

/// The scalar instructions that set SCC to a carry, an overflow or a choice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arithmetic {
    Add,
    AddImmediate,
    AddWithCarry,
    Subtract,
    SubtractWithBorrow,
    /// Gives the first source if this holds.
    Choose(IntPredicate),
    ShiftAndAdd(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    pub test: Test,
    pub ty: DataType,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Test {
    Integer(IntPredicate),
    Real(RealPredicate),
    Always(bool),
    /// The second source is a mask of classes of floating-point numbers.
    Class(LibraryFunction),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vector {
    Library(LibraryFunction),
    /// The same, with a carry mask as its second destination.
    MultiplyAdd64(LibraryFunction),
    Compare {
        comparison: Comparison,
        writes: Writes,
    },
    Carry {
        subtracts: bool,
        is_reversed: bool,
    },
    Select(DataType),
    Division {
        step: DivisionStep,
        function: LibraryFunction,
    },
    /// A function on each half of a register, or on each register of a pair.
    Packed(LibraryFunction),
    /// Makes a pair of one register from each source.
    PackedMove,
    /// A multiply-add of mixed precisions. A result of 16 bits starts at the bit `half`.
    Mix {
        half: Option<u32>,
        is_fused: bool,
    },
    Dot {
        fields: DotFields,
        function: LibraryFunction,
    },
}

/// Where a comparison puts its mask.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Writes {
    Destination,
    Exec,
    Both,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DivisionStep {
    Scale,
    MultiplyAdd,
    Fixup,
}

/// The fields of a dot product's two words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DotFields {
    Halves,
    Bfloats,
    /// Floats of 8 bits, in either format.
    Fp8,
    Shorts,
    /// Of 8 or 4 bits.
    Narrow,
    /// The same, with modifiers that say which are signed.
    NarrowOfEitherSign,
}

/// Instructions that move values between lanes, or between registers that a number picks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CrossLane {
    ReadLane,
    ReadFirstLane,
    WriteLane,
    PermuteRow { from_other_row: bool },
    SwapHalves,
    BackwardPermute { reads_inactive: bool },
    ForwardPermute,
    Swizzle,
    Swap32,
    Swap16,
    GridBarrier,
    ReadIndexed,
    WriteIndexed,
}

/// D = A B + C across a wave, for several blocks side by side. C and D are square, and A has `depth` columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matrix {
    pub layout: MatrixLayout,
    pub size: u32,
    pub depth: u32,
    pub blocks: u32,
    pub sums: Element,
    pub factors: Element,
}

/// How the elements are spread over lanes and registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MatrixLayout {
    Mfma,
    Wmma11,
    Wmma12,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element {
    F64,
    F32,
    F16,
    Bf16,
    /// Floats of 8 bits. For A and for B, this has the mnemonic's name of the format: `fp8` or `bf8`.
    Fp8([&'static str; 2]),
    I32,
    I8,
    I4,
}

impl Element {
    pub fn bits(self) -> u32 {
        match self {
            Self::F64 => 64,
            Self::F32 | Self::I32 => 32,
            Self::F16 | Self::Bf16 => 16,
            Self::I8 | Self::Fp8(_) => 8,
            Self::I4 => 4,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Memory {
    pub segment: Segment,
    pub action: Action,
    pub ty: DataType,
    /// For an access to half a register, where that half starts.
    pub half: Option<u32>,
    /// For an access to two places, how many elements each of its offsets counts.
    pub stride: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Segment {
    Flat,
    Global,
    Scratch,
    Buffer,
    Shared,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Load,
    Store,
    /// For shared memory the opcode tells whether it `returns` the old value. Elsewhere a modifier does.
    Atomic {
        update: Update,
        returns: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Update {
    With(AtomicOp),
    CompareSwap {
        expected_first: bool,
    },
    /// Adds to each half of a word.
    AddPair {
        is_bfloat: bool,
    },
}

/// The function `__hipze_amd_NAME` of the device library, which computes an instruction in one lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LibraryFunction {
    pub name: &'static str,
    pub result: DataType,
    pub sources: &'static [DataType],
    has_clamp: bool,
}

impl LibraryFunction {
    pub(super) fn new(name: &'static str, result: DataType, sources: &'static [DataType]) -> Self {
        Self { name, result, sources, has_clamp: false }
    }

    pub(super) fn with_clamp(self) -> Self {
        Self { has_clamp: true, ..self }
    }

    /// The function for the same integer instruction with the modifier `clamp`, if there is one.
    pub fn clamped_name(self) -> Option<String> {
        self.has_clamp.then(|| format!("{}_clamp", self.name))
    }
}

/// The type of an operand. Untyped bits count as unsigned. A literal extends its sign to a signed operand of 64 bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DataType {
    Unsigned(u32),
    Signed(u32),
    Float(u32),
}

/// A lane's bit of a mask, or a modifier that is set or not.
pub const BIT: DataType = DataType::Unsigned(1);
pub const U8: DataType = DataType::Unsigned(8);
pub const U16: DataType = DataType::Unsigned(16);
pub const U32: DataType = DataType::Unsigned(32);
pub const U64: DataType = DataType::Unsigned(64);
pub const I8: DataType = DataType::Signed(8);
pub const I16: DataType = DataType::Signed(16);
pub const I32: DataType = DataType::Signed(32);
pub const I64: DataType = DataType::Signed(64);
pub const F16: DataType = DataType::Float(16);
pub const F32: DataType = DataType::Float(32);
pub const F64: DataType = DataType::Float(64);

/// As a mnemonic spells it.
impl fmt::Display for DataType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = match self {
            Self::Unsigned(_) => 'u',
            Self::Signed(_) => 'i',
            Self::Float(_) => 'f',
        };
        write!(formatter, "{letter}{}", self.bits())
    }
}

impl DataType {
    pub fn bits(self) -> u32 {
        let (Self::Unsigned(bits) | Self::Signed(bits) | Self::Float(bits)) = self;
        bits
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Signed(_))
    }

    pub fn ty(self) -> Type {
        if let Self::Float(bits) = self { Type::float(bits) } else { Type::int(self.bits()) }
    }
}

impl Operation {
    pub fn function(self) -> Option<LibraryFunction> {
        match self {
            Self::Scalar(Scalar::Library { function, .. } | Scalar::Float { function, .. })
            | Self::Vector(
                Vector::Library(function)
                | Vector::MultiplyAdd64(function)
                | Vector::Packed(function)
                | Vector::Division { function, .. }
                | Vector::Dot { function, .. }
                | Vector::Compare { comparison: Comparison { test: Test::Class(function), .. }, .. },
            ) => Some(function),
            _ => None,
        }
    }

    /// How many of the first operands it may write, if they are scalar registers.
    pub fn destinations(self) -> usize {
        match self {
            Self::Scalar(
                Scalar::Compare(_) | Scalar::CompareImmediate(_) | Scalar::TestBit { .. } | Scalar::IndexModeOn,
            )
            | Self::Vector(Vector::Compare { writes: Writes::Exec, .. }) => 0,
            Self::Vector(
                Vector::Carry { .. } | Vector::MultiplyAdd64(_) | Vector::Division { step: DivisionStep::Scale, .. },
            ) => 2,
            _ => 1,
        }
    }
}
