//! Undoes tail duplication. To save a jump, a compiler copies the short block between an `if` and its `else`. The copies
//! hide that structure, and so keep lanes from taking the branches by themselves. The earlier one in the code stays, and
//! the other becomes a jump to it:
//!
//! ```text
//! flip: s_xor_b32 exec_lo, ...; s_cbranch_execz end     flip: s_xor_b32 exec_lo, ...; s_cbranch_execz end
//!       ...                                        =>         ...
//!       s_xor_b32 exec_lo, ...; s_cbranch_execz end           s_branch flip
//! ```

use std::collections::{HashMap, hash_map::Entry};

use super::{flow::Function, syntax::Instruction};
use crate::front::amd::table::{Control, Flag, Operation, Scalar};

/// Where a branch on EXEC leads when no lane is active, and when some are.
type Successors = [u64; 2];

impl Function {
    pub(super) fn join_tails(&mut self) {
        let mut first_with = HashMap::new();
        let branches: Vec<_> =
            self.instructions.values().filter_map(|at| Some((at.address, self.successors(at)?))).collect();
        for (branch, successors) in branches {
            match first_with.entry(successors) {
                Entry::Vacant(first) => _ = first.insert(branch),
                Entry::Occupied(first) => self.join(*first.get(), branch),
            }
        }
    }

    fn successors(&self, branch: &Instruction) -> Option<Successors> {
        let Operation::Control(Control::BranchIf { flag: Flag::Exec, is_zero }) = branch.operation else { return None };
        let mut successors = [branch.next_address(), branch.branch_target()];
        successors.rotate_left(is_zero.into());
        Some(successors.map(|address| self.past_jump(address)))
    }

    /// Where a branch to this address ends up.
    pub fn past_jump(&self, address: u64) -> u64 {
        let jump =
            self.instructions.get(&address).filter(|there| there.operation == Operation::Control(Control::Branch));
        jump.map_or(address, Instruction::branch_target)
    }

    /// Lets the copy jump into the original, from as far back as they are alike.
    fn join(&mut self, mut original: u64, branch: u64) {
        let mut copy = branch;
        while let (Some(left), Some(right)) = (self.mask_step_before(original), self.mask_step_before(copy))
            && left.words == right.words
        {
            (original, copy) = (left.address, right.address);
        }
        let distance = i16::try_from((original.wrapping_sub(copy) as i64 - 4) / 4);
        if let (true, Ok(distance)) = (copy < branch, distance) {
            self.instructions.extract_if(copy..=branch, |_, _| true).for_each(drop);
            self.instructions.insert(copy, Instruction::branch(copy, distance));
            self.block_starts.insert(original);
        }
    }

    /// The instruction before, in the same block, if it is of a kind that works on masks. Those do not depend on
    /// their address.
    fn mask_step_before(&self, address: u64) -> Option<&Instruction> {
        let (_, last) = self.instructions.range(..address).next_back()?;
        let is_for_masks = matches!(last.operation, Operation::Scalar(Scalar::Logic { .. } | Scalar::SaveExec { .. }));
        (is_for_masks && last.next_address() == address && !self.block_starts.contains(&address)).then_some(last)
    }
}
