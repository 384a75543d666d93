//! The PTX back end, on LLVM's NVPTX target.
//!
//! Each entry point keeps its parameters, except that a work-group pointer becomes a 32-bit offset into
//! dynamic shared memory. [`ptx_abi`] has the rest.

mod alignment;
mod atomics;
mod byte_dots;
mod conversions;
mod divisions;
mod flushing;
mod hoisting;
mod long_grid;
mod masks;
mod narrow_accesses;
mod negation;
mod pair_atomics;
mod primitives;
mod shared;
mod tables;
mod tiles;
mod unrolling;
mod unset_registers;
mod wrapping_loops;
mod yields;

use anyhow::{Result, ensure};
use hipze_code_object::ptx_abi;

use crate::{
    back::{arguments, maths, whole_accesses},
    dump,
    front::spirv::{self, Kernel},
    ir::{AttributeSite, Builder, DeviceSpace, Machine, Module, Output, Target, Type, Value, set_options},
};

const PTX_KERNEL_CONVENTION: u32 = 71;
/// Lanes of a warp have their own program counters from here on, which the masks rely on.
const OLDEST_SM: u32 = 70;
/// Gives shared and local addresses 32 bits. NVIDIA's assembler would narrow them itself, but then takes one scale for all
/// addresses `base + (i * a) * scale` with the same `i`.
const SHORT_POINTERS: &str = "-nvptx-short-ptr";

pub fn compile(spirv: &[u8], sm: u32, long_axis: Option<usize>) -> Result<Vec<u8>> {
    ensure!(sm >= OLDEST_SM, "the GPU must have compute capability 7.0 or later");
    // NVIDIA's driver compiles PTX for any later GPU, and the oldest version that serves suits the most drivers.
    let (sm, isa) = match sm {
        ..80 => (70, 63),
        80..90 => (80, 70),
        _ => (90, 78),
    };
    set_options(&[unrolling::OPTIONS, &[SHORT_POINTERS, alignment::KEEP_VECTOR_LOADS]].concat());
    let machine = Machine::new(Target::Ptx { sm, isa })?;
    let spirv::Program { module, kernels } = spirv::read(&spirv::parse(spirv)?, &machine)?;
    dump::after("read", &module)?;
    whole_accesses::mark_stores(&module);
    maths::link(&module, &machine, Some(maths::FOR_PTX))?;
    let dynamic_shared = module.add_global("dynamic_shared", Type::i8().array(0), DeviceSpace::SHARED).set_align(256);
    let moved_bytes = shared::move_if_too_large(&module, &kernels, dynamic_shared);
    for kernel in &kernels {
        wrap(&module, kernel, Builder::nowhere().offset(dynamic_shared, Value::i64(moved_bytes)))?;
    }
    if let Some(axis) = long_axis {
        long_grid::restore_coordinates(&module, axis);
    }
    primitives::lower_indices(&module);
    byte_dots::use_instruction(&module);
    pair_atomics::use_instruction(&module, sm);
    tiles::use_tensor_cores(&module, &machine, sm)?;
    dump::after("tiles", &module)?;
    masks::inline_users(&module);
    unrolling::keep_rare_functions_small(&module);
    module.run_passes("default<O3>", Some(&machine))?;
    unrolling::run(&module, &machine)?;
    dump::after("optimise", &module)?;
    tables::move_to_global_memory(&module);
    conversions::lower(&module);
    flushing::use_instructions(&module);
    module.run_passes("function(dce),globaldce", None)?;
    yields::add(&module);
    primitives::lower_sub_group_operations(&module)?;
    alignment::test_at_run_time(&module);
    atomics::keep_ordering_and_scope(&module);
    divisions::keep_narrow(&module);
    wrapping_loops::keep_rolled(&module);
    unset_registers::set_to_zero(&module);
    dump::after("masks", &module)?;
    module.verify()?;
    let ptx = String::from_utf8(machine.emit(&module, Output::Assembly)?)?;
    Ok(ptx_abi::with_moved_bytes(&narrow_accesses::separate(&negation::widen(&ptx)), moved_bytes).into_bytes())
}

fn wrap(module: &Module, kernel: &Kernel, dynamic_shared: Value) -> Result<()> {
    ensure!(kernel.sub_group_size.is_none_or(|size| size == primitives::WARP_SIZE), "the sub-group size must be 32");
    let (inner, shared) = (kernel.function, Type::pointer(DeviceSpace::SHARED));
    let types: Vec<_> =
        inner.value_type().parameters().into_iter().map(|ty| if ty == shared { Type::i32() } else { ty }).collect();
    let entry = module
        .add_function(&ptx_abi::entry_name(kernel.name.as_bytes()), Type::function(Type::void(), &types, false))
        .set_convention(PTX_KERNEL_CONVENTION);
    if let Some(limit) = kernel.max_work_items {
        entry.add_string_attribute("nvvm.maxntid", &limit.min(1024).to_string());
    }
    let builder = Builder::at_end(entry.with_attributes(&["nounwind", "convergent"]).append_block(""));
    let first_shared = inner.parameters().iter().position(|parameter| parameter.ty() == shared);
    let pass = |(index, parameter): (usize, Value)| {
        if Some(index) == first_shared {
            // Its offset is 0, and a known address lets neighbouring accesses be joined.
            return dynamic_shared;
        } else if inner.parameter(index).ty() == shared {
            return builder.offset(dynamic_shared, builder.zext(parameter, Type::i64()));
        }
        entry.copy_attributes(AttributeSite::Parameter(index), inner, AttributeSite::Parameter(index));
        arguments::read_in_place(inner, index, u64::MAX);
        parameter
    };
    let passed: Vec<_> = entry.parameters().into_iter().enumerate().map(pass).collect();
    builder.call(inner.with_attributes(&["alwaysinline"]), &passed);
    builder.ret(None);
    Ok(())
}
