//! The waits and cache invalidations of which fences are made. Their neighbours tell which fence they were.
//!
//! | Source | Machine code | Here |
//! |---|---|---|
//! | `__threadfence()` | Release, group acquire, device acquire | A sequentially consistent fence |
//! | `__syncthreads()` | Release, barrier, group acquire | The barrier, and a fence unless a later release would wait again |
//! | A releasing atomic | Release, atomic | A fence for the whole device |

use crate::{
    front::amd::{
        decode::{Function, Instruction},
        table::{Action, CrossLane, FencePart, Memory, Operation, Segment},
    },
    ir::{Builder, Ordering},
};

const BARRIER: Option<Operation> = Some(Operation::Barrier);
const RELEASE: Option<Operation> = Some(Operation::Fence(FencePart::Release));
const GROUP_ACQUIRE: Option<Operation> = Some(Operation::Fence(FencePart::GroupAcquire));
const DEVICE_ACQUIRE: Option<Operation> = Some(Operation::Fence(FencePart::DeviceAcquire));

/// The first two that are not arithmetic, which the scheduler puts anywhere.
fn nearest<'a>(instructions: impl Iterator<Item = (&'a u64, &'a Instruction)>) -> [Option<Operation>; 2] {
    let mut operations =
        instructions.map(|(_, instruction)| instruction.operation).filter(|operation| match operation {
            Operation::Hint | Operation::SendMessage | Operation::Scalar(_) | Operation::Vector(_) => false,
            Operation::CrossLane(operation) => *operation == CrossLane::GridBarrier,
            _ => true,
        });
    [(); 2].map(|()| operations.next())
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
        (_, _, [DEVICE_ACQUIRE, _] | [GROUP_ACQUIRE, DEVICE_ACQUIRE]) => {}
        (_, _, [BARRIER | GROUP_ACQUIRE, _]) if *function.repeats_waits.get_or_init(|| repeats_waits(function)) => {}
        // A sequentially consistent load, which must not pass an earlier store.
        (
            _,
            _,
            [
                Some(Operation::Memory(Memory {
                    segment: Segment::Global | Segment::Flat, action: Action::Load, ..
                })),
                _,
            ],
        ) => {
            builder.fence(Ordering::LLVMAtomicOrderingSequentiallyConsistent);
        }
        _ => _ = builder.fence(Ordering::LLVMAtomicOrderingAcquireRelease),
    }
}
