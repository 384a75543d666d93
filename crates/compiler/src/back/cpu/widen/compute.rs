//! The vector forms of instructions that touch no memory. Inactive lanes compute too, and nothing reads their results.

use super::{
    Widener,
    leaves::{self, concatenate, pick},
};
use crate::{
    byte_dot::ByteDot,
    ir::{Opcode, Opcode::*, Type, Value},
};

/// Intrinsics that work lane by lane, and are overloaded on their first argument's type alone.
const ELEMENTWISE: [&str; 43] = [
    "abs",
    "bitreverse",
    "bswap",
    "canonicalize",
    "ceil",
    "copysign",
    "ctlz",
    "ctpop",
    "cttz",
    "fabs",
    "floor",
    "fma",
    "fmuladd",
    "fshl",
    "fshr",
    "is.fpclass",
    "maximum",
    "maximumnum",
    "maxnum",
    "minimum",
    "minimumnum",
    "minnum",
    "nearbyint",
    "rint",
    "round",
    "roundeven",
    "sadd.sat",
    "sadd.with.overflow",
    "smax",
    "smin",
    "smul.with.overflow",
    "sqrt",
    "ssub.sat",
    "ssub.with.overflow",
    "trunc",
    "uadd.sat",
    "uadd.with.overflow",
    "umax",
    "umin",
    "umul.with.overflow",
    "usub.sat",
    "usub.with.overflow",
    "ushl.sat",
];
/// Those of them whose second argument is a constant that stays scalar.
const WITH_FLAG: [&str; 4] = ["abs", "ctlz", "cttz", "is.fpclass"];

impl Widener<'_> {
    /// `None` for an instruction that has no vector form.
    pub(super) fn compute(&self, instruction: Value) -> Option<Vec<Value>> {
        let (builder, ty, opcode) = (&self.builder, instruction.ty(), instruction.opcode()?);
        let of = |index| self.leaves(instruction.operand(index));
        let flags = instruction.fast_math();
        let each =
            |make: &dyn Fn(Value) -> Value| of(0).into_iter().map(|leaf| make(leaf).set_fast_math(flags)).collect();
        let pairs = |make: &dyn Fn(Value, Value) -> Value| {
            of(0).into_iter().zip(of(1)).map(|(left, right)| make(left, right).set_fast_math(flags)).collect()
        };
        let is_at = |index: Value, place: usize| builder.eq(index, index.ty().const_int(place as u64));
        Some(match opcode {
            LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem
                if ty.scalar().bits() <= 32 && !instruction.operand(1).is_constant() =>
            {
                pairs(&|left, right| self.divide(opcode, left, right))
            }
            LLVMAdd | LLVMSub | LLVMMul | LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem | LLVMAnd | LLVMOr | LLVMXor
            | LLVMShl | LLVMLShr | LLVMAShr | LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv => {
                pairs(&|left, right| builder.binary(opcode, left, right))
            }
            LLVMICmp => pairs(&|left, right| builder.icmp(instruction.int_predicate(), left, right)),
            LLVMFCmp => pairs(&|left, right| builder.fcmp(instruction.real_predicate(), left, right)),
            LLVMGetElementPtr => pairs(&|pointer, offset| builder.offset(pointer, offset)),
            LLVMFNeg => each(&|leaf| builder.fneg(leaf)),
            LLVMFreeze => each(&|leaf| builder.freeze(leaf)),
            LLVMBitCast if ty.lanes() != instruction.operand(0).ty().lanes() => self.regroup(&of(0), ty)?,
            LLVMTrunc | LLVMZExt | LLVMSExt | LLVMFPToUI | LLVMFPToSI | LLVMUIToFP | LLVMSIToFP | LLVMFPTrunc
            | LLVMFPExt | LLVMPtrToInt | LLVMIntToPtr | LLVMBitCast | LLVMAddrSpaceCast => {
                of(0).into_iter().map(|leaf| builder.cast(opcode, leaf, ty.scalar().vector(self.width))).collect()
            }
            LLVMSelect => {
                let condition = instruction.operand(0);
                let is_scalar = self.divergence.is_uniform(condition) && !condition.ty().is_vector();
                let conditions = if is_scalar { vec![self.uniform(condition)] } else { of(0) };
                let choices = conditions.into_iter().cycle().zip(of(1).into_iter().zip(of(2)));
                choices.map(|(condition, (then, otherwise))| builder.select(condition, then, otherwise)).collect()
            }
            LLVMExtractValue => of(0)[leaves::position(instruction.operand(0).ty(), &instruction.indices())..]
                [..leaves::types(ty).len()]
                .to_vec(),
            LLVMInsertValue => {
                let (mut all, member) = (of(0), of(1));
                all[leaves::position(ty, &instruction.indices())..][..member.len()].copy_from_slice(&member);
                all
            }
            LLVMExtractElement => {
                let (all, index) = (of(0), of(1)[0]);
                vec![(1..all.len()).fold(all[0], |found, place| self.choose(is_at(index, place), all[place], found))]
            }
            LLVMInsertElement => {
                let (new, index) = (of(1)[0], of(2)[0]);
                of(0).into_iter().enumerate().map(|(place, old)| self.choose(is_at(index, place), new, old)).collect()
            }
            LLVMShuffleVector => {
                let all = [of(0), of(1)].concat();
                instruction
                    .shuffle_mask()
                    .into_iter()
                    .map(|place| place.map_or(all[0].ty().undef(), |place| all[place as usize]))
                    .collect()
            }
            LLVMCall if let Some(dot) = ByteDot::of(instruction) => {
                vec![self.byte_dot(dot, [of(0)[0], of(1)[0]], of(2)[0])]
            }
            LLVMCall => self.intrinsic(instruction)?,
            _ => return None,
        })
    }

    /// One `pmaddwd` takes the even bytes of a register, and another the odd ones.
    fn byte_dot(&self, ByteDot(signs): ByteDot, factors: [Value; 2], sums: Value) -> Value {
        let (builder, lanes) = (&self.builder, (self.register_bits / 32).min(self.width));
        let (halves, name) = match lanes {
            4 => (Type::int(16).vector(8), "llvm.x86.sse2.pmadd.wd"),
            8 => (Type::int(16).vector(16), "llvm.x86.avx2.pmadd.wd"),
            _ => (Type::int(16).vector(32), "llvm.x86.avx512.pmaddw.d.512"),
        };
        let register = |first: u32| {
            let bytes = |factor: usize, up: u64| {
                let words = pick(builder, factors[factor], first..first + lanes);
                let (top, down) =
                    (builder.shl(builder.bitcast(words, halves), halves.const_int(up)), halves.const_int(8));
                if signs[factor] { builder.ashr(top, down) } else { builder.lshr(top, down) }
            };
            let [even, odd] = [8, 0].map(|up| builder.intrinsic(name, &[], &[bytes(0, up), bytes(1, up)]));
            builder.add(even, odd)
        };
        builder
            .add(sums, concatenate(builder, &(0..self.width).step_by(lanes as usize).map(register).collect::<Vec<_>>()))
    }

    /// A select that is gone at once if its condition is constant.
    fn choose(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        match condition {
            _ if condition == condition.ty().all_ones() => then,
            _ if condition.is_zero() => otherwise,
            _ => self.builder.select(condition, then, otherwise),
        }
    }

    /// x86 has no vector division of integers, but a `double` quotient of 32-bit ones truncates exactly.
    fn divide(&self, opcode: Opcode, dividend: Value, divisor: Value) -> Value {
        let builder = &self.builder;
        let (to_float, to_int) =
            if matches!(opcode, LLVMSDiv | LLVMSRem) { (LLVMSIToFP, LLVMFPToSI) } else { (LLVMUIToFP, LLVMFPToUI) };
        let real = |value| builder.cast(to_float, value, Type::f64().vector(self.width));
        let quotient = builder.cast(to_int, builder.fdiv(real(dividend), real(divisor)), dividend.ty());
        if matches!(opcode, LLVMSDiv | LLVMUDiv) {
            quotient
        } else {
            builder.sub(dividend, builder.mul(quotient, divisor))
        }
    }

    /// A bit cast between types with different numbers of leaves.
    pub(super) fn regroup(&self, leaves: &[Value], to: Type) -> Option<Vec<Value>> {
        let builder = &self.builder;
        let (from_bits, to_bits) = (leaves[0].ty().element().bits(), to.scalar().bits());
        let (narrow, wide) = (from_bits.min(to_bits), from_bits.max(to_bits));
        if wide % narrow != 0 {
            return None;
        }
        let int = |bits| Type::int(bits).vector(self.width);
        let ints: Vec<_> = leaves.iter().map(|&leaf| builder.bitcast(leaf, int(from_bits))).collect();
        let shifts = || (0..wide).step_by(narrow as usize).map(|shift| int(wide).const_int(shift.into()));
        let regrouped: Vec<_> = if from_bits > to_bits {
            ints.iter()
                .flat_map(|&whole| shifts().map(move |shift| builder.trunc(builder.lshr(whole, shift), int(narrow))))
                .collect()
        } else {
            let place = |(part, shift)| builder.shl(builder.zext(builder.freeze(part), int(wide)), shift);
            let merge = |parts: &[Value]| {
                parts.iter().copied().zip(shifts()).map(place).reduce(|whole, part| builder.or(whole, part))
            };
            ints.chunks((wide / narrow) as usize).filter_map(merge).collect()
        };
        Some(regrouped.into_iter().map(|leaf| builder.bitcast(leaf, to.scalar().vector(self.width))).collect())
    }

    fn intrinsic(&self, call: Value) -> Option<Vec<Value>> {
        let (builder, name) = (&self.builder, call.called_function()?.intrinsic_name()?);
        let short = name.strip_prefix("llvm.")?;
        let is_comparison = matches!(short, "scmp" | "ucmp");
        if !is_comparison && !ELEMENTWISE.contains(&short) {
            return None;
        }
        let mut arguments = call.arguments();
        let flag = if WITH_FLAG.contains(&short) { arguments.pop() } else { None };
        let arguments: Vec<_> = arguments.into_iter().map(|argument| self.leaves(argument)).collect();
        let results = (0..arguments[0].len()).map(|leaf| {
            let arguments: Vec<_> = arguments.iter().map(|leaves| leaves[leaf]).chain(flag).collect();
            let result = is_comparison.then(|| call.ty().scalar().vector(self.width));
            let overloads: Vec<_> = result.into_iter().chain([arguments[0].ty()]).collect();
            builder.intrinsic(&name, &overloads, &arguments).set_fast_math(call.fast_math())
        });
        let results: Vec<_> = results.collect();
        if !call.ty().is_struct() {
            return Some(results);
        }
        Some(
            [0, 1]
                .into_iter()
                .flat_map(|member| results.iter().map(move |&pair| builder.extract(pair, member)))
                .collect(),
        )
    }
}
