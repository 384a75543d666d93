//! Rewrites the scalar instructions that have no good or no safe vector form.

use crate::{
    front::spirv::scope,
    ir::{AtomicOp, AttributeSite, Builder, DeviceSpace, Module, Opcode, Ordering, RealPredicate, Type, Value},
    primitive::Primitive,
};

/// Copies and fills of more pieces than this become loops.
const MAX_UNROLLED_PIECES: u64 = 16;

pub fn run(module: &Module, function: Value) {
    for call in function.instructions() {
        match call.called_function().and_then(Value::intrinsic_name).as_deref() {
            Some(name @ ("llvm.memcpy" | "llvm.memmove" | "llvm.memset")) => copy_or_fill(call, name),
            Some(
                "llvm.lifetime.start" | "llvm.lifetime.end" | "llvm.assume" | "llvm.experimental.noalias.scope.decl",
            ) => call.erase(),
            Some(name @ ("llvm.fptosi.sat" | "llvm.fptoui.sat")) => {
                saturating_conversion(call, name == "llvm.fptosi.sat")
            }
            // Lanes run in step, so all that remains of this is the order of the accesses, which widening keeps.
            _ if Primitive::WarpBarrier.is(call) => call.erase(),
            _ => {}
        }
    }
    for instruction in function.instructions() {
        match instruction.opcode() {
            Some(Opcode::LLVMGetElementPtr) => byte_offset(module, instruction),
            Some(Opcode::LLVMUDiv | Opcode::LLVMURem) => safe_division(instruction, false),
            Some(Opcode::LLVMSDiv | Opcode::LLVMSRem) => safe_division(instruction, true),
            // One thread runs the whole group, and x86 honours no scope but the system's.
            Some(Opcode::LLVMFence) if instruction.has_scope(scope::GROUP) => _ = instruction.set_scope(scope::THREAD),
            _ if instruction.is_atomic() => _ = instruction.set_scope(scope::SYSTEM),
            _ => {}
        }
    }
}

fn byte_offset(module: &Module, gep: Value) {
    let builder = Builder::before(gep);
    let (constant, terms) = module.layout().gep_terms(gep);
    let offsets = terms
        .into_iter()
        .map(|(index, stride)| builder.mul(builder.resize(index, Type::i64(), true), Value::i64(stride as u64)));
    let offsets = offsets.chain((constant != 0).then(|| Value::i64(constant as u64)));
    gep.replace(offsets.fold(gep.operand(0), |pointer, offset| builder.offset(pointer, offset)));
}

/// x86 traps where a GPU gives some value, and inactive lanes divide too.
fn safe_division(division: Value, signed: bool) {
    let (builder, ty) = (Builder::before(division), division.ty());
    let (dividend, divisor) = (division.operand(0), division.operand(1));
    if divisor.as_i64().is_some_and(|divisor| divisor != 0 && divisor != -1) {
        return;
    }
    let divisor = builder.freeze(divisor);
    let mut traps = builder.is_zero(divisor);
    if signed {
        let dividend = builder.freeze(dividend);
        let least = builder.shl(ty.const_int(1), ty.const_int((ty.scalar().bits() - 1).into()));
        traps = builder.or(traps, builder.and(builder.eq(divisor, ty.all_ones()), builder.eq(dividend, least)));
        division.set_operand(0, dividend);
    }
    division.set_operand(1, builder.select(traps, ty.const_int(1), divisor));
}

/// GPUs saturate a number that does not fit 32 or 64 bits, and make NaN zero. Programs count on that.
pub fn saturate_conversions(function: Value) {
    for conversion in function.instructions() {
        let name = match conversion.opcode() {
            Some(Opcode::LLVMFPToSI) => "llvm.fptosi.sat",
            Some(Opcode::LLVMFPToUI) => "llvm.fptoui.sat",
            _ => continue,
        };
        let (builder, to, value) = (Builder::before(conversion), conversion.ty(), conversion.operand(0));
        let whole = to.with_scalar(Type::int(to.scalar().bits().max(32)));
        conversion.replace(builder.trunc(builder.intrinsic(name, &[whole, value.ty()], &[value]), to));
    }
}

/// LLVM would convert each lane on its own.
fn saturating_conversion(call: Value, signed: bool) {
    let (builder, to, value) = (Builder::before(call), call.ty(), call.operand(0));
    let value = if value.ty().scalar() == Type::f16() {
        builder.float_cast(value, value.ty().with_scalar(Type::f32()))
    } else {
        value
    };
    let magnitude = to.scalar().bits() - u32::from(signed);
    let limit = 2f64.powi(magnitude as i32);
    let most = to.const_int(u64::MAX >> (64 - magnitude));
    let compare = |predicate, bound| builder.fcmp(predicate, value, value.ty().const_float(bound));
    let plain = builder.cast(if signed { Opcode::LLVMFPToSI } else { Opcode::LLVMFPToUI }, value, to);
    let capped = builder.select(compare(RealPredicate::LLVMRealOGE, limit), most, plain);
    call.replace(if signed {
        let bounded = builder.select(compare(RealPredicate::LLVMRealOLE, -limit), builder.not(most), capped);
        builder.select(compare(RealPredicate::LLVMRealORD, 0.0), bounded, to.zero())
    } else {
        builder.select(compare(RealPredicate::LLVMRealOGT, 0.0), capped, to.zero())
    });
}

fn copy_or_fill(call: Value, name: &str) {
    let builder = Builder::before(call);
    let (to, source, length) = (call.operand(0), call.operand(1), builder.resize(call.operand(2), Type::i64(), false));
    let is_fill = name == "llvm.memset";
    // Pieces as wide as the target's own elements let private arrays stay interleaved.
    let align = call.attribute_number(AttributeSite::Parameter(0), "align").unwrap_or(1).clamp(4, 8);
    let piece = length.as_u64().map_or(1, |length| 1 << (length | align).trailing_zeros());
    let ty = Type::int(piece as u32 * 8);
    let is_volatile = !call.operand(3).is_zero();
    let read = |offset| match is_fill {
        true => builder.mul(builder.zext(source, ty), ty.const_int(u64::MAX / 0xff)),
        false => builder.load(ty, builder.offset(source, offset)).set_align(1).set_volatile(is_volatile),
    };
    let write = |offset, value| builder.store(value, builder.offset(to, offset)).set_align(1).set_volatile(is_volatile);
    if let Some(length) = length.as_u64().filter(|length| length / piece <= MAX_UNROLLED_PIECES) {
        let values: Vec<_> =
            (0..length).step_by(piece as usize).map(Value::i64).map(|offset| (offset, read(offset))).collect();
        values.into_iter().for_each(|(offset, value)| _ = write(offset, value));
        return call.erase();
    }
    let address = |pointer| builder.ptr_to_int(pointer, Type::i64());
    let backwards = (name == "llvm.memmove").then(|| builder.ugt(address(to), address(source)));
    let before = call.block();
    let after = before.split_before(call);
    let body = before.append_after("copy");
    builder.move_to_end(before);
    builder.branch_if(builder.is_zero(length), after, body);
    builder.move_to_end(body);
    let done = builder.phi(Type::i64(), &[(Value::i64(0), before)]);
    let next = builder.add(done, Value::i64(piece));
    done.add_incoming(next, body);
    let offset = backwards.map_or(done, |backwards| builder.select(backwards, builder.sub(length, next), done));
    write(offset, read(offset));
    builder.branch_if(builder.eq(next, length), after, body);
    call.erase();
}

/// Does an atomic operation on shared memory without a lock, since one thread runs the whole group. Gives `None`
/// for other instructions.
pub fn unlocked_atomic(builder: &Builder, atomic: Value, operands: &[Value]) -> Option<Value> {
    use AtomicOp::*;
    let is_exchange = atomic.is(Opcode::LLVMAtomicCmpXchg);
    let is_relaxed = || atomic.ordering() == Ordering::LLVMAtomicOrderingMonotonic;
    if !(is_exchange || atomic.is(Opcode::LLVMAtomicRMW))
        || operands[0].ty().device_space() != DeviceSpace::SHARED
        || !is_relaxed()
    {
        return None;
    }
    let (pointer, value) = (operands[0], operands[1]);
    let old = builder.load(value.ty(), pointer);
    if is_exchange {
        let matches = builder.eq(old, value);
        builder.store(builder.select(matches, operands[2], old), pointer);
        return Some(builder.compose(atomic.ty(), &[old, matches]));
    }
    let new = match atomic.atomic_op() {
        LLVMAtomicRMWBinOpXchg => value,
        LLVMAtomicRMWBinOpAdd => builder.add(old, value),
        LLVMAtomicRMWBinOpSub => builder.sub(old, value),
        LLVMAtomicRMWBinOpAnd => builder.and(old, value),
        LLVMAtomicRMWBinOpOr => builder.or(old, value),
        LLVMAtomicRMWBinOpXor => builder.xor(old, value),
        LLVMAtomicRMWBinOpFAdd => builder.fadd(old, value),
        LLVMAtomicRMWBinOpMax => builder.apply("llvm.smax", &[old, value]),
        LLVMAtomicRMWBinOpMin => builder.apply("llvm.smin", &[old, value]),
        LLVMAtomicRMWBinOpUMax => builder.apply("llvm.umax", &[old, value]),
        LLVMAtomicRMWBinOpUMin => builder.apply("llvm.umin", &[old, value]),
        _ => return None,
    };
    builder.store(new, pointer);
    Some(old)
}
