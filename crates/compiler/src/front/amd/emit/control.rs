//! The wave's control flow. All functions become parts of one, so that all registers stay its variables.
//!
//! Most functions are copied into each caller. A *shared* one exists once. A call of it puts the call's number in place
//! of the return address and jumps there, and its return is a switch on that number.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use hipze_code_object::convention::Fault;

use super::{Emitter, buffer, registers::Register, stack};
use crate::{
    front::amd::{
        decode::{Callee, Calls, EXEC, Function, Instruction, VCC},
        table::{Control, Flag, Operation, U64},
    },
    ir::{Block, Value},
    primitive::{Primitive, fault},
};

/// Bounds the work on a kernel whose calls nest deeply.
const MAX_INSTRUCTIONS: usize = 500_000;

const RETURN_ADDRESS: Register = Register::Scalar(30);

struct Program<'a> {
    emitter: &'a Emitter<'a>,
    calls: &'a Calls,
    /// The entry of each shared function that has been called.
    entries: BTreeMap<u64, Block>,
    /// Each call of a shared function: the function, and where it returns to.
    returns: Vec<(u64, Block)>,
    /// Pairs of shared functions, the first of which ends by jumping to the second.
    tail_calls: Vec<(u64, u64)>,
    instruction_count: usize,
    has_buffers: bool,
}

/// Where a function goes when it is done.
#[derive(Clone, Copy)]
enum Exit {
    Kernel,
    To(Block),
    /// To this block, which goes on by the return address of that shared function.
    Shared(u64, Block),
}

/// One copy of a function.
struct Body<'a> {
    function: &'a Function,
    blocks: BTreeMap<u64, Block>,
    exit: Exit,
}

/// Ends the current block with the kernel's code, which starts at this address.
pub fn program(emitter: &Emitter, calls: &Calls, kernel: u64) -> Result<()> {
    let (entries, returns, tail_calls) = Default::default();
    let has_buffers = calls.functions.values().any(|function| function.has_buffer_accesses());
    let mut program = Program { emitter, calls, entries, returns, tail_calls, instruction_count: 0, has_buffers };
    program.function(kernel, Exit::Kernel)?;
    let mut exits = BTreeMap::new();
    while let Some((&start, &entry)) = program.entries.iter().find(|(start, _)| !exits.contains_key(*start)) {
        exits.insert(start, entry.append_after("return"));
        program.enter(entry);
        program.function(start, Exit::Shared(start, exits[&start]))?;
    }
    exits.into_iter().try_for_each(|(start, exit)| program.return_from_shared(start, exit))
}

impl Program<'_> {
    fn enter(&self, block: Block) {
        self.emitter.builder.move_to_end(block);
        self.emitter.registers.start_block();
    }

    /// Ends the current block with the function's code.
    fn function(&mut self, start: u64, exit: Exit) -> Result<()> {
        let (builder, function) = (self.emitter.builder, &*self.calls.functions[&start]);
        self.instruction_count += function.instructions.len();
        ensure!(
            self.instruction_count <= MAX_INSTRUCTIONS,
            "with its calls, the kernel has over {MAX_INSTRUCTIONS} instructions"
        );
        stack::check_frame(self.emitter, function);
        let kernel = builder.block().function();
        let blocks = function.block_starts.iter().map(|&at| (at, kernel.append_block(&format!("at.{at:x}")))).collect();
        let body = Body { function, blocks, exit };
        for instruction in function.instructions.values() {
            if let Some(&block) = body.blocks.get(&instruction.address) {
                if builder.block().terminator().is_none() {
                    builder.branch(block);
                }
                self.enter(block);
            }
            let result = match instruction.operation {
                Operation::Control(control) => self.control(&body, instruction, control),
                _ => self.emitter.instruction(function, instruction),
            };
            result.with_context(|| instruction.to_string())?;
        }
        if builder.block().terminator().is_none() {
            fault(builder, Fault::Trap);
        }
        Ok(())
    }

    fn control(
        &mut self,
        Body { function, blocks, exit }: &Body,
        instruction: &Instruction,
        control: Control,
    ) -> Result<()> {
        let Emitter { builder, registers, .. } = self.emitter;
        let block = |address| blocks.get(&function.past_jump(address)).copied().context("it leaves its function");
        match control {
            Control::EndProgram => {
                if self.has_buffers {
                    buffer::check_at_end(registers);
                }
                builder.ret(None);
            }
            Control::Trap => fault(builder, Fault::Trap),
            Control::Branch => _ = builder.branch(block(instruction.branch_target())?),
            Control::SetPc => match function.callees[&instruction.address] {
                Callee::Return => match *exit {
                    Exit::To(block) | Exit::Shared(_, block) => _ = builder.branch(block),
                    Exit::Kernel => bail!("a kernel cannot return"),
                },
                Callee::Address(address) if blocks.contains_key(&address) => _ = builder.branch(block(address)?),
                _ => self.call(function, instruction, *exit)?,
            },
            Control::SwapPc => {
                let next = builder.block().append_after("returned");
                self.call(function, instruction, Exit::To(next))?;
                self.enter(next);
            }
            Control::BranchIf { flag, is_zero } => {
                let is_set = match flag {
                    Flag::Scc => builder.is_not_zero(registers.get(Register::Scc)),
                    Flag::Vcc => builder.is_not_zero(registers.mask(VCC)),
                    Flag::Exec => Primitive::AnyLane.call_in_all_lanes(builder, &[registers.get(Register::Bit(EXEC))]),
                };
                let mut targets = [block(instruction.branch_target())?, block(instruction.next_address())?];
                targets.rotate_left(is_zero.into());
                builder.branch_if(is_set, targets[0], targets[1]);
            }
        }
        Ok(())
    }

    /// A call through a pointer becomes a switch over the functions whose address is taken.
    fn call(&mut self, caller: &Function, instruction: &Instruction, exit: Exit) -> Result<()> {
        if let Callee::Address(address) = caller.callees[&instruction.address] {
            return self.call_address(address, exit);
        }
        let (builder, operands, candidates) =
            (self.emitter.builder, self.emitter.operands(instruction), self.calls.candidates(caller));
        let (pointer, here) = (operands.integer(operands.last(), U64)?, builder.block());
        let cases: Vec<_> =
            candidates.iter().map(|&address| (Value::i64(address), here.append_after("callee"))).collect();
        let none = here.append_after("no.callee");
        builder.switch(builder.sub(pointer, self.emitter.address(0)), none, &cases);
        self.enter(none);
        fault(builder, Fault::BadFunctionPointer);
        for (&address, (_, block)) in candidates.iter().zip(cases) {
            self.enter(block);
            self.call_address(address, exit)?;
        }
        Ok(())
    }

    fn call_address(&mut self, start: u64, exit: Exit) -> Result<()> {
        if !self.calls.shared.contains(&start) {
            return self.function(start, exit);
        }
        let Emitter { builder, registers, .. } = self.emitter;
        match exit {
            Exit::Kernel => bail!("a kernel cannot end by jumping to a function"),
            Exit::Shared(caller, _) => self.tail_calls.push((caller, start)),
            Exit::To(block) => {
                registers.set(RETURN_ADDRESS, Value::i32(self.returns.len() as u32));
                self.returns.push((start, block));
            }
        }
        builder.branch(*self.entries.entry(start).or_insert_with(|| builder.block().function().append_block("shared")));
        Ok(())
    }

    /// A shared function returns to its own callers, and to those of the functions that end by jumping to it.
    fn return_from_shared(&self, start: u64, exit: Block) -> Result<()> {
        let mut called = vec![start];
        while let Some(&(caller, _)) =
            self.tail_calls.iter().find(|(from, to)| called.contains(to) && !called.contains(from))
        {
            called.push(caller);
        }
        let sites = (0..).zip(&self.returns).filter(|(_, (callee, _))| called.contains(callee));
        let mut cases: Vec<_> = sites.map(|(number, &(_, block))| (Value::i32(number), block)).collect();
        self.enter(exit);
        let (_, last) = cases.pop().context("a function has no caller")?;
        self.emitter.builder.switch(self.emitter.registers.get(RETURN_ADDRESS), last, &cases);
        Ok(())
    }
}
