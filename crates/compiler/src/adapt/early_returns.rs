//! Keeps threads that have returned coming to barriers, until the whole block has returned.
//!
//! On AMD's and NVIDIA's GPUs a barrier counts only the warps that still run, and programs rely on that:
//! `if (i >= n) return; __syncthreads();`. Intel's barrier waits for every warp, whichever barrier instruction each is
//! at. So a kernel in which some threads may miss a barrier counts the barriers that it passes, and ends like this:
//!
//! ```c
//! atomic_max(&last, passed + 1);
//! atomic_add(&returned, 1);
//! do barrier(), passed++;
//! while (!sub_group_any(returned == block_size && passed >= last));
//! ```
//!
//! `returned` alone would not do: it reaches the block's size between two barriers, and a warp that saw that early would
//! miss the second. A lane that returned before the rest of its warp has passed fewer barriers, hence the vote. The two
//! words are in shared memory, and the kernel starts by clearing them.

use rspirv::{
    dr::{Instruction, Operand},
    spirv::{BuiltIn, Capability, MemorySemantics, Op, Scope, StorageClass, Word},
};

use super::{
    editor::{Editor, block, effect, ids},
    uniformity,
};

/// The scope and the semantics of an operation on the two words.
fn ordering(editor: &mut Editor, order: MemorySemantics) -> [Operand; 2] {
    let semantics = editor.word((order | MemorySemantics::WORKGROUP_MEMORY).bits());
    [Operand::IdScope(editor.word(Scope::Workgroup as u32)), Operand::IdMemorySemantics(semantics)]
}

fn barrier(editor: &mut Editor) -> Instruction {
    let [scope, semantics] = ordering(editor, MemorySemantics::ACQUIRE_RELEASE);
    effect(Op::ControlBarrier, vec![scope.clone(), scope, semantics])
}

fn atomic(editor: &mut Editor, code: &mut Vec<Instruction>, op: Op, variable: Word, value: Option<Word>) -> Word {
    let order = if op == Op::AtomicLoad { MemorySemantics::ACQUIRE } else { MemorySemantics::RELEASE };
    let operands =
        ids([variable]).into_iter().chain(ordering(editor, order)).chain(value.map(Operand::IdRef)).collect();
    let word = editor.int(32);
    editor.emit(code, op, word, operands)
}

/// Adds 1 to a private variable, and gives the sum.
fn count(editor: &mut Editor, code: &mut Vec<Instruction>, variable: Word) -> Word {
    let (word, one) = (editor.int(32), editor.word(1));
    let old = editor.emit(code, Op::Load, word, ids([variable]));
    let new = editor.emit(code, Op::IAdd, word, ids([old, one]));
    code.push(effect(Op::Store, ids([variable, new])));
    new
}

pub fn run(editor: &mut Editor) {
    let of_block = [Operand::LiteralBit32(Scope::Workgroup as u32)];
    let constants = editor.module.types_global_values.iter().filter(|value| value.class.opcode == Op::Constant);
    let scopes: Vec<_> = constants.filter(|value| value.operands == of_block).map(|value| value.result_id).collect();
    let is_barrier =
        |it: &Instruction| it.class.opcode == Op::ControlBarrier && scopes.contains(&it.operands[0].id_ref_any());
    // The compiler has inlined every function with a barrier.
    if uniformity::all_threads_reach(&editor.module, &editor.module.functions[editor.kernel], is_barrier) {
        return;
    }
    editor.need(Capability::GroupNonUniform);
    editor.need(Capability::GroupNonUniformVote);
    let (bool, word, long, zero, one) = (editor.bool(), editor.int(32), editor.int(64), editor.word(0), editor.word(1));
    let [returned, last] = [(); 2].map(|()| editor.variable(StorageClass::Workgroup, word));
    let [start, arrive, wait, end] = [(); 4].map(|()| editor.id());

    let (mut prologue, private) = (Vec::new(), editor.pointer(StorageClass::Function, word));
    let passed = editor.emit(&mut prologue, Op::Variable, private, vec![Operand::StorageClass(StorageClass::Function)]);
    prologue.extend([passed, returned, last].map(|variable| effect(Op::Store, ids([variable, zero]))));
    prologue.extend([barrier(editor), effect(Op::Branch, ids([editor.first_label()]))]);

    let mut blocks = std::mem::take(&mut editor.module.functions[editor.kernel].blocks);
    for block in &mut blocks {
        for instruction in std::mem::take(&mut block.instructions) {
            if is_barrier(&instruction) {
                count(editor, &mut block.instructions, passed);
            }
            let is_return = instruction.class.opcode == Op::Return;
            block.instructions.push(if is_return { effect(Op::Branch, ids([arrive])) } else { instruction });
        }
    }

    let mut code = Vec::new();
    let [x, y, z] = editor.built_in(&mut code, BuiltIn::WorkgroupSize);
    let size = [y, z].into_iter().fold(x, |product, side| editor.emit(&mut code, Op::IMul, long, ids([product, side])));
    let size = editor.emit(&mut code, Op::UConvert, word, ids([size]));
    let so_far = editor.emit(&mut code, Op::Load, word, ids([passed]));
    let next = editor.emit(&mut code, Op::IAdd, word, ids([so_far, one]));
    atomic(editor, &mut code, Op::AtomicUMax, last, Some(next));
    atomic(editor, &mut code, Op::AtomicIAdd, returned, Some(one));
    code.push(effect(Op::Branch, ids([wait])));
    blocks.push(block(arrive, code));

    let mut code = vec![barrier(editor)];
    let so_far = count(editor, &mut code, passed);
    let [arrived, latest] = [returned, last].map(|variable| atomic(editor, &mut code, Op::AtomicLoad, variable, None));
    let have_all = editor.emit(&mut code, Op::IEqual, bool, ids([arrived, size]));
    let was_last = editor.emit(&mut code, Op::UGreaterThanEqual, bool, ids([so_far, latest]));
    let is_over = editor.emit(&mut code, Op::LogicalAnd, bool, ids([have_all, was_last]));
    let vote = vec![Operand::IdScope(editor.word(Scope::Subgroup as u32)), Operand::IdRef(is_over)];
    let may_leave = editor.emit(&mut code, Op::GroupNonUniformAny, bool, vote);
    code.push(effect(Op::BranchConditional, ids([may_leave, end, wait])));
    blocks.extend([block(wait, code), block(end, vec![effect(Op::Return, Vec::new())])]);

    editor.module.functions[editor.kernel].blocks = blocks;
    editor.prepend(vec![block(start, prologue)]);
}
