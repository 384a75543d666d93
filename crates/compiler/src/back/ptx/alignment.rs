//! Speeds up accesses that promise less alignment than their size, as some of translated machine code do.
//!
//! The hardware faults on a misaligned address, so LLVM would move such a value byte by byte. Nearly all are aligned.
//! An access that must stay whole is tested too, since LLVM would move it in words.

use hipze_code_object::variant::WIDEST_ACCESS;

use crate::{
    back::whole_accesses,
    ir::{Builder, Module, Opcode, Type, Value},
};

/// Turns off LLVM's VectorCombine pass. It would split such a load into the vector's members, and each would need a test.
pub const KEEP_VECTOR_LOADS: &str = "-disable-vector-combine";

pub fn test_at_run_time(module: &Module) {
    for access in module.definitions().into_iter().flat_map(Value::instructions) {
        let (pointer, ty) = match access.opcode() {
            Some(Opcode::LLVMLoad) => (access.operand(0), access.ty()),
            Some(Opcode::LLVMStore) => (access.operand(1), access.operand(0).ty()),
            _ => continue,
        };
        if access.align() == 1 {
            let natural = 1 << module.layout().store_size(ty).trailing_zeros().min(WIDEST_ACCESS.ilog2());
            for align in
                [Some(natural).filter(|&natural| natural > 1), (natural > 4).then_some(4)].into_iter().flatten()
            {
                try_aligned(access, pointer, align);
            }
        } else if access.align() < WIDEST_ACCESS && whole_accesses::must_stay_whole(access) {
            try_aligned(access, pointer, WIDEST_ACCESS);
        }
    }
}

/// Puts a copy of the access in front of it, which runs in its place if the address has this alignment.
fn try_aligned(access: Value, pointer: Value, align: u32) {
    let before = access.block();
    let slow = before.split_before(access);
    let (after, quick) =
        (slow.split_before(access.next().expect("an access is no terminator")), before.append_after("aligned"));
    let builder = Builder::at_end(before);
    let low_bits = builder.and(builder.ptr_to_int(pointer, Type::i32()), Value::i32(align - 1));
    builder.branch_if(builder.is_zero(low_bits), quick, slow).set_branch_weights(&[100, 1]);
    builder.move_to_end(quick);
    let copy = builder.insert(access.duplicate()).set_align(align);
    [quick, slow].into_iter().for_each(|block| _ = Builder::at_end(block).branch(after));
    if !access.ty().is_void() {
        let phi = Builder::at_start(after).phi(access.ty(), &[(copy, quick)]);
        access.replace_uses(phi);
        phi.add_incoming(access, slow);
    }
}
