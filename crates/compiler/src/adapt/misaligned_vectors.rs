//! Loads the members of a large vector one by one, unless it is aligned to 4 bytes.
//!
//! Intel's compiler splits such a load into words. If the members have 64 bits, it then puts the vector together before
//! they are defined (`splitLoad` in its `VectorPreProcess.cpp`). For Alchemist the build fails, and for later GPUs the
//! load is dropped. Vectors of words are included, since it may change their type first.

use std::collections::HashMap;

use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Op, Word},
};

use super::{
    definitions::Definitions,
    editor::{Editor, access_operands, ids, memory_access},
};

pub fn run(editor: &mut Editor) {
    let definitions = Definitions::of(&editor.module);
    let vectors: HashMap<_, _> =
        editor.module.types_global_values.iter().filter_map(|ty| wide(&definitions, ty)).collect();
    let mut functions = std::mem::take(&mut editor.module.functions);
    for code in functions.iter_mut().flat_map(|function| &mut function.blocks).map(|block| &mut block.instructions) {
        for mut load in std::mem::take(code) {
            if let Some(&(member, count)) = load.result_type.and_then(|ty| vectors.get(&ty))
                && let Some((flags, align @ ..4)) = memory_access(&load)
                && let pointer = load.operands[0].unwrap_id_ref()
                && let Some(pointer_type) = definitions.get(pointer).and_then(|it| definitions.get(it.result_type?))
            {
                let ty = editor.pointer(pointer_type.operands[0].unwrap_storage_class(), member);
                let first = editor.emit(code, Op::Bitcast, ty, ids([pointer]));
                let members = (0..count).map(|index| {
                    let index = editor.word(index);
                    let place = editor.emit(code, Op::PtrAccessChain, ty, ids([first, index]));
                    let operands = [&ids([place])[..], &access_operands(flags, align)].concat();
                    Operand::IdRef(editor.emit(code, Op::Load, member, operands))
                });
                load = Instruction::new(Op::CompositeConstruct, load.result_type, load.result_id, members.collect());
            }
            code.push(load);
        }
    }
    editor.module.functions = functions;
}

/// If this type is such a vector: its ID, with the type and the number of its members.
fn wide(definitions: &Definitions, ty: &Instruction) -> Option<(Word, (Word, u32))> {
    let (Op::TypeVector, &[Operand::IdRef(member), Operand::LiteralBit32(count)]) = (ty.class.opcode, &ty.operands[..])
    else {
        return None;
    };
    let &Operand::LiteralBit32(bits @ 32..) = definitions.get(member)?.operands.first()? else { return None };
    (bits * count >= 128).then_some((ty.result_id?, (member, count)))
}
