//! Bundles and modules: what is sound opens whole, and all else is an error.

use hipze_code_object::{
    CodeObject, Error,
    bundle::{self, Entry},
    manifest::{Data, Kernel, Manifest, Segment},
    module,
};
use proptest::prelude::*;

/// A header, a capability, a memory model and one type.
const WORDS: [u32; 12] = [0x0723_0203, 0x1_0400, 0, 2, 0, 0x2_0011, 6, 0x3_000e, 2, 2, 0x2_0013, 1];

fn open(image: &[u8]) -> Result<CodeObject, Error> {
    CodeObject::open(image, None, |_| Err(Error::NoUsableCode("there is no compiler to import it".into())))
}

fn manifest(data_bytes: usize) -> Manifest {
    let data = vec![Data { offset: 256, bytes: (0..data_bytes).map(|index| index as u8).collect() }];
    Manifest {
        kernels: vec![Kernel { name: "größe".into(), block_bytes: 8, ..Kernel::default() }],
        segment: Segment { size: 256 + data_bytes as u64, data, ..Segment::default() },
        architecture: None,
    }
}

fn bundled(id: &str, bytes: &[u8]) -> Vec<u8> {
    bundle::write(&[Entry { id: "host-x86_64-unknown-linux-gnu", bytes: &[] }, Entry { id, bytes }])
}

fn image() -> Vec<u8> {
    bundled("hip-spirv64-unknown-unknown-unknown-generic", &module::seal(&WORDS, &manifest(10)))
}

fn compressed(plain: &[u8], claimed_size: u64) -> Vec<u8> {
    let stream = miniz_oxide::deflate::compress_to_vec_zlib(plain, 6);
    [&b"CCOB\x03\0\0\0"[..], &(32 + stream.len() as u64).to_le_bytes(), &claimed_size.to_le_bytes(), &[0; 8], &stream]
        .concat()
}

#[test]
fn a_manifest_longer_than_one_instruction_survives() {
    let sealed = module::seal(&WORDS, &manifest(400_000));
    let opened = open(&[&sealed[..], b"what follows"].concat()).unwrap();
    assert_eq!(opened.manifest(), &manifest(400_000));
    assert_eq!(opened.bytes(), sealed);
}

#[test]
fn a_compressed_bundle_must_have_the_size_that_it_claims() {
    let (plain, size) = (image(), image().len() as u64);
    assert_eq!(open(&compressed(&plain, size)).unwrap().manifest(), &manifest(10));
    assert_eq!(bundle::length(&compressed(&plain, size)), Some(compressed(&plain, size).len()));
    for wrong in [size - 1, size + 1, u64::MAX] {
        assert!(matches!(open(&compressed(&plain, wrong)), Err(Error::Damaged(_))));
    }
}

#[test]
fn a_claim_past_a_limit_is_refused_by_name() {
    let refusal = |image: &[u8]| open(image).unwrap_err().to_string();
    let with = |at: usize, value: u64| [&image()[..at], &value.to_le_bytes(), &image()[at + 8..]].concat();
    assert!(refusal(&with(24, 4097)).contains("4097 entries in a bundle, and the limit is 4096"));
    assert!(refusal(&with(48, 4097)).contains("the name of a bundle's entry"));
    assert!(refusal(&compressed(&image(), (8 << 30) + 1)).contains("bytes in a decompressed bundle"));
    let kernels = vec![Kernel { block_bytes: 1 << 31, ..Kernel::default() }];
    assert!(refusal(&module::seal(&WORDS, &Manifest { kernels, ..manifest(0) })).contains("bytes of arguments"));
}

#[test]
fn no_cut_and_no_changed_bit_of_a_module_goes_unnoticed() {
    let sealed = module::seal(&WORDS, &manifest(10));
    for at in 0..sealed.len() {
        assert!(open(&sealed[..at]).is_err(), "cut at {at}");
        for bit in 0..8 {
            let mut changed = sealed.clone();
            changed[at] ^= 1 << bit;
            assert!(open(&changed).is_err(), "bit {bit} of byte {at}");
        }
    }
}

#[test]
fn foreign_code_is_refused_by_name() {
    let refusal = |image: &[u8]| match open(image) {
        Err(Error::NoUsableCode(cause)) => cause,
        other => panic!("{other:?}"),
    };
    assert!(refusal(&bundled("hipv4-amdgcn-amd-amdhsa--gfx950:xnack-", b"x")).contains("gfx950:xnack-"));
    assert!(refusal(&bundled("hip-spirv64-amd-amdhsa--amdgcnspirv", b"x")).contains("amdgcnspirv"));
    assert!(refusal(&WORDS.map(u32::to_le_bytes).concat()).contains("another HIP compiler"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn damage_gives_an_error_or_the_same_code(changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..6), packs: bool) {
        let mut image = if packs { compressed(&image(), image().len() as u64) } else { image() };
        for (at, byte) in changes {
            *at.get_mut(&mut image) = byte;
        }
        prop_assert!(open(&image).ok().is_none_or(|code| code.manifest() == &manifest(10)));
    }
}
