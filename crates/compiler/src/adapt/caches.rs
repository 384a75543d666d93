//! Makes volatile accesses to global memory pass the L1 cache, as they do on AMD's and NVIDIA's GPUs.
//!
//! Intel's compiler caches them like any other, so a poll could spin for ever on a stale line, and on Alchemist a store
//! could stay in the cache. An acquire fence invalidates that cache, and a release fence writes it back. Unlike atomics
//! or cache controls, fences serve each width, each kind of memory and each version of the compiler.
//!
//! Atomic loads and stores of system scope become such accesses too. The compiler would make read-modify-write
//! operations of them, which several GPUs do not have on host memory.

use std::collections::{HashMap, HashSet};

use rspirv::{
    dr::{Instruction, Module, Operand},
    spirv::{MemoryAccess, MemorySemantics, Op, Scope, StorageClass, Word},
};

use super::editor::{Editor, access_operands, effect};

/// The values that may point to global memory, with the bytes of their target if that is a number or a vector.
pub fn global_pointers(module: &Module) -> HashMap<Word, Option<u32>> {
    let (mut sizes, mut types) = (HashMap::new(), HashMap::new());
    for ty in &module.types_global_values {
        match (ty.class.opcode, &ty.operands[..]) {
            (Op::TypeInt | Op::TypeFloat, [Operand::LiteralBit32(bits), ..]) => {
                _ = sizes.insert(ty.result_id, bits / 8)
            }
            (Op::TypeVector, [member, Operand::LiteralBit32(count)]) => {
                sizes.extend(sizes.get(&member.id_ref_any()).map(|bytes| (ty.result_id, bytes * count)));
            }
            (
                Op::TypePointer,
                [Operand::StorageClass(StorageClass::CrossWorkgroup | StorageClass::Generic), target],
            ) => {
                types.insert(ty.result_id, sizes.get(&target.id_ref_any()).copied());
            }
            _ => {}
        }
    }
    module.all_inst_iter().filter_map(|value| Some((value.result_id?, *types.get(&value.result_type)?))).collect()
}

fn fence(editor: &mut Editor, order: MemorySemantics) -> Instruction {
    let semantics = editor.word((order | MemorySemantics::CROSS_WORKGROUP_MEMORY).bits());
    let scope = editor.word(Scope::CrossDevice as u32);
    effect(Op::MemoryBarrier, vec![Operand::IdScope(scope), Operand::IdMemorySemantics(semantics)])
}

/// Makes a volatile access of an atomic one, and gives the fence that keeps its ordering, unless it is relaxed.
fn make_volatile(access: &mut Instruction, bytes: u32, zeros: &HashSet<Word>) -> Option<Instruction> {
    let scope_and_semantics: Vec<_> = access.operands.drain(1..3).collect();
    let operands = [&access.operands[..], &access_operands(MemoryAccess::VOLATILE, bytes)].concat();
    let op = if access.class.opcode == Op::AtomicLoad { Op::Load } else { Op::Store };
    *access = Instruction::new(op, access.result_type, access.result_id, operands);
    let is_relaxed = scope_and_semantics[1].id_ref_any().is_some_and(|id| zeros.contains(&id));
    (!is_relaxed).then(|| effect(Op::MemoryBarrier, scope_and_semantics))
}

pub fn run(editor: &mut Editor) {
    let pointers = global_pointers(&editor.module);
    // The system's scope is 0, and so are relaxed semantics.
    let is_zero =
        |value: &&Instruction| value.class.opcode == Op::Constant && value.operands == [Operand::LiteralBit32(0)];
    let zeros: HashSet<_> =
        editor.module.types_global_values.iter().filter(is_zero).filter_map(|zero| zero.result_id).collect();
    let is_volatile =
        |operand: &Operand| matches!(operand, Operand::MemoryAccess(flags) if flags.contains(MemoryAccess::VOLATILE));

    let mut functions = std::mem::take(&mut editor.module.functions);
    for block in functions.iter_mut().flat_map(|function| &mut function.blocks) {
        for mut access in std::mem::take(&mut block.instructions) {
            let id = |index: usize| access.operands.get(index).and_then(Operand::id_ref_any);
            let target = id(0).and_then(|pointer| pointers.get(&pointer).copied());
            let is_of_system = id(1).is_some_and(|scope| zeros.contains(&scope));
            let ordering = match (access.class.opcode, target) {
                (Op::AtomicLoad | Op::AtomicStore, Some(Some(bytes))) if is_of_system => {
                    make_volatile(&mut access, bytes, &zeros)
                }
                _ => None,
            };
            let is_uncached = target.is_some() && access.operands.iter().any(is_volatile);
            let [before, after] = match access.class.opcode {
                Op::Load if is_uncached => [Some(fence(editor, MemorySemantics::ACQUIRE)), ordering],
                Op::Store if is_uncached => [ordering, Some(fence(editor, MemorySemantics::RELEASE))],
                _ => [None, None],
            };
            block.instructions.extend(before.into_iter().chain([access]).chain(after));
        }
    }
    editor.module.functions = functions;
}
