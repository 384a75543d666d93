//! Makes the scalar function of one work-item: it unpacks the arguments, and finds its indices and shared memory.

use std::{collections::HashMap, mem::offset_of};

use anyhow::{Result, ensure};
use hipze_code_object::{
    convention::MAX_BLOCK_THREADS,
    cpu_abi::{ARGUMENT_ALIGN, GroupShape, Launch, STATE_ALIGN},
};

use super::{Lanes, inline::names_shared_variable};
use crate::{
    back::arguments,
    ir::{AttributeSite, Builder, DeviceSpace, Module, Opcode, Type, Value},
    primitive::Primitive,
};

/// The function's parameters: three pointers, then the first lane's linear index and its three coordinates.
pub const LAUNCH: usize = 0;
pub const GROUP: usize = 1;
pub const STATE: usize = 2;
pub const FIRST: usize = 3;
pub const COORDINATES: usize = 4;

pub fn wrap(module: &Module, kernel: Value) -> Result<Value> {
    let (pointer, word) = (Type::pointer(DeviceSpace::GENERIC), Type::i32());
    let root = module.add_function(
        "work_item",
        Type::function(Type::void(), &[pointer, pointer, pointer, word, word, word, word], false),
    );
    let (builder, layout) = (Builder::at_end(root.append_block("")), module.layout());
    let block = invariant(&builder, pointer, root.parameter(LAUNCH), offset_of!(Launch, arguments));
    let (mut offset, mut passed) = (0, Vec::new());
    for (index, parameter) in kernel.parameters().into_iter().enumerate() {
        let (site, ty) = (AttributeSite::Parameter(index), parameter.ty());
        let by_value = kernel.attribute_type(site, "byval");
        passed.push(match by_value {
            Some(_) => builder.offset(block, Value::i64(offset as u64)),
            None if ty == Type::pointer(DeviceSpace::SHARED) => {
                shared(&builder, root, invariant(&builder, Type::i64(), block, offset))
            }
            None => invariant(&builder, ty, block, offset),
        });
        arguments::read_in_place(kernel, index, ARGUMENT_ALIGN as u64)
            .iter()
            .for_each(|load| _ = load.set_metadata("invariant.load", &[]));
        offset = (offset + layout.size(by_value.unwrap_or(ty)) as usize).next_multiple_of(ARGUMENT_ALIGN);
    }
    ensure!(kernel.value_type().result().is_void(), "a kernel cannot return a value");
    block
        .set_metadata("dereferenceable", &[Value::i64(offset.max(1) as u64)])
        .set_metadata("align", &[Value::i64(ARGUMENT_ALIGN as u64)]);
    builder.call(kernel, &passed);
    builder.ret(None);
    Ok(root)
}

/// Loads something that stays the same while the group runs.
pub fn invariant(builder: &Builder, ty: Type, base: Value, offset: usize) -> Value {
    let load = builder.load(ty, builder.offset(base, Value::i64(offset as u64)));
    load.set_align(load.align().min(ARGUMENT_ALIGN as u32)).set_metadata("invariant.load", &[])
}

pub fn group_size(builder: &Builder, launch: Value, dimension: usize) -> Value {
    let size = invariant(builder, Type::i32(), launch, offset_of!(Launch, group_size) + 4 * dimension);
    size.set_metadata("range", &[Value::i32(1), Value::i32(MAX_BLOCK_THREADS + 1)])
}

fn shared(builder: &Builder, root: Value, offset: Value) -> Value {
    builder.address_space_cast(builder.offset(root.parameter(STATE), offset), Type::pointer(DeviceSpace::SHARED))
}

/// Replaces the primitives and shared variables of the inlined kernel. Gives the bytes that those variables take at
/// the start of the group's state.
pub fn lower(module: &Module, root: Value, lanes: Lanes) -> Result<u64> {
    for call in root.instructions() {
        let builder = Builder::before(call);
        let dimension = || call.operand(0).as_u64().expect("a dimension is constant") as usize;
        let launch = root.parameter(LAUNCH);
        call.replace(match Primitive::of(call) {
            Some(Primitive::LocalId) => local_id(&builder, root, lanes, dimension()),
            Some(Primitive::BlockIdx) => invariant(&builder, Type::i32(), root.parameter(GROUP), 4 * dimension()),
            Some(Primitive::GridDim) => {
                invariant(&builder, Type::i32(), launch, offset_of!(Launch, group_count) + 4 * dimension())
            }
            Some(Primitive::LocalSize) => match (lanes.shape, dimension()) {
                (GroupShape::WholeRows, 0) => {
                    builder.and(group_size(&builder, launch, 0), Value::i32(!(lanes.width - 1)))
                }
                (GroupShape::ShortRows(length), 0) => Value::i32(length),
                (GroupShape::OneRow, 1 | 2) => Value::i32(1),
                (_, dimension) => group_size(&builder, launch, dimension),
            },
            Some(Primitive::SubGroupSize) => Value::i32(lanes.width),
            Some(Primitive::Clock) => {
                let clock = invariant(&builder, Type::pointer(DeviceSpace::GENERIC), launch, offset_of!(Launch, clock));
                builder.call_pointer(Type::function(Type::i64(), &[], false), clock, &[])
            }
            _ => continue,
        });
    }
    for lane in Primitive::Lane.calls(module) {
        lane.set_metadata("range", &[Value::i32(0), Value::i32(lanes.width)]);
    }
    place_shared_variables(module, root)
}

fn local_id(builder: &Builder, root: Value, Lanes { width, shape, .. }: Lanes, dimension: usize) -> Value {
    let lane = Primitive::Lane.call(builder, &[]);
    // The mask changes nothing, but tells the range and the alignment.
    let start = |parameter, step: u32| builder.and(root.parameter(parameter), Value::i32(MAX_BLOCK_THREADS - step));
    match (shape, dimension) {
        (GroupShape::WholeRows | GroupShape::OneRow, 0) => builder.or(start(COORDINATES, width), lane),
        (GroupShape::OneRow, _) => Value::i32(0),
        (GroupShape::ShortRows(length), 0) => builder.urem(lane, Value::i32(length)),
        (GroupShape::ShortRows(length), 1) => {
            builder.or(start(COORDINATES + 1, width / length), builder.udiv(lane, Value::i32(length)))
        }
        (GroupShape::WholeRows | GroupShape::ShortRows(_), _) => start(COORDINATES + dimension, 1),
        (GroupShape::Any, _) => {
            let size = |dimension| group_size(builder, root.parameter(LAUNCH), dimension);
            let index = (0..dimension)
                .fold(builder.or(start(FIRST, width), lane), |index, below| builder.udiv(index, size(below)));
            if dimension == 2 { index } else { builder.urem(index, size(dimension)) }
        }
    }
}

fn place_shared_variables(module: &Module, root: Value) -> Result<u64> {
    let builder = Builder::at_start(root.entry());
    let (mut bytes, mut places) = (0u64, HashMap::new());
    for variable in module.globals().into_iter().filter(|&global| names_shared_variable(global)) {
        ensure!(
            variable.align() as usize <= STATE_ALIGN,
            "shared memory cannot be aligned to more than {STATE_ALIGN} bytes"
        );
        let size = module.layout().size(variable.value_type());
        bytes = bytes.next_multiple_of(variable.align().max(if size >= 64 { 64 } else { 1 }).into());
        places.insert(variable, shared(&builder, root, Value::i64(bytes)));
        bytes += size;
    }
    for instruction in root.instructions() {
        for (index, operand) in
            instruction.operands().into_iter().enumerate().filter(|&(_, operand)| names_shared_variable(operand))
        {
            instruction.set_operand(index, rebuild(&builder, operand, &places));
        }
    }
    Ok(bytes.next_multiple_of(STATE_ALIGN as u64))
}

/// A constant expression over shared variables, as instructions over their places.
fn rebuild(builder: &Builder, value: Value, places: &HashMap<Value, Value>) -> Value {
    let Some(opcode) = value.const_opcode() else { return places.get(&value).copied().unwrap_or(value) };
    let operands: Vec<_> = value.operands().into_iter().map(|operand| rebuild(builder, operand, places)).collect();
    match operands[..] {
        [base, ref indices @ ..] if opcode == Opcode::LLVMGetElementPtr => {
            builder.gep(value.source_type(), base, indices)
        }
        [left, right] => builder.binary(opcode, left, right),
        _ => builder.cast(opcode, operands[0], value.ty()),
    }
}
