//! The wave's control flow. All functions become parts of one, so that all registers stay its variables.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use hipze_code_object::{amd::IMAGE_OFFSET, convention::Fault};

use super::{
    calls::Calls,
    fences,
    finish::Placeholder,
    flow::{Function, Target},
    operation::{Control, Flag, Operation},
    syntax::{EXEC, Instruction, VCC},
    wave::{Register, Wave},
};
use crate::{
    ir::{Block, Type, Value},
    primitive::{Primitive, fault},
};

/// Bounds the work on a kernel whose calls nest deeply.
const MAX_INSTRUCTIONS: usize = 500_000;

/// The registers of the return address and the stack pointer.
const RETURN: Register = Register::Scalar(30);
const STACK: Register = Register::Scalar(32);

struct Program {
    calls: Calls,
    /// The entry of each shared function that has been called.
    entries: BTreeMap<u64, Block>,
    /// Where shared functions return to. The index stands in for the return address.
    returns: Vec<(u64, Block)>,
    /// Pairs of shared functions, the first of which ends by jumping to the second.
    tail_calls: Vec<(u64, u64)>,
    translated: usize,
}

/// Where a function goes when it is done.
#[derive(Clone, Copy)]
enum Exit {
    Kernel,
    To(Block),
    /// To this block, which goes on by the return address of that shared function.
    Shared(u64, Block),
}

impl Wave<'_> {
    pub fn run(&mut self) -> Result<()> {
        let kernel = self.image.descriptor(self.kernel)?.entry;
        let calls = Calls::find(self.image, kernel, self.is_exact)?;
        let mut program =
            Program { calls, entries: BTreeMap::new(), returns: Vec::new(), tail_calls: Vec::new(), translated: 0 };
        self.function(&mut program, kernel, Exit::Kernel)?;
        let mut exits = BTreeMap::new();
        while let Some((&start, &entry)) = program.entries.iter().find(|(start, _)| !exits.contains_key(*start)) {
            exits.insert(start, entry.append_after("return"));
            self.enter(entry);
            self.function(&mut program, start, Exit::Shared(start, exits[&start]))?;
        }
        for (start, exit) in exits {
            let mut called = vec![start];
            while let Some(&(caller, _)) =
                program.tail_calls.iter().find(|(from, to)| called.contains(to) && !called.contains(from))
            {
                called.push(caller);
            }
            let sites = (0..).zip(&program.returns).filter(|(_, (callee, _))| called.contains(callee));
            let mut cases: Vec<_> = sites.map(|(index, &(_, block))| (Value::i32(index), block)).collect();
            self.enter(exit);
            let (address, (_, last)) = (self.get(RETURN), cases.pop().context("a function has no caller")?);
            self.builder.switch(address, last, &cases);
        }
        Ok(())
    }

    /// Ends the current block with the function's code.
    fn function(&mut self, program: &mut Program, start: u64, after: Exit) -> Result<()> {
        let function = program.calls.functions[&start].clone();
        program.translated += function.instructions.len();
        ensure!(
            program.translated <= MAX_INSTRUCTIONS,
            "with its calls, the kernel has over {MAX_INSTRUCTIONS} instructions"
        );
        let target = self.builder.block().function();
        let blocks: BTreeMap<_, _> =
            function.block_starts.iter().map(|&at| (at, target.append_block(&format!("at.{at:x}")))).collect();
        for instruction in function.instructions.values() {
            if let Some(&block) = blocks.get(&instruction.address) {
                if self.builder.block().terminator().is_none() {
                    self.builder.branch(block);
                }
                self.enter(block);
            }
            let result = match instruction.operation {
                Operation::Control(control) => self.control(program, &function, &blocks, instruction, control, after),
                _ => self.plain(&function, instruction),
            };
            result.with_context(|| format!("`{}` at {:#x}", instruction.text, instruction.address))?;
        }
        if self.builder.block().terminator().is_none() {
            fault(&self.builder, Fault::Trap);
        }

        Ok(())
    }

    fn enter(&mut self, block: Block) {
        self.builder.move_to_end(block);
        self.start_block();
    }

    fn control(
        &mut self,
        program: &mut Program,
        function: &Function,
        blocks: &BTreeMap<u64, Block>,
        instruction: &Instruction,
        control: Control,
        after: Exit,
    ) -> Result<()> {
        let block = |address| blocks.get(&function.past_jump(address)).copied().context("it leaves its function");
        match control {
            Control::EndProgram => _ = self.builder.ret(None),
            Control::Trap => fault(&self.builder, Fault::Trap),
            Control::Branch => _ = self.builder.branch(block(instruction.branch_target())?),
            Control::SetPc => match function.targets[&instruction.address] {
                Target::Return => match after {
                    Exit::To(block) | Exit::Shared(_, block) => _ = self.builder.branch(block),
                    Exit::Kernel => bail!("a kernel cannot return"),
                },
                Target::Address(address) if blocks.contains_key(&address) => _ = self.builder.branch(block(address)?),
                target => self.call(program, instruction, target, after)?,
            },
            Control::SwapPc => {
                let next = self.builder.block().append_after("returned");
                self.call(program, instruction, function.targets[&instruction.address], Exit::To(next))?;
                self.enter(next);
            }
            Control::BranchIf { flag, is_zero } => {
                let register = match flag {
                    Flag::Scc => Register::Scc,
                    Flag::Vcc => Register::Scalar(VCC),
                    Flag::Exec => Register::Bit(EXEC),
                };
                let value = self.get(register);
                let is_set = match register {
                    Register::Bit(_) => Placeholder::Any.call(&self.builder, &[value]),
                    _ => self.builder.is_not_zero(value),
                };
                let mut targets = [block(instruction.branch_target())?, block(instruction.next_address())?];
                targets.rotate_left(is_zero.into());
                self.builder.branch_if(is_set, targets[0], targets[1]);
            }
        }
        Ok(())
    }

    fn call_address(&mut self, program: &mut Program, start: u64, after: Exit) -> Result<()> {
        if !program.calls.shared.contains(&start) {
            return self.function(program, start, after);
        }
        match after {
            Exit::Kernel => bail!("a kernel cannot end by jumping to a function"),
            Exit::Shared(caller, _) => program.tail_calls.push((caller, start)),
            Exit::To(block) => {
                self.set(RETURN, Value::i32(program.returns.len() as u32));
                program.returns.push((start, block));
            }
        }
        // gfx10's stack pointer counts the bytes of all lanes.
        let limit = self.stack_bytes() * if self.image.processor.starts_with("gfx10") { 32 } else { 1 };
        let (stack, here) = (self.get(STACK), self.builder.block());
        let entry = *program.entries.entry(start).or_insert_with(|| here.function().append_block("shared"));
        let overflow = here.append_after("overflow");
        self.builder.branch_if(self.builder.ugt(stack, Value::i32(limit)), overflow, entry);
        self.enter(overflow);
        fault(&self.builder, Fault::StackOverflow);
        Ok(())
    }

    fn call(&mut self, program: &mut Program, instruction: &Instruction, target: Target, after: Exit) -> Result<()> {
        if let Target::Address(address) = target {
            return self.call_address(program, address, after);
        }
        let pointer = self.integer(instruction.operands.last().context("an operand is missing")?, 64)?;
        let candidates = program.calls.address_taken.clone();
        let here = self.builder.block();
        let cases: Vec<_> =
            candidates.iter().map(|&address| (Value::i64(address), here.append_after("callee"))).collect();
        let none = here.append_after("no.callee");
        self.builder.switch(self.builder.sub(pointer, self.address(0)), none, &cases);
        self.enter(none);
        fault(&self.builder, Fault::BadFunctionPointer);
        for (address, (_, block)) in candidates.into_iter().zip(cases) {
            self.enter(block);
            self.call_address(program, address, after)?;
        }
        Ok(())
    }

    /// Where an address of the code object is on the device.
    pub fn address(&self, address: u64) -> Value {
        let segment = self.builder.ptr_to_int(Primitive::Segment.call(&self.builder, &[]), Type::i64());
        self.builder.add(segment, Value::i64(IMAGE_OFFSET + address))
    }

    fn plain(&mut self, function: &Function, instruction: &Instruction) -> Result<()> {
        let builder = &self.builder;
        match instruction.operation {
            Operation::Control(_) | Operation::Hint => {}
            // These free registers early, and ring a doorbell that nobody listens to.
            Operation::SendMessage => ensure!(
                instruction.has_symbol("sendmsg(MSG_DEALLOC_VGPRS)")
                    || instruction.has_symbol("sendmsg(MSG_INTERRUPT)"),
                "this message is not supported"
            ),
            Operation::Barrier => _ = Primitive::Barrier.call(builder, &[]),
            Operation::Sleep => _ = Placeholder::Sleep.call(builder, &[]),
            Operation::Fence(part) => fences::translate(builder, function, instruction, part),
            Operation::ScalarLoad { words } => self.scalar_load(instruction, words)?,
            Operation::Scalar(operation) => self.scalar(instruction, operation)?,
            Operation::Vector(_) => self.vector(instruction)?,
            Operation::CrossLane(operation) => self.across_lanes(instruction, operation)?,
            Operation::Memory(memory) => {
                self.memory(instruction, memory, function.scratch_accesses.contains(&instruction.address))?;
            }
            Operation::Refused(cause) => bail!("{cause}"),
        }
        Ok(())
    }
}
