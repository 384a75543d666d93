//! Steers round a fault of NVIDIA's assembler. Where a store takes the low bits of a wider register, and that holds the
//! result of a float operation, it stores the value converted to an integer. LLVM makes such accesses while it selects
//! instructions, so this works on the text.

/// Gives each load and store registers of its own width, or of 16 bits for a byte.
pub fn separate(ptx: &str) -> String {
    ptx.split_inclusive('\n').map(|line| separated(line).unwrap_or_else(|| line.into())).collect()
}

fn separated(line: &str) -> Option<String> {
    let (name, operands) = line.trim().strip_suffix(';')?.split_once(char::is_whitespace)?;
    let (kind, bits) = name.rsplit_once('.')?.1.split_at_checked(1)?;
    let bits = bits.parse::<u32>().ok()?.max(16);
    let (is_store, sign) = (name.starts_with("st."), if kind == "s" { 's' } else { 'u' });
    let data = match name.split('.').next()? {
        "st" => operands.split_once("], ")?.1,
        "ld" => operands.split_once(", [")?.0.trim(),
        _ => return None,
    };
    let (mut before, mut after, mut items) = (String::new(), String::new(), Vec::new());
    for (index, item) in data.trim_matches(['{', '}']).split(", ").enumerate() {
        let mut register = item.to_owned();
        let mut width = match item.trim_end_matches(|letter: char| letter.is_ascii_digit()) {
            "%rd" => 64,
            "%r" => 32,
            _ => 0,
        };
        if !is_store && width > bits {
            register = format!("part{index}");
            before += &format!(".reg .b{bits} {register}; ");
            after += &format!("cvt.{sign}{width}.{sign}{bits} {item}, {register}; ");
        }
        while is_store && width > bits {
            let (half, low) = (width / 2, format!("part{index}_{width}"));
            before += &format!(".reg .b{half} {low}; mov.b{width} {{{low}, _}}, {register}; ");
            (register, width) = (low, half);
        }
        items.push(register);
    }
    let new = if data.starts_with('{') { format!("{{{}}}", items.join(", ")) } else { items.concat() };
    let operands = operands.trim();
    let operands = match is_store {
        true => format!("{}{new}", operands.strip_suffix(data)?),
        false => format!("{new}{}", operands.strip_prefix(data)?),
    };
    (!before.is_empty()).then(|| format!("\t{{ {before}{name} {operands}; {after}}}\n"))
}

#[test]
fn only_accesses_of_wider_registers_change() {
    let others = "\tst.b32 \t[%rd1], %r2;\n\tld.global.s8 \t%rs1, [%rd1];\n\tst.v2.b64 \t[%rd1], {%rd1, 0};\n";
    assert_eq!(separate(others), others);
    assert_eq!(
        separate("\tst.local.b32 \t[%rd2+4], %rd2;\n"),
        "\t{ .reg .b32 part0_64; mov.b64 {part0_64, _}, %rd2; st.local.b32 [%rd2+4], part0_64; }\n"
    );
    assert_eq!(
        separate("\tld.v2.s8 \t{%r1, %rs2}, [%rd1];\n"),
        "\t{ .reg .b16 part0; ld.v2.s8 {part0, %rs2}, [%rd1]; cvt.s32.s16 %r1, part0; }\n"
    );
}
