//! The comparisons of the scalar and the vector unit.

use anyhow::Result;

use super::{modifiers, operands::Operands};
use crate::{
    front::amd::{
        library,
        table::{Comparison, Test},
    },
    ir::{Builder, Type, Value},
};

/// Compares the two sources that start at the operand `first`.
pub fn of_sources(operands: Operands, first: usize, Comparison { test, ty }: Comparison) -> Result<Value> {
    let sources = match test {
        // A test of the class looks at the bits, whatever the mode.
        Test::Class(function) => modifiers::sources(operands.keeping_subnormals(), first, function.sources)?,
        _ => modifiers::sources(operands, first, &[ty, ty])?,
    };
    Ok(of_values(operands.builder, test, sources[0], sources[1]))
}

pub fn of_values(builder: &Builder, test: Test, left: Value, right: Value) -> Value {
    match test {
        Test::Integer(predicate) => builder.icmp(predicate, left, right),
        Test::Real(predicate) => builder.fcmp(predicate, left, right),
        Test::Always(holds) => Value::bool(holds),
        Test::Class(function) => library::call(builder, function.name, Type::bool(), &[left, right]),
    }
}
