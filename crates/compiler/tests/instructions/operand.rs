//! The types of a reference's parameters and results. A plain number is a register, and `[T; 2]` its two halves.

use fastrand::Rng;

use crate::{inputs, wave::low_bits};

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// The next source register, or for a result the destination.
    Register,
    /// The upper half of that register.
    HighHalf,
    /// The same in the scalar register file, with a bit for each lane.
    Mask,
    Destination,
    Scc,
    Vcc,
    Exec,
    Literal,
    LaneId,
}

pub trait Operand: Sized {
    const BITS: u32;
    const PLACE: Place = Place::Register;
}

pub trait Source: Operand {
    fn decode(bits: u64) -> Self;
    fn edges() -> Vec<u64>;
    fn random(rng: &mut Rng) -> u64;
}

pub trait Output: Operand {
    /// `actual` if that is a right result, and otherwise one that is.
    fn expected(self, actual: u64) -> u64;
}

/// What the destination held before.
pub struct Old<T>(pub T);
/// A constant in the instruction. Each of a few values gets a case of its own.
pub struct Literal<T>(pub T);
/// The upper half of a register.
pub struct High<T>(pub T);
/// The lane's bit of a mask that the instruction names.
pub struct Mask(pub bool);
/// The lane's bit of VCC, where the instruction does not name it.
pub struct Vcc(pub bool);
pub struct Scc(pub bool);
/// All of EXEC as a `u32`, or the lane's bit as a `bool`.
pub struct Exec<T>(pub T);
pub struct LaneId(pub u32);

macro_rules! placed {
    ($($wrapper:ident $(<$generic:ident>)? ($inner:ty) in $place:ident),*) => {$(
        impl$(<$generic: Operand>)? Operand for $wrapper$(<$generic>)? {
            const BITS: u32 = <$inner as Operand>::BITS;
            const PLACE: Place = Place::$place;
        }

        impl$(<$generic: Source>)? Source for $wrapper$(<$generic>)? {
            fn decode(bits: u64) -> Self {
                Self(<$inner>::decode(bits))
            }

            fn edges() -> Vec<u64> {
                <$inner>::edges()
            }

            fn random(rng: &mut Rng) -> u64 {
                <$inner>::random(rng)
            }
        }

        impl$(<$generic: Output>)? Output for $wrapper$(<$generic>)? {
            fn expected(self, actual: u64) -> u64 {
                self.0.expected(actual)
            }
        }
    )*};
}

placed!(
    Old<T>(T) in Destination,
    Literal<T>(T) in Literal,
    High<T>(T) in HighHalf,
    Mask(bool) in Mask,
    Vcc(bool) in Vcc,
    Scc(bool) in Scc,
    Exec<T>(T) in Exec,
    LaneId(u32) in LaneId
);

macro_rules! integers {
    ($($ty:ty: $bits:literal, $decode:expr;)*) => {$(
        impl Operand for $ty {
            const BITS: u32 = $bits;
        }

        impl Source for $ty {
            fn decode(bits: u64) -> Self {
                $decode(bits)
            }

            fn edges() -> Vec<u64> {
                inputs::integer_edges($bits)
            }

            fn random(rng: &mut Rng) -> u64 {
                inputs::random_integer(rng, $bits)
            }
        }

        impl Output for $ty {
            fn expected(self, _: u64) -> u64 {
                self as u64 & low_bits($bits)
            }
        }
    )*};
}

integers! {
    bool: 1, |bits| bits != 0;
    u16: 16, |bits| bits as u16;
    i16: 16, |bits| bits as i16;
    u32: 32, |bits| bits as u32;
    i32: 32, |bits| bits as i32;
    u64: 64, |bits| bits;
    i64: 64, |bits| bits as i64;
}

impl<T: Operand> Operand for [T; 2] {
    const BITS: u32 = 2 * T::BITS;
}

impl<T: Source> Source for [T; 2] {
    fn decode(bits: u64) -> Self {
        [T::decode(bits & low_bits(T::BITS)), T::decode(bits >> T::BITS)]
    }

    fn edges() -> Vec<u64> {
        let edges = T::edges();
        edges.iter().zip(edges.iter().rev()).map(|(low, high)| high << T::BITS | low).collect()
    }

    fn random(rng: &mut Rng) -> u64 {
        T::random(rng) << T::BITS | T::random(rng)
    }
}

impl<T: Output> Output for [T; 2] {
    fn expected(self, actual: u64) -> u64 {
        let [low, high] = self;
        high.expected(actual >> T::BITS) << T::BITS | low.expected(actual & low_bits(T::BITS))
    }
}

/// `None` is for inputs whose result the manuals leave open.
impl<T: Operand> Operand for Option<T> {
    const BITS: u32 = T::BITS;
    const PLACE: Place = T::PLACE;
}

impl<T: Output> Output for Option<T> {
    fn expected(self, actual: u64) -> u64 {
        self.map_or(actual, |value| value.expected(actual))
    }
}
