//! Structs that a kernel takes by value.

use crate::ir::{AttributeSite, Opcode, Value};

/// Inlining gives each work-item its own copy of such a struct. This lets a kernel that only reads one use the
/// launch's, which has `align`, and gives the loads from it.
pub fn read_in_place(kernel: Value, index: usize, align: u64) -> Vec<Value> {
    let site = AttributeSite::Parameter(index);
    let qualifies = kernel.has_attribute(site, "byval")
        && kernel.attribute_number(site, "align").is_none_or(|needed| needed <= align)
        && !kernel.is_used();
    let loads = qualifies.then(|| loads_from(kernel.parameter(index))).flatten();
    loads.inspect(|_| _ = kernel.remove_attribute(site, "byval")).unwrap_or_default()
}

/// The loads through a pointer, if nothing can write through it.
fn loads_from(pointer: Value) -> Option<Vec<Value>> {
    let mut loads = Vec::new();
    for user in pointer.users() {
        match user.opcode()? {
            Opcode::LLVMLoad => loads.push(user),
            Opcode::LLVMGetElementPtr | Opcode::LLVMAddrSpaceCast => loads.extend(loads_from(user)?),
            _ if user.called_function()?.intrinsic_name()? == "llvm.memcpy" && user.operand(0) != pointer => {}
            _ => return None,
        }
    }
    Some(loads)
}
