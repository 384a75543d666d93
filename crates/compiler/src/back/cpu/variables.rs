//! Carries values between the blocks of a widened function, and across its suspensions.
//!
//! A widened block may be skipped, so it dominates nothing. Its values travel in stack slots that LLVM then turns
//! back into registers. Those that are live at a suspension also get a place in the sub-group's frame.

use std::collections::{HashMap, HashSet};

use fixedbitset::FixedBitSet;

use crate::ir::{Block, Builder, Cfg, Layout, Opcode, Value};

/// Each reload after a suspension brings phis with it, in all loops around, and LLVM's time grows faster than their
/// number. So past this many in all, the variables with several stay in the frame throughout.
const MAX_RELOADS: usize = 600;
const SEVERAL_RELOADS: usize = 3;

/// The blocks that one scalar block became. They follow `first` in the function.
pub struct Region {
    pub first: Block,
    /// The start of the innermost loop's body. No value of the region lives on through there.
    pub loop_start: Option<Block>,
}

/// Computes each fixed offset from a parameter anew in the blocks that use it, which costs less than keeping it. If the
/// function suspends, it also loads the launch's arguments and sizes again, in place of spilling them.
pub fn rematerialise(function: Value, suspends: bool) {
    // One load gives the argument block, and the next an argument. A third would read the program's own memory.
    let loads = if suspends { 2 } else { 0 };
    // From the end, so that a value has been copied by the time that its address is.
    for value in function.instructions().into_iter().rev().filter(|&it| is_fixed(it, loads)) {
        for user in value.users().into_iter().filter(|it| it.block() != value.block() && !it.is(Opcode::LLVMPHI)) {
            user.replace_operand(value, Builder::before(user).insert(value.duplicate()));
        }
    }
}

/// Whether constant offsets, and at most this many loads of what never changes, lead from a parameter to the value.
fn is_fixed(value: Value, loads: u32) -> bool {
    let follows = |loads| value.operand(0).is_parameter() || is_fixed(value.operand(0), loads);
    match value.opcode() {
        Some(Opcode::LLVMGetElementPtr | Opcode::LLVMAddrSpaceCast) => {
            value.operands()[1..].iter().all(|index| index.is_constant()) && follows(loads)
        }
        Some(Opcode::LLVMIntToPtr | Opcode::LLVMZExt) => follows(loads),
        Some(Opcode::LLVMLoad) => loads > 0 && value.has_metadata("invariant.load") && follows(loads - 1),
        _ => false,
    }
}

/// Sends each value that is used outside its region through a new variable.
pub fn connect(function: Value, regions: &[Region], variables: &mut Vec<Value>) {
    let starts: HashMap<_, _> = regions.iter().zip(0..).map(|(region, index)| (region.first, index)).collect();
    let mut current = None;
    let mut region_of = HashMap::new();
    for block in function.blocks() {
        current = starts.get(&block).copied().or(current);
        region_of.extend(current.map(|region: usize| (block, region)));
    }
    for value in function.instructions() {
        let Some(&home) = region_of.get(&value.block()) else { continue };
        let mut users = value.users();
        users.retain(|user| region_of.get(&user.block()) != Some(&home));
        if users.is_empty() {
            continue;
        }
        let builder = Builder::after(value);
        let variable = builder.alloca(value.ty());
        builder.store(value, variable);
        if let Some(start) = regions[home].loop_start {
            Builder::at_start(start).store(value.ty().undef(), variable);
        }
        for user in users {
            assert!(!user.is(Opcode::LLVMPHI), "a widened phi joins only values of its own region");
            user.replace_operand(value, Builder::before(user).load(value.ty(), variable));
        }
        variables.push(variable);
    }
}

/// Where the function suspends. Until it gets its return, this is a plain branch from `leave` to `resume`.
pub struct SuspensionPoint {
    pub leave: Block,
    pub resume: Block,
    pub point: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Write,
    /// A store of `undef`.
    Forget,
}

/// Keeps the variables that outlive a suspension in `frame`, and gives the bytes that this takes.
pub fn spill(
    function: Value,
    layout: Layout,
    variables: &[Value],
    suspensions: &[SuspensionPoint],
    frame: Value,
) -> u64 {
    if suspensions.is_empty() {
        return 0;
    }
    let cfg = Cfg::new(function);
    let numbers: HashMap<_, _> = variables.iter().copied().zip(0..).collect();
    let access = |instruction: Value| match instruction.opcode()? {
        Opcode::LLVMLoad => Some((*numbers.get(&instruction.operand(0))?, Access::Read)),
        Opcode::LLVMStore => Some((
            *numbers.get(&instruction.operand(1))?,
            if instruction.operand(0).is_undef() { Access::Forget } else { Access::Write },
        )),
        _ => None,
    };
    let accesses: Vec<Vec<_>> =
        cfg.blocks.iter().map(|block| block.instructions().into_iter().filter_map(access).collect()).collect();
    let resumes: HashSet<_> = suspensions.iter().filter_map(|suspension| cfg.index(suspension.resume)).collect();

    let live_in = solve(&cfg.successors, true, variables.len(), |block, set| {
        accesses[block].iter().rev().for_each(|&(variable, access)| set.set(variable, access == Access::Read));
    });
    let written = |block: usize, set: &mut FixedBitSet| {
        for &(variable, access) in accesses[block].iter().filter(|(_, access)| *access != Access::Read) {
            set.set(variable, access == Access::Write);
        }
    };
    let defined_out = solve(&cfg.predecessors, false, variables.len(), written);
    let dirty_out = solve(&cfg.predecessors, false, variables.len(), |block, set| {
        if resumes.contains(&block) {
            set.clear();
        }
        written(block, set);
    });

    // For each variable, the suspensions that it outlives, and whether it has changed since the one before.
    let mut outlived = vec![Vec::new(); variables.len()];
    for suspension in suspensions {
        let Some((leave, resume)) = cfg.index(suspension.leave).zip(cfg.index(suspension.resume)) else { continue };
        for number in live_in[resume].intersection(&defined_out[leave]) {
            outlived[number].push((suspension, dirty_out[leave].contains(number)));
        }
    }
    let has_too_many = outlived.iter().map(Vec::len).sum::<usize>() > MAX_RELOADS;
    let mut bytes = 0u64;
    for (number, suspensions) in outlived.into_iter().enumerate().filter(|(_, suspensions)| !suspensions.is_empty()) {
        let (variable, ty) = (variables[number], variables[number].allocated_type());
        let align = layout.align(ty).min(64);
        let offset = bytes.next_multiple_of(align.into());
        bytes = offset + layout.size(ty);
        let place = |builder: &Builder| builder.offset(frame, Value::i64(offset));
        if has_too_many && suspensions.len() >= SEVERAL_RELOADS {
            variable.users().into_iter().for_each(|user| _ = user.set_align(align));
            variable.replace_uses(place(&Builder::after(variable)));
            continue;
        }
        let save = |builder: Builder| builder.store(builder.load(ty, variable), place(&builder)).set_align(align);
        let writes: Vec<_> =
            variable.users().into_iter().filter(|&user| access(user) == Some((number, Access::Write))).collect();
        // What is written in one place is saved there, and not again at each suspension in a loop.
        if let [write] = writes[..] {
            save(Builder::after(write));
        }
        for (suspension, is_dirty) in suspensions {
            if writes.len() != 1 && is_dirty {
                save(Builder::before(suspension.leave.terminator().expect("the block branches to the resume block")));
            }
            let builder = Builder::at_start(suspension.resume);
            builder.store(builder.load(ty, place(&builder)).set_align(align), variable);
        }
    }
    bytes
}

/// For each block, what `transfer` makes of the union of its sources' sets, at the fixed point.
fn solve(
    sources: &[Vec<usize>],
    backward: bool,
    bits: usize,
    transfer: impl Fn(usize, &mut FixedBitSet),
) -> Vec<FixedBitSet> {
    let mut sets = vec![FixedBitSet::with_capacity(bits); sources.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for step in 0..sources.len() {
            let block = if backward { sources.len() - 1 - step } else { step };
            let mut set = FixedBitSet::with_capacity(bits);
            sources[block].iter().for_each(|&source| set.union_with(&sets[source]));
            transfer(block, &mut set);
            changed |= set != sets[block];
            sets[block] = set;
        }
    }
    sets
}
