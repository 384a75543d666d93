//! Joins the copies that a compiler makes of a short block to save a jump. They hide the `if` and `else` that the block
//! separates, and so keep lanes from taking those branches by themselves.

use std::collections::{HashMap, hash_map::Entry};

use super::{
    flow::Function,
    operation::{Control, Flag, Operation, Scalar},
    syntax::Instruction,
};

/// Where a branch on EXEC leads when no lane is active, and when some are.
type Ways = [u64; 2];

impl Function {
    pub fn join_tails(&mut self) {
        let mut first_with = HashMap::new();
        let branches: Vec<_> = self.instructions.values().filter_map(|at| Some((at.address, self.ways(at)?))).collect();
        for (branch, ways) in branches {
            match first_with.entry(ways) {
                Entry::Vacant(first) => _ = first.insert(branch),
                Entry::Occupied(first) => self.join(*first.get(), branch),
            }
        }
    }

    fn ways(&self, branch: &Instruction) -> Option<Ways> {
        let Operation::Control(Control::BranchIf { flag: Flag::Exec, is_zero }) = branch.operation else { return None };
        let mut ways = [branch.next_address(), branch.branch_target()];
        ways.rotate_left(is_zero.into());
        Some(ways.map(|way| self.past_jump(way)))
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
            self.instructions.insert(copy, Instruction::parse(copy, vec![u32::from(distance as u16)], "s_branch"));
            self.block_starts.insert(original);
        }
    }

    /// The instruction before, in the same block, if it is of a kind that works on masks. Those do not depend on
    /// their address.
    fn mask_step_before(&self, address: u64) -> Option<&Instruction> {
        let (_, last) = self.instructions.range(..address).next_back()?;
        let is_for_masks = matches!(last.operation, Operation::Scalar(Scalar::Logic { .. } | Scalar::SaveExec(_)));
        (is_for_masks && last.next_address() == address && !self.block_starts.contains(&address)).then_some(last)
    }
}
