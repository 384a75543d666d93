//! Calls of functions, of OpenCL.std and of the primitives.

use anyhow::{Context, Result, bail};
use rspirv::{
    dr::Operand,
    grammar::OPENCL_STD_100_INSTRUCTION_TABLE,
    spirv::{BuiltIn, Capability, Decoration, FPRoundingMode, MemorySemantics, Op, Scope, Word},
};

use super::{function::Body, ids};
use crate::{
    ir::{Type, Value},
    passes::{barriers::SHARED_ONLY, primitives},
    primitive::Primitive,
};

impl Body<'_> {
    /// Gives the result, if there is one.
    pub fn call(&mut self, call: Value) -> Result<Option<Word>> {
        let callee = call.called_function().context("the call is indirect")?;
        let name = callee.name();
        if let Some(primitive) = Primitive::of(call) {
            return self.primitive(primitive, call);
        }
        Ok(Some(if let Some(instruction) = primitives::opencl_name(&name) {
            self.opencl(instruction, call)?
        } else if let Some((mode, signed)) = primitives::conversion(&name) {
            self.convert(mode, signed, call)?
        } else {
            let operands = [ids([self.writer.function_id(callee)]), self.operands(&call.arguments())?].concat();
            self.emit(Op::FunctionCall, call.ty(), operands)
        }))
    }

    fn opencl(&mut self, name: &str, call: Value) -> Result<Word> {
        let instruction = OPENCL_STD_100_INSTRUCTION_TABLE.iter().find(|instruction| instruction.opname == name);
        let number = instruction.with_context(|| format!("OpenCL has no {name}"))?.opcode.into();
        let mut operands = vec![Operand::IdRef(self.writer.opencl), Operand::LiteralExtInstInteger(number)];
        for argument in call.arguments() {
            let pointee = if name == "sincos" { call.ty() } else { Type::i32() };
            let id = if argument.ty().is_pointer() { self.pointer_to(argument, pointee) } else { self.value(argument) };
            operands.push(Operand::IdRef(id?));
        }
        Ok(self.emit(Op::ExtInst, call.ty(), operands))
    }

    fn convert(&mut self, mode: &str, signed: bool, call: Value) -> Result<Word> {
        let op = match (call.operand(0).ty().is_float(), call.ty().is_float(), signed) {
            (true, true, _) => Op::FConvert,
            (true, false, true) => Op::ConvertFToS,
            (true, false, false) => Op::ConvertFToU,
            (false, _, true) => Op::ConvertSToF,
            (false, _, false) => Op::ConvertUToF,
        };
        let mode = match mode {
            "rte" => FPRoundingMode::RTE,
            "rtz" => FPRoundingMode::RTZ,
            "rtp" => FPRoundingMode::RTP,
            "rtn" => FPRoundingMode::RTN,
            _ => bail!("there is no rounding mode {mode}"),
        };
        let operands = self.operands(&call.arguments())?;
        let id = self.emit(op, call.ty(), operands);
        self.writer.decorate(id, Decoration::FPRoundingMode, [Operand::FPRoundingMode(mode)]);
        if call.ty().is_int() {
            self.writer.decorate(id, Decoration::SaturatedConversion, []);
        }
        Ok(id)
    }

    fn primitive(&mut self, primitive: Primitive, call: Value) -> Result<Option<Word>> {
        Ok(Some(match primitive {
            Primitive::LocalId => self.coordinate(BuiltIn::LocalInvocationId, call)?,
            Primitive::LocalSize => self.coordinate(BuiltIn::WorkgroupSize, call)?,
            Primitive::BlockIdx => self.coordinate(BuiltIn::WorkgroupId, call)?,
            Primitive::GridDim => self.coordinate(BuiltIn::NumWorkgroups, call)?,
            Primitive::Rows => self.writer.rows(),
            Primitive::HasPartialWarp => self.writer.has_partial_warp(),
            Primitive::ExtraStackWords => self.writer.extra_stack_words(),
            Primitive::Barrier | Primitive::WarpBarrier => {
                let scope =
                    self.scope(if primitive == Primitive::Barrier { Scope::Workgroup } else { Scope::Subgroup });
                let mut semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
                semantics.set(MemorySemantics::CROSS_WORKGROUP_MEMORY, !call.has_metadata(SHARED_ONLY));
                let semantics = Operand::IdMemorySemantics(self.writer.word(semantics.bits()));
                self.effect(Op::ControlBarrier, vec![scope.clone(), scope, semantics]);
                return Ok(None);
            }
            Primitive::Shuffle => {
                self.across_lanes(Op::GroupNonUniformShuffle, Capability::GroupNonUniformShuffle, call.ty(), call)?
            }
            Primitive::FirstLane => self.across_lanes(
                Op::GroupNonUniformBroadcastFirst,
                Capability::GroupNonUniformBallot,
                call.ty(),
                call,
            )?,
            Primitive::Ballot => {
                let words = Type::i32().vector(4);
                let mask =
                    self.across_lanes(Op::GroupNonUniformBallot, Capability::GroupNonUniformBallot, words, call)?;
                self.emit(Op::CompositeExtract, call.ty(), vec![Operand::IdRef(mask), Operand::LiteralBit32(0)])
            }
            Primitive::Clock => {
                self.writer.need_extension("SPV_KHR_shader_clock", Capability::ShaderClockKHR);
                let scope = self.scope(Scope::Device);
                self.emit(Op::ReadClockKHR, call.ty(), vec![scope])
            }
            _ => bail!("a pass should have removed {primitive:?}"),
        }))
    }

    fn coordinate(&mut self, which: BuiltIn, call: Value) -> Result<Word> {
        let axis = call.operand(0).as_u64().context("the axis is not constant")? as u32;
        let variable = self.writer.built_in(which);
        self.interface.push(variable);
        let all = self.emit(Op::Load, Type::i64().vector(3), ids([variable]));
        let one = self.emit(Op::CompositeExtract, Type::i64(), vec![Operand::IdRef(all), Operand::LiteralBit32(axis)]);
        Ok(self.emit(Op::UConvert, Type::i32(), ids([one])))
    }

    fn across_lanes(&mut self, op: Op, capability: Capability, result: Type, call: Value) -> Result<Word> {
        self.writer.need(Capability::GroupNonUniform);
        self.writer.need(capability);
        let operands = [vec![self.scope(Scope::Subgroup)], self.operands(&call.arguments())?].concat();
        Ok(self.emit(op, result, operands))
    }
}
