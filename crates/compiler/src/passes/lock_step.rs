//! Keeps the lanes of a warp in step, as AMD's hardware does and HIP code expects.
//!
//! Decides which kernels need HIP's warps. In those, puts a warp barrier between two accesses through which one lane
//! could pass a value to another: accesses to shared memory, volatile ones to global memory, and any with a fence
//! between them. Code for AMD often has a fence where CUDA's has `__syncwarp`.

use std::{collections::HashSet, hash::Hash};

use anyhow::Result;
use hipze_code_object::convention::WARP_SIZE;

use super::{Unit, memory_intrinsics, waiting, walk};
use crate::{
    ir::{Block, Builder, Cfg, Opcode, SpirSpace, Value},
    primitive::Primitive,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Fence,
    /// An access to global memory, whose order only a fence keeps.
    Plain,
    Ordered(Access),
}

impl Step {
    fn of(instruction: Value, has_shared: bool) -> Option<Self> {
        if is_fence(instruction) {
            return Some(Self::Fence);
        }
        let is_changeable =
            !waiting::is_private(walk::address(instruction)?) && !instruction.has_metadata("invariant.load");
        Access::of(instruction, has_shared).map(Self::Ordered).or(is_changeable.then_some(Self::Plain))
    }

    fn conflicts_with(self, earlier: Self) -> bool {
        match (self, earlier) {
            (Self::Ordered(this), Self::Ordered(earlier)) => this.conflicts_with(earlier),
            _ => (self == Self::Fence) != (earlier == Self::Fence),
        }
    }
}

fn is_fence(instruction: Value) -> bool {
    waiting::is_fence(instruction) && !instruction.has_scope("singlethread")
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Access {
    /// `None` if it could be any.
    object: Option<Value>,
    writes: bool,
    volatile: bool,
    atomic: bool,
    /// Where it is, if it writes.
    block: Option<Block>,
}

impl Access {
    fn of(instruction: Value, has_shared: bool) -> Option<Self> {
        let address = walk::address(instruction)?;
        let (volatile, atomic) = (instruction.is_volatile(), instruction.is_atomic());
        let matters = match address.ty().spir_space() {
            SpirSpace::SHARED => true,
            SpirSpace::GENERIC => has_shared || volatile,
            SpirSpace::GLOBAL => volatile,
            _ => false,
        };
        // All declarations of dynamic shared memory name the same bytes.
        let object = walk::object(address).filter(|object| object.is_global_variable() && !object.is_declaration());
        let writes = !instruction.is(Opcode::LLVMLoad);
        matters.then(|| Self { object, writes, volatile, atomic, block: writes.then(|| instruction.block()) })
    }

    fn conflicts_with(self, earlier: Self) -> bool {
        let may_overlap = self.object.zip(earlier.object).is_none_or(|(this, that)| this == that);
        let in_order_anyway = match (self.writes, earlier.writes) {
            (false, false) => true,
            (true, true) if self.is_marked() || earlier.is_marked() => self.atomic && earlier.atomic,
            // AMD's compiler may swap plain stores within a basic block, but keeps their order across a branch.
            (true, true) => self.block == earlier.block,
            _ => false,
        };
        may_overlap && !in_order_anyway
    }

    fn is_marked(self) -> bool {
        self.volatile || self.atomic
    }
}

/// Makes the optimiser forget that two stores to shared memory go through different `__restrict__` pointers. It would
/// move one past the other, out of a loop, although another lane's store may have the same address.
pub fn keep_shared_stores_in_order(unit: &mut Unit) -> Result<()> {
    let is_shared = |object: Value| object.ty().spir_space() == SpirSpace::SHARED;
    for store in unit.instructions().into_iter().filter(|it| it.is(Opcode::LLVMStore)) {
        if walk::objects(store.operand(1)).into_iter().any(is_shared) {
            store.clear_metadata("alias.scope");
        }
    }
    Ok(())
}

pub fn run(unit: &mut Unit) -> Result<()> {
    let has_wide_warps = unit.warp_size > WARP_SIZE;
    for (function, kernel) in unit.kernels() {
        let is_shared = |variable: &Value| variable.ty().spir_space() == SpirSpace::SHARED;
        let has_shared = walk::variables_of(function).iter().any(is_shared);
        kernel.linear |=
            function.instructions().into_iter().any(needs_warps) || orders_shared_accesses(function, has_shared);
        kernel.paired = kernel.linear && has_wide_warps;
        // The translator places its barriers itself, where all lanes reach them.
        if kernel.linear && !kernel.translated {
            memory_intrinsics::expand(function.instructions().into_iter().filter(|&it| copies_between_lanes(it)));
            separate(function, |instruction| Step::of(instruction, has_shared), Step::conflicts_with);
        }
    }
    Ok(())
}

/// The same as [`needs_warps`], with each instruction that [`orders_shared_accesses`] may find.
pub fn may_need_warps(instruction: Value) -> bool {
    needs_warps(instruction) || waiting::is_fence(instruction) || instruction.is_atomic() && instruction.is_used()
}

/// Whether an instruction shows that its kernel counts on HIP's warps.
fn needs_warps(instruction: Value) -> bool {
    match walk::address(instruction) {
        Some(address) => instruction.is_volatile() && !waiting::is_private(address),
        None => is_fence(instruction) || Primitive::of(instruction).is_some_and(Primitive::needs_warps),
    }
}

/// Whether a call, such as of `memcpy`, is given memory that other lanes can reach.
fn copies_between_lanes(call: Value) -> bool {
    call.is(Opcode::LLVMCall) && call.arguments().into_iter().any(|it| it.ty().is_pointer() && !waiting::is_private(it))
}

/// Whether AMD's compiler has to keep two accesses to shared memory in order, with no barrier between them: for an
/// `asm volatile` or a signal fence, or because the second is an atomic that reads.
fn orders_shared_accesses(function: Value, has_shared: bool) -> bool {
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    enum Since {
        Barrier,
        Access,
        AccessAndFence,
    }
    let cfg = Cfg::new(function);
    let (mut at_end, mut changed) = (vec![Since::Barrier; cfg.blocks.len()], has_shared);
    while std::mem::take(&mut changed) {
        for (index, block) in cfg.blocks.iter().enumerate() {
            let mut since = cfg.predecessors[index].iter().map(|&from| at_end[from]).max().unwrap_or(Since::Barrier);
            for instruction in block.instructions() {
                let access = Access::of(instruction, has_shared);
                since = match (since, access) {
                    (Since::AccessAndFence, Some(_)) => return true,
                    (Since::Access, Some(access)) if access.atomic && !instruction.users().is_empty() => return true,
                    (_, Some(_)) => Since::Access,
                    (Since::Access, None) if waiting::is_fence(instruction) => Since::AccessAndFence,
                    _ if Primitive::Barrier.is(instruction) => Since::Barrier,
                    _ => since,
                };
            }
            changed |= std::mem::replace(&mut at_end[index], since) != since;
        }
    }
    false
}

/// Puts a warp barrier in front of each access that conflicts with one since the last barrier.
pub fn separate<A: Copy + Eq + Hash>(
    function: Value,
    access_of: impl Fn(Value) -> Option<A>,
    conflicts_with: impl Fn(A, A) -> bool,
) {
    for access in conflicts(function, access_of, conflicts_with) {
        Primitive::WarpBarrier.call(&Builder::before(access), &[]);
    }
}

/// The accesses that conflict with one since the last barrier, or since the last of these.
pub fn conflicts<A: Copy + Eq + Hash>(
    function: Value,
    access_of: impl Fn(Value) -> Option<A>,
    conflicts_with: impl Fn(A, A) -> bool,
) -> Vec<Value> {
    let cfg = Cfg::new(function);
    // The accesses since the last barrier, at the end of each block. The sets only grow, so the iteration ends.
    let mut pending = vec![HashSet::<A>::new(); cfg.blocks.len()];
    let (mut found, mut guarded, mut changed) = (Vec::new(), HashSet::new(), true);
    while std::mem::take(&mut changed) {
        for (index, block) in cfg.blocks.iter().enumerate() {
            let mut open: HashSet<_> =
                cfg.predecessors[index].iter().flat_map(|&from| &pending[from]).copied().collect();
            for instruction in block.instructions() {
                if matches!(Primitive::of(instruction), Some(Primitive::Barrier | Primitive::WarpBarrier)) {
                    open.clear();
                } else if let Some(access) = access_of(instruction) {
                    if open.iter().any(|&earlier| conflicts_with(access, earlier)) && guarded.insert(instruction) {
                        found.push(instruction);
                    }
                    if guarded.contains(&instruction) {
                        open.clear();
                    }
                    open.insert(access);
                }
            }
            changed |= !open.is_subset(&pending[index]);
            pending[index].extend(open);
        }
    }
    found
}
