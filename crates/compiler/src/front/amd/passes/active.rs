//! Removes the merges with old values that no active lane can see.
//!
//! Each vector write is a select on EXEC. Where a read happens under an EXEC that implies the write's, it may take the
//! new value directly. Most selects then have no use left, and addresses show their arithmetic again.
//!
//! ```text
//! v1 = select(exec, x + 4, old);
//! v2 = load(where_active(exec && c, v1));    =>    v2 = load(x + 4);
//! ```

use std::collections::HashMap;

use anyhow::Result;

use super::Translation;
use crate::{
    ir::{Block, Builder, Cfg, IntPredicate, Opcode, Type, Value},
    primitive::Primitive,
};

/// Conditions are compared by truth tables over this many of their parts.
const MAX_ATOMS: usize = 6;
const MAX_DEPTH: u32 = 12;

struct Simplifier {
    cfg: Cfg,
    narrowed: HashMap<(Value, Value), Value>,
    implications: HashMap<(Value, Value), bool>,
}

pub fn remove_merges(&mut Translation { module, kernel, .. }: &mut Translation) -> Result<()> {
    let mut simplifier = Simplifier { cfg: Cfg::new(kernel), narrowed: HashMap::new(), implications: HashMap::new() };
    for read in Primitive::WhereActive.calls(module) {
        read.set_operand(1, simplifier.narrow(read.operand(1), read.operand(0), 0));
    }
    Ok(())
}

/// Leaves the plain value in place of each read under EXEC.
pub fn replace_reads(&mut Translation { module, .. }: &mut Translation) -> Result<()> {
    Primitive::WhereActive.calls(module).into_iter().for_each(|read| read.replace(read.operand(1)));
    Ok(())
}

/// Drops a register's old value where both an `if` and its `else` write it. Only a lane that skipped both could see it.
pub fn drop_overwritten(&mut Translation { kernel, .. }: &mut Translation) -> Result<()> {
    let cfg = Cfg::new(kernel);
    // The condition of an edge, and the truth table with which it is taken.
    let edge = |from: Block, to: Block| {
        let branch = from.terminator().filter(|end| end.is(Opcode::LLVMBr))?;
        let (condition, targets) = (branch.condition()?, branch.successors());
        (targets[0] != targets[1]).then_some((condition, if targets[0] == to { u64::MAX } else { 0 }))
    };
    for (index, &between) in cfg.blocks.iter().enumerate() {
        for phi in between.phis() {
            let [user] = phi.users()[..] else { continue };
            let is_passed_on = user.is(Opcode::LLVMPHI) && user.incoming().contains(&(phi, between));
            let Some((second, leaves)) = edge(between, user.block()).filter(|_| is_passed_on) else { continue };
            for (operand, (_, from)) in phi.incoming().into_iter().enumerate() {
                // Round a loop, the same condition could have another value.
                let is_earlier = cfg.index(from).is_some_and(|from| !cfg.dominates(index, from));
                let excludes = |(first, enters): (Value, u64)| {
                    table(&[first, second], |[a, b]| !(a ^ enters) & !(b ^ leaves) == 0)
                };
                if is_earlier && edge(from, between).is_some_and(excludes) {
                    phi.set_operand(operand, phi.ty().undef());
                }
            }
        }
    }
    Ok(())
}

/// A scalar that was written to one lane of a vector register, and is read back from it, need not go through it.
pub fn forward_spilled_lanes(&mut Translation { module, .. }: &mut Translation) -> Result<()> {
    for shuffle in Primitive::Shuffle.calls_in_all_lanes(module) {
        let lane_written = |write: Value| {
            let test =
                write.is(Opcode::LLVMSelect).then(|| write.operand(0)).filter(|test| test.is(Opcode::LLVMICmp))?;
            let is_lane = test.int_predicate() == IntPredicate::LLVMIntEQ && Primitive::Lane.is(test.operand(0));
            test.operand(1).as_u64().filter(|_| is_lane)
        };
        let Some(wanted) = shuffle.operand(1).as_u64() else { continue };
        let mut value = shuffle.operand(0);
        while let Some(lane) = lane_written(value) {
            value = value.operand(if lane == wanted { 1 } else { 2 });
        }
        if value.is_constant() { shuffle.replace(value) } else { shuffle.set_operand(0, value) }
    }
    Ok(())
}

impl Simplifier {
    /// A value that equals `value` wherever `active` is set.
    fn narrow(&mut self, value: Value, active: Value, depth: u32) -> Value {
        if let Some(&known) = self.narrowed.get(&(value, active)) {
            return known;
        }
        let narrowed = match value.opcode() {
            _ if depth > 4 * MAX_DEPTH => value,
            Some(Opcode::LLVMSelect) if self.implies(active, value.operand(0), 0) => value.operand(1),
            Some(Opcode::LLVMSelect)
                if table(&[active, value.operand(0)], |[active, written]| active & written == 0) =>
            {
                self.narrow(value.operand(2), active, depth + 1)
            }
            Some(Opcode::LLVMPHI) => self.narrow_phi(value, active, depth),
            _ => value,
        };
        *self.narrowed.entry((value, active)).insert_entry(narrowed).get()
    }

    /// Narrows each incoming value, under a condition that holds there for all lanes that `active` has.
    fn narrow_phi(&mut self, phi: Value, active: Value, depth: u32) -> Value {
        let block = phi.block();
        let mut conditions = block
            .phis()
            .into_iter()
            .filter(|other| other.ty() == Type::bool())
            .chain(atoms_of(active))
            .chain([active])
            .collect::<Vec<_>>();
        conditions.retain(|&condition| self.is_known_at(condition, phi) && self.implies(active, condition, 0));
        let Some(&condition) = conditions.iter().find(|&&condition| condition == active).or(conditions.first()) else {
            return phi;
        };
        if condition != active {
            return self.narrow(phi, condition, depth + 1);
        }
        let narrowed = Builder::before(phi).phi(phi.ty(), &[]);
        self.narrowed.insert((phi, active), narrowed);
        for (value, from) in phi.incoming() {
            let there =
                if active.is(Opcode::LLVMPHI) && active.block() == block { active.incoming_from(from) } else { active };
            narrowed.add_incoming(self.narrow(value, there, depth + 1), from);
        }
        narrowed
    }

    /// Whether a value is a phi of the same block as `phi`, or is the same on all edges into it.
    fn is_known_at(&self, value: Value, phi: Value) -> bool {
        if !value.is_instruction() || value.block() == phi.block() {
            return !value.is_instruction() || value.is(Opcode::LLVMPHI);
        }
        self.cfg
            .index(value.block())
            .zip(self.cfg.index(phi.block()))
            .is_some_and(|(early, late)| self.cfg.dominates(early, late))
    }

    fn implies(&mut self, active: Value, written: Value, depth: u32) -> bool {
        if written.ty() != Type::bool() {
            return false;
        }
        if let Some(&known) = self.implications.get(&(active, written)) {
            return known;
        }
        let holds = table(&[active, written], |[active, written]| active & !written == 0)
            || (depth < MAX_DEPTH
                && atoms_of(active).into_iter().any(|phi| self.phi_implies(active, phi, written, depth)));
        *self.implications.entry((active, written)).insert_entry(holds).get()
    }

    /// Whether `active` implies a phi, and that implies `written` on each edge into it. A loop's EXEC only loses lanes.
    fn phi_implies(&mut self, active: Value, phi: Value, written: Value, depth: u32) -> bool {
        let within_phi = |value| table(&[value, phi], |[value, phi]| value & !phi == 0);
        phi.is(Opcode::LLVMPHI)
            && within_phi(active)
            && self.is_known_at(written, phi)
            && !(written.is_instruction() && written.block() == phi.block())
            && phi.incoming().into_iter().all(|(value, _)| within_phi(value) || self.implies(value, written, depth + 1))
    }
}

/// The operands of a logical operation, as `and`, `or`, `xor` or `select`.
fn logical(value: Value) -> Option<Opcode> {
    value
        .opcode()
        .filter(|opcode| matches!(opcode, Opcode::LLVMAnd | Opcode::LLVMOr | Opcode::LLVMXor | Opcode::LLVMSelect))
}

/// Splits conditions into at most a few atoms, by expanding their logical operations while the count allows.
fn atoms(conditions: &[Value]) -> Vec<Value> {
    let mut found: Vec<_> = conditions.iter().copied().filter(|condition| !condition.is_constant()).collect();
    found.dedup();
    let mut opened = Vec::new();
    let mut at = 0;
    while at < found.len() && opened.len() < 4 * MAX_ATOMS {
        let mut parts = logical(found[at]).map_or_else(Vec::new, |_| found[at].operands());
        let can_open = !parts.is_empty();
        parts.retain(|part| !part.is_constant() && !found.contains(part) && !opened.contains(part));
        parts.dedup();
        if can_open && found.len() + parts.len() <= MAX_ATOMS + 1 {
            opened.push(found.remove(at));
            found.extend(parts);
            at = 0;
        } else {
            at += 1;
        }
    }
    found
}

fn atoms_of(condition: Value) -> Vec<Value> {
    atoms(&[condition])
}

/// Tests two conditions' truth tables, which have a bit for each setting of their parts.
fn table(conditions: &[Value; 2], test: impl Fn([u64; 2]) -> bool) -> bool {
    fn evaluate(value: Value, atoms: &[Value]) -> Option<u64> {
        if let Some(index) = atoms.iter().position(|&atom| atom == value) {
            return Some(
                (0..64).filter(|setting| setting >> index & 1 == 1).fold(0, |bits, setting| bits | 1 << setting),
            );
        }
        if value.is_constant() {
            return Some(value.as_i64()? as u64);
        }
        let of = |index| evaluate(value.operand(index), atoms);
        Some(match logical(value)? {
            Opcode::LLVMAnd => of(0)? & of(1)?,
            Opcode::LLVMOr => of(0)? | of(1)?,
            Opcode::LLVMXor => of(0)? ^ of(1)?,
            _ => of(0)? & of(1)? | !of(0)? & of(2)?,
        })
    }
    let atoms = atoms(conditions);
    conditions.iter().all(|condition| condition.ty() == Type::bool())
        && evaluate(conditions[0], &atoms)
            .zip(evaluate(conditions[1], &atoms))
            .is_some_and(|tables| test(tables.into()))
}
