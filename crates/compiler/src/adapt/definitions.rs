//! Finds what defines a value, for the passes that look for patterns.

use std::collections::HashMap;

use rspirv::{
    dr::{Instruction, Module, Operand},
    spirv::{BuiltIn, Op, Word},
};

/// A copy of a module's definitions, so that the module can change meanwhile.
pub struct Definitions {
    by_id: HashMap<Word, Instruction>,
    built_ins: HashMap<Word, BuiltIn>,
}

impl Definitions {
    pub fn of(module: &Module) -> Self {
        let built_in = |annotation: &Instruction| match annotation.operands[..] {
            [Operand::IdRef(variable), _, Operand::BuiltIn(which)] => Some((variable, which)),
            _ => None,
        };
        Self {
            by_id: module.all_inst_iter().filter_map(|it| Some((it.result_id?, it.clone()))).collect(),
            built_ins: module.annotations.iter().filter_map(built_in).collect(),
        }
    }

    pub fn get(&self, value: Word) -> Option<&Instruction> {
        self.by_id.get(&value)
    }

    pub fn built_in(&self, variable: Word) -> Option<BuiltIn> {
        self.built_ins.get(&variable).copied()
    }

    /// The first `N` operands, if the value is the result of `op` and those are IDs.
    pub fn operands<const N: usize>(&self, op: Op, value: Word) -> Option<[Word; N]> {
        let operands = self.get(value).filter(|it| it.class.opcode == op)?.operands.get(..N)?;
        operands.iter().map(Operand::id_ref_any).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    /// The bits of a constant that has at most 32.
    pub fn constant(&self, value: Word) -> Option<u32> {
        let constant = self.get(value).filter(|it| it.class.opcode == Op::Constant)?;
        if let [Operand::LiteralBit32(bits)] = constant.operands[..] { Some(bits) } else { None }
    }

    /// Both operands, if the value is the result of `op` and the second is such a constant.
    pub fn with_constant(&self, op: Op, value: Word) -> Option<(Word, u32)> {
        let [left, right] = self.operands(op, value)?;
        Some((left, self.constant(right)?))
    }
}
