//! Inlines every function that needs to know its kernel or whose signature SPIR-V cannot express. So no hidden
//! parameter has to be passed down, and a fault can return from the kernel. Other functions may stay calls.

use std::collections::HashSet;

use anyhow::Result;
use hipze_code_object::convention::WARP_SIZE;

use super::{Unit, is_kernel, library, lock_step, types, walk};
use crate::{
    ir::{AttributeSite::Function, Opcode, Value},
    primitive::Primitive,
};

pub fn run(unit: &mut Unit) -> Result<()> {
    let helpers = unit.module.definitions().into_iter().filter(|&function| !is_kernel(function));
    let paired = paired_functions(unit);
    let (mut work, others): (Vec<_>, Vec<_>) = helpers.partition(|&function| {
        needs_kernel(function, unit.warp_size) || paired.contains(&function) && shares_memory(function)
    });
    let mut chosen: HashSet<_> = work.iter().copied().collect();
    while let Some(function) = work.pop() {
        let callers = function.calls().into_iter().map(|call| call.block().function());
        work.extend(callers.filter(|&caller| !is_kernel(caller) && chosen.insert(caller)));
    }
    chosen.extend(others.into_iter().filter(|&function| !has_legal_signature(function)));
    for &function in &chosen {
        function.remove_attribute(Function, "noinline").with_attributes(&["alwaysinline"]);
        function.calls().iter().for_each(|call| _ = call.remove_attribute(Function, "noinline"));
    }
    unit.run_llvm("always-inline,globaldce,function(sroa)")
}

/// The functions of the kernels that `pairs` may run in two halves.
fn paired_functions(unit: &Unit) -> HashSet<Value> {
    let kernels = unit.module.definitions().into_iter().filter(|&it| is_kernel(it) && unit.warp_size > WARP_SIZE);
    let needs_warps = |function: &Value| function.instructions().into_iter().any(lock_step::may_need_warps);
    kernels.map(walk::reachable).filter(|functions| functions.iter().any(needs_warps)).flatten().collect()
}

/// Whether a function of the program accesses memory that other lanes can reach. One half would run all of a call first.
fn shares_memory(function: Value) -> bool {
    let is_shared = |pointer: Value| pointer.ty().is_pointer() && !walk::base(pointer).is(Opcode::LLVMAlloca);
    let accesses = |instruction: Value| match walk::address(instruction) {
        Some(address) => is_shared(address),
        None => walk::intrinsic(instruction).is_some() && instruction.arguments().into_iter().any(is_shared),
    };
    !function.has_string_attribute(library::MARK) && function.instructions().into_iter().any(accesses)
}

fn needs_kernel(function: Value, warp_size: u32) -> bool {
    // `lock_step` looks for these in kernels. The library's own pass nothing between the lanes of a warp.
    let orders_lanes = |instruction: Value| match walk::address(instruction) {
        Some(address) => instruction.is_volatile() && !walk::base(address).is(Opcode::LLVMAlloca),
        None => instruction.is(Opcode::LLVMFence),
    };
    let is_the_programs = !function.has_string_attribute(library::MARK);
    // `pairs` looks for atomics too, with which one half of a warp may wait for what the other has yet to write.
    let may_wait = |instruction: Value| warp_size > WARP_SIZE && instruction.is_atomic();
    let needs = |at| Primitive::of(at).is_some() || (is_the_programs && (orders_lanes(at) || may_wait(at)));
    function.instructions().into_iter().any(needs) || !walk::variables_of(function).is_empty()
}

fn has_legal_signature(function: Value) -> bool {
    let signature = function.value_type();
    let mut all = signature.parameters().into_iter().chain([signature.result()]);
    !signature.is_variadic() && all.all(types::is_legal)
}
