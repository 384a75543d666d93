//! Brings each factor into the layout of `mma.sync` once, as early as its words exist.
//!
//! | A lane's 16 bytes are | They come from |
//! |---|---|
//! | In a row in shared memory | `ldmatrix` on their address, which gives just that layout |
//! | Halves at a stride there, beside those of the next lane | `ldmatrix.trans` |
//! | Anything else | Shuffles |
//!
//! gfx11's factors are a choice between two such places, which becomes a choice between their addresses.

use std::collections::HashMap;

use super::{
    mma::{Lanes, Side},
    origins::{self, Origin},
    places::Places,
};
use crate::{
    ir::{self, AttributeSite, Builder, DeviceSpace, Opcode::*, Type, Value},
    passes::walk,
    tile::{Form, WORDS, exchange::Warp},
};

/// Those of a row of `ldmatrix`, which must be aligned to as many.
const BYTES: u32 = 4 * WORDS as u32;
/// The lanes that give the rows of one of its four matrices.
const GROUP: usize = 8;

/// The factors that have been brought into the new layout so far.
pub struct FactorCache<'a> {
    places: &'a Places,
    data_layout: ir::Layout,
    known: HashMap<(Vec<Value>, Side), Vec<Value>>,
    addresses: HashMap<(Pattern, Side), Value>,
}

/// Where a lane's halves are, but for a constant offset.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Pattern {
    base: Value,
    /// The bytes from one half to the next.
    stride: i64,
    /// The lanes that read from another place, and the bytes to that.
    choice: (u32, i64),
}

/// The loads of a lane's four words.
struct Run {
    pattern: Pattern,
    start: i64,
    loads: Vec<Value>,
}

impl<'a> FactorCache<'a> {
    pub fn new(places: &'a Places, data_layout: ir::Layout) -> Self {
        Self { places, data_layout, known: HashMap::new(), addresses: HashMap::new() }
    }

    /// These words in the new layout, for `user`.
    pub fn get(&mut self, words: &[Value], side: Side, user: Value) -> Vec<Value> {
        let key = (words.to_vec(), side);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let shuffle_before = |place| Lanes::new(&Builder::before(place)).factor(words, side);
        match self.load(words, side, user).or_else(|| self.places.after(words, user).map(shuffle_before)) {
            Some(new) => self.known.entry(key).or_insert(new).clone(),
            None => shuffle_before(user),
        }
    }

    fn load(&mut self, words: &[Value], side: Side, user: Value) -> Option<Vec<Value>> {
        let Run { pattern, start, loads } = self.choice_of_runs(words).or_else(|| self.run(words))?;
        let place = self.places.after(&loads, user)?;
        let from_first_load = place.block().instructions().into_iter().skip_while(|it| !loads.contains(it));
        let is_unchanged = !from_first_load.take_while(|&it| it != place).any(may_change_memory);
        if !is_unchanged || loads.iter().any(|load| load.block() != place.block()) {
            return None;
        }
        let address = match (self.addresses.get(&(pattern, side)), self.places.after(&[pattern.base], place)) {
            (Some(&address), _) => address,
            (_, Some(early)) => *self.addresses.entry((pattern, side)).or_insert(row_address(early, pattern, side)),
            (_, None) => row_address(place, pattern, side),
        };
        let builder = Builder::before(place);
        let name =
            format!("llvm.nvvm.ldmatrix.sync.aligned.m8n8.x4{}.b16", if pattern.stride == 2 { "" } else { ".trans" });
        let all = builder.intrinsic(&name, &[address.ty()], &[builder.offset(address, Value::i64(start as u64))]);
        all.with_attributes(&["convergent"]);
        Some((0..WORDS as u32).map(|index| builder.extract(all, index)).collect())
    }

    fn choice_of_runs(&self, words: &[Value]) -> Option<Run> {
        let words: Vec<_> = words.iter().copied().map(without_casts).collect();
        let is_choice = |word: &Value| word.is(LLVMSelect) && word.operand(0) == words[0].operand(0);
        let lanes = words.iter().all(is_choice).then(|| self.places.lanes_with(words[0].operand(0)))??;
        let side = |index| self.run(&words.iter().map(|word| word.operand(index)).collect::<Vec<_>>());
        let (then, Run { pattern, start, loads }) = (side(1)?, side(2)?);
        let fits = pattern.stride == 2 || lanes.to_le_bytes().iter().all(|group| [0, u8::MAX].contains(group));
        (fits && then.pattern == pattern).then(|| Run {
            pattern: Pattern { choice: (lanes, then.start - start), ..pattern },
            start,
            loads: [loads, then.loads].concat(),
        })
    }

    fn run(&self, words: &[Value]) -> Option<Run> {
        let byte = |at: u32| match origins::of(words[at as usize / 4], at % 4)? {
            Origin::Load(load, offset) => Some((load, offset)),
            Origin::Zero => None,
        };
        let bytes = (0..BYTES).map(byte).collect::<Option<Vec<_>>>()?;
        let addresses: Vec<_> =
            bytes.iter().map(|&(load, offset)| self.split(load.operand(0), offset.into())).collect();
        let ((base, start), (first, first_offset)) = (addresses[0], bytes[0]);
        let stride = addresses[2].1 - start;
        let is_regular = (0..).zip(addresses).all(|(at, address)| address == (base, start + at / 2 * stride + at % 2));
        let is_aligned = match stride {
            2 => first.align() >= BYTES && first_offset.is_multiple_of(BYTES),
            _ => stride % i64::from(BYTES) == 0 && self.groups_make_rows(base, start),
        };
        (is_regular && is_aligned && base.ty().device_space() == DeviceSpace::SHARED).then(|| Run {
            pattern: Pattern { base, stride, choice: (0, 0) },
            start,
            loads: bytes.into_iter().map(|(load, _)| load).collect(),
        })
    }

    /// A pointer, and a constant offset from it.
    fn split(&self, mut pointer: Value, mut offset: i64) -> (Value, i64) {
        while walk::operation(pointer) == Some(LLVMGetElementPtr)
            && let (constant, terms) = self.data_layout.gep_terms(pointer)
            && terms.is_empty()
        {
            (pointer, offset) = (pointer.operand(0), offset.wrapping_add(constant));
        }
        (pointer, offset)
    }

    /// Whether the halves at an address make an aligned row in each group of lanes. Only its low 32 bits matter.
    fn groups_make_rows(&self, mut pointer: Value, start: i64) -> bool {
        let mut offsets = [start; 32];
        while walk::operation(pointer) == Some(LLVMGetElementPtr) {
            let (constant, terms) = self.data_layout.gep_terms(pointer);
            offsets = offsets.map(|offset| offset.wrapping_add(constant));
            for (index, scale) in terms {
                let is_extended = (index.is(LLVMZExt) || index.is(LLVMSExt)) && index.operand(0).ty() == Type::i32();
                let exact = |value: Value| {
                    self.places.lane_offsets(value).filter(|it| !it.is_guarded() && value.ty().bits() >= 32)
                };
                let Some(lanes) = exact(index).or_else(|| is_extended.then(|| exact(index.operand(0)))?) else {
                    return false;
                };
                if lanes.span < GROUP as u32 || lanes.zeros + scale.trailing_zeros() < BYTES.ilog2() {
                    return false;
                }
                offsets
                    .iter_mut()
                    .zip(&*lanes.offsets)
                    .for_each(|(sum, it)| *sum = sum.wrapping_add(it.wrapping_mul(scale)));
            }
            pointer = pointer.operand(0);
        }
        let is_row = |group: &[i64]| {
            group[0] % i64::from(BYTES) == 0 && (0..).zip(group).all(|(at, &it)| it == group[0].wrapping_add(2 * at))
        };
        pointer.is_global_variable() && pointer.align() >= BYTES && offsets.chunks(GROUP).all(is_row)
    }
}

/// The address that a lane gives to `ldmatrix`.
fn row_address(place: Value, Pattern { base, stride, choice }: Pattern, side: Side) -> Value {
    let builder = Builder::before(place);
    let (mut lanes, word) = (Lanes::new(&builder), |number: i64| Value::i32(number as u32));
    let is_chosen = builder.and(builder.lshr(Value::i32(choice.0), lanes.lane), word(1));
    let chosen = builder.mul(is_chosen, word(choice.1));
    // Lane `n` of a group has the first half of column `n`, and gives row `n`.
    let to_row = builder.mul(builder.and(lanes.lane, word(GROUP as i64 - 1)), word(stride - 2));
    let mut address = builder.add(builder.ptr_to_int(base, Type::i32()), builder.add(chosen, to_row));
    if side == Side::B {
        // The second and the third group trade places.
        let swaps = builder.xor(lanes.has_bit(3), lanes.has_bit(4));
        address = lanes.shuffle(address, builder.xor(lanes.lane, builder.select(swaps, word(24), word(0))));
    }
    builder.int_to_ptr(builder.sext(address, Type::i64()), base.ty())
}

fn without_casts(value: Value) -> Value {
    if value.is(LLVMBitCast) { without_casts(value.operand(0)) } else { value }
}

/// Or may let the lane see what others have written.
fn may_change_memory(instruction: Value) -> bool {
    let is_harmless = |callee: Value| {
        callee.attribute_number(AttributeSite::Function, "memory") == Some(0)
            || ["llvm.nvvm.shfl", "llvm.nvvm.ldmatrix"].iter().any(|start| callee.name().starts_with(start))
            || Form::of_function(&callee.name()).is_some()
    };
    match instruction.opcode() {
        Some(LLVMCall) => !instruction.called_function().is_some_and(is_harmless),
        Some(LLVMLoad) => instruction.is_volatile() || instruction.is_atomic(),
        Some(LLVMStore | LLVMFence | LLVMAtomicRMW | LLVMAtomicCmpXchg) => true,
        _ => false,
    }
}
