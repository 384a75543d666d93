//! Turns the scalar function of one work-item into the vector function of a sub-group.
//!
//! A value with a [`Form`](crate::divergence::Form) stays scalar, as its bases. Any other becomes one vector for each
//! scalar inside its type, its *leaves*. The mask of active lanes is an integer. With `i` as the thread's index:
//!
//! ```text
//! p = data + 4 * i       p = data + 4 * first      one base, as lane l is 4 * l further on
//! x = load p             x = masked.load p, mask   32 floats
//! y = x * factor         y = x * splat(factor)
//! ```

mod bases;
mod compute;
mod conditions;
mod control;
mod gather;
mod in_order;
mod leaves;
mod memory;
mod sub_group;

use std::collections::HashMap;

use anyhow::{Context, Result};
use hipze_code_object::cpu_abi::GroupShape;

use self::{bases::Bases, control::VectorBlock};
use super::{
    Lanes,
    suspend::Suspension,
    variables::{self, SuspensionPoint},
};
use crate::{
    back::whole_accesses,
    divergence::{Divergence, Model, Rule},
    ir::{AttributeSite, Builder, DeviceSpace, Module, Opcode, Type, Value},
    primitive::Primitive,
};

/// The kernel for one sub-group. It takes the mask, the work-item's parameters, the point at which to go on, and
/// two buffers: one for values that outlive a suspension, one for private variables. It returns the next point.
pub struct SubGroup {
    pub function: Value,
    pub suspends: bool,
    pub spill_bytes: u64,
    pub private_bytes: u64,
}

/// Replaces all functions with their vector forms. Any but the root takes the mask and its parameters' leaves, and
/// returns a struct of its result's leaves.
pub fn run(module: &Module, root: Value, lanes: Lanes) -> Result<SubGroup> {
    let mut scalar = module.definitions();
    scalar.retain(|function| !function.has_string_attribute(super::inline::SCALAR));
    let wide: HashMap<_, _> =
        scalar.iter().map(|&function| (function, declare(module, function, lanes.width, function == root))).collect();
    let mut kernel = None;
    for &function in &scalar {
        let sub_group = Widener::new(module, &wide, function, lanes, function == root).run()?;
        kernel = kernel.or((function == root).then_some(sub_group));
    }
    scalar.into_iter().for_each(Value::erase);
    kernel.context("the kernel is gone")
}

fn declare(module: &Module, function: Value, width: u32, is_root: bool) -> Value {
    let (signature, pointer) = (function.value_type(), Type::pointer(DeviceSpace::GENERIC));
    let vectors = |ty| leaves::types(ty).into_iter().map(|leaf| leaf.vector(width));
    let mut parameters = vec![Type::int(width)];
    let result = if is_root {
        parameters.extend(signature.parameters().into_iter().chain([Type::i32(), pointer, pointer]));
        Type::i32()
    } else {
        parameters.extend(signature.parameters().into_iter().flat_map(vectors));
        Type::structure(&vectors(signature.result()).collect::<Vec<_>>(), false)
    };
    let wide = module
        .add_function(&format!("{}.wide", function.name()), Type::function(result, &parameters, false))
        .make_internal();
    if is_root {
        wide.add_attribute(AttributeSite::Parameter(parameters.len() - 2), "noalias", 0)
            .with_attributes(&["alwaysinline"]);
    }
    wide
}

struct Widener<'a> {
    module: &'a Module,
    callees: &'a HashMap<Value, Value>,
    divergence: Divergence,
    width: u32,
    register_bits: u32,
    has_mask_registers: bool,
    is_root: bool,
    function: Value,
    builder: Builder,
    /// The lanes that entered the function.
    entry_mask: Value,
    /// The lanes that run the current block.
    mask: Value,
    bases: HashMap<Value, Bases>,
    vectors: HashMap<Value, Vec<Value>>,
    /// The loads of whole arrays of vectors, by their first leaf.
    loaded: HashMap<Value, in_order::Loaded>,
    blocks: Vec<VectorBlock>,
    variables: Vec<Value>,
    suspensions: Vec<SuspensionPoint>,
    /// Counts the rounds of waiting loops since the last yield. It lives on through barriers, which they may hold.
    rounds: Value,
    /// Stack buffers of one vector each, free again after each instruction.
    scratch: Vec<Value>,
    private_bytes: u64,
}

impl<'a> Widener<'a> {
    fn new(module: &'a Module, callees: &'a HashMap<Value, Value>, scalar: Value, lanes: Lanes, is_root: bool) -> Self {
        let function = callees[&scalar];
        let builder = Builder::at_end(function.append_block("entry"));
        let is_full = is_root && matches!(lanes.shape, GroupShape::WholeRows | GroupShape::ShortRows(_));
        let entry_mask = if is_full { Type::int(lanes.width).all_ones() } else { function.parameter(0) };
        let (mut bases, mut vectors) = (HashMap::new(), HashMap::new());
        let mut passed = function.parameters().into_iter().skip(1);
        for parameter in scalar.parameters() {
            if is_root {
                bases.insert(parameter, Bases::new(passed.by_ref().take(1).collect()));
            } else {
                vectors.insert(parameter, passed.by_ref().take(leaves::types(parameter.ty()).len()).collect());
            }
        }
        let rounds = builder.alloca(Type::i32());
        builder.store(Value::i32(0), rounds);
        Self {
            module,
            callees,
            divergence: Divergence::new(scalar, lanes.width, Model::vector(is_root)),
            width: lanes.width,
            register_bits: lanes.register_bits,
            has_mask_registers: lanes.has_mask_registers,
            is_root,
            function,
            builder,
            entry_mask,
            mask: entry_mask,
            bases,
            vectors,
            loaded: HashMap::new(),
            blocks: Vec::new(),
            variables: vec![rounds],
            suspensions: Vec::new(),
            rounds,
            scratch: Vec::new(),
            private_bytes: 0,
        }
    }

    fn run(mut self) -> Result<SubGroup> {
        self.create_blocks();
        for block in 0..self.blocks.len() {
            self.enter(block);
            for instruction in self.divergence.cfg.blocks[block].instructions() {
                match instruction.opcode() {
                    Some(Opcode::LLVMPHI) => {}
                    Some(Opcode::LLVMBr | Opcode::LLVMRet) => self.leave(block, instruction),
                    _ => self
                        .instruction(instruction)
                        .with_context(|| format!("cannot run `{instruction}` on the CPU"))?,
                }
            }
        }
        variables::rematerialise(self.function, !self.suspensions.is_empty());
        variables::connect(self.function, &self.regions(), &mut self.variables);
        let mut spill_bytes = 0;
        if self.is_root {
            let [.., point, frame, _] = self.function.parameters()[..] else {
                unreachable!("the root has these parameters")
            };
            spill_bytes =
                variables::spill(self.function, self.module.layout(), &self.variables, &self.suspensions, frame);
            self.resume_at(point);
        }
        Ok(SubGroup {
            function: self.function,
            suspends: !self.suspensions.is_empty(),
            spill_bytes,
            private_bytes: self.private_bytes,
        })
    }

    fn instruction(&mut self, instruction: Value) -> Result<()> {
        if Suspension::of(instruction).is_some() {
            return Ok(());
        }
        let rule = self.divergence.rule(instruction);
        if rule != Rule::PerLane {
            let bases = self.compute_bases(instruction, rule);
            self.bases.insert(instruction, bases);
            return Ok(());
        }
        let callee = instruction.called_function().and_then(|callee| self.callees.get(&callee));
        let vectors = match (instruction.opcode(), callee) {
            _ if whole_accesses::must_stay_whole(instruction) => self.lane_by_lane(instruction),
            (Some(Opcode::LLVMLoad | Opcode::LLVMStore), _) if !instruction.is_atomic() => self.access(instruction),
            (_, Some(&callee)) => self.call(callee, instruction),
            _ if Primitive::Shuffle.is(instruction) => vec![self.shuffle(instruction)],
            _ => match self.combined_atomic(instruction).or_else(|| self.compute(instruction)) {
                Some(vectors) => vectors,
                None => self.lane_by_lane(instruction),
            },
        };
        self.vectors.insert(instruction, vectors);
        Ok(())
    }

    fn call(&self, callee: Value, call: Value) -> Vec<Value> {
        let arguments = call.arguments().into_iter().flat_map(|argument| self.leaves(argument));
        let result = self.builder.call(callee, &std::iter::once(self.mask).chain(arguments).collect::<Vec<_>>());
        (0..result.ty().member_count() as u32).map(|leaf| self.builder.extract(result, leaf)).collect()
    }

    /// A private buffer. The root's must outlive its suspensions.
    fn buffer(&mut self, alloca: Value) -> Value {
        if !self.is_root {
            return self.builder.alloca(alloca.allocated_type()).set_align(alloca.align());
        }
        let offset = self.private_bytes.next_multiple_of(alloca.align().into());
        self.private_bytes = offset + self.module.layout().size(alloca.allocated_type());
        self.builder.offset(*self.function.parameters().last().expect("the root has parameters"), Value::i64(offset))
    }
}
