//! Makes the IR that our passes take from clang's unoptimised IR for an AMD GPU.
//!
//! Clang's front end targets `amdgcn`, so that source sees the macros, types and built-ins of AMD's compiler. What is
//! particular to that target is replaced here, apart from inline assembly and the rarer intrinsics. Those need their
//! constant operands, and so wait for `passes::assembly`, after inlining.

mod renumber;

use anyhow::{Context, Result};
use hipze_code_object::Architecture;

use super::imports;
use crate::{
    ir::{AttributeSite, Builder, KERNEL_CONVENTION, Module, Opcode, SpirSpace, Type, Value},
    passes::{primitives::call_library, walk},
};

pub const TRIPLE: &str = "amdgcn-amd-amdhsa";

/// An intrinsic `llvm.amdgcn.NAME` becomes the plain function `amdgcn.NAME`, since its pointers change their types.
pub const INTRINSIC: &str = "amdgcn.";

/// The attribute with the architecture that the source was compiled as. Each function has it, and so does each call that
/// `passes::assembly` replaces.
const ARCHITECTURE: &str = "hipze.architecture";

/// These intrinsics become plain functions, which are refused if a kernel reaches them.
pub fn is_stack_query(name: &str) -> bool {
    name == "returnaddress" || name.starts_with("frameaddress.")
}

/// What a function or a machine call was compiled as. Those from release 0.1 do not say.
pub fn architecture(value: Value) -> Option<Architecture> {
    Architecture::of(&value.string_attribute(ARCHITECTURE)?)
}

/// Declares an import to be the intrinsic `llvm.amdgcn.NAME` of an architecture, and a function of its operands.
pub fn adopt(import: Value, name: &str, architecture: &str) {
    import.set_name(&format!("{INTRINSIC}{name}"));
    import.add_attribute(AttributeSite::Function, "memory", 0);
    import.calls().into_iter().for_each(|call| _ = call.add_string_attribute(ARCHITECTURE, architecture));
}

pub fn convert(module: Module) -> Result<Module> {
    for function in module.functions() {
        match function.name().strip_prefix("llvm.") {
            Some(name) if name.starts_with(INTRINSIC) => make_plain(function, name),
            Some(name) if is_stack_query(name) => make_plain(function, name),
            // Their pointers are in the default address space by definition.
            Some(name) if name.starts_with("invariant.") => function.calls().into_iter().for_each(Value::erase),
            _ => {}
        }
    }
    module.functions().into_iter().for_each(prepare_function);
    let text = renumber::run(&module.to_string())?;
    drop(module);
    let module = Module::parse(text.as_bytes()).context("its address spaces cannot be converted")?;
    for kernel in module.definitions().into_iter().filter(|function| function.convention() == KERNEL_CONVENTION) {
        pass_aggregates_by_value(&module, kernel);
    }
    read_launch_sizes(&module);
    imports::resolve(&module)?;
    Ok(module)
}

fn make_plain(intrinsic: Value, name: &str) {
    intrinsic.set_name(name);
    for index in 0..intrinsic.parameters().len() {
        intrinsic.remove_attribute(AttributeSite::Parameter(index), "immarg");
    }
}

/// Whether this is inline assembly or the call of an AMD intrinsic.
pub fn is_machine_call(instruction: Value) -> bool {
    let is_machine = |callee: Value| callee.assembly_text().is_some() || callee.name().starts_with(INTRINSIC);
    instruction.is(Opcode::LLVMCall) && is_machine(instruction.callee())
}

fn prepare_function(function: Value) {
    let is_wave64 = function.string_attribute("target-features").is_some_and(|it| it.contains("+wavefrontsize64"));
    let processor = function.string_attribute("target-cpu").and_then(|name| Architecture::of(&name));
    let name =
        processor.map(|it| Architecture { warp_size: if is_wave64 { 64 } else { it.warp_size }, ..it }.to_string());
    let name = name.unwrap_or_default();
    // LLVM would not inline the device library into a function for another processor.
    function.remove_string_attribute("target-cpu").remove_string_attribute("target-features");
    if !function.is_declaration() {
        function.add_string_attribute(ARCHITECTURE, &name);
    }
    for call in function.instructions().into_iter().filter(|instruction| instruction.is(Opcode::LLVMCall)) {
        if is_machine_call(call) {
            call.add_string_attribute(ARCHITECTURE, &name);
        } else if !call.callee().is_global() {
            let callee = Builder::before(call).address_space_cast(call.callee(), renumber::future_function_pointer());
            call.set_operand(call.operand_count() - 1, callee);
        }
    }
}

/// AMD's kernels find an aggregate in constant memory, and start by copying or loading it. Ours have it `byval`.
fn pass_aggregates_by_value(module: &Module, old: Value) {
    use AttributeSite::{Function, Parameter};
    let aggregate = |index| old.attribute_type(Parameter(index), "byref");
    let mut types = old.value_type().parameters();
    if (0..types.len()).all(|index| aggregate(index).is_none()) {
        return;
    }
    for (_, ty) in types.iter_mut().enumerate().filter(|(index, _)| aggregate(*index).is_some()) {
        *ty = Type::pointer(SpirSpace::PRIVATE);
    }
    let name = old.name();
    old.set_name("");
    let new = module.add_function(&name, Type::function(Type::void(), &types, false));
    new.set_convention(KERNEL_CONVENTION).set_linkage(old.linkage()).copy_attributes(Function, old, Function);
    new.take_body(old);
    new.take_lines(old);
    for (index, parameter) in old.parameters().into_iter().enumerate() {
        let site = Parameter(index);
        new.copy_attributes(site, old, site);
        let Some(ty) = aggregate(index) else {
            parameter.replace_uses(new.parameter(index));
            continue;
        };
        new.remove_attribute(site, "byref").add_type_attribute(site, "byval", ty);
        let align = old.attribute_number(site, "align").unwrap_or(1) as u32;
        let is_copy = |user: &Value| walk::intrinsic(*user).as_deref() == Some("llvm.memcpy");
        for copy in parameter.users().into_iter().filter(is_copy) {
            Builder::before(copy).memcpy(copy.operand(0), new.parameter(index), copy.operand(2), align);
            copy.erase();
        }
        walk::redirect_loads(parameter, new.parameter(index));
    }
    old.replace(new);
}

/// For the built-ins that give sizes, clang loads from the dispatch packet or from the implicit arguments.
fn read_launch_sizes(module: &Module) {
    // The intrinsic, the offset of the size along x, the bytes of each size, and the function that gives it.
    const SIZES: [(&str, i64, i64, &str); 4] = [
        ("dispatch.ptr", 4, 2, "__ockl_get_local_size"),
        ("dispatch.ptr", 12, 4, "__ockl_get_global_size"),
        ("implicitarg.ptr", 0, 4, "__ockl_get_num_groups"),
        ("implicitarg.ptr", 12, 2, "__ockl_get_local_size"),
    ];
    for (intrinsic, start, bytes, function) in SIZES {
        let fields = module.calls_of(&format!("{INTRINSIC}{intrinsic}")).into_iter().flat_map(Value::users);
        for field in fields.filter(|user| user.is(Opcode::LLVMGetElementPtr)) {
            let (offset, indices) = module.layout().gep_terms(field);
            let Some(axis) = (0..3).find(|axis| offset == start + axis * bytes && indices.is_empty()) else { continue };
            let is_size = |load: &Value| load.is(Opcode::LLVMLoad) && load.ty() == Type::int(8 * bytes as u32);
            for load in field.users().into_iter().filter(is_size) {
                let builder = Builder::before(load);
                let size = call_library(&builder, function, Type::i64(), &[Value::i32(axis as u32)]);
                load.replace(builder.trunc(size, load.ty()));
            }
        }
    }
}
