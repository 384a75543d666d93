//! The matrix primitive on tensor cores.
//!
//! `mma.sync` needs all 32 lanes, and has other layouts than [`crate::tile`]. Changing those costs more than the
//! product, so most of the work is to avoid it:
//!
//! | Where a call is | What it becomes |
//! |---|---|
//! | All lanes are known to be there | `factors` changes each factor once, or loads it in the new layout. `sums` leaves sums in theirs from one product to the next. |
//! | Elsewhere in whole warps | A test of the active lanes picks between `mma.sync`, with all changes of layout, and the portable form. |
//! | In a block that may end inside a warp | It stays the portable form. |

mod factors;
mod mma;
mod origins;
mod places;
mod sums;

use anyhow::Result;

use self::{
    factors::FactorCache,
    mma::{Lanes, Side},
    places::Places,
};
use crate::{
    ir::{Builder, Machine, Module, Type, Value},
    primitive::Primitive,
    tile::{Arguments, Form, SUMS},
};

/// The first to have `mma.sync` in these shapes.
const OLDEST_SM: u32 = 80;

/// A call of a tile's function.
#[derive(Clone, Copy)]
struct Product {
    call: Value,
    form: Form,
}

impl Product {
    fn of(call: Value) -> Option<Self> {
        let (form, arguments) = (Form::of_function(&call.called_function()?.name())?, call.arguments());
        let has_types =
            call.ty() == Type::i32().vector(SUMS as u32) && arguments.iter().all(|it| it.ty() == Type::i32());
        (has_types && Arguments::of(&arguments)?.has_partial_warp.is_zero()).then_some(Self { call, form })
    }

    /// Its present arguments.
    fn with_arguments<T>(self, read: impl FnOnce(Arguments<Value>) -> T) -> T {
        read(Arguments::of(&self.call.arguments()).expect("they were counted"))
    }
}

fn products(function: Value) -> Vec<Product> {
    function.instructions().into_iter().filter_map(Product::of).collect()
}

pub fn use_tensor_cores(module: &Module, machine: &Machine, sm: u32) -> Result<()> {
    if sm < OLDEST_SM || !module.definitions().iter().any(|function| Form::of_function(&function.name()).is_some()) {
        return Ok(());
    }
    let passes = "always-inline,globaldce,function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,\
                  infer-address-spaces,infer-alignment)";
    module.run_passes(passes, Some(machine))?;
    // Only in a kernel is it known which lanes are there.
    for kernel in module.definitions().into_iter().filter(|&it| !it.is_used() && !products(it).is_empty()) {
        let places = Places::of(kernel)?;
        let (chained, single): (Vec<_>, Vec<_>) =
            products(kernel).into_iter().partition(|product| places.has_all_lanes(product.call.block()));
        let mut factors = FactorCache::new(&places, module.layout());
        let converted = |product: &Product| {
            product.with_arguments(|it| {
                [factors.get(it.a, Side::A, product.call), factors.get(it.b, Side::B, product.call)]
            })
        };
        let converted: Vec<_> = chained.iter().map(converted).collect();
        sums::chain(&places, &chained, &converted);
        single.into_iter().for_each(replace_alone);
    }
    Ok(())
}

fn replace_alone(product: Product) {
    let Product { call, form } = product;
    let multiply = |builder: &Builder| {
        let mut lanes = Lanes::new(builder);
        let sums = product.with_arguments(|Arguments { a, b, sums, .. }| {
            let (factors, sums) = ([lanes.factor(a, Side::A), lanes.factor(b, Side::B)], lanes.sums_to_mma(form, sums));
            mma::multiply(builder, form, &factors, &sums).0
        });
        builder.compose(call.ty(), &lanes.sums_from_mma(form, &sums))
    };
    if product.with_arguments(|it| it.has_all_threads.as_u64() == Some(1)) {
        return call.replace(multiply(&Builder::before(call)));
    }
    let before = call.block();
    let after = before.split_before(call);
    let [portable, hardware] = [(); 2].map(|()| before.append_after(""));
    let builder = Builder::at_end(before);
    let active = Primitive::Ballot.call(&builder, &[Value::bool(true)]);
    builder.branch_if(builder.eq(active, Type::i32().all_ones()), hardware, portable);
    let results = [portable, hardware].map(|block| {
        builder.move_to_end(block);
        let result = if block == hardware { multiply(&builder) } else { builder.insert(call.duplicate()) };
        builder.branch(after);
        (result, block)
    });
    call.replace(Builder::before(call).phi(call.ty(), &results));
}
