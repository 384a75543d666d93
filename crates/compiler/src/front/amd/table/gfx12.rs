//! The new names that gfx12 gave to older instructions.

use super::*;

pub fn rename_rows(table: &mut Table) {
    for (old, new) in [
        ("s_add_u32", "s_add_co_u32"),
        ("s_add_i32", "s_add_co_i32"),
        ("s_addk_i32", "s_addk_co_i32"),
        ("s_addc_u32", "s_add_co_ci_u32"),
        ("s_sub_u32", "s_sub_co_u32"),
        ("s_sub_i32", "s_sub_co_i32"),
        ("s_subb_u32", "s_sub_co_ci_u32"),
        ("v_mad_u64_u32", "v_mad_co_u64_u32"),
        ("v_mad_i64_i32", "v_mad_co_i64_i32"),
    ] {
        table.rename_in_gfx12(old, new);
    }
    // Those that prefer a number to a NaN now say so.
    let mut add_num = |names: &[&str], types: &[DataType]| {
        for (name, ty) in names.iter().flat_map(|name| types.iter().map(move |ty| (name, ty))) {
            table.rename_in_gfx12(&format!("{name}_{ty}"), &format!("{name}_num_{ty}"));
        }
    };
    add_num(&["v_min", "v_max"], &[F16, F32, F64]);
    add_num(&["s_min", "s_max", "v_min3", "v_max3", "v_med3", "v_minmax", "v_maxmin"], &[F16, F32]);
    add_num(&["v_pk_min", "v_pk_max"], &[F16]);
    add_num(&["v_dual_min", "v_dual_max"], &[F32]);
    add_num(&["flat_atomic_min", "flat_atomic_max", "global_atomic_min", "global_atomic_max"], &[F32]);
    add_num(&["buffer_atomic_min", "buffer_atomic_max"], &[F32]);
    add_num(&["ds_min", "ds_max"], &[F32, F64]);
    for (name, ty) in ["min", "max"].into_iter().flat_map(|name| [(name, F32), (name, F64)]) {
        table.rename_in_gfx12(&format!("ds_{name}_rtn_{ty}"), &format!("ds_{name}_num_rtn_{ty}"));
    }
}
