//! Joins the accesses to the fields of small records that lie side by side across the lanes, such as `float4`s.
//!
//! Each field alone is strided, which makes a store a scatter. Together they cover a range of memory.

use crate::{
    divergence::Divergence,
    ir::{Builder, Layout, Opcode, Type, Value},
};

const MAX_FIELDS: usize = 4;

#[derive(Clone, Copy)]
struct Field {
    access: Value,
    record: Value,
    offset: i64,
    ty: Type,
}

impl Field {
    fn of(access: Value) -> Option<Self> {
        let (pointer, ty) = match access.opcode()? {
            Opcode::LLVMLoad => (access.operand(0), access.ty()),
            Opcode::LLVMStore => (access.operand(1), access.operand(0).ty()),
            _ => return None,
        };
        let step = pointer.is(Opcode::LLVMGetElementPtr).then(|| pointer.operand(1).as_i64()).flatten();
        let record = if step.is_some() { pointer.operand(0) } else { pointer };
        let is_plain =
            !access.is_volatile() && !access.is_atomic() && !ty.is_vector() && matches!(ty.bits(), 8 | 16 | 32 | 64);
        is_plain.then_some(Self { access, record, offset: step.unwrap_or(0), ty })
    }

    fn goes_with(&self, other: &Self) -> bool {
        (self.record, self.ty, self.access.opcode()) == (other.record, other.ty, other.access.opcode())
    }
}

fn touches_memory(instruction: &Value) -> bool {
    use Opcode::*;
    matches!(
        instruction.opcode(),
        Some(LLVMLoad | LLVMStore | LLVMCall | LLVMFence | LLVMAtomicRMW | LLVMAtomicCmpXchg)
    )
}

/// Only accesses with no other between them are joined, so none moves past another.
pub fn join(divergence: &Divergence, layout: Layout) {
    let mut records = Vec::new();
    for block in &divergence.cfg.blocks {
        let accesses: Vec<_> = block.instructions().into_iter().filter(touches_memory).map(Field::of).collect();
        for run in accesses.chunk_by(|left, right| left.zip(*right).is_some_and(|(left, right)| left.goes_with(&right)))
        {
            let fields: Vec<_> = run.iter().flatten().copied().collect();
            if (2..=MAX_FIELDS).contains(&fields.len()) && fill_their_stride(&fields, divergence, layout) {
                records.push(fields);
            }
        }
    }
    records.into_iter().for_each(replace);
}

fn fill_their_stride(fields: &[Field], divergence: &Divergence, layout: Layout) -> bool {
    let (size, count) = (layout.size(fields[0].ty) as i64, fields.len() as i64);
    let mut offsets: Vec<_> = fields.iter().map(|field| field.offset).collect();
    offsets.sort_unstable();
    let stride = divergence.shape(fields[0].record).form().map(|form| form.offsets[1].wrapping_sub(form.offsets[0]));
    stride == Some(size * count) && offsets.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == size)
}

fn replace(mut fields: Vec<Field>) {
    let (first, is_store) = (fields[0], fields[0].access.is(Opcode::LLVMStore));
    let builder = Builder::before(if is_store { fields[fields.len() - 1].access } else { first.access });
    fields.sort_by_key(|field| field.offset);
    let (ty, start) =
        (first.ty.vector(fields.len() as u32), builder.offset(first.record, Value::i64(fields[0].offset as u64)));
    if is_store {
        let values: Vec<_> = fields.iter().map(|field| field.access.operand(0)).collect();
        builder.store(builder.compose(ty, &values), start).set_align(1);
    } else {
        let whole = builder.load(ty, start).set_align(1);
        (0..).zip(&fields).for_each(|(index, field)| field.access.replace_uses(builder.extract(whole, index)));
    }
    fields.iter().for_each(|field| field.access.erase());
}
