//! Runs [the matrix primitive](crate::tile) on Intel's XMX units, where those have 16 lanes.
//!
//! In a sub-group of 32, `OpSubgroupMatrixMultiplyAccumulateINTEL` computes 8 rows, so a tile takes two. Member `m` of
//! lane `n` is in row `2 m + n / 16` and column `n % 16` of each operand. The sums and B fit that as they are, since the
//! order of the rows and of the depth is free. Only A moves, from a row in each lane to a column of 16-bit pieces.

use std::collections::HashMap;

use anyhow::{Context, Result};
use rspirv::{
    dr::{Block, Instruction, Module, Operand},
    spirv::{BuiltIn, Capability, MatrixMultiplyAccumulateOperands as Flags, Op, Scope, Word},
};

use super::{
    definitions::Definitions,
    editor::{Editor, block, effect, ids},
};
use crate::tile::{
    self, Arguments, FactorType, Form, SUMS,
    exchange::{Bit, Layout, Warp, exchange},
};

pub fn use_xmx(module: Module) -> Result<Vec<Word>> {
    let (definitions, mut editor) = (Definitions::of(&module), Editor::new(module)?);
    let form_of = |name: &Instruction| match &name.operands[..] {
        [Operand::IdRef(id), Operand::LiteralString(text)] => Some((*id, Form::of_function(text)?)),
        _ => None,
    };
    let forms: HashMap<_, _> = editor.module.debug_names.iter().filter_map(form_of).collect();
    let (mut blocks, mut last_labels) = (Vec::new(), HashMap::new());
    for old in std::mem::take(&mut editor.module.functions[editor.kernel].blocks) {
        let first_label = old.label_id().context("a block has no label")?;
        let mut code = Code::new(&mut editor, first_label);
        for instruction in old.instructions {
            let all: Vec<_> = instruction.operands.iter().filter_map(Operand::id_ref_any).collect();
            let form =
                all.first().and_then(|it| forms.get(it)).filter(|_| instruction.class.opcode == Op::FunctionCall);
            let has_whole_warps = |it: &Arguments<Word>| definitions.constant(*it.has_partial_warp) == Some(0);
            let (op, operands) =
                match form.and_then(|&it| Some((it, Arguments::of(&all[1..]).filter(has_whole_warps)?))) {
                    Some((form, operands)) if definitions.constant(*operands.has_all_threads) == Some(1) => {
                        (Op::CompositeConstruct, code.tile(form, operands))
                    }
                    Some((form, operands)) => {
                        (Op::Phi, branch_on_lanes(&mut code, &mut blocks, &instruction, form, operands))
                    }
                    None => {
                        code.instructions.push(instruction);
                        continue;
                    }
                };
            code.instructions.push(Instruction::new(op, instruction.result_type, instruction.result_id, operands));
        }
        last_labels.insert(first_label, code.label);
        blocks.push(block(code.label, code.instructions));
    }
    for phi in blocks.iter_mut().flat_map(|it| &mut it.instructions).filter(|it| it.class.opcode == Op::Phi) {
        for source in phi.operands.iter_mut().skip(1).step_by(2).filter_map(Operand::id_ref_any_mut) {
            *source = last_labels.get(source).copied().unwrap_or(*source);
        }
    }
    editor.module.functions[editor.kernel].blocks = blocks;
    editor.need(Capability::SubgroupMatrixMultiplyAccumulateINTEL);
    let extension = Operand::LiteralString("SPV_INTEL_subgroup_matrix_multiply_accumulate".into());
    editor.module.extensions.push(effect(Op::Extension, vec![extension]));
    Ok(editor.finish())
}

/// Uses XMX if all lanes are active, and otherwise makes the call. Gives the operands of the phi that joins the two.
///
/// This cannot be a function of its own, where Intel's compiler would not know the size of the sub-group.
fn branch_on_lanes(
    code: &mut Code,
    blocks: &mut Vec<Block>,
    call: &Instruction,
    form: Form,
    operands: Arguments<Word>,
) -> Vec<Operand> {
    code.editor.need(Capability::GroupNonUniformBallot);
    let (word, bool, result) = (code.editor.int(32), code.editor.bool(), call.result_type.expect("a call has a type"));
    let [hardware, portable, after] = [(); 3].map(|()| code.editor.id());
    let (words, yes) = (code.vector(word, 4), code.editor.declare(Op::ConstantTrue, Some(bool), Vec::new()));
    let (scope, all) = (code.scope(), code.constant(u32::MAX));
    let active = code.emit(Op::GroupNonUniformBallot, words, vec![scope, Operand::IdRef(yes)]);
    let active = code.member(word, active, 0);
    let has_all = code.emit(Op::IEqual, bool, ids([active, all]));
    code.instructions.push(effect(Op::BranchConditional, ids([has_all, hardware, portable])));
    blocks.push(block(std::mem::replace(&mut code.label, after), std::mem::take(&mut code.instructions)));

    let mut side = |label, emit: Box<dyn FnOnce(&mut Code) -> Word + '_>| {
        let mut inside = Code::new(code.editor, label);
        let sums = emit(&mut inside);
        inside.instructions.push(effect(Op::Branch, ids([after])));
        blocks.push(block(label, inside.instructions));
        ids([sums, label])
    };
    let multiply = |inside: &mut Code| {
        let sums = inside.tile(form, operands);
        inside.emit(Op::CompositeConstruct, result, sums)
    };
    let call = |inside: &mut Code| inside.emit(Op::FunctionCall, result, call.operands.clone());
    [side(hardware, Box::new(multiply)), side(portable, Box::new(call))].concat()
}

/// Of A's words, before neighbouring lanes exchange their halves. B's word `w` of lane `n` is its row `2 w + n / 16`.
fn layout_of_a(form: Form) -> Layout {
    let index = form.index_bits();
    Layout {
        lane: [index[0], Bit::Word(2), Bit::Word(0), Bit::Word(1), Bit::Row(form.lane_row_bit)],
        register: index[1..].into(),
    }
}

/// The instructions of one block.
struct Code<'a> {
    editor: &'a mut Editor,
    label: Word,
    instructions: Vec<Instruction>,
    lane: Option<Word>,
    /// The pieces of each A so far, by its words and the layout of the sums.
    moved: HashMap<(Vec<Word>, u8), Vec<Word>>,
}

impl<'a> Code<'a> {
    fn new(editor: &'a mut Editor, label: Word) -> Self {
        Self { editor, label, instructions: Vec::new(), lane: None, moved: HashMap::new() }
    }

    /// Gives the new sums.
    fn tile(&mut self, form: Form, Arguments { a, b, sums, .. }: Arguments<Word>) -> Vec<Operand> {
        let (depth, flags) = match form.factors {
            FactorType::F16 => (16, Flags::MATRIX_A_PACKED_FLOAT16_INTEL | Flags::MATRIX_B_PACKED_FLOAT16_INTEL),
            FactorType::Bf16 => (16, Flags::MATRIX_A_PACKED_B_FLOAT16_INTEL | Flags::MATRIX_B_PACKED_B_FLOAT16_INTEL),
            FactorType::I8([a_is_signed, b_is_signed]) => {
                let mut flags = Flags::MATRIX_A_PACKED_INT8_INTEL | Flags::MATRIX_B_PACKED_INT8_INTEL;
                flags.set(Flags::MATRIX_A_SIGNED_COMPONENTS_INTEL, a_is_signed);
                flags.set(Flags::MATRIX_B_SIGNED_COMPONENTS_INTEL, b_is_signed);
                (32, flags)
            }
        };
        let (word, short, depth) = (self.editor.int(32), self.editor.int(16), self.constant(depth));
        let float = || self.editor.declare(Op::TypeFloat, None, vec![Operand::LiteralBit32(32)]);
        let sum = (!form.is_integer()).then(float).unwrap_or(word);
        let cast =
            |code: &mut Self, to, value| if sum == word { value } else { code.emit(Op::Bitcast, to, ids([value])) };
        let (pieces, b, mut results) = (self.pieces_of(form, a), self.compose(word, b), Vec::new());
        for (pieces, sums) in pieces.chunks(SUMS / 2).zip(sums.chunks(SUMS / 2)) {
            let sums: Vec<_> = sums.iter().map(|&value| cast(self, sum, value)).collect();
            let mut operands = ids([depth, self.compose(short, pieces), b, self.compose(sum, &sums)]);
            operands.push(Operand::MatrixMultiplyAccumulateOperands(flags));
            let ty = self.vector(sum, 4);
            let all = self.emit(Op::SubgroupMatrixMultiplyAccumulateINTEL, ty, operands);
            for index in 0..4 {
                let member = self.member(sum, all, index);
                results.push(Operand::IdRef(cast(self, word, member)));
            }
        }
        results
    }

    /// A lane's piece of 16 bits from the row of each of its sums.
    fn pieces_of(&mut self, form: Form, a: &[Word]) -> Vec<Word> {
        let key = (a.to_vec(), form.lane_row_bit);
        if let Some(pieces) = self.moved.get(&key) {
            return pieces.clone();
        }
        let (word, short, is_odd) = (self.editor.int(32), self.editor.int(16), self.has_bit(0));
        let (scope, one, sixteen, mut pieces) = (self.scope(), self.constant(1), self.constant(16), Vec::new());
        for own in exchange(self, &tile::factor_layout(), &layout_of_a(form), a) {
            // Even lanes take the low halves of two rows, and odd lanes the high ones.
            let other = self.emit(Op::GroupNonUniformShuffleXor, word, [vec![scope.clone()], ids([own, one])].concat());
            for [if_even, if_odd] in [[own, other], [other, own]] {
                let high = self.emit(Op::ShiftRightLogical, word, ids([if_odd, sixteen]));
                let piece = self.select(is_odd, high, if_even);
                pieces.push(self.emit(Op::UConvert, short, ids([piece])));
            }
        }
        self.moved.entry(key).or_insert(pieces).clone()
    }

    fn emit(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        self.editor.emit(&mut self.instructions, op, ty, operands)
    }

    fn on_words(&mut self, op: Op, operands: Vec<Operand>) -> Word {
        let word = self.editor.int(32);
        self.emit(op, word, operands)
    }

    fn vector(&mut self, member: Word, count: u32) -> Word {
        self.editor.declare(Op::TypeVector, None, vec![Operand::IdRef(member), Operand::LiteralBit32(count)])
    }

    fn compose(&mut self, member: Word, members: &[Word]) -> Word {
        let ty = self.vector(member, members.len() as u32);
        self.emit(Op::CompositeConstruct, ty, members.iter().map(|&it| Operand::IdRef(it)).collect())
    }

    fn member(&mut self, ty: Word, vector: Word, index: u32) -> Word {
        self.emit(Op::CompositeExtract, ty, vec![Operand::IdRef(vector), Operand::LiteralBit32(index)])
    }

    fn scope(&mut self) -> Operand {
        Operand::IdScope(self.constant(Scope::Subgroup as u32))
    }
}

impl Warp for Code<'_> {
    type Value = Word;

    fn constant(&mut self, word: u32) -> Word {
        self.editor.word(word)
    }

    fn has_bit(&mut self, bit: usize) -> Word {
        // A kernel with warps runs in groups of one row.
        let lane = self.lane.unwrap_or_else(|| {
            let [id, ..] = self.editor.built_in(&mut self.instructions, BuiltIn::LocalInvocationId);
            self.on_words(Op::UConvert, ids([id]))
        });
        self.lane = Some(lane);
        let (mask, zero, bool) = (self.constant(1 << bit), self.constant(0), self.editor.bool());
        let masked = self.on_words(Op::BitwiseAnd, ids([lane, mask]));
        self.emit(Op::INotEqual, bool, ids([masked, zero]))
    }

    fn select(&mut self, condition: Word, then: Word, otherwise: Word) -> Word {
        self.on_words(Op::Select, ids([condition, then, otherwise]))
    }

    fn xor(&mut self, left: Word, right: Word) -> Word {
        self.on_words(Op::BitwiseXor, ids([left, right]))
    }

    fn shuffle(&mut self, word: Word, lane: Word) -> Word {
        let operands = [vec![self.scope()], ids([word, lane])].concat();
        self.on_words(Op::GroupNonUniformShuffle, operands)
    }
}
