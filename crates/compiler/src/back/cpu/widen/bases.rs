//! Values that stay scalar.

use super::{Widener, leaves::concatenate};
use crate::{
    divergence::{Form, Rule},
    ir::{Opcode, Type, Value},
};

/// The run-time part of a [`Form`].
#[derive(Clone)]
pub struct Bases {
    /// One for each span.
    pub values: Vec<Value>,
    /// Whether a guarded form holds.
    pub guard: Option<Value>,
}

impl Bases {
    pub fn new(values: Vec<Value>) -> Self {
        Self { values, guard: None }
    }
}

impl Widener<'_> {
    pub(super) fn form(&self, value: Value) -> Form {
        self.divergence.shape(value).form().expect("the value has a form").clone()
    }

    /// The base that a lane's offset is added to.
    pub(super) fn base(&self, value: Value, lane: usize) -> Value {
        match self.bases.get(&value) {
            _ if self.form(value).is_constant() => value.ty().zero(),
            Some(bases) => bases.values[lane * bases.values.len() / self.width as usize],
            None => value,
        }
    }

    pub(super) fn guard(&self, value: Value) -> Option<Value> {
        self.bases.get(&value)?.guard
    }

    pub(super) fn plus(&self, base: Value, offset: i64) -> Value {
        match offset {
            0 => base,
            _ if base.ty().is_pointer() => self.builder.offset(base, Value::i64(offset as u64)),
            _ => self.builder.add(base, base.ty().const_int(offset as u64)),
        }
    }

    /// One lane of a value that has an unguarded form.
    pub(super) fn lane(&self, value: Value, lane: usize) -> Value {
        if value.is_constant() { value } else { self.plus(self.base(value, lane), self.form(value).offsets[lane]) }
    }

    pub(super) fn uniform(&self, value: Value) -> Value {
        self.lane(value, 0)
    }

    /// The bases that a phi with this span keeps for an incoming value.
    pub(super) fn phi_bases(&self, value: Value, span: u32) -> Vec<Value> {
        self.first_lanes(span).map(|lane| self.plus(self.base(value, lane), self.form(value).offsets[0])).collect()
    }

    pub(super) fn first_lanes(&self, span: u32) -> impl Iterator<Item = usize> + use<> {
        (0..self.width as usize).step_by(span as usize)
    }

    pub(super) fn compute_bases(&mut self, instruction: Value, rule: Rule) -> Bases {
        let (form, operands) = (self.form(instruction), instruction.operands());
        if instruction.is(Opcode::LLVMAlloca) {
            return Bases::new(vec![self.buffer(instruction)]);
        }
        let (builder, ty) = (&self.builder, instruction.ty());
        let opcode = instruction.opcode().expect("this is an instruction");
        let mut guards: Vec<_> = operands.iter().filter_map(|&operand| self.guard(operand)).collect();
        let base_at = |lane| match rule {
            Rule::PerLane => unreachable!("such an instruction has no bases"),
            Rule::Constant => ty.zero(),
            Rule::Collective => self.collective(instruction),
            Rule::PerSpan => {
                let copy = self.copy_with(
                    instruction,
                    &operands.iter().map(|&operand| self.lane(operand, lane)).collect::<Vec<_>>(),
                );
                if form.span == self.width { copy } else { builder.freeze(copy) }
            }
            Rule::Linear(opcode) => {
                let base = self.base(operands[0], lane);
                match opcode {
                    Opcode::LLVMAdd | Opcode::LLVMSub => builder.binary(opcode, base, self.base(operands[1], lane)),
                    Opcode::LLVMMul | Opcode::LLVMShl => builder.binary(opcode, base, operands[1]),
                    Opcode::LLVMGetElementPtr => builder.offset(base, self.base(operands[1], lane)),
                    Opcode::LLVMFreeze => builder.freeze(base),
                    _ => builder.cast(opcode, base, ty),
                }
            }
            Rule::Rebased { shift, constant } => {
                let base = self.plus(self.base(operands[0], lane), shift);
                if operands.len() == 1 {
                    builder.cast(opcode, base, ty)
                } else {
                    builder.binary(opcode, base, ty.const_int(constant as u64))
                }
            }
            Rule::Guarded { shift, range } => {
                let base = builder.freeze(self.plus(self.base(operands[0], lane), shift));
                let (narrow, signed) = (base.ty(), opcode == Opcode::LLVMSExt);
                let limit = narrow.const_int((u64::MAX >> (64 - narrow.bits() + u32::from(signed))) - range);
                guards.push(if signed { builder.sle(base, limit) } else { builder.ule(base, limit) });
                builder.cast(opcode, base, ty)
            }
        };
        let values = self.first_lanes(form.span).map(base_at).collect();
        Bases { values, guard: guards.into_iter().reduce(|all, guard| builder.and(all, guard)) }
    }

    /// The scalar instruction again, with other operands.
    pub(super) fn copy_with(&self, instruction: Value, operands: &[Value]) -> Value {
        let copy = instruction.duplicate();
        operands.iter().enumerate().for_each(|(index, &operand)| copy.set_operand(index, operand));
        self.builder.insert(copy)
    }

    /// All lanes of a value that has an unguarded form.
    pub(super) fn spread(&self, value: Value, form: &Form) -> Value {
        let (builder, ty) = (&self.builder, value.ty());
        let spans: Vec<_> =
            self.first_lanes(form.span).map(|lane| builder.splat(self.base(value, lane), form.span)).collect();
        let index = if ty.is_pointer() { Type::i64() } else { ty };
        let offsets: Vec<_> = form.offsets.iter().map(|&offset| index.const_int(offset as u64)).collect();
        let (bases, offsets) = (concatenate(&self.builder, &spans), index.vector(self.width).const_composite(&offsets));
        if ty.is_pointer() { builder.offset(bases, offsets) } else { builder.add(bases, offsets) }
    }
}
