//! The matrix primitive: a warp computes D = A B + C, where C and D have 16 rows and 16 columns.
//!
//! Lane `n` holds four words of row `n % 16` of A, and the matching words of column `n % 16` of B. The lanes from 16 on
//! hold the second half of the depth. It also holds eight sums of column `n % 16`, whose rows the [`Form`] gives.
//!
//! In SPIR-V the primitive is a call of an ordinary function, whose body is the portable form and whose name tells its
//! [`Form`]. So every driver can run it, and a back end that has matrix hardware replaces the calls.

pub mod exchange;
pub mod known_answer;

use hipze_code_object::module::TILE_PREFIX as PREFIX;

use self::exchange::{Bit, Layout};

/// The words of each factor in a lane.
pub const WORDS: usize = 4;
/// The sums in a lane.
pub const SUMS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FactorType {
    F16,
    Bf16,
    /// Whether A and B are signed. The sums are integers, which wrap; those of the others are `float`s.
    I8([bool; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Form {
    pub factors: FactorType,
    /// How many words of each factor count. The others are zero.
    pub words: usize,
    /// Which of the four bits of a sum's row comes from its lane, as `lane / 16`. The other three are the sum's index in
    /// its lane. So with 0 the lanes below 16 have the even rows, and with 3 the first eight.
    pub lane_row_bit: u8,
}

/// The arguments of a call: first those that the portable form uses, and then what is known of the warp.
pub struct Arguments<'a, T> {
    pub a: &'a [T],
    pub b: &'a [T],
    pub sums: &'a [T],
    /// Not zero if the block may end inside a warp. Otherwise it is one row of whole warps.
    pub has_partial_warp: &'a T,
    /// Not zero if all threads of a warp are known to make the call together.
    pub has_all_threads: &'a T,
}

impl<'a, T> Arguments<'a, T> {
    pub const COUNT: usize = 2 * WORDS + SUMS + 2;

    pub fn of(all: &'a [T]) -> Option<Self> {
        let [words @ .., has_partial_warp, has_all_threads] = all else { return None };
        let (factors, sums) = words.split_at_checked(2 * WORDS).filter(|_| all.len() == Self::COUNT)?;
        Some(Self { a: &factors[..WORDS], b: &factors[WORDS..], sums, has_partial_warp, has_all_threads })
    }
}

impl Form {
    pub fn all() -> impl Iterator<Item = Self> {
        let bytes = [[false, false], [false, true], [true, false], [true, true]].map(FactorType::I8);
        let shapes = [2, WORDS].into_iter().flat_map(|words| [0, 2, 3].map(|lane_row_bit| (words, lane_row_bit)));
        let with_shapes =
            move |factors| shapes.clone().map(move |(words, lane_row_bit)| Self { factors, words, lane_row_bit });
        [FactorType::F16, FactorType::Bf16].into_iter().chain(bytes).flat_map(with_shapes)
    }

    /// The constant that stands for it in the IR.
    pub fn number(self) -> u32 {
        Self::all().position(|form| form == self).expect("the list has each form that is in use") as u32
    }

    /// The name of its function, such as `__hipze_tile_f16_w4_h0`.
    pub fn name(self) -> String {
        let factors = match self.factors {
            FactorType::F16 => "f16".into(),
            FactorType::Bf16 => "bf16".into(),
            FactorType::I8(signed) => signed.map(|is_signed| if is_signed { "s8" } else { "u8" }).concat(),
        };
        format!("{PREFIX}{factors}_w{}_h{}", self.words, self.lane_row_bit)
    }

    /// The form of a function. A reader may have put something in front of its name.
    pub fn of_function(name: &str) -> Option<Self> {
        let name = &name[name.find(PREFIX)?..];
        Self::all().find(|form| form.name() == name)
    }

    pub fn is_integer(self) -> bool {
        matches!(self.factors, FactorType::I8(_))
    }

    /// The row of a sum in the lanes below 16.
    pub fn row(self, index: u32) -> u32 {
        let below = index & ((1 << self.lane_row_bit) - 1);
        (index - below) << 1 | below
    }

    /// The bits of a sum's row that its index in the lane gives.
    pub fn index_bits(self) -> Vec<Bit> {
        (0..4).filter(|&bit| bit != self.lane_row_bit).map(Bit::Row).collect()
    }

    pub fn sums_layout(self) -> Layout {
        use Bit::*;
        Layout {
            lane: [Column(0), Column(1), Column(2), Column(3), Row(self.lane_row_bit)],
            register: self.index_bits(),
        }
    }
}

/// That of the words of A. B's is the same, with its columns for the rows.
pub fn factor_layout() -> Layout {
    use Bit::*;
    Layout { lane: [Row(0), Row(1), Row(2), Row(3), Word(2)], register: vec![Word(0), Word(1)] }
}
