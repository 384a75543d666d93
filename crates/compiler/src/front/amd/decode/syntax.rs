//! Instructions, parsed from the disassembler's text.

use std::fmt;

use anyhow::{Context, Result, bail};

use crate::front::amd::table::{Control, FencePart, Implicit, InstructionSet, Operation};

/// The numbers of the scalar registers that have names.
const FLAT_SCRATCH: u32 = 102;
pub const VCC: u32 = 106;
pub const TTMP: u32 = 108;
pub const M0: u32 = 124;
pub const EXEC: u32 = 126;

/// The accumulation registers of gfx908 and later count as vector registers from this number on.
const FIRST_AGPR: u32 = 256;

/// A load into shared memory names no destination. It gets this vector register, which no hardware has.
const TO_SHARED: u32 = 1024;

#[derive(Clone, Debug)]
pub struct Instruction {
    pub address: u64,
    /// The encoding, for the fields that the text shows as symbols.
    pub words: Vec<u32>,
    /// Only for messages.
    pub text: String,
    pub operation: Operation,
    /// These two are as in its row.
    pub clears_high_half: bool,
    pub repeats_constants: bool,
    /// Those of the text, and then an implicit one.
    pub operands: Vec<Operand>,
    modifiers: Vec<(String, String)>,
    /// The second half of a `v_dual` pair.
    pub vopd_second: Option<Box<Instruction>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub kind: OperandKind,
    pub negate: bool,
    pub absolute: bool,
    pub sign_extend: bool,
    /// The high half of a register, for a 16-bit operand.
    pub high: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum OperandKind {
    /// The first register, and how many.
    Scalar(u32, u32),
    Vector(u32, u32),
    /// A small integer, which extends to any width.
    Inline(i64),
    Real(f64),
    /// 32 bits that follow the instruction.
    Literal(u32),
    /// `null` or `off`.
    Null,
    Named(String),
}

const FLAGS: [&str; 15] = [
    "glc",
    "slc",
    "dlc",
    "sc0",
    "sc1",
    "nt",
    "offen",
    "idxen",
    "clamp",
    "gds",
    "lds",
    "tfe",
    "high",
    "row_mirror",
    "row_half_mirror",
];

/// The disassembler appends these to tell an instruction's encoding.
const ENCODINGS: [&str; 4] = ["_dpp", "_sdwa", "_e32", "_e64"];

/// The name of an instruction's row.
pub fn mnemonic(text: &str) -> &str {
    let printed = text.split_whitespace().next().unwrap_or_default();
    ENCODINGS.iter().fold(printed, |name, encoding| name.strip_suffix(encoding).unwrap_or(name))
}

impl fmt::Display for Instruction {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}` at {:#x}", self.text, self.address)
    }
}

impl Instruction {
    pub(super) fn parse(instructions: &InstructionSet, address: u64, words: Vec<u32>, text: &str) -> Self {
        let (own, vopd_second) =
            text.split_once("::").map_or((text, None), |(own, vopd_second)| (own, Some(vopd_second)));
        let vopd_second =
            vopd_second.map(|vopd_second| Box::new(Self::parse(instructions, address, words.clone(), vopd_second)));
        let mut depth = 0;
        let tokens = own
            .split(|letter: char| {
                depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
                depth == 0 && (letter == ',' || letter.is_whitespace())
            })
            .filter(|token| !token.is_empty());
        let (mut operands, mut modifiers) = (Vec::new(), Vec::<(String, String)>::new());
        for token in tokens.skip(1) {
            match token.split_once(':').filter(|(key, _)| !key.contains(['[', '('])) {
                Some((key, value)) => modifiers.push((key.into(), value.into())),
                None if FLAGS.contains(&token) => modifiers.push((token.into(), String::new())),
                None => operands.push(Operand::parse(token)),
            }
        }
        let row = instructions.find(mnemonic(own));
        let scalars = |first, bits: u32| Operand::plain(OperandKind::Scalar(first, bits / 32));
        match row.and_then(|row| row.implicit) {
            Some(Implicit::Destination) => operands.extend(operands.first().cloned()),
            Some(Implicit::Vcc) => operands.push(scalars(VCC, instructions.wave_size)),
            Some(Implicit::Exec) => operands.push(scalars(EXEC, instructions.wave_size)),
            Some(Implicit::ExecBits(bits)) => operands.push(scalars(EXEC, bits)),
            Some(Implicit::ToShared) => modifiers.push(("lds".into(), String::new())),
            None => {}
        }
        if modifiers.iter().any(|(key, _)| key == "lds") {
            operands.insert(0, Operand::plain(OperandKind::Vector(TO_SHARED, 1)));
        }
        let is_wide = || modifiers.iter().any(|(key, value)| key == "scope" && value != "SCOPE_SE");
        let operation = match row.map_or(Operation::Refused("it is not supported"), |row| row.operation) {
            Operation::Fence(FencePart::ScopedAcquire) if is_wide() => Operation::Fence(FencePart::DeviceAcquire),
            Operation::Fence(FencePart::ScopedAcquire) => Operation::Fence(FencePart::GroupAcquire),
            operation => operation,
        };
        let clears_high_half = row.is_some_and(|row| row.clears_high_half);
        let (text, repeats_constants) = (text.trim().into(), row.is_some_and(|row| row.repeats_constants));
        Self { address, words, text, operation, clears_high_half, repeats_constants, operands, modifiers, vopd_second }
    }

    /// An `s_branch` over so many words.
    pub(super) fn branch(address: u64, distance: i16) -> Self {
        let (words, operation) = (vec![u32::from(distance as u16)], Operation::Control(Control::Branch));
        Self {
            address,
            words,
            text: "s_branch".into(),
            operation,
            clears_high_half: false,
            repeats_constants: false,
            operands: Vec::new(),
            modifiers: Vec::new(),
            vopd_second: None,
        }
    }

    pub fn next_address(&self) -> u64 {
        self.address + 4 * self.words.len() as u64
    }

    /// The 16-bit constant in the first word.
    pub fn immediate(&self) -> i16 {
        self.words[0] as i16
    }

    pub fn branch_target(&self) -> u64 {
        self.next_address().wrapping_add_signed(4 * i64::from(self.immediate()))
    }

    /// Whether an operand is this symbol, such as `sendmsg(MSG_INTERRUPT)`.
    pub fn has_symbol(&self, symbol: &str) -> bool {
        self.operands.iter().any(|operand| matches!(&operand.kind, OperandKind::Named(name) if name == symbol))
    }

    pub fn modifier(&self, key: &str) -> Option<&str> {
        self.modifiers.iter().find(|(found, _)| found == key).map(|(_, value)| value.as_str())
    }

    pub fn has(&self, key: &str) -> bool {
        self.modifier(key).is_some()
    }

    pub fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.has(key))
    }

    /// A modifier's number, or 0 without it.
    pub fn number(&self, key: &str) -> Result<i64> {
        self.modifier(key).map_or(Ok(0), |value| integer(value).with_context(|| format!("{key}:{value} is no number")))
    }

    /// One entry of a modifier such as `op_sel:[0,1,0]`.
    pub fn bit(&self, key: &str, index: usize) -> Option<bool> {
        Some(self.modifier(key)?.trim_matches(['[', ']']).split(',').nth(index)? == "1")
    }

    /// The same, for a modifier whose entries are 0 by default.
    pub fn is_set(&self, key: &str, index: usize) -> bool {
        self.bit(key, index) == Some(true)
    }

    /// Refuses the modifiers that the caller does not handle.
    pub fn allow(&self, handled: &[&str]) -> Result<()> {
        match self.modifiers.iter().find(|(key, _)| !handled.contains(&key.as_str())) {
            Some((key, _)) => bail!("the modifier {key} is not supported"),
            None => Ok(()),
        }
    }
}

impl Operand {
    fn plain(kind: OperandKind) -> Self {
        Self { kind, negate: false, absolute: false, sign_extend: false, high: false }
    }

    fn parse(token: &str) -> Self {
        let inside = |open, close| token.strip_prefix(open)?.strip_suffix(close).map(Self::parse);
        if let Some(inner) = inside("neg(", ")")
            .or_else(|| token.starts_with('-').then(|| inside("-", "")).flatten().filter(Self::takes_sign))
        {
            return Self { negate: true, ..inner };
        }
        if let Some(inner) = inside("|", "|").or_else(|| inside("abs(", ")")) {
            return Self { absolute: true, ..inner };
        }
        if let Some(inner) = inside("sext(", ")") {
            return Self { sign_extend: true, ..inner };
        }
        if let Some(inner) = inside("", ".h") {
            return Self { high: true, ..inner };
        }
        inside("lit(", ")").or_else(|| inside("", ".l")).unwrap_or_else(|| Self::plain(operand_kind(token)))
    }

    /// Whether a minus in front of this is a modifier, and not part of a number.
    fn takes_sign(&self) -> bool {
        self.absolute || matches!(self.kind, OperandKind::Scalar(..) | OperandKind::Vector(..) | OperandKind::Named(_))
    }

    pub fn is_inline_constant(&self) -> bool {
        matches!(self.kind, OperandKind::Inline(_) | OperandKind::Real(_))
    }

    pub fn is_plain(&self) -> bool {
        *self == Self::plain(self.kind.clone())
    }
}

fn integer(text: &str) -> Option<i64> {
    match text.strip_prefix('-') {
        Some(magnitude) => integer(magnitude).map(i64::wrapping_neg),
        None => text
            .strip_prefix("0x")
            .map_or_else(|| text.parse().ok(), |hex| u64::from_str_radix(hex, 16).ok().map(|bits| bits as i64)),
    }
}

fn operand_kind(token: &str) -> OperandKind {
    let registers = |prefix| {
        let range = token.strip_prefix(prefix)?.trim_matches(['[', ']']);
        let (first, last) = range.split_once(':').unwrap_or((range, range));
        let first: u32 = first.parse().ok()?;
        Some((first, last.parse::<u32>().ok()?.checked_sub(first)? + 1))
    };
    match token {
        "null" | "off" => OperandKind::Null,
        "flat_scratch_lo" => OperandKind::Scalar(FLAT_SCRATCH, 1),
        "flat_scratch_hi" => OperandKind::Scalar(FLAT_SCRATCH + 1, 1),
        "flat_scratch" => OperandKind::Scalar(FLAT_SCRATCH, 2),
        "vcc_lo" => OperandKind::Scalar(VCC, 1),
        "vcc_hi" => OperandKind::Scalar(VCC + 1, 1),
        "vcc" => OperandKind::Scalar(VCC, 2),
        "m0" => OperandKind::Scalar(M0, 1),
        "exec_lo" => OperandKind::Scalar(EXEC, 1),
        "exec_hi" => OperandKind::Scalar(EXEC + 1, 1),
        "exec" => OperandKind::Scalar(EXEC, 2),
        // The text rounds this constant.
        _ if token.starts_with("0.15915") => OperandKind::Real(f64::from_bits(0x3fc4_5f30_6dc9_c882)),
        _ if token.starts_with("0x") => integer(token)
            .and_then(|bits| bits.try_into().ok())
            .map_or(OperandKind::Named(token.into()), OperandKind::Literal),
        _ => (registers("s").map(|(first, count)| OperandKind::Scalar(first, count)))
            .or_else(|| registers("v").map(|(first, count)| OperandKind::Vector(first, count)))
            .or_else(|| registers("ttmp").map(|(first, count)| OperandKind::Scalar(TTMP + first, count)))
            .or_else(|| registers("a").map(|(first, count)| OperandKind::Vector(FIRST_AGPR + first, count)))
            .or_else(|| integer(token).map(OperandKind::Inline))
            .or_else(|| token.parse().ok().filter(|_| token.contains('.')).map(OperandKind::Real))
            .unwrap_or_else(|| OperandKind::Named(token.into())),
    }
}
