//! Recognises the sequences with which AMD's compiler divides. They give the correctly rounded quotient.

use self::Term::*;
use crate::ir::{Opcode::*, Type, Value};

enum Term {
    Numerator,
    Denominator,
    One,
    Minus(&'static Term),
    /// A function of the library, by its name without the type.
    Step(&'static str, &'static [Term]),
    /// Whether an active lane's operands were scaled apart.
    Skew,
}

const BELOW: Term = Step("v_div_scale", &[Denominator, Denominator, Numerator]);
const ABOVE: Term = Step("v_div_scale", &[Numerator, Denominator, Numerator]);

const INVERSE_0: Term = Step("v_rcp", &[BELOW]);
const INVERSE_1: Term = Step("v_fma", &[Step("v_fma", &[Minus(&BELOW), INVERSE_0, One]), INVERSE_0, INVERSE_0]);
const INVERSE_2: Term = Step("v_fma", &[Step("v_fma", &[Minus(&BELOW), INVERSE_1, One]), INVERSE_1, INVERSE_1]);

const GUESS: Term = Step("v_mul", &[ABOVE, INVERSE_1]);
const BETTER: Term = Step("v_fma", &[Step("v_fma", &[Minus(&BELOW), GUESS, ABOVE]), INVERSE_1, GUESS]);
const FLOAT: Term = Step("v_div_fmas", &[Step("v_fma", &[Minus(&BELOW), BETTER, ABOVE]), INVERSE_1, BETTER, Skew]);

const CLOSE: Term = Step("v_mul", &[ABOVE, INVERSE_2]);
const DOUBLE: Term = Step("v_div_fmas", &[Step("v_fma", &[Minus(&BELOW), CLOSE, ABOVE]), INVERSE_2, CLOSE, Skew]);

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
        self.fits(unflushed(self.quotient), sequence)
    }

    fn fits(&self, value: Value, term: &Term) -> bool {
        // The scaled operands and the first inverse are never subnormal. The other steps must keep such numbers.
        let value = if matches!(term, Step("v_div_scale" | "v_rcp", _)) { unflushed(value) } else { bare(value) };
        match term {
            Numerator => is_same(value, self.numerator, 0),
            Denominator => is_same(value, self.denominator, 0),
            One => value == self.numerator.ty().const_float(1.0),
            Minus(term) => value.is(LLVMFNeg) && self.fits(value.operand(0), term),
            Skew => {
                value.is(LLVMSelect)
                    && [value.operand(0), value.operand(2)] == [self.active, Value::bool(false)]
                    && self.fits(value.operand(1), &Step("is_skewed", &[Denominator, Numerator]))
            }
            Step(name, terms) => {
                let name = format!("__hipze_amd_{name}_f{}", self.numerator.ty().bits());
                if value.called_function().is_none_or(|function| function.name() != name) {
                    return false;
                }
                let (mut arguments, is_product) = (value.arguments(), name.contains("_fma") || name.contains("_mul"));
                let all_fit = |arguments: &[Value]| arguments.iter().zip(*terms).all(|(&it, term)| self.fits(it, term));
                all_fit(&arguments)
                    || is_product && {
                        arguments.swap(0, 1);
                        all_fit(&arguments)
                    }
            }
        }
    }
}

fn bare(value: Value) -> Value {
    if value.is(LLVMBitCast) { bare(value.operand(0)) } else { value }
}

/// Looks through the choice between a number and a zero of its sign, which stands for the flushing of subnormals.
fn unflushed(value: Value) -> Value {
    let value = bare(value);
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
    let (left, right) = (bare(left), bare(right));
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
