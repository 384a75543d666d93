//! Removes the types that SPIR-V lacks, by standing a list of simpler values in for each value of such a type.

mod composite;
mod halve;
mod widen;

use std::collections::HashMap;

use anyhow::{Context, Result};

use super::{Unit, bfloat::is_bfloat, source_name};
use crate::ir::{Builder, Cfg, Layout, Opcode, Type, TypeKind, Value};

pub fn is_legal(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::LLVMIntegerTypeKind => matches!(ty.bits(), 1 | 8 | 16 | 32 | 64),
        // A vector of three takes the room of four.
        TypeKind::LLVMVectorTypeKind => {
            matches!(ty.lanes(), 2 | 4 | 8 | 16) && ty.element().bits() >= 8 && is_legal(ty.element())
        }
        _ => ty.is_void() || ty.is_pointer() || (ty.is_float() && !is_bfloat(ty)),
    }
}

pub fn composites(unit: &mut Unit) -> Result<()> {
    split_all(unit, &composite::Members).map(drop)
}

pub fn integers(unit: &mut Unit) -> Result<()> {
    unit.instructions().into_iter().for_each(widen::boolean_arithmetic);
    split_all(unit, &widen::PowerOfTwo)?;
    while split_all(unit, &halve::Halves)? {}
    Ok(())
}

/// One way to split values.
trait Scheme {
    /// The types of the parts, if the scheme splits this type.
    fn part_types(&self, ty: Type) -> Option<Vec<Type>>;

    /// The parts of a value that no rewritten instruction made, such as a constant.
    fn take_apart(&self, builder: &Builder, value: Value) -> Vec<Value>;

    /// Whether an instruction that touches a split type stays as it is.
    fn keeps(&self, _instruction: Value) -> bool {
        false
    }

    /// Gives the parts of an instruction's result, or the one value that replaces a result that is not split.
    fn rewrite(&self, site: &Site) -> Option<Vec<Value>>;
}

/// An instruction that is being rewritten.
struct Site<'a> {
    instruction: Value,
    builder: Builder,
    layout: Layout,
    scheme: &'a dyn Scheme,
    parts: &'a HashMap<Value, Vec<Value>>,
}

impl Site<'_> {
    /// The parts of a value. One that is not split is its own only part.
    fn parts_of(&self, value: Value) -> Vec<Value> {
        match self.parts.get(&value) {
            Some(parts) => parts.clone(),
            None if self.scheme.part_types(value.ty()).is_some() => self.scheme.take_apart(&self.builder, value),
            None => vec![value],
        }
    }

    fn operand(&self, index: usize) -> Vec<Value> {
        self.parts_of(self.instruction.operand(index))
    }

    /// The address and alignment of a place inside what this load or store accesses.
    fn place(&self, offset: u64) -> (Value, u32) {
        let address = super::walk::address(self.instruction).expect("it accesses memory");
        match offset {
            0 => (address, self.instruction.align()),
            _ => {
                let align = self.instruction.align().min(1 << offset.trailing_zeros().min(16));
                (self.builder.offset(address, Value::i64(offset)).set_in_bounds(true), align)
            }
        }
    }

    fn load(&self, ty: Type, offset: u64) -> Value {
        let (address, align) = self.place(offset);
        self.builder.load(ty, address).set_align(align).set_volatile(self.instruction.is_volatile())
    }

    fn store(&self, value: Value, offset: u64) {
        let (address, align) = self.place(offset);
        self.builder.store(value, address).set_align(align).set_volatile(self.instruction.is_volatile());
    }
}

/// Applies a scheme once to every function, and says whether that changed any.
fn split_all(unit: &Unit, scheme: &dyn Scheme) -> Result<bool> {
    let mut changed = false;
    for function in unit.module.definitions() {
        let context = || format!("error: cannot compile {}", source_name(function));
        changed |= split(function, scheme, unit.module.layout()).with_context(context)?;
    }
    Ok(changed)
}

fn split(function: Value, scheme: &dyn Scheme, layout: Layout) -> Result<bool> {
    let is_split = |value: Value| scheme.part_types(value.ty()).is_some();
    let touches = |instruction: &Value| is_split(*instruction) || instruction.operands().into_iter().any(is_split);
    // In this order, only a phi can use a value that comes later.
    let all = Cfg::new(function).blocks.into_iter().flat_map(|block| block.instructions());
    let chosen: Vec<_> = all.filter(touches).filter(|&instruction| !scheme.keeps(instruction)).collect();

    let mut parts: HashMap<Value, Vec<Value>> = HashMap::new();
    for &instruction in &chosen {
        let site = Site { instruction, builder: Builder::before(instruction), layout, scheme, parts: &parts };
        let new = match instruction.opcode() {
            Some(Opcode::LLVMPHI) => {
                let types = scheme.part_types(instruction.ty()).expect("a phi has its operands' type");
                types.into_iter().map(|ty| site.builder.phi(ty, &[])).collect()
            }
            Some(Opcode::LLVMFreeze) => site.operand(0).into_iter().map(|part| site.builder.freeze(part)).collect(),
            Some(Opcode::LLVMSelect) if !instruction.operand(0).ty().is_vector() => {
                let pairs = site.operand(1).into_iter().zip(site.operand(2));
                pairs.map(|(then, otherwise)| site.builder.select(instruction.operand(0), then, otherwise)).collect()
            }
            _ => scheme.rewrite(&site).with_context(|| format!("no device has a type in `{instruction}`"))?,
        };
        if is_split(instruction) {
            parts.insert(instruction, new);
        } else if let Some(&value) = new.first() {
            instruction.replace_uses(value);
        }
    }
    for &phi in chosen.iter().filter(|instruction| instruction.is(Opcode::LLVMPHI)) {
        let mut from_block = HashMap::new();
        for (value, block) in phi.incoming() {
            let builder = Builder::before(block.terminator().expect("blocks are complete"));
            let site = Site { instruction: phi, builder, layout, scheme, parts: &parts };
            let incoming = from_block.entry(block).or_insert_with(|| site.parts_of(value));
            parts[&phi].iter().zip(incoming).for_each(|(part, value)| part.add_incoming(*value, block));
        }
    }
    chosen.iter().for_each(|instruction| instruction.erase());
    Ok(!chosen.is_empty())
}
