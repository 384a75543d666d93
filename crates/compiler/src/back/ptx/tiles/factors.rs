//! Brings each factor into the layout of `mma.sync` once, as early as its words exist.
//!
//! If a lane's four words are 16 aligned bytes of shared memory, `ldmatrix` on their address gives just that layout.
//! gfx11's factors are a choice between two such places, which becomes a choice between their addresses.

use std::collections::HashMap;

use super::{mma::Lanes, places::Places};
use crate::{
    ir::{AttributeSite, Builder, DeviceSpace, Layout, Opcode::*, Value},
    tile::WORDS,
};

const BYTES: u32 = 4 * WORDS as u32;

pub struct Factors<'a> {
    places: &'a Places,
    layout: Layout,
    known: HashMap<Vec<Value>, Vec<Value>>,
}

/// A byte of what a load gave.
#[derive(Clone, Copy)]
struct Byte {
    load: Value,
    offset: u32,
}

impl<'a> Factors<'a> {
    pub fn new(places: &'a Places, layout: Layout) -> Self {
        Self { places, layout, known: HashMap::new() }
    }

    /// These words in the new layout, for `user`.
    pub fn get(&mut self, words: &[Value], user: Value) -> Vec<Value> {
        if let Some(known) = self.known.get(words) {
            return known.clone();
        }
        let shuffle_before = |place| Lanes::new(&Builder::before(place)).factor(words);
        match self.load(words, user).or_else(|| self.places.after(words, user).map(shuffle_before)) {
            Some(new) => self.known.entry(words.into()).or_insert(new).clone(),
            None => shuffle_before(user),
        }
    }

    fn load(&self, words: &[Value], user: Value) -> Option<Vec<Value>> {
        let words: Vec<_> = words.iter().copied().map(without_casts).collect();
        let is_choice = |word: &Value| word.is(LLVMSelect) && word.operand(0) == words[0].operand(0);
        let condition = words.iter().all(is_choice).then(|| words[0].operand(0)).filter(|it| !it.ty().is_vector());
        let side = |index| self.in_a_row(&words.iter().map(|word| word.operand(index)).collect::<Vec<_>>());
        let sides = if condition.is_some() { vec![side(1)?, side(2)?] } else { vec![self.in_a_row(&words)?] };

        let loads: Vec<_> = sides.iter().flatten().map(|byte| byte.load).collect();
        let place = self.places.after(&[&loads, condition.as_slice()].concat(), user)?;
        let from_first_load = place.block().instructions().into_iter().skip_while(|it| !loads.contains(it));
        let is_unchanged = !from_first_load.take_while(|&it| it != place).any(may_change_memory);
        if !is_unchanged || loads.iter().any(|load| load.block() != place.block()) {
            return None;
        }
        let builder = Builder::before(place);
        let start = |side: &[Byte]| builder.offset(side[0].load.operand(0), Value::i64(side[0].offset.into()));
        let first = start(&sides[0]);
        let address = condition.map_or(first, |condition| builder.select(condition, first, start(&sides[1])));
        let all = builder.intrinsic("llvm.nvvm.ldmatrix.sync.aligned.m8n8.x4.b16", &[address.ty()], &[address]);
        all.with_attributes(&["convergent"]);
        Some((0..WORDS as u32).map(|index| builder.extract(all, index)).collect())
    }

    /// The bytes of these words, if they follow each other in shared memory from an aligned address.
    fn in_a_row(&self, words: &[Value]) -> Option<Vec<Byte>> {
        let bytes = (0..BYTES).map(|at| origin(words[at as usize / 4], at % 4, 0)).collect::<Option<Vec<_>>>()?;
        let (base, start) = self.address(bytes[0]);
        let is_in_row = (0..).zip(&bytes).all(|(at, &byte)| self.address(byte) == (base, start + at));
        let is_aligned = bytes[0].load.align() >= BYTES && bytes[0].offset.is_multiple_of(BYTES);
        (is_in_row && is_aligned && base.ty().device_space() == DeviceSpace::SHARED).then_some(bytes)
    }

    /// A pointer, and a constant offset from it.
    fn address(&self, byte: Byte) -> (Value, i64) {
        let (mut pointer, mut offset) = (byte.load.operand(0), i64::from(byte.offset));
        while pointer.is(LLVMGetElementPtr)
            && let (constant, terms) = self.layout.gep_terms(pointer)
            && terms.is_empty()
        {
            (pointer, offset) = (pointer.operand(0), offset + constant);
        }
        (pointer, offset)
    }
}

fn without_casts(value: Value) -> Value {
    if value.is(LLVMBitCast) { without_casts(value.operand(0)) } else { value }
}

/// Or may let the lane see what others have written.
fn may_change_memory(instruction: Value) -> bool {
    let is_pure = |callee: Value| callee.attribute_number(AttributeSite::Function, "memory") == Some(0);
    let is_ours = |callee: Value| ["shfl", "ldmatrix"].iter().any(|it| callee.name().starts_with(&format!("llvm.nvvm.{it}")));
    match instruction.opcode() {
        Some(LLVMCall) => !instruction.called_function().is_some_and(|callee| is_pure(callee) || is_ours(callee)),
        Some(LLVMLoad) => instruction.is_volatile() || instruction.is_atomic(),
        Some(LLVMStore | LLVMFence | LLVMAtomicRMW | LLVMAtomicCmpXchg) => true,
        _ => false,
    }
}

/// The plain load that a byte of a value comes from.
fn origin(value: Value, byte: u32, depth: u32) -> Option<Byte> {
    const MAX_DEPTH: u32 = 40;
    let from = |index, byte| origin(value.operand(index), byte, depth + 1);
    let constant = |index: usize| u32::try_from(value.operand(index).as_u64()?).ok();
    let bits = value.ty().scalar().bits();
    if depth > MAX_DEPTH || bits == 0 || !bits.is_multiple_of(8) || byte >= value.ty().bits() / 8 {
        return None;
    }
    let (size, is_scalar) = (bits / 8, !value.ty().is_vector());
    match value.opcode()? {
        LLVMLoad => (!may_change_memory(value)).then_some(Byte { load: value, offset: byte }),
        LLVMBitCast | LLVMFreeze => from(0, byte),
        LLVMTrunc if is_scalar => from(0, byte),
        LLVMLShr if is_scalar => from(0, byte + constant(1).filter(|count| count.is_multiple_of(8))? / 8),
        LLVMExtractElement => from(0, constant(1)?.checked_mul(size)? + byte),
        LLVMInsertElement if constant(2)? == byte / size => from(1, byte % size),
        LLVMInsertElement => from(0, byte),
        LLVMShuffleVector => {
            let (member, count) = (value.shuffle_mask()[(byte / size) as usize]?, value.operand(0).ty().lanes());
            from((member / count) as usize, member % count * size + byte % size)
        }
        _ => None,
    }
}
