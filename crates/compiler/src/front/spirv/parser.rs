//! Takes the bytes of a module apart with `rspirv`, and makes up for what that lacks.

use std::collections::HashSet;

use anyhow::{Context, Result, anyhow, ensure};
use rspirv::{
    binary::{Consumer, ParseAction, parse_words},
    dr::{self, Operand},
    grammar::INSTRUCTION_TABLE,
    spirv::{Op, Word},
};

const HEADER_WORDS: usize = 5;

pub fn parse(spirv: &[u8]) -> Result<dr::Module> {
    let words: Vec<Word> = spirv.as_chunks().0.iter().copied().map(Word::from_le_bytes).collect();
    let (words, expressions) = unwrap_expressions(&words)?;
    let mut loader = Loader { inner: dr::Loader::new(), expressions, is_in_function: false };
    parse_words(words, &mut loader).map_err(|error| anyhow!("invalid SPIR-V: {error}"))?;
    let mut module = loader.inner.module();
    for constant in &mut module.types_global_values {
        if constant.class.opcode == Op::ConstantNull && !constant.operands.is_empty() {
            constant.class = INSTRUCTION_TABLE.get(Op::ConstantFunctionPointerINTEL);
        }
    }
    Ok(module)
}

/// Turns each `OpSpecConstantOp` into its operation, and gives their IDs. `rspirv` misreads those that take a list,
/// and panics on an instruction that is cut short.
fn unwrap_expressions(words: &[Word]) -> Result<(Vec<Word>, HashSet<Word>)> {
    const EXPRESSION: Word = Op::SpecConstantOp as Word;
    let (header, mut rest) = words.split_at(HEADER_WORDS.min(words.len()));
    let (mut result, mut ids) = (header.to_vec(), HashSet::new());
    while let Some(&first) = rest.first() {
        let length = (first >> 16).max(1);
        let instruction =
            rest.split_off(..length as usize).context("invalid SPIR-V: the last instruction is cut short")?;
        match *instruction {
            [_, ty, id, operation, ref operands @ ..] if first & 0xffff == EXPRESSION => {
                let is_operation = operation != EXPRESSION && operation <= 0xffff;
                ensure!(is_operation, "invalid SPIR-V: an OpSpecConstantOp names no operation");
                result.extend([(length - 1) << 16 | operation, ty, id].iter().chain(operands));
                ids.insert(id);
            }
            _ => result.extend(instruction),
        }
    }
    Ok((result, ids))
}

struct Loader {
    inner: dr::Loader,
    expressions: HashSet<Word>,
    is_in_function: bool,
}

impl Consumer for Loader {
    fn initialize(&mut self) -> ParseAction {
        self.inner.initialize()
    }

    fn finalize(&mut self) -> ParseAction {
        self.inner.finalize()
    }

    fn consume_header(&mut self, header: dr::ModuleHeader) -> ParseAction {
        self.inner.consume_header(header)
    }

    fn consume_instruction(&mut self, mut instruction: dr::Instruction) -> ParseAction {
        match instruction.class.opcode {
            operation if instruction.result_id.is_some_and(|id| self.expressions.contains(&id)) => {
                instruction.operands.insert(0, Operand::LiteralSpecConstantOpInteger(operation));
                instruction.class = INSTRUCTION_TABLE.get(Op::SpecConstantOp);
            }
            Op::Function => self.is_in_function = true,
            Op::FunctionEnd => self.is_in_function = false,
            // Outside functions, these have no meaning for what runs.
            Op::ExtInst if !self.is_in_function => return ParseAction::Continue,
            // `rspirv` does not take it for a constant, so it passes as a null with an operand.
            Op::ConstantFunctionPointerINTEL => instruction.class = INSTRUCTION_TABLE.get(Op::ConstantNull),
            _ => {}
        }
        self.inner.consume_instruction(instruction)
    }
}
