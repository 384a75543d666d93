//! The waits and cache invalidations of which fences are made. Their neighbours tell which fence they were.
//!
//! | Source | Machine code | Here |
//! |---|---|---|
//! | `__threadfence()` | Release, group acquire, device acquire | A sequentially consistent fence |
//! | `__syncthreads()` | Release, barrier, group acquire | The barrier, and a fence unless a later release would wait again |
//! | A releasing atomic | Release, atomic | A fence for the whole system |
//! | The same in gfx9 | A wait for all accesses, atomic | The same, if a write may precede the wait |
//!
//! gfx90a writes its L2 back for a release that the host must see. So there a mere wait is a fence for the device alone,
//! which costs far less. gfx942 does that for the device too, but volatile and atomic stores need no write-back. So there
//! a wait is a fence in a function that has such a store, and right after an atomic without a result.

use crate::{
    front::amd::{
        decode::{Function, Instruction},
        passes::IF_WRITTEN,
        table::{Action, CrossLane, FencePart, Memory, Operation, Segment},
        target::{MemoryModel, Wait},
    },
    ir::{Builder, Ordering},
};

const BARRIER: Option<Operation> = Some(Operation::Barrier);
const RELEASE: Option<Operation> = Some(Operation::Fence(FencePart::Release));
const GROUP_ACQUIRE: Option<Operation> = Some(Operation::Fence(FencePart::GroupAcquire));
const DEVICE_ACQUIRE: Option<Operation> = Some(Operation::Fence(FencePart::DeviceAcquire));

/// Those that are not arithmetic, which the scheduler puts anywhere.
fn significant<'a>(
    instructions: impl Iterator<Item = (&'a u64, &'a Instruction)>,
) -> impl Iterator<Item = &'a Instruction> {
    instructions.map(|(_, instruction)| instruction).filter(|instruction| match instruction.operation {
        Operation::Hint
        | Operation::Wait
        | Operation::SendMessage
        | Operation::Scalar(_)
        | Operation::Vector(_)
        | Operation::Matrix(_) => false,
        Operation::CrossLane(operation) => operation == CrossLane::GridBarrier,
        _ => true,
    })
}

/// The first two of those.
fn nearest<'a>(instructions: impl Iterator<Item = (&'a u64, &'a Instruction)>) -> [Option<Operation>; 2] {
    let mut operations = significant(instructions).map(|instruction| instruction.operation);
    [(); 2].map(|()| operations.next())
}

fn is_global_load(operation: Operation) -> bool {
    matches!(
        operation,
        Operation::Memory(Memory { segment: Segment::Global | Segment::Flat, action: Action::Load, .. })
    )
}

fn may_write_global_memory(operation: Operation) -> bool {
    matches!(operation, Operation::Memory(it) if it.segment != Segment::Shared && it.action != Action::Load)
}

fn is_global_atomic(operation: Operation) -> bool {
    may_write_global_memory(operation) && matches!(operation, Operation::Memory(it) if it.action != Action::Store)
}

fn has_uncached_store(function: &Function) -> bool {
    let mut instructions = function.instructions.values();
    instructions
        .any(|it| may_write_global_memory(it.operation) && !is_global_atomic(it.operation) && it.has_any(&["sc1"]))
}

/// In gfx9, one counter has both loads and stores. So a release looks like the wait for a load's result.
pub fn wait(builder: &Builder, model: MemoryModel, function: &Function, instruction: &Instruction) {
    const VMCNT: u32 = 0xc00f;
    let may_release = || match model.wait {
        Wait::ForLoads => false,
        Wait::SystemRelease | Wait::DeviceRelease => true,
        Wait::DeviceReleaseOfUncached => {
            let mut earlier = significant(function.instructions.range(..instruction.address).rev());
            earlier.next().is_some_and(|it| is_global_atomic(it.operation) && !it.has_any(&[model.returns_old_value.0]))
                || *function.has_uncached_store.get_or_init(|| has_uncached_store(function))
        }
    };
    let ordering = match significant(function.instructions.range(instruction.next_address()..)).next() {
        _ if instruction.words[0] & VMCNT != 0 => return,
        Some(next) if Some(next.operation) == DEVICE_ACQUIRE => return,
        Some(next) if is_global_load(next.operation) && next.has_any(model.bypasses_cache) => {
            Ordering::LLVMAtomicOrderingSequentiallyConsistent
        }
        _ if may_release() => Ordering::LLVMAtomicOrderingRelease,
        _ => return,
    };
    // The wait of a volatile store comes right after it, and orders it for the host too.
    let [previous, _] = nearest(function.instructions.range(..instruction.address).rev());
    let is_for_host = previous == RELEASE || previous.is_some_and(may_write_global_memory);
    let is_for_device =
        ordering == Ordering::LLVMAtomicOrderingRelease && model.wait != Wait::SystemRelease && !is_for_host;
    builder.fence(ordering).set_scope(if is_for_device { "device" } else { "" }).set_metadata(IF_WRITTEN, &[]);
}

/// A compiler that waits on both sides of a barrier will wait again for a later, wider release. Newer ones leave out
/// each wait that an earlier one has made needless.
fn repeats_waits(function: &Function) -> bool {
    let mut waits = function.instructions.values().filter(|instruction| Some(instruction.operation) == RELEASE);
    waits.any(|wait| nearest(function.instructions.range(wait.next_address()..)) == [BARRIER, RELEASE])
}

pub fn emit(builder: &Builder, function: &Function, instruction: &Instruction, part: FencePart) {
    let before = nearest(function.instructions.range(..instruction.address).rev());
    let after = nearest(function.instructions.range(instruction.next_address()..));
    match (part, before, after) {
        (FencePart::DeviceAcquire, ..) => _ = builder.fence(Ordering::LLVMAtomicOrderingSequentiallyConsistent),
        (FencePart::GroupAcquire, [BARRIER, _] | [RELEASE, BARRIER], _) => {}
        (FencePart::GroupAcquire, ..) => {
            builder.fence(Ordering::LLVMAtomicOrderingAcquireRelease).set_scope("workgroup");
        }
        (_, _, [RELEASE | DEVICE_ACQUIRE, _] | [GROUP_ACQUIRE, DEVICE_ACQUIRE]) => {}
        (_, _, [BARRIER | GROUP_ACQUIRE, _]) if *function.repeats_waits.get_or_init(|| repeats_waits(function)) => {}
        // A sequentially consistent load, which must not pass an earlier store.
        (_, _, [Some(next), _]) if is_global_load(next) => {
            builder.fence(Ordering::LLVMAtomicOrderingSequentiallyConsistent);
        }
        _ => _ = builder.fence(Ordering::LLVMAtomicOrderingAcquireRelease),
    }
}
