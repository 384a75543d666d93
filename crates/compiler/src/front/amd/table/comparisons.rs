//! Comparisons, whose mnemonics are a test and a type, such as `v_cmp_lt_f32`.

use super::*;
use crate::ir::{IntPredicate, IntPredicate::*, RealPredicate, RealPredicate::*};

/// The vector unit's name, the scalar unit's, and the unsigned and the signed predicate.
const INTEGER_TESTS: [(&str, &str, IntPredicate, IntPredicate); 6] = [
    ("eq", "eq", LLVMIntEQ, LLVMIntEQ),
    ("ne", "lg", LLVMIntNE, LLVMIntNE),
    ("lt", "lt", LLVMIntULT, LLVMIntSLT),
    ("le", "le", LLVMIntULE, LLVMIntSLE),
    ("gt", "gt", LLVMIntUGT, LLVMIntSGT),
    ("ge", "ge", LLVMIntUGE, LLVMIntSGE),
];

const REAL_TESTS: [(&str, RealPredicate); 14] = [
    ("lt", LLVMRealOLT),
    ("eq", LLVMRealOEQ),
    ("le", LLVMRealOLE),
    ("gt", LLVMRealOGT),
    ("lg", LLVMRealONE),
    ("ge", LLVMRealOGE),
    ("o", LLVMRealORD),
    ("u", LLVMRealUNO),
    ("nge", LLVMRealULT),
    ("nlg", LLVMRealUEQ),
    ("ngt", LLVMRealULE),
    ("nle", LLVMRealUGT),
    ("neq", LLVMRealUNE),
    ("nlt", LLVMRealUGE),
];

pub fn add_rows(table: &mut Table) {
    for ty in [U16, I16, U32, I32, U64, I64] {
        for (vector_name, scalar_name, unsigned, signed) in INTEGER_TESTS {
            let test = Test::Integer(if ty.is_signed() { signed } else { unsigned });
            vector(table, vector_name, ALL, test, ty);
            if ty.bits() == 32 || (ty == U64 && unsigned == signed) {
                scalar(table, scalar_name, ALL, test, ty);
            }
            if ty.bits() == 32 {
                let operation = Scalar::CompareImmediate(Comparison { test, ty });
                table.row(&format!("s_cmpk_{scalar_name}_{ty}"), BEFORE_GFX12, Operation::Scalar(operation));
            }
        }
        if ty.bits() > 16 {
            vector(table, "f", BEFORE_GFX12, Test::Always(false), ty);
            vector(table, "t", BEFORE_GFX12, Test::Always(true), ty);
        }
    }
    for (ty, class) in [
        (F16, LibraryFunction::new("v_cmp_class_f16", BIT, &[F16, U32])),
        (F32, LibraryFunction::new("v_cmp_class_f32", BIT, &[F32, U32])),
        (F64, LibraryFunction::new("v_cmp_class_f64", BIT, &[F64, U32])),
    ] {
        for (name, predicate) in REAL_TESTS {
            vector(table, name, ALL, Test::Real(predicate), ty);
            if ty != F64 {
                scalar(table, name, SINCE_GFX11_5, Test::Real(predicate), ty);
            }
        }
        vector(table, "f", BEFORE_GFX12, Test::Always(false), ty);
        vector(table, "tru", BEFORE_GFX11, Test::Always(true), ty);
        vector(table, "t", GFX11, Test::Always(true), ty);
        vector(table, "class", ALL, Test::Class(class), ty);
    }
}

fn vector(table: &mut Table, name: &str, generations: Generations, test: Test, ty: DataType) {
    let compare = |writes| Operation::Vector(Vector::Compare { comparison: Comparison { test, ty }, writes });
    table.row(&format!("v_cmp_{name}_{ty}"), generations, compare(Writes::Destination));
    table.row(&format!("v_cmpx_{name}_{ty}"), generations & RDNA, compare(Writes::Exec)).implicit(Implicit::Exec);
    table.row(&format!("v_cmpx_{name}_{ty}"), generations & GFX9, compare(Writes::Both)).implicit(Implicit::Exec);
}

fn scalar(table: &mut Table, name: &str, generations: Generations, test: Test, ty: DataType) {
    table.row(&format!("s_cmp_{name}_{ty}"), generations, Operation::Scalar(Scalar::Compare(Comparison { test, ty })));
}
