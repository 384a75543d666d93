//! Control flow under masks, by thread frontiers.
//!
//! A branch moves its lanes into the masks of its targets, and their values into the targets' phi variables. Then the
//! sub-group goes to the earliest block at which lanes may wait, and skips it if none does. `if (c) A; else B; C` becomes:
//!
//! ```text
//! mask_A = mask & ballot(c); mask_B = mask ^ mask_A;
//! if (mask_A) A;
//! if (mask_B) B;
//! C;
//! ```

use std::collections::BTreeSet;

use super::{Bases, Widener, leaves};
use crate::{
    back::cpu::{
        suspend::{DONE, Suspension},
        variables::{Region, SuspensionPoint},
    },
    ir::{Block, Builder, Opcode, Type, Value},
};

/// A waiting loop gives way once in so many rounds, so that one that merely retries an atomic seldom does.
const ROUNDS_PER_YIELD: u32 = 64;

/// What a scalar block has in the vector function.
pub struct VectorBlock {
    /// Skips the block if no lane waits at it.
    check: Block,
    body: Block,
    /// The variable with the lanes that wait here. A block that all lanes run together has none.
    mask: Option<Value>,
    /// Each phi, with a variable for each of its bases or leaves.
    phis: Vec<(Value, Vec<Value>)>,
}

impl Widener<'_> {
    pub(super) fn create_blocks(&mut self) {
        for (index, block) in self.divergence.cfg.blocks.iter().enumerate() {
            let mut variable = |ty| {
                self.variables.push(self.builder.alloca(ty));
                self.variables[self.variables.len() - 1]
            };
            let mask = (!self.divergence.frontier.waiting[index].is_empty()).then(|| variable(Type::int(self.width)));
            let parts = |phi: Value| match self.divergence.shape(phi).form() {
                Some(form) => vec![phi.ty(); (self.width / form.span) as usize],
                None => leaves::types(phi.ty()).into_iter().map(|leaf| leaf.vector(self.width)).collect(),
            };
            let phis = block
                .phis()
                .into_iter()
                .map(|phi| (phi, parts(phi).into_iter().map(&mut variable).collect()))
                .collect();
            let [check, body] = ["check", "body"].map(|name| self.function.append_block(name));
            self.blocks.push(VectorBlock { check, body, mask, phis });
        }
        self.builder.branch(self.blocks[0].body);
    }

    pub(super) fn regions(&self) -> Vec<Region> {
        let loop_start = |block| Some(self.blocks[self.divergence.cfg.loops_around(block).next()?.header].body);
        self.blocks
            .iter()
            .enumerate()
            .map(|(block, vector_block)| Region { first: vector_block.check, loop_start: loop_start(block) })
            .collect()
    }

    /// Emits a block's check, and the start of its body.
    pub(super) fn enter(&mut self, block: usize) {
        let VectorBlock { check, body, mask, .. } = self.blocks[block];
        self.builder.move_to_end(check);
        if let Some(mask) = mask {
            let skip = check.append_after("skip");
            self.builder.branch_if(self.builder.is_zero(self.read(mask)), skip, body);
            self.builder.move_to_end(skip);
            self.go_to_earliest(self.divergence.frontier.after(block, &[]), None);
        } else {
            self.builder.branch(body);
        }
        self.builder.move_to_end(body);
        if let Some(suspension) = self.divergence.cfg.blocks[block].first().and_then(Suspension::of) {
            self.suspend(suspension);
        }
        self.mask = mask.map_or(self.entry_mask, |mask| self.read(mask));
        for (phi, variables) in &self.blocks[block].phis {
            let parts = variables.iter().map(|&variable| self.read(variable)).collect();
            if self.divergence.shape(*phi).form().is_some() {
                self.bases.insert(*phi, Bases::new(parts));
            } else {
                self.vectors.insert(*phi, parts);
            }
        }
    }

    pub(super) fn leave(&self, block: usize, terminator: Value) {
        let builder = &self.builder;
        if terminator.is(Opcode::LLVMRet) {
            let leaves: Vec<_> = terminator.operands().into_iter().flat_map(|result| self.leaves(result)).collect();
            builder.ret(Some(if self.is_root {
                Value::i32(DONE)
            } else {
                builder.compose(self.function.value_type().result(), &leaves)
            }));
            return;
        }
        let (targets, frontier) = (&self.divergence.cfg.successors[block], &self.divergence.frontier);
        let take = |target| {
            self.move_lanes(block, target, self.mask);
            self.go_to_earliest(frontier.after(block, &[target]), Some(target));
        };
        match terminator.condition().filter(|_| targets[0] != targets[1]) {
            None => take(targets[0]),
            Some(condition) if self.divergence.diverges[block] => {
                let taken = self.ballot(condition);
                self.move_lanes(block, targets[0], taken);
                self.move_lanes(block, targets[1], builder.xor(self.mask, taken));
                self.go_to_earliest(frontier.after(block, targets), None);
            }
            Some(condition) => {
                let [otherwise, then] = ["else", "then"].map(|name| builder.block().append_after(name));
                builder.branch_if(self.uniform(condition), then, otherwise);
                for (edge, &target) in [then, otherwise].into_iter().zip(targets) {
                    builder.move_to_end(edge);
                    take(target);
                }
            }
        }
    }

    /// Moves some lanes along an edge, keeping those that already wait at its target.
    fn move_lanes(&self, from: usize, to: usize, lanes: Value) {
        let (builder, vector_block) = (&self.builder, &self.blocks[to]);
        let others_wait = self.divergence.frontier.waiting[from].contains(&to);
        if let Some(mask) = vector_block.mask {
            builder.store(if others_wait { builder.or(self.read(mask), lanes) } else { lanes }, mask);
        }
        for (phi, variables) in &vector_block.phis {
            let value = phi.incoming_from(self.divergence.cfg.blocks[from]);
            if value.is_undef() && others_wait {
                continue;
            }
            let parts = self
                .divergence
                .shape(*phi)
                .form()
                .map_or_else(|| self.leaves(value), |form| self.phi_bases(value, form.span));
            for (part, &variable) in parts.into_iter().zip(variables) {
                builder.store(
                    if others_wait { builder.select(self.bits(lanes), part, self.read(variable)) } else { part },
                    variable,
                );
            }
        }
    }

    /// Goes to the first of the places at which lanes may be. Some surely are at `occupied`.
    fn go_to_earliest(&self, places: BTreeSet<usize>, occupied: Option<usize>) {
        let next = *places.first().expect("lanes are somewhere");
        // On other ways to `next`, lanes may wait at these too.
        for vector_block in self.divergence.frontier.waiting[next].difference(&places).map(|&empty| &self.blocks[empty])
        {
            if let Some(mask) = vector_block.mask {
                self.builder.store(mask.allocated_type().zero(), mask);
            }
            for &variable in vector_block.phis.iter().flat_map(|(_, variables)| variables) {
                self.builder.store(variable.allocated_type().undef(), variable);
            }
        }
        self.builder.branch(if occupied == Some(next) { self.blocks[next].body } else { self.blocks[next].check });
    }

    fn suspend(&mut self, suspension: Suspension) {
        let builder = &self.builder;
        let [after, resume, leave] = ["after", "resume", "suspend"].map(|name| builder.block().append_after(name));
        if suspension == Suspension::Yield {
            let rounds = builder.add(self.read(self.rounds), Value::i32(1));
            builder.store(rounds, self.rounds);
            self.branch_mostly(builder.ult(rounds, Value::i32(ROUNDS_PER_YIELD)), after, leave);
            Builder::at_end(resume).store(Value::i32(0), self.rounds);
        } else {
            builder.branch(leave);
        }
        Builder::at_end(leave).branch(resume);
        Builder::at_end(resume).branch(after);
        builder.move_to_end(after);
        self.suspensions.push(SuspensionPoint { leave, resume, point: suspension.point(self.suspensions.len()) });
    }

    /// Makes each suspension return its point, and the function's entry go on from there.
    pub(super) fn resume_at(&self, point: Value) {
        let replace_end = |block: Block, end: &dyn Fn(&Builder) -> Value| {
            let old = block.terminator().expect("the block is complete");
            end(&Builder::before(old));
            old.erase();
        };
        self.suspensions.iter().for_each(|suspension| {
            replace_end(suspension.leave, &|builder| builder.ret(Some(Value::i32(suspension.point))))
        });
        let cases: Vec<_> =
            self.suspensions.iter().map(|suspension| (Value::i32(suspension.point), suspension.resume)).collect();
        replace_end(self.function.entry(), &|builder| builder.switch(point, self.blocks[0].body, &cases));
    }

    pub(super) fn branch_mostly(&self, condition: Value, likely: Block, unlikely: Block) {
        self.builder.branch_if(condition, likely, unlikely).set_branch_weights(&[100, 1]);
    }

    fn read(&self, variable: Value) -> Value {
        self.builder.load(variable.allocated_type(), variable)
    }
}
