//! Hides from LLVM's instruction selection how a mask was computed.
//!
//! With AVX-512, it moves the logic on an integer mask across the cast to a vector of `i1`, and other rules move it back.
//! Where some of the mask's bits are known, it never ends. Empty inline assembly in front of the cast emits no code.

use crate::ir::{Builder, Module, Opcode::*, Type, Value};

pub fn add(module: &Module) {
    for cast in module.definitions().into_iter().flat_map(Value::instructions).filter(|it| it.is(LLVMBitCast)) {
        let mask = cast.operand(0);
        // Instructions are selected block by block.
        let is_logic = matches!(mask.opcode(), Some(LLVMAnd | LLVMOr | LLVMXor)) && mask.block() == cast.block();
        if is_logic
            && mask.ty().is_int()
            && matches!(mask.ty().bits(), 8 | 16 | 32 | 64)
            && cast.ty().scalar() == Type::bool()
        {
            cast.set_operand(0, Builder::before(cast).assembly("", "=r,0", mask.ty(), &[mask]));
        }
    }
}
