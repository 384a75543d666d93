//! Calls of the device library and of OpenCL's instructions. As a pass, tells the optimiser what it may assume of those
//! and of the primitives.

use anyhow::Result;
use hipze_code_object::convention::Fault;

use super::{Unit, atomics, subnormals};
use crate::{
    byte_dot::ByteDot,
    ir::{AttributeSite, Builder, FUNCTION_CONVENTION, Module, Opcode, Type, Value},
    pair_atomic::PairAtomic,
    primitive::{Effects, PREFIX, Primitive},
};

/// Calls a function that has the device library's convention.
pub fn call_library(builder: &Builder, name: &str, result: Type, arguments: &[Value]) -> Value {
    let call = builder.call_named(name, result, arguments);
    call.callee().set_convention(FUNCTION_CONVENTION);
    call.set_convention(FUNCTION_CONVENTION)
}

/// Calls an instruction of OpenCL.std whose result has the type of its first argument.
pub fn call_opencl(builder: &Builder, name: &str, arguments: &[Value]) -> Value {
    let ty = arguments[0].ty();
    call_pure(builder, &format!("{PREFIX}cl_{name}_{}", type_suffix(ty, false)), ty, arguments)
}

/// Converts a floating-point number, rounding towards zero. An integer result saturates.
pub fn call_truncation(builder: &Builder, value: Value, to: Type, signed: bool) -> Value {
    let name = format!("{PREFIX}convert_rtz_{}_{}", type_suffix(to, signed), type_suffix(value.ty(), true));
    call_pure(builder, &name, to, &[value])
}

pub fn call_pure(builder: &Builder, name: &str, result: Type, arguments: &[Value]) -> Value {
    let call = builder.call_named(name, result, arguments);
    describe(call.callee());
    call
}

fn type_suffix(ty: Type, signed: bool) -> String {
    let kind = if ty.is_float() {
        'f'
    } else if signed {
        's'
    } else {
        'u'
    };
    format!("{kind}{}", ty.bits())
}

/// For `__hipze_cl_NAME_TYPE`, the name of its instruction in OpenCL.std.
pub fn opencl_name(function: &str) -> Option<&str> {
    Some(function.strip_prefix(PREFIX)?.strip_prefix("cl_")?.rsplit_once('_')?.0)
}

/// For `__hipze_convert_MODE_TO_FROM`, the rounding mode and whether either type is a signed integer.
pub fn conversion(function: &str) -> Option<(&str, bool)> {
    let (mode, types) = function.strip_prefix(PREFIX)?.strip_prefix("convert_")?.split_once('_')?;
    Some((mode, types.contains('s')))
}

pub fn is_known(function: &str) -> bool {
    Primitive::named(function).is_some()
        || subnormals::is_marker(function)
        || function.starts_with(PREFIX) && ByteDot::named(function).is_some()
        || opencl_name(function).is_some()
        || conversion(function).is_some()
}

fn describe(function: Value) {
    match Primitive::named(&function.name()) {
        Some(primitive) => primitive.describe(function),
        None if function.parameters().iter().any(|parameter| parameter.ty().is_pointer()) => {
            Effects::ArgumentMemory.describe(function);
        }
        None => _ = Effects::Pure.describe(function),
    }
}

/// Tells the optimiser of the primitives that are declared so far.
pub fn describe_all(module: &Module) {
    module.functions().into_iter().filter(|function| is_known(&function.name())).for_each(describe);
}

fn is_trap(call: Value) -> bool {
    match call.callee().assembly_text() {
        Some(text) => call.ty().is_void() && text.trim().trim_end_matches(';').eq_ignore_ascii_case("s_trap 2"),
        None => ["llvm.trap", "llvm.debugtrap", "llvm.ubsantrap"].contains(&call.callee().name().as_str()),
    }
}

pub fn run(unit: &mut Unit) -> Result<()> {
    for call in unit.instructions().into_iter().filter(|&it| it.is(Opcode::LLVMCall) && is_trap(it)) {
        Primitive::Fault.call(&Builder::before(call), &[Value::i32(Fault::Trap as u32)]);
        call.erase();
    }
    for pair in PairAtomic::ALL {
        for call in unit.module.calls_of(&format!("{PREFIX}{}", pair.name())) {
            let builder = Builder::before(call);
            call.replace(atomics::add_pair(&builder, pair, call.operand(0), call.operand(1)).1);
        }
    }
    for name in ["llvm.readcyclecounter", "llvm.readsteadycounter"] {
        for call in unit.module.calls_of(name) {
            call.replace(Primitive::Clock.call(&Builder::before(call), &[]));
        }
    }
    for function in unit.module.functions().into_iter().filter(|function| is_known(&function.name())) {
        describe(function);
        let primitive = Primitive::named(&function.name());
        for call in function.calls() {
            if primitive.is_none_or(|primitive| primitive.effects() == Effects::Pure) {
                call.remove_attribute(AttributeSite::Function, "convergent");
            }
            // LLVM takes it that no call touches memory behind a `__restrict__` pointer, but that a fence does.
            // AMD's compiler moves no access past a reading of the clock either.
            if matches!(primitive, Some(Primitive::Barrier | Primitive::WarpBarrier | Primitive::Clock)) {
                for builder in [Builder::before(call), Builder::after(call)] {
                    builder.compiler_fence();
                }
            }
        }
    }
    Ok(())
}
