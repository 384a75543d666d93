//! Gives an instruction one name across generations and encodings: gfx11's, which is the most regular.

const SUFFIXES: [&str; 4] = ["_dpp", "_sdwa", "_e32", "_e64"];

/// Parts of the names of memory instructions. The first that fits, of each list, is replaced.
const MEMORY: [&[(&str, &str)]; 4] = [
    &[("ds_read", "ds_load"), ("ds_write", "ds_store"), ("ds_wrxchg", "ds_storexchg")],
    &[("2st64_", "_2addr_stride64_"), ("load2_", "load_2addr_"), ("store2_", "store_2addr_")],
    &[
        ("_dwordx16", "_b512"),
        ("_dwordx8", "_b256"),
        ("_dwordx4", "_b128"),
        ("_dwordx3", "_b96"),
        ("_dwordx2", "_b64"),
        ("_dword", "_b32"),
        ("_ubyte", "_u8"),
        ("_sbyte", "_i8"),
        ("_ushort", "_u16"),
        ("_sshort", "_i16"),
        ("_byte", "_b8"),
        ("_short", "_b16"),
    ],
    &[
        ("_smin", "_min_i32"),
        ("_smax", "_max_i32"),
        ("_umin", "_min_u32"),
        ("_umax", "_max_u32"),
        ("_fmin", "_min_f32"),
        ("_fmax", "_max_f32"),
        ("_fcmpswap", "_cmpswap_f32"),
    ],
];

/// Parts of the names of other instructions.
const COMPUTE: [(&str, &str); 28] = [
    ("v_dual_", "v_"),
    ("s_andn2_", "s_and_not1_"),
    ("s_orn2_", "s_or_not1_"),
    ("s_andn1_", "s_and_not0_"),
    ("s_orn1_", "s_or_not0_"),
    ("s_ff1_", "s_ctz_"),
    ("s_flbit_i32_b", "s_clz_i32_u"),
    ("s_flbit_i32", "s_cls_i32"),
    ("v_ffbh_u32", "v_clz_i32_u32"),
    ("v_ffbl_b32", "v_ctz_i32_b32"),
    ("v_ffbh_i32", "v_cls_i32"),
    ("v_cvt_flr_", "v_cvt_floor_"),
    ("v_cvt_rpi_", "v_cvt_nearest_"),
    ("v_cvt_pkrtz_", "v_cvt_pk_rtz_"),
    ("v_mul_legacy_", "v_mul_dx9_zero_"),
    // These differ only in where their operands come from.
    ("_fmac_", "_fma_"),
    ("_fmaak_", "_fma_"),
    ("_fmamk_", "_fma_"),
    ("v_dot2c_", "v_dot2_"),
    ("v_dot2acc_", "v_dot2_"),
    ("v_dot4c_", "v_dot4_"),
    ("v_pk_add_u", "v_pk_add_nc_u"),
    ("v_pk_add_i", "v_pk_add_nc_i"),
    ("v_pk_sub_", "v_pk_sub_nc_"),
    ("_tru_", "_t_"),
    ("s_cmp_lg_", "s_cmp_ne_"),
    ("s_cmpk_lg_", "s_cmpk_ne_"),
    ("s_set_inst_prefetch_distance", "s_inst_prefetch"),
];

pub fn canonical(mnemonic: &str) -> String {
    let name = SUFFIXES.iter().fold(mnemonic, |name, suffix| name.strip_suffix(suffix).unwrap_or(name)).to_owned();
    let replace = |name: String, (old, new): &(&str, &str)| name.replacen(old, new, 1);
    if !["ds_", "global_", "flat_", "scratch_", "buffer_", "s_load_"].iter().any(|unit| name.starts_with(unit)) {
        return COMPUTE.iter().fold(name, replace);
    }
    let first_fit = |name: String, list: &&[(&str, &str)]| {
        list.iter().find(|(old, _)| name.contains(old)).into_iter().fold(name.clone(), replace)
    };
    let name = MEMORY.iter().fold(name, first_fit);
    if !name.contains("_atomic_") {
        return name;
    }
    // gfx10 gives an atomic no type unless it matters, and marks the wide one with `_x2`.
    let (name, bits) = name.strip_suffix("_x2").map_or((name.as_str(), None), |narrow| (narrow, Some("64")));
    match name.strip_suffix("32") {
        Some(stem) => format!("{stem}{}", bits.unwrap_or("32")),
        None if name.ends_with("64") => name.into(),
        None => format!("{name}_u{}", bits.unwrap_or("32")),
    }
}
