//! Moves a matrix from one layout in a warp's registers to another, with one shuffle for each register.
//!
//! A layout says which bit of an element's coordinates each bit of its lane and of its register is. Bits that stay in
//! the lane only change the lane that a shuffle reads, and those that stay in the register only rename it. The others
//! trade places in pairs. For one pair, that is the transposition of 2 by 2 elements:
//!
//! ```text
//!            start     lane 1 swaps    the second register      lane 1 swaps
//!                                      comes from the other lane
//! lane 0     a b       a b             a c                      a c
//! lane 1     c d       d c             d b                      b d
//! ```

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bit {
    Row(u8),
    Column(u8),
    /// Of a word's place in the depth of a factor.
    Word(u8),
}

/// Both start with the lowest bit.
#[derive(Clone, Debug)]
pub struct Layout {
    pub lane: [Bit; 5],
    pub register: Vec<Bit>,
}

/// Emits code that all 32 lanes run.
pub trait Warp {
    type Value: Copy;

    fn constant(&mut self, word: u32) -> Self::Value;
    /// Whether the lane's number has this bit.
    fn has_bit(&mut self, bit: usize) -> Self::Value;
    fn select(&mut self, condition: Self::Value, then: Self::Value, otherwise: Self::Value) -> Self::Value;
    fn xor(&mut self, left: Self::Value, right: Self::Value) -> Self::Value;
    fn shuffle(&mut self, word: Self::Value, lane: Self::Value) -> Self::Value;
}

pub fn exchange<W: Warp>(warp: &mut W, from: &Layout, to: &Layout, words: &[W::Value]) -> Vec<W::Value> {
    let leaving = from.lane.into_iter().filter(|bit| to.register.contains(bit));
    let pairs: Vec<_> = leaving.zip(from.register.iter().copied().filter(|bit| to.lane.contains(bit))).collect();
    let place = |bits: &[Bit], bit| bits.iter().position(|&it| it == bit).expect("both layouts have the same bits");
    let traded = |bit| pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).find(|it| it.0 == bit).map_or(bit, |it| it.1);

    let mut words = words.to_vec();
    for &(leaves, enters) in &pairs {
        words = swap(warp, &words, place(&from.lane, leaves), place(&from.register, enters));
    }
    let zero = warp.constant(0);
    let first_source = to.lane.into_iter().enumerate().fold(zero, |source, (at, bit)| {
        let (is_set, there) = (warp.has_bit(at), warp.constant(1 << place(&from.lane, traded(bit))));
        let part = warp.select(is_set, there, zero);
        warp.xor(source, part)
    });
    for (index, word) in words.iter_mut().enumerate() {
        let crossing = pairs.iter().filter(|&&(_, enters)| index >> place(&from.register, enters) & 1 != 0);
        let step = warp.constant(crossing.map(|&(leaves, _)| 1 << place(&from.lane, leaves)).sum());
        let source = warp.xor(first_source, step);
        *word = warp.shuffle(*word, source);
    }
    for &(_, enters) in &pairs {
        words = swap(warp, &words, place(&to.lane, enters), place(&from.register, enters));
    }
    let old_index = |index: usize| -> usize {
        let bits = to.register.iter().enumerate();
        bits.map(|(at, &bit)| (index >> at & 1) << place(&from.register, traded(bit))).sum()
    };
    (0..words.len()).map(|index| words[old_index(index)]).collect()
}

/// Swaps the registers that differ in one bit, in the lanes that have another.
fn swap<W: Warp>(warp: &mut W, words: &[W::Value], lane_bit: usize, register_bit: usize) -> Vec<W::Value> {
    let swaps = warp.has_bit(lane_bit);
    (0..words.len()).map(|index| warp.select(swaps, words[index ^ 1 << register_bit], words[index])).collect()
}

/// A warp on the host, for tests of layouts.
#[cfg(test)]
pub struct Model;

#[cfg(test)]
impl Warp for Model {
    type Value = [u32; 32];

    fn constant(&mut self, word: u32) -> Self::Value {
        [word; 32]
    }

    fn has_bit(&mut self, bit: usize) -> Self::Value {
        std::array::from_fn(|lane| (lane >> bit & 1) as u32)
    }

    fn select(&mut self, condition: Self::Value, then: Self::Value, otherwise: Self::Value) -> Self::Value {
        std::array::from_fn(|lane| if condition[lane] != 0 { then[lane] } else { otherwise[lane] })
    }

    fn xor(&mut self, left: Self::Value, right: Self::Value) -> Self::Value {
        std::array::from_fn(|lane| left[lane] ^ right[lane])
    }

    fn shuffle(&mut self, word: Self::Value, lane: Self::Value) -> Self::Value {
        lane.map(|source| word[source as usize])
    }
}
