//! Our device-independent modules: valid SPIR-V that carries its manifest and a digest in `OpString`s.
//!
//! The first string is the seal, `hipze <convention> <length in bytes, 16 hex digits> <digest, 64 hex digits>`. The
//! digest is BLAKE3 of the whole module with those 64 digits as `0`. The manifest's JSON follows, cut into strings
//! that each start with `hipze:`.

use std::ops::Range;

use spirv::Op;

use crate::{
    Error, Result, convention,
    error::damaged,
    limits,
    manifest::Manifest,
    reader::{Reader, slice},
};

/// The start of the name of each function that multiplies a tile of a matrix, and that matrix hardware may replace.
pub const TILE_PREFIX: &str = "__hipze_tile_";
/// The compiler's own kernel for one warp, which stores 1 in a word for each lane if such products are right.
pub const MATRIX_CHECK_KERNEL: &str = "hipze_matrix_check";

pub const SPIRV_MAGIC: [u8; 4] = spirv::MAGIC_NUMBER.to_le_bytes();

const HEADER_WORDS: usize = 5;
const BOUND_WORD: usize = 3;
/// The instructions that come before any `OpString`.
const BEFORE_STRINGS: [Op; 7] = [
    Op::Capability,
    Op::Extension,
    Op::ExtInstImport,
    Op::MemoryModel,
    Op::EntryPoint,
    Op::ExecutionMode,
    Op::ExecutionModeId,
];
const SEAL: &str = "hipze ";
const PIECE: &str = "hipze:";
const PIECE_BYTES: usize = 60_000;
const DIGEST_DIGITS: usize = 64;

/// A module whose digest and manifest have been checked.
#[derive(Clone, Debug)]
pub struct Sealed<'a> {
    pub spirv: &'a [u8],
    pub convention: u32,
    pub manifest: Manifest,
    pub digest: blake3::Hash,
}

/// Adds the manifest and the seal to a SPIR-V module.
pub fn seal(words: &[u32], manifest: &Manifest) -> Vec<u8> {
    let mut split = HEADER_WORDS;
    while words.get(split).and_then(|&word| opcode(word)).is_some_and(|op| BEFORE_STRINGS.contains(&op)) {
        split += (words[split] >> 16) as usize;
    }
    let has_wide_warps = manifest.architecture.is_some_and(|it| it.warp_size != convention::WARP_SIZE);
    let version = format!("{SEAL}{} ", if has_wide_warps { convention::VERSION } else { 1 });
    let mut strings = vec![format!("{version}{:016x} {}", 0, "0".repeat(DIGEST_DIGITS))];
    let json = serde_json::to_string(manifest).expect("a manifest is plain data");
    let mut rest = json.as_str();
    while !rest.is_empty() {
        let (piece, tail) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
        strings.push(format!("{PIECE}{piece}"));
        rest = tail;
    }

    let mut head = words[..split].to_vec();
    head[BOUND_WORD] += strings.len() as u32;
    let mut bytes: Vec<u8> = head.iter().flat_map(|word| word.to_le_bytes()).collect();
    for (id, string) in (words[BOUND_WORD]..).zip(&strings) {
        let text_words = string.len() / 4 + 1;
        bytes.extend(((text_words as u32 + 2) << 16 | Op::String as u32).to_le_bytes());
        bytes.extend(id.to_le_bytes());
        bytes.extend(string.bytes().chain([0; 4]).take(text_words * 4));
    }
    bytes.extend(words[split..].iter().flat_map(|word| word.to_le_bytes()));

    let length_at = split * 4 + 8 + version.len();
    let length = format!("{:016x}", bytes.len());
    bytes[length_at..][..16].copy_from_slice(length.as_bytes());
    let digest = blake3::hash(&bytes);
    bytes[length_at + 17..][..DIGEST_DIGITS].copy_from_slice(digest.to_hex().as_bytes());
    bytes
}

/// Reads a module that [`seal`] made, in this or an earlier release. Other bytes may follow it.
pub fn open(bytes: &[u8]) -> Result<Sealed<'_>> {
    if !bytes.starts_with(&SPIRV_MAGIC) {
        return Err(damaged("its module is not SPIR-V"));
    }
    let strings = leading_strings(bytes)?;
    let Some(seal) = strings.first().filter(|range| bytes[(*range).clone()].starts_with(SEAL.as_bytes())) else {
        return Err(Error::NoUsableCode(
            "its SPIR-V was made by another HIP compiler; rebuild with hipze's hipcc".into(),
        ));
    };
    let (convention, length, digest) =
        parse_seal(&bytes[seal.clone()]).ok_or_else(|| damaged("its seal is unreadable"))?;
    let spirv = slice(bytes, 0, limits::CODE_BYTES.check(length)?)?;
    let mut hasher = blake3::Hasher::new();
    hasher.update(&bytes[..seal.end - DIGEST_DIGITS]).update(&[b'0'; DIGEST_DIGITS]);
    if hasher.update(spirv.get(seal.end..).unwrap_or_default()).finalize() != digest {
        return Err(damaged("its contents do not match their checksum"));
    }
    if convention > convention::VERSION {
        return Err(Error::NoUsableCode(format!(
            "it uses kernel convention {convention}, and this release knows up to {}; upgrade hipze",
            convention::VERSION
        )));
    }
    let pieces = strings[1..].iter().map_while(|range| bytes[range.clone()].strip_prefix(PIECE.as_bytes()));
    let manifest: Manifest = serde_json::from_slice(&pieces.collect::<Vec<_>>().concat())
        .map_err(|error| damaged(format!("its manifest is unreadable: {error}")))?;
    manifest.validate().map_err(damaged)?;
    Ok(Sealed { spirv, convention, manifest, digest })
}

/// A kernel's SPIR-V without the source lines that `-g` leaves in it.
pub fn without_lines(spirv: &[u8]) -> Vec<u8> {
    let kept = pieces(spirv).filter(|(op, _)| !matches!(op, Some(Op::String | Op::Line | Op::NoLine)));
    kept.map(|(_, bytes)| bytes).collect::<Vec<_>>().concat()
}

/// The header and then each instruction, with its opcode. A damaged one is cut to what is there.
pub fn pieces(spirv: &[u8]) -> impl Iterator<Item = (Option<Op>, &[u8])> {
    let (header, mut rest) = spirv.split_at(spirv.len().min(HEADER_WORDS * 4));
    std::iter::once((None, header)).chain(std::iter::from_fn(move || {
        let first = u32::from_le_bytes(*rest.first_chunk()?);
        let instruction = rest.split_off(..((first >> 16) as usize * 4).clamp(4, rest.len()))?;
        Some((opcode(first), instruction))
    }))
}

/// Whether a kernel's SPIR-V may have a function with [`TILE_PREFIX`].
pub fn has_tiles(spirv: &[u8]) -> bool {
    spirv.windows(TILE_PREFIX.len()).any(|bytes| bytes == TILE_PREFIX.as_bytes())
}

/// The opcode in an instruction's first word, if it is a known one.
pub fn opcode(first_word: u32) -> Option<Op> {
    Op::from_u32(first_word & 0xffff)
}

fn parse_seal(seal: &[u8]) -> Option<(u32, u64, blake3::Hash)> {
    let fields: Vec<_> = str::from_utf8(seal).ok()?.split(' ').collect();
    let [_, convention, length, hex] = fields[..] else { return None };
    let digest = blake3::Hash::from_hex(hex).ok().filter(|digest| digest.to_hex().as_str() == hex)?;
    Some((convention.parse().ok()?, u64::from_str_radix(length, 16).ok()?, digest))
}

/// Where the text of each `OpString` lies, up to the first instruction that must follow them.
fn leading_strings(bytes: &[u8]) -> Result<Vec<Range<usize>>> {
    let mut reader = Reader::new(bytes, HEADER_WORDS * 4);
    let mut strings = Vec::new();
    while reader.position() != bytes.len() {
        let (Some(op), words) = (opcode(reader.uint(2)? as u32), reader.uint(2)?) else { break };
        if op != Op::String && !(strings.is_empty() && BEFORE_STRINGS.contains(&op)) {
            break;
        }
        let start = reader.position() + 4;
        let operands = reader.take(words.checked_sub(1).ok_or_else(|| damaged("an instruction has no length"))? * 4)?;
        if op == Op::String {
            let length = operands.iter().skip(4).position(|&byte| byte == 0);
            strings.push(start..start + length.ok_or_else(|| damaged("a string has no end"))?);
        }
    }
    Ok(strings)
}
