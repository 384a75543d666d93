//! The three instructions around a division's Newton steps. `device/amd_division.h` says what each computes.
//!
//! Outside exact mode, the fix-up that ends a whole sequence becomes a plain division, and the steps before it vanish
//! unless something else reads them.

use anyhow::Result;

use super::{
    operation::DivisionStep,
    quotient::Division,
    syntax::{Instruction, Operand, Place, VCC},
    wave::Wave,
};
use crate::ir::{Type, Value};

impl Wave<'_> {
    pub fn division_step(&mut self, instruction: &Instruction, step: DivisionStep, bits: u32) -> Result<()> {
        let (function, ty) = (self.semantics(&instruction.name)?, Type::float(bits));
        let value = match step {
            DivisionStep::Scale => {
                let sources = self.three_sources(instruction, 2, ty)?;
                let is_skewed = self.builder.call(self.semantics(&format!("is_skewed_f{bits}"))?, &sources[1..]);
                self.vote(instruction.operand(1)?, is_skewed)?;
                self.builder.call(function, &sources)
            }
            DivisionStep::MultiplyAdd => {
                // It takes subnormal operands in any mode.
                let flushes = std::mem::take(&mut self.flushes);
                let [a, b, c] = self.three_sources(instruction, 1, ty)?;
                self.flushes = flushes;
                let is_skewed = self.bit(&Operand::plain(Place::Scalar(VCC, 1)))?;
                self.builder.call(function, &[a, b, c, is_skewed])
            }
            DivisionStep::Fixup => {
                let sources = self.three_sources(instruction, 1, ty)?;
                let ([quotient, denominator, numerator], active) = (sources, self.active());
                match !self.is_exact && (Division { quotient, denominator, numerator, active }).is_whole() {
                    true => self.builder.call(self.semantics(&format!("divide_f{bits}"))?, &[numerator, denominator]),
                    false => self.builder.call(function, &sources),
                }
            }
        };
        let value = self.scaled(instruction, value)?;
        self.result(instruction, 3, value)
    }

    fn three_sources(&mut self, instruction: &Instruction, first: usize, ty: Type) -> Result<[Value; 3]> {
        let mut source = |index| self.source(instruction, first, index, ty);
        Ok([source(0)?, source(1)?, source(2)?])
    }
}
