//! Closes the module: finds its kernels and the variables that the host may name, and makes the rest internal.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use hipze_code_object::{
    convention::MAX_BLOCK_THREADS,
    manifest::{Argument, Kernel, Manifest},
};

use super::{Unit, is_kernel, source_name, walk};
use crate::{
    front::amdgcn,
    ir::{
        AttributeSite::*, Builder, FUNCTION_CONVENTION, KERNEL_CONVENTION, Layout, Linkage, Opcode, SpirSpace, Type,
        Value,
    },
};

/// Clang's layout for the target, but without 8 and 16 bits as native widths, which they are on no GPU.
pub const DATA_LAYOUT: &str =
    "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n32:64-G1";

/// The alignment of the argument block.
const BLOCK_ALIGN: u32 = 8;

pub fn run(unit: &mut Unit) -> Result<()> {
    let module = &unit.module;
    module.set_target("spirv64-unknown-unknown", DATA_LAYOUT);
    let layout = module.layout();
    for (alias, target) in module.aliases() {
        alias.replace_uses(target);
        alias.make_internal();
    }
    let annotations = take_list(unit, "llvm.global.annotations");
    let used = ["llvm.used", "llvm.compiler.used"].into_iter().flat_map(|name| take_list(unit, name));
    let used: HashSet<_> = used.map(walk::base).collect();
    add_initializer(unit);
    if let Some(setting) = unit.module.global("__hipze_stack_bytes") {
        unit.stack_bytes = setting.initializer().and_then(Value::as_u64);
        setting.erase();
    }

    for variable in unit.module.globals().into_iter().filter(|variable| !variable.is_declaration()) {
        let is_named = variable.is_externally_initialized() || used.contains(&variable);
        let is_visible = is_named && !variable.name().starts_with("__hip_cuid_");
        let linkage = if is_visible { Linkage::LLVMExternalLinkage } else { Linkage::LLVMInternalLinkage };
        variable.leave_comdat().set_linkage(linkage);
    }
    unify_conventions(unit);
    for function in unit.module.definitions() {
        if function.has_attribute(Function, "optnone") {
            function.remove_attribute(Function, "optnone").remove_attribute(Function, "noinline");
            unit.optimise &= !is_kernel(function);
        }
        // There is no C library to call, so LLVM must not think of one.
        function.leave_comdat().add_string_attribute("no-builtins", "");
        if is_kernel(function) {
            function.set_linkage(Linkage::LLVMExternalLinkage);
            let mut kernel = describe(function, layout)?;
            let bound = |kind: &[u8]| annotations.iter().find_map(|&note| launch_bound(note, kind, function));
            // Objects of release 0.1 have the last in place of the attribute.
            kernel.max_block_threads = bound(b"hipze.launch_bounds\0")
                .or(group_size_bound(function))
                .or_else(|| bound(b"hipze.default_bounds\0"));
            note_architecture(&mut unit.manifest, function);
            unit.manifest.kernels.push(kernel);
            cast_pointer_parameters(function);
        } else {
            function.make_internal();
        }
        copy_by_value_parameters(function, layout);
    }
    unit.warp_size = unit.manifest.architecture.map_or(unit.warp_size, |architecture| architecture.warp_size);
    Ok(())
}

/// The source has two calling conventions besides the kernels', and a call that differs from its callee is undefined.
fn unify_conventions(unit: &Unit) {
    let is_plain = |function: Value| !is_kernel(function) && function.intrinsic_name().is_none();
    let functions = unit.module.functions().into_iter().filter(|&function| is_plain(function));
    let calls = unit.instructions().into_iter().filter(|call| call.is(Opcode::LLVMCall));
    for value in functions.chain(calls.filter(|call| call.called_function().is_none_or(is_plain))) {
        value.set_convention(FUNCTION_CONVENTION);
    }
}

/// Removes one of LLVM's special arrays, and gives its members.
fn take_list(unit: &Unit, name: &str) -> Vec<Value> {
    let Some(list) = unit.module.global(name) else { return Vec::new() };
    let members = list.initializer().map_or_else(Vec::new, Value::operands);
    list.erase();
    members
}

/// Makes a kernel of the constructors that `-fgpu-allow-device-init` permits.
fn add_initializer(unit: &mut Unit) {
    let mut constructors = take_list(unit, "llvm.global_ctors");
    take_list(unit, "llvm.global_dtors");
    if constructors.is_empty() {
        return;
    }
    constructors.sort_by_key(|entry| entry.operand(0).as_u64());
    let kernel = unit.module.add_function("__hipze_initialize", Type::function(Type::void(), &[], false));
    let builder = Builder::at_end(kernel.set_convention(KERNEL_CONVENTION).append_block(""));
    for constructor in constructors.into_iter().map(|entry| walk::base(entry.operand(1))) {
        builder.call(constructor, &[]);
    }
    builder.ret(None);
    unit.manifest.segment.initializers.push(kernel.name());
}

/// An annotation holds what it is on, its text, a file, a line and its arguments.
fn launch_bound(annotation: Value, kind: &[u8], kernel: Value) -> Option<u32> {
    let contents = |index| walk::base(annotation.operand(index)).initializer();
    if walk::base(annotation.operand(0)) != kernel || contents(1)?.as_bytes()? != kind {
        return None;
    }
    contents(4)?.const_member(0)?.as_u64()?.try_into().ok().filter(|&threads| threads > 0)
}

/// Clang gives each kernel the smallest and the largest size of its blocks.
fn group_size_bound(kernel: Value) -> Option<u32> {
    let threads = kernel.string_attribute("amdgpu-flat-work-group-size")?.split_once(',')?.1.parse().ok();
    threads.filter(|&threads| threads < MAX_BLOCK_THREADS)
}

fn note_architecture(manifest: &mut Manifest, kernel: Value) {
    let Some(own) = amdgcn::architecture(kernel) else { return };
    let first = *manifest.architecture.get_or_insert(own);
    if !first.fits(own) {
        eprintln!("warning: {} was compiled as {own}, and other kernels as {first}", source_name(kernel));
    }
}

fn describe(function: Value, layout: Layout) -> Result<Kernel> {
    let (mut arguments, mut end) = (Vec::new(), 0u64);
    for (index, parameter) in function.parameters().into_iter().enumerate() {
        let pointee = function.attribute_type(Parameter(index), "byval");
        let ty = pointee.unwrap_or(parameter.ty());
        let stated = pointee.and(function.attribute_number(Parameter(index), "align"));
        // The data layout has no entry for 128 bits, which C aligns to 16.
        let natural = if ty == Type::int(128) { 16 } else { layout.align(ty).into() };
        let offset = end.next_multiple_of(stated.unwrap_or(natural));
        end = offset + layout.size(ty);
        ensure!(end < 1 << 30, "the arguments of {} take more than 1 GiB", source_name(function));
        arguments
            .push(Argument { offset: offset as u32, size: (end - offset).try_into().context("an argument's size")? });
    }
    Ok(Kernel { name: function.name(), arguments, ..Kernel::default() })
}

/// Clang makes a kernel's global pointer generic by storing it as the one and loading it as the other, which would
/// leave integer conversions that hide where it came from.
fn cast_pointer_parameters(kernel: Value) {
    for parameter in
        kernel.parameters().into_iter().filter(|parameter| parameter.ty() == Type::pointer(SpirSpace::GLOBAL))
    {
        for store in parameter.users().into_iter().filter(|user| user.is(Opcode::LLVMStore)) {
            let slot = walk::base(store.operand(1));
            let generic = Type::pointer(SpirSpace::GENERIC);
            if store.operand(0) == parameter && slot.is(Opcode::LLVMAlloca) {
                store.set_operand(0, Builder::before(store).address_space_cast(parameter, generic));
            }
        }
    }
}

/// Has each function copy its `byval` parameters itself, so that these are never written and calls need not copy.
/// The optimiser removes most of the copies.
pub fn copy_by_value_parameters(function: Value, layout: Layout) {
    for (index, parameter) in function.parameters().into_iter().enumerate() {
        let site = Parameter(index);
        let Some(ty) = function.attribute_type(site, "byval") else { continue };
        let align = function.attribute_number(site, "align").map_or(layout.align(ty), |align| align as u32);
        let builder = Builder::at_start(function.entry());
        let copy = builder.alloca(ty).set_align(align);
        parameter.replace_uses(copy);
        let source_align = if is_kernel(function) { align.min(BLOCK_ALIGN) } else { align };
        let memcpy = builder.memcpy(copy, parameter, Value::i64(layout.size(ty)), align);
        memcpy.add_attribute(Parameter(1), "align", source_align.into());
        function.add_attribute(site, "align", source_align.into());
        if is_kernel(function) {
            function.add_attribute(site, "noalias", 0).add_attribute(site, "readonly", 0);
        } else {
            function.remove_attribute(site, "byval");
        }
    }
    for call in function.instructions().into_iter().filter(|instruction| instruction.is(Opcode::LLVMCall)) {
        for site in (0..call.arguments().len()).map(Parameter).filter(|&site| call.has_attribute(site, "byval")) {
            call.remove_attribute(site, "byval").clear_tail_call();
        }
    }
}
