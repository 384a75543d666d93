//! Makes a function of each part, and the calls that lead from one part to the next.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::liveness;
use crate::ir::{AttributeSite, Block, Builder, Layout, Module, Opcode, Type, Value};

const SLOTS_ALIGN: u32 = 64;

/// `starts` has the first block of each part but the first. The function has no phi, and only its last block returns.
pub fn run(module: &Module, function: Value, starts: &[Block], name: &str) {
    let blocks = function.blocks();
    let [first, body @ .., last] = &blocks[..] else { unreachable!("the return has a block of its own") };
    let starts: HashSet<_> = starts.iter().collect();
    let (caller, parts) = ([*first, *last], body.chunk_by(|_, next| !starts.contains(next)));
    let numbered = parts.clone().chain([&caller[..]]).zip(0..);
    let part_of: HashMap<_, _> = numbered.flat_map(|(part, at)| part.iter().map(move |&block| (block, at))).collect();
    let is_entry = |block: &Block| block.predecessors().iter().any(|source| part_of[source] != part_of[block]);
    let entries: Vec<_> = blocks.iter().copied().filter(is_entry).collect();

    let variables: Vec<_> = first.instructions().into_iter().filter(|&it| liveness::is_variable(it)).collect();
    let live_in = liveness::live_in(function, &variables, &entries);
    let (offsets, bytes) = lay_out(module.layout(), entries.iter().flat_map(|entry| &live_in[entry]));
    let outliner = Outliner {
        module,
        function,
        slots: Builder::at_start(*first).alloca(Type::i8().array(bytes)).set_align(SLOTS_ALIGN),
        offsets,
        variables: variables.into_iter().collect(),
        live_in,
        numbers: entries.iter().copied().zip(0..).collect(),
        ways: entries.iter().map(|_| function.append_block("go")).collect(),
    };
    for (part, index) in parts.zip(1..) {
        outliner.outline(part, &format!("{name}.part.{index}"));
    }
    let Ends { starts, exits } = outliner.add_ends(&caller, outliner.slots, &HashMap::new());
    starts.into_iter().for_each(|(number, start)| _ = Builder::at_end(outliner.ways[number]).branch(start));
    exits.into_iter().for_each(|(number, exit)| _ = Builder::at_end(exit).branch(outliner.ways[number]));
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

/// An *entry* is a block to which another part branches.
struct Outliner<'a> {
    module: &'a Module,
    /// The function that is split, and calls the parts.
    function: Value,
    slots: Value,
    offsets: HashMap<Value, u64>,
    variables: HashSet<Value>,
    /// The variables that are live at each entry.
    live_in: HashMap<Block, Vec<Value>>,
    numbers: HashMap<Block, usize>,
    /// For each entry, the caller's block that goes there.
    ways: Vec<Block>,
}

/// The blocks through which a part is entered and left, by the entry's number. An exit has no terminator yet.
struct Ends {
    starts: BTreeMap<usize, Block>,
    exits: BTreeMap<usize, Block>,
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
        let copies = variables.into_iter().map(|variable| (variable, builder.alloca(variable.allocated_type())));
        let own: HashMap<_, _> = copies.chain(inputs.iter().copied().zip(part.parameters().split_off(2))).collect();
        blocks.iter().for_each(|block| block.move_to(part));
        let Ends { starts, exits } = self.add_ends(blocks, part.parameter(1), &own);
        for instruction in instructions {
            for (index, operand) in instruction.operands().iter().enumerate() {
                own.get(operand).inspect(|&&own| instruction.set_operand(index, own));
            }
        }
        switch(&builder, part.parameter(0), starts.iter().map(|(&number, &start)| (number, start)));
        exits.iter().for_each(|(&number, &exit)| _ = Builder::at_end(exit).ret(Some(Value::i32(number as u32))));

        let call = self.function.append_block("call");
        starts.keys().for_each(|&number| _ = Builder::at_end(self.ways[number]).branch(call));
        builder.move_to_end(call);
        let incoming: Vec<_> = starts.keys().map(|&number| (Value::i32(number as u32), self.ways[number])).collect();
        let arguments = [vec![builder.phi(Type::i32(), &incoming), self.slots], inputs].concat();
        switch(&builder, builder.call(part, &arguments), exits.keys().map(|&number| (number, self.ways[number])));
    }

    /// A part takes an entry's number, the slots, and what it uses of the caller's parameters and buffers.
    fn declare(&self, name: &str, inputs: &[Value]) -> Value {
        let types = [Type::i32(), self.slots.ty()].into_iter().chain(inputs.iter().map(|input| input.ty()));
        let part = self.module.add_function(name, Type::function(Type::i32(), &types.collect::<Vec<_>>(), false));
        part.add_attribute(AttributeSite::Parameter(1), "noalias", 0);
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

    /// Adds the blocks that load and store the part's live variables. `own` has its copies of those.
    fn add_ends(&self, blocks: &[Block], slots: Value, own: &HashMap<Value, Value>) -> Ends {
        let instructions = || blocks.iter().flat_map(|block| block.instructions());
        let used: HashSet<_> = instructions().flat_map(Value::operands).collect();
        let written: HashSet<_> =
            instructions().filter(|it| it.is(Opcode::LLVMStore)).map(|it| it.operand(1)).collect();
        let (part, layout) = (blocks[0].function(), self.module.layout());
        let transfer = |entry: Block, is_exit: bool| {
            let builder = Builder::at_end(part.append_block(if is_exit { "leave" } else { "enter" }));
            for variable in self.live_in[&entry].iter().filter(|it| if is_exit { &written } else { &used }.contains(it))
            {
                let (ty, align) = (variable.allocated_type(), slot_align(layout, *variable));
                let slot = builder.offset(slots, Value::i64(self.offsets[variable]));
                let own = *own.get(variable).unwrap_or(variable);
                if is_exit {
                    builder.store(builder.load(ty, own), slot).set_align(align);
                } else {
                    builder.store(builder.load(ty, slot).set_align(align), own);
                }
            }
            builder.block()
        };

        let inside: HashSet<_> = blocks.iter().collect();
        let mut ends = Ends { starts: BTreeMap::new(), exits: BTreeMap::new() };
        for &block in blocks {
            if let Some(&number) = self.numbers.get(&block) {
                let start = transfer(block, false);
                Builder::at_end(start).branch(block);
                ends.starts.insert(number, start);
            }
            let terminator = block.terminator().expect("the block is complete");
            for (index, target) in terminator.successors().into_iter().enumerate().filter(|it| !inside.contains(&it.1))
            {
                let exit = ends.exits.entry(self.numbers[&target]).or_insert_with(|| transfer(target, true));
                terminator.set_successor(index, *exit);
            }
        }
        ends
    }
}

/// Goes to the block that has this number, as one must.
fn switch(builder: &Builder, number: Value, cases: impl Iterator<Item = (usize, Block)>) {
    let cases: Vec<_> = cases.map(|(number, block)| (Value::i32(number as u32), block)).collect();
    let never = builder.block().append_after("never");
    Builder::at_end(never).unreachable();
    builder.switch(number, never, &cases);
}
