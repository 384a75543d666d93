//! How a value differs between lanes. Most addresses are a scalar plus a known offset for each lane, and knowing the
//! offsets is what turns an access into a vector load or store.
//!
//! The lane's index has the base 0 and the offsets 0, 1, 2 and so on. `data + 4 * (start + lane)` has the base
//! `data + 4 * start` and the offsets 0, 4, 8. If `start + lane` has 32 bits and could wrap before it is extended, that
//! form is *guarded*: it holds only if a test at run time passes.

use std::rc::Rc;

use super::{Divergence, Model};
use crate::{
    ir::{
        DeviceSpace,
        Opcode::{self, *},
        Type, Value,
    },
    primitive::Primitive,
};

/// The fewest lanes that share a base.
const MIN_SPAN: u32 = 8;
/// A guarded value is computed anew wherever its lanes are needed, so its expression must stay small.
const MAX_GUARDED_COST: u32 = 24;

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Affine(Form),
    Varying,
}

impl Shape {
    pub fn form(&self) -> Option<&Form> {
        match self {
            Self::Affine(form) => Some(form),
            Self::Varying => None,
        }
    }
}

/// Lane `l` holds `base[l / span] + offsets[l]`, wrapping. Types other than integers and pointers are only ever uniform.
#[derive(Clone, Debug, PartialEq)]
pub struct Form {
    /// The lanes that share a base: all of them, or one row of a narrow group.
    pub span: u32,
    pub offsets: Rc<[i64]>,
    /// So many low bits of each base are zero. With 64 the base is zero, and the value a constant in each lane.
    pub zeros: u32,
    /// For a guarded form, the instruction count of its fallback. Otherwise 0.
    pub guarded_cost: u32,
}

/// How to compute an instruction's bases.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// It has none.
    PerLane,
    /// The instruction itself, once for each span.
    PerSpan,
    /// They are zero.
    Constant,
    /// The operation on the operands' bases.
    Linear(Opcode),
    /// The operation on the first operand's bases plus `shift`, and on `constant` if it takes two operands.
    Rebased { shift: i64, constant: i64 },
    /// An extension of the bases plus `shift`, which holds if adding `range` to those does not overflow.
    Guarded { shift: i64, range: u64 },
    /// A sub-group operation that gives all lanes the same result.
    Collective,
}

impl Form {
    pub(super) fn uniform(width: u32, zeros: u32) -> Self {
        Self { span: width, offsets: vec![0; width as usize].into(), zeros, guarded_cost: 0 }
    }

    pub(super) fn of_constant(value: Value, width: u32) -> Self {
        match value.as_i64().filter(|_| index_bits(value.ty()).is_some()) {
            Some(constant) => Self { offsets: vec![constant; width as usize].into(), ..Self::uniform(width, 64) },
            None => Self::uniform(width, 0),
        }
    }

    pub fn is_guarded(&self) -> bool {
        self.guarded_cost != 0
    }

    pub fn is_constant(&self) -> bool {
        self.zeros >= 64
    }

    pub fn is_uniform(&self) -> bool {
        self.is_same_within(self.offsets.len() as u32)
    }

    /// Whether each run of so many lanes holds one value.
    pub fn is_same_within(&self, span: u32) -> bool {
        let same = |lanes: &[i64]| lanes.iter().all(|&offset| offset == lanes[0]);
        !self.is_guarded() && span <= self.span && self.offsets.chunks(span as usize).all(same)
    }

    /// The low bits that are zero in each lane.
    fn value_zeros(&self) -> u32 {
        self.offsets.iter().map(|offset| offset.trailing_zeros()).fold(self.zeros, u32::min)
    }

    /// The same values with lane 0's offset moved into the bases, as a phi holds them.
    pub(super) fn as_phi(&self) -> Option<Self> {
        let first = self.offsets[0];
        let offsets = self.offsets.iter().map(|offset| offset.wrapping_sub(first)).collect();
        (!self.is_guarded()).then(|| Self { offsets, zeros: self.zeros.min(first.trailing_zeros()), ..self.clone() })
    }

    pub(super) fn meet(self, other: &Self) -> Option<Self> {
        (self.offsets == other.offsets).then(|| Self {
            span: self.span.min(other.span),
            zeros: self.zeros.min(other.zeros),
            ..self
        })
    }

    fn bounds(&self) -> (i64, i64) {
        self.offsets.iter().fold((i64::MAX, i64::MIN), |(low, high), &offset| (low.min(offset), high.max(offset)))
    }

    fn map(&self, zeros: u32, offset: impl Fn(i64) -> i64) -> Self {
        Self { offsets: self.offsets.iter().map(|&old| offset(old)).collect(), zeros, ..self.clone() }
    }
}

/// The width of a type that can have offsets.
fn index_bits(ty: Type) -> Option<u32> {
    if ty.is_pointer() { Some(64) } else { Some(ty.bits()).filter(|bits| ty.is_int() && (2..=64).contains(bits)) }
}

fn wrap(value: i64, bits: u32) -> i64 {
    value << (64 - bits) >> (64 - bits)
}

fn unsigned(value: i64, bits: u32) -> u64 {
    value as u64 & u64::MAX >> (64 - bits)
}

/// One lane of an operation on constants whose first operand has `bits`.
fn evaluate(opcode: Opcode, left: i64, right: i64, bits: u32) -> Option<i64> {
    let count = u32::try_from(right).ok().filter(|&count| count < bits);
    Some(match opcode {
        LLVMAdd => left.wrapping_add(right),
        LLVMSub => left.wrapping_sub(right),
        LLVMMul => left.wrapping_mul(right),
        LLVMAnd => left & right,
        LLVMOr => left | right,
        LLVMXor => left ^ right,
        LLVMShl => left << count?,
        LLVMLShr => (unsigned(left, bits) >> count?) as i64,
        LLVMAShr => left >> count?,
        LLVMUDiv => unsigned(left, bits).checked_div(unsigned(right, bits))? as i64,
        LLVMURem => unsigned(left, bits).checked_rem(unsigned(right, bits))? as i64,
        LLVMZExt => unsigned(left, bits) as i64,
        LLVMSExt | LLVMTrunc => left,
        _ => return None,
    })
}

impl Divergence {
    /// The shape of an instruction that is no phi.
    pub(super) fn derive(&self, instruction: Value) -> (Shape, Rule) {
        let Some((mut form, rule)) = self.form(instruction) else { return (Shape::Varying, Rule::PerLane) };
        if let Some(bits) = index_bits(instruction.ty()) {
            let is_zero = form.zeros >= bits && instruction.ty().is_int();
            form = form.map(if is_zero { 64 } else { form.zeros.min(63) }, |offset| wrap(offset, bits));
        }
        (Shape::Affine(form), rule)
    }

    fn form(&self, instruction: Value) -> Option<(Form, Rule)> {
        let opcode = instruction.opcode()?;
        let collective = Some((Form::uniform(self.width, 0), Rule::Collective));
        match Primitive::of(instruction) {
            Some(Primitive::Lane) => {
                return Some((
                    Form { offsets: (0..self.width.into()).collect(), ..Form::uniform(self.width, 64) },
                    Rule::Constant,
                ));
            }
            Some(Primitive::Ballot | Primitive::FirstLane) => return collective,
            Some(Primitive::Shuffle) => return collective.filter(|_| self.is_uniform(instruction.operand(1))),
            _ => {}
        }
        if self.model == Model::Hardware && differs_in_hardware(instruction) {
            return None;
        }
        if matches!(opcode, LLVMAtomicRMW | LLVMAtomicCmpXchg)
            || instruction.called_function().is_some_and(|callee| !callee.is_declaration())
        {
            return None;
        }
        let operands = instruction.operands().into_iter().map(|operand| self.shape(operand).form().cloned());
        let operands = operands.collect::<Option<Vec<_>>>()?;
        if operands.iter().all(Form::is_uniform) {
            return Some((Form::uniform(self.width, zeros(instruction, &operands)), Rule::PerSpan));
        }
        index_bits(instruction.ty())?;
        let bits = index_bits(instruction.operand(0).ty())?;
        let found = constant(opcode, &operands, bits)
            .or_else(|| linear(instruction, &operands))
            .or_else(|| rebased(opcode, &operands, bits))
            .or_else(|| self.per_span(instruction, &operands))
            .or_else(|| guarded(opcode, &operands[0], bits));
        found.filter(|(form, _)| form.guarded_cost <= MAX_GUARDED_COST)
    }

    /// Rows without an active lane compute too, so only operations that cannot trap qualify.
    fn per_span(&self, instruction: Value, operands: &[Form]) -> Option<(Form, Rule)> {
        let is_safe = match instruction.opcode()? {
            LLVMAdd | LLVMSub | LLVMMul | LLVMAnd | LLVMOr | LLVMXor | LLVMShl | LLVMLShr | LLVMAShr | LLVMZExt
            | LLVMSExt => true,
            LLVMCall => instruction
                .called_function()?
                .intrinsic_name()
                .is_some_and(|name| name.ends_with("min") || name.ends_with("max")),
            _ => false,
        };
        let spans = std::iter::successors(Some(self.width / 2), |span| Some(span / 2));
        let span = spans
            .take_while(|&span| span >= MIN_SPAN)
            .find(|&span| operands.iter().all(|form| form.is_same_within(span)))?;
        is_safe.then(|| (Form { span, ..Form::uniform(self.width, zeros(instruction, operands)) }, Rule::PerSpan))
    }
}

/// On a GPU, a private address is the same in all lanes but names other memory, and lanes load at different times.
fn differs_in_hardware(instruction: Value) -> bool {
    const SAME_IN_GROUP: [&str; 3] = ["ctaid", "ntid", "nctaid"];
    match instruction.opcode() {
        Some(LLVMAlloca) => true,
        Some(LLVMLoad) => {
            let is_argument = |pointer: Value| {
                std::iter::successors(Some(pointer), |step| step.is(LLVMGetElementPtr).then(|| step.operand(0)))
                    .any(Value::is_parameter)
                    && pointer.ty().device_space() == DeviceSpace::GENERIC
            };
            !instruction.has_metadata("invariant.load") && !is_argument(instruction.operand(0))
        }
        Some(LLVMCall) => instruction
            .callee()
            .name()
            .strip_prefix("llvm.nvvm.read.ptx.sreg.")
            .is_some_and(|register| !SAME_IN_GROUP.iter().any(|name| register.starts_with(name))),
        _ => false,
    }
}

/// The low bits of a result that are known to be zero.
fn zeros(instruction: Value, operands: &[Form]) -> u32 {
    let of = |index: usize| operands[index].value_zeros();
    match instruction.opcode().filter(|_| instruction.ty().is_int() && instruction.ty().bits() <= 64) {
        Some(LLVMAdd | LLVMSub | LLVMOr | LLVMXor) => of(0).min(of(1)),
        Some(LLVMMul) => of(0) + of(1),
        Some(LLVMAnd) => of(0).max(of(1)),
        Some(LLVMShl) => of(0) + instruction.operand(1).as_u64().map_or(0, |count| count.min(64) as u32),
        Some(LLVMZExt | LLVMSExt | LLVMTrunc) => of(0),
        _ => 0,
    }
}

fn constant(opcode: Opcode, operands: &[Form], bits: u32) -> Option<(Form, Rule)> {
    let (left, right) = (operands.first()?, operands.last()?);
    if operands.iter().any(|form| !form.is_constant() || form.is_guarded()) {
        return None;
    }
    let offsets = left.offsets.iter().zip(&*right.offsets).map(|(&left, &right)| evaluate(opcode, left, right, bits));
    Some((
        Form { offsets: offsets.collect::<Option<_>>()?, ..Form::uniform(left.offsets.len() as u32, 64) },
        Rule::Constant,
    ))
}

/// Operations that distribute over a wrapping sum. Address arithmetic counts in bytes by now.
fn linear(instruction: Value, operands: &[Form]) -> Option<(Form, Rule)> {
    let (left, right) = (&operands[0], operands.last()?);
    let is_byte_offset =
        || instruction.source_type() == Type::i8() && operands.len() == 2 && instruction.operand(1).ty() == Type::i64();
    let sum = |sign: i64| Form {
        span: left.span.min(right.span),
        offsets: left
            .offsets
            .iter()
            .zip(&*right.offsets)
            .map(|(left, right)| left.wrapping_add(right.wrapping_mul(sign)))
            .collect(),
        zeros: left.zeros.min(right.zeros),
        guarded_cost: left.guarded_cost + right.guarded_cost,
    };
    let scaled = |factor: i64| left.map(left.zeros + factor.trailing_zeros(), |offset| offset.wrapping_mul(factor));
    let (mut form, opcode) = match instruction.opcode()? {
        LLVMOr if instruction.is_disjoint() => (sum(1), LLVMAdd),
        LLVMAdd => (sum(1), LLVMAdd),
        LLVMSub => (sum(-1), LLVMSub),
        LLVMGetElementPtr if is_byte_offset() => (sum(1), LLVMGetElementPtr),
        LLVMMul => (scaled(instruction.operand(1).as_i64()?), LLVMMul),
        LLVMShl => (scaled(1i64.checked_shl(instruction.operand(1).as_u64()?.try_into().ok()?)?), LLVMShl),
        LLVMIntToPtr if instruction.operand(0).ty() != Type::i64() => return None,
        opcode @ (LLVMTrunc | LLVMPtrToInt | LLVMIntToPtr | LLVMAddrSpaceCast | LLVMFreeze) => (left.clone(), opcode),
        _ => return None,
    };
    form.guarded_cost += u32::from(form.is_guarded());
    Some((form, Rule::Linear(opcode)))
}

/// Where the offsets fit in the bases' zero bits, no carry links the two, and bitwise operations treat them apart.
fn rebased(opcode: Opcode, operands: &[Form], bits: u32) -> Option<(Form, Rule)> {
    let (form, other) = (&operands[0], operands.get(1));
    if form.is_guarded() || other.is_some_and(|other| !other.is_constant() || !other.is_uniform()) {
        return None;
    }
    let constant = other.map_or(0, |other| other.offsets[0]);
    let zeros = form.zeros.min(bits - 1).min(62);
    let low_bits = (1 << zeros) - 1;
    if opcode == LLVMAnd && constant & !low_bits == 0 {
        return Some((
            Form { span: form.offsets.len() as u32, ..form.map(64, |offset| offset & constant) },
            Rule::Constant,
        ));
    }
    let (low, high) = form.bounds();
    let shift = low & !low_bits;
    if high & !low_bits != shift {
        return None;
    }
    let (zeros, for_offsets, for_bases) = match opcode {
        LLVMAnd | LLVMOr | LLVMXor => (zeros, constant & low_bits, constant & !low_bits),
        LLVMLShr | LLVMAShr if (0..bits.into()).contains(&constant) => {
            (zeros.saturating_sub(constant as u32), constant, constant)
        }
        LLVMZExt | LLVMSExt => (zeros, 0, 0),
        _ => return None,
    };
    let offset = |offset: i64| {
        evaluate(opcode, offset & low_bits, for_offsets, bits).expect("the operation is one of the above")
    };
    Some((form.map(zeros, offset), Rule::Rebased { shift, constant: for_bases }))
}

fn guarded(opcode: Opcode, form: &Form, bits: u32) -> Option<(Form, Rule)> {
    let (low, high) = form.bounds();
    let range = high.abs_diff(low);
    (matches!(opcode, LLVMZExt | LLVMSExt) && range < 1 << (bits - 1)).then(|| {
        (
            Form { guarded_cost: form.guarded_cost + 1, ..form.map(0, |offset| offset - low) },
            Rule::Guarded { shift: low, range },
        )
    })
}
