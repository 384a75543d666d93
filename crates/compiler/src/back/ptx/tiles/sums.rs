//! Leaves sums in the layout of `mma.sync` from one product to the next, also through the phis of loops.
//!
//! ```text
//! c = start;                          c' = to_mma(start);
//! do c = tile(a, b, c); while (…);    do c' = mma(a', b', c'); while (…);
//! store(c);                           store(from_mma(c'));
//! ```
//!
//! The eight results of a product, and each eight phis that lead to one, get *twins* in that layout. What else uses the
//! old values then gets them from their twins.

use std::collections::HashMap;

use super::{
    Product,
    mma::{self, Lanes},
    places::Places,
};
use crate::{
    ir::{Builder, Opcode, Type, Value},
    tile::{Form, SUMS},
};

struct Twins {
    form: Form,
    old: Vec<Value>,
    new: Vec<Value>,
}

struct Chains<'a> {
    places: &'a Places,
    all: Vec<Twins>,
    /// The index in `all`, by the old values and the layout that they were taken in.
    known: HashMap<(Vec<Value>, u8), usize>,
}

/// Replaces products that all lanes come to. Their factors are already in the new layout.
pub fn chain(places: &Places, products: &[Product], factors: &[[Vec<Value>; 2]]) {
    let (mut chains, mut inputs) = (Chains { places, all: Vec::new(), known: HashMap::new() }, Vec::new());
    for (&Product { call, form }, factors) in products.iter().zip(factors) {
        let (new, operands) = mma::multiply(&Builder::before(call), form, factors, &[mma::sum_type(form).zero(); SUMS]);
        chains.add(Twins { form, old: take_apart(call), new });
        inputs.push(operands);
    }
    for (product, operands) in products.iter().zip(inputs) {
        let old = product.with_arguments(|it| it.sums.to_vec());
        let new = chains.twins_of(product.form, &old, operands[0].0);
        operands.into_iter().zip(new).for_each(|((call, index), sum)| call.set_operand(index, sum));
    }
    let phis = chains.all.iter().flat_map(|twins| &twins.old).filter(|old| old.is(Opcode::LLVMPHI));
    phis.copied().chain(products.iter().map(|product| product.call)).for_each(drop_operands);
    chains.all.iter().for_each(|twins| serve_other_users(places, twins));
    products.iter().for_each(|product| product.call.erase());
}

/// Gives one instruction for each member of a call's result, through which all its uses then go.
fn take_apart(call: Value) -> Vec<Value> {
    let (users, builder) = (call.users(), Builder::after(call));
    let end = call.block().terminator().expect("blocks are complete");
    let members: Vec<_> = (0..SUMS as u32).map(|index| builder.extract(call, index)).collect();
    for user in users {
        // Beside its user, the whole does not make the members seem needed inside a loop.
        let whole = || Builder::before(if user.is(Opcode::LLVMPHI) { end } else { user }).compose(call.ty(), &members);
        match user.is(Opcode::LLVMExtractElement).then(|| members.get(user.operand(1).as_u64()? as usize)).flatten() {
            Some(&member) => user.replace(member),
            None => user.replace_operand(call, whole()),
        }
    }
    members
}

/// Looks through the casts between `i32` and `float`, since the primitive takes its sums as words.
fn without_cast(value: Value) -> Value {
    let is_cast = value.is(Opcode::LLVMBitCast) && [Type::i32(), Type::f32()].contains(&value.operand(0).ty());
    if is_cast { without_cast(value.operand(0)) } else { value }
}

fn drop_operands(user: Value) {
    let count = if user.is(Opcode::LLVMPHI) { user.operand_count() } else { user.arguments().len() };
    for index in 0..count {
        let mut old = user.operand(index);
        user.set_operand(index, old.ty().poison());
        while old.is(Opcode::LLVMBitCast) && !old.is_used() {
            let source = old.operand(0);
            std::mem::replace(&mut old, source).erase();
        }
    }
}

fn serve_other_users(places: &Places, Twins { form, old, new }: &Twins) {
    let Some(block) = places.before_uses(old, old[0].block()) else { return };
    let follows_product = block == old[0].block() && !old[0].is(Opcode::LLVMPHI);
    let first = if follows_product { old[0] } else { block.instructions()[block.phis().len()] };
    let builder = Builder::before(first);
    for (&old, word) in old.iter().zip(Lanes::new(&builder).sums_from_mma(*form, new)) {
        old.replace_uses(builder.bitcast(word, old.ty()));
    }
}

impl Chains<'_> {
    fn add(&mut self, twins: Twins) {
        self.known.insert((twins.old.clone(), twins.form.lane_row_bit), self.all.len());
        self.all.push(twins);
    }

    /// These sums in the new layout, for `user`.
    fn twins_of(&mut self, form: Form, sums: &[Value], user: Value) -> Vec<Value> {
        let (old, builder): (Vec<_>, _) = (sums.iter().copied().map(without_cast).collect(), Builder::before(user));
        let ty = mma::sum_type(form);
        let cast = |values: &[Value]| values.iter().map(|&value| builder.bitcast(value, ty)).collect();
        if let Some(&index) = self.known.get(&(old.clone(), form.lane_row_bit)) {
            return cast(&self.all[index].new);
        } else if old.iter().all(|&sum| sum.is_constant() && sum == old[0]) {
            return cast(&old);
        } else if !old.iter().all(|sum| sum.is(Opcode::LLVMPHI) && sum.block() == old[0].block()) {
            return Lanes::new(&builder).sums_to_mma(form, &old);
        }
        let block = old[0].block();
        let sources: Vec<_> = old[0].incoming().into_iter().map(|(_, from)| from).collect();
        if !sources.iter().chain([&block]).all(|&it| self.places.has_all_lanes(it)) {
            return Lanes::new(&builder).sums_to_mma(form, &old);
        }
        let new: Vec<_> = old.iter().map(|&phi| Builder::before(phi).phi(ty, &[])).collect();
        self.add(Twins { form, old: old.clone(), new: new.clone() });
        // Two edges from one block must bring the same values.
        let mut by_source = HashMap::new();
        for from in sources {
            let values = by_source.entry(from).or_insert_with(|| {
                let incoming: Vec<_> = old.iter().map(|phi| phi.incoming_from(from)).collect();
                self.twins_of(form, &incoming, from.terminator().expect("blocks are complete"))
            });
            new.iter().zip(values).for_each(|(phi, value)| phi.add_incoming(*value, from));
        }
        new
    }
}
