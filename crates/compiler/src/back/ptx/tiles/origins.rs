//! Finds the load that each byte of a value comes from.

use crate::ir::{Opcode::*, Value};

const MAX_STEPS: u32 = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Zero,
    /// A plain load, and the byte's offset in what it gave.
    Load(Value, u32),
}

pub fn of(value: Value, byte: u32) -> Option<Origin> {
    // An `or` looks at both of its sides, so the steps are counted for the whole search.
    follow(value, byte, &mut { MAX_STEPS })
}

fn follow(value: Value, byte: u32, steps: &mut u32) -> Option<Origin> {
    *steps = steps.checked_sub(1)?;
    let (size, is_scalar) = (value.ty().scalar().bits() / 8, !value.ty().is_vector());
    if size == 0 || !value.ty().scalar().bits().is_multiple_of(8) || byte >= value.ty().bits() / 8 {
        return None;
    }
    let mut from = |index, byte| follow(value.operand(index), byte, steps);
    let constant = |index: usize| u32::try_from(value.operand(index).as_u64()?).ok();
    let shift = || constant(1).filter(|count| is_scalar && count.is_multiple_of(8)).map(|count| count / 8);
    match value.opcode()? {
        LLVMLoad => (!value.is_volatile() && !value.is_atomic()).then_some(Origin::Load(value, byte)),
        LLVMBitCast | LLVMFreeze => from(0, byte),
        LLVMZExt if is_scalar && 8 * byte >= value.operand(0).ty().bits() => Some(Origin::Zero),
        LLVMTrunc | LLVMZExt if is_scalar => from(0, byte),
        LLVMLShr => from(0, byte + shift()?),
        LLVMShl => byte.checked_sub(shift()?).map_or(Some(Origin::Zero), |byte| from(0, byte)),
        LLVMOr => match [from(0, byte)?, from(1, byte)?] {
            [Origin::Zero, other] | [other, Origin::Zero] => Some(other),
            _ => None,
        },
        LLVMExtractElement => from(0, constant(1)?.checked_mul(size)?.checked_add(byte)?),
        LLVMInsertElement if constant(2)? == byte / size => from(1, byte % size),
        LLVMInsertElement => from(0, byte),
        LLVMShuffleVector => {
            let (member, count) = (value.shuffle_mask()[(byte / size) as usize]?, value.operand(0).ty().lanes());
            from((member / count) as usize, member % count * size + byte % size)
        }
        _ => None,
    }
}
