//! Holds the table against LLVM's disassembler and against the device library.

use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::{
    front::amd::{decode::mnemonic, library, target::TARGETS},
    ir::{Disassembler, Type},
};

/// For each encoding: its fixed bits, and the first bit and the width of the fields that select an instruction.
const ENCODINGS: [(u32, u32, u32); 19] = [
    (0x0000_0000, 25, 6),  // VOP2
    (0x7e00_0000, 9, 8),   // VOP1
    (0x7c00_0000, 17, 8),  // VOPC
    (0x8000_0000, 23, 7),  // SOP2
    (0xb000_0000, 23, 5),  // SOPK
    (0xbe80_0000, 8, 8),   // SOP1
    (0xbf00_0000, 16, 8),  // SOPC and SOPP
    (0xc800_0000, 17, 9),  // VOPD
    (0xcc00_0000, 16, 7),  // VOP3P
    (0xc000_0000, 18, 8),  // SMEM in gfx9
    (0xd000_0000, 16, 10), // VOP3 and VOP3P in gfx9
    (0xd400_0000, 16, 10), // VOP3
    (0xd800_0000, 16, 10), // DS
    (0xdc00_0000, 14, 11), // FLAT, GLOBAL and SCRATCH
    (0xe000_0000, 18, 8),  // MUBUF
    (0xf400_0000, 18, 8),  // SMEM
    (0xc400_0000, 14, 8),  // VBUFFER in gfx12
    (0xec00_007c, 14, 12), // VFLAT, VGLOBAL and VSCRATCH in gfx12
    (0xf400_0000, 13, 6),  // SMEM in gfx12
];

/// Each instruction takes one of these as its operands: in the first word, and in the second.
const OPERANDS: ([u32; 4], [u32; 9]) = (
    [0, 0x7e, 0x100, 0x4000],
    [0, 0x100, 0x0002_0100, 0x0402_0100, 0x1c02_0100, 0x007c_0000, 0x007d_0000, 0x0080_0000, 0x1a02_0100],
);

fn mnemonics_of(target: &Target) -> BTreeSet<String> {
    let (disassembler, mut found) = (Disassembler::new(target.processor, target.wave_size).unwrap(), BTreeSet::new());
    let opcodes = ENCODINGS.into_iter().flat_map(|(fixed, at, bits)| (0..1 << bits).map(move |it| fixed | it << at));
    for first in opcodes.flat_map(|opcode| OPERANDS.0.map(|operands| opcode | operands)) {
        for second in OPERANDS.1 {
            if let Some((_, text)) = disassembler.decode([first, second, 0].map(u32::to_le_bytes).as_flattened()) {
                found.extend(text.split("::").map(|half| mnemonic(half).to_owned()));
            }
        }
    }
    found
}

#[test]
fn each_row_has_the_generations_in_which_llvm_prints_it() {
    let (table, mut wrong) = (Table::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for target in TARGETS {
        let (printed, instructions) = (mnemonics_of(&target), InstructionSet::of(&target));
        let differs = |row: &&Row| printed.contains(&row.mnemonic) != instructions.find(&row.mnemonic).is_some();
        for row in table.0.iter().chain(instructions.rows()).filter(differs) {
            wrong.entry(row.mnemonic.clone()).or_default().insert(target.processor);
        }
    }
    assert!(
        wrong.is_empty(),
        "these processors have an instruction that its row denies them, or the reverse: {wrong:?}"
    );
}

#[test]
fn no_mnemonic_has_two_rows_in_one_generation() {
    let mut seen = BTreeSet::new();
    for row in Table::new().0 {
        for generation in row.generations {
            assert!(seen.insert((row.mnemonic.clone(), generation.bits())), "{}", row.mnemonic);
        }
    }
}

#[test]
fn each_function_is_in_the_library_with_the_types_of_its_row() {
    let device_library = crate::passes::library::open().unwrap();
    for function in Table::new().0.iter().filter_map(|row| row.operation.function()) {
        let sources: Vec<_> = function.sources.iter().map(|source| source.ty()).collect();
        for name in [Some(function.name.into()), function.clamped_name()].into_iter().flatten() {
            let found = device_library.function(&library::symbol(&name)).map(|found| found.value_type());
            assert_eq!(found, Some(Type::function(function.result.ty(), &sources, false)), "{name}");
        }
    }
}

#[test]
fn a_name_that_only_resembles_a_row_has_none() {
    let instructions = InstructionSet::of(&Target::of("gfx1100", 32).unwrap());
    for mnemonic in ["s_add_u64", "s_cmp_lt_f32", "v_add_u32", "global_load_dword", "v_dot2_i32_i16"] {
        assert!(instructions.find(mnemonic).is_none(), "{mnemonic}");
    }
}
