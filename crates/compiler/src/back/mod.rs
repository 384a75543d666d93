//! Back ends, which take LLVM IR.

mod arguments;
pub mod cpu;
mod maths;
pub mod ptx;
pub mod spirv;
mod whole_accesses;

use hipze_code_object::cpu_abi::NO_YIELD_MARK;

use crate::ir::{AttributeSite, Value};

/// Whether a function's speed matters less than the time to compile it: the writer of `printf`'s and `assert`'s records, and
/// maths for unusual arguments.
fn is_rare(function: Value) -> bool {
    function.name().contains(NO_YIELD_MARK) || function.has_attribute(AttributeSite::Function, "cold")
}
