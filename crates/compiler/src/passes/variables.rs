//! Moves device variables into the module's segment, so that kernels built one at a time share them. Small constants
//! whose address nothing keeps stay in the module.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use hipze_code_object::{
    convention::TABLE_BYTES,
    manifest::{Data, Relocation, Variable},
    variant::WIDEST_ACCESS,
};

use super::{Unit, source_name, walk};
use crate::{
    ir::{Builder, Layout, Linkage, Opcode, SpirSpace, Value, ValueKind},
    primitive::Primitive,
};

/// Keeps a constant within the length of one SPIR-V instruction.
const MAX_MODULE_CONSTANT_BYTES: u64 = 32 << 10;

/// A run of zeros this long is left out of the manifest.
const GAP_BYTES: usize = 256;

pub fn run(unit: &mut Unit) -> Result<()> {
    let layout = unit.module.layout();
    unit.run_llvm("function(dce),globaldce")?;
    let mut offsets = HashMap::new();
    let (mut placed, mut end, mut align) = (Vec::new(), TABLE_BYTES, 256);
    for variable in unit.module.globals() {
        let is_outside = variable.is_declaration() || variable.ty().spir_space() == SpirSpace::SHARED;
        if is_outside || keep_in_module(unit, variable) {
            continue;
        }
        let size = layout.size(variable.value_type());
        let for_wide_loads = if size >= WIDEST_ACCESS.into() { WIDEST_ACCESS } else { 1 };
        let own_align = u64::from(variable.align().max(layout.align(variable.value_type())).max(for_wide_loads));
        let offset = end.next_multiple_of(own_align);
        (end, align) = (offset + size.max(1), align.max(own_align));
        offsets.insert(variable, offset);
        placed.push((variable, offset, size));
    }

    let segment = &mut unit.manifest.segment;
    for &(variable, offset, size) in &placed {
        if variable.linkage() == Linkage::LLVMExternalLinkage {
            segment.variables.push(Variable { name: variable.name(), offset, size });
        }
        let Some(contents) = variable.initializer().filter(|value| !value.is_zero() && !value.is_undef()) else {
            continue;
        };
        let image = Image::of(contents, layout).with_context(|| format!("error: {}", source_name(variable)))?;
        segment.data.extend(image.runs().map(|(start, bytes)| Data { offset: offset + start as u64, bytes }));
        for &(place, target, addend) in &image.addresses {
            let Some(&target) = offsets.get(&target) else {
                bail!("error: {} cannot start with the address of {}", source_name(variable), source_name(target));
            };
            segment.relocations.push(Relocation { offset: offset + place, target: target as i64 + addend });
        }
    }
    if !placed.is_empty() {
        (segment.size, segment.align) = (end, align);
    }

    for (kernel, _) in unit.kernels() {
        let builder = Builder::at_start(kernel.entry());
        let mut base = None;
        walk::replace_variables(kernel, |variable| {
            let offset = Value::i64(*offsets.get(&variable)?);
            let base = *base.get_or_insert_with(|| Primitive::Segment.call(&builder, &[]));
            Some(builder.address_space_cast(builder.offset(base, offset).set_in_bounds(true), variable.ty()))
        });
    }
    placed.iter().for_each(|(variable, ..)| _ = variable.set_initializer(variable.value_type().zero()).make_internal());
    Ok(())
}

/// Moves a variable to the constant address space, if it can be there.
fn keep_in_module(unit: &Unit, variable: Value) -> bool {
    let (layout, ty) = (unit.module.layout(), variable.value_type());
    let is_fixed = variable.is_read_only() && variable.linkage() != Linkage::LLVMExternalLinkage;
    if !is_fixed || layout.size(ty) > MAX_MODULE_CONSTANT_BYTES || !walk::is_only_loaded(variable) {
        return false;
    }
    // Intel's compiler repacks a short table of integers as bytes if its values allow, and then may end the process.
    let element = std::iter::successors(Some(ty), |ty| ty.is_array().then(|| ty.element())).last().unwrap_or(ty);
    if ty.is_array() && element.is_int() && element.bits() > 8 && layout.size(ty) <= 32 * layout.size(element) {
        return false;
    }
    let contents = variable.initializer().expect("the variable is defined");
    if !Image::of(contents, layout).is_ok_and(|image| image.addresses.is_empty()) {
        return false;
    }
    let constant = unit.module.add_global("constant", ty, SpirSpace::CONSTANT).make_internal();
    walk::redirect_loads(variable, constant.set_initializer(contents).set_read_only(true).set_align(variable.align()));
    true
}

/// A constant as it lies in memory.
pub struct Image {
    pub bytes: Vec<u8>,
    /// Where it holds the address of a variable: the place, the variable, and the offset into that.
    addresses: Vec<(u64, Value, i64)>,
}

impl Image {
    pub fn of(constant: Value, layout: Layout) -> Result<Self> {
        let mut image = Self { bytes: vec![0; layout.size(constant.ty()) as usize], addresses: Vec::new() };
        image.write(constant, 0, layout)?;
        Ok(image)
    }

    fn write(&mut self, constant: Value, place: u64, layout: Layout) -> Result<()> {
        let ty = constant.ty();
        if constant.is_zero() || constant.is_undef() {
        } else if let Some(bytes) = constant.as_bytes() {
            self.bytes[place as usize..][..bytes.len()].copy_from_slice(&bytes);
        } else if ty.is_aggregate() || (ty.is_vector() && ty.element().bits().is_multiple_of(8)) {
            for index in 0..ty.member_count() {
                let member = constant.const_member(index as usize).context("its initial value is too complex")?;
                self.write(member, place + layout.offset(ty, index), layout)?;
            }
        } else if constant.kind() == ValueKind::LLVMConstantIntValueKind && ty.bits() > 64 {
            let (size, bytes) = (layout.store_size(ty) as usize, constant.wide_bytes());
            self.bytes[place as usize..][..size].copy_from_slice(&bytes[..size]);
        } else {
            let size = layout.store_size(ty) as usize;
            match evaluate(constant, layout) {
                Some((Some(variable), addend)) if size == 8 => self.addresses.push((place, variable, addend)),
                Some((None, bits)) => self.bytes[place as usize..][..size].copy_from_slice(&bits.to_le_bytes()[..size]),
                _ => bail!("its initial value cannot be computed before the program runs: {constant}"),
            }
        }
        Ok(())
    }

    /// The stretches that are not all zero, each with its start.
    fn runs(&self) -> impl Iterator<Item = (usize, Vec<u8>)> {
        let mut runs: Vec<(usize, Vec<u8>)> = Vec::new();
        for (start, chunk) in (0..).step_by(GAP_BYTES).zip(self.bytes.chunks(GAP_BYTES)) {
            match runs.last_mut() {
                _ if chunk.iter().all(|&byte| byte == 0) => {}
                Some((first, bytes)) if *first + bytes.len() == start => bytes.extend(chunk),
                _ => runs.push((start, chunk.to_vec())),
            }
        }
        runs.into_iter()
    }
}

/// A scalar constant as a number, plus the address of a variable.
fn evaluate(constant: Value, layout: Layout) -> Option<(Option<Value>, i64)> {
    let operand = |index| evaluate(constant.operand(index), layout);
    match constant.const_opcode() {
        None if constant.is_global_variable() => Some((Some(constant), 0)),
        None if constant.is_zero() => Some((None, 0)),
        None => Some((None, constant.as_bits()? as i64)),
        Some(Opcode::LLVMAddrSpaceCast | Opcode::LLVMPtrToInt | Opcode::LLVMIntToPtr | Opcode::LLVMBitCast) => {
            operand(0)
        }
        Some(Opcode::LLVMGetElementPtr) => {
            let ((variable, base), (offset, terms)) = (operand(0)?, layout.gep_terms(constant));
            terms.is_empty().then_some((variable, base.wrapping_add(offset)))
        }
        Some(Opcode::LLVMAdd) => match (operand(0)?, operand(1)?) {
            ((variable, left), (None, right)) | ((None, left), (variable, right)) => {
                Some((variable, left.wrapping_add(right)))
            }
            _ => None,
        },
        Some(_) => None,
    }
}
