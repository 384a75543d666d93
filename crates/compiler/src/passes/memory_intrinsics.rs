//! Expands `memcpy`, `memmove` and `memset` into loads and stores that are as wide as the alignment allows.

use anyhow::Result;

use super::{Unit, walk};
use crate::ir::{AttributeSite::Parameter, Builder, SpirSpace, Type, Value};

/// More accesses than this become a loop.
const MAX_UNROLLED: u64 = 16;

struct Transfer {
    to: Value,
    /// A pointer, or the byte to fill with.
    from: Value,
    /// The bytes of the widest access.
    width: u64,
    /// What both addresses are multiples of.
    align: u64,
    volatile: bool,
}

pub fn run(unit: &mut Unit) -> Result<()> {
    expand(unit.instructions());
    Ok(())
}

/// Expands those of these instructions that are such calls.
pub fn expand(instructions: impl IntoIterator<Item = Value>) {
    for call in instructions {
        let may_overlap = match walk::intrinsic(call).as_deref() {
            Some("llvm.memcpy" | "llvm.memcpy.inline" | "llvm.memset" | "llvm.memset.inline") => false,
            Some("llvm.memmove") => true,
            _ => continue,
        };
        let (to, from) = (call.operand(0), call.operand(1));
        let align = |index| call.attribute_number(Parameter(index), "align").unwrap_or(1);
        let align = if from.ty().is_pointer() { align(0).min(align(1)) } else { align(0) };
        // Devices keep private arrays in registers more readily when no access spans elements.
        let is_private = |value: Value| value.ty() == Type::pointer(SpirSpace::PRIVATE);
        let width = align.min(if is_private(to) || is_private(from) { 4 } else { 16 });
        Transfer { to, from, width, align, volatile: !call.operand(3).is_zero() }.expand(call, may_overlap);
        call.erase();
    }
}

impl Transfer {
    fn expand(&self, call: Value, may_overlap: bool) {
        let builder = Builder::before(call);
        let length = builder.resize(call.operand(2), Type::i64(), false);
        match length.as_u64() {
            Some(bytes) if bytes / self.width <= MAX_UNROLLED => self.unrolled(&builder, 0, bytes),
            _ if may_overlap => {
                let address = |pointer| {
                    builder
                        .ptr_to_int(builder.address_space_cast(pointer, Type::pointer(SpirSpace::GENERIC)), Type::i64())
                };
                let backwards = builder.ugt(address(self.to), address(self.from));
                self.repeat(call, Value::i64(0), length, 1, Some(backwards));
            }
            _ => {
                let whole = builder.and(length, Value::i64(!(self.width - 1)));
                self.repeat(call, Value::i64(0), whole, self.width, None);
                match whole.as_u64().zip(length.as_u64()) {
                    Some((start, end)) => self.unrolled(&Builder::before(call), start, end),
                    None if self.width > 1 => self.repeat(call, whole, length, 1, None),
                    None => {}
                }
            }
        }
    }

    /// Reads everything before it writes, so the ranges may overlap.
    fn unrolled(&self, builder: &Builder, mut offset: u64, end: u64) {
        let mut pieces = Vec::new();
        while offset < end {
            let bytes = self.width.min(1 << (end - offset).ilog2());
            pieces.push((offset, bytes, self.read(builder, Value::i64(offset), bytes)));
            offset += bytes;
        }
        for (offset, bytes, value) in pieces {
            // With this, a device's compiler can join the pieces of the side that is not private.
            let align = 1 << (self.align.min(16) | offset).trailing_zeros();
            self.write(builder, Value::i64(offset), bytes, value).set_align(align);
            self.from.ty().is_pointer().then(|| value.set_align(align));
        }
    }

    /// Puts a loop from `start` to `end` in front of `call`.
    fn repeat(&self, call: Value, start: Value, end: Value, bytes: u64, backwards: Option<Value>) {
        let head = call.block();
        let (tail, body) = (head.split_before(call), head.append_after(""));
        let builder = Builder::at_end(head);
        builder.branch_if(builder.ult(start, end), body, tail);
        builder.move_to_end(body);
        let done = builder.phi(Type::i64(), &[(start, head)]);
        let next = builder.add(done, Value::i64(bytes)).set_nuw(true);
        let offset = backwards.map_or(done, |backwards| builder.select(backwards, builder.sub(end, next), done));
        self.write(&builder, offset, bytes, self.read(&builder, offset, bytes));
        done.add_incoming(next, body);
        builder.branch_if(builder.ult(next, end), body, tail);
    }

    fn read(&self, builder: &Builder, offset: Value, bytes: u64) -> Value {
        let ty = if bytes == 16 { Type::i32().vector(4) } else { Type::int(bytes as u32 * 8) };
        if self.from.ty().is_pointer() {
            let address = builder.offset(self.from, offset).set_in_bounds(true);
            return builder.load(ty, address).set_align(bytes as u32).set_volatile(self.volatile);
        }
        let word = builder.mul(builder.zext(self.from, ty.scalar()), ty.scalar().const_int(0x0101_0101_0101_0101));
        if ty.is_vector() { builder.compose(ty, &[word; 4]) } else { word }
    }

    fn write(&self, builder: &Builder, offset: Value, bytes: u64, value: Value) -> Value {
        let address = builder.offset(self.to, offset).set_in_bounds(true);
        builder.store(value, address).set_align(bytes as u32).set_volatile(self.volatile)
    }
}
