//! A function's frame: parameters, blocks, phis and branches, and the values that instructions use.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use rspirv::{
    dr::{self, Instruction, Operand},
    spirv::{Decoration, FunctionControl, FunctionParameterAttribute, Op, StorageClass, Word},
};

use super::{
    ids,
    writer::{Pointee, Writer},
};
use crate::{
    ir::{AttributeSite, Block, Cfg, Opcode::*, SpirSpace, Type, Value},
    passes::{is_kernel, walk},
};

pub struct Body<'a> {
    pub writer: &'a mut Writer,
    /// The instructions of the current block.
    code: Vec<Instruction>,
    values: HashMap<Value, Word>,
    /// For the pointers that do not point to bytes.
    pointees: HashMap<Value, Pointee>,
    labels: HashMap<Block, Word>,
    /// Each phi's value on the edge from a block, as that block computed it.
    incoming: HashMap<(Value, Block), Word>,
    /// The module-scope variables that the function uses.
    pub interface: Vec<Word>,
}

/// Writes a function, and gives the module-scope variables that it uses.
pub fn write(writer: &mut Writer, function: Value) -> Result<Vec<Word>> {
    let blocks = Cfg::new(function).blocks;
    let labels = blocks.iter().map(|&block| (block, writer.spirv.id())).collect();
    let (values, pointees, incoming) = Default::default();
    let mut body = Body { writer, code: Vec::new(), values, pointees, labels, incoming, interface: Vec::new() };
    let mut result = body.signature(function);
    for slot in function.entry().instructions().into_iter().filter(|instruction| instruction.is(LLVMAlloca)) {
        body.allocate(slot);
    }
    for &block in &blocks {
        for instruction in block.instructions() {
            body.instruction_with_line(instruction).with_context(|| format!("in `{instruction}`"))?;
        }
        let label = Instruction::new(Op::Label, None, Some(body.labels[&block]), Vec::new());
        result.blocks.push(dr::Block { label: Some(label), instructions: std::mem::take(&mut body.code) });
    }
    for (block, written) in blocks.iter().zip(&mut result.blocks) {
        for (phi, instruction) in block.phis().into_iter().zip(&mut written.instructions) {
            let edge = |(_, from)| [body.incoming[&(phi, from)], body.labels[&from]].map(Operand::IdRef);
            instruction.operands = phi.incoming().into_iter().flat_map(edge).collect();
        }
    }
    body.writer.spirv.module_mut().functions.push(result);
    Ok(body.interface)
}

impl Body<'_> {
    fn signature(&mut self, function: Value) -> dr::Function {
        let result = self.writer.ty(function.value_type().result());
        let (mut written, mut types) = (dr::Function::new(), ids([result]));
        for (index, parameter) in function.parameters().into_iter().enumerate() {
            let id = self.writer.spirv.id();
            let ty = if let Some(words) = function.attribute_type(AttributeSite::Parameter(index), "byval") {
                let by_value = Operand::FunctionParameterAttribute(FunctionParameterAttribute::ByVal);
                self.writer.decorate(id, Decoration::FuncParamAttr, [by_value]);
                self.writer.decorate(id, Decoration::Alignment, [Operand::LiteralBit32(8)]);
                self.pointees.insert(parameter, Pointee::Block);
                self.writer.pointer_type(SpirSpace::PRIVATE, Type::structure(&[words], false))
            } else if is_kernel(function) {
                // Drivers align dynamic shared memory for what it points to.
                self.pointees.insert(parameter, Pointee::One(Type::i32().vector(4)));
                self.writer.pointer_type(SpirSpace::SHARED, Type::i32().vector(4))
            } else {
                self.writer.ty(parameter.ty())
            };
            self.values.insert(parameter, id);
            types.push(Operand::IdRef(ty));
            written.parameters.push(Instruction::new(Op::FunctionParameter, Some(ty), Some(id), Vec::new()));
        }
        let (id, ty) = (self.writer.function_id(function), self.writer.declare(Op::TypeFunction, None, types));
        if !is_kernel(function) {
            self.writer.spirv.name(id, function.name());
        }
        let operands = vec![Operand::FunctionControl(FunctionControl::NONE), Operand::IdRef(ty)];
        written.def = Some(Instruction::new(Op::Function, Some(result), Some(id), operands));
        written.end = Some(Instruction::new(Op::FunctionEnd, None, None, Vec::new()));
        written
    }

    fn allocate(&mut self, slot: Value) {
        let (ty, layout) = (slot.allocated_type(), self.writer.layout);
        let array = self.writer.storage(ty, layout.size(ty) * slot.operand(0).as_u64().unwrap_or(1));
        let pointer = match crate::passes::recursion::stack_bytes(slot, layout) {
            Some(bytes) => self.writer.stack_pointer_type(bytes),
            None => self.writer.pointer_type(SpirSpace::PRIVATE, array),
        };
        let id = self.emit_typed(Op::Variable, pointer, vec![Operand::StorageClass(StorageClass::Function)]);
        self.writer.decorate(id, Decoration::Alignment, [Operand::LiteralBit32(slot.align().max(layout.align(array)))]);
        self.values.insert(slot, id);
        self.pointees.insert(slot, Pointee::Array(array.element()));
    }

    pub fn emit_typed(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let id = self.writer.spirv.id();
        self.code.push(Instruction::new(op, Some(ty), Some(id), operands));
        id
    }

    pub fn emit(&mut self, op: Op, ty: Type, operands: Vec<Operand>) -> Word {
        let ty = self.writer.ty(ty);
        self.emit_typed(op, ty, operands)
    }

    /// Adds an instruction that has no result.
    pub fn effect(&mut self, op: Op, operands: Vec<Operand>) {
        self.code.push(Instruction::new(op, None, None, operands));
    }

    /// A value with the type that [`Writer::ty`] gives it.
    pub fn value(&mut self, value: Value) -> Result<Word> {
        if value.ty().is_pointer() { self.pointer_to(value, Type::i8()) } else { Ok(self.as_made(value)?.0) }
    }

    pub fn operands(&mut self, values: &[Value]) -> Result<Vec<Operand>> {
        values.iter().map(|&value| self.value(value).map(Operand::IdRef)).collect()
    }

    /// A value as it was made, with what it points to if it is a pointer.
    pub fn as_made(&mut self, value: Value) -> Result<(Word, Pointee)> {
        let (ty, bytes) = (value.ty(), Pointee::One(Type::i8()));
        if let Some(&id) = self.values.get(&value) {
            return Ok((id, self.pointees.get(&value).copied().unwrap_or(bytes)));
        }
        let id = if value.is_global_variable() {
            let variable = self.writer.variable(value)?;
            self.interface.push(variable.0);
            return Ok(variable);
        } else if !value.is_constant() {
            bail!("`{value}` is used before it is defined");
        } else if value.const_opcode().is_some() {
            return self.expression(value);
        } else if value.is_zero() || value.is_undef() {
            // Not `OpUndef`: SPIR-V has no `freeze`, so a later optimiser could take its use for an error.
            self.writer.zero(ty)
        } else if ty.is_vector() {
            let lanes: Option<Vec<_>> = (0..ty.lanes() as usize).map(|lane| value.const_member(lane)).collect();
            let lanes = self.operands(&lanes.context("a vector constant has no lanes")?)?;
            self.emit(Op::CompositeConstruct, ty, lanes)
        } else {
            self.writer.number(ty, value.as_bits().with_context(|| format!("`{value}` is no number"))?)
        };
        Ok((id, bytes))
    }

    /// An operation that may be an instruction or a constant expression.
    fn expression(&mut self, value: Value) -> Result<(Word, Pointee)> {
        match walk::operation(value).context("it is no operation")? {
            LLVMGetElementPtr => self.offset(value),
            LLVMAddrSpaceCast => self.change_space(value),
            LLVMFreeze => self.as_made(value.operand(0)),
            opcode => Ok((self.compute(value, opcode)?, Pointee::One(Type::i8()))),
        }
    }

    fn instruction_with_line(&mut self, instruction: Value) -> Result<()> {
        let Some((file, line)) = instruction.kept_line() else { return self.instruction(instruction) };
        let file = self.writer.file(file);
        self.effect(Op::Line, vec![Operand::IdRef(file), Operand::LiteralBit32(line), Operand::LiteralBit32(0)]);
        self.instruction(instruction).map(|()| self.effect(Op::NoLine, Vec::new()))
    }

    fn instruction(&mut self, instruction: Value) -> Result<()> {
        let id = match instruction.opcode().context("it is no instruction")? {
            LLVMAlloca => return Ok(()),
            LLVMRet | LLVMBr | LLVMSwitch | LLVMUnreachable => return self.terminate(instruction),
            LLVMStore => return self.store(instruction),
            LLVMFence => return self.fence(instruction),
            LLVMPHI => self.emit(Op::Phi, instruction.ty(), Vec::new()),
            LLVMLoad => self.load(instruction)?,
            LLVMAtomicRMW | LLVMAtomicCmpXchg => self.atomic(instruction)?,
            // A `cmpxchg` stands for its old value.
            LLVMExtractValue => self.values[&instruction.operand(0)],
            LLVMCall => match self.call(instruction)? {
                Some(id) => id,
                None => return Ok(()),
            },
            _ => {
                let (id, pointee) = self.expression(instruction)?;
                self.pointees.insert(instruction, pointee);
                id
            }
        };
        self.values.insert(instruction, id);
        Ok(())
    }

    fn terminate(&mut self, terminator: Value) -> Result<()> {
        let (block, targets) = (terminator.block(), terminator.successors());
        for phi in targets.iter().flat_map(|target| target.phis()) {
            let value = self.value(phi.incoming_from(block))?;
            self.incoming.insert((phi, block), value);
        }
        let labels: Vec<_> = targets.iter().map(|target| Operand::IdRef(self.labels[target])).collect();
        let (op, operands) = match (terminator.opcode(), terminator.condition()) {
            (Some(LLVMUnreachable), _) => (Op::Unreachable, Vec::new()),
            (Some(LLVMRet), _) if terminator.operand_count() == 0 => (Op::Return, Vec::new()),
            (Some(LLVMRet), _) => (Op::ReturnValue, self.operands(&terminator.operands())?),
            (_, None) => (Op::Branch, labels),
            (Some(LLVMBr), Some(condition)) => (Op::BranchConditional, [self.operands(&[condition])?, labels].concat()),
            (_, Some(selector)) => {
                let mut operands = self.operands(&[selector])?;
                operands.push(labels[0].clone());
                for ((case, _), label) in terminator.cases().into_iter().zip(&labels[1..]) {
                    let case = case.as_u64().context("a case is no number")?;
                    let is_long = selector.ty().bits() == 64;
                    operands.push(if is_long {
                        Operand::LiteralBit64(case)
                    } else {
                        Operand::LiteralBit32(case as u32)
                    });
                    operands.push(label.clone());
                }
                (Op::Switch, operands)
            }
        };
        self.effect(op, operands);
        Ok(())
    }
}
