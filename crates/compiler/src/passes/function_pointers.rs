//! Makes each function pointer a number that is unique in the module, and each call through one a switch.

use anyhow::Result;
use hipze_code_object::convention::Fault;

use super::{Unit, is_kernel};
use crate::{
    ir::{Builder, Opcode, Type, Value},
    primitive::fault,
};

/// Pointers to members use the low bit to mark virtual functions.
const ID_STEP: u64 = 16;

pub fn run(unit: &mut Unit) -> Result<()> {
    let mut targets = Vec::new();
    for function in unit.module.definitions() {
        let calls: Vec<_> =
            function.calls().into_iter().filter(|call| call.called_type() == function.value_type()).collect();
        let is_passed = |call: &Value| call.arguments().contains(&function);
        if function.users().len() == calls.len() && !calls.iter().any(is_passed) {
            continue;
        }
        let id = (targets.len() as u64 + 1) * ID_STEP;
        for cast in function.users().into_iter().filter(|user| user.const_opcode() == Some(Opcode::LLVMAddrSpaceCast)) {
            cast.replace_uses(cast.ty().const_address(id));
        }
        function.replace_uses(function.ty().const_address(id));
        calls.iter().for_each(|call| call.set_operand(call.operand_count() - 1, function));
        targets.push((Value::i32(id as u32), function));
    }
    for call in unit.instructions() {
        if call.is(Opcode::LLVMCall) && call.called_function().is_none() {
            let fits = |(_, target): &&(Value, Value)| target.value_type() == call.called_type() && !is_kernel(*target);
            dispatch(call, targets.iter().filter(fits));
        }
    }
    Ok(())
}

fn dispatch<'a>(call: Value, targets: impl Iterator<Item = &'a (Value, Value)>) {
    let head = call.block();
    let tail = head.split_before(call);
    let (mut cases, mut results) = (Vec::new(), Vec::new());
    for &(id, target) in targets {
        let block = head.append_after("");
        let builder = Builder::at_end(block);
        results.push((builder.call(target, &call.arguments()), block));
        builder.branch(tail);
        cases.push((id, block));
    }
    let unknown = head.append_after("");
    fault(&Builder::at_end(unknown), Fault::BadFunctionPointer);
    let builder = Builder::at_end(head);
    // A device might change the number in a cast between address spaces.
    let pointer = if call.callee().is(Opcode::LLVMAddrSpaceCast) { call.callee().operand(0) } else { call.callee() };
    builder.switch(builder.ptr_to_int(pointer, Type::i32()), unknown, &cases);
    if !call.ty().is_void() && !results.is_empty() {
        call.replace_uses(Builder::before(call).phi(call.ty(), &results));
    }
    call.erase();
}
