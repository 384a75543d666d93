//! Accesses that go lane by lane. They are functions, because inline they would dwarf the kernel.
//!
//! Such a function moves up to 16 bytes for each lane, between its address and a buffer of leaves. There is one for each
//! pattern of known offsets, so that a column of a tile needs one base and no vector of addresses.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{
    Widener,
    leaves::{concatenate, concatenate_each, join, members, split},
    memory::Run,
    sub_group::{for_each_lane, stored},
};
use crate::ir::{AttributeSite, Builder, DeviceSpace, Type, Value};

/// The most that a lane moves at once, and what it has of a scratch buffer.
const MOST_BYTES: u64 = 16;

/// Lane `l` has the address `bases[l / span] + offsets[l]`. The bases are in a scratch buffer.
pub struct Addresses {
    bases: Value,
    span: u32,
    offsets: Vec<i64>,
}

/// What one call moves for each lane: `count` elements, which hold `leaves` leaves.
#[derive(Clone, Copy)]
struct Chunk {
    offset: u64,
    element: Type,
    count: u32,
    leaves: usize,
}

impl Widener<'_> {
    /// `has_form` says that the address's guard, if it has one, is known to hold.
    pub(super) fn addresses(&mut self, address: Value, has_form: bool) -> Addresses {
        let shape = self.divergence.shape(address);
        let Some(form) = shape.form().filter(|form| has_form || !form.is_guarded()) else {
            let bases = self.park(0, self.vector(address));
            return Addresses { bases, span: 1, offsets: vec![0; self.width as usize] };
        };
        let bases = self.scratch(0);
        for (index, lane) in (0..).zip(self.first_lanes(form.span)) {
            let base = self.plus(self.base(address, lane), form.offsets[0]);
            self.builder.store(base, self.builder.gep(base.ty(), bases, &[Value::i64(index)]));
        }
        let offsets = form.offsets.iter().map(|offset| offset.wrapping_sub(form.offsets[0])).collect();
        Addresses { bases, span: form.span, offsets }
    }

    pub(super) fn gather(&mut self, addresses: &Addresses, run: Run) -> Vec<Value> {
        let (buffer, mut leaves) = (self.scratch(1), Vec::new());
        for chunk in self.chunks(run) {
            self.call_helper(addresses, chunk, buffer, false);
            let load = |index| self.unpark(self.leaf_in(buffer, chunk, index), chunk.element);
            let elements: Vec<_> = (0..chunk.count).map(load).collect();
            leaves.extend(self.as_type(elements, run.leaf));
        }
        leaves
    }

    pub(super) fn scatter(&mut self, addresses: &Addresses, run: Run, mut leaves: &[Value]) {
        let buffer = self.scratch(1);
        for chunk in self.chunks(run) {
            let own = leaves.split_off(..chunk.leaves).expect("the chunks make up the run");
            for (index, element) in (0..).zip(self.as_type(own.to_vec(), chunk.element)) {
                let element = self.builder.zext(element, stored(chunk.element).vector(self.width));
                self.builder.store(element, self.leaf_in(buffer, chunk, index)).set_align(8);
            }
            self.call_helper(addresses, chunk, buffer, true);
        }
    }

    /// Bytes and halves travel as words where they can.
    fn chunks(&self, run: Run) -> Vec<Chunk> {
        let size = self.module.layout().size(run.leaf);
        let is_plain = stored(run.leaf) == run.leaf && self.module.layout().store_size(run.leaf) == size;
        let (mut chunks, mut done) = (Vec::new(), 0);
        while done < u64::from(run.count) {
            let bytes = if is_plain { 1 << ((u64::from(run.count) - done) * size).min(MOST_BYTES).ilog2() } else { 0 };
            let (element, count) = match bytes {
                ..4 => (run.leaf, 1),
                _ if size < 4 => (Type::i32(), bytes / 4),
                _ => (run.leaf, bytes / size),
            };
            let leaves = if bytes < 4 { 1 } else { bytes / size };
            chunks.push(Chunk {
                offset: run.offset + done * size,
                element,
                count: count as u32,
                leaves: leaves as usize,
            });
            done += leaves;
        }
        chunks
    }

    fn as_type(&self, vectors: Vec<Value>, ty: Type) -> Vec<Value> {
        if vectors[0].ty().element() == ty {
            vectors
        } else {
            self.regroup(&vectors, ty).expect("one size divides the other")
        }
    }

    fn leaf_in(&self, buffer: Value, chunk: Chunk, index: u32) -> Value {
        self.plus(buffer, (self.module.layout().size(stored(chunk.element)) * u64::from(index * self.width)) as i64)
    }

    fn call_helper(&self, addresses: &Addresses, chunk: Chunk, buffer: Value, stores: bool) {
        let (layout, mut pattern) = (self.module.layout(), DefaultHasher::new());
        let types = [chunk.element, stored(chunk.element)].map(|ty| Type::int(layout.store_size(ty) as u32 * 8));
        let mut name = format!("{}.{}x{}", if stores { "scatter" } else { "gather" }, chunk.count, types[0]);
        if addresses.span > 1 {
            (addresses.span, &addresses.offsets).hash(&mut pattern);
            name += &format!(".{:x}", pattern.finish());
        }
        let define = || self.define_helper(&name, addresses, types, chunk.count, stores);
        let helper = self.module.function(&name).unwrap_or_else(define);
        self.builder.call(helper, &[addresses.bases, Value::i64(chunk.offset), self.mask, buffer]);
    }

    fn define_helper(
        &self,
        name: &str,
        addresses: &Addresses,
        [in_memory, parked]: [Type; 2],
        count: u32,
        stores: bool,
    ) -> Value {
        let (pointer, width) = (Type::pointer(DeviceSpace::GENERIC), self.width);
        let signature = Type::function(Type::void(), &[pointer, Type::i64(), self.mask.ty(), pointer], false);
        let function = self.module.add_function(name, signature).make_internal();
        let [bases, offset, mask, buffer] = function.parameters()[..] else { unreachable!("it has four parameters") };
        for index in [0, 3] {
            function.add_attribute(AttributeSite::Parameter(index), "noalias", 0);
        }
        let builder = Builder::at_end(function.append_block(""));
        let offsets: Vec<_> = addresses.offsets.iter().map(|&offset| Value::i64(offset as u64)).collect();
        let offsets = Type::i64().vector(width).const_composite(&offsets);
        let address = |lane: Value| {
            let index = builder.lshr(lane, lane.ty().const_int(addresses.span.ilog2().into()));
            let base = builder.offset(builder.load(pointer, builder.gep(pointer, bases, &[index])), offset);
            builder.offset(base, builder.extract_element(offsets, lane))
        };
        let leaf = |index: u32| builder.gep(parked, buffer, &[Value::i64((index * width).into())]);
        let lanes = || (0..width.into()).map(Value::i64);
        let ty = if count == 1 { in_memory } else { in_memory.vector(count) };
        // The access is volatile so that it stays whole, as on a GPU: another thread may be changing a pair of words at once.
        let move_one = |lane| {
            let places = (0..count).map(|index| builder.gep(parked, leaf(index), &[lane]));
            if stores {
                let elements: Vec<_> =
                    places.map(|place| builder.trunc(builder.load(parked, place), in_memory)).collect();
                builder
                    .store(join(&builder, ty, &mut elements.into_iter()), address(lane))
                    .set_align(1)
                    .set_volatile(true);
            } else {
                let elements = split(&builder, builder.load(ty, address(lane)).set_align(1).set_volatile(true));
                places
                    .zip(elements)
                    .for_each(|(place, element)| _ = builder.store(builder.zext(element, parked), place));
            }
        };
        if !stores {
            // Whole vectors are stored, since the caller's vector loads would stall on single lanes.
            let [all, some] = ["all", "some"].map(|name| function.append_block(name));
            builder.branch_if(builder.eq(mask, mask.ty().all_ones()), all, some);
            builder.move_to_end(all);
            let loaded: Vec<_> = lanes().map(|lane| builder.load(ty, address(lane)).set_align(1)).collect();
            let leaves = match count {
                1 => vec![builder.zext(builder.compose(ty.vector(width), &loaded), parked.vector(width))],
                _ => {
                    let starts: Vec<_> = (0..8).map(|lane| lane * count).collect();
                    let part = |lanes| members(&builder, concatenate(&builder, lanes), &starts, count);
                    concatenate_each(&builder, &loaded.chunks(starts.len()).map(part).collect::<Vec<_>>())
                }
            };
            (0..).zip(leaves).for_each(|(index, vector)| _ = builder.store(vector, leaf(index)).set_align(8));
            builder.ret(None);
            builder.move_to_end(some);
        }
        for_each_lane(&builder, mask, move_one);
        builder.ret(None);
        function
    }
}
