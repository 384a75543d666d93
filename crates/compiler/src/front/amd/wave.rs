//! The state of a wave while its code is translated: its registers, as variables of one lane.

use std::collections::HashMap;

use anyhow::{Context, Result};
use hipze_code_object::amd::{Image, KernelInfo};

use super::{
    finish::{Memories, Placeholder},
    syntax::{EXEC, Instruction},
};
use crate::ir::{Builder, Module, Opcode, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Register {
    Scalar(u32),
    /// This lane's bit of a scalar register. Most masks are only ever used so, and then need no ballot.
    Bit(u32),
    Vector(u32),
    Scc,
    /// Whether `float` arithmetic keeps subnormal numbers.
    KeepsSubnormals,
}

/// The low half of a 64-bit addition or subtraction.
#[derive(Clone, Copy)]
pub struct LowHalf {
    pub opcode: Opcode,
    pub operands: [Value; 2],
    pub register: Option<Register>,
    pub result: Value,
}

pub struct Wave<'a> {
    pub module: &'a Module,
    pub image: &'a Image<'a>,
    pub kernel: &'a KernelInfo,
    pub library: Module,
    pub builder: Builder,
    pub lane: Value,
    pub memories: Memories,
    /// The kernel starts without subnormal `float`s.
    pub flushes: bool,
    /// A block's waves share one compute unit and its cache.
    pub has_one_unit: bool,
    /// The bytes of shared memory, if accesses past them are to read zeros and write nothing.
    pub shared_limit: Option<Value>,
    variables: HashMap<Register, Value>,
    /// What registers hold in this block. For a vector register, that is only right in the active lanes.
    current: HashMap<Register, Value>,
    /// What each carry bit of this block came from.
    pub carries: HashMap<Value, LowHalf>,
    /// Nothing is to be simplified.
    pub is_exact: bool,
    /// Vector writes that wait until the other half of a pair has read its operands.
    pub delayed: Option<Vec<(u32, Value)>>,
    /// The message for each value that cannot be computed.
    pub refusals: Vec<String>,
}

impl<'a> Wave<'a> {
    pub fn new(
        module: &'a Module,
        image: &'a Image,
        kernel: &'a KernelInfo,
        builder: Builder,
        lane: Value,
        memories: Memories,
    ) -> Result<Self> {
        Ok(Self {
            module,
            image,
            kernel,
            library: crate::passes::library::open()?,
            builder,
            lane,
            memories,
            flushes: false,
            has_one_unit: false,
            shared_limit: None,
            variables: HashMap::new(),
            current: HashMap::new(),
            carries: HashMap::new(),
            is_exact: true,
            delayed: None,
            refusals: Vec::new(),
        })
    }

    /// Forgets what held in the block before.
    pub fn start_block(&mut self) {
        self.current.clear();
        self.carries.clear();
    }

    fn variable(&mut self, register: Register) -> Value {
        *self.variables.entry(register).or_insert_with(|| {
            let ty =
                if matches!(register, Register::Scalar(_) | Register::Vector(_)) { Type::i32() } else { Type::bool() };
            let variable = self.builder.alloca(ty);
            // An undefined scalar could differ between lanes.
            if !matches!(register, Register::Vector(_)) {
                Builder::after(variable).store(ty.zero(), variable);
            }
            variable
        })
    }

    /// A register's value, which for a vector register is right in inactive lanes too.
    pub fn stored(&mut self, register: Register) -> Value {
        let variable = self.variable(register);
        self.builder.load(variable.allocated_type(), variable)
    }

    /// A register's value in the active lanes.
    pub fn get(&mut self, register: Register) -> Value {
        if let Some(&value) = self.current.get(&register) {
            return value;
        }
        let value = match register {
            // Only its bits are kept, so the masks that it was made from are needed only for their bits too.
            Register::Scalar(EXEC) => {
                let active = self.active();
                Placeholder::Ballot.call(&self.builder, &[active])
            }
            Register::Vector(_) => {
                let arguments = [self.active(), self.stored(register)];
                Placeholder::WhereActive.call(&self.builder, &arguments)
            }
            _ => self.stored(register),
        };
        *self.current.entry(register).insert_entry(value).get()
    }

    /// Writes a register in all lanes, and nothing else.
    pub fn put(&mut self, register: Register, value: Value) {
        let variable = self.variable(register);
        self.builder.store(value, variable);
        if register == Register::Bit(EXEC) {
            self.current.retain(|known, _| !matches!(known, Register::Vector(_) | Register::Scalar(EXEC)));
            self.carries.retain(|_, low| !matches!(low.register, Some(Register::Vector(_))));
        }
        self.current.insert(register, value);
    }

    /// Writes a scalar register with its bit, or a vector register in the active lanes.
    pub fn set(&mut self, register: Register, value: Value) {
        match (register, &mut self.delayed) {
            (Register::Scalar(number), _) => self.set_mask(number, value, self.bit_of(value)),
            (Register::Vector(number), Some(delayed)) => delayed.push((number, value)),
            (Register::Vector(_), None) => {
                let (active, old) = (self.active(), self.stored(register));
                self.put(register, self.builder.select(active, value, old));
                self.current.insert(register, value);
            }
            _ => self.put(register, value),
        }
    }

    pub fn set_mask(&mut self, number: u32, mask: Value, bit: Value) {
        self.put(Register::Scalar(number), mask);
        self.put(Register::Bit(number), bit);
    }

    pub fn holds(&self, register: Register, value: Value) -> bool {
        self.current.get(&register) == Some(&value)
    }

    pub fn bit_of(&self, mask: Value) -> Value {
        match mask.as_i64() {
            Some(all @ (0 | -1)) => Value::bool(all != 0),
            _ => self.builder.trunc(self.builder.lshr(mask, self.lane), Type::bool()),
        }
    }

    pub fn active(&mut self) -> Value {
        self.get(Register::Bit(EXEC))
    }

    /// Emits something that only the active lanes may do, and gives its result.
    pub fn if_active(&mut self, emit: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        let active = self.active();
        self.only_if(active, emit)
    }

    /// The result is undefined in the other lanes.
    pub fn only_if(&mut self, condition: Value, emit: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        let before = self.builder.block();
        let [after, inside] = [(); 2].map(|()| before.append_after(""));
        self.builder.branch_if(condition, inside, after);
        self.builder.move_to_end(inside);
        let value = emit(self)?;
        self.builder.branch(after);
        self.builder.move_to_end(after);
        Ok(if value.ty().is_void() {
            value
        } else {
            self.builder.phi(value.ty(), &[(value, inside), (value.ty().undef(), before)])
        })
    }

    /// The library's function for an instruction.
    pub fn semantics(&self, name: &str) -> Result<Value> {
        let name = format!("__hipze_amd_{name}");
        let model = self.library.function(&name).context("it is not supported")?;
        Ok(self
            .module
            .function(&name)
            .unwrap_or_else(|| self.module.add_function(&name, model.value_type()).set_convention(model.convention())))
    }

    /// A result that we cannot compute. The kernel fails only if something needs it.
    pub fn unknown(&mut self, instruction: &Instruction) -> Value {
        self.unknown_because(instruction, "its result is used in a way that is not supported")
    }

    pub fn unknown_because(&mut self, instruction: &Instruction, cause: &str) -> Value {
        self.refusals.push(format!("`{}` at {:#x}: {cause}", instruction.text, instruction.address));
        Placeholder::Unknown.call(&self.builder, &[Value::i32(self.refusals.len() as u32 - 1)])
    }

    pub fn pack(&self, low: Value, high: Value) -> Value {
        // LLVM would narrow the two halves before it saw that they belong together.
        let source = |half: Value, opcode| half.is(opcode).then(|| half.operand(0));
        let shifted = source(high, Opcode::LLVMTrunc)
            .filter(|shift| shift.is(Opcode::LLVMLShr) && shift.operand(1) == Value::i64(32));
        if let Some(whole) =
            source(low, Opcode::LLVMTrunc).filter(|&whole| shifted.is_some_and(|shift| shift.operand(0) == whole))
        {
            return whole;
        }
        let builder = &self.builder;
        builder.or(builder.shl(builder.zext(high, Type::i64()), Value::i64(32)), builder.zext(low, Type::i64()))
    }

    pub fn unpack(&self, wide: Value) -> [Value; 2] {
        [wide, self.builder.lshr(wide, Value::i64(32))].map(|half| self.builder.trunc(half, Type::i32()))
    }

    /// Adds or subtracts with a carry in and out. The two halves of a 64-bit operation become that operation again,
    /// which is what addresses need.
    pub fn with_carry(&mut self, opcode: Opcode, [left, right]: [Value; 2], carry: Option<Value>) -> (Value, Value) {
        let builder = &self.builder;
        let wide = |value| builder.zext(value, Type::i64());
        let exact =
            builder.binary(opcode, builder.binary(opcode, wide(left), wide(right)), carry.map_or(Value::i64(0), wide));
        let carry_out = builder.ugt(exact, Value::i64(u32::MAX.into()));
        let Some(low) = carry.and_then(|carry| self.carries.get(&carry).copied()).filter(|low| low.opcode == opcode)
        else {
            return (builder.trunc(exact, Type::i32()), carry_out);
        };
        let [bottom, top] =
            self.unpack(builder.binary(opcode, self.pack(low.operands[0], left), self.pack(low.operands[1], right)));
        if let Some(register) = low.register.filter(|&register| self.holds(register, low.result)) {
            self.set(register, bottom);
        }
        (top, carry_out)
    }
}
