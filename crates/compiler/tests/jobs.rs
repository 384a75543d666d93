//! `hipze-compile` as the runtime and the driver run it.

use hipze_code_object::cpu_abi::GroupShape;
use hipze_compiler_client::{Error, compiler};
use rspirv::{
    binary::Assemble,
    dr::Builder,
    spirv::{AddressingModel, Capability, ExecutionModel, FunctionControl, MemoryModel, Word},
};

/// A module with the kernel `k`, whose body gets the kernel's own ID and the void type.
fn module(body: impl FnOnce(&mut Builder, Word, Word)) -> Vec<u8> {
    let mut builder = Builder::new();
    builder.set_version(1, 4);
    [Capability::Addresses, Capability::Kernel].into_iter().for_each(|capability| builder.capability(capability));
    builder.memory_model(AddressingModel::Physical64, MemoryModel::OpenCL);
    let void = builder.type_void();
    let signature = builder.type_function(void, []);
    let kernel = builder.begin_function(void, None, FunctionControl::NONE, signature).unwrap();
    builder.begin_block(None).unwrap();
    body(&mut builder, kernel, void);
    builder.ret().and_then(|()| builder.end_function()).unwrap();
    builder.entry_point(ExecutionModel::Kernel, kernel, "k", []);
    builder.module().assemble().into_iter().flat_map(u32::to_le_bytes).collect()
}

fn refusal(spirv: &[u8], kernel: &str) -> String {
    match compiler::cpu(spirv, kernel, 32, GroupShape::Any, Default::default()) {
        Err(error @ Error::Compile { .. }) => error.to_string(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn both_devices_take_a_plain_kernel() {
    let spirv = module(|_, _, _| {});
    assert!(
        std::fs::read(compiler::cpu(&spirv, "k", 32, GroupShape::Any, Default::default()).unwrap())
            .unwrap()
            .starts_with(b"\x7fELF")
    );
    assert!(String::from_utf8(compiler::ptx(&spirv, 90, None).unwrap()).unwrap().contains(".entry kernel$k("));
}

#[test]
fn a_refusal_names_its_cause() {
    assert!(refusal(&module(|_, _, _| {}), "other").contains("kernel other: the module has no such kernel"));
    assert!(refusal(b"no SPIR-V at all", "k").contains("invalid SPIR-V"));
    assert!(refusal(&module(|builder, _, _| builder.emit_vertex().unwrap()), "k").contains("OpEmitVertex"));
    let nested = module(|builder, _, _| {
        let word = builder.type_int(32, 0);
        (0..256).fold(word, |inner, _| builder.type_struct([inner]));
    });
    assert!(refusal(&nested, "k").contains("256 levels in a type"));
    let ill_typed = module(|builder, _, _| {
        let (word, float) = (builder.type_int(32, 0), builder.type_float(32, None));
        let operands = [word, float].map(|ty| builder.constant_bit32(ty, 1));
        builder.f_add(float, None, operands[0], operands[1]).unwrap();
    });
    assert!(refusal(&ill_typed, "k").contains("cannot make a float of [i32, float]"));
    let recursive = module(|builder, kernel, void| _ = builder.function_call(void, None, kernel, []).unwrap());
    assert!(refusal(&recursive, "k").contains("recursion"));
}
