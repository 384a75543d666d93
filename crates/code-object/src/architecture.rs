//! The AMD GPU that code was compiled for, and that a process sees.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A processor such as `gfx90a`, and the size of its warps. Of several, the least is preferred, so warps of 32 come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Architecture {
    pub warp_size: u32,
    pub major: u32,
    pub minor: u32,
    pub stepping: u32,
}

impl Architecture {
    pub const DEFAULT: Self = Self { warp_size: 32, major: 10, minor: 3, stepping: 0 };

    /// For messages: the processors that [`Self::of`] knows.
    pub const KNOWN: &str = "gfx90x, gfx942, gfx101x, gfx103x, gfx110x, gfx115x and gfx120x";

    /// Our own feature of a target, which stands for `-mwavefrontsize64`.
    const WAVE64: &str = ":wavefrontsize64+";

    /// Reads a target such as `gfx90a:xnack-`. A generic one counts as the first processor that it covers.
    pub fn of(target: &str) -> Option<Self> {
        let digits = match target.split(':').next()?.strip_prefix("gfx")? {
            "9-generic" => "900",
            "9-4-generic" => "942",
            "10-1-generic" => "1010",
            "10-3-generic" => "1030",
            "11-generic" => "1100",
            "12-generic" => "1200",
            digits => digits,
        };
        let (major, rest) = digits.split_at_checked(digits.len().checked_sub(2)?)?;
        let (major, rest) = (major.parse().ok()?, u32::from_str_radix(rest, 16).ok()?);
        let (minor, stepping) = (rest / 16, rest % 16);
        let is_known = matches!(
            (major, minor, stepping),
            (9, 0, 0 | 2 | 4 | 6 | 8..=10 | 12)
                | (9, 4, 2)
                | (10, 1, 0..=3)
                | (10, 3, 0..=6)
                | (11, 0 | 5, 0..=3)
                | (12, 0, 0 | 1)
        );
        let warp_size = if major == 9 || target.contains(Self::WAVE64) { 64 } else { 32 };
        is_known.then_some(Self { warp_size, major, minor, stepping })
    }

    /// What `HIPZE_ARCH` names.
    pub fn requested() -> Option<Self> {
        Self::of(std::env::var("HIPZE_ARCH").ok()?.trim())
    }

    /// The name that devices report, without the size of warps.
    pub fn processor(self) -> String {
        format!("gfx{}{:x}{:x}", self.major, self.minor, self.stepping)
    }

    /// Whether both are of one generation, within which libraries choose alike.
    pub fn fits(self, other: Self) -> bool {
        self == Self { stepping: self.stepping, ..other }
    }
}

/// As [`Architecture::of`] reads it.
impl fmt::Display for Architecture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let feature = if self.warp_size == 64 && self.major > 9 { Self::WAVE64 } else { "" };
        write!(formatter, "{}{feature}", self.processor())
    }
}
