//! One line of assembly for a reference, and the comparison of what both compute.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use fastrand::Rng;
use hipze_compiler::front::amd::target::{Generations, Target};

use crate::{
    inputs,
    operand::Place,
    reference::{Reference, Sample, Shape},
    wave::*,
};

const SEED: u64 = 1;

/// The starts of the instructions that gfx9 gave `op_sel`. Its others with a result of 16 bits clear the other half.
const KEEP_HIGH_HALF_IN_GFX9: [&str; 13] = [
    "v_add_i16",
    "v_sub_i16",
    "v_mad_i16",
    "v_mad_u16",
    "v_fma_f16",
    "v_fma_mix",
    "v_mad_mix",
    "v_div_fixup_f16",
    "v_min3",
    "v_max3",
    "v_med3",
    "v_cvt_pk_fp8",
    "v_cvt_pk_bf8",
];

/// The scalar registers that hold a mask.
pub fn mask(target: &Target, first: usize) -> String {
    if target.wave_size == 64 { format!("s[{first}:{}]", first + 1) } else { format!("s{first}") }
}

/// What registers hold where no operand is.
static BACKGROUNDS: LazyLock<Vec<Wave>> = LazyLock::new(|| {
    let mut rng = Rng::with_seed(SEED);
    (0..61).map(|_| Wave::random(&mut rng)).collect()
});

pub struct Case<'a> {
    reference: &'a Reference,
    target: &'a Target<'a>,
    /// The assembler writes the halves of vector registers as `v1.l` and `v1.h`.
    names_halves: bool,
    literal: u64,
    /// Literals and the lane's ID have none.
    sources: Vec<Option<Location>>,
    results: Vec<Location>,
}

impl<'a> Case<'a> {
    /// One for each value of its literal.
    pub fn all_of(reference: &'a Reference, target: &'a Target) -> Vec<Self> {
        let literals: &[u64] = match reference.parameters.iter().find(|it| it.shape.place == Place::Literal) {
            None => &[0],
            Some(literal) if literal.shape.bits == 16 => &[0x7f, 0x3e01, 0x8000, 0xffff],
            Some(_) => &[0x3fc0_0001, 0x8000_1234],
        };
        let mut registers = SOURCES.into_iter();
        let mut source = |shape| locate(reference, shape, || registers.next().expect("there are three sources"));
        let sources: Vec<_> = reference.parameters.iter().map(|parameter| source(parameter.shape)).collect();
        let result = |&shape| locate(reference, shape, || DESTINATION).expect("a result is in a register");
        let mut results: Vec<_> = reference.results.iter().map(result).collect();
        if let [Location::Vector { bits: bits @ 16, .. }] = &mut results[..]
            && target.wave_size == 64
            && !KEEP_HIGH_HALF_IN_GFX9.iter().any(|start| reference.mnemonic.starts_with(start))
        {
            *bits = 32;
        }
        let names_halves =
            target.generation.intersects(Generations::GFX11_0 | Generations::GFX11_5 | Generations::GFX12)
                && !reference.mnemonic.starts_with("v_fma_mix");
        let case = |&literal| Self {
            reference,
            target,
            names_halves,
            literal,
            sources: sources.clone(),
            results: results.clone(),
        };
        literals.iter().map(case).collect()
    }

    pub fn text(&self) -> String {
        let Reference { mnemonic, modifiers, parameters, results, sequence, .. } = self.reference;
        if let Some(sequence) = sequence {
            return sequence.clone();
        }
        let results = results.iter().zip(self.results.iter().copied().map(Some));
        let sources = parameters.iter().map(|parameter| &parameter.shape).zip(self.sources.iter().copied());
        let operands: Vec<_> = results.chain(sources).filter_map(|(shape, at)| self.operand(shape.place, at)).collect();
        let other_half = if mnemonic.starts_with("v_dual_") { "v_dual_mov_b32 v3, v1 :: " } else { "" };
        // In gfx9 this has a destination besides EXEC.
        let spare = if mnemonic.starts_with("v_cmpx") && self.target.wave_size == 64 { "s[30:31]," } else { "" };
        format!("{other_half}{mnemonic} {spare} {} {modifiers}", operands.join(", "))
    }

    fn operand(&self, place: Place, location: Option<Location>) -> Option<String> {
        if !matches!(place, Place::Register | Place::HighHalf | Place::Mask | Place::Literal) {
            return None;
        }
        Some(match location {
            None => format!("{:#x}", self.literal),
            Some(Location::Vector { register, bits: 64, .. }) => format!("v[{register}:{}]", register + 1),
            Some(Location::Vector { register, bits: 16, shift }) if self.names_halves => {
                format!("v{register}.{}", if shift == 0 { 'l' } else { 'h' })
            }
            Some(Location::Vector { register, .. }) => format!("v{register}"),
            Some(Location::Scalar { register, bits: 64 }) => format!("s[{register}:{}]", register + 1),
            Some(Location::Scalar { register, .. }) => format!("s{register}"),
            Some(Location::MaskBit { register }) => mask(self.target, register),
        })
    }

    /// The error tells the first difference. Edge values run with all lanes active, and random ones with some.
    pub fn check(&self, mut run: impl FnMut(&Wave) -> Wave) -> Result<()> {
        let (parameters, mut rng) = (&self.reference.parameters, Rng::with_seed(SEED));
        let (edges, random) =
            (inputs::edge_samples(parameters, &mut rng), inputs::random_samples(parameters, &mut rng));
        let (lanes, mut backgrounds) = (if self.reference.is_scalar() { 1 } else { LANES }, BACKGROUNDS.iter().cycle());
        for (mut samples, has_idle_lanes) in [(edges, false), (random, true)] {
            for samples in samples.chunks_mut(lanes) {
                let mut wave = *backgrounds.next().expect("they repeat");
                let idle = if has_idle_lanes { rng.u32(..) & rng.u32(..) } else { 0 };
                *wave.scalar(EXEC) = !idle & if lanes == 1 { u32::MAX } else { low_bits(samples.len() as u32) as u32 };
                *wave.scalar(EXEC + 1) = 0;
                self.place(samples, &mut wave);
                let actual = run(&wave);
                let expected = self.expected(samples, wave, &actual);
                if actual != expected {
                    let (register, lane, actual, expected) = actual.difference(&expected).expect("they differ");
                    let sources = &samples[lane.min(samples.len() - 1)][..parameters.len()];
                    bail!("for {sources:x?}, {register} is {actual:#x} and not {expected:#x}");
                }
            }
        }
        Ok(())
    }

    /// Puts a sample in each lane, and corrects the samples for the sources that cannot be chosen.
    fn place(&self, samples: &mut [Sample], wave: &mut Wave) {
        for (index, (parameter, &location)) in self.reference.parameters.iter().zip(&self.sources).enumerate() {
            for (lane, sample) in samples.iter_mut().enumerate() {
                match location {
                    Some(location) => wave.set(location, lane, sample[index]),
                    None if parameter.shape.place == Place::Literal => sample[index] = self.literal,
                    None => sample[index] = lane as u64,
                }
            }
        }
    }

    fn expected(&self, samples: &[Sample], mut wave: Wave, actual: &Wave) -> Wave {
        let active = if self.reference.is_scalar() { 1 } else { *wave.scalar(EXEC) };
        // An idle lane keeps its vector registers, and gets a zero in a mask.
        for location in &self.results {
            if let Location::MaskBit { register } = *location {
                let bits = if register == SCC { 32 } else { self.target.wave_size };
                wave.set(Location::Scalar { register, bits }, 0, 0);
            }
        }
        for (lane, sample) in samples.iter().enumerate().filter(|(lane, _)| active >> lane & 1 != 0) {
            let mut values = Sample::default();
            for (value, &location) in values.iter_mut().zip(&self.results) {
                *value = actual.get(location, lane);
            }
            (self.reference.compute)(sample, &mut values);
            for (&value, &location) in values.iter().zip(&self.results) {
                wave.set(location, lane, value);
            }
        }
        *wave.scalar(DESTINATION_BY_LANE) = *wave.scalar(DESTINATION);
        *wave.scalar(EXEC_BY_LANE) = *wave.scalar(EXEC);
        wave
    }
}

/// Where an operand is. `register` gives the number of one that the instruction names.
fn locate(reference: &Reference, Shape { place, bits }: Shape, register: impl FnOnce() -> usize) -> Option<Location> {
    let register = match place {
        Place::Register | Place::HighHalf | Place::Mask => register(),
        Place::Destination => DESTINATION,
        Place::Scc => SCC,
        Place::Vcc => VCC,
        Place::Exec => EXEC,
        Place::Literal | Place::LaneId => return None,
    };
    Some(if bits == 1 {
        Location::MaskBit { register }
    } else if reference.is_scalar() {
        // The scalar unit zeroes the upper half for a result of 16 bits.
        let is_result = place == Place::Register && register == DESTINATION;
        Location::Scalar { register, bits: if is_result { bits.max(32) } else { bits } }
    } else {
        Location::Vector { register, shift: if place == Place::HighHalf { 16 } else { 0 }, bits }
    })
}
