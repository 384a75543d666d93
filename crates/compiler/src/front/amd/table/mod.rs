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
mod gfx12;
mod matrices;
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

const GFX900: Generations = Generations::GFX900;
const GFX906: Generations = Generations::GFX906;
const GFX908: Generations = Generations::GFX908;
const GFX90A: Generations = Generations::GFX90A;
const GFX942: Generations = Generations::GFX942;
const CDNA: Generations = GFX908.union(GFX90A).union(GFX942);
const GFX9: Generations = GFX900.union(GFX906).union(CDNA);
const GFX10_1: Generations = Generations::GFX10_1;
const GFX10: Generations = GFX10_1.union(Generations::GFX10_3);
const BEFORE_GFX11: Generations = GFX9.union(GFX10);
const RDNA: Generations = GFX9.complement();
const GFX11: Generations = Generations::GFX11_0.union(Generations::GFX11_5);
const SINCE_GFX11_5: Generations = Generations::GFX11_5.union(GFX12);
const GFX12: Generations = Generations::GFX12;
const SINCE_GFX11: Generations = GFX11.union(GFX12);
const BEFORE_GFX12: Generations = GFX12.complement();
const ALL: Generations = Generations::all();

#[derive(Clone, Debug)]
pub struct Row {
    pub mnemonic: String,
    pub generations: Generations,
    pub operation: Operation,
    pub implicit: Option<Implicit>,
    /// If the result has 16 bits, it clears the rest of its register. That is so only in gfx9, for instructions without `op_sel`.
    pub clears_high_half: bool,
    /// An inline constant that stands for a pair of 16-bit numbers fills both halves, and not only the low one.
    pub repeats_constants: bool,
}

/// An operand or a modifier that the text does not show. Decoding puts an operand after the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Implicit {
    /// The destination's old value.
    Destination,
    /// These two have a bit for each lane.
    Vcc,
    Exec,
    ExecBits(u32),
    /// The modifier `lds`, which gfx942 has in the mnemonic.
    ToShared,
}

/// The rows of one target.
pub struct InstructionSet {
    rows: HashMap<String, Row>,
    pub wave_size: u32,
}

impl InstructionSet {
    pub fn of(target: &Target) -> Self {
        let mut table = Table::new();
        for &(mnemonic, part) in target.memory_model.fence_parts {
            table.row(mnemonic, target.generation, Operation::Fence(part));
        }
        let rows = table.0.into_iter().filter(|row| row.generations.contains(target.generation));
        let rows =
            rows.map(|row| Row { clears_high_half: row.clears_high_half && GFX9.contains(target.generation), ..row });
        Self { rows: rows.map(|row| (row.mnemonic.clone(), row)).collect(), wave_size: target.wave_size }
    }

    pub fn find(&self, mnemonic: &str) -> Option<&Row> {
        self.rows.get(mnemonic)
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.values()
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
            matrices::add_rows,
            gfx12::rename_rows,
        ] {
            add_rows(&mut table);
        }
        table
    }

    fn row(&mut self, mnemonic: &str, generations: Generations, operation: Operation) -> &mut Row {
        // With a few exceptions, only the instructions with three sources have `op_sel` in gfx9.
        let clears_high_half = operation.function().is_some_and(|function| function.sources.len() < 3);
        let (mnemonic, implicit, repeats_constants) = (mnemonic.into(), None, false);
        self.0.push(Row { mnemonic, generations, operation, implicit, clears_high_half, repeats_constants });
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
        let Row { operation, implicit, repeats_constants, .. } = *self.earlier(original);
        let row = self.row(mnemonic, generations, operation);
        (row.implicit, row.repeats_constants) = (implicit, repeats_constants);
        row
    }

    /// An instruction that has another name in gfx12.
    fn rename_in_gfx12(&mut self, old: &str, new: &str) {
        let row = self.0.iter_mut().rfind(|row| row.mnemonic == old).expect("the row comes earlier");
        row.generations -= GFX12;
        self.alias(new, GFX12, old);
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

    fn repeating_constants(&mut self) -> &mut Self {
        self.repeats_constants = true;
        self
    }
}
