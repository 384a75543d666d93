// What AMD's compiler adds to C++: macros, `__int128`, built-ins and inline assembly. ARCHITECTURE names the target.
#include "harness.h"

#define QUOTED(word) #word
#define TEXT(word) QUOTED(word)

CASE(host_and_device_see_one_architecture) {
  hipDeviceProp_t device;
  OK(hipGetDeviceProperties(&device, 0));
  EXPECT(!strcmp(device.gcnArchName, TEXT(ARCHITECTURE)));
  expect_each(on_device<char>(1, 8, [] __device__(int id) {
#if defined(__HIP_DEVICE_COMPILE__) && defined(__AMDGCN__) && !defined(__SPIRV__)
    static_assert(__has_builtin(__builtin_amdgcn_mov_dpp) && !__has_builtin(__builtin_amdgcn_mfma_f32_4x4x1f32));
    return __amdgcn_processor__[id];
#else
    return '?';
#endif
  }), [](int id) { return TEXT(ARCHITECTURE)[id]; });
}

__global__ void divide(unsigned __int128* out, char, unsigned __int128 value) { *out = value / 1000000007; }

CASE(integers_of_128_bits) {
  expect_as_on_host(256, [] BOTH(int id) {
    const unsigned __int128 a = (unsigned __int128)scramble(id) * scramble(id + 1);
    const __int128 b = __int128(long(scramble(id + 2)) | 1) * (1l << id % 60);
    const unsigned __int128 mixed = a / b + __int128(a) % b + (a >> id % 128) + (b < __int128(a)) + __int128(double(b));
    return (unsigned long)(mixed >> 64) ^ (unsigned long)mixed;
  });
  auto* out = device_zeros<unsigned __int128>(1);
  divide<<<1, 1>>>(out, 'x', ~(unsigned __int128)0);
  EXPECT(download(out, 1)[0] == ~(unsigned __int128)0 / 1000000007);
}

CASE(a_remainder_by_zero_is_the_dividend) {
  expect_each(on_device<long>(1, 64, [] __device__(int id) {
    const long divisor = id % 4;
    return (id - 9) % divisor * 1000 + ~unsigned(id) % unsigned(divisor);
  }), [](int id) { return id % 4 ? (id - 9l) % (id % 4) * 1000 + ~unsigned(id) % (id % 4) : (id - 9l) * 1000 + ~unsigned(id); });
}

CASE(large_shift_counts_wrap) {
  int* counts = device_zeros<int>(1);
  const auto got = on_device<long>(1, 96, [=] __device__(int id) {
    const int count = id + *counts;
    return (1u << count) + (0x80000000u >> count) + (-256 >> count) + long(3ul << count);
  });
  expect_each(got, [](int id) { return (1u << id % 32) + (0x80000000u >> id % 32) + (-256 >> id % 32) + long(3ul << id % 64); });
}

CASE(so_do_counts_that_are_plainly_too_large) {
  const auto got = on_device(1, 32, [] __device__(int id) { return 0x55555555 >> (32 + id % 32u) & 1; });
  expect_each(got, [](int id) { return 1 - id % 2; });
}

// `bits` is a constant only after inlining.
__device__ __forceinline__ unsigned rotated(unsigned value, int bits) {
  asm("V_ALIGNBIT_B32 %0, %0, %0, %1;" : "+v"(value) : "I"(bits));
  return value;
}

CASE(assembly_computes) {
  expect_each(on_device(1, 64, [] __device__(int id) { return rotated(scramble(id), 8); }),
              [](int id) { return __builtin_rotateright32(scramble(id), 8); });
  expect_each(on_device<unsigned long>(1, 64, [] __device__(int id) {
    unsigned long sum;
    unsigned carry;
    asm("v_mad_u64_u32 %0, %1, %2, %3, %4" : "=v"(sum), "=s"(carry) : "v"(unsigned(scramble(id))), "r"(0xd2511f53), "v"(~0ul - id));
    return sum + (carry >> id % 32 & 1);
  }), [](int id) { return (scramble(id) & 0xffffffff) * 0xd2511f53 + (~0ul - id) + 1; });
  expect_each(on_device<float>(1, 64, [] __device__(int id) {
    using Pair = _Float16 __attribute__((ext_vector_type(2)));
    float sum = 0.5f, larger;
    asm volatile("v_dot2_f32_f16 %0, %1, %2, %0" : "+v"(sum) : "v"(Pair{_Float16(id), 2}), "v"(Pair{3, 4}));
    asm("v_cmp_lt_f32 vcc_lo, %1, %2\n v_cndmask_b32 %0, %1, %2, vcc_lo\n v_mul_f32 %0, -|%0|, 2.0"
        : "=&v"(larger) : "v"(sum), "v"(100.f) : "vcc");
    return larger;
  }), [](int id) { return -2 * std::max(100.f, 3 * id + 8.5f); });
  expect_each(on_device(2, 32, [] __device__(int) {
    int scaled;
    asm("s_lshl_b32 %0, %1, 4" : "=s"(scaled) : "s"(blockIdx.x) : "scc");
    asm("s_add_u32 %0, %0, 3" : "+s"(scaled) : : "scc");
    return scaled;
  }), [](int id) { return id / 32 * 16 + 3; });
}

using Words = int __attribute__((ext_vector_type(4)));
__device__ Words buffer_load(Words, int lane, int wave, int policy) __asm("llvm.amdgcn.raw.buffer.load.v4i32");
__device__ void buffer_store(short, Words, int lane, int wave, int policy) __asm("llvm.amdgcn.raw.buffer.store.i16");
__device__ int buffer_add(int, Words, int lane, int wave, int policy) __asm("llvm.amdgcn.raw.buffer.atomic.add.i32");

CASE(a_buffer_ends_at_its_size) {
  int* numbers = device_zeros<int>(32);
  OK(hipMemsetD32(numbers, 7, 32));
  const Words eight{int(long(numbers)), int(long(numbers) >> 32), 8 * sizeof(int), 0x31004000};
  expect_each(on_device(1, 32, [=] __device__(int id) {
    const Words loaded = buffer_load(eight, id == 0 ? -1 : 4 * id, 8, 0);
    return loaded.x + loaded.y + loaded.z + loaded.w;
  }), [](int id) { return id == 0 ? 0 : 7 * std::clamp(6 - id, 0, 4); });
  expect_each(on_device(1, 32, [=] __device__(int id) {
    buffer_store(1, eight, 4 * id + 2, 0, 0);
    return buffer_add(id, eight, 4 * id, 0, 0);
  }), [](int id) { return id < 8 ? 0x10007 : 0; });
  expect_each(download(numbers, 32), [](int id) { return id < 8 ? 0x10007 + id : 7; });
}

CASE(empty_assembly_gives_the_tied_operands) {
  expect_each(on_device(1, 2, [] __device__(int id) {
    int first, second = 7;
    asm volatile("" : "=v"(first), "+v"(second) : "0"(id), "v"(9));
    return 10 * first + second;
  }), [](int id) { return 10 * id + 7; });
}

CASE(a_load_in_assembly_sees_another_warps_store) {
  int* flag = device_zeros<int>(1);
  expect_each(on_device(1, 64, [=] __device__(int id) {
    int seen = 0;
    if (id >= 32) return atomicExch(flag, 5), 5;
    while (!seen) asm volatile("flat_load_dword %0, %1" : "=v"(seen) : "v"(flag));
    return seen;
  }), [](int) { return 5; });
}

CASE(assembly_moves_128_bits_in_one_piece) {
  using Wide = unsigned __int128;
  Wide* cell = device_zeros<Wide>(1);
  expect_each(on_device(16, 64, [=] __device__(int id) {
    __shared__ Wide shared[64];
    const auto own = (__attribute__((address_space(3))) Wide*)(shared + id % 64);
    int torn = 0;
    for (int round = 0; round < 200; round++) {
      Wide seen, copy, each_word = (~Wide(0) / 0xffffffff) * (id + round);
      if (id % 16 == 0) asm volatile("flat_store_dwordx4 %0, %1" : : "v"(cell), "v"(each_word) : "memory");
      asm volatile("global_load_dwordx4 %0, %1, off glc" : "=v"(seen) : "v"(cell) : "memory");
      asm volatile("ds_write_b128 %1, %2\n ds_read_b128 %0, %1" : "=v"(copy) : "v"(own), "v"(seen) : "memory");
      torn += copy != (~Wide(0) / 0xffffffff) * unsigned(seen) || shared[id % 64] != seen;
    }
    return torn;
  }), [](int) { return 0; });
}

struct Counter;
struct Nothing {};
struct alignas(32) Aligned { char value; };
struct Single { int* value; };
union Either { float real; long whole; };

__global__ void take(Single out, Nothing, int (Counter::*member)() const, bool flag, Aligned a, Either e, _Float16 h) {
  *out.value = (member == nullptr) + 10 * flag + 100 * a.value + 1000 * e.whole + 10000 * int(h);
}

CASE(kernels_take_arguments_of_each_shape) {
  int* out = device_zeros<int>(1);
  take<<<1, 1>>>({out}, {}, nullptr, true, {3}, {.whole = 4}, 5);
  EXPECT(download(out, 1)[0] == 54311);
}

CASE(assembly_reads_only_active_lanes) {
  expect_each(on_device(1, 64, [] __device__(int id) {
    int sum = -1;
    if (id % 3) asm("v_add_nc_u32 %0, %1, %1 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1" : "=v"(sum) : "v"(id));
    return sum;
  }), [](int id) { return id % 3 == 0 ? -1 : id % 3 == 2 && id % 16 ? 2 * id - 1 : id; });
}

CASE(assembly_reaches_each_memory) {
  long* global = device_zeros<long>(64);
  expect_each(on_device(1, 64, [=] __device__(int id) {
    __shared__ long shared[64];
    long own, sum = 0;
    for (long* cell : {global + id, shared + id, &own}) {
      long wide;
      short narrow;
      asm volatile("flat_store_dwordx2 %0, %1 glc" : : "v"(cell), "v"((1l << 40) + 0x10000 * id));
      asm volatile("flat_load_dwordx2 %0, %1 glc dlc\n s_waitcnt vmcnt(0) lgkmcnt(0)" : "=v"(wide) : "v"(cell));
      asm volatile("flat_load_ushort %0, %1 offset:2" : "=v"(narrow) : "v"(cell));
      sum += wide + narrow + *cell;
    }
    return sum;
  }), [](int id) { return 3 * ((2l << 40) + 0x20001 * id); });
}

CASE(builtins_without_a_library_function) {
  expect_each(on_device(1, 64, [] __device__(int id) {
    const float other_row = __builtin_bit_cast(float, __builtin_amdgcn_permlanex16(0, __builtin_bit_cast(int, id + 0.f), 0x76543210, 0xfedcba98, false, false));
    __builtin_amdgcn_sched_group_barrier(1, 1, 0);
    return long(other_row) + 100 * __builtin_amdgcn_sad_u8(id, 0x0509, 1) + long(10000 * __builtin_amdgcn_fract(id + 0.25)) +
           (__builtin_amdgcn_mov_dpp(long(id) << 33, 0xb1, 0xf, 0xf, true));
  }), [](int id) { return (id ^ 16) + 100 * (std::abs(id - 9) + 6) + 2500 + (long(id ^ 1) << 33); });
}

CASE(builtins_give_the_sizes_of_a_launch) {
  expect_each(on_device(3, dim3(4, 2, 5), [] __device__(int) {
    return __builtin_amdgcn_workgroup_size_x() + 10 * __builtin_amdgcn_workgroup_size_z() + 100 * __builtin_amdgcn_grid_size_x() +
           10000 * __builtin_amdgcn_grid_size_y() + 100000 * __builtin_amdgcn_workgroup_id_x();
  }), [](int id) { return 21254 + id / 40 * 100000; });
}

__global__ __attribute__((amdgpu_flat_work_group_size(1, 128), amdgpu_waves_per_eu(2))) void bounded() {}

CASE(an_attribute_bounds_the_block) {
  hipFuncAttributes attributes;
  OK(hipFuncGetAttributes(&attributes, (const void*)bounded));
  EXPECT(attributes.maxThreadsPerBlock == 128);
}
