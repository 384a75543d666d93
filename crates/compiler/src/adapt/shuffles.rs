//! Turns a shuffle from lane `lane ^ constant` into `OpGroupNonUniformShuffleXor`.
//!
//! Intel's compiler makes plain moves of that, but reads registers indirectly for any other shuffle.

use hipze_code_object::convention::WARP_SIZE;
use rspirv::{
    dr::Operand,
    spirv::{BuiltIn, Op, Word},
};

use super::{definitions::Definitions, editor::Editor};

/// A kernel with warps runs in groups of one row, so its lane is the low bits of the local ID.
fn is_lane(definitions: &Definitions, value: Word) -> bool {
    let local_id = || {
        let (id, _) = definitions.with_constant(Op::BitwiseAnd, value).filter(|&(_, mask)| mask == WARP_SIZE - 1)?;
        let [id] = definitions.operands(Op::UConvert, id)?;
        let member = definitions.get(id).filter(|it| it.class.opcode == Op::CompositeExtract)?;
        let [Operand::IdRef(vector), Operand::LiteralBit32(0)] = member.operands[..] else { return None };
        definitions.operands(Op::Load, vector)
    };
    local_id().is_some_and(|[variable]| definitions.built_in(variable) == Some(BuiltIn::LocalInvocationId))
}

pub fn run(editor: &mut Editor) {
    let definitions = Definitions::of(&editor.module);
    for shuffle in editor.module.all_inst_iter_mut().filter(|it| it.class.opcode == Op::GroupNonUniformShuffle) {
        if let Some([lane, mask]) = definitions.operands(Op::BitwiseXor, shuffle.operands[2].unwrap_id_ref())
            && definitions.constant(mask).is_some_and(|mask| mask < WARP_SIZE)
            && is_lane(&definitions, lane)
        {
            shuffle.class = rspirv::grammar::INSTRUCTION_TABLE.get(Op::GroupNonUniformShuffleXor);
            shuffle.operands[2] = Operand::IdRef(mask);
        }
    }
}
