//! The places of a kernel at which all 32 lanes are, and so can change a layout.

use anyhow::Result;

use crate::{
    back::ptx::primitives::WARP_SIZE,
    divergence::{self, Divergence, Model},
    ir::{Block, Builder, Cfg, IntPredicate::*, Opcode, Value},
    primitive::Primitive,
};

pub struct Places {
    divergence: Divergence,
}

impl Places {
    /// The kernel must be launched as one row of whole warps.
    pub fn of(kernel: Value) -> Result<Self> {
        divergence::normalize_function(kernel)?;
        let is_id = |it: &Value| it.called_function().is_some_and(|it| it.name() == "llvm.nvvm.read.ptx.sreg.tid.x");
        let spelled: Vec<_> = kernel.instructions().into_iter().filter(is_id).map(spell_out).collect();
        let this = Self { divergence: Divergence::new(kernel, WARP_SIZE, Model::Hardware) };
        for (id, steps) in spelled {
            steps[..2].iter().for_each(|step| step.replace_uses(id));
            steps.into_iter().for_each(Value::erase);
        }
        // Without the phis at the exits of loops, a value's users show where it is needed.
        for phi in kernel.blocks().into_iter().flat_map(Block::phis) {
            if let [(value, from)] = phi.incoming()[..]
                && this.has_all_lanes(from)
                && this.has_all_lanes(phi.block())
            {
                phi.replace(value);
            }
        }
        Ok(this)
    }

    /// How a value differs between lanes. It must be older than `self`.
    pub fn lane_offsets(&self, value: Value) -> Option<divergence::Form> {
        self.divergence.shape(value).form().cloned()
    }

    /// The lanes in which a condition holds, if nothing else decides it.
    pub fn lanes_with(&self, condition: Value) -> Option<u32> {
        let side =
            |index| self.lane_offsets(condition.operand(index)).filter(|it| it.is_constant() && !it.is_guarded());
        let (left, right) = condition.is(Opcode::LLVMICmp).then(|| side(0).zip(side(1)))??;
        let holds = |(&left, &right): (&i64, &i64)| match condition.int_predicate() {
            LLVMIntEQ => Some(left == right),
            LLVMIntNE => Some(left != right),
            LLVMIntULT => Some((left as u64) < right as u64),
            LLVMIntUGT => Some(left as u64 > right as u64),
            _ => None,
        };
        left.offsets.iter().zip(&*right.offsets).enumerate().map(|(lane, it)| Some(u32::from(holds(it)?) << lane)).sum()
    }

    fn cfg(&self) -> &Cfg {
        &self.divergence.cfg
    }

    pub fn has_all_lanes(&self, block: Block) -> bool {
        self.cfg().index(block).is_some_and(|index| self.divergence.frontier.waiting[index].is_empty())
    }

    fn index(&self, block: Block) -> usize {
        self.cfg().index(block).expect("all blocks are reachable")
    }

    /// Whether all lanes are in a block, and it is in no loop that `other` is not in.
    fn can_stand_for(&self, block: usize, other: usize) -> bool {
        self.divergence.frontier.waiting[block].is_empty()
            && self.cfg().loops_around(block).all(|around| around.contains(other))
    }

    /// The first instruction at which all these values exist, if code can move there from `user`, which needs them.
    pub fn after(&self, values: &[Value], user: Value) -> Option<Value> {
        let instructions = values.iter().filter(|value| value.is_instruction());
        let block = instructions.map(|value| self.index(value.block())).max().unwrap_or(0);
        let all = self.cfg().blocks[block].instructions();
        let last = all.iter().rposition(|it| it.is(Opcode::LLVMPHI) || values.contains(it));
        self.can_stand_for(block, self.index(user.block())).then(|| all[last.map_or(0, |last| last + 1)])
    }

    /// The latest block that has all lanes and comes before all uses of these values, which `home` defines. That is
    /// outside of a loop if they are used only after it. `None` if there is no use.
    pub fn before_uses(&self, values: &[Value], home: Block) -> Option<Block> {
        let blocks_of = |value: Value, user: Value| match user.is(Opcode::LLVMPHI) {
            true => user.incoming().into_iter().filter(|it| it.0 == value).map(|it| it.1).collect(),
            false => vec![user.block()],
        };
        let uses = values.iter().flat_map(|&value| value.users().into_iter().flat_map(move |it| blocks_of(value, it)));
        let (uses, home): (Vec<_>, _) = (uses.map(|block| self.index(block)).collect(), self.index(home));
        let mut block = *uses.first()?;
        while block != home
            && !(self.can_stand_for(block, home) && uses.iter().all(|&it| self.cfg().dominates(block, it)))
        {
            block = self.cfg().immediate_dominator[block];
        }
        Some(self.cfg().blocks[block])
    }
}

/// Makes the users of the thread's index see that it is the warp's first plus the lane, so that `index / 32` counts as
/// uniform. Gives the new instructions, from the last to the first.
fn spell_out(id: Value) -> (Value, [Value; 4]) {
    let (users, builder) = (id.users(), Builder::after(id));
    let (first, lane) = (Primitive::FirstLane.call(&builder, &[id]), Primitive::Lane.call(&builder, &[]));
    let start = builder.and(first, Value::i32(!(WARP_SIZE - 1)));
    let sum = builder.add(start, lane);
    for user in users {
        // LLVM makes `index < 64` of `index / 32 < 2`.
        let rest = user.is(Opcode::LLVMICmp).then(|| Some((user.int_predicate(), user.operand(1).as_u64()? % 32)));
        let tests_warp = matches!(rest.flatten(), Some((LLVMIntULT, 0) | (LLVMIntUGT, 31)));
        user.replace_operand(id, if tests_warp { start } else { sum });
    }
    (id, [sum, start, lane, first])
}
