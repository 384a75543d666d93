//! Gives each lane its own part of the private variables that stayed in memory.
//!
//! Afterwards an `alloca` is one buffer for the whole sub-group. Where all accesses have one size, the lanes'
//! elements are interleaved, so that an index that is the same in all lanes makes a vector access.

use anyhow::{Context, Result, ensure};
use hipze_code_object::cpu_abi::STATE_ALIGN;

use crate::{
    ir::{Builder, Layout, Module, Opcode, Type, Value},
    primitive::Primitive,
};

pub fn run(module: &Module, function: Value, width: u32) -> Result<()> {
    let layout = module.layout();
    for variable in function.instructions().into_iter().filter(|instruction| instruction.is(Opcode::LLVMAlloca)) {
        let count = variable.operand(0).as_u64().context("a private array has no fixed size")?;
        let align = variable.align();
        ensure!(align as usize <= STATE_ALIGN, "private memory cannot be aligned to more than {STATE_ALIGN} bytes");
        let size = (layout.size(variable.allocated_type()) * count).next_multiple_of(align.max(8).into());
        let mut accesses = Accesses { layout, steps: Vec::new(), size: None, offset_zeros: u32::MAX };
        let element = accesses.visit(variable).and(accesses.size).filter(|size| size.is_power_of_two() && *size <= 8);
        let element = element.filter(|size| size.trailing_zeros() <= accesses.offset_zeros);
        if element.is_some() {
            for step in accesses.steps {
                step.set_operand(1, Builder::before(step).mul(step.operand(1), Value::i64(width.into())));
            }
        }
        let builder = Builder::after(variable);
        let buffer = builder.alloca(Type::i8().array(size * u64::from(width))).set_align(align.max(64));
        let lane = builder.zext(Primitive::Lane.call(&builder, &[]), Type::i64());
        variable.replace(builder.offset(buffer, builder.mul(lane, Value::i64(element.unwrap_or(size)))));
    }
    Ok(())
}

struct Accesses {
    layout: Layout,
    /// The byte offsets that lead from the variable to its accesses.
    steps: Vec<Value>,
    size: Option<u64>,
    /// The low bits that are zero in all those offsets.
    offset_zeros: u32,
}

impl Accesses {
    /// `None` if the address escapes, or two accesses differ in size.
    fn visit(&mut self, pointer: Value) -> Option<()> {
        for user in pointer.users() {
            let ty = match user.opcode()? {
                Opcode::LLVMGetElementPtr => {
                    self.offset_zeros = self.offset_zeros.min(zeros(user.operand(1)));
                    self.steps.push(user);
                    self.visit(user)?;
                    continue;
                }
                Opcode::LLVMLoad => user.ty(),
                Opcode::LLVMStore if user.operand(0) != pointer => user.operand(0).ty(),
                _ => return None,
            };
            let size = self.layout.store_size(ty);
            (*self.size.get_or_insert(size) == size).then_some(())?;
            user.set_align(user.align().min(1 << size.trailing_zeros()));
        }
        Some(())
    }
}

/// The low bits of an offset that are surely zero. A phi counts if it steps from a constant by a constant.
fn zeros(offset: Value) -> u32 {
    let constant = |value: Value| value.as_u64().map(u64::trailing_zeros);
    match offset.opcode() {
        None => constant(offset).unwrap_or(0),
        Some(Opcode::LLVMMul) => zeros(offset.operand(0)) + zeros(offset.operand(1)),
        Some(Opcode::LLVMShl) => {
            zeros(offset.operand(0)) + offset.operand(1).as_u64().map_or(0, |count| count.min(64) as u32)
        }
        Some(Opcode::LLVMZExt | Opcode::LLVMSExt) => zeros(offset.operand(0)),
        Some(Opcode::LLVMAnd) => constant(offset.operand(1)).unwrap_or(0),
        Some(Opcode::LLVMPHI) => {
            let step = |value: Value| {
                if value.is(Opcode::LLVMAdd) && value.operand(0) == offset { value.operand(1) } else { value }
            };
            offset.incoming().into_iter().map(|(value, _)| constant(step(value)).unwrap_or(0)).min().unwrap_or(0)
        }
        _ => 0,
    }
}
