//! What a wave finds when it starts: its registers, the dispatch packet and the argument segment.

use anyhow::{Result, ensure};
use hipze_code_object::{
    amd::{Image, KernelInfo},
    convention::Rows,
    variant::Variant,
};

use super::{
    finish::{Aperture, Memories, Placeholder},
    syntax::EXEC,
    wave::{Register, Wave},
};
use crate::{
    ir::{AttributeSite, Builder, KERNEL_CONVENTION, Module, SpirSpace, Type, Value},
    primitive::Primitive,
};

/// The private copy of the arguments starts with the dispatch packet.
const PACKET_BYTES: u32 = 64;
/// The room for recursion, whose depth the compiler does not know.
const DYNAMIC_STACK_BYTES: u32 = 8192;
const MAX_PRIVATE_BYTES: u32 = 1 << 20;

impl<'a> Wave<'a> {
    /// How far a call may find the stack pointer.
    pub fn stack_bytes(&self) -> u32 {
        let scratch = self.module.layout().size(self.memories.scratch.allocated_type()) as u32;
        if self.kernel.uses_dynamic_stack { scratch - self.kernel.private_bytes } else { self.kernel.private_bytes }
    }

    pub fn start(module: &'a Module, image: &'a Image, kernel: &'a KernelInfo, variant: Variant) -> Result<Self> {
        ensure!(kernel.private_bytes <= MAX_PRIVATE_BYTES, "it needs {} bytes of private memory", kernel.private_bytes);
        let function = module
            .add_function(&kernel.name, Type::function(Type::void(), &[Type::pointer(SpirSpace::PRIVATE)], false));
        let explicit = Type::i64().array(kernel.explicit_bytes().div_ceil(8).into());
        function.set_convention(KERNEL_CONVENTION).with_attributes(&["convergent", "nounwind"]);
        function.add_type_attribute(AttributeSite::Parameter(0), "byval", explicit).add_attribute(
            AttributeSite::Parameter(0),
            "align",
            8,
        );
        let builder = Builder::at_end(function.append_block("start"));
        let private = |bytes: u32| builder.alloca(Type::i32().array(bytes.div_ceil(4).into())).set_align(16);
        let memories = Memories {
            shared: module.add_global("lds", Type::i8().array(0), SpirSpace::SHARED).set_align(16),
            // A call checks only that the stack has not yet overflowed, so one more frame may follow.
            scratch: private(if kernel.uses_dynamic_stack {
                2 * kernel.private_bytes + DYNAMIC_STACK_BYTES + variant.extra_stack_bytes
            } else {
                kernel.private_bytes
            }),
            // A scalar load may read past the last argument.
            arguments: private(PACKET_BYTES + kernel.argument_bytes + 64),
        };
        let copy = builder.offset(memories.arguments, Value::i64(PACKET_BYTES.into()));
        builder.memcpy(copy, function.parameter(0), Value::i64(module.layout().size(explicit)), 8);
        let lane = Primitive::Lane.call(&builder, &[]);
        let mut wave = Self::new(module, image, kernel, builder, lane, memories)?;
        wave.fill_arguments()?;
        wave.is_exact = variant.is_exact;
        wave.align_pointers(variant.pointer_align);
        wave.fill_registers(variant.rows != Rows::Any)?;
        Ok(wave)
    }

    fn along(&self, primitive: Primitive, axis: u32) -> Value {
        primitive.call(&self.builder, &[Value::i32(axis)])
    }

    fn fill_arguments(&self) -> Result<()> {
        let builder = &self.builder;
        let put = |offset: u32, bytes: u32, value| {
            let place = builder.offset(self.memories.arguments, Value::i64(offset.into()));
            builder.store(builder.resize(value, Type::int(8 * bytes), false), place).set_align(1);
        };
        let dynamic_shared = Primitive::DynamicSharedBytes.call(builder, &[]);
        put(0, 4, Value::i32(3 << 16));
        put(10, 2, Value::i32(0));
        for axis in 0..3 {
            put(4 + 2 * axis, 2, self.along(Primitive::BlockDim, axis));
            put(
                12 + 4 * axis,
                4,
                builder.mul(self.along(Primitive::BlockDim, axis), self.along(Primitive::GridDim, axis)),
            );
        }
        put(24, 4, Value::i32(self.kernel.private_bytes));
        put(28, 4, builder.add(dynamic_shared, Value::i32(self.kernel.shared_bytes)));
        for argument in self.kernel.arguments.iter().filter(|argument| matches!(argument.size, 2 | 4 | 8)) {
            let Some(kind) = argument.kind.strip_prefix("hidden_") else { continue };
            let axis = ["_x", "_y", "_z"].iter().position(|axis| kind.ends_with(axis)).unwrap_or(0) as u32;
            let value = match kind {
                _ if kind.starts_with("block_count_") => self.along(Primitive::GridDim, axis),
                _ if kind.starts_with("group_size_") => self.along(Primitive::BlockDim, axis),
                "grid_dims" => Value::i32(3),
                "dynamic_lds_size" => dynamic_shared,
                "shared_base" => Value::i32(Aperture::Shared as u32),
                "private_base" => Value::i32(Aperture::Scratch as u32),
                "hostcall_buffer" => self.pack(Value::i32(0), Placeholder::Hostcall.call(builder, &[])),
                "multigrid_sync_arg" => builder.ptr_to_int(Primitive::GridState.call(builder, &[]), Type::i64()),
                "heap_v1" => builder.call(self.semantics("heap_state")?, &[]),
                "printf_buffer" => Value::i64((Aperture::PrintfBuffer as u64) << 32),
                // Offsets and remainders are 0. So are the addresses of services that we lack, whose use then faults.
                _ => Value::i32(0),
            };
            put(PACKET_BYTES + argument.offset, argument.size, value);
        }
        Ok(())
    }

    /// Clears the bits that the launch's pointers have clear anyway, which makes that known.
    fn align_pointers(&self, align: u32) {
        let builder = &self.builder;
        for pointer in self.kernel.arguments.iter().filter(|argument| argument.is_pointer()) {
            let place = builder.offset(self.memories.arguments, Value::i64((PACKET_BYTES + pointer.offset).into()));
            let address = builder.load(Type::i64(), place).set_align(1);
            builder.store(builder.and(address, Value::i64(u64::from(align).wrapping_neg())), place).set_align(1);
        }
    }

    fn fill_registers(&mut self, has_whole_warps: bool) -> Result<()> {
        let descriptor = self.image.descriptor(self.kernel)?;
        let field = |word: u32, first: u32, bits: u32| word >> first & ((1 << bits) - 1);
        let modes = field(descriptor.resources1, 12, 8);
        ensure!(matches!(modes, 0xf0 | 0xc0), "its floating-point mode {modes:#x} is not supported");
        ensure!(field(descriptor.properties, 16, 7) == 0, "preloaded arguments are not supported");
        ensure!(field(descriptor.resources2, 10, 1) == 0, "the register with work-group information is not supported");
        self.flushes = modes == 0xc0;
        self.has_one_unit = field(descriptor.resources1, 29, 1) == 0;
        // Only hand-written code may count on the hardware's check of the range. Compilers give each function a size.
        if self.image.functions.get(&descriptor.entry) == Some(&0) {
            let dynamic = Primitive::DynamicSharedBytes.call(&self.builder, &[]);
            let bytes = self.builder.add(dynamic, Value::i32(self.kernel.shared_bytes));
            self.shared_limit = Some(self.builder.zext(bytes, Type::i64()));
        }

        let (zero, arguments) = (Value::i32(0), Placeholder::Arguments.call(&self.builder, &[]));
        // The descriptor of private memory, the packet, the queue, the arguments, the dispatch's ID, the base of
        // private memory, and its size.
        let user: [&[Value]; 7] = [
            &[zero; 4],
            &[zero, arguments],
            &[zero; 2],
            &[Value::i32(PACKET_BYTES), arguments],
            &[zero; 2],
            &[zero; 2],
            &[Value::i32(self.kernel.private_bytes)],
        ];
        let mut scalars: Vec<_> = (0..7)
            .filter(|&bit| field(descriptor.properties, bit, 1) == 1)
            .flat_map(|bit| user[bit as usize])
            .copied()
            .collect();
        scalars.resize(field(descriptor.resources2, 1, 5) as usize, zero);
        scalars.extend(
            (0..3)
                .filter(|&axis| field(descriptor.resources2, 7 + axis, 1) == 1)
                .map(|axis| self.along(Primitive::BlockIdx, axis)),
        );
        (0..).zip(scalars).for_each(|(number, value)| self.set(Register::Scalar(number), value));

        let ids: Vec<_> = (0..=field(descriptor.resources2, 11, 2).min(2))
            .map(|axis| self.along(Primitive::ThreadIdx, axis))
            .collect();
        if self.image.processor.starts_with("gfx10") {
            (0..).zip(ids).for_each(|(number, id)| self.put(Register::Vector(number), id));
        } else {
            let packed = (0..)
                .zip(ids)
                .fold(zero, |all, (axis, id)| self.builder.or(all, self.builder.shl(id, Value::i32(10 * axis))));
            self.put(Register::Vector(0), packed);
        }
        let threads = (0..3)
            .fold(Value::i32(1), |product, axis| self.builder.mul(product, self.along(Primitive::BlockDim, axis)));
        let is_thread = self.builder.ult(self.along(Primitive::LocalId, 0), threads);
        self.put(Register::Bit(EXEC), if has_whole_warps { Value::bool(true) } else { is_thread });
        Ok(())
    }
}
