//! Makes the indices of an unrolled loop from each other: after `x + row * n`, `x + (row + 8) * n` becomes that plus
//! `8 * n`.
//!
//! A product of 32 bits takes an Intel GPU four instructions for a warp, and a sum one. Its compiler does this in
//! loops, but the small ones are unrolled before it sees them. It would undo a sum of the products alone.

use std::collections::{HashMap, HashSet};

use rspirv::{
    dr::Instruction,
    spirv::{Op, Word},
};

use super::{
    definitions::Definitions,
    editor::{Editor, ids},
};

/// The `x`, `row` and `n` of an index.
type Terms = [Word; 3];

/// Each way to read a value as `x + (row + constant) * n`, where `n` is no constant.
fn readings(definitions: &Definitions, index: Word) -> Vec<(Terms, u32)> {
    let both_orders = |op, value| definitions.operands(op, value).into_iter().flat_map(|[a, b]| [(a, b), (b, a)]);
    let mut found = Vec::new();
    for (x, product) in both_orders(Op::IAdd, index) {
        for (factor, n) in both_orders(Op::IMul, product) {
            let (row, constant) = definitions.with_constant(Op::IAdd, factor).unwrap_or((factor, 0));
            found.extend(definitions.constant(n).is_none().then_some(([x, row, n], constant)));
        }
    }
    found
}

pub fn run(editor: &mut Editor) {
    let (definitions, word) = (Definitions::of(&editor.module), editor.int(32));
    let (mut functions, mut changed) = (std::mem::take(&mut editor.module.functions), HashSet::new());
    for block in functions.iter_mut().flat_map(|function| &mut function.blocks) {
        // The last index with these terms, and its constant.
        let mut earlier: HashMap<Terms, (Word, u32)> = HashMap::new();
        for mut instruction in std::mem::take(&mut block.instructions) {
            if let Some(id) = instruction.result_id.filter(|_| instruction.result_type == Some(word)) {
                let readings = readings(&definitions, id);
                let known = readings.iter().find_map(|(terms, constant)| Some((terms, constant, earlier.get(terms)?)));
                if let Some((&[_, _, n], constant, &(index, its_constant))) = known {
                    let operands = ids([n, editor.word(constant.wrapping_sub(its_constant))]);
                    let step = editor.emit(&mut block.instructions, Op::IMul, word, operands);
                    instruction = Instruction::new(Op::IAdd, Some(word), Some(id), ids([index, step]));
                    changed.insert(Some(id));
                }
                earlier.extend(readings.into_iter().map(|(terms, constant)| (terms, (id, constant))));
            }
            block.instructions.push(instruction);
        }
    }
    editor.module.functions = functions;
    // The new sum may wrap where the old one did not.
    editor.module.annotations.retain(|annotation| !changed.contains(&annotation.operands[0].id_ref_any()));
}
