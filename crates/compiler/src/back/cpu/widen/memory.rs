//! Loads and stores: vector accesses where the address's form allows, else gathers and scatters.

use super::{
    Widener,
    in_order::Loaded,
    leaves::{concatenate, concatenate_each, members, pick},
    sub_group::stored,
};
use crate::{
    back::cpu::access::{self, Piece},
    front::spirv::scope,
    ir::{Layout, Opcode, Ordering, Type, Value},
};

/// Adjacent leaves of one type within the accessed value.
#[derive(Clone, Copy)]
pub struct Run {
    pub offset: u64,
    pub leaf: Type,
    pub count: u32,
}

fn runs(layout: Layout, ty: Type, offset: u64) -> Vec<Run> {
    if !ty.is_aggregate() {
        return vec![Run { offset, leaf: ty.scalar(), count: ty.lanes() }];
    }
    (0..ty.member_count())
        .flat_map(|member| runs(layout, ty.member(member), offset + layout.offset(ty, member)))
        .collect()
}

/// Emits one way to do an access, and gives what it loads.
type Way<'w, 'a> = &'w dyn Fn(&mut Widener<'a>) -> Vec<Value>;

impl<'a> Widener<'a> {
    pub(super) fn access(&mut self, instruction: Value) -> Vec<Value> {
        let (address, value) = match instruction.is(Opcode::LLVMStore) {
            true => (instruction.operand(1), Some(instruction.operand(0))),
            false => (instruction.operand(0), None),
        };
        // Vector accesses cannot be volatile, but LLVM neither moves nor merges them across these.
        let keep_order = |this: &Self| {
            if instruction.is_volatile() {
                this.builder.fence(Ordering::LLVMAtomicOrderingSequentiallyConsistent).set_scope(scope::THREAD);
            }
        };
        keep_order(self);
        let mut to_store = value.map(|value| self.leaves(value).into_iter());
        let mut loaded = Vec::new();
        for run in runs(self.module.layout(), value.unwrap_or(instruction).ty(), 0) {
            match &mut to_store {
                Some(leaves) => self.store(address, run, &leaves.take(run.count as usize).collect::<Vec<_>>()),
                None => loaded.extend(self.load(address, run)),
            }
        }
        keep_order(self);
        loaded
    }

    fn pieces(&self, address: Value, run: Run) -> Option<Vec<Piece>> {
        let form = self.divergence.shape(address).form()?.clone();
        access::pieces(&form, self.size(run), run.count).filter(|_| stored(run.leaf) == run.leaf)
    }

    fn size(&self, run: Run) -> u64 {
        self.module.layout().size(run.leaf)
    }

    /// AVX masks only elements of 4 and 8 bytes.
    fn takes_mask(&self, piece: &Piece, run: Run) -> bool {
        piece.is_contiguous() && self.size(run) >= 4
    }

    /// Masked loads are quick enough for whole arrays too.
    fn loads_with_mask(&self, piece: &Piece, run: Run) -> bool {
        piece.is_broadcast() || (piece.is_tiled(run.count) && self.size(run) >= 4)
    }

    /// The elements of a tiled piece that active lanes own.
    fn element_mask(&self, piece: &Piece, run: Run) -> Value {
        if piece.is_contiguous() {
            return self.bits(self.mask_of(piece));
        }
        let (builder, mut owners) = (&self.builder, vec![Value::i32(0); piece.elements as usize]);
        for (lane, &pick) in (piece.first_lane..).zip(&piece.picks) {
            owners[pick as usize..][..run.count as usize].fill(Value::i32(1 << lane));
        }
        let all = builder.splat(builder.zext(self.mask, Type::i32()), piece.elements);
        builder.is_not_zero(builder.and(all, all.ty().const_composite(&owners)))
    }

    fn place(&self, address: Value, piece: &Piece, run: Run) -> Value {
        self.plus(self.base(address, piece.first_lane), piece.offset.wrapping_add(run.offset as i64))
    }

    /// The active lanes of a piece.
    fn mask_of(&self, piece: &Piece) -> Value {
        let shifted = self.builder.lshr(self.mask, self.mask.ty().const_int(piece.first_lane as u64));
        self.builder.trunc(shifted, Type::int(piece.picks.len() as u32))
    }

    fn is_full(&self) -> Value {
        self.builder.eq(self.mask, self.mask.ty().all_ones())
    }

    fn load(&mut self, address: Value, run: Run) -> Vec<Value> {
        let gather = |this: &mut Self, has_form| {
            let addresses = this.addresses(address, has_form);
            this.gather(&addresses, run)
        };
        let Some(pieces) = self.pieces(address, run) else { return self.by_guard(address, &gather) };
        // Each way gives the leaves, and then for an array of vectors each piece's elements. What is unused vanishes.
        let is_array = run.count > 1 && pieces.iter().all(|piece| piece.is_tiled(run.count));
        let direct = |this: &mut Self, is_masked| {
            let loaded: Vec<_> = pieces.iter().map(|piece| this.load_piece(address, piece, run, is_masked)).collect();
            [this.leaves_of(&pieces, &loaded, run), if is_array { loaded } else { Vec::new() }].concat()
        };
        let by_lane = |this: &mut Self| {
            let leaves = gather(this, false);
            let elements = pieces.iter().filter(|_| is_array).map(|piece| this.interleave(piece, &leaves));
            leaves.iter().copied().chain(elements).collect()
        };
        let takes_mask = pieces.iter().all(|piece| self.loads_with_mask(piece, run));
        let mut leaves = self.best_way(address, takes_mask, &direct, &by_lane);
        if is_array {
            let elements = leaves.split_off(run.count as usize);
            self.loaded.insert(leaves[0], Loaded { leaves: leaves.clone(), pieces, elements });
        }
        leaves
    }

    /// The leaves among the elements of each piece.
    fn leaves_of(&self, pieces: &[Piece], elements: &[Value], run: Run) -> Vec<Value> {
        let part = |(piece, &elements): (&Piece, _)| members(&self.builder, elements, &piece.picks, run.count);
        concatenate_each(&self.builder, &pieces.iter().zip(elements).map(part).collect::<Vec<_>>())
    }

    /// Picks among a plain vector access, a masked one, and one for each lane. `direct` is told whether to mask. A
    /// masked access is slow on some processors even when all its lanes are on.
    fn best_way(
        &mut self,
        address: Value,
        takes_mask: bool,
        direct: &dyn Fn(&mut Self, bool) -> Vec<Value>,
        by_lane: Way<'_, 'a>,
    ) -> Vec<Value> {
        let (guard, is_full) = (self.guard(address), Some(self.is_full()));
        if !takes_mask {
            return self.either([guard, is_full], &|this| direct(this, false), by_lane);
        }
        let by_mask =
            |this: &mut Self| this.either([is_full, None], &|this| direct(this, false), &|this| direct(this, true));
        self.either([guard, None], &by_mask, by_lane)
    }

    fn load_piece(&mut self, address: Value, piece: &Piece, run: Run, is_masked: bool) -> Value {
        let (mut place, ty, mask) =
            (self.place(address, piece, run), run.leaf.vector(piece.elements), self.mask_of(piece));
        if is_masked && !mask.is_constant() {
            if !piece.is_broadcast() {
                return self.builder.intrinsic(
                    "llvm.masked.load",
                    &[ty, place.ty()],
                    &[place, self.element_mask(piece, run), ty.zero()],
                );
            }
            let readable = self.scratch(0);
            let builder = &self.builder;
            place = builder.select(builder.is_zero(mask), builder.address_space_cast(readable, place.ty()), place);
        }
        if piece.elements == 1 {
            return self.builder.compose(ty, &[self.builder.load(run.leaf, place).set_align(1)]);
        }
        self.builder.load(ty, place).set_align(1)
    }

    fn store(&mut self, address: Value, run: Run, leaves: &[Value]) {
        if self.divergence.is_uniform(address) {
            return self.store_last_lane(address, run, leaves);
        }
        let scatter = |this: &mut Self, leaves: &[Value], has_form| {
            let addresses = this.addresses(address, has_form);
            this.scatter(&addresses, run, leaves);
            Vec::new()
        };
        let Some(pieces) =
            self.pieces(address, run).filter(|pieces| pieces.iter().all(|piece| piece.is_tiled(run.count)))
        else {
            self.by_guard(address, &|this, has_form| scatter(this, leaves, has_form));
            return;
        };
        let ordered = (run.count > 1).then(|| self.in_order(leaves, &pieces, 0)).flatten();
        let by_lane = |this: &mut Self| {
            let leaves =
                ordered.as_ref().map_or_else(|| leaves.to_vec(), |ordered| this.leaves_of(&pieces, ordered, run));
            scatter(this, &leaves, false)
        };
        let direct = |this: &mut Self, is_masked| {
            for (index, piece) in pieces.iter().enumerate() {
                let place = this.place(address, piece, run);
                let elements =
                    ordered.as_ref().map_or_else(|| this.interleave(piece, leaves), |ordered| ordered[index]);
                match is_masked {
                    true => this.builder.intrinsic(
                        "llvm.masked.store",
                        &[elements.ty(), place.ty()],
                        &[elements, place, this.bits(this.mask_of(piece))],
                    ),
                    false => this.builder.store(elements, place).set_align(1),
                };
            }
            Vec::new()
        };
        self.best_way(address, pieces.iter().all(|piece| self.takes_mask(piece, run)), &direct, &by_lane);
    }

    fn store_last_lane(&self, address: Value, run: Run, leaves: &[Value]) {
        let builder = &self.builder;
        let lane = builder.xor(
            builder.apply("llvm.ctlz", &[self.mask, Value::bool(true)]),
            self.mask.ty().const_int((self.width - 1).into()),
        );
        for (index, &leaf) in (0..).zip(leaves) {
            let place = self.plus(self.uniform(address), (run.offset + index * self.size(run)) as i64);
            builder.store(builder.extract_element(leaf, lane), place).set_align(1);
        }
    }

    /// A piece's elements in the order of memory.
    pub(super) fn interleave(&self, piece: &Piece, leaves: &[Value]) -> Value {
        let lanes = piece.picks.len() as u32;
        let first = piece.first_lane as u32;
        let mut parts: Vec<_> = leaves.iter().map(|&leaf| pick(&self.builder, leaf, first..first + lanes)).collect();
        parts.resize(parts.len().next_power_of_two(), parts[0].ty().poison());
        let mut sources = vec![0; piece.elements as usize];
        for (lane, &pick) in (0..).zip(&piece.picks) {
            (0..leaves.len() as u32).for_each(|leaf| sources[(pick + leaf) as usize] = leaf * lanes + lane);
        }
        pick(&self.builder, concatenate(&self.builder, &parts), sources)
    }

    /// `way` is told whether the address has its form.
    fn by_guard(&mut self, address: Value, way: &dyn Fn(&mut Self, bool) -> Vec<Value>) -> Vec<Value> {
        self.either([self.guard(address), None], &|this| way(this, true), &|this| way(this, false))
    }

    /// Goes the quick way if all the conditions hold, as they mostly do.
    fn either(&mut self, conditions: [Option<Value>; 2], quick: Way<'_, 'a>, general: Way<'_, 'a>) -> Vec<Value> {
        let open = conditions.into_iter().flatten().filter(|&condition| condition != Value::bool(true));
        let Some(condition) = open.reduce(|both, condition| self.builder.and(both, condition)) else {
            return quick(self);
        };
        let [join, second, first] = ["join", "general", "quick"].map(|name| self.builder.block().append_after(name));
        self.branch_mostly(condition, first, second);
        let [(quick, quick_end), (general, general_end)] = [(first, quick), (second, general)].map(|(start, way)| {
            self.builder.move_to_end(start);
            let loaded = way(self);
            (loaded, self.builder.branch(join).block())
        });
        self.builder.move_to_end(join);
        quick
            .into_iter()
            .zip(general)
            .map(|(quick, general)| self.builder.phi(quick.ty(), &[(quick, quick_end), (general, general_end)]))
            .collect()
    }
}
