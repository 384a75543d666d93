//! Keeps the functions behind `printf`, `assert` and AMD's `malloc` as calls, in a kernel that has many.
//!
//! Intel's compiler inlines each function that takes a generic pointer, and its time grows faster than a kernel's size.
//! One `assert` in machine code has about 20 such calls. The device library's names mark these functions.

use std::collections::HashMap;

use hipze_code_object::cpu_abi::NO_YIELD_MARK;
use rspirv::{
    dr::{Function, Instruction, Module, Operand},
    spirv::{ExecutionMode, FunctionControl, Op, Word},
};

use super::editor::Editor;

/// How many instructions the further copies of a function may add.
const BUDGET: usize = 2000;
/// A subroutine gets its kernel the narrowest sub-groups, unless that requires a size.
const BUDGET_WITHOUT_WARPS: usize = 20_000;

pub fn run(Editor { module, kernel, .. }: &mut Editor) {
    let requires_size = |mode: &Instruction| mode.operands.contains(&ExecutionMode::SubgroupSize.into());
    let budget = if module.execution_modes.iter().any(requires_size) { BUDGET } else { BUDGET_WITHOUT_WARPS };
    let mut sizes = HashMap::new();
    for id in rare_functions(module) {
        let calls = module.functions.iter().flat_map(callees).filter(|&callee| callee == id).count();
        if inlined_size(module, id, &mut sizes).saturating_mul(calls.saturating_sub(1)) > budget {
            let helpers = module.functions.iter_mut().enumerate().filter(|(index, _)| index != kernel);
            for header in helpers.filter_map(|(_, it)| it.def.as_mut()).filter(|it| it.result_id == Some(id)) {
                header.operands[0] = Operand::FunctionControl(FunctionControl::DONT_INLINE);
            }
        }
    }
}

fn rare_functions(module: &Module) -> Vec<Word> {
    let rare = module.debug_names.iter().filter_map(|name| match &name.operands[..] {
        [Operand::IdRef(id), Operand::LiteralString(name)] => name.contains(NO_YIELD_MARK).then_some(*id),
        _ => None,
    });
    rare.collect()
}

/// The function of each call.
fn callees(function: &Function) -> impl Iterator<Item = Word> {
    let calls = function.all_inst_iter().filter(|it| it.class.opcode == Op::FunctionCall);
    calls.map(|call| call.operands[0].unwrap_id_ref())
}

/// The instructions of a function, with all that it calls inlined. No function calls itself.
fn inlined_size(module: &Module, id: Word, sizes: &mut HashMap<Word, usize>) -> usize {
    if let Some(&size) = sizes.get(&id) {
        return size;
    }
    let Some(function) = module.functions.iter().find(|function| function.def_id() == Some(id)) else { return 0 };
    let own = function.all_inst_iter().count();
    let size = callees(function).fold(own, |size, callee| size.saturating_add(inlined_size(module, callee, sizes)));
    sizes.insert(id, size);
    size
}
