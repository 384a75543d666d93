//! Runs [the matrix primitive](crate::tile) on Intel's XMX units, where those have 16 lanes.
//!
//! In a sub-group of 32, `OpSubgroupMatrixMultiplyAccumulateINTEL` computes 8 rows, so a tile takes two. Member `m` of
//! lane `n` is in row `2 m + n / 16` and column `n % 16` of each operand. The sums and B fit that as they are, since the
//! order of the rows and of the depth is free. Only A moves, from a row in each lane to a column of 16-bit pieces.

use std::collections::HashMap;

use anyhow::Result;
use rspirv::{
    dr::{Function, Instruction, Module, Operand},
    spirv::{BuiltIn, Capability, FunctionControl, MatrixMultiplyAccumulateOperands as Flags, Op, Scope, Word},
};

use super::{
    definitions::Definitions,
    editor::{Editor, block, effect, ids},
};
use crate::tile::{
    self, Factors, Form, Operands, SUMS,
    exchange::{Bit, Layout, Warp, exchange},
};

pub fn use_xmx(module: Module) -> Result<Vec<Word>> {
    let (definitions, mut editor) = (Definitions::of(&module), Editor::new(module)?);
    let form_of = |name: &Instruction| match &name.operands[..] {
        [Operand::IdRef(id), Operand::LiteralString(text)] => Some((*id, Form::of_function(text)?)),
        _ => None,
    };
    let forms: HashMap<_, _> = editor.module.debug_names.iter().filter_map(form_of).collect();
    let mut tested = HashMap::new();
    for index in 0..editor.module.functions[editor.kernel].blocks.len() {
        let old = std::mem::take(&mut editor.module.functions[editor.kernel].blocks[index].instructions);
        let mut code = Code::new(&mut editor);
        for mut call in old {
            let all: Vec<_> = call.operands.iter().filter_map(Operand::id_ref_any).collect();
            let form =
                all.first().and_then(|callee| forms.get(callee)).filter(|_| call.class.opcode == Op::FunctionCall);
            let has_whole_warps = |it: &Operands<Word>| definitions.constant(*it.has_partial_warp) == Some(0);
            match form.and_then(|&form| Some((form, Operands::of(&all[1..]).filter(has_whole_warps)?))) {
                Some((form, operands)) if definitions.constant(*operands.has_all_threads) == Some(1) => {
                    call = Instruction::new(
                        Op::CompositeConstruct,
                        call.result_type,
                        call.result_id,
                        code.tile(form, operands),
                    );
                }
                Some((form, _)) => {
                    let make = || add_tested(code.editor, form, all[0]);
                    call.operands[0] = Operand::IdRef(*tested.entry(form).or_insert_with(make));
                }
                None => {}
            }
            code.instructions.push(call);
        }
        editor.module.functions[editor.kernel].blocks[index].instructions = code.instructions;
    }
    editor.need(Capability::SubgroupMatrixMultiplyAccumulateINTEL);
    let extension = Operand::LiteralString("SPV_INTEL_subgroup_matrix_multiply_accumulate".into());
    editor.module.extensions.push(effect(Op::Extension, vec![extension]));
    Ok(editor.finish())
}

/// Adds a function that uses XMX if all lanes are active, and otherwise calls the portable one.
fn add_tested(editor: &mut Editor, form: Form, portable: Word) -> Word {
    let mut functions = editor.module.functions.iter().filter_map(|function| function.def.as_ref());
    let model = functions.find(|it| it.result_id == Some(portable)).cloned().expect("its name was found");
    let (word, result) = (editor.int(32), model.result_type.expect("a function has a type"));
    let [id, start, hardware, other] = [(); 4].map(|()| editor.id());
    let parameters: Vec<_> = (0..Operands::<Word>::COUNT).map(|_| editor.id()).collect();

    editor.need(Capability::GroupNonUniformBallot);
    let (bool, mut code) = (editor.bool(), Code::new(editor));
    let (words, yes) = (code.vector(word, 4), code.editor.declare(Op::ConstantTrue, Some(bool), Vec::new()));
    let (scope, all) = (code.scope(), code.constant(u32::MAX));
    let active = code.emit(Op::GroupNonUniformBallot, words, vec![scope, Operand::IdRef(yes)]);
    let active = code.member(word, active, 0);
    let has_all = code.emit(Op::IEqual, bool, ids([active, all]));
    let first = code.end(effect(Op::BranchConditional, ids([has_all, hardware, other])));

    let mut code = Code::new(editor);
    let sums = code.tile(form, Operands::of(&parameters).expect("it has these parameters"));
    let sums = code.emit(Op::CompositeConstruct, result, sums);
    let second = code.end(effect(Op::ReturnValue, ids([sums])));

    let mut code = Code::new(editor);
    let sums = code.emit(
        Op::FunctionCall,
        result,
        [portable].iter().chain(&parameters).map(|&it| Operand::IdRef(it)).collect(),
    );
    let third = code.end(effect(Op::ReturnValue, ids([sums])));

    let operands = vec![Operand::FunctionControl(FunctionControl::NONE), model.operands[1].clone()];
    let parameter = |&id| Instruction::new(Op::FunctionParameter, Some(word), Some(id), Vec::new());
    editor.module.functions.push(Function {
        def: Some(Instruction::new(Op::Function, Some(result), Some(id), operands)),
        end: Some(effect(Op::FunctionEnd, Vec::new())),
        parameters: parameters.iter().map(parameter).collect(),
        blocks: vec![block(start, first), block(hardware, second), block(other, third)],
    });
    id
}

/// Of A's words, before neighbouring lanes exchange their halves. B's word `w` of lane `n` is its row `2 w + n / 16`.
fn layout_of_a(form: Form) -> Layout {
    let index = form.index_bits();
    Layout {
        lane: [index[0], Bit::Word(2), Bit::Word(0), Bit::Word(1), Bit::Row(form.half_bit)],
        register: index[1..].into(),
    }
}

/// The instructions of one block.
struct Code<'a> {
    editor: &'a mut Editor,
    instructions: Vec<Instruction>,
    lane: Option<Word>,
    /// The pieces of each A so far, by its words and the layout of the sums.
    moved: HashMap<(Vec<Word>, u8), Vec<Word>>,
}

impl<'a> Code<'a> {
    fn new(editor: &'a mut Editor) -> Self {
        Self { editor, instructions: Vec::new(), lane: None, moved: HashMap::new() }
    }

    fn end(mut self, terminator: Instruction) -> Vec<Instruction> {
        self.instructions.push(terminator);
        self.instructions
    }

    /// Gives the new sums.
    fn tile(&mut self, form: Form, Operands { a, b, sums, .. }: Operands<Word>) -> Vec<Operand> {
        let (depth, flags) = match form.factors {
            Factors::F16 => (16, Flags::MATRIX_A_PACKED_FLOAT16_INTEL | Flags::MATRIX_B_PACKED_FLOAT16_INTEL),
            Factors::Bf16 => (16, Flags::MATRIX_A_PACKED_B_FLOAT16_INTEL | Flags::MATRIX_B_PACKED_B_FLOAT16_INTEL),
            Factors::I8([a_is_signed, b_is_signed]) => {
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
        let key = (a.to_vec(), form.half_bit);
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
