//! Keeps a store of 64 bits in one piece wherever its address allows.
//!
//! In machine code an atomic store looks like any other, and its alignment often cannot be shown. Intel's compiler would
//! split it, and another wave could see one half. So such a store becomes a call of a function that tests the address.

use std::collections::HashMap;

use rspirv::{
    dr::{Function, Instruction, Operand},
    spirv::{FunctionControl, MemoryAccess, Op, Word},
};

use super::{
    caches::global_pointers,
    editor::{Editor, block, effect, ids},
};

const BYTES: u32 = 8;

/// This must come after `caches`, since the volatile stores that it makes need no fence.
pub fn run(editor: &mut Editor) {
    let pointers = global_pointers(&editor.module);
    let types: HashMap<_, _> =
        editor.module.all_inst_iter().filter_map(|it| it.result_id.zip(it.result_type)).collect();
    let (mut functions, mut helpers) = (std::mem::take(&mut editor.module.functions), HashMap::new());
    for store in
        functions.iter_mut().flat_map(|function| &mut function.blocks).flat_map(|block| &mut block.instructions)
    {
        if let [
            Operand::IdRef(pointer),
            Operand::IdRef(value),
            Operand::MemoryAccess(MemoryAccess::ALIGNED),
            Operand::LiteralBit32(..BYTES),
        ] = store.operands[..]
            && store.class.opcode == Op::Store
            && pointers.get(&pointer) == Some(&Some(BYTES))
        {
            let parameters = [types[&pointer], types[&value]];
            let helper = *helpers.entry(parameters).or_insert_with(|| define(editor, parameters));
            let void = editor.declare(Op::TypeVoid, None, Vec::new());
            *store = Instruction::new(Op::FunctionCall, Some(void), Some(editor.id()), ids([helper, pointer, value]));
        }
    }
    editor.module.functions.splice(0..0, functions);
}

/// Adds the function that stores a value of the second type through a pointer of the first.
fn define(editor: &mut Editor, types: [Word; 2]) -> Word {
    let (void, word, long, bool) =
        (editor.declare(Op::TypeVoid, None, Vec::new()), editor.int(32), editor.int(64), editor.bool());
    let signature = editor.declare(Op::TypeFunction, None, ids([void, types[0], types[1]]));
    let [id, start, aligned, misaligned] = [(); 4].map(|()| editor.id());
    let mut parameters = Vec::new();
    let [pointer, value] = types.map(|ty| editor.emit(&mut parameters, Op::FunctionParameter, ty, Vec::new()));

    let (mut test, [mask, zero]) = (Vec::new(), [BYTES - 1, 0].map(|number| editor.word(number)));
    let address = editor.emit(&mut test, Op::ConvertPtrToU, long, ids([pointer]));
    let low = editor.emit(&mut test, Op::UConvert, word, ids([address]));
    let rest = editor.emit(&mut test, Op::BitwiseAnd, word, ids([low, mask]));
    let is_aligned = editor.emit(&mut test, Op::IEqual, bool, ids([rest, zero]));
    test.push(effect(Op::BranchConditional, ids([is_aligned, aligned, misaligned])));
    let store = |label, flags, align| {
        let access = [Operand::MemoryAccess(MemoryAccess::ALIGNED | flags), Operand::LiteralBit32(align)];
        block(
            label,
            vec![effect(Op::Store, [&ids([pointer, value])[..], &access].concat()), effect(Op::Return, Vec::new())],
        )
    };
    let header = vec![Operand::FunctionControl(FunctionControl::INLINE), Operand::IdRef(signature)];
    editor.module.functions.push(Function {
        def: Some(Instruction::new(Op::Function, Some(void), Some(id), header)),
        end: Some(effect(Op::FunctionEnd, Vec::new())),
        parameters,
        // Being volatile keeps the compiler from merging the two stores again.
        blocks: vec![
            block(start, test),
            store(aligned, MemoryAccess::VOLATILE, BYTES),
            store(misaligned, MemoryAccess::NONE, 1),
        ],
    });
    id
}
