//! Lets each lane take a branch on EXEC by its own bit, where that is proved to change nothing.
//!
//! A wave skips an `if`, or leaves a loop, when no lane is active. Until then the inactive lanes come along. If such an
//! idle lane would do nothing on the way, be needed by no other lane, and arrive with the values that it has now, it
//! may as well go ahead at once. The code then has the shape that its source had, and needs no ballots or selects.
//!
//! ```text
//! if (any_lane(c)) { if (c) *p = x; v = c ? x : v; }    =>    if (c) { *p = x; v = x; }
//! ```
//!
//! The proof follows such a lane from the branch to where it rejoins, with its bit false, and propagates what that
//! makes constant. Any store, shuffle or changed value that the lane could meet on the way fails it.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::{
    ir::{AttributeSite, Block, Cfg, Opcode::*, Type, Value},
    primitive::Primitive,
};

const VOTES: [Primitive; 3] = [Primitive::Ballot, Primitive::BallotHigh, Primitive::AnyLane];

/// A branch that each lane takes by itself, from one block of the kernel's `Cfg` to another.
pub struct PerLane {
    pub from: usize,
    pub skip: usize,
}

pub fn take_per_lane(kernel: Value) -> Vec<PerLane> {
    let (cfg, mut taken) = (Cfg::new(kernel), Vec::new());
    // Inner branches come later in the order. Settling them first shortens the outer ones' walks.
    for from in (0..cfg.blocks.len()).rev() {
        let Some(branch) = cfg.blocks[from].terminator() else { continue };
        let Some(any) = branch.condition().filter(|&test| Primitive::AnyLane.is(test)) else { continue };
        let (bit, skip) = (any.operand(0), cfg.successors[from][1]);
        let (values, edges, pending) = Default::default();
        if (IdleLane { cfg: &cfg, from, skip, bit, values, edges, pending }).walk().is_some() {
            branch.replace_operand(any, bit);
            taken.push(PerLane { from, skip });
        }
    }
    taken
}

/// A constant, or what a value was when the lane came to the branch. `None` if it could be anything else.
type Known = Option<Value>;

/// A lane that stays with the wave at a branch though its bit is clear, until the wave gets to `skip`.
struct IdleLane<'a> {
    cfg: &'a Cfg,
    from: usize,
    skip: usize,
    bit: Value,
    /// The results of the instructions that it has passed.
    values: HashMap<Value, Known>,
    edges: HashSet<(usize, usize)>,
    pending: BTreeSet<usize>,
}

impl IdleLane<'_> {
    /// Gives `None` if the inactive lane could have an effect before it reaches `skip`.
    fn walk(&mut self) -> Option<()> {
        let first = self.cfg.successors[self.from][0];
        (first != self.skip).then_some(())?;
        self.take(self.from, first)?;
        while let Some(block) = self.pending.pop_first() {
            self.visit(block)?;
        }
        let arrives_alike = |phi: &Value| {
            let direct = self.before(phi.incoming_from(self.cfg.blocks[self.from]));
            let sources =
                self.cfg.predecessors[self.skip].iter().filter(|&&source| self.edges.contains(&(source, self.skip)));
            let mut found = sources.map(|&source| self.at(phi.incoming_from(self.cfg.blocks[source]), source));
            found.all(|value| value == Some(direct))
        };
        // A loop's values can also be used after it without a phi.
        let own_loop = self.cfg.loops_around(self.from).next();
        let is_outside = |block: Block| self.cfg.index(block).zip(own_loop).is_some_and(|(at, own)| !own.contains(at));
        let is_kept = |(&value, &known): (&Value, &Known)| {
            let escapes = || value.users().into_iter().any(|user| is_outside(user.block()));
            !self.precedes(value) || known == Some(self.before(value)) || !escapes()
        };
        (self.cfg.blocks[self.skip].phis().iter().all(arrives_alike) && self.values.iter().all(is_kept)).then_some(())
    }

    fn take(&mut self, from: usize, to: usize) -> Option<()> {
        if to <= from && to != self.skip {
            // It may go round an inner loop, or the one that the branch leaves.
            let entered = self.cfg.loops_around(from).find(|around| around.header == to)?;
            let is_left = Some(entered) == self.cfg.loops_around(self.from).next() && !entered.contains(self.skip);
            (to > self.from || is_left).then_some(())?;
        }
        if self.edges.insert((from, to)) && to != self.skip {
            self.pending.insert(to);
        }
        Some(())
    }

    fn visit(&mut self, block: usize) -> Option<()> {
        let mut instructions = self.cfg.blocks[block].instructions();
        let end = instructions.pop()?;
        if end.is(LLVMUnreachable) {
            // The active lanes report the fault.
            return Some(());
        }
        for instruction in instructions {
            self.is_harmless(instruction, block).then_some(())?;
            let (new, old) = (self.evaluate(instruction, block), self.values.get(&instruction).copied());
            let known = old.map_or(new, |old| meet(old, new));
            if self.values.insert(instruction, known) != Some(known) {
                let users = instruction.users().into_iter().filter_map(|user| self.cfg.index(user.block()));
                let is_reached = |&user: &usize| user != self.skip && self.taken_predecessors(user).next().is_some();
                self.pending.extend(users.filter(is_reached).collect::<Vec<_>>());
            }
        }
        let targets = &self.cfg.successors[block];
        match end.condition().and_then(|test| self.at(test, block)?.as_u64()).filter(|_| end.is(LLVMBr)) {
            Some(holds) => self.take(block, targets[usize::from(holds == 0)]),
            None if end.is(LLVMRet) => only_returns(self.cfg, self.skip).then_some(()),
            None => targets.iter().try_for_each(|&to| self.take(block, to)),
        }
    }

    fn taken_predecessors(&self, block: usize) -> impl Iterator<Item = usize> {
        self.cfg.predecessors[block].iter().copied().filter(move |&source| self.edges.contains(&(source, block)))
    }

    fn is_harmless(&self, instruction: Value, block: usize) -> bool {
        match instruction.opcode() {
            Some(LLVMStore | LLVMFence | LLVMAtomicRMW | LLVMAtomicCmpXchg) => false,
            Some(LLVMLoad) => !instruction.is_volatile(),
            // `order` gives the wave its barriers around the branch.
            Some(LLVMCall) if Primitive::AccessMark.is(instruction) => true,
            // A vote comes out the same without a lane that says no.
            Some(LLVMCall) if VOTES.iter().any(|vote| vote.is_in_all_lanes(instruction)) => {
                self.at(instruction.operand(0), block) == Some(Value::bool(false))
            }
            Some(LLVMCall) => {
                let effects = instruction.callee().attribute_number(AttributeSite::Function, "memory");
                effects == Some(0)
            }
            _ => true,
        }
    }

    fn evaluate(&self, instruction: Value, block: usize) -> Known {
        let of = |index| self.at(instruction.operand(index), block);
        let truth = |index| of(index)?.as_u64().map(|number| number != 0);
        let is_logic = instruction.ty() == Type::bool();
        match instruction.opcode()? {
            LLVMPHI => {
                let along = |source| {
                    let value = instruction.incoming_from(self.cfg.blocks[source]);
                    if source == self.from { self.at(value, usize::MAX) } else { self.at(value, source) }
                };
                self.taken_predecessors(block).map(along).reduce(meet)?
            }
            LLVMSelect => truth(0).map_or_else(|| meet(of(1), of(2)), |holds| of(if holds { 1 } else { 2 })),
            opcode @ (LLVMAnd | LLVMOr) if is_logic => match (truth(0), truth(1)) {
                (Some(left), _) => of(usize::from(left == (opcode == LLVMAnd))),
                (_, Some(right)) => of(usize::from(right != (opcode == LLVMAnd))),
                _ => meet(of(0), of(1)),
            },
            LLVMXor if is_logic => match (truth(0), truth(1)) {
                (Some(left), Some(right)) => Some(Value::bool(left != right)),
                (Some(false), _) => of(1),
                (_, Some(false)) => of(0),
                _ => None,
            },
            _ => None,
        }
    }

    /// What a value was when the lane came to the branch.
    fn before(&self, value: Value) -> Value {
        if value == self.bit { Value::bool(false) } else { value }
    }

    fn precedes(&self, instruction: Value) -> bool {
        self.cfg.index(instruction.block()).is_some_and(|block| block <= self.from)
    }

    /// What the lane finds when it uses a value in a block. Between the branch and the end of its loop, a value from
    /// the loop's start may be the one from before.
    fn at(&self, value: Value, block: usize) -> Known {
        match self.values.get(&value) {
            None => Some(self.before(value)),
            Some(&known) if block > self.from && self.precedes(value) => meet(known, Some(self.before(value))),
            Some(&known) => known,
        }
    }
}

fn meet(left: Known, right: Known) -> Known {
    left.filter(|_| left == right)
}

fn only_returns(cfg: &Cfg, block: usize) -> bool {
    let Some(first) = cfg.blocks[block].first() else { return false };
    match cfg.successors[block][..] {
        [] => first.is(LLVMRet),
        [next] => first.is(LLVMBr) && next > block && only_returns(cfg, next),
        _ => false,
    }
}
