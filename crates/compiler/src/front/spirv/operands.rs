//! An instruction's operands, read without trusting their number or kind.

use anyhow::{Context, Result, bail};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::Word,
};

pub trait Operands {
    fn result(&self) -> Result<Word>;
    fn id(&self, index: usize) -> Result<Word>;
    fn bits(&self, index: usize) -> Result<u64>;
    fn string(&self, index: usize) -> Result<&str>;

    fn literal(&self, index: usize) -> Result<u32> {
        Ok(self.bits(index)? as u32)
    }
}

impl Operands for Instruction {
    fn result(&self) -> Result<Word> {
        self.result_id.context("it has no result")
    }

    fn id(&self, index: usize) -> Result<Word> {
        self.operands.get(index).and_then(Operand::id_ref_any).with_context(|| format!("operand {index} is not an ID"))
    }

    fn bits(&self, index: usize) -> Result<u64> {
        match self.operands.get(index) {
            Some(Operand::LiteralBit32(bits) | Operand::LiteralExtInstInteger(bits)) => Ok((*bits).into()),
            Some(Operand::LiteralBit64(bits)) => Ok(*bits),
            _ => bail!("operand {index} is not a number"),
        }
    }

    fn string(&self, index: usize) -> Result<&str> {
        match self.operands.get(index) {
            Some(Operand::LiteralString(string)) => Ok(string),
            _ => bail!("operand {index} is not a string"),
        }
    }
}

pub fn alignment(operand: &Operand) -> Result<u32> {
    match operand {
        Operand::LiteralBit32(bytes) if bytes.is_power_of_two() => Ok(*bytes),
        _ => bail!("the alignment {operand} is not a power of two"),
    }
}
