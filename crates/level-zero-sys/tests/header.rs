//! Holds the declarations against the system's headers, as far as those go.
//! `LEVEL_ZERO_INCLUDE` names another directory with `ze_api.h` and `ze_ddi.h`.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;

use level_zero_sys::*;

/// A Rust type in C++'s spelling.
fn cpp_type(rust: &str) -> String {
    let rust = rust.replace("* ", "*");
    if let Some(target) = rust.strip_prefix("*mut ") {
        return format!("{}*", cpp_type(target));
    }
    if let Some(target) = rust.strip_prefix("*const ") {
        return format!("{} const*", cpp_type(target));
    }
    rust
}

macro_rules! signatures {
    ($([$table:ident $slot:literal since $minor:literal] $name:ident($($parameter:ident: $type:ty),*);)*) => {
        &[$(&[$(stringify!($type)),*]),*]
    };
}
const SIGNATURES: &[&[&str]] = for_each_function!(signatures);

#[test]
fn declarations_match_the_header() {
    let include = PathBuf::from(std::env::var_os("LEVEL_ZERO_INCLUDE").unwrap_or("/usr/include/level_zero".into()));
    let header = std::fs::read_to_string(include.join("ze_api.h")).expect("ze_api.h, from the package libze-dev");
    let known: HashSet<&str> = header.split(|c: char| !c.is_alphanumeric() && c != '_').collect();

    let mut source = String::from(
        "#include <ze_ddi.h>\n#include <string_view>\n#include <type_traits>\n\
         using u8 = uint8_t; using u32 = uint32_t; using u64 = uint64_t; using usize = size_t;\n\
         using c_void = void; using c_char = char;\n\
         template <class T> T* table_of(ze_result_t (*)(ze_api_version_t, T*));\n",
    );
    let mut checks = 0;
    let mut check = |condition: String| {
        checks += 1;
        writeln!(source, "static_assert({condition});").unwrap();
    };
    for (name, value) in CONSTANTS.iter().chain(FLAGS).filter(|(name, _)| known.contains(name)) {
        check(format!("{name} == {value}"));
    }
    for (name, value) in EXTENSION_NAMES.iter().filter(|(name, _)| known.contains(name)) {
        check(format!("std::string_view({name}) == {value:?}"));
    }
    for Layout { name, size, fields } in LAYOUTS.iter().filter(|layout| known.contains(layout.name)) {
        check(format!("sizeof({name}) == {size}"));
        for (field, offset, size) in *fields {
            let field = field.trim_start_matches("r#");
            check(format!("offsetof({name}, {field}) == {offset} && sizeof({name}::{field}) == {size}"));
        }
    }
    for ((name, table, slot, _), types) in Api::SLOTS.iter().zip(SIGNATURES).filter(|(f, _)| known.contains(f.0)) {
        let types: Vec<String> = types.iter().map(|rust| cpp_type(rust)).collect();
        check(format!("std::is_same_v<decltype({name}), ze_result_t({})>", types.join(", ")));
        let member = name[2..].trim_start_matches(table.trim_end_matches("Exp"));
        let table = format!("std::remove_pointer_t<decltype(table_of(zeGet{table}ProcAddrTable))>");
        check(format!("offsetof({table}, pfn{member}) == {slot} * sizeof(void*)"));
    }
    assert!(checks > 600, "only {checks} declarations were found in the header");

    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("check.cpp");
    std::fs::write(&path, source).unwrap();
    let output = Command::new("c++").args(["-std=c++17", "-fsyntax-only", "-I"]).arg(include).arg(path).output();
    let output = output.expect("a C++ compiler");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn results_have_names() {
    assert_eq!(result_name(ZE_RESULT_NOT_READY), "ZE_RESULT_NOT_READY");
    assert_eq!(result_name(12345), "an unknown ze_result_t");
}

#[test]
fn a_library_that_is_no_driver_is_refused() {
    // SAFETY: the C library is loaded already.
    let error = unsafe { Api::from_driver("libc.so.6") }.unwrap_err();
    assert!(error.to_string().contains("zeGetGlobalProcAddrTable"), "{error}");
}
