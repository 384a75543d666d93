//! Tells whether the address of a function that is called directly is also used as a function pointer.
//!
//! The compiler computes the address once for both uses. So this follows its low half along every way, through scalar
//! copies and the vector lanes that it is spilled to. It *escapes* at any other use of such a scalar register than a
//! direct call. A compiler reads the vector register of a spill only to save it.
//!
//! ```text
//! s_addc_u32 s5, s5, 0            s4 holds the low half
//! s_swappc_b64 s[30:31], s[4:5]   a direct call
//! v_mov_b32 v0, s4                it escapes
//! ```

use super::{
    flow::{Callee, Function, Location, copies},
    syntax::{Instruction, Operand, OperandKind},
};
use crate::front::amd::table::{Action, Control, Memory, Operation};

/// A vector register that is saved as a whole may be restored as another.
const ANY_VECTOR: u32 = u32::MAX;

impl Function {
    /// Whether the address of a function that it mentions may be called through a pointer.
    pub(super) fn lets_escape(&self, mentioned: u64) -> bool {
        if !self.callees.values().any(|&callee| callee == Callee::Address(mentioned)) {
            return true;
        }
        let mut seen = self.mentions[&mentioned].clone();
        let mut work = Vec::from_iter(seen.iter().copied());
        while let Some((address, location)) = work.pop() {
            let Some(instruction) = self.instructions.get(&address) else { continue };
            let Some(holders) = self.holders_after(instruction, location) else { return true };
            let (jump, next) = self.jump_and_next(instruction);
            for next in jump.into_iter().chain(next) {
                work.extend(holders.iter().map(|&holder| (next, holder)).filter(|&place| seen.insert(place)));
            }
        }
        false
    }

    /// Where the value of a location is after an instruction, or `None` if it escapes there.
    fn holders_after(&self, instruction: &Instruction, location: Location) -> Option<Vec<Location>> {
        let copies = copies(instruction);
        let (copy, overwritten) = match instruction.operation {
            Operation::Control(Control::SetPc | Control::SwapPc)
                if self.callees[&instruction.address] != Callee::Unknown =>
            {
                (None, false)
            }
            Operation::Control(_) if instruction.operands.iter().any(|it| names(it, location)) => return None,
            _ if !copies.is_empty() => {
                let is_source = |from: Location| from == location || (ANY_VECTOR, from.1) == location;
                let copy = copies.iter().find(|(_, from)| from.is_some_and(is_source)).map(|&(to, _)| to);
                (copy, copies.iter().any(|&(to, _)| to == location))
            }
            _ if reads(instruction, location) && location.1.is_none() => return None,
            _ if reads(instruction, location) => (Some((ANY_VECTOR, location.1)), false),
            // A vector instruction leaves the lanes that are switched off as they are.
            _ => (None, location.1.is_none() && instruction.operands.iter().any(|it| names(it, location))),
        };
        Some(copy.into_iter().chain((!overwritten).then_some(location)).collect())
    }
}

fn reads(instruction: &Instruction, location: Location) -> bool {
    let destinations = match instruction.operation {
        Operation::Memory(Memory { action: Action::Store | Action::Atomic { .. }, .. }) => 0,
        operation => operation.destinations(),
    };
    instruction.operands.iter().skip(destinations).any(|operand| names(operand, location))
        || instruction.vopd_second.as_ref().is_some_and(|second| reads(second, location))
}

fn names(operand: &Operand, (register, lane): Location) -> bool {
    match (&operand.kind, lane) {
        (&OperandKind::Scalar(first, count), None) | (&OperandKind::Vector(first, count), Some(_)) => {
            (first..first + count).contains(&register)
        }
        _ => false,
    }
}
