//! Recognises the sequences with which AMD's compiler divides. They give the correctly rounded quotient.
//!
//! Both operands are scaled away from the ends of the range. Newton steps refine the denominator's approximate inverse,
//! and then the quotient. The constants below are those expressions as trees, which the fix-up's operand must match.

use self::{Function::*, Term::*};
use crate::{
    front::amd::library,
    ir::{Opcode::*, Type, Value},
};

enum Term {
    Numerator,
    Denominator,
    One,
    Minus(&'static Term),
    Step(Function, &'static [Term]),
    /// Whether an active lane's operands were scaled apart.
    Skew,
}

/// A function of the device library, for the division's type.
#[derive(Clone, Copy)]
enum Function {
    Scale,
    IsSkewed,
    Reciprocal,
    Multiply,
    Fma,
    LastFma,
}

impl Function {
    fn symbol(self, ty: Type) -> String {
        let name = match self {
            Scale => "v_div_scale",
            IsSkewed => "is_skewed",
            Reciprocal => "v_rcp",
            Multiply => "v_mul",
            Fma => "v_fma",
            LastFma => "v_div_fmas",
        };
        library::symbol(&format!("{name}_f{}", ty.bits()))
    }
}

const SCALED_DENOMINATOR: Term = Step(Scale, &[Denominator, Denominator, Numerator]);
const SCALED_NUMERATOR: Term = Step(Scale, &[Numerator, Denominator, Numerator]);

const INVERSE_0: Term = Step(Reciprocal, &[SCALED_DENOMINATOR]);
const INVERSE_1: Term = Step(Fma, &[Step(Fma, &[Minus(&SCALED_DENOMINATOR), INVERSE_0, One]), INVERSE_0, INVERSE_0]);
const INVERSE_2: Term = Step(Fma, &[Step(Fma, &[Minus(&SCALED_DENOMINATOR), INVERSE_1, One]), INVERSE_1, INVERSE_1]);

const FLOAT_QUOTIENT_0: Term = Step(Multiply, &[SCALED_NUMERATOR, INVERSE_1]);
const FLOAT_QUOTIENT_1: Term = Step(
    Fma,
    &[Step(Fma, &[Minus(&SCALED_DENOMINATOR), FLOAT_QUOTIENT_0, SCALED_NUMERATOR]), INVERSE_1, FLOAT_QUOTIENT_0],
);
const FLOAT: Term = Step(
    LastFma,
    &[Step(Fma, &[Minus(&SCALED_DENOMINATOR), FLOAT_QUOTIENT_1, SCALED_NUMERATOR]), INVERSE_1, FLOAT_QUOTIENT_1, Skew],
);

const DOUBLE_QUOTIENT: Term = Step(Multiply, &[SCALED_NUMERATOR, INVERSE_2]);
const DOUBLE: Term = Step(
    LastFma,
    &[Step(Fma, &[Minus(&SCALED_DENOMINATOR), DOUBLE_QUOTIENT, SCALED_NUMERATOR]), INVERSE_2, DOUBLE_QUOTIENT, Skew],
);

/// The operands of a fix-up, and the bit of EXEC there.
pub struct Division {
    pub quotient: Value,
    pub denominator: Value,
    pub numerator: Value,
    pub active: Value,
}

impl Division {
    pub fn is_whole(&self) -> bool {
        let sequence = if self.numerator.ty() == Type::f32() { &FLOAT } else { &DOUBLE };
        self.matches(unflushed(self.quotient), sequence)
    }

    fn matches(&self, value: Value, term: &Term) -> bool {
        // The scaled operands and the first inverse are never subnormal. The other steps must keep such numbers.
        let value = if matches!(term, Step(Scale | Reciprocal, _)) { unflushed(value) } else { without_casts(value) };
        match term {
            Numerator => is_same(value, self.numerator, 0),
            Denominator => is_same(value, self.denominator, 0),
            One => value == self.numerator.ty().const_float(1.0),
            Minus(term) => value.is(LLVMFNeg) && self.matches(value.operand(0), term),
            Skew => {
                value.is(LLVMSelect)
                    && [value.operand(0), value.operand(2)] == [self.active, Value::bool(false)]
                    && self.matches(value.operand(1), &Step(IsSkewed, &[Denominator, Numerator]))
            }
            Step(function, terms) => {
                if value.called_function().is_none_or(|callee| callee.name() != function.symbol(self.numerator.ty())) {
                    return false;
                }
                let (mut arguments, is_product) = (value.arguments(), matches!(function, Multiply | Fma | LastFma));
                let all_match =
                    |arguments: &[Value]| arguments.iter().zip(*terms).all(|(&it, term)| self.matches(it, term));
                all_match(&arguments)
                    || is_product && {
                        arguments.swap(0, 1);
                        all_match(&arguments)
                    }
            }
        }
    }
}

fn without_casts(value: Value) -> Value {
    if value.is(LLVMBitCast) { without_casts(value.operand(0)) } else { value }
}

/// Looks through the choice between a number and a zero of its sign, which stands for the flushing of subnormals.
fn unflushed(value: Value) -> Value {
    let value = without_casts(value);
    let is_zero_of = |zero: Value, number| {
        zero.called_function().is_some_and(|function| function.name().starts_with("llvm.copysign"))
            && zero.operand(1) == number
    };
    if value.is(LLVMSelect) && is_zero_of(value.operand(2), value.operand(1)) {
        unflushed(value.operand(1))
    } else {
        value
    }
}

/// Each reading of an operand has instructions of its own for its halves, its modifiers and its flushing.
fn is_same(left: Value, right: Value, depth: u32) -> bool {
    let (left, right) = (without_casts(left), without_casts(right));
    let is_pure = || match left.opcode() {
        Some(LLVMFNeg | LLVMOr | LLVMShl | LLVMZExt | LLVMSelect) => true,
        Some(LLVMFCmp) => left.real_predicate() == right.real_predicate(),
        Some(LLVMCall) => ["llvm.fabs", "llvm.copysign"].iter().any(|name| left.callee().name().starts_with(name)),
        _ => false,
    };
    let have_same_operands =
        || left.operands().into_iter().zip(right.operands()).all(|(a, b)| is_same(a, b, depth + 1));
    left == right
        || depth < 8 && left.opcode() == right.opcode() && left.ty() == right.ty() && is_pure() && have_same_operands()
}
