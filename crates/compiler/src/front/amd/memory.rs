//! Loads, stores and atomics on global, shared and private memory.

use anyhow::{Context, Result, bail, ensure};

use super::{
    finish::Placeholder,
    in_step::Access,
    syntax::{Instruction, Operand, Place},
    wave::Wave,
};
use crate::{
    ir::{AtomicOp, AtomicOp::*, Ordering, Type, Value},
    passes::{primitives::Primitive, space},
};

const RELAXED: Ordering = Ordering::LLVMAtomicOrderingMonotonic;
const CACHE_MODIFIERS: [&str; 3] = ["glc", "slc", "dlc"];

/// What a load or a store moves, as the words of its name tell.
pub struct Format {
    bits: u32,
    pub signed: bool,
    /// For an access to half a register, where that half starts.
    pub half: Option<u32>,
    /// 64 bits that other waves may see, and so must move in one piece.
    is_pair: bool,
}

impl Format {
    fn of(words: &[&str]) -> Result<Self> {
        let is_type = |word: &&&str| word.starts_with(['b', 'u', 'i', 'f']) && word[1..].parse::<u32>().is_ok();
        let known = ["d16", "hi", "2addr", "stride64", "rtn"];
        ensure!(words.iter().skip(1).all(|word| is_type(&word) || known.contains(word)), "it is not supported");
        let ty = words.iter().find(is_type).context("it is not supported")?;
        let half = words.contains(&"d16").then_some(if words.contains(&"hi") { 16 } else { 0 });
        Ok(Self { bits: ty[1..].parse()?, signed: ty.starts_with('i'), half, is_pair: false })
    }

    pub fn ty(&self) -> Type {
        if self.bits <= 32 || self.is_pair { Type::int(self.bits) } else { Type::i32().vector(self.bits / 32) }
    }
}

fn atomic_operation(name: &str, ty: &str) -> Option<AtomicOp> {
    Some(match (name, &ty[..1]) {
        ("swap" | "storexchg", _) => LLVMAtomicRMWBinOpXchg,
        ("add", "f") => LLVMAtomicRMWBinOpFAdd,
        ("min", "f") => LLVMAtomicRMWBinOpFMin,
        ("max", "f") => LLVMAtomicRMWBinOpFMax,
        ("add", _) => LLVMAtomicRMWBinOpAdd,
        ("sub", _) => LLVMAtomicRMWBinOpSub,
        ("min", "i") => LLVMAtomicRMWBinOpMin,
        ("max", "i") => LLVMAtomicRMWBinOpMax,
        ("min", _) => LLVMAtomicRMWBinOpUMin,
        ("max", _) => LLVMAtomicRMWBinOpUMax,
        ("and", _) => LLVMAtomicRMWBinOpAnd,
        ("or", _) => LLVMAtomicRMWBinOpOr,
        ("xor", _) => LLVMAtomicRMWBinOpXor,
        ("inc", _) => LLVMAtomicRMWBinOpUIncWrap,
        ("dec", _) => LLVMAtomicRMWBinOpUDecWrap,
        _ => return None,
    })
}

impl Wave<'_> {
    pub fn scalar_load(&mut self, instruction: &Instruction) -> Result<()> {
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
        let word = |index| {
            builder
                .load(Type::i32(), builder.offset(pointer, Value::i64(4 * index)))
                .set_volatile(instruction.has("glc"))
        };
        self.write_words(to, &(0..to.registers()?.len() as u64).map(word).collect::<Vec<_>>())
    }

    fn pointer(&self, kind: Placeholder, base: &[Value], offset: Value) -> Result<Value> {
        let &[low, high] = base else { bail!("its address does not have 64 bits") };
        Ok(kind.call(&self.builder, &[low, high, offset]))
    }

    /// `is_scratch` tells of a buffer instruction whether it has the descriptor of private memory.
    pub fn memory(&mut self, instruction: &Instruction, is_scratch: bool) -> Result<()> {
        if self.across_lanes(instruction)? {
            return Ok(());
        }
        let words: Vec<_> = instruction.name.split('_').collect();
        let (unit, words) = match &words[..] {
            ["ds", words @ ..] => return self.shared(instruction, words),
            [unit, "atomic", words @ ..] | [unit, words @ ..] if !words.is_empty() => (*unit, words),
            _ => bail!("it is not supported"),
        };
        instruction.allow(&[&CACHE_MODIFIERS[..], &["offset", "offen"]].concat())?;
        let (operand, format, offset) =
            (|index| instruction.operand(index), Format::of(words)?, instruction.number("offset")?);
        let is_atomic = !matches!(words[0], "load" | "store");
        let returns = words[0] == "load" || (is_atomic && instruction.has("glc"));
        let address = usize::from(returns || unit == "buffer");
        let data = if unit == "buffer" { 0 } else { address + 1 };
        let pointer = match unit {
            "flat" => {
                let base = self.words(operand(address)?)?;
                self.pointer(Placeholder::Flat, &base, Value::i64(offset as u64))?
            }
            "global" => match self.words(instruction.operands.last().context("an operand is missing")?)? {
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
            "buffer" if !is_atomic && !is_scratch => return self.buffer(instruction, &format, returns),
            "scratch" | "buffer" if !is_atomic => {
                let (own, common) =
                    (self.integer(operand(address)?, 32)?, self.integer(operand(instruction.operands.len() - 1)?, 32)?);
                // A buffer's scalar offset counts the bytes of all lanes.
                let common = self.builder.lshr(common, Value::i32(if unit == "buffer" { 5 } else { 0 }));
                self.within(self.memories.scratch, self.builder.add(own, common), offset)
            }
            _ => bail!("it is not supported"),
        };
        let to = returns.then(|| operand(0)).transpose()?;
        if unit == "flat" || (unit == "global" && self.is_exact) {
            self.keep_in_step(if words[0] == "load" { Access::Read } else { Access::Write });
        }
        if is_atomic {
            let data = self.words(operand(data)?)?;
            return self.atomic(words, pointer, &data, to);
        }
        // The hardware takes any address, in each memory. An access that bypasses the caches is an aligned, atomic or
        // volatile one.
        let is_common = matches!(unit, "global" | "flat");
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

    /// Lets all lanes finish their accesses before the next one starts.
    pub fn keep_in_step(&mut self, access: Access) {
        let barrier = Primitive::WarpBarrier.call(&self.builder, &[]);
        self.barriers.insert(barrier, access);
    }

    fn shared(&mut self, instruction: &Instruction, words: &[&str]) -> Result<()> {
        instruction.allow(&["offset", "offset0", "offset1"])?;
        let (operand, format) = (|index| instruction.operand(index), Format::of(words)?);
        let returns = words[0] == "load" || words.contains(&"rtn");
        let (to, first) = (returns.then(|| operand(0)).transpose()?, usize::from(returns));
        let address = self.integer(operand(first)?, 32)?;
        let stride = i64::from(format.bits / 8) * if words.contains(&"stride64") { 64 } else { 1 };
        let offsets = match words.contains(&"2addr") {
            true => vec![instruction.number("offset0")? * stride, instruction.number("offset1")? * stride],
            false => vec![instruction.number("offset")?],
        };
        let pointers: Vec<_> =
            offsets.into_iter().map(|offset| self.within(self.memories.shared, address, offset)).collect();
        self.keep_in_step(match words {
            ["load", ..] => Access::Read,
            ["add" | "sub", "u32" | "u64"] => Access::Add,
            _ => Access::Write,
        });
        match (words[0], to) {
            ("load", Some(to)) => self.load(&format, &pointers, to, 1, false),
            ("store", None) => pointers
                .into_iter()
                .zip(1..)
                .try_for_each(|(pointer, data)| self.store(&format, pointer, operand(data)?, 1)),
            (name, _) => {
                ensure!(pointers.len() == 1, "it is not supported");
                let mut data = instruction.operands[first + 1..]
                    .iter()
                    .map(|data| self.words(data))
                    .collect::<Result<Vec<_>>>()?;
                // gfx10's exchange has the expected value first.
                if name == "cmpst" {
                    data.reverse();
                }
                self.atomic(words, pointers[0], &data.concat(), to)
            }
        }
    }

    fn load(&mut self, format: &Format, pointers: &[Value], to: &Operand, align: u32, is_volatile: bool) -> Result<()> {
        let mut words = Vec::new();
        for &pointer in pointers {
            let value = self.if_active(|this| {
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
        self.if_active(|this| Ok(this.builder.store(value, pointer).set_align(align))).map(drop)
    }

    /// The data of a comparing exchange is the new value, then the expected one.
    fn atomic(&mut self, words: &[&str], pointer: Value, data: &[Value], to: Option<&Operand>) -> Result<()> {
        let (name, suffix) = (words[0], words[words.len() - 1]);
        let values: Vec<_> = if suffix.ends_with("64") {
            data.as_chunks().0.iter().map(|&[low, high]| self.pack(low, high)).collect()
        } else {
            data.into()
        };
        let scope = if pointer.ty().address_space() == space::SHARED { "workgroup" } else { "device" };
        let old = self.if_active(|Self { builder, .. }| match values[..] {
            [new, expected] if name.starts_with("cmp") && !suffix.starts_with('f') => {
                Ok(builder.extract(builder.compare_exchange(pointer, expected, new, RELAXED).set_scope(scope), 0))
            }
            [value] => {
                let real = if value.ty() == Type::i64() { Type::f64() } else { Type::f32() };
                let value = if suffix.starts_with('f') { builder.bitcast(value, real) } else { value };
                Ok(builder
                    .atomic(atomic_operation(name, suffix).context("it is not supported")?, pointer, value, RELAXED)
                    .set_scope(scope))
            }
            _ => bail!("it is not supported"),
        })?;
        to.map_or(Ok(()), |to| self.write(to, old))
    }
}
