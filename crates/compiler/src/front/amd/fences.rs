//! The waits and cache invalidations of which fences are made. Their neighbours tell which fence they were.

use super::{flow::Function, syntax::Instruction};
use crate::ir::{Builder, Ordering};

const BARRIER: &str = "s_barrier";
/// Waits until the wave's stores have reached the whole device, whatever scope the source asked for.
const RELEASE: &str = "s_waitcnt_vscnt";
const GROUP_ACQUIRE: &str = "buffer_gl0_inv";
const DEVICE_ACQUIRE: &str = "buffer_gl1_inv";

const NOT_ARITHMETIC: [&str; 10] =
    [BARRIER, RELEASE, "s_load_", "s_branch", "s_cbranch_", "s_setpc_", "s_swappc_", "s_endpgm", "s_trap", "s_sleep"];

/// The first two that are not arithmetic, which the scheduler puts anywhere.
fn nearest<'a>(instructions: impl Iterator<Item = (&'a u64, &'a Instruction)>) -> [&'a str; 2] {
    let mut names = instructions.map(|(_, instruction)| instruction.name.as_str()).filter(|name| {
        !["v_", "s_"].iter().any(|unit| name.starts_with(unit)) || NOT_ARITHMETIC.iter().any(|it| name.starts_with(it))
    });
    [(); 2].map(|()| names.next().unwrap_or_default())
}

/// A compiler that waits on both sides of a barrier will wait again for a later, wider release. Newer ones leave out
/// each wait that an earlier one has made needless.
fn repeats_waits(function: &Function) -> bool {
    let mut waits = function.instructions.values().filter(|instruction| instruction.name == RELEASE);
    waits.any(|wait| nearest(function.instructions.range(wait.next_address()..)) == [BARRIER, RELEASE])
}

pub fn translate(builder: &Builder, function: &Function, instruction: &Instruction) {
    let before = nearest(function.instructions.range(..instruction.address).rev());
    let after = nearest(function.instructions.range(instruction.next_address()..));
    match (instruction.name.as_str(), before, after) {
        (DEVICE_ACQUIRE, ..) => _ = builder.fence(Ordering::LLVMAtomicOrderingSequentiallyConsistent),
        (GROUP_ACQUIRE, [BARRIER, _] | [RELEASE, BARRIER], _) => {}
        (GROUP_ACQUIRE, ..) => _ = builder.fence(Ordering::LLVMAtomicOrderingAcquireRelease).set_scope("workgroup"),
        (_, _, [DEVICE_ACQUIRE, _] | [GROUP_ACQUIRE, DEVICE_ACQUIRE]) => {}
        (_, _, [BARRIER | GROUP_ACQUIRE, _]) if *function.repeats_waits.get_or_init(|| repeats_waits(function)) => {}
        // A sequentially consistent load, which must not pass an earlier store.
        (_, _, [next, _]) if next.starts_with("global_load") || next.starts_with("flat_load") => {
            builder.fence(Ordering::LLVMAtomicOrderingSequentiallyConsistent);
        }
        _ => _ = builder.fence(Ordering::LLVMAtomicOrderingAcquireRelease),
    }
}
