//! Each lane's private copy of the dispatch packet and of the argument segment, with its hidden arguments.

use hipze_code_object::amd::KernelInfo;

use crate::{
    front::amd::{library, passes::Aperture},
    ir::{Builder, Type, Value},
    primitive::Primitive,
};

/// The copy starts with the dispatch packet.
pub const PACKET_BYTES: u32 = 64;

/// The offsets of the packet's fields.
const HEADER_AND_SETUP: u32 = 0;
const WORKGROUP_SIZE: u32 = 4;
const RESERVED: u32 = 10;
const GRID_SIZE: u32 = 12;
const PRIVATE_SEGMENT_SIZE: u32 = 24;
const GROUP_SEGMENT_SIZE: u32 = 28;

pub fn along(builder: &Builder, primitive: Primitive, axis: u32) -> Value {
    primitive.call(builder, &[Value::i32(axis)])
}

/// Fills what the program's own arguments leave of the copy.
pub fn fill(builder: &Builder, copy: Value, kernel: &KernelInfo, pointer_align: u32) {
    let place = |offset: u32| builder.offset(copy, Value::i64(offset.into()));
    let put = |offset: u32, bytes: u32, value| {
        let place = place(offset);
        builder.store(builder.resize(value, Type::int(8 * bytes), false), place).set_align(1);
    };
    let dynamic_shared = Primitive::DynamicSharedBytes.call(builder, &[]);
    put(HEADER_AND_SETUP, 4, Value::i32(3 << 16));
    put(RESERVED, 2, Value::i32(0));
    for axis in 0..3 {
        put(WORKGROUP_SIZE + 2 * axis, 2, along(builder, Primitive::BlockDim, axis));
        let threads = builder.mul(along(builder, Primitive::BlockDim, axis), along(builder, Primitive::GridDim, axis));
        put(GRID_SIZE + 4 * axis, 4, threads);
    }
    put(PRIVATE_SEGMENT_SIZE, 4, Value::i32(kernel.private_bytes));
    put(GROUP_SEGMENT_SIZE, 4, builder.add(dynamic_shared, Value::i32(kernel.shared_bytes)));
    for argument in kernel.arguments.iter().filter(|argument| matches!(argument.size, 2 | 4 | 8)) {
        if let Some(kind) = argument.kind.strip_prefix("hidden_") {
            put(PACKET_BYTES + argument.offset, argument.size, hidden(builder, kind, dynamic_shared));
        }
    }
    // Masks each pointer's low bits, which are zero already, so that LLVM knows its alignment.
    for pointer in kernel.arguments.iter().filter(|argument| argument.is_pointer()) {
        let place = place(PACKET_BYTES + pointer.offset);
        let address = builder.load(Type::i64(), place).set_align(1);
        builder.store(builder.and(address, Value::i64(u64::from(pointer_align).wrapping_neg())), place).set_align(1);
    }
}

pub fn hostcall_offset(kernel: &KernelInfo) -> Option<u32> {
    let argument = kernel.arguments.iter().find(|argument| argument.kind == "hidden_hostcall_buffer")?;
    Some(PACKET_BYTES + argument.offset)
}

fn hidden(builder: &Builder, kind: &str, dynamic_shared: Value) -> Value {
    match kind {
        "block_count_x" => along(builder, Primitive::GridDim, 0),
        "block_count_y" => along(builder, Primitive::GridDim, 1),
        "block_count_z" => along(builder, Primitive::GridDim, 2),
        "group_size_x" => along(builder, Primitive::BlockDim, 0),
        "group_size_y" => along(builder, Primitive::BlockDim, 1),
        "group_size_z" => along(builder, Primitive::BlockDim, 2),
        "grid_dims" => Value::i32(3),
        "dynamic_lds_size" => dynamic_shared,
        "shared_base" => Value::i32(Aperture::Shared as u32),
        "private_base" => Value::i32(Aperture::Scratch as u32),
        "hostcall_buffer" => Value::i64(Aperture::Hostcall.base()),
        "multigrid_sync_arg" => builder.ptr_to_int(Primitive::GridState.call(builder, &[]), Type::i64()),
        "heap_v1" => library::call(builder, "heap_state", Type::i64(), &[]),
        "printf_buffer" => Value::i64(Aperture::PrintfBuffer.base()),
        // Offsets and remainders are 0. So are the addresses of services that we lack, whose use then faults.
        _ => Value::i32(0),
    }
}
