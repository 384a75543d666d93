//! Cuts one kernel out of a device-independent module, so that a driver compiles only what a program launches.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use hipze_code_object::{
    convention::{EXTRA_STACK_SPEC_ID, PARTIAL_WARP_SPEC_ID, ROWS_SPEC_ID},
    module::pieces,
    variant::Variant,
};
use rspirv::{
    binary::Assemble,
    dr::{Instruction, Module, Operand},
    spirv::{Capability, Decoration, Op, Word},
};

use crate::front::spirv;

/// The module with only this kernel and what it reaches.
pub fn kernel(spirv: &[u8], name: &str, variant: Variant) -> Result<Vec<u32>> {
    let mut module = spirv::parse(&without_other_functions(spirv, name))?;
    module
        .entry_points
        .retain(|entry| matches!(entry.operands.get(2), Some(Operand::LiteralString(found)) if found == name));
    let entry = module.entry_points.first().context("the module has no such kernel")?;
    let live = reachable(&module, entry.operands[1].unwrap_id_ref());
    let defines_live = |instruction: &Instruction| instruction.result_id.is_some_and(|id| live.contains(&id));
    let describes_live = |instruction: &Instruction| ids(instruction).next().is_some_and(|id| live.contains(&id));

    module.functions.retain(|function| function.def.as_ref().is_some_and(defines_live));
    module
        .types_global_values
        .retain(|value| if value.result_id.is_some() { defines_live(value) } else { describes_live(value) });
    module.debug_string_source.retain(defines_live);
    module.ext_inst_imports.retain(defines_live);
    module.execution_modes.retain(describes_live);
    module.debug_names.retain(describes_live);
    module.annotations.retain(describes_live);
    module.entry_points[0].operands.retain(|operand| operand.id_ref_any().is_none_or(|id| live.contains(&id)));
    specialise(&mut module, ROWS_SPEC_ID, variant.rows.constant());
    specialise(&mut module, EXTRA_STACK_SPEC_ID, variant.extra_stack_bytes / 4);
    specialise(&mut module, PARTIAL_WARP_SPEC_ID, variant.has_partial_warp.into());
    fold_sums(&mut module);
    drop_unused_capabilities(&mut module);
    renumber(&mut module);
    Ok(module.assemble())
}

/// Drops the functions that the kernel does not call. Parsing those of a large module would take most of the time.
fn without_other_functions(spirv: &[u8], name: &str) -> Vec<u8> {
    let word = |bytes: &[u8], index: usize| bytes.as_chunks().0.get(index).copied().map(Word::from_le_bytes);
    let has_name =
        |entry: &[u8]| entry.get(12..).and_then(|text| text.split(|&byte| byte == 0).next()) == Some(name.as_bytes());
    let (mut function, mut work, mut callees) = (None, Vec::new(), HashMap::<_, Vec<_>>::new());
    let owned_pieces: Vec<_> = pieces(spirv)
        .map(|(op, bytes)| {
            match op {
                Some(Op::EntryPoint) if has_name(bytes) => work.push(word(bytes, 2)),
                Some(Op::Function) => function = word(bytes, 2),
                Some(Op::FunctionCall) => callees.entry(function).or_default().push(word(bytes, 3)),
                _ => {}
            }
            (function, bytes)
        })
        .collect();
    // What precedes the first function has no owner.
    let mut live = HashSet::from([None]);
    while let Some(function) = work.pop() {
        live.insert(function);
        work.extend(callees.remove(&function).unwrap_or_default());
    }
    let runs = owned_pieces.chunk_by(|left, right| left.0 == right.0).filter(|run| live.contains(&run[0].0));
    runs.flatten().map(|(_, bytes)| *bytes).collect::<Vec<_>>().concat()
}

fn ids(instruction: &Instruction) -> impl Iterator<Item = Word> + '_ {
    instruction.operands.iter().filter_map(Operand::id_ref_any).chain(instruction.result_type)
}

fn reachable(module: &Module, root: Word) -> HashSet<Word> {
    let globals: HashMap<_, _> =
        module.types_global_values.iter().filter_map(|value| Some((value.result_id?, value))).collect();
    let functions: HashMap<_, _> =
        module.functions.iter().filter_map(|function| Some((function.def_id()?, function))).collect();
    let (mut live, mut work) = (HashSet::new(), vec![root]);
    while let Some(id) = work.pop() {
        if live.insert(id) {
            let body = functions.get(&id).into_iter().flat_map(|function| function.all_inst_iter());
            work.extend(
                body.chain(globals.get(&id).copied())
                    .flat_map(|instruction| ids(instruction).chain(instruction.result_id)),
            );
        }
    }
    live
}

/// Turns a specialisation constant into a plain one, which every driver folds.
fn specialise(module: &mut Module, spec_id: u32, value: u32) {
    let spec_id = [Operand::Decoration(Decoration::SpecId), Operand::LiteralBit32(spec_id)];
    let Some(position) = module.annotations.iter().position(|annotation| annotation.operands[1..] == spec_id) else {
        return;
    };
    let id = module.annotations.remove(position).operands[0].id_ref_any();
    for constant in module.types_global_values.iter_mut().filter(|constant| constant.result_id == id) {
        *constant = Instruction::new(Op::Constant, constant.result_type, id, vec![Operand::LiteralBit32(value)]);
    }
}

/// Turns the length of each stack into a plain constant too.
fn fold_sums(module: &mut Module) {
    let mut known = HashMap::new();
    for constant in &mut module.types_global_values {
        match (constant.class.opcode, &constant.operands[..]) {
            (Op::Constant, &[Operand::LiteralBit32(value)]) => _ = known.insert(constant.result_id, value),
            (Op::SpecConstantOp, [Operand::LiteralSpecConstantOpInteger(Op::IAdd), left, right])
                if let (Some(left), Some(right)) = (known.get(&left.id_ref_any()), known.get(&right.id_ref_any())) =>
            {
                let sum = vec![Operand::LiteralBit32(left.wrapping_add(*right))];
                *constant = Instruction::new(Op::Constant, constant.result_type, constant.result_id, sum);
            }
            _ => {}
        }
    }
}

/// A device may lack these, and must not refuse a kernel for what another one in its module needs.
fn drop_unused_capabilities(module: &mut Module) {
    let has_float = |bits| {
        let mut types = module.types_global_values.iter().filter(|ty| ty.class.opcode == Op::TypeFloat);
        types.find(|ty| ty.operands[0] == Operand::LiteralBit32(bits)).and_then(|ty| ty.result_id)
    };
    let uses = |opcodes: &[Op], ty: Option<Word>| {
        module
            .all_inst_iter()
            .any(|instruction| opcodes.contains(&instruction.class.opcode) && instruction.result_type == ty)
    };
    let (add, extreme) = (&[Op::AtomicFAddEXT][..], &[Op::AtomicFMinEXT, Op::AtomicFMaxEXT][..]);
    let needs = [
        (Capability::Float64, has_float(64).is_some()),
        (Capability::Float16, has_float(16).is_some()),
        (Capability::AtomicFloat16AddEXT, uses(add, has_float(16))),
        (Capability::AtomicFloat32AddEXT, uses(add, has_float(32))),
        (Capability::AtomicFloat64AddEXT, uses(add, has_float(64))),
        (Capability::AtomicFloat16MinMaxEXT, uses(extreme, has_float(16))),
        (Capability::AtomicFloat32MinMaxEXT, uses(extreme, has_float(32))),
        (Capability::AtomicFloat64MinMaxEXT, uses(extreme, has_float(64))),
        (
            Capability::ShaderClockKHR,
            module.all_inst_iter().any(|instruction| instruction.class.opcode == Op::ReadClockKHR),
        ),
    ];
    let unused: Vec<_> =
        needs.iter().filter(|(_, needed)| !needed).map(|(capability, _)| Operand::Capability(*capability)).collect();
    module.capabilities.retain(|capability| !unused.contains(&capability.operands[0]));
    let extensions = [
        ("SPV_EXT_shader_atomic_float16_add", &needs[2..3]),
        ("SPV_EXT_shader_atomic_float_add", &needs[2..5]),
        ("SPV_EXT_shader_atomic_float_min_max", &needs[5..8]),
        ("SPV_KHR_shader_clock", &needs[8..]),
    ];
    for (name, _) in extensions.iter().filter(|(_, users)| users.iter().all(|(_, needed)| !needed)) {
        module.extensions.retain(|extension| extension.operands[0].unwrap_literal_string() != *name);
    }
}

/// Makes the result independent of the module's other kernels, so that the driver's cache outlives edits to those.
fn renumber(module: &mut Module) {
    let mut numbers = HashMap::new();
    for instruction in module.all_inst_iter_mut() {
        let operands = instruction.operands.iter_mut().filter_map(Operand::id_ref_any_mut);
        for id in instruction.result_id.iter_mut().chain(&mut instruction.result_type).chain(operands) {
            let next = numbers.len() as Word + 1;
            *id = *numbers.entry(*id).or_insert(next);
        }
    }
    if let Some(header) = &mut module.header {
        header.bound = numbers.len() as Word + 1;
    }
}
