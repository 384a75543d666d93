//! Seeded damage to sound input never makes a reader panic, crash or break its promises.

use std::cell::Cell;

use hipze_code_object::amd::Image;
use hipze_compiler_client::image;
use hipze_fuzz::{BUNDLES, CODE_OBJECTS, Reader, SPIRV};
use proptest::{
    prelude::*,
    sample::Index,
    test_runner::{RngSeed, TestRunner},
};

#[derive(Clone, Debug)]
enum Damage {
    Byte(Index, u8),
    /// Puts the second word in the place of the first, which in SPIR-V swaps one ID for another.
    Word(Index, Index),
    Extreme(Index, u64),
    Cut(Index),
}

impl Damage {
    fn any() -> impl Strategy<Value = Self> {
        let extremes = prop::sample::select(vec![0, 1 << 31, u32::MAX.into(), 1 << 63, u64::MAX]);
        prop_oneof![
            4 => any::<(Index, u8)>().prop_map(|(at, byte)| Self::Byte(at, byte)),
            4 => any::<(Index, Index)>().prop_map(|(to, from)| Self::Word(to, from)),
            2 => (any::<Index>(), extremes).prop_map(|(at, value)| Self::Extreme(at, value)),
            1 => any::<Index>().prop_map(Self::Cut),
        ]
    }

    fn apply(&self, input: &mut Vec<u8>) {
        let word = |at: &Index| at.index(input.len() / 4 - 1) * 4;
        match self {
            Self::Byte(at, byte) => *at.get_mut(input) = *byte,
            Self::Word(to, from) => {
                let (to, from) = (word(to), word(from));
                input.copy_within(from..from + 4, to);
            }
            Self::Extreme(at, value) => {
                let at = word(at);
                input[at..at + 8].copy_from_slice(&value.to_le_bytes());
            }
            Self::Cut(at) => input.truncate(at.index(input.len()).max(8)),
        }
    }
}

fn survives(reader: Reader, cases: u32) {
    let seeds = (reader.seeds)();
    assert!(seeds.iter().all(|seed| (reader.read)(seed)), "a seed is refused");
    let config = ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    let accepted = Cell::new(0);
    let test = |(seed, damages): (Index, Vec<Damage>)| {
        let mut input = seed.get(&seeds).clone();
        damages.iter().for_each(|damage| damage.apply(&mut input));
        accepted.update(|count| count + u32::from((reader.read)(&input)));
        Ok(())
    };
    TestRunner::new(config).run(&(any::<Index>(), prop::collection::vec(Damage::any(), 1..4)), test).unwrap();
    assert!((1..cases).contains(&accepted.get()), "the damage must be mild at times, and fatal at others");
}

#[test]
fn bundles() {
    survives(BUNDLES, 3000);
}

#[test]
fn code_objects() {
    survives(CODE_OBJECTS, 3000);
}

#[test]
fn spirv() {
    survives(SPIRV, 1500);
}

#[test]
fn sections_may_neither_overlap_nor_wrap() {
    const HEADER_BYTES: usize = 64;
    let object = (CODE_OBJECTS.seeds)().remove(0);
    let last = object.len() - HEADER_BYTES;
    // The section table ends the file, so the last header can be rewritten: its type, flags, address, offset and size.
    let with_last = |kind: u32, fields: [u64; 4]| {
        let fields = fields.map(u64::to_le_bytes);
        [&object[..last + 4], &kind.to_le_bytes(), fields.as_flattened(), &object[last + 40..]].concat()
    };
    let overlapping = image::open(&with_last(1, [2, 0, 0, object.len() as u64])).unwrap_err();
    assert!(overlapping.to_string().contains("overlap"), "{overlapping}");
    let mut wrapping = object.clone();
    let first = u64::from_le_bytes(*object[40..].first_chunk().unwrap()) as usize;
    wrapping[first..][..HEADER_BYTES].copy_from_slice(&with_last(8, [2, u64::MAX, 0, u64::MAX])[last..]);
    assert!(Image::parse(&wrapping).unwrap().read(1 << 40, 4).is_err());
}

#[test]
fn spirv_that_would_trip_rspirv_is_refused() {
    const EXTENSION: u32 = 10;
    const SPEC_CONSTANT_OP: u32 = 52;
    let header = &(SPIRV.seeds)()[0][..20];
    for words in [&[9 << 16 | EXTENSION, 0][..], &[5 << 16 | SPEC_CONSTANT_OP, 1, 2, SPEC_CONSTANT_OP, 0]] {
        let input = Vec::from_iter(header.iter().copied().chain(words.iter().flat_map(|word| word.to_le_bytes())));
        assert!(!(SPIRV.read)(&input));
    }
}
