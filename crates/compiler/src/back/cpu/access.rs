//! Covers an access whose lanes have known offsets with a few vector accesses.

use crate::divergence::Form;

/// Irregular offsets are handled in runs of so many lanes, which is one AVX register of 32-bit elements.
const RUN: usize = 8;
/// Runs of so many are taken where only they have no gaps, as when four threads share each block of a quantised row.
const SHORT_RUN: usize = 4;
/// A load may read so many times the elements that it needs. All lie between two that it needs, within one page.
const MAX_WASTE: u64 = 4;

/// Adjacent elements that serve a run of lanes.
#[derive(Debug, PartialEq)]
pub struct Piece {
    pub first_lane: usize,
    /// Bytes from the lanes' base.
    pub offset: i64,
    pub elements: u32,
    /// The index of each lane's first element.
    pub picks: Vec<u32>,
}

impl Piece {
    /// Each lane has one element, in order.
    pub fn is_contiguous(&self) -> bool {
        self.elements as usize == self.picks.len() && self.picks.iter().copied().eq(0..self.elements)
    }

    pub fn is_broadcast(&self) -> bool {
        self.picks.iter().all(|&pick| pick == 0)
    }

    /// Each element belongs to exactly one lane, so a store may write them all.
    pub fn is_tiled(&self, per_lane: u32) -> bool {
        let mut picks = self.picks.clone();
        picks.sort_unstable();
        picks.into_iter().eq((0..self.elements).step_by(per_lane as usize))
    }
}

/// The pieces for an access of `per_lane` elements of `size` bytes in each lane. `None` if they lie too far apart.
pub fn pieces(address: &Form, size: u64, per_lane: u32) -> Option<Vec<Piece>> {
    let split = |first: usize, offsets: &[i64], lanes: usize| -> Option<Vec<Piece>> {
        let runs = (first..).step_by(lanes).zip(offsets.chunks(lanes));
        runs.map(|(first, offsets)| piece(first, offsets, size, per_lane)).collect()
    };
    let is_dense = |pieces: &Vec<Piece>| pieces.iter().all(|piece| piece.is_broadcast() || piece.is_tiled(per_lane));
    let mut pieces = Vec::new();
    for (span, offsets) in address.offsets.chunks(address.span as usize).enumerate() {
        let first = span * offsets.len();
        match piece(first, offsets, size, per_lane).filter(|whole| whole.is_contiguous() || whole.is_broadcast()) {
            Some(whole) => pieces.push(whole),
            None => {
                let ways = [RUN, SHORT_RUN].into_iter().filter_map(|lanes| split(first, offsets, lanes));
                pieces.extend(ways.min_by_key(|pieces| !is_dense(pieces))?);
            }
        }
    }
    Some(pieces)
}

fn piece(first_lane: usize, offsets: &[i64], size: u64, per_lane: u32) -> Option<Piece> {
    let offset = *offsets.iter().min()?;
    let limit = MAX_WASTE * offsets.len() as u64 * u64::from(per_lane);
    let pick = |lane: &i64| {
        let bytes = lane.abs_diff(offset);
        (bytes % size == 0 && bytes / size < limit).then_some((bytes / size) as u32)
    };
    let picks: Vec<_> = offsets.iter().map(pick).collect::<Option<_>>()?;
    Some(Piece { first_lane, offset, elements: picks.iter().max()? + per_lane, picks })
}
