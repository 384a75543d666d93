//! Inlines every function that needs to know its kernel or whose signature SPIR-V cannot express. So no hidden
//! parameter has to be passed down, and a fault can return from the kernel. Other functions may stay calls.

use std::collections::HashSet;

use anyhow::Result;

use super::{Unit, is_kernel, primitives::Primitive, space, types, walk};
use crate::ir::{AttributeSite::Function, Opcode, Value};

pub fn run(unit: &mut Unit) -> Result<()> {
    let helpers = unit.module.definitions().into_iter().filter(|&function| !is_kernel(function));
    let (mut work, others): (Vec<_>, Vec<_>) = helpers.partition(|&function| needs_kernel(function));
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

fn needs_kernel(function: Value) -> bool {
    let is_volatile_shared = |instruction: Value| {
        let address = walk::address(instruction).filter(|_| instruction.is_volatile());
        address.is_some_and(|address| {
            address.ty().address_space() != space::GLOBAL && !walk::base(address).is(Opcode::LLVMAlloca)
        })
    };
    // `lock_step` looks for these two in kernels.
    let is_narrow_fence = |instruction: Value| {
        instruction.is(Opcode::LLVMFence) && (instruction.has_scope("workgroup") || instruction.has_scope("subgroup"))
    };
    let needs = |at| Primitive::of(at).is_some() || is_volatile_shared(at) || is_narrow_fence(at);
    function.instructions().into_iter().any(needs) || !walk::variables_of(function).is_empty()
}

fn has_legal_signature(function: Value) -> bool {
    let signature = function.value_type();
    let mut all = signature.parameters().into_iter().chain([signature.result()]);
    !signature.is_variadic() && all.all(types::is_legal)
}
