//! Accesses with an address of its own in each lane. They are functions, because inline they would dwarf the kernel.

use super::{
    Widener,
    sub_group::{for_each_lane, stored},
};
use crate::ir::{Builder, DeviceSpace, Type, Value};

impl Widener<'_> {
    /// Loads a leaf from `offset` bytes past each of the parked `addresses`.
    pub(super) fn gather(&mut self, addresses: Value, offset: u64, leaf: Type) -> Value {
        let values = self.scratch(1);
        self.builder.call(self.helper(leaf, false), &[addresses, Value::i64(offset), self.mask, values]);
        self.unpark(values, leaf)
    }

    pub(super) fn scatter(&mut self, addresses: Value, offset: u64, vector: Value) {
        let values = self.park(1, vector);
        self.builder
            .call(self.helper(vector.ty().element(), true), &[addresses, Value::i64(offset), self.mask, values]);
    }

    fn helper(&self, leaf: Type, stores: bool) -> Value {
        let layout = self.module.layout();
        let (in_memory, parked) =
            (Type::int(layout.store_size(leaf) as u32 * 8), Type::int(layout.store_size(stored(leaf)) as u32 * 8));
        let name = format!("{}.{in_memory}", if stores { "scatter" } else { "gather" });
        if let Some(existing) = self.module.function(&name) {
            return existing;
        }
        let pointer = Type::pointer(DeviceSpace::GENERIC);
        let function = self
            .module
            .add_function(&name, Type::function(Type::void(), &[pointer, Type::i64(), self.mask.ty(), pointer], false));
        let [addresses, offset, mask, values] = function.make_internal().parameters()[..] else {
            unreachable!("it has four parameters")
        };
        let builder = Builder::at_end(function.append_block(""));
        let target = |lane| builder.offset(builder.load(pointer, builder.gep(pointer, addresses, &[lane])), offset);
        let load = |lane| builder.zext(builder.load(in_memory, target(lane)).set_align(1), parked);
        if !stores {
            // Whole vectors are stored, since the caller's vector loads would stall on single lanes.
            let [all, some] = ["all", "some"].map(|name| function.append_block(name));
            builder.branch_if(builder.eq(mask, mask.ty().all_ones()), all, some);
            builder.move_to_end(all);
            let lanes: Vec<_> = (0..self.width.into()).map(Value::i64).map(load).collect();
            builder.store(builder.compose(parked.vector(self.width), &lanes), values).set_align(64);
            builder.ret(None);
            builder.move_to_end(some);
        }
        for_each_lane(&builder, mask, |lane| {
            let place = builder.gep(parked, values, &[lane]);
            match stores {
                true => builder.store(builder.trunc(builder.load(parked, place), in_memory), target(lane)).set_align(1),
                false => builder.store(load(lane), place),
            };
        });
        builder.ret(None);
        function
    }
}
