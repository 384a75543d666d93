//! Loads, stores and atomics on global, shared and private memory.

use anyhow::{Context, Result, bail, ensure};

use super::{
    finish::Placeholder,
    operation::{Action, DataType, Memory, Segment, Update},
    order::Accesses,
    syntax::{Instruction, Operand, Place},
    wave::Wave,
};
use crate::ir::{AtomicOp::*, Ordering, SpirSpace, Type, Value};

const RELAXED: Ordering = Ordering::LLVMAtomicOrderingMonotonic;
const CACHE_MODIFIERS: [&str; 3] = ["glc", "slc", "dlc"];

/// What a load or a store moves.
pub struct Format {
    bits: u32,
    pub signed: bool,
    /// For an access to half a register, where that half starts.
    pub half: Option<u32>,
    /// 64 bits that other waves may see, and so must move in one piece.
    is_pair: bool,
}

impl Format {
    fn of(Memory { ty, half, .. }: Memory) -> Self {
        Self { bits: ty.bits(), signed: ty.is_signed(), half, is_pair: false }
    }

    pub fn ty(&self) -> Type {
        if self.bits <= 32 || self.is_pair { Type::int(self.bits) } else { Type::i32().vector(self.bits / 32) }
    }
}

impl Wave<'_> {
    pub fn scalar_load(&mut self, instruction: &Instruction, words: u32) -> Result<()> {
        instruction.allow(&["offset", "glc", "dlc"])?;
        let (to, base, offset) =
            (instruction.operand(0)?, self.words(instruction.operand(1)?)?, instruction.operand(2)?);
        let offset = match offset.place {
            Place::Scalar(..) => self.integer(offset, 32).map(|offset| self.builder.zext(offset, Type::i64()))?,
            _ => self.signed(offset, 64)?,
        };
        let offset = self.builder.add(offset, Value::i64(instruction.number("offset")? as u64));
        let pointer = self.pointer(Placeholder::Global, &base, offset)?;
        let builder = &self.builder;
        // Each lane makes this load for itself, and all must do so before any changes the memory.
        if !Placeholder::Arguments.is(base[1]) {
            Accesses::GLOBAL_READ.mark(builder);
        }
        let word = |index| {
            builder
                .load(Type::i32(), builder.offset(pointer, Value::i64(4 * index)))
                .set_volatile(instruction.has("glc"))
        };
        self.write_words(to, &(0..u64::from(words)).map(word).collect::<Vec<_>>())
    }

    fn pointer(&self, kind: Placeholder, base: &[Value], offset: Value) -> Result<Value> {
        let &[low, high] = base else { bail!("its address does not have 64 bits") };
        Ok(kind.call(&self.builder, &[low, high, offset]))
    }

    /// `is_scratch` tells of a buffer instruction whether it has the descriptor of private memory.
    pub fn memory(&mut self, instruction: &Instruction, memory: Memory, is_scratch: bool) -> Result<()> {
        let Memory { segment, action, .. } = memory;
        if segment == Segment::Shared {
            return self.shared(instruction, memory);
        }
        instruction.allow(&[&CACHE_MODIFIERS[..], &["offset", "offen"]].concat())?;
        let (operand, format, offset) =
            (|index| instruction.operand(index), Format::of(memory), instruction.number("offset")?);
        let returns = action == Action::Load || (action != Action::Store && instruction.has("glc"));
        let address = usize::from(returns || segment == Segment::Buffer);
        let data = if segment == Segment::Buffer { 0 } else { address + 1 };
        if segment != Segment::Scratch && !is_scratch {
            self.mark_access(memory, returns);
        }
        let pointer = match segment {
            Segment::Flat => {
                let base = self.words(operand(address)?)?;
                self.pointer(Placeholder::Flat, &base, Value::i64(offset as u64))?
            }
            Segment::Global => match self.words(instruction.operands.last().context("an operand is missing")?)? {
                base if base.is_empty() => {
                    let base = self.words(operand(address)?)?;
                    self.pointer(Placeholder::Global, &base, Value::i64(offset as u64))?
                }
                base => {
                    let index = self.integer(operand(address)?, 32)?;
                    self.pointer(
                        Placeholder::Global,
                        &base,
                        self.builder.add(self.builder.zext(index, Type::i64()), Value::i64(offset as u64)),
                    )?
                }
            },
            Segment::Buffer if !is_scratch => return self.buffer(instruction, &format, returns),
            _ => {
                let (own, common) =
                    (self.integer(operand(address)?, 32)?, self.integer(operand(instruction.operands.len() - 1)?, 32)?);
                // A buffer's scalar offset counts the bytes of all lanes.
                let common = self.builder.lshr(common, Value::i32(if segment == Segment::Buffer { 5 } else { 0 }));
                self.within(self.memories.scratch, self.builder.add(own, common), offset)
            }
        };
        let to = returns.then(|| operand(0)).transpose()?;
        if let Action::Atomic { update, .. } = action {
            let data = self.words(operand(data)?)?;
            return self.atomic(update, memory.ty, pointer, &data, to);
        }
        // The hardware takes any address, in each memory. An access that bypasses the caches is an aligned, atomic or
        // volatile one.
        let is_common = matches!(segment, Segment::Global | Segment::Flat);
        let is_volatile = instruction.has("glc") && !instruction.has("slc") && is_common;
        let format = Format { is_pair: is_common && format.bits == 64, ..format };
        let align = if is_volatile { (format.bits / 8).min(if format.is_pair { 8 } else { 4 }) } else { 1 };
        match to {
            Some(to) => self.load(&format, &[pointer], to, align, is_volatile),
            None => self.store(&format, pointer, operand(data)?, align),
        }
    }

    /// A place in a memory with 32-bit addresses, which wrap.
    fn within(&self, memory: Value, address: Value, offset: i64) -> Value {
        let builder = &self.builder;
        builder.offset(memory, builder.zext(builder.add(address, Value::i32(offset as u32)), Type::i64()))
    }

    /// Notes the kind of an access, for `order`.
    fn mark_access(&self, Memory { segment, action, .. }: Memory, returns: bool) {
        let kinds = match action {
            // A volatile or atomic load of global memory bypasses the cache, unless the whole block shares that.
            Action::Load if self.has_one_unit => Accesses::POLL,
            Action::Load => Accesses::SHARED_POLL | Accesses::GLOBAL_READ,
            Action::Atomic { update: Update::With(LLVMAtomicRMWBinOpAdd | LLVMAtomicRMWBinOpSub), .. } if !returns => {
                Accesses::ADD
            }
            _ => Accesses::WRITE,
        };
        let memories = match segment {
            Segment::Flat => Accesses::all(),
            Segment::Shared => Accesses::SHARED,
            _ => Accesses::GLOBAL,
        };
        (kinds & memories).mark(&self.builder);
    }

    fn shared(&mut self, instruction: &Instruction, memory: Memory) -> Result<()> {
        instruction.allow(&["offset", "offset0", "offset1"])?;
        let (operand, format) = (|index| instruction.operand(index), Format::of(memory));
        let returns = matches!(memory.action, Action::Load | Action::Atomic { returns: true, .. });
        let (to, first) = (returns.then(|| operand(0)).transpose()?, usize::from(returns));
        let address = self.integer(operand(first)?, 32)?;
        let offsets = match memory.stride.map(|elements| i64::from(elements * format.bits / 8)) {
            Some(stride) => vec![instruction.number("offset0")? * stride, instruction.number("offset1")? * stride],
            None => vec![instruction.number("offset")?],
        };
        let pointers: Vec<_> =
            offsets.into_iter().map(|offset| self.within(self.memories.shared, address, offset)).collect();
        self.mark_access(memory, returns);
        match memory.action {
            Action::Load => self.load(&format, &pointers, operand(0)?, 1, false),
            Action::Store => pointers
                .into_iter()
                .zip(1..)
                .try_for_each(|(pointer, data)| self.store(&format, pointer, operand(data)?, 1)),
            Action::Atomic { update, .. } => {
                let data = instruction.operands[first + 1..].iter().map(|data| self.words(data));
                let data = data.collect::<Result<Vec<_>>>()?.concat();
                self.atomic(update, memory.ty, pointers[0], &data, to)
            }
        }
    }

    /// Emits an access of so many bits for the lanes that make it, and gives its result.
    fn access(&mut self, pointer: Value, bits: u32, emit: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        let Some(limit) = self.shared_limit.filter(|_| pointer.ty().spir_space() == SpirSpace::SHARED) else {
            return self.if_active(emit);
        };
        let (active, builder) = (self.active(), &self.builder);
        let start = if pointer == self.memories.shared { Value::i64(0) } else { pointer.operand(1) };
        let is_inside = builder.ule(builder.add(start, Value::i64((bits / 8).into())), limit);
        let value = self.only_if(builder.and(active, is_inside), emit)?;
        Ok(if value.ty().is_void() { value } else { self.builder.select(is_inside, value, value.ty().zero()) })
    }

    fn load(&mut self, format: &Format, pointers: &[Value], to: &Operand, align: u32, is_volatile: bool) -> Result<()> {
        let mut words = Vec::new();
        for &pointer in pointers {
            let value = self.access(pointer, format.bits, |this| {
                Ok(this.builder.load(format.ty(), pointer).set_align(align).set_volatile(is_volatile))
            })?;
            if let Some(shift) = format.half {
                return self.write_field(to, self.builder.resize(value, Type::int(16), format.signed), shift);
            } else if format.is_pair {
                words.extend(self.unpack(value));
            } else if value.ty().is_vector() {
                words.extend((0..value.ty().lanes()).map(|index| self.builder.extract(value, index)));
            } else {
                words.push(self.builder.resize(value, Type::i32(), format.signed));
            }
        }
        self.write_words(to, &words)
    }

    fn store(&mut self, format: &Format, pointer: Value, data: &Operand, align: u32) -> Result<()> {
        let words = self.words(data)?;
        ensure!(words.len() as u32 == format.bits.div_ceil(32), "its data does not have {} bits", format.bits);
        let builder = &self.builder;
        let value = match format.ty() {
            _ if format.is_pair => self.pack(words[0], words[1]),
            ty if ty.is_vector() => builder.compose(ty, &words),
            ty => builder.trunc(builder.lshr(words[0], Value::i32(format.half.unwrap_or(0))), ty),
        };
        self.access(pointer, format.bits, |this| Ok(this.builder.store(value, pointer).set_align(align))).map(drop)
    }

    fn atomic(
        &mut self,
        update: Update,
        ty: DataType,
        pointer: Value,
        data: &[Value],
        to: Option<&Operand>,
    ) -> Result<()> {
        let values: Vec<_> = match ty.bits() {
            64 => data.as_chunks().0.iter().map(|&[low, high]| self.pack(low, high)).collect(),
            _ => data.into(),
        };
        // Machine code does not show an atomic's scope, so it gets the widest.
        let scope = if pointer.ty().spir_space() == SpirSpace::SHARED { "workgroup" } else { "" };
        let old = self.access(pointer, ty.bits(), |Self { builder, .. }| match (update, &values[..]) {
            (Update::CompareSwap { expected_first: false }, &[new, expected])
            | (Update::CompareSwap { expected_first: true }, &[expected, new]) => {
                Ok(builder.extract(builder.compare_exchange(pointer, expected, new, RELAXED).set_scope(scope), 0))
            }
            (Update::With(operation), &[value]) => {
                Ok(builder.atomic(operation, pointer, builder.bitcast(value, ty.ty()), RELAXED).set_scope(scope))
            }
            _ => bail!("its data does not have {} bits", ty.bits()),
        })?;
        to.map_or(Ok(()), |to| self.write(to, old))
    }
}
