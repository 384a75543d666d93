//! Where a sub-group gives way to others: at a barrier, at [a pause](super::pauses), and now and then in a loop that may be
//! waiting for one.

use std::collections::BTreeSet;

use hipze_code_object::cpu_abi::NO_YIELD_MARK;

use super::pauses;
use crate::{
    ir::{Builder, Cfg, Opcode, Ordering, Type, Value},
    primitive::Primitive,
};

/// A sub-group's function takes the point at which to go on, and returns the next. A point's low two bits are its
/// [`Suspension`].
pub const START: u32 = 0;
pub const DONE: u32 = !3;

const YIELD: &str = "cpu.yield";
const PAUSE: &str = "cpu.pause";
/// Marks a function in which an instruction [`may_wait`].
pub const POLLS: &str = "cpu.polls";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suspension {
    Barrier = 0,
    /// Other groups may run too.
    Yield = 1,
    /// The group's other sub-groups run up to their next suspension.
    Pause = 2,
}

impl Suspension {
    pub fn of(instruction: Value) -> Option<Self> {
        if Primitive::Barrier.is(instruction) {
            return Some(Self::Barrier);
        }
        match instruction.called_function()?.name().as_str() {
            YIELD => Some(Self::Yield),
            PAUSE => Some(Self::Pause),
            _ => None,
        }
    }

    /// The point after the function's `index`th suspension.
    pub fn point(self, index: usize) -> u32 {
        4 * (index as u32 + 1) + self as u32
    }
}

/// Whether an instruction reads something that another sub-group, the host or time may change.
fn may_wait(instruction: Value) -> bool {
    match instruction.opcode() {
        Some(Opcode::LLVMLoad) => instruction.is_volatile() || instruction.is_atomic(),
        Some(Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg) => instruction.is_used(),
        // The plain loads that follow such a fence see what others have written.
        Some(Opcode::LLVMFence) => instruction.ordering() == Ordering::LLVMAtomicOrderingAcquire,
        // The one call through a pointer is the clock's.
        Some(Opcode::LLVMCall) => instruction.called_function().is_none_or(|callee| callee.has_string_attribute(POLLS)),
        _ => false,
    }
}

/// Marks a function that polls with [`POLLS`], and tells whether it does so in a loop of its own. Its callees must have
/// been examined.
pub fn examine(function: Value) -> bool {
    let cfg = Cfg::new(function);
    let mut polling = (0..cfg.blocks.len()).filter(|&block| cfg.blocks[block].instructions().into_iter().any(may_wait));
    // This sees irreducible loops too.
    let is_in_cycle = |block| cfg.successors[block..].iter().flatten().any(|&target| target <= block);
    polling.any(|block| {
        function.add_string_attribute(POLLS, "");
        is_in_cycle(block) && !function.name().contains(NO_YIELD_MARK)
    })
}

/// Adds the yields and pauses, and gives each suspension a block of its own.
pub fn mark(function: Value) {
    let cfg = Cfg::new(function);
    for place in pauses::places(&cfg) {
        Builder::before(place).call_named(PAUSE, Type::void(), &[]);
    }
    let waiting = (0..cfg.blocks.len()).filter(|&block| cfg.blocks[block].instructions().into_iter().any(may_wait));
    let loops: BTreeSet<_> = waiting.filter_map(|block| cfg.loop_of[block]).collect();
    for &index in &loops {
        Builder::at_start(cfg.blocks[cfg.loops[index].header]).call_named(YIELD, Type::void(), &[]);
    }
    for call in function.instructions().into_iter().filter(|&call| Suspension::of(call).is_some()) {
        for first in [call, call.next().expect("a call is no terminator")] {
            let head = first.block();
            Builder::at_end(head).branch(head.split_before(first));
        }
    }
}
