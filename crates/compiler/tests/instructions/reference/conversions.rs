//! Conversions. From a float to an integer, Rust's `as` truncates, saturates and makes 0 of a NaN, as AMD's GPUs do.

use super::*;

pub fn add(all: &mut References) {
    all.add("v_cvt_f16_f32, s_cvt_f16_f32", f16::from_f32);
    all.add("v_cvt_f32_f16, s_cvt_f32_f16", f16::to_f32);
    all.add("s_cvt_hi_f32_f16", |a: [f16; 2]| a[1].to_f32());
    all.add("v_cvt_f32_f64", |a: f64| a as f32);
    all.add("v_cvt_f64_f32", |a: f32| f64::from(a));

    all.add("v_cvt_f16_i16", |a: i16| f16::nearest(a.into()));
    all.add("v_cvt_f16_u16", |a: u16| f16::nearest(a.into()));
    all.add("v_cvt_f32_i32, s_cvt_f32_i32", |a: i32| a as f32);
    all.add("v_cvt_f32_u32, s_cvt_f32_u32", |a: u32| a as f32);
    all.add("v_cvt_f64_i32", |a: i32| f64::from(a));
    all.add("v_cvt_f64_u32", |a: u32| f64::from(a));
    for byte in 0..4 {
        all.add(&format!("v_cvt_f32_ubyte{byte}"), move |a: u32| f32::from(a.to_le_bytes()[byte]));
    }

    all.add("v_cvt_i16_f16", |a: f16| a.wide() as i16);
    all.add("v_cvt_u16_f16", |a: f16| a.wide() as u16);
    all.add("v_cvt_i32_f32, s_cvt_i32_f32", |a: f32| a as i32);
    all.add("v_cvt_u32_f32, s_cvt_u32_f32", |a: f32| a as u32);
    all.add("v_cvt_i32_f64", |a: f64| a as i32);
    all.add("v_cvt_u32_f64", |a: f64| a as u32);
    all.add("v_cvt_flr_i32_f32, v_cvt_floor_i32_f32", |a: f32| a.floor() as i32);
    all.add("v_cvt_rpi_i32_f32, v_cvt_nearest_i32_f32", |a: f32| (a + 0.5).floor() as i32);

    all.add("v_cvt_i32_i16", |a: i16| i32::from(a));
    all.add("v_cvt_u32_u16", |a: u16| u32::from(a));
    all.add("v_cvt_pk_i16_i32", |a: i32, b: i32| [a, b].map(|it| it.clamp(-0x8000, 0x7fff) as i16));
    all.add("v_cvt_pk_u16_u32", |a: u32, b: u32| [a, b].map(|it| it.min(0xffff) as u16));
    all.add("v_cvt_pk_u8_f32", |a: f32, byte: u32, old: u32| {
        let mut bytes = old.to_le_bytes();
        bytes[byte as usize % 4] = a.round_ties_even() as u8;
        u32::from_le_bytes(bytes)
    });
    all.add("v_sat_pk_u8_i16", |a: [i16; 2]| u16::from_le_bytes(a.map(|it| it.clamp(0, 0xff) as u8)));
    all.add("v_cvt_pkrtz_f16_f32, v_cvt_pk_rtz_f16_f32, s_cvt_pk_rtz_f16_f32", |a, b| [a, b].map(toward_zero));
    all.add("v_pack_b32_f16", |a: f16, b: f16| [a, b]);
}

fn toward_zero(a: f32) -> f16 {
    let in_range = if a.is_finite() { a.clamp(f16::MIN.into(), f16::MAX.into()) } else { a };
    to_half(in_range.into(), f64::trunc)
}
