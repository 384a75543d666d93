//! The three instructions around a division's Newton steps. `device/amd_division.h` says what each computes.
//!
//! Outside exact mode, the fix-up that ends a whole sequence becomes a plain division, and the steps before it vanish
//! unless something else reads them.

use anyhow::Result;

use super::{modifiers, operands::Operands, quotient::Division};
use crate::{
    front::amd::{
        library,
        table::{DivisionStep, LibraryFunction},
    },
    ir::Type,
};

pub fn emit(operands: Operands, step: DivisionStep, function: LibraryFunction, is_exact: bool) -> Result<()> {
    let (builder, ty) = (operands.builder, function.result);
    let call = |name: &str, arguments: &[_]| library::call(builder, name, ty.ty(), arguments);
    let value = match step {
        DivisionStep::Scale => {
            let sources = modifiers::sources(operands, 2, &[ty; 3])?;
            let is_skewed = library::call(builder, &format!("is_skewed_{ty}"), Type::bool(), &sources[1..]);
            operands.write_ballot(1, is_skewed)?;
            call(function.name, &sources)
        }
        DivisionStep::MultiplyAdd => {
            let mut sources = modifiers::sources(operands.keeping_subnormals(), 1, &[ty; 3])?;
            sources.push(operands.bit(4)?);
            call(function.name, &sources)
        }
        DivisionStep::Fixup => {
            let sources = modifiers::sources(operands, 1, &[ty; 3])?;
            let (quotient, denominator, numerator) = (sources[0], sources[1], sources[2]);
            let division = Division { quotient, denominator, numerator, active: operands.registers.active() };
            if !is_exact && division.is_whole() {
                call(&format!("divide_{ty}"), &[numerator, denominator])
            } else {
                call(function.name, &sources)
            }
        }
    };
    modifiers::write_result(operands, 3, modifiers::clamped(operands, value)?)
}
