//! Steers round a fault of NVIDIA's assembler. It negates 16 bits in 32 and takes the result to be in range, so that
//! -32768 gives +32768 to the instruction that follows. LLVM makes `neg.s16` while it selects instructions, so this
//! works on the text.

/// Does each `neg.s16` and `abs.s16` in 32 bits, and cuts the result itself.
pub fn widen(ptx: &str) -> String {
    let widened = |line: &str| {
        let (operation, operands) = line.trim().split_once(".s16").filter(|(name, _)| ["neg", "abs"].contains(name))?;
        let (to, from) = operands.trim().strip_suffix(';')?.split_once(", ")?;
        Some(format!(
            "\t{{ .reg .b32 wide; cvt.s32.s16 wide, {from}; {operation}.s32 wide, wide; cvt.u16.u32 {to}, wide; }}\n"
        ))
    };
    ptx.split_inclusive('\n').map(|line| widened(line).unwrap_or_else(|| line.into())).collect()
}

#[test]
fn only_narrow_negations_change() {
    let others = "\tneg.s32 \t%r1, %r2;\n\tshr.s16 \t%rs3, %rs2, 8;\n";
    let wide = "\t{ .reg .b32 wide; cvt.s32.s16 wide, %rs1; neg.s32 wide, wide; cvt.u16.u32 %rs2, wide; }\n";
    assert_eq!(widen(&format!("\tneg.s16 \t%rs2, %rs1;\n{others}")), format!("{wide}{others}"));
}
