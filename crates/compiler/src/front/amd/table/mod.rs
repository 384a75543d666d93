//! The table of instructions. A mnemonic is looked up whole, and nothing later reads its text.
//!
//! A row has the mnemonic as LLVM's disassembler prints it, the generations that have it, and its typed operation.
//! Most vector instructions are one call of a function in `device/amd_instructions.h`. This row is for `v_ldexp_f32`,
//! whose function takes a `float` and an `int`:
//!
//! ```text
//! table.vector("v_ldexp_f32", ALL, F32, &[F32, I32]);
//! ```

mod comparisons;
mod control;
mod memory;
mod operation;
mod scalar;
#[cfg(test)]
mod tests;
mod vector;
mod vector_float;
mod vector_integer;

use std::collections::HashMap;

pub use self::operation::*;
use super::target::{Generations, Target};

const GFX10: Generations = Generations::GFX10_3;
const GFX11: Generations = Generations::GFX11_0.union(Generations::GFX11_5);
const GFX11_5: Generations = Generations::GFX11_5;
const ALL: Generations = Generations::all();

#[derive(Clone, Debug)]
pub struct Row {
    pub mnemonic: String,
    pub generations: Generations,
    pub operation: Operation,
    pub implicit: Option<Implicit>,
}

/// An operand that the text does not show. Decoding puts it after the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Implicit {
    /// The destination's old value.
    Destination,
    Vcc,
    Exec,
}

/// The rows of one target.
pub struct InstructionSet(HashMap<String, Row>);

impl InstructionSet {
    pub fn of(target: &Target) -> Self {
        let mut table = Table::new();
        for &(mnemonic, part) in target.memory_model.fence_parts {
            table.row(mnemonic, target.generation, Operation::Fence(part));
        }
        let rows = table.0.into_iter().filter(|row| row.generations.contains(target.generation));
        Self(rows.map(|row| (row.mnemonic.clone(), row)).collect())
    }

    pub fn find(&self, mnemonic: &str) -> Option<&Row> {
        self.0.get(mnemonic)
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.0.values()
    }
}

struct Table(Vec<Row>);

impl Table {
    fn new() -> Self {
        let mut table = Self(Vec::new());
        // A row may refer to an earlier one.
        for add_rows in [
            control::add_rows,
            memory::add_rows,
            comparisons::add_rows,
            vector_integer::add_rows,
            vector_float::add_rows,
            vector::add_rows,
            scalar::add_rows,
        ] {
            add_rows(&mut table);
        }
        table
    }

    fn row(&mut self, mnemonic: &str, generations: Generations, operation: Operation) -> &mut Row {
        self.0.push(Row { mnemonic: mnemonic.into(), generations, operation, implicit: None });
        self.0.last_mut().expect("one was just added")
    }

    /// A vector instruction that the device library's function of the same name computes.
    fn vector(&mut self, name: &'static str, generations: Generations, result: DataType, sources: &'static [DataType]) {
        self.row(name, generations, Operation::Vector(Vector::Library(LibraryFunction::new(name, result, sources))));
    }

    /// The same for an integer instruction that may have the modifier `clamp`.
    fn saturating(
        &mut self,
        name: &'static str,
        generations: Generations,
        result: DataType,
        sources: &'static [DataType],
    ) {
        let function = LibraryFunction::new(name, result, sources).with_clamp();
        self.row(name, generations, Operation::Vector(Vector::Library(function)));
    }

    /// Another name of an instruction, or one that differs only in where its operands come from.
    fn alias(&mut self, mnemonic: &str, generations: Generations, original: &str) -> &mut Row {
        let Row { operation, implicit, .. } = *self.earlier(original);
        let row = self.row(mnemonic, generations, operation);
        row.implicit = implicit;
        row
    }

    fn function_of(&self, mnemonic: &str) -> LibraryFunction {
        self.earlier(mnemonic).operation.function().expect("the row has a function")
    }

    fn earlier(&self, mnemonic: &str) -> &Row {
        self.0.iter().rfind(|row| row.mnemonic == mnemonic).expect("the row comes earlier")
    }
}

impl Row {
    fn implicit(&mut self, operand: Implicit) {
        self.implicit = Some(operand);
    }
}
