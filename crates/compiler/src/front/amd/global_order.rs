//! Keeps a wave's lanes in step where they could pass values through global memory.
//!
//! `__syncwarp` leaves no trace in machine code, as the hardware keeps the order of a wave's accesses anyway. Other
//! compilers swap two accesses if they can show that one lane's addresses differ, which takes a common base pointer.

use std::collections::{HashMap, HashSet};

use super::finish::Placeholder;
use crate::{
    ir::{Opcode::*, Type, Value},
    passes::{lock_step, walk},
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Access {
    /// `None` if it could be any.
    base: Option<Value>,
    pointer: Value,
    writes: bool,
    is_atomic: bool,
}

impl Access {
    fn of(instruction: Value) -> Option<Self> {
        let pointer =
            walk::address(instruction).filter(|&at| Placeholder::Global.is(at) || Placeholder::Flat.is(at))?;
        let (writes, is_atomic) = (!instruction.is(LLVMLoad), instruction.is_atomic());
        Some(Self { base: base(pointer.operand(1)), pointer, writes, is_atomic })
    }

    fn conflicts_with(self, earlier: Self) -> bool {
        let matters = match (earlier.writes, self.writes) {
            (false, false) => false,
            (false, true) => self.pointer != earlier.pointer,
            (true, false) => true,
            (true, true) => self.is_atomic != earlier.is_atomic,
        };
        matters && self.base.zip(earlier.base).is_none_or(|(this, that)| this == that)
    }
}

/// Addresses must still be placeholders, through which LLVM cannot see.
pub fn keep(kernel: Value) {
    let mut accesses: HashMap<_, _> = kernel
        .instructions()
        .into_iter()
        .filter_map(|instruction| Some((instruction, Access::of(instruction)?)))
        .collect();
    let written: HashSet<_> = accesses.values().filter(|access| access.writes).map(|access| access.base).collect();
    accesses.retain(|_, access| access.base.is_none() || written.contains(&access.base) || written.contains(&None));
    lock_step::separate(kernel, |instruction| accesses.get(&instruction).copied(), Access::conflicts_with);
}

/// The one value that the high half of an address comes from, apart from offsets.
fn base(high: Value) -> Option<Value> {
    let (mut work, mut seen, mut found) = (vec![high], HashSet::new(), None);
    while let Some(value) = work.pop() {
        if value.is_constant() || !seen.insert(value) {
            continue;
        }
        let is_by_a_word = || value.operand(1).as_u64() == Some(32);
        match value.opcode() {
            Some(LLVMAdd | LLVMOr | LLVMPHI) => work.extend(value.operands()),
            Some(LLVMSelect) => work.extend(&value.operands()[1..]),
            Some(LLVMSub | LLVMAnd | LLVMTrunc | LLVMFreeze) => work.push(value.operand(0)),
            Some(LLVMLShr) if is_by_a_word() => work.push(value.operand(0)),
            // Two words that become one number.
            Some(LLVMShl) if value.ty() == Type::i64() && is_by_a_word() && value.operand(0).is(LLVMZExt) => {
                work.push(value.operand(0).operand(0));
            }
            Some(LLVMShl | LLVMLShr | LLVMAShr | LLVMMul | LLVMZExt | LLVMSExt) => {}
            _ if found.replace(value).is_some() => return None,
            _ => {}
        }
    }
    found
}
