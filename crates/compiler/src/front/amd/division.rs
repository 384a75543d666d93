//! The three instructions around a division's Newton steps. `device/amd_division.h` says what each computes.
//!
//! A whole sequence gives the correctly rounded quotient. So outside exact mode, a fix-up that follows its last
//! refinement becomes a plain division, and the steps before it vanish unless something else reads them.

use anyhow::{Context, Result};

use super::{
    syntax::{Instruction, Operand, Place, VCC},
    wave::{Register, Wave},
};
use crate::ir::{Type, Value};

impl Wave<'_> {
    pub fn division_step(&mut self, instruction: &Instruction) -> Result<()> {
        let (step, bits) = instruction.name.rsplit_once("_f").context("it is not supported")?;
        let (function, ty) = (self.semantics(&instruction.name)?, Type::float(bits.parse()?));
        let value = match step {
            "v_div_scale" => {
                let sources = self.three_sources(instruction, 2, ty)?;
                let is_skewed = self.builder.call(self.semantics(&format!("is_skewed_f{bits}"))?, &sources[1..]);
                self.vote(instruction.operand(1)?, is_skewed)?;
                self.builder.call(function, &sources)
            }
            "v_div_fmas" => {
                // It takes subnormal operands in any mode.
                let flushes = std::mem::take(&mut self.flushes);
                let [a, b, c] = self.three_sources(instruction, 1, ty)?;
                self.flushes = flushes;
                let is_skewed = self.bit(&Operand::plain(Place::Scalar(VCC, 1)))?;
                self.builder.call(function, &[a, b, c, is_skewed])
            }
            _ => {
                let sources = self.three_sources(instruction, 1, ty)?;
                match self.is_refined_quotient(instruction.operand(1)?) {
                    true => self.builder.call(self.semantics(&format!("divide_f{bits}"))?, &[sources[2], sources[1]]),
                    false => self.builder.call(function, &sources),
                }
            }
        };
        let value = self.scaled(instruction, value)?;
        self.result(instruction, 3, value)?;
        if let ("v_div_fmas", Place::Vector(first, _)) = (step, &instruction.operand(0)?.place) {
            let word = self.get(Register::Vector(*first));
            self.quotients.as_mut().map(|quotients| quotients.insert(Register::Vector(*first), word));
        }
        Ok(())
    }

    fn three_sources(&mut self, instruction: &Instruction, first: usize, ty: Type) -> Result<[Value; 3]> {
        let mut source = |index| self.source(instruction, first, index, ty);
        Ok([source(0)?, source(1)?, source(2)?])
    }

    fn is_refined_quotient(&self, operand: &Operand) -> bool {
        let (Place::Vector(first, _), Some(quotients)) = (&operand.place, &self.quotients) else { return false };
        let register = Register::Vector(*first);
        quotients.get(&register).is_some_and(|&word| self.holds(register, word))
    }
}
