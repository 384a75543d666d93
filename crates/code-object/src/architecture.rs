//! The AMD GPU that code was compiled for, and that a process sees.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The number in a name such as `gfx1030`. All have warps of 32, as our devices do. Of several, the lowest is preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Architecture(u32);

impl Architecture {
    pub const DEFAULT: Self = Self(1030);

    /// Reads a target such as `gfx1030:xnack-`. `None` for any but gfx103x, gfx110x, gfx115x and their generic targets.
    pub fn of(target: &str) -> Option<Self> {
        let number = match target.split(':').next()?.strip_prefix("gfx")? {
            "10-3-generic" => 1030,
            "11-generic" => 1100,
            digits => digits.parse().ok()?,
        };
        [103, 110, 115].contains(&(number / 10)).then_some(Self(number))
    }

    pub fn number(self) -> u32 {
        self.0
    }

    /// Whether both are of one generation, within which libraries choose alike.
    pub fn fits(self, other: Self) -> bool {
        self.0 / 10 == other.0 / 10
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "gfx{}", self.0)
    }
}
