//! Answers whether a pointer is into shared or private memory, by comparing it with the kernel's own objects.

use anyhow::Result;

use super::{Unit, recursion, stack_slots, walk};
use crate::{
    ir::{Builder, Layout, SpirSpace, Type, Value},
    primitive::Primitive,
};

pub fn run(unit: &mut Unit) -> Result<()> {
    let layout = unit.module.layout();
    // The start of dynamic shared memory is any variable that the module leaves undefined.
    let dynamic = unit.module.add_global("dynamic_shared", Type::i8().array(0), SpirSpace::SHARED);
    for (kernel, _) in unit.kernels() {
        for call in Primitive::DynamicShared.calls_in(kernel) {
            call.replace(Builder::before(call).address_space_cast(dynamic, call.ty()));
        }
        for call in Primitive::IsShared.calls_in(kernel) {
            answer(call, SpirSpace::SHARED, &walk::variables_of(kernel), layout);
        }
        for call in Primitive::IsPrivate.calls_in(kernel) {
            answer(call, SpirSpace::PRIVATE, &stack_slots::hoist(kernel), layout);
        }
    }
    Ok(())
}

fn answer(call: Value, wanted: SpirSpace, objects: &[Value], layout: Layout) {
    let pointer = call.operand(0);
    let known = walk::base(pointer).ty().spir_space();
    if known != SpirSpace::GENERIC {
        return call.replace(Value::bool(known == wanted));
    }
    let builder = Builder::before(call);
    let address = |pointer| builder.ptr_to_int(builder.address_space_cast(pointer, call.operand(0).ty()), Type::i64());
    let mut inside = Value::bool(false);
    for &object in objects.iter().filter(|object| object.ty().spir_space() == wanted) {
        let size =
            if let Some(bytes) = object.is_instruction().then(|| recursion::stack_bytes(object, layout)).flatten() {
                builder.add(builder.zext(recursion::extra_stack_bytes(&builder), Type::i64()), Value::i64(bytes))
            } else if object.is_instruction() {
                Value::i64(layout.size(object.allocated_type()))
            } else if object.is_declaration() {
                builder.zext(Primitive::DynamicSharedBytes.call(&builder, &[]), Type::i64())
            } else {
                Value::i64(layout.size(object.value_type()))
            };
        inside = builder.or(inside, builder.ult(builder.sub(address(pointer), address(object)), size));
    }
    call.replace(inside);
}
