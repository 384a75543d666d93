//! Lets objects that release 0.1 built with `-fgpu-rdc` call today's, and be called by them.
//!
//! That release passed each class through a pointer, with `byval` or `sret`. AMD's convention passes a small one in
//! pieces, so a call between the two has other types than its callee:
//!
//! ```text
//! void scale(ptr sret(%float4), ptr byval(%float4), float)       %float4 scale(float, float, float, float, float)
//! ```
//!
//! Such a call is rewritten to fit its callee. Each class goes through memory, where both forms have the same bytes.

use crate::{
    ir::{AttributeSite::Parameter, Builder, Layout, Module, Opcode, SpirSpace, Type, Value},
    passes::is_kernel,
};

/// How one parameter of the released form is passed today.
#[derive(Clone)]
enum Passing {
    /// As one value. A function pointer has changed its address space.
    Same,
    /// A class, with the offset and the type of each piece.
    Pieces(Type, Vec<(u64, Type)>),
}

pub fn adapt_calls(module: &Module) {
    let is_pointed_to = |function: &Value| !is_kernel(*function) && function.users().len() > function.calls().len();
    let targets: Vec<_> = module.definitions().into_iter().filter(is_pointed_to).collect();
    let is_indirect = |call: &Value| {
        call.is(Opcode::LLVMCall) && !call.callee().is_constant() && call.callee().assembly_text().is_none()
    };
    for call in module.definitions().into_iter().flat_map(Value::instructions).filter(is_indirect) {
        for &target in targets.iter().filter(|target| target.value_type() != call.called_type()) {
            let (given, wanted) = (call.called_type(), target.value_type());
            if compare(module.layout(), call, given, wanted)
                .or(compare(module.layout(), target, wanted, given))
                .is_some()
            {
                call_directly_if_it_is(call, target);
            }
        }
    }
    for callee in module.definitions() {
        for call in callee.calls().into_iter().filter(|call| call.called_type() != callee.value_type()) {
            adapt(module.layout(), call, callee);
        }
    }
}

/// Puts `if (pointer == target) target(...); else` in front of a call through a pointer.
fn call_directly_if_it_is(call: Value, target: Value) {
    let head = call.block();
    let tail = head.split_before(call.next().expect("a block ends with a terminator"));
    Builder::at_end(head).branch(tail);
    let indirect = head.split_before(call);
    let (direct, builder) = (head.append_after(""), Builder::at_end(head));
    let [pointer, address] = [call.callee(), target].map(|it| builder.ptr_to_int(it, Type::i64()));
    builder.branch_if(builder.eq(pointer, address), direct, indirect);
    builder.move_to_end(direct);
    let copy = builder.insert(call.duplicate());
    copy.set_operand(copy.operand_count() - 1, target);
    builder.branch(tail);
    if !call.ty().is_void() {
        let result = Builder::at_start(tail).phi(call.ty(), &[(copy, direct)]);
        call.replace_uses(result);
        result.add_incoming(call, indirect);
    }
}

/// A call that fits neither way stays, and fails as any call of the wrong type does.
fn adapt(layout: Layout, call: Value, callee: Value) {
    let (builder, given, wanted) = (Builder::before(call), call.called_type(), callee.value_type());
    let slot = |class| builder.alloca(class).set_align(16);
    let at = |memory, offset| builder.offset(memory, Value::i64(offset));
    let cast = |(value, ty): (Value, Type)| {
        if value.ty() == ty { value } else { builder.int_to_ptr(builder.ptr_to_int(value, Type::i64()), ty) }
    };
    let call_with = |arguments: Vec<_>| {
        builder.call(callee, &arguments.into_iter().zip(wanted.parameters()).map(cast).collect::<Vec<_>>())
    };
    let (mut old, mut new) = (call.arguments().into_iter(), Vec::new());
    let result = if let Some((returned, plan)) = compare(layout, call, given, wanted) {
        let target = returned.and_then(|_| old.next());
        for (passing, argument) in plan.into_iter().zip(old) {
            match passing {
                Passing::Same => new.push(argument),
                Passing::Pieces(class, pieces) => {
                    // A piece may be larger than its class.
                    let copy = slot(Type::structure(&[class, Type::i64()], false));
                    builder.memcpy(copy, argument, Value::i64(layout.size(class)), 1);
                    new.extend(pieces.into_iter().map(|(offset, ty)| builder.load(ty, at(copy, offset)).set_align(1)));
                }
            }
        }
        let result = call_with(new);
        if let Some((class, target)) = returned.zip(target).filter(|_| !result.ty().is_void()) {
            let copy = slot(Type::structure(&[class, Type::i64()], false));
            builder.store(result, copy);
            builder.memcpy(target, copy, Value::i64(layout.size(class)), 1);
        }
        result
    } else if let Some((returned, plan)) = compare(layout, callee, wanted, given) {
        let target = returned.map(|class| slot(Type::structure(&[class, Type::i64()], false)));
        new.extend(target);
        for passing in plan {
            match passing {
                Passing::Same => new.extend(old.next()),
                Passing::Pieces(class, pieces) => {
                    let copy = slot(Type::structure(&[class, Type::i64()], false));
                    for ((offset, _), piece) in pieces.into_iter().zip(&mut old) {
                        builder.store(piece, at(copy, offset)).set_align(1);
                    }
                    new.push(copy);
                }
            }
        }
        let result = call_with(new);
        target.filter(|_| !call.ty().is_void()).map_or(result, |target| builder.load(call.ty(), target))
    } else {
        return;
    };
    if call.ty().is_void() { call.erase() } else { call.replace(cast((result, call.ty()))) }
}

/// Matches a call or a function of the released form with a signature of today's. Gives the class that only the first
/// returns through a pointer, and how its other parameters are passed.
fn compare(layout: Layout, released: Value, signature: Type, today: Type) -> Option<(Option<Type>, Vec<Passing>)> {
    let class = |index| released.attribute_type(Parameter(index), "byval");
    let parameters: Vec<_> = signature.parameters().into_iter().enumerate().map(|(at, ty)| (ty, class(at))).collect();
    let in_pieces = || {
        let returned = released.attribute_type(Parameter(0), "sret")?;
        Some((Some(returned), plan(layout, &parameters[1..], &today.parameters())?))
    };
    let same = || Some((None, plan(layout, &parameters, &today.parameters())?));
    let results = [signature.result(), today.result()];
    (results[0] == results[1] || results.iter().all(|ty| ty.is_pointer())).then(same).flatten().or_else(in_pieces)
}

/// Tries each way in which the first parameter may be passed, until the others fit too.
fn plan(layout: Layout, released: &[(Type, Option<Type>)], today: &[Type]) -> Option<Vec<Passing>> {
    let [(ty, class), others @ ..] = released else { return today.is_empty().then(Vec::new) };
    let mut ways = vec![(Passing::Same, vec![*ty])];
    if class.is_none() && *ty == Type::pointer(SpirSpace::PRIVATE) {
        ways.push((Passing::Same, vec![Type::pointer(SpirSpace::GENERIC)]));
    }
    if let Some(class) = *class {
        let size = layout.size(class);
        let members = (0..).zip(class.members()).map(|(index, member)| (layout.offset(class, index), member));
        let is_whole = |piece: &&Type| {
            let fits = (size..=size.next_power_of_two()).contains(&layout.size(**piece));
            fits && **piece != Type::pointer(SpirSpace::PRIVATE)
        };
        let flattened = (size > 8).then(|| members.collect());
        let whole = today.first().filter(is_whole).map(|&piece| vec![(0, piece)]);
        // An empty class has one byte, and is not passed at all.
        for pieces in [flattened, whole, (size == 1).then(Vec::new)].into_iter().flatten() {
            let types = pieces.iter().map(|piece: &(u64, Type)| piece.1).collect();
            ways.push((Passing::Pieces(class, pieces), types));
        }
    }
    ways.into_iter().find_map(|(passing, types)| {
        Some([vec![passing], plan(layout, others, today.strip_prefix(&types[..])?)?].concat())
    })
}
