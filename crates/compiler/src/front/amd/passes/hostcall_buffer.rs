//! The buffer through which machine code calls its host. Each lane has a private one, with a single packet.
//!
//! AMD's code pops a packet from a free stack, pushes it on a ready stack, and rings a doorbell, with a retry loop for
//! each. With one packet, none of those words ever has to change: a compare-and-swap succeeds and stores nothing. So
//! where their addresses are known they are constants, and most of each call's code folds away. That matters because
//! AMD's compiler inlines about five calls for each `printf`, and ten for an `assert`.

use std::collections::HashSet;

use anyhow::Result;

use super::{Translation, addresses::Aperture, votes};
use crate::{
    ir::{AtomicOp, Builder, Opcode::*, Type, Value},
    passes::walk,
    primitive::Primitive,
};

/// Room for `Hostcall` in the device library.
const BYTES: u64 = 10240;
/// The words that never change, and the offsets of what they point to. `Hostcall` has the same layout.
const FIXED_WORDS: usize = 15;
const SIGNAL: u64 = 48;
const PACKET_HEADER: u64 = 112;
const PAYLOAD: u64 = 136;

const MAX_DEPTH: u32 = 16;

/// The attribute of a [`Primitive::GlobalAddress`] that cannot be in the buffer.
pub const IS_ELSEWHERE: &str = "outside-hostcall-buffer";

fn fixed_words() -> [u64; FIXED_WORDS] {
    let mut words = [0; FIXED_WORDS];
    let [headers, payloads, doorbell] = [PACKET_HEADER, PAYLOAD, SIGNAL].map(|at| Aperture::Hostcall.base() + at);
    // A packet's name is never 0. The mask for its index is, as is all of the signal.
    let free_stack = 1;
    words[..4].copy_from_slice(&[headers, payloads, doorbell, free_stack]);
    words
}

/// Gives each lane its buffer, with no call pending.
pub fn add(kernel: Value) -> Value {
    let buffer = Builder::at_start(kernel.entry()).alloca(Type::i64().array(BYTES / 8));
    let last = kernel.entry().instructions().into_iter().rfind(|instruction| instruction.is(LLVMAlloca));
    let builder = Builder::after(last.unwrap_or(buffer));
    for (offset, word) in (0..PAYLOAD).step_by(8).zip(fixed_words().into_iter().chain(std::iter::repeat(0))) {
        builder.store(Value::i64(word), builder.offset(buffer, Value::i64(offset)));
    }
    buffer
}

/// Folds the accesses to the fixed words, and spares other accesses the test of whether they are in the buffer.
pub fn simplify(translation: &mut Translation) -> Result<()> {
    let Some(argument) = translation.hostcall_argument() else { return Ok(()) };
    let module = translation.module;
    module.run_passes("function(instsimplify)", None)?;
    let derived = derived_from_buffer(translation, argument);
    for address in Primitive::GlobalAddress.calls(module).into_iter().filter(|address| !derived.contains(address)) {
        address.add_string_attribute(IS_ELSEWHERE, "");
    }
    // Each round makes the addresses known that the last one loaded.
    let fold = |it: &Value| fold_access(*it, argument) || derived.contains(it) && fold_first_lane(*it);
    while translation.kernel.instructions().into_iter().filter(fold).count() != 0 {
        module.run_passes("function(instsimplify,sccp,adce)", None)?;
    }
    votes::fold_constants(translation)
}

/// The values that may hold a part of the buffer's address. AMD's code keeps it in registers or on the stack.
fn derived_from_buffer(&Translation { module, kernel, .. }: &Translation, argument: u64) -> HashSet<Value> {
    let may_read_stack = |load: &Value| {
        let base = load.is(LLVMLoad).then(|| walk::base(load.operand(0)));
        base.is_some_and(|base| base.is(LLVMAlloca) || Primitive::FlatAddress.is(base))
    };
    let mut work = Primitive::ArgumentsAperture.calls(module);
    work.extend(kernel.instructions().into_iter().filter(may_read_stack));
    let mut derived: HashSet<_> = work.iter().copied().collect();
    while let Some(value) = work.pop() {
        let reads_other_argument = |user: Value| match place(user) {
            Some(Place::Arguments(at)) => at + module.layout().size(user.ty()) <= argument || argument + 8 <= at,
            _ => false,
        };
        let users = value.users().into_iter();
        work.extend(users.filter(|&user| !(user.is(LLVMLoad) && reads_other_argument(user)) && derived.insert(user)));
    }
    derived
}

/// A constant offset in a memory.
enum Place {
    Arguments(u64),
    Buffer(u64),
}

fn place(access: Value) -> Option<Place> {
    let (mut address, mut offset) = (walk::address(access)?, 0u64);
    while address.is(LLVMGetElementPtr) && address.source_type() == Type::i8() {
        offset = offset.wrapping_add(address.operand(1).as_u64()?);
        address = address.operand(0);
    }
    if !Primitive::GlobalAddress.is(address) && !Primitive::FlatAddress.is(address) {
        return None;
    }
    let part = |index| evaluate(address.operand(index), MAX_DEPTH)?.as_u64();
    let offset = offset.wrapping_add(part(0)?).wrapping_add(part(2)?);
    match part(1)? {
        high if high == Aperture::Arguments as u64 => Some(Place::Arguments(offset)),
        high => (high == Aperture::Hostcall as u64).then_some(Place::Buffer(offset)),
    }
}

/// The value of arithmetic on constants and the address of the arguments.
fn evaluate(value: Value, depth: u32) -> Option<Value> {
    let operand = |index| evaluate(value.operand(index), depth.checked_sub(1)?);
    match value.opcode() {
        None => value.as_u64().map(|_| value),
        Some(LLVMCall) => Primitive::ArgumentsAperture.is(value).then(|| Value::i32(Aperture::Arguments as u32)),
        Some(cast @ (LLVMZExt | LLVMTrunc)) => Some(Builder::before(value).cast(cast, operand(0)?, value.ty())),
        Some(operation @ (LLVMAdd | LLVMOr | LLVMShl | LLVMLShr)) => {
            Some(Builder::before(value).binary(operation, operand(0)?, operand(1)?))
        }
        _ => None,
    }
}

/// Replaces an access to the fixed words or to the argument that points to them, and tells whether it was one.
fn fold_access(access: Value, argument: u64) -> bool {
    let (words, offset) = match place(access) {
        Some(Place::Arguments(at)) if at >= argument => (vec![Aperture::Hostcall.base()], at - argument),
        Some(Place::Buffer(at)) => (fixed_words().into(), at),
        _ => return false,
    };
    let result = match access.opcode() {
        Some(LLVMLoad) => constant(access.ty(), &words, offset),
        _ => result_of_atomic(access).filter(|_| offset / 8 < words.len() as u64),
    };
    let Some(result) = result else { return false };
    // The zero that inactive lanes get is never seen, so they may have the result too.
    let mut given = vec![(access, result)];
    while let Some((old, new)) = given.pop() {
        for user in old.users().into_iter().filter(|_| new.is_constant()) {
            if user.is(LLVMExtractValue) {
                given.extend(new.const_member(user.indices()[0] as usize).map(|member| (user, member)));
            } else if is_result_or_zero(user, access) {
                user.replace_uses(new);
            }
        }
    }
    access.replace(result);
    true
}

/// Replaces `v_readfirstlane_b32` of a constant. Compiled code has that instruction only where some lane is active.
fn fold_first_lane(read: Value) -> bool {
    fn has_ballot(lane: Value, active: Value, depth: u32) -> bool {
        match Primitive::of(lane) {
            Some(kind) => matches!(kind, Primitive::Ballot | Primitive::BallotHigh) && lane.operand(0) == active,
            None => depth != 0 && lane.is_instruction() && has_ballot(lane.operand(0), active, depth - 1),
        }
    }
    if !Primitive::Shuffle.is(read) {
        return false;
    }
    let (register, lane) = (read.operand(0), read.operand(1));
    let is_active = register.is(LLVMSelect) && has_ballot(lane, register.operand(0), MAX_DEPTH);
    let value = if is_active { register.operand(1) } else { register };
    value.is_constant().then(|| read.replace(value)).is_some()
}

/// Whether this is the phi behind the test of EXEC that an access has.
fn is_result_or_zero(phi: Value, access: Value) -> bool {
    let is_at_join = phi.is(LLVMPHI) && access.block().successors() == [phi.block()];
    is_at_join && matches!(phi.operands()[..], [_, otherwise] if otherwise.is_zero())
}

fn constant(ty: Type, words: &[u64], offset: u64) -> Option<Value> {
    if ty.is_vector() {
        let (element, lanes) = (ty.element(), 0..u64::from(ty.lanes()));
        let members = lanes.map(|lane| constant(element, words, offset + lane * u64::from(element.bits()) / 8));
        return Some(ty.const_composite(&members.collect::<Option<Vec<_>>>()?));
    }
    let (word, shift) = (words.get(offset as usize / 8)?, offset % 8 * 8);
    (shift + u64::from(ty.bits()) <= 64).then(|| ty.const_int(word >> shift))
}

/// What an atomic on the buffer gives. The code only swaps the stacks' tops, and adds to the signal.
fn result_of_atomic(atomic: Value) -> Option<Value> {
    match atomic.opcode()? {
        LLVMAtomicCmpXchg => {
            Some(Builder::before(atomic).compose(atomic.ty(), &[atomic.operand(1), Value::bool(true)]))
        }
        LLVMAtomicRMW if atomic.atomic_op() == AtomicOp::LLVMAtomicRMWBinOpAdd => Some(atomic.ty().zero()),
        _ => None,
    }
}

/// Skips an atomic where its address is in the buffer, since GPUs have none on private memory.
pub fn skip_atomic(atomic: Value, is_in_buffer: Value) {
    let Some(result) = result_of_atomic(atomic) else { return };
    let before = atomic.block();
    let elsewhere = before.split_before(atomic);
    let after = elsewhere.split_before(atomic.next().expect("the block goes on"));
    Builder::at_end(before).branch_if(is_in_buffer, after, elsewhere);
    Builder::at_end(elsewhere).branch(after);
    let phi = Builder::at_start(after).phi(atomic.ty(), &[(result, before)]);
    atomic.replace_uses(phi);
    phi.add_incoming(atomic, elsewhere);
}
