//! Keeps an access that another wave may watch in one piece, wherever its address allows.
//!
//! In machine code an atomic store looks like any other, and its alignment often cannot be shown. Intel's compiler would
//! split it, and another wave could see one half. So such an access becomes a call of a function that tests the address.
//! That goes for the stores and volatile loads of 8 bytes, and for those of 16 in a kernel that has a volatile load of 16.
//! `back/whole_accesses.rs` has the reason for those.

use std::collections::HashMap;

use rspirv::{
    dr::{Function, Instruction, Operand},
    spirv::{FunctionControl, MemoryAccess, Op, Word},
};

use super::{
    caches::global_pointers,
    editor::{Editor, access_operands, block, effect, ids, memory_access},
};

/// What a function is needed for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Access {
    is_load: bool,
    bytes: u32,
    align: u32,
    flags: MemoryAccess,
    pointer_type: Word,
    value_type: Word,
}

/// This must come after `caches`, since the volatile stores that it makes need no fence.
pub fn run(editor: &mut Editor) {
    let pointers = global_pointers(&editor.module);
    let types: HashMap<_, _> =
        editor.module.all_inst_iter().filter_map(|it| it.result_id.zip(it.result_type)).collect();
    let watched = |instruction: &Instruction| {
        let (flags, align) = memory_access(instruction)?;
        let (pointer, is_load) = (instruction.operands[0].unwrap_id_ref(), instruction.class.opcode == Op::Load);
        let value_type =
            if is_load { instruction.result_type? } else { types[&instruction.operands[1].id_ref_any()?] };
        let bytes = (*pointers.get(&pointer)?)?;
        let access = Access { is_load, bytes, align, flags, pointer_type: types[&pointer], value_type };
        (!is_load || flags.contains(MemoryAccess::VOLATILE)).then_some(access)
    };
    let has_wide_poll = editor.module.all_inst_iter().filter_map(watched).any(|it| it.is_load && it.bytes == 16);
    let (mut functions, mut helpers) = (std::mem::take(&mut editor.module.functions), HashMap::new());
    for old in functions.iter_mut().flat_map(|function| &mut function.blocks).flat_map(|block| &mut block.instructions)
    {
        if let Some(access) = watched(old)
            && access.align < access.bytes
            && (access.bytes == 8 || access.bytes == 16 && has_wide_poll)
        {
            let helper = *helpers.entry(access).or_insert_with(|| define(editor, access));
            let arguments = &old.operands[..if access.is_load { 1 } else { 2 }];
            let (ty, id) = (result_type(editor, access), old.result_id.unwrap_or_else(|| editor.id()));
            *old = Instruction::new(Op::FunctionCall, Some(ty), Some(id), [&ids([helper]), arguments].concat());
        }
    }
    editor.module.functions.splice(0..0, functions);
}

fn result_type(editor: &mut Editor, access: Access) -> Word {
    if access.is_load { access.value_type } else { editor.declare(Op::TypeVoid, None, Vec::new()) }
}

/// Adds the function that makes an access. It takes the pointer, and a store's value.
fn define(editor: &mut Editor, access: Access) -> Word {
    let (result, word, long, bool) = (result_type(editor, access), editor.int(32), editor.int(64), editor.bool());
    let types = &[access.pointer_type, access.value_type][..if access.is_load { 1 } else { 2 }];
    let signature = [result].iter().chain(types).copied().map(Operand::IdRef).collect();
    let signature = editor.declare(Op::TypeFunction, None, signature);
    let [id, start, aligned, misaligned] = [(); 4].map(|()| editor.id());
    let mut parameters = Vec::new();
    let arguments = types.iter().map(|&ty| editor.emit(&mut parameters, Op::FunctionParameter, ty, Vec::new()));
    let arguments: Vec<_> = arguments.map(Operand::IdRef).collect();

    let (mut test, [mask, zero]) = (Vec::new(), [access.bytes - 1, 0].map(|number| editor.word(number)));
    let address = editor.emit(&mut test, Op::ConvertPtrToU, long, arguments[..1].into());
    let low = editor.emit(&mut test, Op::UConvert, word, ids([address]));
    let rest = editor.emit(&mut test, Op::BitwiseAnd, word, ids([low, mask]));
    let is_aligned = editor.emit(&mut test, Op::IEqual, bool, ids([rest, zero]));
    test.push(effect(Op::BranchConditional, ids([is_aligned, aligned, misaligned])));
    let mut way = |label, flags, align| {
        let (mut code, operands) = (Vec::new(), [&arguments[..], &access_operands(flags, align)].concat());
        if access.is_load {
            let value = editor.emit(&mut code, Op::Load, result, operands);
            code.push(effect(Op::ReturnValue, ids([value])));
        } else {
            code.extend([effect(Op::Store, operands), effect(Op::Return, Vec::new())]);
        }
        block(label, code)
    };
    // That only one is volatile keeps the compiler from merging the two again. A poll has its fence all the same.
    let ways = [
        way(aligned, access.flags | MemoryAccess::VOLATILE, access.bytes),
        way(misaligned, access.flags - MemoryAccess::VOLATILE, access.align),
    ];
    let header = vec![Operand::FunctionControl(FunctionControl::INLINE), Operand::IdRef(signature)];
    editor.module.functions.push(Function {
        def: Some(Instruction::new(Op::Function, Some(result), Some(id), header)),
        end: Some(effect(Op::FunctionEnd, Vec::new())),
        parameters,
        blocks: [block(start, test)].into_iter().chain(ways).collect(),
    });
    id
}
