//! The dense matrix instructions. Their mnemonics are the type of the sums, the shape, and the type of the factors.

use super::*;

pub fn add_rows(table: &mut Table) {
    wmma(table);
    mfma(table);
    of_fp8(table);
}

fn of_fp8(table: &mut Table) {
    for formats in [["fp8", "fp8"], ["fp8", "bf8"], ["bf8", "fp8"], ["bf8", "bf8"]] {
        let (ending, sums, factors) = (formats.join("_"), Element::F32, Element::Fp8(formats));
        let wmma = Matrix { layout: MatrixLayout::Wmma12, size: 16, depth: 16, blocks: 1, sums, factors };
        table.row(&format!("v_wmma_f32_16x16x16_{ending}"), GFX12, Operation::Matrix(wmma));
        for size in [16, 32] {
            add_mfma(table, mfma_of(size, 1, 8, sums, factors), GFX942, &ending);
        }
    }
}

fn wmma(table: &mut Table) {
    use Element::*;
    for (name, sums, factors) in [
        ("f32_16x16x16_f16", F32, F16),
        ("f32_16x16x16_bf16", F32, Bf16),
        ("f16_16x16x16_f16", F16, F16),
        ("bf16_16x16x16_bf16", Bf16, Bf16),
        ("i32_16x16x16_iu8", I32, I8),
        ("i32_16x16x16_iu4", I32, I4),
    ] {
        for (generations, layout) in [(GFX11, MatrixLayout::Wmma11), (GFX12, MatrixLayout::Wmma12)] {
            let matrix = Matrix { layout, size: 16, depth: 16, blocks: 1, sums, factors };
            table.row(&format!("v_wmma_{name}"), generations, Operation::Matrix(matrix));
        }
    }
    let deeper = Matrix { layout: MatrixLayout::Wmma12, size: 16, depth: 32, blocks: 1, sums: I32, factors: I4 };
    table.row("v_wmma_i32_16x16x32_iu4", GFX12, Operation::Matrix(deeper));
}

/// Each type has five shapes: three with several blocks, and two with one.
fn mfma(table: &mut Table) {
    use Element::*;
    let early = GFX908 | GFX90A;
    // The ending of the name before gfx942, the generations with that name, and the name there.
    for (old, generations, new, sums, factors, per_lane) in [
        ("f32", early, "f32", F32, F32, 1),
        ("f16", early, "f16", F32, F16, 4),
        ("bf16", early, "", F32, Bf16, 2),
        ("bf16_1k", GFX90A, "bf16", F32, Bf16, 4),
        ("i8", early, "i8", I32, I8, 4),
    ] {
        for (size, blocks) in [(32, 2), (16, 4), (4, 16), (32, 1), (16, 1)] {
            let matrix = |per_lane| mfma_of(size, blocks, per_lane, sums, factors);
            add_mfma(table, matrix(per_lane), generations, old);
            if !new.is_empty() {
                let is_deeper = factors == I8 && blocks == 1;
                add_mfma(table, matrix(if is_deeper { 8 } else { per_lane }), GFX942, new);
            }
        }
    }
    for (size, blocks) in [(16, 1), (4, 4)] {
        for generation in [GFX90A, GFX942] {
            add_mfma(table, mfma_of(size, blocks, 1, F64, F64), generation, "f64");
        }
    }
}

/// The 64 lanes hold each factor once, with so many of its elements in each.
fn mfma_of(size: u32, blocks: u32, per_lane: u32, sums: Element, factors: Element) -> Matrix {
    Matrix { layout: MatrixLayout::Mfma, size, depth: 64 * per_lane / (size * blocks), blocks, sums, factors }
}

fn add_mfma(table: &mut Table, matrix: Matrix, generations: Generations, ending: &str) {
    let Matrix { size, depth, blocks, sums, .. } = matrix;
    let sums = format!("{}{}", if sums == Element::I32 { 'i' } else { 'f' }, sums.bits());
    let separator = match blocks {
        _ if generations != GFX942 => String::new(),
        1 => "_".into(),
        _ => format!("_{blocks}b_"),
    };
    table.row(
        &format!("v_mfma_{sums}_{size}x{size}x{depth}{separator}{ending}"),
        generations,
        Operation::Matrix(matrix),
    );
}
