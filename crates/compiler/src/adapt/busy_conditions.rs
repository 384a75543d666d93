//! Hides from Intel's compiler that a condition with very many uses is part of a branch's.
//!
//! It would copy such a comparison to each use, and search the kernel's blocks for each pair of those
//! (`PreRARematFlag.cpp`). For the EXEC of machine code with an `assert` that takes over a minute. So logical operations get
//! a twin of the condition, which the compiler cannot see through.

use std::collections::{HashMap, HashSet};

use rspirv::{
    dr::{Instruction, Operand},
    spirv::{BuiltIn, Op, Word},
};

use super::editor::{Editor, block, effect, ids};

/// The most that the square of a condition's uses, times the kernel's blocks, may come to.
const MAX_SEARCH: usize = 2_000_000;

pub fn run(editor: &mut Editor) {
    let (busy, bool) = (find(editor), editor.bool());
    if busy.is_empty() {
        return;
    }
    let (word, mut start) = (editor.int(32), Vec::new());
    let [zero, one, last_bit] = [0, 1, 31].map(|number| editor.word(number));
    // The runtime refuses a grid with over `i32::MAX` blocks in a row.
    let [x, ..] = editor.built_in(&mut start, BuiltIn::WorkgroupId);
    let x = editor.emit(&mut start, Op::UConvert, word, ids([x]));
    let hidden_zero = editor.emit(&mut start, Op::ShiftRightLogical, word, ids([x, last_bit]));
    start.push(effect(Op::Branch, ids([editor.first_label()])));

    let mut blocks = std::mem::take(&mut editor.module.functions[editor.kernel].blocks);
    for code in blocks.iter_mut().map(|block| &mut block.instructions) {
        for mut instruction in std::mem::take(code) {
            if instruction.result_type == Some(bool) && is_logical(&instruction) {
                for operand in instruction.operands.iter_mut().filter_map(Operand::id_ref_any_mut) {
                    if busy.contains(operand) {
                        let number = editor.emit(code, Op::Select, word, ids([*operand, one, zero]));
                        *operand = editor.emit(code, Op::INotEqual, bool, ids([number, hidden_zero]));
                    }
                }
            }
            code.push(instruction);
        }
    }
    editor.module.functions[editor.kernel].blocks = blocks;
    let label = editor.id();
    editor.prepend(vec![block(label, start)]);
}

fn is_logical(instruction: &Instruction) -> bool {
    use Op::*;
    matches!(instruction.class.opcode, LogicalAnd | LogicalOr | LogicalEqual | LogicalNotEqual | LogicalNot | Select)
}

fn find(editor: &mut Editor) -> HashSet<Word> {
    let bool = editor.bool();
    let kernel = &editor.module.functions[editor.kernel];
    let conditions = kernel.all_inst_iter().filter(|it| it.result_type == Some(bool) && it.class.opcode != Op::Phi);
    let mut uses: HashMap<_, usize> = conditions.filter_map(|it| Some((it.result_id?, 0))).collect();
    for operand in kernel.all_inst_iter().flat_map(|it| &it.operands).filter_map(Operand::id_ref_any) {
        uses.entry(operand).and_modify(|count| *count += 1);
    }
    uses.into_iter().filter(|(_, count)| count * count * kernel.blocks.len() > MAX_SEARCH).map(|(id, _)| id).collect()
}
