//! What Intel's compiler would make of a module, as far as a look at its instructions tells. Where the real one's
//! analysis may or may not succeed, this assumes the worse.

use std::collections::{HashMap, HashSet};

use hipze_code_object::module::opcode;
use spirv::{MemoryAccess, Op, StorageClass};

const STORAGE_GLOBAL: u32 = StorageClass::CrossWorkgroup as u32;
const STORAGE_GENERIC: u32 = StorageClass::Generic as u32;

#[derive(Default)]
pub struct Findings {
    /// It plainly loads an address from memory and makes a pointer of it.
    pub follows_loaded_pointer: bool,
    /// A loop has a volatile load of global memory, which is cached like any other, and no fence before it in its
    /// block.
    pub has_cached_poll: bool,
}

impl Findings {
    /// `spirv` has been parsed before, so no instruction is empty or cut short.
    pub fn of(spirv: &[u8]) -> Self {
        let words: Vec<u32> = spirv.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let mut findings = Self::default();
        // The pointers that were made from integers, and the values that were loaded through those.
        let (mut converted, mut loaded) = (HashSet::new(), HashSet::new());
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
                    loaded.extend(converted.contains(pointer).then_some(*id));
                    let is_volatile = access
                        .first()
                        .is_some_and(|flags| MemoryAccess::from_bits_retain(*flags).contains(MemoryAccess::VOLATILE));
                    if is_volatile && !is_fenced && global_pointers.contains(pointer) {
                        last_cached_load = place;
                    }
                }
                (Op::ConvertUToPtr, [_, id, address]) => {
                    converted.insert(*id);
                    findings.follows_loaded_pointer |= loaded.contains(address);
                }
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
        findings
    }
}
