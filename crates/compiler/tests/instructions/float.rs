//! Floating-point operands of all types. Any NaN may stand for any other.

use fastrand::Rng;
use half::{bf16, f16};

use crate::{
    inputs,
    operand::{Operand, Output, Source},
    wave::low_bits,
};

pub trait Float: Source + Output + Copy + PartialOrd + Into<f64> + 'static {
    const FRACTION_BITS: u32;
    const BIAS: i32 = (1 << (Self::BITS - Self::FRACTION_BITS - 2)) - 1;
    const SIGN: u64 = 1 << (Self::BITS - 1);
    const QUIET: u64 = 1 << (Self::FRACTION_BITS - 1);

    /// Rounds once, with ties to even.
    fn nearest(value: f64) -> Self;
    fn encode(self) -> u64;

    fn wide(self) -> f64 {
        self.into()
    }

    /// The field, with its bias.
    fn exponent(self) -> i32 {
        ((self.encode() & !Self::SIGN) >> Self::FRACTION_BITS) as i32
    }

    fn is_denormal(self) -> bool {
        self.exponent() == 0 && self.wide() != 0.0
    }

    /// The distance between the numbers of this type around a value.
    fn ulp(value: f64) -> f64 {
        power_of_two((value.exponent() - f64::BIAS).max(1 - Self::BIAS) - Self::FRACTION_BITS as i32)
    }
}

/// For exponents from -1074 to 1023.
pub fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(if exponent < -1022 { 1 << (exponent + 1074) } else { ((exponent + 1023) as u64) << 52 })
}

/// `f16::from_f64` may round twice, so it gets only what is rounded already.
pub fn to_half(value: f64, round: fn(f64) -> f64) -> f16 {
    let ulp = f16::ulp(value);
    f16::from_f64(round(value / ulp) * ulp)
}

macro_rules! floats {
    ($($ty:ident: $bits:literal, $fraction_bits:literal, $nearest:expr;)*) => {$(
        impl Operand for $ty {
            const BITS: u32 = $bits;
        }

        impl Float for $ty {
            const FRACTION_BITS: u32 = $fraction_bits;

            fn nearest(value: f64) -> Self {
                $nearest(value)
            }

            fn encode(self) -> u64 {
                self.to_bits().into()
            }
        }

        impl Source for $ty {
            fn decode(bits: u64) -> Self {
                Self::from_bits(bits as _)
            }

            fn edges() -> Vec<u64> {
                inputs::float_edges::<Self>()
            }

            fn random(rng: &mut Rng) -> u64 {
                let bits = inputs::random_float::<Self>(rng);
                if Self::decode(bits).is_nan() { bits | Self::QUIET } else { bits }
            }
        }

        impl Output for $ty {
            fn expected(self, actual: u64) -> u64 {
                if self.is_nan() && Self::decode(actual).is_nan() { actual } else { self.encode() }
            }
        }
    )*};
}

floats! {
    f16: 16, 10, |value| to_half(value, f64::round_ties_even);
    bf16: 16, 7, |value: f64| bf16::from_f64((value / bf16::ulp(value)).round_ties_even() * bf16::ulp(value));
    f32: 32, 23, |value| value as f32;
    f64: 64, 52, |value| value;
}

/// A source that may be a signalling NaN, which a plain float never is.
pub struct MaySignal<T>(pub T);

impl<T: Float> Operand for MaySignal<T> {
    const BITS: u32 = T::BITS;
}

impl<T: Float> Source for MaySignal<T> {
    fn decode(bits: u64) -> Self {
        Self(T::decode(bits))
    }

    fn edges() -> Vec<u64> {
        let infinity = T::nearest(f64::INFINITY).encode();
        [T::edges(), vec![infinity | 1, T::SIGN | infinity | low_bits(T::FRACTION_BITS - 1)]].concat()
    }

    fn random(rng: &mut Rng) -> u64 {
        inputs::random_float::<T>(rng)
    }
}

/// An approximate result. With no tolerance, a zero must have the right sign.
pub struct Near<T> {
    rounded: T,
    exact: f64,
    tolerance: f64,
}

impl<T: Float> Near<T> {
    pub fn within(exact: f64, tolerance: f64) -> Self {
        Self { rounded: T::nearest(exact), exact, tolerance }
    }

    /// Zeros and infinities must be exact.
    pub fn ulps(exact: f64, ulps: f64) -> Self {
        Self::within(exact, if exact == 0.0 || exact.is_infinite() { 0.0 } else { ulps * T::ulp(exact) })
    }
}

impl<T: Float> Operand for Near<T> {
    const BITS: u32 = T::BITS;
}

impl<T: Float> Output for Near<T> {
    fn expected(self, actual: u64) -> u64 {
        let is_near = (T::decode(actual).wide() - self.exact).abs() < self.tolerance;
        if is_near { actual } else { self.rounded.expected(actual) }
    }
}
