//! The runtime's structures and constants agree with the headers, in C and in C++.

use std::fmt::Write;
use std::process::Command;

use hipze_runtime::abi::{FLAGS, LAYOUTS, hipDeviceProp_tR0000, hipDeviceProp_tR0600};

#[test]
fn the_headers_give_the_same_layouts_and_values() {
    let mut source = String::from("#include <assert.h>\n#include <hip/hip_interop.h>\n");
    let mut expect = |expression: String, value: &dyn std::fmt::Display| {
        writeln!(source, "static_assert({expression} == {value}, \"{expression}\");").unwrap();
    };
    // Only programs built for HIP 5 have the old properties. `hip_tests/runtime/amd_host.sh` checks those.
    for (name, size, fields) in LAYOUTS.iter().filter(|layout| layout.0 != "hipDeviceProp_tR0000") {
        expect(format!("sizeof({name})"), size);
        for (field, offset) in *fields {
            expect(format!("offsetof({name}, {})", field.trim_start_matches("r#")), offset);
        }
    }
    let constants = include_str!("../src/abi/constants.rs").lines().filter_map(|line| line.strip_prefix("pub const "));
    for (name, value) in constants.map(|line| line.split_once(": u32 = ").unwrap()) {
        expect(name.into(), &value.trim_end_matches(';'));
    }
    for (name, value) in FLAGS {
        expect(name.to_string(), value);
    }

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("abi.c");
    std::fs::write(&path, source).unwrap();
    for (compiler, language) in [("cc", "c"), ("c++", "c++"), ("clang-22", "c"), ("clang-22", "c++")] {
        let mut command = Command::new(compiler);
        command.args(["-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-x", language]);
        let output = command.arg(concat!("-I", env!("CARGO_MANIFEST_DIR"), "/include")).arg(&path).output().unwrap();
        assert!(output.status.success(), "{compiler} -x {language}:\n{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn device_properties_have_the_sizes_of_amds_libraries() {
    assert_eq!((size_of::<hipDeviceProp_tR0000>(), size_of::<hipDeviceProp_tR0600>()), (792, 1472));
}
