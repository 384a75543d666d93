//! Gives each kernel the parameters of the kernel convention: the argument block, and dynamic shared memory.

use anyhow::Result;
use hipze_code_object::{
    convention::{MAX_DIRECT_BLOCK_BYTES, TABLE_BYTES},
    manifest::{Hidden, HiddenArgument, Kernel},
    variant::WIDEST_ACCESS,
};

use super::{Unit, walk};
use crate::{
    ir::{AttributeSite::Parameter, Builder, KERNEL_CONVENTION, Module, SpirSpace, Type, Value},
    primitive::Primitive,
};

pub fn run(unit: &mut Unit) -> Result<()> {
    for kernel in &mut unit.manifest.kernels {
        let old = unit.module.function(&kernel.name).expect("kernels are never removed");
        if !kernel.translated {
            lay_out_block(old, kernel);
        }
        rewrite(&unit.module, old, kernel);
        if kernel.hidden.iter().any(|hidden| hidden.kind == Hidden::Segment) {
            let segment = &mut unit.manifest.segment;
            (segment.size, segment.align) = (segment.size.max(TABLE_BYTES), segment.align.max(TABLE_BYTES));
        }
    }
    Ok(())
}

/// The hidden argument that an instruction asks for.
fn hidden_kind(instruction: Value) -> Option<Hidden> {
    match Primitive::of(instruction)? {
        Primitive::Segment | Primitive::RecordTable | Primitive::HeapTable => Some(Hidden::Segment),
        Primitive::HiddenBlockDim => Some(Hidden::BlockDim),
        Primitive::DynamicSharedBytes => Some(Hidden::DynamicSharedBytes),
        Primitive::GridState => Some(Hidden::GridSync),
        _ => None,
    }
}

fn is_dynamic_shared(variable: Value) -> bool {
    variable.ty().spir_space() == SpirSpace::SHARED && variable.is_declaration()
}

fn lay_out_block(function: Value, kernel: &mut Kernel) {
    let mut kinds: Vec<_> = function.instructions().into_iter().filter_map(hidden_kind).collect();
    kinds.sort();
    kinds.dedup();
    let mut end = kernel.arguments.last().map_or(0, |argument| argument.offset + argument.size);
    for kind in kinds {
        let offset = end.next_multiple_of(if kind.size() == 8 { 8 } else { 4 });
        kernel.hidden.push(HiddenArgument { kind, offset });
        end = offset + kind.size();
    }
    kernel.block_bytes = end.max(1).next_multiple_of(8);
    kernel.spilled = kernel.block_bytes > MAX_DIRECT_BLOCK_BYTES;
    kernel.dynamic_shared = walk::variables_of(function).into_iter().any(is_dynamic_shared);
}

fn rewrite(module: &Module, old: Value, kernel: &Kernel) {
    let mut parameters = vec![Type::pointer(SpirSpace::PRIVATE)];
    parameters.extend(kernel.dynamic_shared.then(|| Type::pointer(SpirSpace::SHARED)));
    old.set_name("");
    let new = module.add_function(&kernel.name, Type::function(Type::void(), &parameters, false));
    let words = Type::i64().array(if kernel.spilled { 1 } else { u64::from(kernel.block_bytes / 8) });
    new.set_convention(KERNEL_CONVENTION).with_attributes(&["convergent", "nounwind"]);
    new.add_type_attribute(Parameter(0), "byval", words).add_attribute(Parameter(0), "align", 8);
    new.take_body(old);
    walk::replace_variables(new, |variable| is_dynamic_shared(variable).then(|| new.parameter(1)));

    let instructions = new.instructions();
    let builder = Builder::at_start(new.entry());
    let block = new.parameter(0);
    let block = if kernel.spilled { builder.load(Type::pointer(SpirSpace::GLOBAL), block) } else { block };
    let field = |offset: u32| builder.offset(block, Value::i64(offset.into())).set_in_bounds(true);
    let align_at = |offset: u32| 1 << offset.trailing_zeros().min(3);
    let read = |ty: Type, offset: u32| builder.load(ty, field(offset)).set_align(align_at(offset));

    let mut requests = Vec::new();
    for call in instructions {
        let Some(kind) = hidden_kind(call) else { continue };
        let offset = kernel.hidden.iter().find(|hidden| hidden.kind == kind).expect("it was laid out").offset;
        let axis = call.arguments().first().and_then(|axis| axis.as_u64()).unwrap_or(0) as u32;
        let value = if Primitive::Segment.is(call) {
            // The mask changes nothing. It shows a device's compiler that loads from a table can be joined.
            let aligned = builder.and(read(Type::i64(), offset), Value::i64(!(u64::from(WIDEST_ACCESS) - 1)));
            builder.int_to_ptr(aligned, call.ty())
        } else {
            read(call.ty(), offset + 4 * axis)
        };
        requests.push((call, value));
    }
    let mut redirections = Vec::new();
    for (index, (parameter, argument)) in old.parameters().into_iter().zip(&kernel.arguments).enumerate() {
        match old.attribute_type(Parameter(index), "byval") {
            _ if !parameter.is_used() => {}
            None if parameter.ty() == Type::bool() => {
                parameter.replace_uses(builder.is_not_zero(read(Type::i8(), argument.offset)));
            }
            None => parameter.replace_uses(read(parameter.ty(), argument.offset)),
            Some(_) if !kernel.spilled => parameter.replace_uses(field(argument.offset)),
            Some(_) if walk::is_only_loaded(parameter) => redirections.push((parameter, field(argument.offset))),
            Some(ty) => {
                let copy = builder.alloca(ty).set_align(8);
                builder.memcpy(
                    copy,
                    field(argument.offset),
                    Value::i64(argument.size.into()),
                    align_at(argument.offset),
                );
                parameter.replace_uses(copy);
            }
        }
    }
    // These erase instructions, one of which may be where the builder stands.
    requests.into_iter().for_each(|(call, value)| call.replace(value));
    redirections.into_iter().for_each(|(parameter, address)| walk::redirect_loads(parameter, address));
    old.erase();
}
