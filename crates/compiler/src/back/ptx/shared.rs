//! Moves shared variables that PTX cannot declare to the start of dynamic shared memory.

use hipze_code_object::ptx_abi::MAX_STATIC_SHARED_BYTES;

use crate::{
    front::spirv::Kernel,
    ir::{Builder, DeviceSpace, Module, Value},
    passes::walk,
};

/// Gives the bytes that the moved variables take, which keep the alignment of `dynamic`.
pub fn move_if_too_large(module: &Module, kernels: &[Kernel], dynamic: Value) -> u64 {
    let is_static = |variable: &Value| variable.ty().device_space() == DeviceSpace::SHARED && *variable != dynamic;
    let variables: Vec<_> = module.globals().into_iter().filter(is_static).collect();
    let size = |variable: &Value| module.layout().size(variable.value_type());
    let needs = |kernel: &Kernel| {
        let named: Vec<_> = walk::reachable(kernel.function).into_iter().flat_map(walk::variables_of).collect();
        let own = variables.iter().filter(|variable| named.contains(variable));
        own.map(|variable| size(variable).next_multiple_of(dynamic.align().into())).sum::<u64>()
    };
    if kernels.iter().all(|kernel| needs(kernel) <= MAX_STATIC_SHARED_BYTES) {
        return 0;
    }
    let mut bytes = 0u64;
    for variable in variables {
        bytes = bytes.next_multiple_of(variable.align().max(16).into());
        variable.replace_uses(Builder::nowhere().offset(dynamic, Value::i64(bytes)));
        bytes += size(&variable);
        variable.erase();
    }
    bytes.next_multiple_of(dynamic.align().into())
}
