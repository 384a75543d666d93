//! The wave's control flow. A call is translated in place, so all registers stay variables of one function.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    rc::Rc,
};

use anyhow::{Context, Result, bail, ensure};
use hipze_code_object::{amd::IMAGE_OFFSET, convention::Fault};

use super::{
    finish::Placeholder,
    flow::{Function, Target},
    syntax::{EXEC, Instruction, VCC},
    wave::{Register, Wave},
};
use crate::{
    ir::{Block, Disassembler, Ordering, Type, Value},
    passes::primitives::{Primitive, fault},
};

/// Bounds the work on a kernel whose calls nest deeply.
const MAX_INSTRUCTIONS: usize = 500_000;

/// Hints, and waits for results that are there at once here.
const IGNORED: [&str; 13] = [
    "s_nop",
    "v_nop",
    "s_waitcnt",
    "s_waitcnt_depctr",
    "s_waitcnt_vmcnt",
    "s_waitcnt_lgkmcnt",
    "s_waitcnt_expcnt",
    "s_clause",
    "s_inst_prefetch",
    "s_delay_alu",
    "s_setprio",
    "s_dcache_inv",
    "s_gl1_inv",
];

struct Program {
    disassembler: Disassembler,
    functions: HashMap<u64, Rc<Function>>,
    /// The functions that are being translated, outermost first.
    stack: Vec<u64>,
    translated: usize,
}

impl Wave<'_> {
    pub fn run(&mut self) -> Result<()> {
        let disassembler = Disassembler::new(&self.image.processor)?;
        let mut program = Program { disassembler, functions: HashMap::new(), stack: Vec::new(), translated: 0 };
        self.function(&mut program, self.image.descriptor(self.kernel)?.entry, None)
    }

    fn read_function(&self, program: &mut Program, start: u64) -> Result<Rc<Function>> {
        if !program.functions.contains_key(&start) {
            let function = Function::read(self.image, &program.disassembler, start, program.functions.is_empty())?;
            program.functions.insert(start, function.into());
        }
        Ok(program.functions[&start].clone())
    }

    /// Ends the current block with the function's code, which returns to `after`.
    fn function(&mut self, program: &mut Program, start: u64, after: Option<Block>) -> Result<()> {
        ensure!(!program.stack.contains(&start), "recursion is not supported");
        let function = self.read_function(program, start)?;
        program.translated += function.instructions.len();
        ensure!(
            program.translated <= MAX_INSTRUCTIONS,
            "with its calls, the kernel has over {MAX_INSTRUCTIONS} instructions"
        );
        program.stack.push(start);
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
            let result = match self.control(program, &function, &blocks, instruction, after) {
                Ok(false) => self.plain(&function, instruction),
                result => result.map(drop),
            };
            result.with_context(|| format!("`{}` at {:#x}", instruction.text, instruction.address))?;
        }
        if self.builder.block().terminator().is_none() {
            fault(&self.builder, Fault::Trap);
        }
        program.stack.pop();
        Ok(())
    }

    fn enter(&mut self, block: Block) {
        self.builder.move_to_end(block);
        self.start_block();
    }

    /// Tells whether the instruction was one that changes the flow.
    fn control(
        &mut self,
        program: &mut Program,
        function: &Function,
        blocks: &BTreeMap<u64, Block>,
        instruction: &Instruction,
        after: Option<Block>,
    ) -> Result<bool> {
        let block = |address| blocks.get(&address).copied().context("it leaves its function");
        match instruction.name.as_str() {
            "s_endpgm" => _ = self.builder.ret(None),
            "s_trap" => fault(&self.builder, Fault::Trap),
            "s_branch" => _ = self.builder.branch(block(instruction.branch_target())?),
            "s_setpc_b64" => match function.targets[&instruction.address] {
                Target::Return => _ = self.builder.branch(after.context("a kernel cannot return")?),
                Target::Address(address) if blocks.contains_key(&address) => _ = self.builder.branch(block(address)?),
                target => self.call(program, instruction, target, after)?,
            },
            "s_swappc_b64" => {
                let next = self.builder.block().append_after("returned");
                self.call(program, instruction, function.targets[&instruction.address], Some(next))?;
                self.enter(next);
            }
            name => {
                let Some(test) = name.strip_prefix("s_cbranch_") else { return Ok(false) };
                let (register, when_zero) = match test {
                    "scc0" | "scc1" => (Register::Scc, test == "scc0"),
                    "vccz" | "vccnz" => (Register::Scalar(VCC), test == "vccz"),
                    "execz" | "execnz" => (Register::Scalar(EXEC), test == "execz"),
                    _ => bail!("it is not supported"),
                };
                let value = self.get(register);
                let taken = if when_zero { self.builder.is_zero(value) } else { self.builder.is_not_zero(value) };
                self.builder.branch_if(taken, block(instruction.branch_target())?, block(instruction.next_address())?);
            }
        }
        Ok(true)
    }

    /// A call through a pointer may lead to any function whose address is in data, or is computed but never called.
    fn call(
        &mut self,
        program: &mut Program,
        instruction: &Instruction,
        target: Target,
        after: Option<Block>,
    ) -> Result<()> {
        if let Target::Address(address) = target {
            return self.function(program, address, after);
        }
        let pointer = self.integer(instruction.operands.last().context("an operand is missing")?, 64)?;
        let mut candidates: BTreeSet<_> =
            self.image.pointers.values().copied().filter(|to| self.image.functions.contains_key(to)).collect();
        for &start in self.image.functions.keys() {
            let Ok(other) = self.read_function(program, start) else { continue };
            candidates.extend(
                other
                    .mentions
                    .iter()
                    .filter(|&&to| !other.targets.values().any(|&called| called == Target::Address(to))),
            );
        }
        candidates.retain(|candidate| !program.stack.contains(candidate));
        let here = self.builder.block();
        let cases: Vec<_> =
            candidates.iter().map(|&address| (Value::i64(address), here.append_after("callee"))).collect();
        let none = here.append_after("no.callee");
        self.builder.switch(self.builder.sub(pointer, self.address(0)), none, &cases);
        self.enter(none);
        fault(&self.builder, Fault::BadFunctionPointer);
        for (address, (_, block)) in candidates.into_iter().zip(cases) {
            self.enter(block);
            self.function(program, address, after)?;
        }
        Ok(())
    }

    /// Where an address of the code object is on the device.
    pub fn address(&self, address: u64) -> Value {
        let segment = self.builder.ptr_to_int(Primitive::Segment.call(&self.builder, &[]), Type::i64());
        self.builder.add(segment, Value::i64(IMAGE_OFFSET + address))
    }

    fn plain(&mut self, function: &Function, instruction: &Instruction) -> Result<()> {
        let (builder, name) = (&self.builder, instruction.name.as_str());
        match name {
            _ if IGNORED.contains(&name) => {}
            // These free registers early, and ring a doorbell that nobody listens to.
            "s_sendmsg"
                if ["MSG_DEALLOC_VGPRS", "MSG_INTERRUPT"].iter().any(|message| instruction.text.contains(message)) => {}
            "s_barrier" => _ = Primitive::Barrier.call(builder, &[]),
            "s_sleep" => _ = Placeholder::Sleep.call(builder, &[]),
            // The wait for stores is what releases them. The code does not say to whom, unless a barrier follows.
            "s_waitcnt_vscnt" => {
                let mut following =
                    function.instructions.range(instruction.next_address()..).map(|(_, next)| next.name.as_str());
                if following.find(|name| !IGNORED.contains(name)) != Some("s_barrier") {
                    builder.fence(Ordering::LLVMAtomicOrderingAcquireRelease);
                }
            }
            "buffer_gl0_inv" => _ = builder.fence(Ordering::LLVMAtomicOrderingAcquire).set_scope("workgroup"),
            "buffer_gl1_inv" => _ = builder.fence(Ordering::LLVMAtomicOrderingAcquireRelease),
            _ if name.starts_with("s_load_") => self.scalar_load(instruction)?,
            _ if name.starts_with("s_") => self.scalar(instruction)?,
            _ if name.starts_with("v_") => self.vector(instruction)?,
            _ => self.memory(instruction, function.scratch_accesses.contains(&instruction.address))?,
        }
        Ok(())
    }
}
