//! The values that instructions are run on.

use fastrand::Rng;

use crate::{
    float::{Float, power_of_two},
    reference::{Parameter, Sample},
    wave::low_bits,
};

/// Up to so many, all combinations of edge values are run. Past that, so many are drawn.
const EDGE_SAMPLES: usize = 3072;
const RANDOM_SAMPLES: usize = 1024;

pub fn integer_edges(bits: u32) -> Vec<u64> {
    let shift_counts = [0, 1, 2, 15, 16, 31, 32, 33, 63, 64, -1, -2];
    let limits = [8, 16, 24, 32, 64].into_iter().filter(|&width| width <= bits).flat_map(|width| {
        let sign = 1i128 << (width - 1);
        [sign - 1, sign, 2 * sign - 1, 2 * sign, -sign]
    });
    distinct(shift_counts.into_iter().chain(limits).map(|value| value as u64 & low_bits(bits)))
}

pub fn random_integer(rng: &mut Rng, bits: u32) -> u64 {
    let value = match rng.u8(..8) {
        0 => rng.u64(..) >> rng.u32(64 - bits..64),
        1 => !(rng.u64(..) >> rng.u32(64 - bits..64)),
        2 => rng.u64(..) << rng.u32(..bits),
        // Small bytes are selectors, or the offset and the width of a field.
        3 => rng.u64(..) & 0x0f0f_0f0f_0f0f_0f0f,
        4 => rng.u64(..) & 0x003f_003f,
        _ => rng.u64(..),
    };
    value & low_bits(bits)
}

pub fn float_edges<T: Float>() -> Vec<u64> {
    let encode = |value: f64| T::nearest(value).encode();
    let (least_normal, infinity) = (1 << T::FRACTION_BITS, encode(f64::INFINITY));
    let least_without_fraction = encode(power_of_two(T::FRACTION_BITS as i32));
    let extremes = [0, 1, least_normal - 1, least_normal, infinity - 1, infinity, infinity | T::QUIET];
    let ties =
        [encode(0.5) - 1, encode(1.0) - 1, encode(1.0) + 1, least_without_fraction - 1, least_without_fraction + 1];
    // The last ones are where a conversion to `f16` or to an integer overflows.
    let plain = [0.25, 0.5, 1.0, 1.5, 2.5, 32768.0, 65520.0, 2147483648.0, 4294967296.0].map(encode);
    distinct(extremes.into_iter().chain(ties).chain(plain).flat_map(|bits| [bits, bits | T::SIGN]))
}

pub fn random_float<T: Float>(rng: &mut Rng) -> u64 {
    let exponent = match rng.u8(..8) {
        0..3 => T::BIAS + rng.i32(-4..=4),
        3..5 => (T::BIAS + rng.i32(-34..=34)).clamp(0, 2 * T::BIAS),
        5 => rng.i32(0..3),
        _ => rng.i32(0..=2 * T::BIAS + 1),
    };
    // Short fractions make ties and exact results.
    let zeros = if rng.bool() { rng.u32(..=T::FRACTION_BITS) } else { 0 };
    let fraction = rng.u64(..) << zeros & low_bits(T::FRACTION_BITS);
    rng.u64(..) & T::SIGN | (exponent as u64) << T::FRACTION_BITS | fraction
}

fn distinct(values: impl Iterator<Item = u64>) -> Vec<u64> {
    values.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

pub fn edge_samples(parameters: &[Parameter], rng: &mut Rng) -> Vec<Sample> {
    let combinations: usize = parameters.iter().map(|parameter| parameter.edges.len()).product();
    let combination = |index| {
        let mut rest = if combinations <= EDGE_SAMPLES { index } else { rng.usize(..combinations) };
        let mut sample = Sample::default();
        for (value, Parameter { edges, .. }) in sample.iter_mut().zip(parameters) {
            (*value, rest) = (edges[rest % edges.len()], rest / edges.len());
        }
        sample
    };
    (0..combinations.min(EDGE_SAMPLES)).map(combination).collect()
}

/// Some of their values are edge values.
pub fn random_samples(parameters: &[Parameter], rng: &mut Rng) -> Vec<Sample> {
    let mut samples = vec![Sample::default(); RANDOM_SAMPLES];
    for sample in &mut samples {
        for (value, Parameter { edges, random, .. }) in sample.iter_mut().zip(parameters) {
            *value = if rng.u8(..8) == 0 { edges[rng.usize(..edges.len())] } else { random(rng) };
        }
    }
    samples
}
