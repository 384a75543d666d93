//! Gives the kernel an access through a pointer from memory, which never runs.
//!
//! A kernel's pointers travel as numbers in its argument block, so the driver cannot tell what memory it needs, and
//! the runtime sets the flags for indirect access. Intel's driver heeds those only if its compiler has seen such an
//! access, which it misses where pointers are swapped or shuffled. The kernel's memory is then not resident, and managed
//! memory does not move to the GPU. So unless all its pointers are plainly arguments, a kernel starts with this:
//!
//! ```c
//! if (get_group_id(0) == UINT_MAX) **(volatile long**)get_group_id(1);
//! ```

use std::collections::HashSet;

use rspirv::{
    dr::Operand,
    spirv::{BuiltIn, MemoryAccess, Op, StorageClass},
};

use super::{
    caches::global_pointers,
    definitions::Definitions,
    editor::{Editor, access_operands, block, effect, ids},
};

/// Whether each pointer to global memory is loaded from a fixed place in the argument block, and then only moved and
/// cast. The compiler follows those steps, and marks the kernel at any access.
fn has_only_plain_pointers(editor: &Editor) -> bool {
    let (kernel, definitions) = (&editor.module.functions[editor.kernel], Definitions::of(&editor.module));
    let mut fields: HashSet<_> = kernel.parameters.first().and_then(|block| block.result_id).into_iter().collect();
    let mut plain = HashSet::new();
    // A block comes after those that dominate it.
    for instruction in kernel.blocks.iter().flat_map(|block| &block.instructions) {
        let operands: Vec<_> = instruction.operands.iter().filter_map(Operand::id_ref_any).collect();
        let is_constant = |&id: &_| definitions.get(id).is_some_and(|it| it.class.opcode == Op::Constant);
        let is_step = matches!(
            instruction.class.opcode,
            Op::Bitcast | Op::PtrAccessChain | Op::InBoundsPtrAccessChain | Op::PtrCastToGeneric
        );
        match &operands[..] {
            [base, ..] if is_step && plain.contains(base) => plain.extend(instruction.result_id),
            [base, indices @ ..] if is_step && fields.contains(base) && indices.iter().all(is_constant) => {
                fields.extend(instruction.result_id);
            }
            [field] if instruction.class.opcode == Op::Load && fields.contains(field) => {
                plain.extend(instruction.result_id);
            }
            // The kernel may write to the block.
            _ if operands.iter().any(|id| fields.contains(id)) => return false,
            _ => {}
        }
    }
    global_pointers(&editor.module).keys().all(|pointer| plain.contains(pointer))
}

pub fn run(editor: &mut Editor) {
    if has_only_plain_pointers(editor) {
        return;
    }
    let (bool, word, long) = (editor.bool(), editor.int(32), editor.int(64));
    let pointer = editor.pointer(StorageClass::CrossWorkgroup, long);
    let (start, never, body) = (editor.id(), editor.id(), editor.first_label());

    let mut test = Vec::new();
    let [x, mut address, _] = editor.built_in(&mut test, BuiltIn::WorkgroupId);
    // A grid has at most `i32::MAX` blocks in a row.
    let operands = ids([editor.emit(&mut test, Op::UConvert, word, ids([x])), editor.word(u32::MAX)]);
    let is_impossible = editor.emit(&mut test, Op::IEqual, bool, operands);
    test.push(effect(Op::BranchConditional, ids([is_impossible, never, body])));

    let mut accesses = Vec::new();
    for _ in 0..2 {
        let place = editor.emit(&mut accesses, Op::ConvertUToPtr, pointer, ids([address]));
        let operands = [&ids([place])[..], &access_operands(MemoryAccess::VOLATILE, 8)].concat();
        address = editor.emit(&mut accesses, Op::Load, long, operands);
    }
    accesses.push(effect(Op::Branch, ids([body])));
    editor.prepend(vec![block(start, test), block(never, accesses)]);
}
