//! Gives the kernel an access through a pointer from memory, which never runs.
//!
//! A kernel's pointers travel as numbers in its argument block, so the driver cannot tell what memory it needs, and
//! the runtime sets the flags for indirect access. Intel's driver heeds those only if its compiler has seen such an
//! access, which it misses where pointers are swapped or shuffled. The kernel's memory is then not resident, and managed
//! memory does not move to the GPU. So each kernel starts with this:
//!
//! ```c
//! if (get_group_id(0) == UINT_MAX) **(volatile long**)get_group_id(1);
//! ```

use rspirv::{
    dr::Operand,
    spirv::{BuiltIn, MemoryAccess, Op, StorageClass},
};

use super::editor::{Editor, block, effect, ids};

pub fn run(editor: &mut Editor) {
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
        let place = Operand::IdRef(editor.emit(&mut accesses, Op::ConvertUToPtr, pointer, ids([address])));
        let access = Operand::MemoryAccess(MemoryAccess::VOLATILE | MemoryAccess::ALIGNED);
        address = editor.emit(&mut accesses, Op::Load, long, vec![place, access, Operand::LiteralBit32(8)]);
    }
    accesses.push(effect(Op::Branch, ids([body])));
    editor.prepend(vec![block(start, test), block(never, accesses)]);
}
