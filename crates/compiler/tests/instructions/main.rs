//! Checks each arithmetic row of the instruction table against a reference that was written from AMD's ISA manuals.
//! Each instruction is assembled, translated, compiled for the CPU, and run on edge values and random ones.
//!
//! A new row needs one line in a file of `reference/`. Write it from the manual, not from the translator:
//!
//! ```text
//! all.add("v_xad_u32", |a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c));
//! all.add("s_add_u32", |a: u32, b: u32| with_scc(a.overflowing_add(b)));
//! all.add("v_add_nc_u16 clamp", u16::saturating_add);
//! all.add("v_fmac_f32, s_fmac_f32", |a: f32, b: f32, Old(c): Old<f32>| a.mul_add(b, c));
//! ```
//!
//! The function's types give the assembly text and the inputs. Its parameters are the sources in the assembler's order.
//! `operand.rs` has the types for what is not a plain register, such as SCC, masks and literals, and `float.rs` has
//! `Near` for approximate results. Whatever the function does not return must stay unchanged.

mod case;
mod float;
mod inputs;
mod kernel;
mod operand;
mod reference;
#[path = "../support/mod.rs"]
mod support;
mod wave;

use std::collections::BTreeSet;

use case::Case;
use hipze_compiler::front::amd::{
    table::{InstructionSet, Operation, Row, Scalar},
    target::{TARGETS, Target},
};
use kernel::Kernel;
use reference::{Reference, References};

/// Cases share a kernel to save runs of the compiler.
const CASES_IN_A_KERNEL: usize = 64;

fn is_arithmetic(row: &Row) -> bool {
    use Scalar::*;
    match row.operation {
        Operation::Scalar(GetPc | Cycles | RealTime | SendMessage { .. } | GetRegister | SetRegister) => false,
        Operation::Scalar(DenormMode | IndexModeOn | IndexModeOff) => false,
        operation => matches!(operation, Operation::Scalar(_) | Operation::Vector(_)),
    }
}

#[test]
fn each_arithmetic_row_has_a_reference_and_each_reference_a_row() {
    let references = References::of(ALL);
    let (mut rows, mut missing) = (BTreeSet::new(), BTreeSet::new());
    for target in TARGETS {
        for row in InstructionSet::of(&target).rows().filter(|row| is_arithmetic(row)) {
            let own = || references.iter().filter(|reference| reference.mnemonic == row.mnemonic);
            let has_clamp = row.operation.function().is_some_and(|function| function.clamped_name().is_some());
            if own().all(|reference| reference.has_clamp()) {
                missing.insert(row.mnemonic.clone());
            }
            let has_modifiers = row.implicit.is_none() && !row.mnemonic.starts_with("v_dual_");
            if has_clamp && has_modifiers && !own().any(|reference| reference.has_clamp()) {
                missing.insert(format!("{} clamp", row.mnemonic));
            }
            rows.insert(row.mnemonic.clone());
        }
    }
    assert!(missing.is_empty(), "these need a line in tests/instructions/reference: {missing:?}");
    let unused: Vec<_> = references.iter().map(|it| &it.mnemonic).filter(|name| !rows.contains(*name)).collect();
    assert!(unused.is_empty(), "these references have no row: {unused:?}");
}

/// Runs each row in the default mode on the first processor that has it, and in exact mode on the last.
fn check(add_references: fn(&mut References)) {
    let references = References::of(&[add_references]);
    let mut failures = run(&references, TARGETS.iter(), false);
    failures.extend(run(&references, TARGETS.iter().rev(), true));
    assert!(failures.is_empty(), "{} differ from their references:\n{}", failures.len(), failures.join("\n"));
}

/// Runs each row on the first of these targets that has it, and describes the failures.
fn run<'a>(references: &[Reference], targets: impl Iterator<Item = &'a Target<'a>>, is_exact: bool) -> Vec<String> {
    let (mut seen, mut failures) = (BTreeSet::new(), Vec::new());
    for target in targets {
        let (instructions, mut cases) = (InstructionSet::of(target), Vec::new());
        for (index, reference) in references.iter().enumerate() {
            let is_written_for_it = reference.generations.contains(target.generation)
                && reference.sequence.as_ref().is_none_or(|it| target.wave_size == 32 || !it.contains("vcc_lo"));
            let row = instructions.find(&reference.mnemonic).filter(|_| is_written_for_it);
            if row.is_some_and(|row| seen.insert((index, row.generations.bits()))) {
                cases.extend(Case::all_of(reference, target));
            }
        }
        let (processor, mode) = (target.processor, if is_exact { "exact" } else { "default" });
        for cases in cases.chunks(CASES_IN_A_KERNEL) {
            let texts: Vec<_> = cases.iter().map(Case::text).collect();
            let mut kernel = Kernel::compile(target, &texts, is_exact)
                .unwrap_or_else(|error| panic!("{processor}, {mode} mode: {error:#}"));
            for (index, case) in cases.iter().enumerate() {
                if let Err(error) = case.check(|wave| kernel.run(index, wave)) {
                    failures.push(format!("{processor}, {mode} mode: {}\n    {error}", texts[index]));
                }
            }
        }
    }
    assert!(!seen.is_empty(), "no row was run");
    failures
}

macro_rules! tests {
    ($($module:ident),*) => {
        const ALL: &[fn(&mut References)] = &[$(reference::$module::add),*];
        $(#[test]
        fn $module() {
            check(reference::$module::add);
        })*
    };
}

tests!(comparisons, conversions, division, dots, fp8, packed, scalar, vector_bits, vector_float, vector_integer);
