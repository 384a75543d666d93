//! What an instruction does, as a value. `opcodes.rs` has a row for each mnemonic.

use crate::ir::{AtomicOp, IntPredicate, RealPredicate, Type};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Control(Control),
    /// A hint, or a wait for results that are there at once here.
    Hint,
    SendMessage,
    Barrier,
    Sleep,
    Fence(FencePart),
    ScalarLoad {
        words: u32,
    },
    Scalar(Scalar),
    Vector(Vector),
    CrossLane(CrossLane),
    Memory(Memory),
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
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Logic {
        logic: Logic,
        bits: u32,
    },
    SaveExec(Logic),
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
    /// The device library's function of the same name. SCC may tell whether the result is not zero.
    Library {
        signed: bool,
        sets_scc: bool,
    },
    /// Computes as this vector instruction does.
    Float {
        like: &'static str,
        reads_high_half: bool,
    },
    GetPc,
    Cycles,
    RealTime,
    SendMessage {
        bits: u32,
    },
    GetRegister,
    SetRegister,
    DenormMode,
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
    Class,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vector {
    /// The device library's function of the same name.
    Library {
        signed: bool,
    },
    /// The same, with a carry mask as its second destination.
    MultiplyAdd64 {
        signed: bool,
    },
    Compare {
        comparison: Comparison,
        writes_exec: bool,
    },
    Carry {
        subtracts: bool,
        is_reversed: bool,
    },
    Select {
        bits: u32,
    },
    Division {
        step: DivisionStep,
        bits: u32,
    },
    /// This 16-bit instruction, on each half.
    Packed(&'static str),
    /// A fused multiply-add of mixed precisions. A result of 16 bits starts at the bit `half`.
    Mix {
        half: Option<u32>,
    },
    Dot(Factors),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DivisionStep {
    Scale,
    MultiplyAdd,
    Fixup,
}

/// The fields of a dot product's two words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Factors {
    Halves,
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
    BackwardPermute,
    ForwardPermute,
    Swizzle,
    Swap32,
    Swap16,
    GridBarrier,
    ReadIndexed,
    WriteIndexed,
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
    /// For shared memory the opcode tells whether it `returns` the old value. Elsewhere `glc` does.
    Atomic {
        update: Update,
        returns: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Update {
    With(AtomicOp),
    CompareSwap { expected_first: bool },
}

/// The type that ends a mnemonic. Untyped bits count as unsigned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DataType {
    Unsigned(u32),
    Signed(u32),
    Float(u32),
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
    /// Whether a literal operand of 64 bits extends its sign.
    pub fn is_signed(self) -> bool {
        match self {
            Self::Vector(Vector::Library { signed } | Vector::MultiplyAdd64 { signed }) => signed,
            Self::Vector(Vector::Compare { comparison, .. }) => comparison.ty.is_signed(),
            _ => false,
        }
    }

    /// How many of the first operands it may write, if they are scalar registers.
    pub fn destinations(self) -> usize {
        match self {
            Self::Scalar(Scalar::Compare(_) | Scalar::CompareImmediate(_) | Scalar::TestBit { .. })
            | Self::Vector(Vector::Compare { writes_exec: true, .. }) => 0,
            Self::Vector(
                Vector::Carry { .. }
                | Vector::MultiplyAdd64 { .. }
                | Vector::Division { step: DivisionStep::Scale, .. },
            ) => 2,
            _ => 1,
        }
    }
}
