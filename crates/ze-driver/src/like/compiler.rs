//! What Intel's compiler would make of a module, as far as a look at its instructions tells. Where the real one's
//! analysis may or may not succeed, this assumes the worse.

use std::collections::{HashMap, HashSet};

use hipze_code_object::module::opcode;
use spirv::{MemoryAccess, Op, StorageClass};

const STORAGE_GLOBAL: u32 = StorageClass::CrossWorkgroup as u32;
const STORAGE_GENERIC: u32 = StorageClass::Generic as u32;
const ATOMICS: std::ops::RangeInclusive<u32> = Op::AtomicLoad as u32..=Op::AtomicXor as u32;

#[derive(Default)]
pub struct Findings {
    /// It accesses global memory, but never plainly through a pointer from an argument or from memory.
    pub has_only_hidden_pointers: bool,
    /// A loop has a volatile load of global memory, which is cached like any other, and no fence before it in its
    /// block.
    pub has_cached_poll: bool,
}

impl Findings {
    /// `spirv` has been parsed before, so no instruction is empty or cut short.
    pub fn of(spirv: &[u8]) -> Self {
        let words: Vec<u32> = spirv.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let mut findings = Self::default();
        // The values that were loaded, as they are or moved and cast, and the pointers of all accesses.
        let (mut loaded, mut accessed) = (HashSet::new(), Vec::new());
        let (mut global_types, mut global_pointers) = (HashSet::new(), HashSet::new());
        // Places are those of words. A branch to an earlier label closes a loop.
        let (mut labels, mut last_cached_load, mut is_fenced) = (HashMap::new(), 0, false);
        let mut place = 5;
        while let Some(&first) = words.get(place) {
            let (opcode, end) = (opcode(first).unwrap_or(Op::Nop), place + (first >> 16) as usize);
            let closes_cached_loop = |target| labels.get(target).is_some_and(|&start| start < last_cached_load);
            let operands = &words[place + 1..end];
            match (opcode, operands) {
                (Op::TypePointer, &[id, STORAGE_GLOBAL | STORAGE_GENERIC, _]) => _ = global_types.insert(id),
                (Op::Load, [_, id, pointer, access @ ..]) => {
                    loaded.insert(*id);
                    accessed.push(*pointer);
                    let is_volatile = access
                        .first()
                        .is_some_and(|flags| MemoryAccess::from_bits_retain(*flags).contains(MemoryAccess::VOLATILE));
                    if is_volatile && !is_fenced && global_pointers.contains(pointer) {
                        last_cached_load = place;
                    }
                }
                (Op::Store | Op::AtomicStore, [pointer, ..]) => accessed.push(*pointer),
                (_, [_, _, pointer, ..]) if ATOMICS.contains(&(opcode as u32)) => accessed.push(*pointer),
                (
                    Op::ConvertUToPtr
                    | Op::Bitcast
                    | Op::PtrAccessChain
                    | Op::InBoundsPtrAccessChain
                    | Op::PtrCastToGeneric,
                    [_, id, base, ..],
                ) => loaded.extend(loaded.contains(base).then_some(*id)),
                (Op::MemoryBarrier, _) => is_fenced = true,
                (Op::Label, &[id]) => {
                    labels.insert(id, place);
                    is_fenced = false;
                }
                (Op::Branch, targets) | (Op::BranchConditional, [_, targets @ ..]) => {
                    findings.has_cached_poll |= targets.iter().take(2).any(closes_cached_loop);
                }
                _ => {}
            }
            if let [ty, id, ..] = operands
                && global_types.contains(ty)
                && opcode != Op::TypePointer
            {
                global_pointers.insert(*id);
            }
            place = end;
        }
        accessed.retain(|pointer| global_pointers.contains(pointer));
        findings.has_only_hidden_pointers = !accessed.is_empty() && !accessed.iter().any(|it| loaded.contains(it));
        findings
    }
}
