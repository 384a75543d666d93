//! Has the device library serve what AMD's IR imports: the functions of AMD's own library, and common intrinsics.

use anyhow::Result;

use super::{amdgcn, spirv};
use crate::{
    ir::{Builder, FUNCTION_CONVENTION, Module, SpirSpace, Type, Value},
    passes,
};

/// The most that one call adds to a `printf`.
const ARGUMENTS_PER_CALL: u64 = 7;

/// What the library has no function for is left as it is.
pub fn resolve(module: &Module) -> Result<()> {
    begin_messages(module);
    let library = passes::library::open()?;
    for import in module.functions().into_iter().filter(|function| function.is_declaration()) {
        let models = candidates(&import.name()).into_iter().filter_map(|name| library.function(&name));
        if let Some(model) = models.into_iter().find(|model| can_serve(model.value_type(), import.value_type())) {
            redirect(module, import, model);
        }
    }
    Ok(())
}

/// Gives each `printf` and `assert` the memory in which its parts are gathered: a `Message` of the device library. Those
/// of one function share it, since all arguments are computed before the first part.
fn begin_messages(module: &Module) {
    for function in module.definitions() {
        let (mut begins, mut items) = (Vec::new(), 0);
        for call in function.instructions() {
            match call.called_function().map(Value::name).as_deref() {
                Some("__ockl_printf_begin") => begins.push((call, false)),
                Some("__ockl_fprintf_stderr_begin") => begins.push((call, true)),
                Some("__ockl_printf_append_string_n" | "__ockl_fprintf_append_string_n") => items += 1,
                Some("__ockl_printf_append_args" | "__ockl_fprintf_append_args") => {
                    items += call.operand(1).as_u64().unwrap_or(ARGUMENTS_PER_CALL);
                }
                _ => {}
            }
        }
        let mut shared = None;
        for (call, is_error) in begins {
            let builder = Builder::before(call);
            let memory = *shared.get_or_insert_with(|| builder.alloca(Type::i64().array(1 + items)));
            let arguments =
                [builder.address_space_cast(memory, Type::pointer(SpirSpace::GENERIC)), Value::bool(is_error)];
            call.replace(builder.call_named("__hipze_begin_message", Type::i64(), &arguments));
        }
    }
}

/// The names that the library could have for an import.
fn candidates(import: &str) -> Vec<String> {
    let Some(intrinsic) = [spirv::AMD_INTRINSIC, amdgcn::INTRINSIC].iter().find_map(|it| import.strip_prefix(it))
    else {
        return vec![format!("__hipze_import_{import}"), import.into()];
    };
    let is_type = |word: &&str| {
        let size = word.strip_prefix("bf").or_else(|| word.strip_prefix(['i', 'f', 'p', 'v']));
        size.is_some_and(|size| size.starts_with(|c: char| c.is_ascii_digit()))
    };
    let name = intrinsic.split(['_', '.']).take_while(|word| !is_type(word)).collect::<Vec<_>>().join("_");
    vec![format!("__hipze_import_{name}"), format!("__builtin_amdgcn_{name}"), format!("__builtin_amdgcn_{name}f")]
}

/// Whether a function computes the same after no more than a change of address space or of an integer's width.
fn can_serve(model: Type, import: Type) -> bool {
    let is_alike = |a: Type, b: Type| a == b || a.is_pointer() && b.is_pointer() || a.is_int() && b.is_int();
    let takes = |(parameter, given): (Type, Type)| is_alike(parameter, given) && given.bits() <= parameter.bits();
    model.parameters().len() == import.parameters().len()
        && model.parameters().into_iter().zip(import.parameters()).all(takes)
        && is_alike(model.result(), import.result())
}

fn redirect(module: &Module, import: Value, model: Value) {
    let (name, signature) = (model.name(), model.value_type());
    if import.name() == name && import.value_type() == signature {
        return;
    }
    import.set_name("");
    let function = module.function(&name).unwrap_or_else(|| module.add_function(&name, signature));
    function.set_convention(FUNCTION_CONVENTION);
    for call in import.calls() {
        let builder = Builder::before(call);
        let convert = |(value, ty): (Value, Type)| match ty {
            _ if ty.is_pointer() => builder.address_space_cast(value, ty),
            _ if ty.is_int() => builder.resize(value, ty, false),
            _ => value,
        };
        let arguments: Vec<_> = call.arguments().into_iter().zip(signature.parameters()).map(convert).collect();
        call.replace(convert((builder.call(function, &arguments), call.ty())));
    }
    import.replace(function);
}
