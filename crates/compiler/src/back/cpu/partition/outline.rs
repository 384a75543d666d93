//! Makes a function of each part, and the calls that lead from one part to the next.
//!
//! An *entry* is a block to which another part, or the caller, branches. A part reads and writes slots in place, so it
//! touches only what it runs. The caller keeps its variables in registers, and copies them around its calls.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{cuts::Home, liveness};
use crate::ir::{AttributeSite, Block, Builder, Layout, Module, Opcode, Type, Value};

const SLOTS_ALIGN: u32 = 64;

/// The function has no phi, and only its last block returns.
pub fn run(module: &Module, function: Value, cuts: &HashMap<Block, Home>, name: &str) {
    let blocks = function.blocks();
    let [first, body @ .., last] = &blocks[..] else { unreachable!("the return has a block of its own") };
    let stretches = body.chunk_by(|_, next| !cuts.contains_key(next));
    let (parts, kept): (Vec<_>, Vec<_>) = stretches.partition(|stretch| cuts.get(&stretch[0]) == Some(&Home::Part));
    let caller = [&[*first][..], &kept.concat(), &[*last]].concat();
    let part_of: HashMap<_, _> =
        parts.iter().zip(0..).flat_map(|(part, at)| part.iter().map(move |&block| (block, at))).collect();
    let is_entry = |block: &Block| block.predecessors().iter().any(|source| part_of.get(source) != part_of.get(block));
    let entries: Vec<_> = blocks.iter().copied().filter(is_entry).collect();

    let variables: Vec<_> = first.instructions().into_iter().filter(|&it| liveness::is_variable(it)).collect();
    let live_in = liveness::live_in(function, &variables, &entries);
    let (offsets, bytes) = lay_out(module.layout(), entries.iter().flat_map(|entry| &live_in[entry]));
    let slot_bytes = bytes.max(1);
    let outliner = Outliner {
        module,
        function,
        slots: Builder::at_start(*first).alloca(Type::i8().array(slot_bytes)).set_align(SLOTS_ALIGN),
        slot_bytes,
        offsets,
        variables: variables.into_iter().collect(),
        numbers: entries.iter().copied().zip(0..).collect(),
        jumps: entries.iter().map(|_| function.append_block("jump")).collect(),
    };
    for (part, index) in parts.into_iter().zip(1..) {
        outliner.outline(part, &format!("{name}.part.{index}"));
    }
    outliner.connect_caller(&caller, &live_in);
}

/// The offset of each variable's slot, and the size of all.
fn lay_out<'a>(layout: Layout, variables: impl Iterator<Item = &'a Value>) -> (HashMap<Value, u64>, u64) {
    let (mut offsets, mut bytes) = (HashMap::new(), 0u64);
    for &variable in variables {
        offsets.entry(variable).or_insert_with(|| {
            let offset = bytes.next_multiple_of(slot_align(layout, variable).into());
            bytes = offset + layout.size(variable.allocated_type());
            offset
        });
    }
    (offsets, bytes)
}

fn slot_align(layout: Layout, variable: Value) -> u32 {
    layout.align(variable.allocated_type()).min(SLOTS_ALIGN)
}

struct Outliner<'a> {
    module: &'a Module,
    /// The function that is split, and becomes the caller.
    function: Value,
    slots: Value,
    slot_bytes: u64,
    offsets: HashMap<Value, u64>,
    variables: HashSet<Value>,
    /// Each entry's number.
    numbers: HashMap<Block, usize>,
    /// By that number, the caller's block that leads to the entry, once all live variables are in their slots.
    jumps: Vec<Block>,
}

impl Outliner<'_> {
    fn outline(&self, blocks: &[Block], name: &str) {
        let instructions: Vec<_> = blocks.iter().flat_map(|block| block.instructions()).collect();
        let mut seen = HashSet::new();
        let outer = instructions.iter().flat_map(|instruction| instruction.operands());
        let outer = outer.filter(|&value| (value.is_parameter() || value.is(Opcode::LLVMAlloca)) && seen.insert(value));
        let (variables, inputs): (Vec<_>, Vec<_>) = outer.partition(|value| self.variables.contains(value));

        let part = self.declare(name, &inputs);
        let builder = Builder::at_end(part.append_block("start"));
        let locals = variables.into_iter().filter(|variable| !self.offsets.contains_key(variable));
        let locals = locals.map(|variable| (variable, builder.alloca(variable.allocated_type())));
        let own: HashMap<_, _> = locals.chain(inputs.iter().copied().zip(part.parameters().split_off(2))).collect();
        blocks.iter().for_each(|block| block.move_to(part));
        for instruction in instructions {
            for (index, operand) in instruction.operands().into_iter().enumerate() {
                if let Some(&own) = own.get(&operand) {
                    instruction.set_operand(index, own);
                } else if self.offsets.contains_key(&operand) {
                    let (slot, align) = self.slot(&Builder::before(instruction), part.parameter(1), operand);
                    instruction.set_align(align).set_operand(index, slot);
                }
            }
        }
        let entries: Vec<_> = blocks.iter().filter_map(|block| Some((*self.numbers.get(block)?, *block))).collect();
        switch(&builder, part.parameter(0), entries.iter().copied());
        let exits = self.redirect_exits(blocks, |exit, _, number| _ = exit.ret(Some(Value::i32(number as u32))));

        let call = self.function.append_block("call");
        entries.iter().for_each(|&(number, _)| _ = Builder::at_end(self.jumps[number]).branch(call));
        builder.move_to_end(call);
        let incoming: Vec<_> =
            entries.iter().map(|&(number, _)| (Value::i32(number as u32), self.jumps[number])).collect();
        let arguments = [vec![builder.phi(Type::i32(), &incoming), self.slots], inputs].concat();
        switch(&builder, builder.call(part, &arguments), exits.into_iter().map(|number| (number, self.jumps[number])));
    }

    /// A part takes an entry's number, the slots, and what it uses of the caller's parameters and buffers.
    fn declare(&self, name: &str, inputs: &[Value]) -> Value {
        let types = [Type::i32(), self.slots.ty()].into_iter().chain(inputs.iter().map(|input| input.ty()));
        let part = self.module.add_function(name, Type::function(Type::i32(), &types.collect::<Vec<_>>(), false));
        part.add_attribute(AttributeSite::Parameter(1), "noalias", 0);
        part.add_attribute(AttributeSite::Parameter(1), "dereferenceable", self.slot_bytes);
        part.add_attribute(AttributeSite::Parameter(1), "align", SLOTS_ALIGN.into());
        for (outer, parameter) in self.function.parameters().iter().enumerate() {
            if let Some(index) = inputs.iter().position(|input| input == parameter) {
                part.copy_attributes(
                    AttributeSite::Parameter(2 + index),
                    self.function,
                    AttributeSite::Parameter(outer),
                );
            }
        }
        part.make_internal().with_attributes(&["noinline"])
    }

    /// Makes the caller store its live variables on the way to a part, and load them on the way back.
    fn connect_caller(&self, blocks: &[Block], live_in: &HashMap<Block, Vec<Value>>) {
        let instructions = || blocks.iter().flat_map(|block| block.instructions());
        let used: HashSet<_> = instructions().flat_map(Value::operands).collect();
        let written: HashSet<_> =
            instructions().filter(|it| it.is(Opcode::LLVMStore)).map(|it| it.operand(1)).collect();
        self.redirect_exits(blocks, |exit, entry, number| {
            for &variable in live_in[&entry].iter().filter(|it| written.contains(it)) {
                let (slot, align) = self.slot(exit, self.slots, variable);
                exit.store(exit.load(variable.allocated_type(), variable), slot).set_align(align);
            }
            exit.branch(self.jumps[number]);
        });
        for (entry, &number) in blocks.iter().filter_map(|block| Some((block, self.numbers.get(block)?))) {
            let builder = Builder::at_end(self.jumps[number]);
            for &variable in live_in[entry].iter().filter(|it| used.contains(it)) {
                let (slot, align) = self.slot(&builder, self.slots, variable);
                builder.store(builder.load(variable.allocated_type(), slot).set_align(align), variable);
            }
            builder.branch(*entry);
        }
    }

    /// Sends each branch that leaves `blocks` to a new block, which `fill` completes for the entry and its number. Gives
    /// those numbers.
    fn redirect_exits(&self, blocks: &[Block], fill: impl Fn(&Builder, Block, usize)) -> Vec<usize> {
        let (inside, mut exits) = (blocks.iter().collect::<HashSet<_>>(), BTreeMap::new());
        for terminator in blocks.iter().filter_map(|block| block.terminator()) {
            for (index, entry) in terminator.successors().into_iter().enumerate().filter(|it| !inside.contains(&it.1)) {
                let exit = exits.entry(self.numbers[&entry]).or_insert_with_key(|&number| {
                    let exit = blocks[0].function().append_block("exit");
                    fill(&Builder::at_end(exit), entry, number);
                    exit
                });
                terminator.set_successor(index, *exit);
            }
        }
        exits.into_keys().collect()
    }

    /// The address of a variable's slot, and its alignment.
    fn slot(&self, builder: &Builder, slots: Value, variable: Value) -> (Value, u32) {
        (builder.offset(slots, Value::i64(self.offsets[&variable])), slot_align(self.module.layout(), variable))
    }
}

/// Goes to the block that has this number, as one must.
fn switch(builder: &Builder, number: Value, cases: impl Iterator<Item = (usize, Block)>) {
    let cases: Vec<_> = cases.map(|(number, block)| (Value::i32(number as u32), block)).collect();
    let never = builder.block().append_after("never");
    Builder::at_end(never).unreachable();
    builder.switch(number, never, &cases);
}
