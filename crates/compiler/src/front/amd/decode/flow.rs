//! Decodes a function and follows its control flow.
//!
//! Calls and far jumps go through registers, and private memory is reached through a descriptor in registers. So this
//! tracks the few kinds of value that tell where those lead, also through the vector lanes that they are spilled to.
//!
//! ```text
//! s_getpc_b64 s[4:5]              s4 = Low(next), s5 = High(next)
//! s_add_u32 s4, s4, 0x100         s4 = Adding(next, 0x100)
//! s_addc_u32 s5, s5, 0            s4 = Low(next + 0x100), s5 = High(next + 0x100)
//! s_swappc_b64 s[30:31], s[4:5]   calls next + 0x100
//! ```
//!
//! Hand-written kernels also call *subroutines*: labels within themselves, which return through any pair of registers.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet, btree_map::Entry},
};

use anyhow::Result;
use hipze_code_object::amd::{Descriptor, Image};

use super::{
    Decoder,
    syntax::{Instruction, OperandKind},
};
use crate::front::amd::table::{Arithmetic, Control, CrossLane, Logic, Memory, Operation, Scalar, Segment, U64};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Known {
    /// The halves of an address in the code object.
    Low(u64),
    High(u64),
    /// The low half of an address, with the constant that was just added to it.
    Adding(u64, u32),
    /// The sum of two constants, as hand-written code computes the distance of a far jump.
    Distance(u32),
    ReturnAddress,
    /// The last word of the descriptor of private memory.
    Scratch,
}

/// A scalar register, or a lane of a vector register.
pub(super) type Location = (u32, Option<i64>);
type Facts = BTreeMap<Location, Known>;

/// Where a jump through registers leads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Callee {
    Address(u64),
    Return,
    Unknown,
}

pub struct Function {
    pub start: u64,
    /// Those that can be reached.
    pub instructions: BTreeMap<u64, Instruction>,
    pub block_starts: BTreeSet<u64>,
    /// Where each `s_setpc` and `s_swappc` leads.
    pub callees: BTreeMap<u64, Callee>,
    /// The buffer instructions that reach private memory.
    pub scratch_accesses: BTreeSet<u64>,
    /// The functions whose address it computes. For each computation: the address of the instruction after it, and the
    /// register that holds the low half.
    pub(super) mentions: BTreeMap<u64, BTreeSet<(u64, Location)>>,
    /// The places within itself whose address it computes, other than to jump there.
    pub subroutines: BTreeSet<u64>,
    /// What `fences` has found out about it.
    pub repeats_waits: OnceCell<bool>,
    pub has_uncached_store: OnceCell<bool>,
}

impl Function {
    /// A kernel has a descriptor.
    pub(super) fn read(image: &Image, decoder: &Decoder, start: u64, kernel: Option<Descriptor>) -> Result<Self> {
        let mut first = Facts::from([((3, None), Known::Scratch)]);
        if kernel.is_none() {
            first.insert((30, None), Known::ReturnAddress);
        }
        let entry = start + kernel.map_or(0, |it| it.skipped_bytes());
        Self::follow(image, decoder, image.code(start)?, start, entry, first)
    }

    pub(super) fn read_subroutine(&self, image: &Image, decoder: &Decoder, start: u64) -> Result<Self> {
        let calls = self.instructions.values().filter(|it| it.operation == Operation::Control(Control::SwapPc));
        let first = calls.filter_map(|call| match call.operands.first()?.kind {
            OperandKind::Scalar(register, _) => Some(((register, None), Known::ReturnAddress)),
            _ => None,
        });
        let code = &image.code(self.start)?[(start - self.start) as usize..];
        Self::follow(image, decoder, code, start, start, first.collect())
    }

    /// `code` lies at `start`, and `first` holds at `entry`.
    fn follow(image: &Image, decoder: &Decoder, code: &[u8], start: u64, entry: u64, first: Facts) -> Result<Self> {
        let size = code.len() as u64;
        let mut this = Self {
            start,
            instructions: BTreeMap::new(),
            block_starts: BTreeSet::from([entry]),
            callees: BTreeMap::new(),
            scratch_accesses: BTreeSet::new(),
            mentions: BTreeMap::new(),
            subroutines: BTreeSet::new(),
            repeats_waits: OnceCell::new(),
            has_uncached_store: OnceCell::new(),
        };
        let (mut before, mut work) = (BTreeMap::from([(entry, first)]), BTreeSet::from([entry]));
        while let Some(address) = work.pop_first() {
            if let Entry::Vacant(new) = this.instructions.entry(address) {
                new.insert(decoder.decode(code.get((address - start) as usize..).unwrap_or_default(), address)?);
            }
            let mut facts = before[&address].clone();
            this.step(address, &mut facts, image);
            let (jump, next) = this.jump_and_next(&this.instructions[&address]);
            // A call of a function that never returns may be the last instruction.
            let [jump, next] = [jump, next].map(|to| to.filter(|to| to.wrapping_sub(start) < size));
            this.block_starts.extend(jump.into_iter().flat_map(|jump| next.into_iter().chain([jump])));
            for successor in jump.into_iter().chain(next) {
                let old = before.get(&successor);
                let mut met = facts.clone();
                met.retain(|location, known| old.is_none_or(|old| old.get(location) == Some(known)));
                if old != Some(&met) {
                    before.insert(successor, met);
                    work.insert(successor);
                }
            }
        }
        let is_subroutine = |to: &u64| to.wrapping_sub(start) < size && !this.instructions.contains_key(to);
        this.subroutines = this.mentions.keys().copied().filter(is_subroutine).collect();
        this.mentions.retain(|to, _| image.functions.contains_key(to));
        // gfx12 extends the 48 bits of its program counter. The addresses that stand for those may have more.
        for (address, instruction) in &mut this.instructions {
            if instruction.operation == Operation::Scalar(Scalar::ExtendShort)
                && let Some(&OperandKind::Scalar(source, _)) = instruction.operands.get(1).map(|it| &it.kind)
                && let Some(Known::High(_)) = before[address].get(&(source, None))
            {
                instruction.operation = Operation::Scalar(Scalar::Logic { logic: Logic::Move, bits: 32 });
            }
        }
        this.apply_index_mode(decoder.instructions.find("v_mov_b32").map(|row| row.operation));
        this.drop_needless_signals();
        Ok(this)
    }

    /// Whether it uses a buffer other than that of private memory.
    pub fn has_buffer_accesses(&self) -> bool {
        self.instructions.values().any(|instruction| {
            matches!(instruction.operation, Operation::Memory(Memory { segment: Segment::Buffer, .. }))
                && !self.scratch_accesses.contains(&instruction.address)
        })
    }

    /// About how many loops an instruction is in: the places before it to which later instructions branch.
    pub fn loops_around(&self, address: u64) -> usize {
        let is_branch =
            |it: &&Instruction| matches!(it.operation, Operation::Control(Control::Branch | Control::BranchIf { .. }));
        let targets =
            self.instructions.range(address..).map(|(_, it)| it).filter(is_branch).map(Instruction::branch_target);
        targets.filter(|&target| target <= address).collect::<BTreeSet<_>>().len()
    }

    /// Where an instruction may jump to, and the next one if it may go on.
    pub(super) fn jump_and_next(&self, instruction: &Instruction) -> (Option<u64>, Option<u64>) {
        let next = Some(instruction.next_address());
        match instruction.operation {
            Operation::Control(Control::Branch) => (Some(instruction.branch_target()), None),
            Operation::Control(Control::BranchIf { .. }) => (Some(instruction.branch_target()), next),
            Operation::Control(Control::SetPc) if let Callee::Address(to) = self.callees[&instruction.address] => {
                (Some(to), None)
            }
            Operation::Control(Control::SetPc | Control::EndProgram | Control::Trap) => (None, None),
            _ => (None, next),
        }
    }

    /// Updates the facts.
    fn step(&mut self, address: u64, facts: &mut Facts, image: &Image) {
        let instruction = &self.instructions[&address];
        let kind = |index: usize| instruction.operands.get(index).map_or(&OperandKind::Null, |operand| &operand.kind);
        let scalar = |index, part| {
            if let OperandKind::Scalar(first, _) = kind(index) { Some((first + part, None)) } else { None }
        };
        let known = |index, part| facts.get(&scalar(index, part)?).copied();
        let number = |index| match *kind(index) {
            OperandKind::Inline(value) => Some(value),
            OperandKind::Literal(value) => Some(value.into()),
            OperandKind::Null => Some(0),
            _ if let Some(Known::Distance(distance)) = known(index, 0) => Some(distance.into()),
            _ => None,
        };
        let address_in = |index| match (known(index, 0), known(index, 1)) {
            (Some(Known::Low(low)), Some(Known::High(high))) if low == high => Some(low),
            _ => None,
        };
        let callee = |index| match address_in(index) {
            _ if known(index, 0) == Some(Known::ReturnAddress) => Callee::Return,
            Some(address) => Callee::Address(address),
            None => Callee::Unknown,
        };
        let halves =
            |address| vec![(scalar(0, 0), Some(Known::Low(address))), (scalar(0, 1), Some(Known::High(address)))];
        let learned = match instruction.operation {
            Operation::Control(Control::SetPc) => {
                self.callees.insert(address, callee(0));
                return;
            }
            Operation::Control(Control::SwapPc) => {
                self.callees.insert(address, callee(1));
                Vec::new()
            }
            Operation::Scalar(Scalar::GetPc) => halves(instruction.next_address()),
            Operation::Scalar(Scalar::ExtendShort) => {
                vec![(scalar(0, 0), known(1, 0).filter(|fact| matches!(fact, Known::High(_))))]
            }
            Operation::Scalar(Scalar::Arithmetic { kind: Arithmetic::Add, signed: false }) => {
                match (known(1, 0), number(2)) {
                    (Some(Known::Low(base)), Some(low)) => vec![(scalar(0, 0), Some(Known::Adding(base, low as u32)))],
                    _ => Vec::new(),
                }
            }
            Operation::Scalar(Scalar::Arithmetic { kind: Arithmetic::Add, signed: true }) => {
                vec![(scalar(0, 0), number(1).zip(number(2)).map(|(a, b)| Known::Distance((a + b) as u32)))]
            }
            Operation::Scalar(Scalar::Arithmetic { kind: Arithmetic::AddWithCarry, .. }) => {
                let adding = facts.iter().find_map(|(&location, &fact)| match fact {
                    Known::Adding(base, low) if known(1, 0) == Some(Known::High(base)) => {
                        Some((location, base.wrapping_add((number(2)? as u64) << 32 | u64::from(low))))
                    }
                    _ => None,
                });
                adding.map_or_else(Vec::new, |(low, sum)| {
                    self.mentions.entry(sum).or_default().insert((instruction.next_address(), low));
                    vec![(Some(low), Some(Known::Low(sum))), (scalar(0, 0), Some(Known::High(sum)))]
                })
            }
            // An entry of the global offset table, unlike a variable, keeps its value.
            Operation::ScalarLoad(U64) => {
                let entry = address_in(1)
                    .zip(number(2))
                    .and_then(|(base, offset)| image.fixed_pointer(base.wrapping_add_signed(offset)));
                entry.map_or_else(Vec::new, halves)
            }
            Operation::Memory(Memory { segment: Segment::Buffer, .. }) => {
                if known(2, 3) == Some(Known::Scratch) {
                    self.scratch_accesses.insert(address);
                } else {
                    self.scratch_accesses.remove(&address);
                }
                Vec::new()
            }
            _ => {
                let fact = |from: Option<Location>| facts.get(&from?).copied();
                copies(instruction).into_iter().map(|(to, from)| (Some(to), fact(from))).collect()
            }
        };
        for operand in instruction.operands.iter().take(instruction.operation.destinations()) {
            if let OperandKind::Scalar(first, count) = operand.kind {
                facts.retain(|&(register, lane), _| lane.is_some() || !(first..first + count).contains(&register));
            }
        }
        for (location, fact) in learned.into_iter().filter_map(|(location, fact)| Some((location?, fact))) {
            match fact {
                Some(fact) => facts.insert(location, fact),
                None => facts.remove(&location),
            };
        }
    }
}

/// The locations that a scalar move, a spill to a lane or a reload writes, each with its source if that is a location too.
pub(super) fn copies(instruction: &Instruction) -> Vec<(Location, Option<Location>)> {
    let kind = |index: usize| instruction.operands.get(index).map(|operand| &operand.kind);
    let location = |index, part| match (kind(index)?, kind(2)) {
        (OperandKind::Scalar(first, _), _) => Some((first + part, None)),
        (&OperandKind::Vector(register, _), Some(&OperandKind::Inline(lane))) => Some((register, Some(lane))),
        _ => None,
    };
    let words = match instruction.operation {
        Operation::Scalar(Scalar::Logic { logic: Logic::Move, bits }) => bits / 32,
        Operation::CrossLane(CrossLane::ReadLane | CrossLane::WriteLane) => 1,
        _ => 0,
    };
    (0..words).filter_map(|part| Some((location(0, part)?, location(1, part)))).collect()
}
