//! Operations across lanes, and instructions that run one lane at a time.

use super::{Widener, leaves, leaves::pick};
use crate::{
    back::cpu::scalar_forms::unlocked_atomic,
    ir::{AtomicOp::*, Builder, Opcode, Type, Value},
    primitive::Primitive,
};

/// Emits a loop over the set bits of a mask that has some. `body` gets the lane as an `i64`.
pub fn for_each_lane(builder: &Builder, mask: Value, body: impl FnOnce(Value)) {
    let before = builder.block();
    let [after, round] = ["lanes.done", "lanes"].map(|name| before.append_after(name));
    // The mask may come from another region, and so must not be an operand of the phi itself.
    let mask = builder.freeze(mask);
    builder.branch(round);
    builder.move_to_end(round);
    let left = builder.phi(mask.ty(), &[(mask, before)]);
    body(builder.zext(builder.apply("llvm.cttz", &[left, Value::bool(true)]), Type::i64()));
    let rest = builder.and(left, builder.sub(left, mask.ty().const_int(1)));
    left.add_incoming(rest, builder.block());
    builder.branch_if(builder.is_zero(rest), after, round);
    builder.move_to_end(after);
}

/// The type that holds a leaf in memory, where odd widths would be packed.
pub fn stored(leaf: Type) -> Type {
    if leaf.is_int() { Type::int(leaf.bits().next_power_of_two().max(8)) } else { leaf }
}

impl Widener<'_> {
    pub(super) fn collective(&self, call: Value) -> Value {
        let (builder, value) = (&self.builder, call.operand(0));
        match Primitive::of(call) {
            Some(Primitive::Ballot) => builder.zext(self.ballot(value), Type::i32()),
            Some(Primitive::Shuffle) => {
                builder.extract_element(self.offered(value), self.in_range(self.uniform(call.operand(1))))
            }
            _ if self.divergence.is_uniform(value) => self.uniform(value),
            _ => {
                builder.extract_element(self.vector(value), builder.apply("llvm.cttz", &[self.mask, Value::bool(true)]))
            }
        }
    }

    pub(super) fn shuffle(&mut self, call: Value) -> Value {
        let (values, sources) = (self.offered(call.operand(0)), self.in_range(self.vector(call.operand(1))));
        let known = |lane| Some(sources.const_member(lane)?.as_u64()? as u32);
        if let Some(lanes) =
            sources.is_constant().then(|| (0..self.width as usize).map(known).collect::<Option<Vec<_>>>()).flatten()
        {
            return pick(&self.builder, values, lanes);
        }
        let (table, indices) = (self.park(0, values), self.park(1, sources));
        let (builder, word) = (&self.builder, Type::i32());
        let element = |array, index| builder.load(word, builder.gep(word, array, &[builder.zext(index, Type::i64())]));
        builder.compose(
            values.ty(),
            &(0..self.width).map(|lane| element(table, element(indices, Value::i32(lane)))).collect::<Vec<_>>(),
        )
    }

    /// As on AMD, a lane that is not active gives zero.
    fn offered(&self, value: Value) -> Value {
        let vector = self.builder.freeze(self.vector(value));
        self.builder.select(self.bits(self.mask), vector, vector.ty().zero())
    }

    fn in_range(&self, lane: Value) -> Value {
        let lane = if lane.is_constant() && !lane.is_undef() { lane } else { self.builder.freeze(lane) };
        self.builder.and(lane, lane.ty().const_int((self.width - 1).into()))
    }

    /// One atomic for all lanes, where they have the same address and none needs the old value.
    pub(super) fn combined_atomic(&self, atomic: Value) -> Option<Vec<Value>> {
        if !atomic.is(Opcode::LLVMAtomicRMW) || atomic.is_used() || !self.divergence.is_uniform(atomic.operand(0)) {
            return None;
        }
        let (builder, ty) = (&self.builder, atomic.ty().vector(self.width));
        let sign = 1 << (atomic.ty().bits().clamp(1, 64) - 1);
        let (reduction, neutral) = match atomic.atomic_op() {
            LLVMAtomicRMWBinOpAdd | LLVMAtomicRMWBinOpSub => ("add", 0),
            LLVMAtomicRMWBinOpOr => ("or", 0),
            LLVMAtomicRMWBinOpXor => ("xor", 0),
            LLVMAtomicRMWBinOpAnd => ("and", u64::MAX),
            LLVMAtomicRMWBinOpUMax => ("umax", 0),
            LLVMAtomicRMWBinOpUMin => ("umin", u64::MAX),
            LLVMAtomicRMWBinOpMax => ("smax", sign),
            LLVMAtomicRMWBinOpMin => ("smin", !sign),
            _ => return None,
        };
        let active = builder.select(self.bits(self.mask), self.vector(atomic.operand(1)), ty.const_int(neutral));
        self.once(
            atomic,
            &[self.uniform(atomic.operand(0)), builder.apply(&format!("llvm.vector.reduce.{reduction}"), &[active])],
        );
        Some(Vec::new())
    }

    fn once(&self, instruction: Value, operands: &[Value]) -> Value {
        unlocked_atomic(&self.builder, instruction, operands).unwrap_or_else(|| self.copy_with(instruction, operands))
    }

    /// Runs the scalar instruction for each active lane, lowest first.
    pub(super) fn lane_by_lane(&mut self, instruction: Value) -> Vec<Value> {
        let operands = instruction.operands();
        let varying = operands.iter().filter(|&&operand| !self.divergence.is_uniform(operand));
        let vectors: Vec<_> = varying.flat_map(|&operand| self.leaves(operand)).collect();
        let inputs: Vec<_> = vectors
            .iter()
            .enumerate()
            .map(|(index, &vector)| (self.park(index, vector), vector.ty().element()))
            .collect();
        let results = leaves::types(instruction.ty()).into_iter().enumerate();
        let outputs: Vec<_> = results.map(|(index, leaf)| (self.scratch(inputs.len() + index), leaf)).collect();
        let builder = &self.builder;
        for_each_lane(builder, self.mask, |lane| {
            let place = |buffer, leaf| builder.gep(stored(leaf), buffer, &[lane]);
            let mut scalars = inputs
                .iter()
                .map(|&(buffer, leaf)| builder.trunc(builder.load(stored(leaf), place(buffer, leaf)), leaf));
            let in_lane = |&operand: &Value| match self.divergence.is_uniform(operand) {
                true => self.uniform(operand),
                false => leaves::join(builder, operand.ty(), &mut scalars),
            };
            let result = self.once(instruction, &operands.iter().map(in_lane).collect::<Vec<_>>());
            for (scalar, &(buffer, leaf)) in leaves::split(builder, result).into_iter().zip(&outputs) {
                builder.store(builder.zext(scalar, stored(leaf)), place(buffer, leaf));
            }
        });
        outputs.into_iter().map(|(buffer, leaf)| self.unpark(buffer, leaf)).collect()
    }

    /// A stack buffer that holds any vector.
    pub(super) fn scratch(&mut self, index: usize) -> Value {
        while self.scratch.len() <= index {
            self.scratch.push(self.builder.alloca(Type::int(128).array(self.width.into())).set_align(64));
        }
        self.scratch[index]
    }

    /// Stores a vector in a scratch buffer, and gives the buffer.
    pub(super) fn park(&mut self, index: usize, vector: Value) -> Value {
        let buffer = self.scratch(index);
        self.builder
            .store(self.builder.zext(vector, stored(vector.ty().element()).vector(self.width)), buffer)
            .set_align(64);
        buffer
    }

    pub(super) fn unpark(&self, buffer: Value, leaf: Type) -> Value {
        self.builder
            .trunc(self.builder.load(stored(leaf).vector(self.width), buffer).set_align(64), leaf.vector(self.width))
    }
}
