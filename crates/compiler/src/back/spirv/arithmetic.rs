//! Arithmetic, comparisons, conversions and the lanes of vectors.

use anyhow::{Result, bail};
use llvm_sys::{LLVMFastMathAllowReassoc, LLVMFastMathAllowReciprocal, LLVMFastMathNoInfs, LLVMFastMathNoNaNs};
use rspirv::{
    dr::Operand,
    spirv::{Decoration, FPFastMathMode, Op, Word},
};

use super::{function::Body, ids};
use crate::ir::{IntPredicate::*, Opcode, Opcode::*, RealPredicate::*, Type, Value};

/// The flags that `-ffast-math` sets, and SPIR-V's `Fast` implies.
const FAST: u32 = LLVMFastMathAllowReassoc | LLVMFastMathAllowReciprocal | LLVMFastMathNoInfs | LLVMFastMathNoNaNs;

impl Body<'_> {
    pub fn compute(&mut self, value: Value, opcode: Opcode) -> Result<Word> {
        let (ty, first) = (value.ty(), value.operand(0));
        let is_boolean = ty == Type::bool();
        let is_disjoint = opcode == LLVMOr && !is_boolean && value.is_disjoint();
        let op = match opcode {
            LLVMICmp => return self.compare_integers(value),
            LLVMFCmp => return self.compare_floats(value),
            LLVMExtractElement | LLVMInsertElement => return self.lane(value),
            LLVMTrunc if is_boolean => {
                let operands = ids([self.value(first)?, self.writer.number(first.ty(), 1)]);
                let bit = self.emit(Op::BitwiseAnd, first.ty(), operands);
                let zero = self.writer.zero(first.ty());
                return Ok(self.emit(Op::INotEqual, ty, ids([bit, zero])));
            }
            LLVMZExt | LLVMSExt if first.ty() == Type::bool() => {
                let set = self.writer.number(ty, if opcode == LLVMZExt { 1 } else { u64::MAX });
                let operands = ids([self.value(first)?, set, self.writer.zero(ty)]);
                return Ok(self.emit(Op::Select, ty, operands));
            }
            LLVMAnd if is_boolean => Op::LogicalAnd,
            LLVMOr if is_boolean => Op::LogicalOr,
            LLVMXor if is_boolean => Op::LogicalNotEqual,
            // Devices fold additions into addresses, but cannot tell that this is one.
            LLVMOr if is_disjoint => Op::IAdd,
            LLVMAdd => Op::IAdd,
            LLVMSub => Op::ISub,
            LLVMMul => Op::IMul,
            LLVMUDiv => Op::UDiv,
            LLVMSDiv => Op::SDiv,
            LLVMURem => Op::UMod,
            LLVMSRem => Op::SRem,
            LLVMShl => Op::ShiftLeftLogical,
            LLVMLShr => Op::ShiftRightLogical,
            LLVMAShr => Op::ShiftRightArithmetic,
            LLVMAnd => Op::BitwiseAnd,
            LLVMOr => Op::BitwiseOr,
            LLVMXor => Op::BitwiseXor,
            LLVMFAdd => Op::FAdd,
            LLVMFSub => Op::FSub,
            LLVMFMul => Op::FMul,
            LLVMFDiv => Op::FDiv,
            LLVMFNeg => Op::FNegate,
            LLVMTrunc | LLVMZExt => Op::UConvert,
            LLVMSExt => Op::SConvert,
            LLVMFPToUI => Op::ConvertFToU,
            LLVMFPToSI => Op::ConvertFToS,
            LLVMUIToFP => Op::ConvertUToF,
            LLVMSIToFP => Op::ConvertSToF,
            LLVMFPTrunc | LLVMFPExt => Op::FConvert,
            LLVMPtrToInt => Op::ConvertPtrToU,
            LLVMIntToPtr => Op::ConvertUToPtr,
            LLVMBitCast => Op::Bitcast,
            LLVMSelect => Op::Select,
            _ => bail!("SPIR-V has no such operation"),
        };
        let operands = self.operands(&value.operands())?;
        let id = self.emit(op, ty, operands);
        let may_wrap = matches!(opcode, LLVMAdd | LLVMSub | LLVMMul | LLVMShl) && value.is_instruction();
        if is_disjoint || (may_wrap && value.is_nsw()) {
            self.writer.decorate(id, Decoration::NoSignedWrap, []);
        }
        if is_disjoint || (may_wrap && value.is_nuw()) {
            self.writer.decorate(id, Decoration::NoUnsignedWrap, []);
        }
        if matches!(opcode, LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv) && value.fast_math() & FAST == FAST {
            self.writer.decorate(id, Decoration::FPFastMathMode, [Operand::FPFastMathMode(FPFastMathMode::FAST)]);
        }
        Ok(id)
    }

    fn compare_integers(&mut self, comparison: Value) -> Result<Word> {
        let op = match comparison.int_predicate() {
            LLVMIntEQ => Op::IEqual,
            LLVMIntNE => Op::INotEqual,
            LLVMIntUGT => Op::UGreaterThan,
            LLVMIntUGE => Op::UGreaterThanEqual,
            LLVMIntULT => Op::ULessThan,
            LLVMIntULE => Op::ULessThanEqual,
            LLVMIntSGT => Op::SGreaterThan,
            LLVMIntSGE => Op::SGreaterThanEqual,
            LLVMIntSLT => Op::SLessThan,
            LLVMIntSLE => Op::SLessThanEqual,
        };
        let mut operands = self.operands(&comparison.operands())?;
        if comparison.operand(0).ty().is_pointer() {
            let address = |pointer| Operand::IdRef(self.emit(Op::ConvertPtrToU, Type::i64(), vec![pointer]));
            operands = operands.into_iter().map(address).collect();
        }
        Ok(self.emit(op, Type::bool(), operands))
    }

    fn compare_floats(&mut self, comparison: Value) -> Result<Word> {
        let op = match comparison.real_predicate() {
            LLVMRealPredicateFalse => return Ok(self.writer.number(Type::bool(), 0)),
            LLVMRealPredicateTrue => return Ok(self.writer.number(Type::bool(), 1)),
            LLVMRealOEQ => Op::FOrdEqual,
            LLVMRealOGT => Op::FOrdGreaterThan,
            LLVMRealOGE => Op::FOrdGreaterThanEqual,
            LLVMRealOLT => Op::FOrdLessThan,
            LLVMRealOLE => Op::FOrdLessThanEqual,
            LLVMRealONE => Op::FOrdNotEqual,
            LLVMRealORD => Op::Ordered,
            LLVMRealUNO => Op::Unordered,
            LLVMRealUEQ => Op::FUnordEqual,
            LLVMRealUGT => Op::FUnordGreaterThan,
            LLVMRealUGE => Op::FUnordGreaterThanEqual,
            LLVMRealULT => Op::FUnordLessThan,
            LLVMRealULE => Op::FUnordLessThanEqual,
            LLVMRealUNE => Op::FUnordNotEqual,
        };
        let operands = self.operands(&comparison.operands())?;
        Ok(self.emit(op, Type::bool(), operands))
    }

    /// `extractelement` or `insertelement`.
    fn lane(&mut self, instruction: Value) -> Result<Word> {
        let (mut values, inserts) = (instruction.operands(), instruction.is(LLVMInsertElement));
        let lane = values.last().and_then(|lane| lane.as_u64()).filter(|&lane| lane < values[0].ty().lanes().into());
        let Some(lane) = lane else {
            let operands = self.operands(&values)?;
            let op = if inserts { Op::VectorInsertDynamic } else { Op::VectorExtractDynamic };
            return Ok(self.emit(op, instruction.ty(), operands));
        };
        values.pop();
        values.reverse();
        let mut operands = self.operands(&values)?;
        operands.push(Operand::LiteralBit32(lane as u32));
        Ok(self.emit(if inserts { Op::CompositeInsert } else { Op::CompositeExtract }, instruction.ty(), operands))
    }
}
