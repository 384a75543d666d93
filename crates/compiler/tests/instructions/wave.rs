//! The registers that a test's kernel loads before its instruction, and stores after it.

use std::array;

use fastrand::Rng;

/// The lanes that get inputs. In a wave of 64, the others are idle.
pub const LANES: usize = 32;

/// Both register files have three sources and a destination at these numbers, each with room for 64 bits.
pub const SOURCES: [usize; 3] = [8, 10, 12];
pub const DESTINATION: usize = 14;
/// The scalar registers that stand for special ones. SCC is bit 0 of its register.
pub const SCC: usize = 16;
pub const VCC: usize = 17;
/// Has 64 bits.
pub const EXEC: usize = 18;
/// The translator holds a mask both as a word and as a bit in each lane. These get the lanes' bits of the scalar
/// destination and of EXEC.
pub const DESTINATION_BY_LANE: usize = 20;
pub const EXEC_BY_LANE: usize = 21;
/// Picks one of the kernel's cases.
pub const CASE: usize = 22;

/// The number of the first register of each file in a [`Wave`].
pub const FIRST: usize = SOURCES[0];

#[repr(C, align(16))]
#[derive(Clone, Copy, PartialEq)]
pub struct Wave {
    pub scalars: [u32; 16],
    pub vectors: [[u32; LANES]; 8],
}

/// Where a lane's value of an operand is.
#[derive(Clone, Copy)]
pub enum Location {
    Vector { register: usize, shift: u32, bits: u32 },
    Scalar { register: usize, bits: u32 },
    MaskBit { register: usize },
}

pub fn low_bits(count: u32) -> u64 {
    ((1u128 << count) - 1) as u64
}

impl Wave {
    pub fn random(rng: &mut Rng) -> Self {
        let scalars = array::from_fn(|_| rng.u32(..));
        let mut wave = Self { scalars, vectors: array::from_fn(|_| array::from_fn(|_| rng.u32(..))) };
        *wave.scalar(SCC) &= 1;
        wave
    }

    pub fn scalar(&mut self, register: usize) -> &mut u32 {
        &mut self.scalars[register - FIRST]
    }

    pub fn get(&self, location: Location, lane: usize) -> u64 {
        let (pair, shift, bits) = self.pair(location, lane);
        pair >> shift & low_bits(bits)
    }

    pub fn set(&mut self, location: Location, lane: usize, value: u64) {
        let (pair, shift, bits) = self.pair(location, lane);
        let pair = pair & !(low_bits(bits) << shift) | (value & low_bits(bits)) << shift;
        let (low, high) = (pair as u32, (pair >> 32) as u32);
        match location {
            Location::Vector { register, .. } => {
                (self.vectors[register - FIRST][lane], self.vectors[register + 1 - FIRST][lane]) = (low, high);
            }
            Location::Scalar { register, .. } | Location::MaskBit { register } => {
                (self.scalars[register - FIRST], self.scalars[register + 1 - FIRST]) = (low, high);
            }
        }
    }

    /// The two registers that start at a location, and its first bit and its width in them.
    fn pair(&self, location: Location, lane: usize) -> (u64, u32, u32) {
        let scalars = |at: usize| (self.scalars[at - FIRST], self.scalars[at + 1 - FIRST]);
        let ((low, high), shift, bits) = match location {
            Location::Vector { register, shift, bits } => {
                ((self.vectors[register - FIRST][lane], self.vectors[register + 1 - FIRST][lane]), shift, bits)
            }
            Location::Scalar { register, bits } => (scalars(register), 0, bits),
            Location::MaskBit { register } => (scalars(register), lane as u32, 1),
        };
        ((high as u64) << 32 | low as u64, shift, bits)
    }

    /// Names a register in which the waves differ, and gives the lane and both values.
    pub fn difference(&self, other: &Self) -> Option<(String, usize, u32, u32)> {
        for (register, (own, others)) in (FIRST..).zip(self.vectors.iter().zip(&other.vectors)) {
            if let Some(lane) = (0..LANES).find(|&lane| own[lane] != others[lane]) {
                return Some((format!("v{register}"), lane, own[lane], others[lane]));
            }
        }
        let (register, (&own, &others)) =
            (FIRST..).zip(self.scalars.iter().zip(&other.scalars)).find(|(_, (own, others))| own != others)?;
        let name = match register {
            SCC => "SCC".into(),
            VCC => "VCC".into(),
            EXEC => "EXEC".into(),
            DESTINATION_BY_LANE => format!("s{DESTINATION} as the lanes see it"),
            EXEC_BY_LANE => "EXEC as the lanes see it".into(),
            _ => format!("s{register}"),
        };
        Some((name, (own ^ others).trailing_zeros() as usize, own, others))
    }
}
