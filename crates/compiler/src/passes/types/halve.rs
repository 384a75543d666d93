//! Splits an integer of 128 bits or more into its low and high half. LLVM has already expanded division and conversions.

use super::{Scheme, Site};
use crate::{
    ir::{Builder, IntPredicate::*, Opcode, Opcode::*, Type, Value},
    passes::primitives::call_opencl,
};

pub struct Halves;

type Pair = (Value, Value);

impl Scheme for Halves {
    fn part_types(&self, ty: Type) -> Option<Vec<Type>> {
        (ty.is_int() && ty.bits() > 64).then(|| vec![Type::int(ty.bits() / 2); 2])
    }

    fn take_apart(&self, builder: &Builder, value: Value) -> Vec<Value> {
        let half = Type::int(value.ty().bits() / 2);
        vec![
            builder.trunc(value, half),
            builder.trunc(builder.lshr(value, value.ty().const_int(half.bits().into())), half),
        ]
    }

    fn rewrite(&self, site: &Site) -> Option<Vec<Value>> {
        let (instruction, builder) = (site.instruction, &site.builder);
        let pair = |index| {
            let parts = site.operand(index);
            (parts[0], parts[1])
        };
        let (ty, opcode) = (instruction.ty(), instruction.opcode()?);
        let half = || Type::int(ty.bits() / 2);
        let (low, high) = match opcode {
            LLVMAnd | LLVMOr | LLVMXor => {
                (builder.binary(opcode, pair(0).0, pair(1).0), builder.binary(opcode, pair(0).1, pair(1).1))
            }
            LLVMAdd | LLVMSub => {
                let (x, y) = (pair(0), pair(1));
                let low = builder.binary(opcode, x.0, y.0);
                let carry = if opcode == LLVMAdd { builder.ult(low, x.0) } else { builder.ult(x.0, y.0) };
                (low, builder.binary(opcode, builder.binary(opcode, x.1, y.1), builder.zext(carry, half())))
            }
            LLVMMul => {
                let (x, y) = (pair(0), pair(1));
                let crossed = builder.add(builder.mul(x.0, y.1), builder.mul(x.1, y.0));
                (builder.mul(x.0, y.0), builder.add(multiply_high(builder, x.0, y.0), crossed))
            }
            LLVMShl | LLVMLShr | LLVMAShr => shift(builder, opcode, pair(0), pair(1).0),
            LLVMZExt | LLVMSExt => {
                let low = builder.resize(join(site, instruction.operand(0)), half(), opcode == LLVMSExt);
                let sign = || builder.ashr(low, half().const_int((half().bits() - 1).into()));
                (low, if opcode == LLVMSExt { sign() } else { half().zero() })
            }
            LLVMTrunc => return Some(scatter(site, builder.trunc(pair(0).0, ty))),
            LLVMICmp => return Some(vec![compare(site, pair(0), pair(1))]),
            LLVMLoad => (site.load(half(), 0), site.load(half(), (half().bits() / 8).into())),
            LLVMStore => {
                site.store(pair(0).0, 0);
                site.store(pair(0).1, (pair(0).0.ty().bits() / 8).into());
                return Some(Vec::new());
            }
            LLVMBitCast if ty.is_vector() => {
                let lanes = [pair(0).0, pair(0).1].map(|half| lanes_of(builder, half, ty.element())).concat();
                return Some(vec![builder.compose(ty, &lanes)]);
            }
            LLVMBitCast => {
                let lanes = instruction.operand(0).ty().lanes();
                let gather = |start: u32| {
                    (0..lanes / 2).fold(half().zero(), |all, index| {
                        let lane = builder.extract(instruction.operand(0), start + index);
                        let bits = builder.zext(builder.bitcast(lane, Type::int(lane.ty().bits())), half());
                        builder.or(builder.shl(bits, half().const_int((index * lane.ty().bits()).into())), all)
                    })
                };
                (gather(0), gather(lanes / 2))
            }
            LLVMPtrToInt => (builder.ptr_to_int(instruction.operand(0), half()), half().zero()),
            LLVMIntToPtr => return Some(vec![builder.int_to_ptr(pair(0).0, ty)]),
            LLVMSwitch => {
                let (mut chosen, mut cases) = (Value::i32(0), Vec::new());
                for (number, (case, target)) in (1..).map(Value::i32).zip(instruction.cases()) {
                    let case = site.parts_of(case);
                    let is_it = builder.and(builder.eq(pair(0).0, case[0]), builder.eq(pair(0).1, case[1]));
                    chosen = builder.select(is_it, number, chosen);
                    cases.push((number, target));
                }
                builder.switch(chosen, instruction.successors()[0], &cases);
                return Some(Vec::new());
            }
            _ => return None,
        };
        Some(vec![low, high])
    }
}

/// A value as one again, for where it is the half of a wider one. The next round splits it anew.
fn join(site: &Site, value: Value) -> Value {
    let (builder, ty) = (&site.builder, value.ty());
    match site.parts_of(value)[..] {
        [low, high] => {
            builder.or(builder.zext(low, ty), builder.shl(builder.zext(high, ty), ty.const_int((ty.bits() / 2).into())))
        }
        _ => value,
    }
}

/// The parts of a value that this round has made.
fn scatter(site: &Site, value: Value) -> Vec<Value> {
    if Halves.part_types(value.ty()).is_some() { Halves.take_apart(&site.builder, value) } else { vec![value] }
}

fn lanes_of(builder: &Builder, bits: Value, lane: Type) -> Vec<Value> {
    let take =
        |start: u32| builder.trunc(builder.lshr(bits, bits.ty().const_int(start.into())), Type::int(lane.bits()));
    (0..bits.ty().bits()).step_by(lane.bits() as usize).map(|start| builder.bitcast(take(start), lane)).collect()
}

fn multiply_high(builder: &Builder, x: Value, y: Value) -> Value {
    let ty = x.ty();
    if ty.bits() == 64 {
        return call_opencl(builder, "u_mul_hi", &[x, y]);
    }
    let width = ty.const_int((ty.bits() / 2).into());
    let high = |value| builder.lshr(value, width);
    let low = |value| builder.and(value, high(ty.all_ones()));
    let first = builder.add(builder.mul(high(x), low(y)), high(builder.mul(low(x), low(y))));
    let second = builder.add(builder.mul(low(x), high(y)), low(first));
    builder.add(builder.mul(high(x), high(y)), builder.add(high(first), high(second)))
}

fn shift(builder: &Builder, opcode: Opcode, (low, high): Pair, amount: Value) -> Pair {
    let (ty, bits) = (low.ty(), u64::from(low.ty().bits()));
    let (one, last) = (ty.const_int(1), ty.const_int(bits - 1));
    let (within, is_far) = (builder.and(amount, last), builder.is_not_zero(builder.and(amount, ty.const_int(bits))));
    // Two shifts carry bits to the other half, because one by the whole width is undefined.
    let rest = builder.xor(within, last);
    if opcode == LLVMShl {
        let moved = builder.shl(low, within);
        let mixed = builder.or(builder.shl(high, within), builder.lshr(builder.lshr(low, one), rest));
        return (builder.select(is_far, ty.zero(), moved), builder.select(is_far, moved, mixed));
    }
    let moved = builder.binary(opcode, high, within);
    let mixed = builder.or(builder.lshr(low, within), builder.shl(builder.shl(high, one), rest));
    let fill = if opcode == LLVMAShr { builder.ashr(high, last) } else { ty.zero() };
    (builder.select(is_far, moved, mixed), builder.select(is_far, fill, moved))
}

fn compare(site: &Site, x: Pair, y: Pair) -> Value {
    let (builder, predicate) = (&site.builder, site.instruction.int_predicate());
    let for_low = match predicate {
        LLVMIntSGT => LLVMIntUGT,
        LLVMIntSGE => LLVMIntUGE,
        LLVMIntSLT => LLVMIntULT,
        LLVMIntSLE => LLVMIntULE,
        other => other,
    };
    builder.select(builder.eq(x.1, y.1), builder.icmp(for_low, x.0, y.0), builder.icmp(predicate, x.1, y.1))
}
