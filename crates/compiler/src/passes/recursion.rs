//! Turns recursion into a loop over an explicit stack.
//!
//! The functions of a cycle move into one state machine. A state is the start of one of them, or the place after a call.
//! Arguments, results and the state to return to pass through a struct, the call record. What lives across a call is kept
//! in a frame. Each original function then just fills the call record and starts the machine.
//! `f(n) = n ? n * f(n - 1) : 1` becomes this:
//!
//! ```text
//! for (;;) switch (state) {
//!   case 1: frame->n = call.n; frame->back = call.back;
//!           if (frame->n) { call.n = frame->n - 1; call.back = 2; frame++; state = 1; }
//!           else { call.result = 1; state = frame->back; frame--; } break;
//!   case 2: call.result *= frame->n; state = frame->back; frame--; break;
//!   default: return;
//! }
//! ```
//!
//! Where the functions have a warp operation or a barrier, lanes must meet again after a call that took some deeper than
//! others. Then each block is a state, and only the deepest lanes take a step: those at the earliest block.
//!
//! A stack's size is settled only when a kernel is cut out for a launch, which may add to it. So the optimiser sees the
//! largest stack there can be, and [`stack_bytes`] tells the passes that need more than a bound what it really has.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use hipze_code_object::convention::{Fault, MAX_EXTRA_STACK_BYTES};

use super::{Unit, library, primitives::call_library, walk};
use crate::{
    divergence,
    ir::{AttributeSite, Block, Builder, Cfg, FUNCTION_CONVENTION, Layout, Opcode, SpirSpace, Type, Value},
    primitive::{Primitive, fault},
};

const DEFAULT_STACK_BYTES: u64 = 8192;
/// Unless the source sets the size, the stack holds at least so many frames.
const MIN_FRAMES: u64 = 16;
/// The state that leaves the machine.
const DONE: u32 = 0;
/// The metadata that marks a stack's `alloca`.
const STACK: &str = "hipze.stack";

/// For a stack, its size before a launch adds [`extra_stack_bytes`] to it.
pub fn stack_bytes(slot: Value, layout: Layout) -> Option<u64> {
    slot.has_metadata(STACK).then(|| layout.size(slot.allocated_type()) - u64::from(MAX_EXTRA_STACK_BYTES))
}

pub fn extra_stack_bytes(builder: &Builder) -> Value {
    builder.shl(Primitive::ExtraStackWords.call(builder, &[]), Value::i32(2))
}

pub fn run(unit: &mut Unit) -> Result<()> {
    unit.run_llvm("function(unreachableblockelim),globaldce")?;
    let mut machines = Vec::new();
    for cycle in cycles(unit.module.definitions()) {
        let in_step = walk::reachable(cycle[0]).into_iter().flat_map(Value::instructions).any(joins_lanes);
        if in_step {
            cycle.iter().copied().try_for_each(divergence::normalize_function)?;
        }
        machines.push((Machine::gather(unit, &cycle), in_step));
    }
    let needs_library = machines.iter().any(|&(_, in_step)| in_step);
    for (machine, in_step) in machines {
        machine.function.run_passes("reg2mem")?;
        machine.finish(unit, in_step);
    }
    if needs_library { library::inline_new_calls(unit) } else { Ok(()) }
}

fn joins_lanes(instruction: Value) -> bool {
    Primitive::of(instruction).is_some_and(|it| it.is_warp_operation() || it == Primitive::Barrier)
}

/// The sets of functions that call each other.
pub fn cycles(functions: Vec<Value>) -> Vec<Vec<Value>> {
    let callees: HashMap<_, _> = functions.iter().map(|&function| (function, walk::callees(function))).collect();
    let below = |function: Value| {
        let (mut seen, mut work) = (HashSet::new(), vec![function]);
        while let Some(caller) = work.pop() {
            work.extend(callees[&caller].iter().filter(|&&callee| seen.insert(callee)));
        }
        seen
    };
    let mut recursive: Vec<_> = functions.iter().map(|&function| (function, below(function))).collect();
    recursive.retain(|(function, reached)| reached.contains(function));
    let mut cycles = Vec::new();
    while let Some((first, from_first)) = recursive.first().cloned() {
        let together =
            recursive.extract_if(.., |(other, reached)| from_first.contains(other) && reached.contains(&first));
        cycles.push(together.map(|(function, _)| function).collect());
    }
    cycles
}

/// One function's part of the call record.
struct Slots {
    start_state: u32,
    /// The field of the state to return to. The parameters follow it, and then the result.
    first: u32,
}

struct Machine {
    /// Takes the call record and the first state.
    function: Value,
    call_record: Type,
    /// Where each state but [`DONE`] goes on.
    states: Vec<Block>,
    /// The branches that stand for calls, each with the callee's state. For now they go to the place after the call.
    calls: Vec<(Value, u32)>,
    /// The stores of the state to return to, each followed by a placeholder for the jump.
    returns: Vec<Value>,
    state: Value,
}

impl Machine {
    fn gather(unit: &Unit, cycle: &[Value]) -> Self {
        let (mut fields, mut slots) = (Vec::new(), HashMap::new());
        for (start_state, &function) in (1..).zip(cycle) {
            slots.insert(function, Slots { start_state, first: fields.len() as u32 });
            fields.push(Type::i32());
            fields.extend(function.value_type().parameters());
            fields.extend(Some(function.value_type().result()).filter(|result| !result.is_void()));
        }
        let signature = Type::function(Type::void(), &[Type::pointer(SpirSpace::PRIVATE), Type::i32()], false);
        let function = unit.module.add_function(&format!("{}.machine", cycle[0].name()), signature).make_internal();
        function.set_convention(FUNCTION_CONVENTION).with_attributes(&["convergent", "nounwind"]);
        let builder = Builder::at_end(function.append_block(""));
        let mut machine = Self {
            function,
            call_record: Type::structure(&fields, false),
            states: cycle.iter().map(|member| member.entry()).collect(),
            calls: Vec::new(),
            returns: Vec::new(),
            state: builder.alloca(Type::i32()),
        };
        let starts: Vec<_> = (1..).map(Value::i32).zip(machine.states.iter().copied()).collect();
        builder.switch(function.parameter(1), starts[0].1, &starts[1..]);
        cycle.iter().for_each(|&member| machine.move_body(member, &slots));
        cycle.iter().for_each(|&member| machine.write_wrapper(member, &slots[&member]));
        machine
    }

    fn field(&self, builder: &Builder, call_record: Value, index: u32) -> Value {
        builder.gep(self.call_record, call_record, &[Value::i32(0), Value::i32(index)])
    }

    fn store_call(&self, builder: &Builder, call_record: Value, slots: &Slots, return_state: u32, arguments: &[Value]) {
        for (index, &value) in (slots.first..).zip([Value::i32(return_state)].iter().chain(arguments)) {
            builder.store(value, self.field(builder, call_record, index));
        }
    }

    fn result_field(&self, builder: &Builder, call_record: Value, function: Value, slots: &Slots) -> Value {
        self.field(builder, call_record, slots.first + 1 + function.parameters().len() as u32)
    }

    fn move_body(&mut self, member: Value, slots: &HashMap<Value, Slots>) {
        let (call_record, own) = (self.function.parameter(0), &slots[&member]);
        let (instructions, entry) = (member.instructions(), member.entry());
        self.function.take_body(member);
        let builder = Builder::at_start(entry);
        let return_state = builder.load(Type::i32(), self.field(&builder, call_record, own.first));
        for (index, parameter) in (own.first + 1..).zip(member.parameters()) {
            parameter.replace_uses(builder.load(parameter.ty(), self.field(&builder, call_record, index)));
        }
        for instruction in instructions {
            let builder = Builder::before(instruction);
            // Facts about one activation's pointers do not hold between activations.
            for kind in ["noalias", "alias.scope"] {
                instruction.clear_metadata(kind);
            }
            if instruction.is(Opcode::LLVMAlloca) {
                Builder::at_start(self.function.entry()).insert(instruction.unlink());
            } else if walk::intrinsic(instruction).is_some_and(|name| name.starts_with("llvm.lifetime")) {
                instruction.erase();
            } else if instruction.is(Opcode::LLVMRet) {
                if let Some(&result) = instruction.operands().first() {
                    builder.store(result, self.result_field(&builder, call_record, member, own));
                }
                self.returns.push(builder.store(return_state, self.state));
                builder.unreachable();
                instruction.erase();
            } else if let Some(callee) = instruction.called_function().filter(|callee| slots.contains_key(callee)) {
                self.replace_call(instruction, callee, &slots[&callee]);
            } else if instruction.is(Opcode::LLVMCall) {
                instruction.clear_tail_call();
            }
        }
    }

    fn replace_call(&mut self, call: Value, callee: Value, slots: &Slots) {
        let (call_record, head) = (self.function.parameter(0), call.block());
        let tail = head.split_before(call);
        self.states.push(tail);
        let builder = Builder::at_end(head);
        self.store_call(&builder, call_record, slots, self.states.len() as u32, &call.arguments());
        self.calls.push((builder.branch(tail), slots.start_state));
        if !call.ty().is_void() {
            builder.move_before(call);
            call.replace_uses(builder.load(call.ty(), self.result_field(&builder, call_record, callee, slots)));
        }
        call.erase();
    }

    fn write_wrapper(&self, member: Value, slots: &Slots) {
        // What LLVM inferred of the old body does not cover the fault on overflow.
        for attribute in ["memory", "willreturn", "nosync"] {
            member.remove_attribute(AttributeSite::Function, attribute);
            member.calls().iter().for_each(|call| _ = call.remove_attribute(AttributeSite::Function, attribute));
        }
        let builder = Builder::at_end(member.append_block(""));
        let call_record = builder.alloca(self.call_record);
        self.store_call(&builder, call_record, slots, DONE, &member.parameters());
        builder.call(self.function, &[call_record, Value::i32(slots.start_state)]);
        let result = Some(member.value_type().result()).filter(|result| !result.is_void());
        builder.ret(result.map(|ty| builder.load(ty, self.result_field(&builder, call_record, member, slots))));
    }

    /// Lays out the frame and closes the loop. All values that cross blocks are in stack slots by now.
    fn finish(mut self, unit: &Unit, in_step: bool) {
        let entry = self.function.entry();
        let steps = if in_step { Cfg::new(self.function).blocks.split_off(1) } else { Vec::new() };
        let (framed, frame_bytes, align) = self.frame(unit.module.layout());
        let stack_bytes = unit.stack_bytes.unwrap_or(DEFAULT_STACK_BYTES.max(MIN_FRAMES * frame_bytes));
        let stack_bytes = (stack_bytes / frame_bytes).max(1) * frame_bytes;
        let (dispatch, done, overflow) = (entry.append_after(""), entry.append_after(""), entry.append_after(""));
        entry.terminator().expect("the entry has a switch").erase();

        let builder = Builder::at_end(entry);
        let largest = Type::i32().array((stack_bytes + u64::from(MAX_EXTRA_STACK_BYTES)) / 4);
        let stack = builder.alloca(largest).set_align(align).set_metadata(STACK, &[]);
        let last_frame = builder.add(extra_stack_bytes(&builder), Value::i32((stack_bytes - frame_bytes) as u32));
        let top = builder.alloca(Type::i32());
        builder.store(Value::i32(0), top);
        builder.store(self.function.parameter(1), self.state);
        builder.branch(dispatch);
        self.add_states(&steps, dispatch);
        builder.move_to_end(dispatch);
        let state = builder.load(Type::i32(), self.state);
        if in_step {
            let (step, arguments) = (dispatch.append_after(""), [builder.load(Type::i32(), top), state]);
            builder.branch_if(call_library(&builder, "__hipze_is_next", Type::bool(), &arguments), step, dispatch);
            builder.move_to_end(step);
        }
        let cases: Vec<_> = (1..).map(Value::i32).zip(self.states.iter().copied()).collect();
        builder.switch(state, done, &cases);
        Builder::at_end(done).ret(None);
        fault(&Builder::at_end(overflow), Fault::StackOverflow);

        for (slot, offset) in framed {
            for user in slot.users() {
                builder.move_before(user);
                let place = builder.add(builder.load(Type::i32(), top), Value::i32(offset as u32));
                user.replace_operand(slot, builder.offset(stack, place));
            }
            slot.erase();
        }
        let step = Value::i32(frame_bytes as u32);
        for &(branch, state) in &self.calls {
            builder.move_before(branch);
            let next = builder.add(builder.load(Type::i32(), top), step);
            builder.store(next, top);
            builder.store(Value::i32(state), self.state);
            builder.branch_if(builder.ugt(next, last_frame), overflow, dispatch);
            branch.erase();
        }
        for store in &self.returns {
            let placeholder = store.block().terminator().expect("a return has a placeholder");
            builder.move_before(placeholder);
            builder.store(builder.sub(builder.load(Type::i32(), top), step), top);
            builder.branch(dispatch);
            placeholder.erase();
        }
    }

    /// Makes each edge to these blocks go through the loop. Their states are in their order.
    fn add_states(&mut self, blocks: &[Block], dispatch: Block) {
        for &block in blocks {
            let is_edge = |user: &Value| self.calls.iter().all(|(call, _)| call != user);
            let edges: Vec<_> = block.as_value().users().into_iter().filter(is_edge).collect();
            self.states.push(block);
            let builder = Builder::at_end(block.append_after(""));
            builder.store(Value::i32(self.states.len() as u32), self.state);
            builder.branch(dispatch);
            edges.iter().for_each(|edge| edge.replace_operand(block.as_value(), builder.block().as_value()));
        }
    }

    /// The slots that need a place in the frame, each with its offset; and the frame's size and alignment.
    fn frame(&self, layout: Layout) -> (Vec<(Value, u64)>, u64, u32) {
        let (mut framed, mut end, mut align) = (Vec::new(), 0u64, 4);
        for slot in self.function.entry().instructions() {
            if slot.is(Opcode::LLVMAlloca) && slot != self.state && self.outlives_a_call(slot) {
                let offset = end.next_multiple_of(slot.align().into());
                end = offset + layout.size(slot.allocated_type()) * slot.operand(0).as_u64().unwrap_or(1);
                align = align.max(slot.align());
                framed.push((slot, offset));
            }
        }
        (framed, end.max(1).next_multiple_of(align.into()), align)
    }

    fn outlives_a_call(&self, slot: Value) -> bool {
        let is_whole = |value: Value| value != slot && value.ty() == slot.allocated_type();
        let is_store = |user: Value| user.is(Opcode::LLVMStore) && is_whole(user.operand(0));
        let users: HashSet<_> = slot.users().into_iter().collect();
        if !users.iter().all(|&user| user.is(Opcode::LLVMLoad) || is_store(user)) {
            return true;
        }
        let used_in: HashSet<_> = users.iter().map(|user| user.block()).collect();
        let mut work: Vec<_> = self.calls.iter().flat_map(|(branch, _)| branch.successors()).collect();
        let mut seen: HashSet<_> = work.iter().copied().collect();
        while let Some(block) = work.pop() {
            let instructions = if used_in.contains(&block) { block.instructions() } else { Vec::new() };
            match instructions.into_iter().find(|instruction| users.contains(instruction)) {
                Some(first) if first.is(Opcode::LLVMLoad) => return true,
                Some(_) => {}
                None => work.extend(block.successors().into_iter().filter(|&next| seen.insert(next))),
            }
        }
        false
    }
}
