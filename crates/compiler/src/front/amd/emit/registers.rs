//! A wave's registers, as variables of one lane.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
};

use anyhow::Result;

use super::words::{pack, unpack};
use crate::{
    front::amd::{decode::EXEC, target::Target},
    ir::{Builder, Opcode, Type, Value},
    primitive::Primitive,
};

const EXEC_HIGH: u32 = EXEC + 1;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Register {
    Scalar(u32),
    /// This lane's bit of the mask that starts at a scalar register. Most masks are only ever used so, and then need no ballot.
    Bit(u32),
    Vector(u32),
    Scc,
    /// Whether `float` arithmetic keeps subnormal numbers.
    KeepsSubnormals,
    /// Whether this lane has made an access through a swizzled or structured buffer descriptor.
    UsedUnsupportedBuffer,
}

impl Register {
    /// The other register of a pair that starts with this one.
    pub fn next(self) -> Option<Self> {
        match self {
            Self::Scalar(number) => Some(Self::Scalar(number + 1)),
            Self::Vector(number) => Some(Self::Vector(number + 1)),
            _ => None,
        }
    }
}

/// An addition or a subtraction that may be the low half of one of 64 bits.
#[derive(Clone, Copy)]
pub struct LowHalf {
    pub opcode: Opcode,
    pub operands: [Value; 2],
    /// The registers that would hold the operands' high halves, where an addition may name those in either order.
    pub high_halves: [Option<Register>; 2],
    pub register: Option<Register>,
    pub result: Value,
}

pub struct Registers<'a> {
    pub builder: &'a Builder,
    pub lane: Value,
    pub target: Target<'a>,
    variables: RefCell<HashMap<Register, Value>>,
    /// What registers hold in this block. For a vector register, that is only right in the active lanes.
    current: RefCell<HashMap<Register, Value>>,
    /// What each carry bit of this block came from.
    carries: RefCell<HashMap<Value, LowHalf>>,
    /// The vector writes that [`Self::delay_writes`] holds back.
    delayed: RefCell<Option<Vec<(Register, Value)>>>,
    has_read_unset_scalar: Cell<bool>,
}

impl<'a> Registers<'a> {
    pub fn new(builder: &'a Builder, target: Target<'a>) -> Self {
        let (variables, current, carries, delayed, has_read_unset_scalar) = Default::default();
        Self {
            builder,
            lane: Primitive::Lane.call(builder, &[]),
            target,
            variables,
            current,
            carries,
            delayed,
            has_read_unset_scalar,
        }
    }

    /// Forgets what held in the block before.
    pub fn start_block(&self) {
        self.current.borrow_mut().clear();
        self.carries.borrow_mut().clear();
    }

    /// A register's value in the active lanes.
    pub fn get(&self, register: Register) -> Value {
        if let Some(&value) = self.current.borrow().get(&register) {
            return value;
        }
        let value = match register {
            // EXEC is read from its bit in each lane, so that the masks it was made from need no ballots.
            Register::Scalar(EXEC) => Primitive::Ballot.call_in_all_lanes(self.builder, &[self.active()]),
            Register::Scalar(EXEC_HIGH) if self.mask_words() == 2 => {
                Primitive::BallotHigh.call_in_all_lanes(self.builder, &[self.active()])
            }
            Register::Vector(_) => {
                Primitive::WhereActive.call(self.builder, &[self.active(), self.get_in_all_lanes(register)])
            }
            _ => self.get_in_all_lanes(register),
        };
        self.current.borrow_mut().insert(register, value);
        value
    }

    /// A register's value, which for a vector register is right in inactive lanes too.
    pub fn get_in_all_lanes(&self, register: Register) -> Value {
        let is_scalar = matches!(register, Register::Scalar(..EXEC) | Register::Bit(..EXEC) | Register::Scc);
        if is_scalar && !self.variables.borrow().contains_key(&register) {
            self.has_read_unset_scalar.set(true);
        }
        let variable = self.variable(register);
        self.builder.load(variable.allocated_type(), variable)
    }

    /// Whether an instruction has read a scalar register that none before it has written.
    pub fn has_read_unset_scalar(&self) -> bool {
        self.has_read_unset_scalar.get()
    }

    /// This lane's bit of EXEC.
    pub fn active(&self) -> Value {
        self.get(Register::Bit(EXEC))
    }

    /// Writes a scalar register with its bit, or a vector register in the active lanes.
    pub fn set(&self, register: Register, value: Value) {
        match register {
            Register::Scalar(number) if self.mask_words() == 1 => self.set_mask(number, value, self.bit_of(value)),
            Register::Scalar(number) => {
                // It is half of a mask, whose other lanes keep their bits.
                let (builder, bit) = (self.builder, Register::Bit(number & !1));
                let is_its_lane = builder.eq(builder.lshr(self.lane, Value::i32(5)), Value::i32(number & 1));
                let own = builder.trunc(builder.lshr(value, builder.and(self.lane, Value::i32(31))), Type::bool());
                let old = builder.load(Type::bool(), self.variable(bit));
                self.set_in_all_lanes(register, value);
                self.set_in_all_lanes(bit, builder.select(is_its_lane, own, old));
            }
            Register::Vector(_) if let Some(delayed) = &mut *self.delayed.borrow_mut() => {
                delayed.push((register, value))
            }
            Register::Vector(_) => {
                let (active, old) = (self.active(), self.get_in_all_lanes(register));
                self.set_in_all_lanes(register, self.builder.select(active, value, old));
                self.current.borrow_mut().insert(register, value);
            }
            _ => self.set_in_all_lanes(register, value),
        }
    }

    /// The scalar registers that a mask takes.
    pub fn mask_words(&self) -> u32 {
        self.target.wave_size / 32
    }

    pub fn mask_type(&self) -> Type {
        Type::int(self.target.wave_size)
    }

    /// The mask that starts at a scalar register.
    pub fn mask(&self, number: u32) -> Value {
        let word = |index| self.get(Register::Scalar(number + index));
        if self.mask_words() == 1 { word(0) } else { pack(self.builder, word(0), word(1)) }
    }

    /// Writes a mask whose bit for this lane is known.
    pub fn set_mask(&self, number: u32, mask: Value, bit: Value) {
        let words = if self.mask_words() == 1 { &[mask][..] } else { &unpack(self.builder, mask) };
        (number..).zip(words).for_each(|(number, &word)| self.set_in_all_lanes(Register::Scalar(number), word));
        self.set_in_all_lanes(Register::Bit(number), bit);
    }

    /// The mask of the lanes in which a condition holds.
    pub fn ballot(&self, condition: Value) -> Value {
        let word = |primitive: Primitive| primitive.call_in_all_lanes(self.builder, &[condition]);
        let low = word(Primitive::Ballot);
        if self.mask_words() == 1 { low } else { pack(self.builder, low, word(Primitive::BallotHigh)) }
    }

    pub fn set_in_all_lanes(&self, register: Register, value: Value) {
        self.builder.store(value, self.variable(register));
        let mut current = self.current.borrow_mut();
        if register == Register::Bit(EXEC) {
            current.retain(|known, _| !matches!(known, Register::Vector(_) | Register::Scalar(EXEC | EXEC_HIGH)));
            self.carries.borrow_mut().retain(|_, low| !matches!(low.register, Some(Register::Vector(_))));
        }
        current.insert(register, value);
    }

    /// Gives the writes to vector registers that `emit` asks for, and does not make them.
    pub fn delay_writes(&self, emit: impl FnOnce() -> Result<()>) -> Result<Vec<(Register, Value)>> {
        self.delayed.replace(Some(Vec::new()));
        emit()?;
        Ok(self.delayed.take().unwrap_or_default())
    }

    pub fn holds(&self, register: Register, value: Value) -> bool {
        self.current.borrow().get(&register) == Some(&value)
    }

    /// A number as the index of a lane, which wraps round the wave.
    pub fn wrap_lane(&self, number: Value) -> Value {
        self.builder.and(number, Value::i32(self.target.wave_size - 1))
    }

    /// This lane's bit of a mask.
    pub fn bit_of(&self, mask: Value) -> Value {
        match mask.as_i64() {
            Some(all @ (0 | -1)) => Value::bool(all != 0),
            _ => self.bit_at(mask, self.lane),
        }
    }

    pub fn bit_at(&self, mask: Value, lane: Value) -> Value {
        self.builder.trunc(self.builder.lshr(mask, self.builder.zext(lane, mask.ty())), Type::bool())
    }

    pub fn note_carry(&self, carry: Value, low_half: LowHalf) {
        if carry.is_instruction() {
            self.carries.borrow_mut().insert(carry, low_half);
        }
    }

    pub fn source_of_carry(&self, carry: Value) -> Option<LowHalf> {
        self.carries.borrow().get(&carry).copied()
    }

    fn variable(&self, register: Register) -> Value {
        *self.variables.borrow_mut().entry(register).or_insert_with(|| {
            let ty =
                if matches!(register, Register::Scalar(_) | Register::Vector(_)) { Type::i32() } else { Type::bool() };
            let variable = self.builder.alloca(ty);
            // A register that was never written has some value, on which code may branch. `undef` would not allow that.
            Builder::after(variable).store(ty.zero(), variable);
            variable
        })
    }
}
