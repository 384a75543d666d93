//! What a wave finds when it starts: its memories, its modes and its registers.

use anyhow::{Result, ensure};
use hipze_code_object::{
    amd::{Descriptor, KernelInfo},
    convention::Rows,
    variant::Variant,
};

use super::{
    arguments::{self, PACKET_BYTES, along},
    registers::{Register, Registers},
};
use crate::{
    front::amd::{
        decode::{EXEC, TTMP},
        passes::Memories,
        target::{Target, ThreadIds},
    },
    ir::{AttributeSite::Parameter, Builder, KERNEL_CONVENTION, Module, SpirSpace, Type, Value},
    primitive::Primitive,
};

/// The room for recursion, whose depth the compiler does not know.
const DYNAMIC_STACK_BYTES: u32 = 8192;
const MAX_PRIVATE_BYTES: u32 = 1 << 20;

/// Values of the descriptor's modes.
const NEAREST_EVEN: u32 = 0;
const FLUSH_SUBNORMALS: u32 = 0;
const KEEP_SUBNORMALS: u32 = 3;

pub struct Launch {
    pub memories: Memories,
    /// The kernel starts without subnormal `float`s.
    pub flushes: bool,
    /// A block's waves share one compute unit and its cache.
    pub is_cu_mode: bool,
    /// The bytes of shared memory, if accesses past them are to read zeros and write nothing.
    pub shared_limit: Option<Value>,
    /// The size of a lane's private memory.
    pub scratch_bytes: u32,
}

fn explicit_arguments(kernel: &KernelInfo) -> Type {
    Type::i64().array(kernel.explicit_bytes().div_ceil(8).into())
}

/// The kernel's function, whose one parameter holds the program's arguments.
pub fn declare(module: &Module, kernel: &KernelInfo) -> Value {
    let signature = Type::function(Type::void(), &[Type::pointer(SpirSpace::PRIVATE)], false);
    let function = module.add_function(&kernel.name, signature).set_convention(KERNEL_CONVENTION);
    function.add_type_attribute(Parameter(0), "byval", explicit_arguments(kernel));
    function.add_attribute(Parameter(0), "align", 8).with_attributes(&["convergent", "nounwind"])
}

pub fn start<'a>(
    module: &Module,
    builder: &'a Builder,
    kernel: &KernelInfo,
    descriptor: Descriptor,
    target: &Target<'a>,
    variant: Variant,
    is_hand_written: bool,
) -> Result<(Launch, Registers<'a>)> {
    ensure!(kernel.private_bytes <= MAX_PRIVATE_BYTES, "it needs {} bytes of private memory", kernel.private_bytes);
    check_modes(descriptor)?;
    // What the compiler reserved has a recursive function's frame once. It may be large, so one more gets room too.
    let scratch_bytes = match kernel.uses_dynamic_stack {
        true => (2 * kernel.private_bytes + DYNAMIC_STACK_BYTES + variant.extra_stack_bytes).next_multiple_of(4),
        false => kernel.private_bytes,
    };
    let private = |bytes: u32| builder.alloca(Type::i32().array(bytes.div_ceil(4).into())).set_align(16);
    let memories = Memories {
        shared: module.add_global(Memories::SHARED, Type::i8().array(0), SpirSpace::SHARED).set_align(16),
        scratch: private(scratch_bytes),
        // A scalar load may read past the last argument.
        arguments: private(PACKET_BYTES + kernel.argument_bytes + 64),
    };
    let copy = builder.offset(memories.arguments, Value::i64(PACKET_BYTES.into()));
    let explicit_bytes = Value::i64(module.layout().size(explicit_arguments(kernel)));
    builder.memcpy(copy, builder.block().function().parameter(0), explicit_bytes, 8);
    let registers = Registers::new(builder, *target);
    arguments::fill(builder, memories.arguments, kernel, variant.pointer_align);

    // Only hand-written code may count on the hardware's check of the range.
    let shared_limit = is_hand_written
        .then(|| builder.add(Primitive::DynamicSharedBytes.call(builder, &[]), Value::i32(kernel.shared_bytes)));
    fill_scalar_registers(&registers, kernel, descriptor, copy)?;
    if target.has_block_ids_in_ttmp {
        fill_trap_registers(&registers, descriptor);
    }
    fill_thread_ids(&registers, descriptor, target.thread_ids);
    fill_exec(&registers, variant.rows != Rows::Any);
    let launch = Launch {
        memories,
        flushes: descriptor.compute_pgm_rsrc1.float_denorm_mode_32() == FLUSH_SUBNORMALS,
        is_cu_mode: !descriptor.compute_pgm_rsrc1.wgp_mode(),
        shared_limit,
        scratch_bytes,
    };
    Ok((launch, registers))
}

fn check_modes(Descriptor { compute_pgm_rsrc1: modes, compute_pgm_rsrc2, .. }: Descriptor) -> Result<()> {
    ensure!(
        [modes.float_round_mode_32(), modes.float_round_mode_16_64()] == [NEAREST_EVEN; 2],
        "its mode of rounding is not supported"
    );
    ensure!(
        matches!(modes.float_denorm_mode_32(), FLUSH_SUBNORMALS | KEEP_SUBNORMALS)
            && modes.float_denorm_mode_16_64() == KEEP_SUBNORMALS,
        "its mode for subnormal numbers is not supported"
    );
    ensure!(
        !compute_pgm_rsrc2.enable_sgpr_workgroup_info(),
        "the register with work-group information is not supported"
    );
    Ok(())
}

/// The descriptor says which of these the wave gets. They follow each other from s0 on.
fn fill_scalar_registers(
    registers: &Registers,
    kernel: &KernelInfo,
    descriptor: Descriptor,
    arguments: Value,
) -> Result<()> {
    let (builder, properties, rsrc2) =
        (registers.builder, descriptor.kernel_code_properties, descriptor.compute_pgm_rsrc2);
    let (zero, aperture) = (Value::i32(0), Primitive::ArgumentsAperture.call(builder, &[]));
    let user: [(bool, &[Value]); 7] = [
        (properties.enable_sgpr_private_segment_buffer(), &[zero; 4]),
        (properties.enable_sgpr_dispatch_ptr(), &[zero, aperture]),
        (properties.enable_sgpr_queue_ptr(), &[zero; 2]),
        (properties.enable_sgpr_kernarg_segment_ptr(), &[Value::i32(PACKET_BYTES), aperture]),
        (properties.enable_sgpr_dispatch_id(), &[zero; 2]),
        (properties.enable_sgpr_flat_scratch_init(), &[zero; 2]),
        (properties.enable_sgpr_private_segment_size(), &[Value::i32(kernel.private_bytes)]),
    ];
    let mut values: Vec<_> = user.iter().filter(|(is_enabled, _)| *is_enabled).flat_map(|it| it.1).copied().collect();
    let preloaded =
        (properties.kernarg_preload_spec_offset()..).take(properties.kernarg_preload_spec_length() as usize);
    for offset in preloaded.map(|word| 4 * word) {
        ensure!(offset < kernel.argument_bytes, "it preloads more than its arguments");
        values.push(builder.load(Type::i32(), builder.offset(arguments, Value::i64(offset.into()))));
    }
    values.resize(rsrc2.user_sgpr_count(), zero);
    let axes =
        [rsrc2.enable_sgpr_workgroup_id_x(), rsrc2.enable_sgpr_workgroup_id_y(), rsrc2.enable_sgpr_workgroup_id_z()];
    values.extend((0..3).filter(|&axis| axes[axis as usize]).map(|axis| along(builder, Primitive::BlockIdx, axis)));
    (0..).zip(values).for_each(|(number, value)| registers.set(Register::Scalar(number), value));
    Ok(())
}

/// Besides `blockIdx`, they have the wave's index in its block.
fn fill_trap_registers(registers: &Registers, descriptor: Descriptor) {
    let builder = registers.builder;
    let [x, y, z] = [0, 1, 2].map(|axis| along(builder, Primitive::BlockIdx, axis));
    let has_z = descriptor.compute_pgm_rsrc2.enable_sgpr_workgroup_id_z();
    let wave = builder.udiv(along(builder, Primitive::LocalId, 0), Value::i32(registers.target.wave_size));
    registers.set(Register::Scalar(TTMP + 7), if has_z { builder.or(y, builder.shl(z, Value::i32(16))) } else { y });
    registers.set(Register::Scalar(TTMP + 8), builder.shl(wave, Value::i32(25)));
    registers.set(Register::Scalar(TTMP + 9), x);
}

fn fill_thread_ids(registers: &Registers, descriptor: Descriptor, layout: ThreadIds) {
    let (builder, last_axis) = (registers.builder, descriptor.compute_pgm_rsrc2.enable_vgpr_workitem_id().min(2));
    let ids: Vec<_> = (0..=last_axis).map(|axis| (axis, along(builder, Primitive::ThreadIdx, axis))).collect();
    match layout {
        ThreadIds::Separate => {
            ids.into_iter().for_each(|(axis, id)| registers.set_in_all_lanes(Register::Vector(axis), id))
        }
        ThreadIds::Packed => {
            let add = |all, (axis, id)| builder.or(all, builder.shl(id, Value::i32(10 * axis)));
            registers.set_in_all_lanes(Register::Vector(0), ids.into_iter().fold(Value::i32(0), add));
        }
    }
}

/// A translated kernel runs in whole warps. The lanes past the end of its block start inactive.
fn fill_exec(registers: &Registers, has_whole_warps: bool) {
    let builder = registers.builder;
    let threads =
        (0..3).fold(Value::i32(1), |product, axis| builder.mul(product, along(builder, Primitive::BlockDim, axis)));
    let is_thread = builder.ult(along(builder, Primitive::LocalId, 0), threads);
    registers.set(Register::Bit(EXEC), if has_whole_warps { Value::bool(true) } else { is_thread });
}
