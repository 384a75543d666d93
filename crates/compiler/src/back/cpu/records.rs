//! Joins the accesses to the fields of small records that lie side by side across the lanes, such as `float4`s.
//!
//! Each field alone is strided, which makes a store a scatter. Together they cover a range of memory. Where the records
//! lie far apart, as the rows of a tile do, loads of their neighbouring words become one gather.

use std::collections::{HashMap, HashSet};

use super::access::{self, Piece};
use crate::{
    divergence::Divergence,
    ir::{AttributeSite, Builder, Layout, Opcode, Type, Value},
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

/// A store never moves past another access, and a load only past plain loads.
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
    let joined: HashSet<_> = records.iter().flatten().map(|field| field.access).collect();
    for block in &divergence.cfg.blocks {
        for stretch in block.instructions().split(|&it| may_change_memory(it)) {
            let loads = stretch.iter().filter(|it| !joined.contains(it)).filter_map(|&it| Field::of(it));
            records.extend(neighbours(loads.filter(|load| is_strided(load, divergence))));
        }
    }
    records.into_iter().for_each(replace);
}

fn may_change_memory(instruction: Value) -> bool {
    match instruction.opcode() {
        Some(Opcode::LLVMLoad) => instruction.is_volatile() || instruction.is_atomic(),
        Some(Opcode::LLVMCall) => instruction
            .called_function()
            .is_none_or(|callee| callee.attribute_number(AttributeSite::Function, "memory") != Some(0)),
        _ => touches_memory(&instruction),
    }
}

/// Whether it loads a word, and the lanes' words have gaps between them.
fn is_strided(load: &Field, divergence: &Divergence) -> bool {
    let is_simple = |piece: &Piece| piece.is_contiguous() || piece.is_broadcast();
    let pieces = || access::pieces(divergence.shape(load.record).form()?, 4, 1);
    load.ty.bits() == 32 && !pieces().is_some_and(|pieces| pieces.iter().all(is_simple))
}

/// The runs of adjacent words among these loads. Each starts with the load that comes first.
fn neighbours(loads: impl Iterator<Item = Field>) -> Vec<Vec<Field>> {
    let mut first_loads = HashMap::new();
    let with_rank =
        |(place, load): (usize, Field)| (*first_loads.entry((load.record, load.ty)).or_insert(place), place, load);
    let mut loads: Vec<_> = loads.enumerate().map(with_rank).collect();
    loads.sort_by_key(|&(record, _, load)| (record, load.offset));
    let runs = loads.chunk_by_mut(|left, right| left.0 == right.0 && right.2.offset.wrapping_sub(left.2.offset) == 4);
    let in_program_order = |run: &mut [(usize, usize, Field)]| {
        run.sort_by_key(|&(_, place, _)| place);
        run.iter().map(|&(.., load)| load).collect()
    };
    runs.flat_map(|run| run.chunks_mut(MAX_FIELDS)).filter(|run| run.len() > 1).map(in_program_order).collect()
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
