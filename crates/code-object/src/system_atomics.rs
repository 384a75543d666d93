//! Which of a kernel's arguments its atomics of system scope work on.
//!
//! Each such atomic's address is followed backwards through casts, offsets, selections and phis, to loads from the
//! argument block. For `atomicAdd_system((flag ? a : b) + i, 1)` that gives the words of `a` and `b`. An address from
//! anywhere else, such as memory or a call, may be that of any argument.

use std::collections::{HashMap, HashSet};

use spirv::{Op, Scope};

use crate::module::opcode;

const HEADER_WORDS: usize = 5;

/// The instructions that the search knows, by their result: the opcode, and the operands after the result.
#[derive(Default)]
struct Definitions<'a> {
    all: HashMap<u32, (Op, &'a [u32])>,
    /// The entry point's first parameter.
    block: Option<u32>,
    /// The address and the scope of each atomic that reads and writes.
    atomics: Vec<(u32, u32)>,
}

/// The indices of the 64-bit words of the argument block that the addresses come from, or `None` if that cannot be
/// told. `spirv` holds one kernel.
pub fn argument_words(spirv: &[u8]) -> Option<Vec<usize>> {
    let words: Vec<u32> = spirv.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let definitions = Definitions::read(words.get(HEADER_WORDS..)?)?;
    let is_system = |scope| definitions.constant(scope).is_none_or(|scope| scope == Scope::CrossDevice as u32);
    let atomics = definitions.atomics.iter().filter(|&&(_, scope)| is_system(scope));
    let mut pending: Vec<u32> = atomics.map(|&(address, _)| address).collect();
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    while let Some(value) = pending.pop() {
        if !seen.insert(value) {
            continue;
        }
        match *definitions.all.get(&value)? {
            (Op::Load, &[pointer, ..]) => found.push(definitions.argument_word(pointer)?),
            (Op::Select, &[_, first, second]) => pending.extend([first, second]),
            (Op::Phi, pairs) => pending.extend(pairs.iter().step_by(2)),
            (Op::Variable | Op::ConstantNull | Op::Undef, _) => {}
            (op, &[base, ..]) if keeps_allocation(op) => pending.push(base),
            _ => return None,
        }
    }
    Some(found)
}

/// Whether the result points into the same allocation as the first operand.
fn keeps_allocation(op: Op) -> bool {
    use Op::*;
    let is_cast = matches!(op, Bitcast | PtrCastToGeneric | GenericCastToPtr | ConvertUToPtr | ConvertPtrToU);
    is_cast || matches!(op, PtrAccessChain | InBoundsPtrAccessChain)
}

impl<'a> Definitions<'a> {
    fn read(mut words: &'a [u32]) -> Option<Self> {
        use Op::*;
        let (mut read, mut entry_point, mut is_in_entry_point) = (Self::default(), None, false);
        while let Some(&first) = words.first() {
            let operands = words.split_off(..(first >> 16) as usize)?.get(1..)?;
            let op = opcode(first).unwrap_or(Nop);
            let is_update = (AtomicExchange as u32..=AtomicXor as u32).contains(&(op as u32))
                || matches!(op, AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT);
            let is_known = matches!(op, Load | Select | Phi | Variable | Constant | ConstantNull | Undef);
            match (op, operands) {
                (EntryPoint, &[_, function, ..]) => entry_point = Some(function),
                (Function, &[_, id, ..]) => is_in_entry_point = entry_point == Some(id),
                (FunctionParameter, &[_, id]) if is_in_entry_point => _ = read.block.get_or_insert(id),
                (_, &[_, _, address, scope, ..]) if is_update => read.atomics.push((address, scope)),
                (_, [_, id, rest @ ..]) if is_known || keeps_allocation(op) => _ = read.all.insert(*id, (op, rest)),
                _ => {}
            }
        }
        Some(read)
    }

    fn constant(&self, id: u32) -> Option<u32> {
        match *self.all.get(&id)? {
            (Op::Constant, &[value] | &[value, 0]) => Some(value),
            (Op::ConstantNull, _) => Some(0),
            _ => None,
        }
    }

    /// The block is a structure with one array of words.
    fn argument_word(&self, pointer: u32) -> Option<usize> {
        let uncast = if let (Op::Bitcast, &[source]) = *self.all.get(&pointer)? { source } else { pointer };
        match self.all.get(&uncast) {
            _ if Some(uncast) == self.block => Some(0),
            Some(&(Op::InBoundsPtrAccessChain | Op::PtrAccessChain, &[base, element, _, word])) => {
                (Some(base) == self.block && self.constant(element)? == 0).then_some(self.constant(word)? as usize)
            }
            _ => None,
        }
    }
}
