//! The CPU back end. A sub-group runs as vector lanes under a mask, and a group as a loop over its sub-groups.

mod access;
mod check;
mod emit;
mod f16;
mod induction;
mod inline;
mod link;
mod mask_barriers;
mod partition;
mod pauses;
mod private;
mod records;
mod scalar_forms;
mod schedule;
mod suspend;
mod variables;
mod walks;
mod widen;
mod words;
mod work_item;

use anyhow::{Context, Result, ensure};
use hipze_code_object::{
    cpu_abi::{Checks, GroupShape, STACK_BYTES},
    symbol::demangle,
};

use crate::{
    back::{maths, whole_accesses},
    divergence::{self, Model},
    dump,
    front::spirv,
    ir::{Machine, Target},
};

/// Cleans up after inlining, and folds what the group's shape makes constant. The front end has done the rest.
const SCALAR_PASSES: &str = "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,\
    loop-mssa(loop-rotate,licm),sroa,instcombine<no-verify-fixpoint>,adce,simplifycfg),globaldce";
const VECTOR_PASSES: &str = "function(mem2reg,instsimplify,simplifycfg),always-inline,globaldce,function(early-cse<memssa>,\
    instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),dse,adce,sink,simplifycfg)";

/// The lanes of a sub-group, and how they lie in the group.
#[derive(Clone, Copy, Debug)]
pub struct Lanes {
    pub width: u32,
    pub shape: GroupShape,
    /// The width of the processor's vectors of integers.
    pub register_bits: u32,
    /// The processor keeps a mask of lanes in a register of its own, and not in a vector.
    pub has_mask_registers: bool,
    /// The processor computes with halves, and does not only convert them.
    pub has_half_arithmetic: bool,
}

/// A shared object that follows [`hipze_code_object::cpu_abi`].
pub fn compile(spirv: &[u8], name: &str, lanes: Lanes, target: Target, checks: Checks) -> Result<Vec<u8>> {
    ensure!([8, 16, 32].contains(&lanes.width), "sub-groups of {} are not supported", lanes.width);
    let machine = Machine::new(target)?;
    let spirv::Program { module, kernels } = spirv::read(&spirv::parse(spirv)?, &machine)?;
    let kernel = kernels.iter().find(|kernel| kernel.name == name).context("the module has no such kernel")?;
    dump::after("read", &module)?;

    module.definitions().into_iter().for_each(scalar_forms::saturate_conversions);
    whole_accesses::mark_stores(&module);
    let marks = checks.accesses.then(|| check::mark(&module));
    maths::link(&module, &machine, None)?;
    let root = work_item::wrap(&module, kernel.function)?;
    inline::run(&module, root)?;
    marks.inspect(|marks| check::classify(&module, root, marks, &demangle(name)));
    let shared_bytes = work_item::lower(&module, root, lanes)?;
    module.run_passes(SCALAR_PASSES, None)?;
    dump::after("work-item", &module)?;

    module.definitions().into_iter().for_each(|function| scalar_forms::run(&module, function));
    let mut to_widen = module.definitions();
    to_widen.retain(|function| !function.has_string_attribute(inline::SCALAR));
    to_widen.iter().copied().for_each(words::run);
    to_widen.iter().try_for_each(|&function| private::run(&module, function, lanes.width))?;
    divergence::normalize(&module)?;
    for &function in &to_widen {
        walks::outline(&module, function, lanes.width, Model::vector(function == root));
    }
    suspend::mark(root);
    for &function in &to_widen {
        records::join(&induction::split(function, lanes.width, Model::vector(function == root)), module.layout());
    }
    dump::after("normal-form", &module)?;

    let sub_group = widen::run(&module, root, lanes)?;
    dump::after("widen", &module)?;
    partition::run(&module, name)?;
    dump::after("partition", &module)?;
    check::define(&module);
    schedule::export(&module, &sub_group, name, lanes, shared_bytes, checks.barriers);
    module.verify()?;
    module.run_passes(VECTOR_PASSES, Some(&machine))?;
    if !lanes.has_half_arithmetic {
        f16::run(&module);
    }
    if lanes.has_mask_registers {
        mask_barriers::add(&module);
    }
    dump::after("optimise", &module)?;
    for function in module.definitions() {
        function.add_string_attribute("warn-stack-size", &(STACK_BYTES / 2).to_string());
    }
    link::shared_object(&emit::objects(&module, &machine, target)?)
}
