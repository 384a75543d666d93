//! The `OpenCL.std` instructions: LLVM's own operations where those are exact, else calls into the maths library.

use anyhow::{Context, Result, bail, ensure};
use rspirv::{
    dr::Instruction,
    spirv::OpenclStd100Op::{self as Cl},
};

use super::{Body, arithmetic::multiply_high, convert::bits_of, operands::Operands};
use crate::ir::{Type, Value};

/// The intrinsic that an instruction is, and its argument count.
fn intrinsic(operation: Cl) -> Option<(&'static str, usize)> {
    Some(match operation {
        Cl::fabs => ("llvm.fabs", 1),
        Cl::ceil => ("llvm.ceil", 1),
        Cl::floor => ("llvm.floor", 1),
        Cl::trunc => ("llvm.trunc", 1),
        Cl::rint => ("llvm.roundeven", 1),
        Cl::round => ("llvm.round", 1),
        Cl::sqrt => ("llvm.sqrt", 1),
        Cl::popcount => ("llvm.ctpop", 1),
        Cl::copysign => ("llvm.copysign", 2),
        Cl::fmax | Cl::fmax_common => ("llvm.maximumnum", 2),
        Cl::fmin | Cl::fmin_common => ("llvm.minimumnum", 2),
        Cl::s_max => ("llvm.smax", 2),
        Cl::s_min => ("llvm.smin", 2),
        Cl::u_max => ("llvm.umax", 2),
        Cl::u_min => ("llvm.umin", 2),
        Cl::s_add_sat => ("llvm.sadd.sat", 2),
        Cl::u_add_sat => ("llvm.uadd.sat", 2),
        Cl::s_sub_sat => ("llvm.ssub.sat", 2),
        Cl::u_sub_sat => ("llvm.usub.sat", 2),
        Cl::fma => ("llvm.fma", 3),
        Cl::mad => ("llvm.fmuladd", 3),
        _ => return None,
    })
}

impl Body<'_, '_> {
    pub(super) fn extended(&self, instruction: &Instruction) -> Result<Option<Value>> {
        match self.scope.instruction_sets.get(&instruction.id(0)?).copied().context("it names no instruction set")? {
            "OpenCL.std" => {}
            set if set.starts_with("NonSemantic.") || set.contains("DebugInfo") || set == "SPIRV.debug" => {
                return Ok(None);
            }
            set => bail!("the instruction set {set} is not supported"),
        }
        let operation = Cl::from_u32(instruction.literal(1)?).context("OpenCL.std has no such instruction")?;
        if operation == Cl::prefetch {
            return Ok(None);
        }
        let value = self.check_opencl_types(operation, instruction).and_then(|()| self.opencl(operation, instruction));
        let value = value.with_context(|| format!("OpenCL.std {operation:?}"))?;
        Ok(Some(self.with_fast_math(instruction, value)))
    }

    fn opencl(&self, operation: Cl, instruction: &Instruction) -> Result<Value> {
        let (builder, ty) = (&self.builder, self.scope.result_type(instruction)?);
        let get = |index: usize| self.get(instruction, index + 2);
        if let Some((name, count)) = intrinsic(operation) {
            return Ok(builder.apply(name, &(0..count).map(get).collect::<Result<Vec<_>>>()?));
        }
        let name = format!("{operation:?}");
        let signed = name.starts_with("s_");
        let (min, max) = if signed { ("llvm.smin", "llvm.smax") } else { ("llvm.umin", "llvm.umax") };
        let halve =
            |value| if signed { builder.ashr(value, ty.const_int(1)) } else { builder.lshr(value, ty.const_int(1)) };
        let packed = |vector: Type, index, pointer| {
            let first = builder.mul(builder.resize(index, Type::i64(), false), Value::i64(vector.lanes().into()));
            (builder.gep(vector.scalar(), pointer, &[first]), vector.scalar().bits() / 8)
        };
        Ok(match operation {
            Cl::s_abs => builder.apply("llvm.abs", &[get(0)?, Value::bool(false)]),
            Cl::u_abs => get(0)?,
            Cl::clz => builder.apply("llvm.ctlz", &[get(0)?, Value::bool(false)]),
            Cl::ctz => builder.apply("llvm.cttz", &[get(0)?, Value::bool(false)]),
            Cl::rotate => builder.apply("llvm.fshl", &[get(0)?, get(0)?, get(1)?]),
            Cl::s_abs_diff | Cl::u_abs_diff => {
                builder.sub(builder.apply(max, &[get(0)?, get(1)?]), builder.apply(min, &[get(0)?, get(1)?]))
            }
            Cl::s_clamp | Cl::u_clamp => builder.apply(min, &[builder.apply(max, &[get(0)?, get(1)?]), get(2)?]),
            Cl::fclamp => {
                builder.apply("llvm.minimumnum", &[builder.apply("llvm.maximumnum", &[get(0)?, get(1)?]), get(2)?])
            }
            Cl::s_hadd | Cl::u_hadd => builder.add(builder.and(get(0)?, get(1)?), halve(builder.xor(get(0)?, get(1)?))),
            Cl::s_rhadd | Cl::u_rhadd => {
                builder.sub(builder.or(get(0)?, get(1)?), halve(builder.xor(get(0)?, get(1)?)))
            }
            Cl::s_mul_hi | Cl::u_mul_hi => multiply_high(builder, get(0)?, get(1)?, signed),
            Cl::s_mad_hi | Cl::u_mad_hi => builder.add(multiply_high(builder, get(0)?, get(1)?, signed), get(2)?),
            Cl::s_mul24 | Cl::u_mul24 => builder.mul(get(0)?, get(1)?),
            Cl::s_mad24 | Cl::u_mad24 => builder.add(builder.mul(get(0)?, get(1)?), get(2)?),
            Cl::s_upsample | Cl::u_upsample => {
                let high = builder.shl(builder.zext(get(0)?, ty), ty.const_int((ty.scalar().bits() / 2).into()));
                builder.or(high, builder.zext(get(1)?, ty))
            }
            Cl::bitselect => {
                let [zeros, ones, choice] = [get(0)?, get(1)?, get(2)?].map(|value| bits_of(builder, value));
                builder.bitcast(builder.xor(zeros, builder.and(builder.xor(zeros, ones), choice)), ty)
            }
            Cl::select if ty.is_vector() => builder.select(builder.slt(get(2)?, get(2)?.ty().zero()), get(1)?, get(0)?),
            Cl::select => builder.select(builder.is_not_zero(get(2)?), get(1)?, get(0)?),
            Cl::nan => ty.const_float(f64::NAN),
            Cl::vloadn => {
                let (address, align) = packed(ty, get(0)?, get(1)?);
                builder.load(ty, address).set_align(align)
            }
            Cl::vstoren => {
                let (address, align) = packed(get(0)?.ty(), get(1)?, get(2)?);
                builder.store(get(0)?, address).set_align(align);
                ty.undef()
            }
            // The instructions up to `sign` are the maths functions that work on each lane alone.
            _ if operation as u32 <= Cl::sign as u32 => self.library(&name, ty, &self.rest(instruction, 2)?)?,
            _ => bail!("this device does not support it"),
        })
    }

    /// Calls the scalar form of a maths function. Halves go through `float`.
    pub(super) fn library(&self, name: &str, result: Type, arguments: &[Value]) -> Result<Value> {
        let builder = &self.builder;
        let out = arguments.last().copied().filter(|last| last.ty().is_pointer());
        if result.is_vector() {
            ensure!(out.is_none(), "its vector form is not supported");
            let at = |lane, value: Value| if value.ty().is_vector() { builder.extract(value, lane) } else { value };
            let call = |lane| {
                self.library(
                    name,
                    result.element(),
                    &arguments.iter().map(|&value| at(lane, value)).collect::<Vec<_>>(),
                )
            };
            return Ok(builder.compose(result, &(0..result.lanes()).map(call).collect::<Result<Vec<_>>>()?));
        }
        let is_half = arguments.first().is_some_and(|first| first.ty() == Type::f16());
        ensure!(!(is_half && name == "nextafter"), "its half form is not supported");
        let widen = |ty| if ty == Type::f16() { Type::f32() } else { ty };
        let inputs = &arguments[..arguments.len() - usize::from(out.is_some())];
        let mut passed: Vec<_> = inputs.iter().map(|&value| builder.float_cast(value, widen(value.ty()))).collect();
        let mut mangled = format!("_Z{}{name}", name.len());
        for argument in &passed {
            mangled.push(letter(argument.ty())?);
        }
        // The second result goes through a private variable, so one form of the function serves all address spaces.
        let second = if matches!(name, "frexp" | "remquo" | "lgamma_r") { Type::i32() } else { result };
        let variable = out.map(|_| builder.alloca(widen(second)));
        if let Some(variable) = variable {
            mangled.extend(['P', letter(widen(second))?]);
            passed.push(variable);
        }
        if let Some(first) = passed.first().filter(|_| self.scope.is_source) {
            mangled = format!("__ocml_{name}_f{}", first.ty().bits());
        }
        let value = builder.call_named(&mangled, widen(result), &passed);
        if let Some((out, variable)) = out.zip(variable) {
            builder.store(builder.float_cast(builder.load(widen(second), variable), second), out);
        }
        Ok(builder.float_cast(value, result))
    }
}

fn letter(ty: Type) -> Result<char> {
    let letters = [(Type::f32(), 'f'), (Type::f64(), 'd'), (Type::i32(), 'i')];
    Ok(letters.into_iter().find(|(known, _)| *known == ty).with_context(|| format!("it takes no {ty}"))?.1)
}
