//! From the bytes of a code object to typed instructions, the functions that they make up, and the calls between those.

mod barriers;
mod calls;
mod escapes;
mod flow;
mod index_mode;
mod syntax;
mod tails;

use anyhow::{Context, Result};

#[cfg(test)]
pub use self::syntax::mnemonic;
pub use self::{
    calls::Calls,
    flow::{Callee, Function},
    syntax::{EXEC, Instruction, M0, Operand, OperandKind, TTMP, VCC},
};
use super::{
    table::{Control, CrossLane, InstructionSet, Operation, Vector, Writes},
    target::Target,
};
use crate::ir::Disassembler;

/// The instructions of a function up to its first return.
pub fn straight_line(target: &Target, code: &[u8]) -> Result<Vec<Instruction>> {
    let (decoder, mut instructions, mut address) = (Decoder::new(target)?, Vec::new(), 0);
    loop {
        let instruction = decoder.decode(&code[address as usize..], address)?;
        if instruction.operation == Operation::Control(Control::SetPc) {
            return Ok(instructions);
        }
        address = instruction.next_address();
        instructions.push(instruction);
    }
}

struct Decoder {
    disassembler: Disassembler,
    instructions: InstructionSet,
}

impl Decoder {
    fn new(target: &Target) -> Result<Self> {
        let disassembler = Disassembler::new(target.processor, target.wave_size)?;
        Ok(Self { disassembler, instructions: InstructionSet::of(target) })
    }

    /// The instruction that `code` starts with.
    fn decode(&self, code: &[u8], address: u64) -> Result<Instruction> {
        let parse = |bytes: &[u8]| {
            let (length, text) = self.disassembler.decode(bytes)?;
            let words = code[..length].as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
            Some(Instruction::parse(&self.instructions, address, words, &text))
        };
        // Older compilers left the unused destination of a long `v_cmpx` at 0, where LLVM now insists on EXEC.
        let as_cmpx = || {
            let patched: Vec<_> = [EXEC as u8].iter().chain(code.get(1..)?).copied().take(12).collect();
            parse(&patched)
                .filter(|it| matches!(it.operation, Operation::Vector(Vector::Compare { writes: Writes::Exec, .. })))
        };
        // They also set the bits for `abs` and `neg` in `v_permlane`, which has no such modifiers.
        let as_permlane = || {
            let plain = u64::from_le_bytes(*code.first_chunk()?) & !0xe000_0000_0000_0700;
            let patched: Vec<_> = plain.to_le_bytes().iter().chain(&code[8..]).copied().take(12).collect();
            parse(&patched).filter(|it| matches!(it.operation, Operation::CrossLane(CrossLane::PermuteRow { .. })))
        };
        parse(code)
            .or_else(as_cmpx)
            .or_else(as_permlane)
            .with_context(|| format!("the bytes at {address:#x} are no instruction"))
    }
}
