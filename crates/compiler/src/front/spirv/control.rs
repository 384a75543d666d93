//! Branches, phis and calls.

use anyhow::{Result, ensure};
use rspirv::{dr::Instruction, spirv::Op};

use super::{Body, operands::Operands};
use crate::ir::{AttributeSite, Value};

impl Body<'_, '_> {
    pub(super) fn control(&self, instruction: &Instruction) -> Result<Option<Value>> {
        let builder = &self.builder;
        let target = |index| self.block(instruction.id(index)?);
        Ok(Some(match instruction.class.opcode {
            Op::Branch => builder.branch(target(0)?),
            Op::BranchConditional => builder.branch_if(self.get(instruction, 0)?, target(1)?, target(2)?),
            Op::Switch => {
                let selector = self.get(instruction, 0)?;
                ensure!(selector.ty().is_int(), "its selector is not an integer");
                let case = |index| Ok((selector.ty().const_int(instruction.bits(index)?), target(index + 1)?));
                builder.switch(
                    selector,
                    target(1)?,
                    &(2..instruction.operands.len()).step_by(2).map(case).collect::<Result<Vec<_>>>()?,
                )
            }
            Op::Return => builder.ret(None),
            Op::ReturnValue => builder.ret(Some(self.get(instruction, 0)?)),
            Op::Unreachable => builder.unreachable(),
            Op::Phi => builder.phi(self.scope.result_type(instruction)?, &[]),
            Op::FunctionCall => {
                let (function, arguments) = (self.get(instruction, 0)?, self.rest(instruction, 1)?);
                ensure!(function.is_function(), "it calls something that is no function");
                let fits = arguments.iter().map(|value| value.ty()).eq(function.value_type().parameters());
                ensure!(fits, "its arguments are not those that the function takes");
                let call = builder.call(function, &arguments);
                for site in (0..arguments.len()).map(AttributeSite::Parameter) {
                    call.copy_attributes(site, function, site);
                }
                call
            }
            _ => return Ok(None),
        }))
    }

    /// LLVM wants an entry for each edge, where SPIR-V has one for each predecessor.
    pub(super) fn complete_phi(&self, instruction: &Instruction) -> Result<()> {
        let phi = self.scope.value(instruction.result()?)?;
        for index in (0..instruction.operands.len()).step_by(2) {
            let (value, from) = (self.get(instruction, index)?, self.block(instruction.id(index + 1)?)?);
            if phi.incoming().iter().all(|&(_, known)| known != from) {
                from.successors().iter().filter(|&&to| to == phi.block()).for_each(|_| phi.add_incoming(value, from));
            }
        }
        Ok(())
    }
}
