//! Questions about the IR that several passes ask.

use std::collections::HashSet;

use crate::ir::{Builder, Opcode, Value};

/// The opcode of an instruction or a constant expression.
pub fn operation(value: Value) -> Option<Opcode> {
    value.opcode().or_else(|| value.const_opcode())
}

fn derives_pointer(value: Value) -> bool {
    matches!(operation(value), Some(Opcode::LLVMGetElementPtr | Opcode::LLVMAddrSpaceCast))
}

/// What a pointer is an offset or a cast of.
pub fn base(mut pointer: Value) -> Value {
    while derives_pointer(pointer) {
        pointer = pointer.operand(0);
    }
    pointer
}

/// The one object that a pointer points into on every path, if that is plain to see.
pub fn object(pointer: Value) -> Option<Value> {
    if let [only] = objects(pointer)[..] { Some(only) } else { None }
}

/// The bases that a pointer has on its paths through phis and selects.
pub fn objects(pointer: Value) -> Vec<Value> {
    let (mut seen, mut work, mut found) = (HashSet::new(), vec![pointer], Vec::new());
    while let Some(value) = work.pop().map(base) {
        match value.opcode() {
            _ if !seen.insert(value) => {}
            Some(Opcode::LLVMPHI) => work.extend(value.operands()),
            Some(Opcode::LLVMSelect) => work.extend(&value.operands()[1..]),
            _ => found.push(value),
        }
    }
    found
}

/// The operand index of the address that a load, a store or an atomic accesses.
pub fn address_operand(instruction: Value) -> Option<usize> {
    match instruction.opcode()? {
        Opcode::LLVMLoad | Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg => Some(0),
        Opcode::LLVMStore => Some(1),
        _ => None,
    }
}

pub fn address(instruction: Value) -> Option<Value> {
    address_operand(instruction).map(|index| instruction.operand(index))
}

pub fn intrinsic(instruction: Value) -> Option<String> {
    instruction.called_function()?.intrinsic_name()
}

/// Whether a pointer is used only for plain loads, through offsets and casts.
pub fn is_only_loaded(pointer: Value) -> bool {
    pointer.users().into_iter().all(|user| match user.opcode() {
        Some(Opcode::LLVMLoad) => !user.is_atomic() && !user.is_volatile(),
        _ => derives_pointer(user) && is_only_loaded(user),
    })
}

/// Makes the loads behind a pointer that [`is_only_loaded`] read from `new`, which may be in another address space.
pub fn redirect_loads(old: Value, new: Value) {
    for user in old.users() {
        match operation(user) {
            Some(Opcode::LLVMLoad) => user.set_operand(0, new),
            Some(Opcode::LLVMGetElementPtr) => {
                // A constant needs no place, but a builder does.
                let Some(place) = first_instruction_using(user) else { continue };
                let builder = Builder::before(place);
                let offset = builder.gep(user.source_type(), new, &user.operands()[1..]);
                redirect_loads(user, offset.set_in_bounds(user.is_in_bounds()));
            }
            _ => redirect_loads(user, new),
        }
        if user.is_instruction() && !user.is(Opcode::LLVMLoad) {
            user.erase();
        }
    }
}

fn first_instruction_using(value: Value) -> Option<Value> {
    if value.is_instruction() { Some(value) } else { value.users().into_iter().find_map(first_instruction_using) }
}

/// Calls `visit` for each global variable and function that a value names, inside constants too.
pub fn for_each_global(value: Value, visit: &mut impl FnMut(Value)) {
    if value.is_global_variable() || value.is_function() {
        visit(value);
    } else if value.is_constant() {
        value.operands().into_iter().for_each(|operand| for_each_global(operand, visit));
    }
}

/// The global variables that a function's instructions name, in order of first use.
pub fn variables_of(function: Value) -> Vec<Value> {
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    for operand in function.instructions().into_iter().flat_map(Value::operands) {
        for_each_global(operand, &mut |global| {
            if global.is_global_variable() && seen.insert(global) {
                found.push(global);
            }
        });
    }
    found
}

/// Replaces global variables in a function with values that `replacement` computes at its start, or declines to.
pub fn replace_variables(function: Value, mut replacement: impl FnMut(Value) -> Option<Value>) {
    let instructions = function.instructions();
    let replacements: Vec<_> =
        variables_of(function).into_iter().filter_map(|variable| Some((variable, replacement(variable)?))).collect();
    let Some(&(_, last)) = replacements.last() else { return };
    // Everything is rebuilt at the start, so that it dominates all uses and phis need no care.
    let builder = if last.is_instruction() { Builder::after(last) } else { Builder::at_start(function.entry()) };
    let mut done: std::collections::HashMap<_, _> = replacements.into_iter().collect();
    for instruction in instructions {
        for (index, operand) in instruction.operands().into_iter().enumerate() {
            let new = rebuild(&builder, operand, &mut done);
            if new != operand {
                instruction.set_operand(index, new);
            }
        }
    }
}

fn rebuild(builder: &Builder, value: Value, done: &mut std::collections::HashMap<Value, Value>) -> Value {
    if let Some(&new) = done.get(&value) {
        return new;
    }
    if !value.is_constant() || value.is_global_variable() || value.is_function() {
        return value;
    }
    let old = value.operands();
    let operands: Vec<_> = old.iter().map(|&operand| rebuild(builder, operand, done)).collect();
    let new = match value.const_opcode() {
        _ if operands == old => value,
        None => builder.compose(value.ty(), &operands),
        Some(Opcode::LLVMGetElementPtr) => {
            builder.gep(value.source_type(), operands[0], &operands[1..]).set_in_bounds(value.is_in_bounds())
        }
        Some(opcode) if operands.len() == 1 => builder.cast(opcode, operands[0], value.ty()),
        Some(opcode) => builder.binary(opcode, operands[0], operands[1]),
    };
    done.insert(value, new);
    new
}

/// The defined functions that a function calls directly.
pub fn callees(function: Value) -> Vec<Value> {
    let called = function.instructions().into_iter().filter_map(Value::called_function);
    let mut seen = HashSet::new();
    called.filter(|&callee| !callee.is_declaration() && seen.insert(callee)).collect()
}

/// A function, and then all that it may call.
pub fn reachable(function: Value) -> Vec<Value> {
    let (mut found, mut seen, mut next) = (vec![function], HashSet::from([function]), 0);
    while let Some(&caller) = found.get(next) {
        found.extend(callees(caller).into_iter().filter(|&callee| seen.insert(callee)));
        next += 1;
    }
    found
}
