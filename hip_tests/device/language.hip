// C++ that SPIR-V cannot say directly: recursion, indirect calls, odd types, variables and the heap.
#include <hip/hip_ext.h>

#include <algorithm>
#include <array>
#include <complex>
#include <string_view>

#include "harness.h"

BOTH int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
BOTH long odd_steps(long n, int depth);
BOTH long even_steps(long n, int depth) { return depth == 0 ? n : 3 * odd_steps(n / 2 + depth, depth - 1) + n; }
BOTH long odd_steps(long n, int depth) { return depth == 0 ? -n : even_steps(n * 3 + 1, depth - 1) ^ n; }

struct Link {
  const Link* outer;
  short values[3];
};
// Each level reads the locals of all levels above it, and changes its by-value argument.
BOTH long chain(Link link, int depth) {
  link.values[depth % 3] += depth;
  long sum = depth ? chain({&link, {short(depth), 2, 3}}, depth - 1) : 0;
  for (const Link* at = &link; at; at = at->outer) sum = sum * 3 % 1000003 + at->values[depth % 3];
  return sum;
}

CASE(recursion) {
  expect_as_on_host(64, [](int id) { return fibonacci(id % 15); });
  expect_as_on_host(64, [](int id) { return even_steps(id, id % 9) + chain({nullptr, {short(id), 1, 1}}, id % 7); });
}

struct Shape {
  BOTH virtual ~Shape() {}
  BOTH virtual int area() const = 0;
};
struct Named {
  int tag = 7;
  BOTH virtual int name() const { return tag; }
};
struct Square : Shape {
  int side;
  BOTH explicit Square(int side) : side(side) {}
  BOTH int area() const override { return side * side; }
};
struct Union : Named, Shape {
  const Shape *first, *second;
  BOTH Union(const Shape* first, const Shape* second) : first(first), second(second) {}
  BOTH int area() const override { return first->area() + second->area() + tag; }
  BOTH int name() const override { return 100; }
};

CASE(virtual_calls) {
  expect_as_on_host(64, [](int id) {
    const Square small(id), large(id + 3);
    const Union inner(&small, &large), outer(&inner, id % 2 ? &inner : static_cast<const Shape*>(&small));
    const Shape* shapes[] = {&small, &inner, &outer};
    int (Named::*member)() const = opaque(&Named::name);
    return opaque(shapes[id % 3])->area() + (outer.*member)();
  });
}

CASE(objects_outlive_their_kernel) {
  Shape** shapes = device_zeros<Shape*>(64);
  on_device(1, 64, [=] __device__(int id) { return shapes[id] = new Square(id), 0; });
  const auto areas = on_device(1, 64, [=] __device__(int id) {
    const int area = shapes[63 - id]->area();
    delete shapes[63 - id];
    return area;
  });
  expect_each(areas, [](int id) { return (63 - id) * (63 - id); });
}

__device__ int twice(int x) { return 2 * x; }
__device__ int negative(int x) { return -x; }
__device__ int (*operations[])(int) = {twice, negative};

CASE(function_pointers_pass_through_the_host) {
  int (*copies[2])(int);
  OK(hipMemcpyFromSymbol(copies, operations, sizeof copies));
  const auto got = on_device(1, 64, [first = copies[0], second = copies[1]] __device__(int id) {
    return (id % 2 ? second : first)(id) + 1000 * (first == twice) + operations[1 - id % 2](1);
  });
  expect_each(got, [](int id) { return id % 2 ? 1002 - id : 999 + 2 * id; });
}

struct Node {
  const Node* next;
  int* cell;
  char tag;
};
__device__ int cells[4] = {10, 20, 30, 40};
__device__ Node ring[2] = {{&ring[1], &cells[1], 'a'}, {&ring[0], cells + 3, 'b'}};
__device__ const char* words[] = {"zero", "one"};
__constant__ float weights[3] = {1, 2, 3};
__managed__ int managed_total = 5;
static __device__ int file_local;
template <class Value> __device__ Value templated = 9;
constexpr short primes[] = {2, 3, 5, 7, 11};

__device__ int next_ticket() {
  static int tickets = 100;
  return atomicAdd(&tickets, 1);
}

CASE(variables) {
  const float new_weight = 8;
  const int local = 77;
  OK(hipMemcpyToSymbol(weights, &new_weight, sizeof new_weight, sizeof(float)));
  OK(hipMemcpyToSymbol(file_local, &local, sizeof local));
  OK(hipMemcpyToSymbol(templated<int>, &local, sizeof local));
  managed_total += 1;
  const auto got = on_device(1, 6, [] __device__(int id) {
    atomicAdd(&managed_total, 1);
    const Node* node = ring[id % 2].next;
    return *node->cell + node->tag + words[id % 2][1] + int(weights[id % 3]) + file_local + primes[id % 5] +
           templated<int> + templated<char>;
  });
  expect_each(got, [](int id) {
    const int weight[] = {1, 8, 3};
    return (id % 2 ? 20 + 'a' + 'n' : 40 + 'b' + 'e') + weight[id % 3] + 77 + primes[id % 5] + 77 + 9;
  });
  EXPECT(managed_total == 12);
  EXPECT(on_device(1, 1, [] __device__(int) { return next_ticket(); })[0] == 100);
  EXPECT(on_device(1, 1, [] __device__(int) { return next_ticket() + 1; })[0] == 102);
}

CASE(heap_blocks_are_disjoint_and_reused) {
  // Together the rounds take several times the heap's 8 MiB.
  for (int round = 0; round < 6; round++) {
    char** blocks = device_zeros<char*>(512);
    const auto size = [](int id) { return 1 + scramble(id) % 16000; };
    const auto addresses = on_device(4, 128, [=] __device__(int id) {
      if ((blocks[id] = static_cast<char*>(malloc(size(id))))) memset(blocks[id], id, size(id));
      return long(blocks[id]);
    });
    for (long address : addresses) EXPECT(address && address % 16 == 0);
    const auto intact = on_device(4, 128, [=] __device__(int id) {
      const int other = 511 - id;
      long same = 0;
      for (size_t i = 0; i < size(other); i++) same += blocks[other][i] == char(other);
      free(blocks[other]);
      return same;
    });
    expect_each(intact, [=](int id) { return size(511 - id); });
  }
#ifndef AMD_COMPILER  // Its heap grows past the limit.
  const auto large = on_device(1, 1, [] __device__(int) {
    void* most = opaque(malloc(7 << 20));
    void* too_much = opaque(malloc(2 << 20));
    free(most);
    return most && !too_much;
  });
  EXPECT(large[0]);
#endif
}

template <class Integer> BOTH unsigned long exercise(int id) {
  using Wide = unsigned _BitInt(128);
  const auto make = [](int seed) { return Integer((Wide(scramble(seed)) << 64 | scramble(~seed)) >> seed % 120); };
  const Integer a = make(id), b = make(id * 7 + 1) | 1, half = a >> 1;
  const int shift = id % 20;
  const Wide results[] = {Wide(half / b), Wide(half % b), Wide(a >> shift), Wide(a < b), Wide(a & ~b),
                          Wide(Integer(Wide(a) * Wide(b))), Wide(Integer(Wide(a) - Wide(b))),
                          Wide(Integer(Wide(a) << id % 128)), Wide(Integer(double(half) / 4))};
  unsigned long hash = 0;
  for (Wide result : results) hash = scramble(hash + (unsigned long)result) + (unsigned long)(result >> 64);
  return hash;
}

CASE(integers_of_odd_and_great_width) {
  expect_as_on_host(256, [](int id) { return exercise<_BitInt(23)>(id) + exercise<unsigned _BitInt(47)>(id); });
  expect_as_on_host(256, [](int id) { return exercise<_BitInt(128)>(id) + exercise<unsigned _BitInt(100)>(id); });
}

template <class Integer> BOTH unsigned long builtins(int id) {
  const Integer a = Integer(scramble(id) >> id % 60), b = Integer(scramble(~id) >> id % 7 * 9);
  Integer sum, difference, product;
  const unsigned long results[] = {
      __builtin_add_overflow(a, b, &sum), __builtin_sub_overflow(a, b, &difference),
      __builtin_mul_overflow(a, b, &product), (unsigned long)(sum ^ difference ^ product),
      (unsigned long)__builtin_elementwise_add_sat(a, b), (unsigned long)__builtin_elementwise_sub_sat(a, b),
      (unsigned long)__builtin_elementwise_bitreverse(a), (unsigned long)__builtin_elementwise_fshl(a, b, Integer(id)),
      (unsigned long)__builtin_clzg(std::make_unsigned_t<Integer>(a), -1),
      (unsigned long)__builtin_ctzg(std::make_unsigned_t<Integer>(b), -1), __builtin_bswap64(a), __builtin_bswap16(b)};
  unsigned long hash = 0;
  for (unsigned long result : results) hash = scramble(hash + result);
  return hash;
}

CASE(integer_builtins) {
  expect_as_on_host(512, [](int id) {
    return builtins<signed char>(id) + builtins<unsigned short>(id) + builtins<int>(id) + builtins<long>(id) +
           builtins<unsigned long>(id);
  });
}

// NVIDIA's assembler forgets that the least short is its own negative.
CASE(reductions_of_float_vectors) {
  const auto got = on_device(1, 8, [] __device__(int id) {
    const float numbers __attribute__((ext_vector_type(4))) = {3, NAN, float(id), 5};
    return 10 * __builtin_reduce_max(numbers) + __builtin_reduce_min(numbers);
  });
  expect_each(got, [](int id) { return float(10 * std::max(id, 5) + std::min(id, 3)); });
}

CASE(narrow_negations_wrap) {
  expect_as_on_host(256, [](int id) {
    const short x = opaque(short(id << 8)), y = opaque(x);
    return opaque(short(short(-x) >> 8)) + 1000 * opaque(short(short(y < 0 ? -y : y) >> 8));
  });
}

__global__ void store_low_bits(unsigned* words, unsigned short* halves, unsigned char* bytes, double x, float y) {
  words[0] = __double_as_longlong(x + 1);
  halves[0] = __double_as_longlong(x + 2), halves[2] = __float_as_uint(y + 1);
  bytes[0] = __double_as_longlong(x + 3), bytes[2] = __float_as_uint(y + 2);
}

// NVIDIA's assembler converts a float to an integer where it is to store the low bits.
CASE(the_low_bits_of_floats_are_stored) {
  const auto words = device_zeros<unsigned>(1);
  const auto halves = device_zeros<unsigned short>(3);
  const auto bytes = device_zeros<unsigned char>(3);
  store_low_bits<<<1, 1>>>(words, halves, bytes, 4 + 0x1p-50 * 0x23456789, 4 + 0x1p-21 * 0x1234);
  EXPECT(download(words, 1)[0] == 0x23456789);
  EXPECT((download(halves, 3) == std::vector<unsigned short>{0x6789, 0, 0x1234}));
  EXPECT((download(bytes, 3) == std::vector<unsigned char>{0x89, 0, 0x34}));
}

__global__ void count_down(int* rows, const int* ones, long* first) {
  int* to = rows + threadIdx.x * 128;
  const int* from = ones;
  for (long left = first[threadIdx.x] + threadIdx.x; left > 0; left--) *to++ = *from++;
  for (size_t size = first[threadIdx.x] + threadIdx.x, at = size - 1; at < size; at--) rows[threadIdx.x * 128 + at]++;
}

// NVIDIA's assembler runs past the end of a loop whose counter wraps.
CASE(loops_that_count_down_end) {
  int *rows = device_zeros<int>(100 * 128), *ones = device_zeros<int>(128);
  OK(hipMemsetD32(ones, 1, 128));
  count_down<<<1, 100>>>(rows, ones, device_zeros<long>(100));
  expect_each(download(rows, 100 * 128), [](int at) { return at % 128 < at / 128 ? 2 : 0; });
}

// Loops with two entries each, one inside the other, and a branch that goes to both of the inner one's.
CASE(one_row_in_elements_of_two_sizes) {
  const auto got = on_device(1, 64, [] __device__(int id) {
    __shared__ int words[16 * 76];
    for (int at = id; at < 16 * 76; at += 64) words[at] = at;
    __syncthreads();
    const int row = id % 16;
    unsigned short half;
    memcpy(&half, reinterpret_cast<unsigned short*>(words) + row * 72 + 2, sizeof half);
    return words[row * 76] + words[row * 36 + 4] + 10000 * half;
  });
  expect_each(got, [](int id) { return id % 16 * 112 + 4 + 10000 * (id % 16 * 36 + 1); });
}

CASE(tangled_loops_keep_their_values) {
  expect_as_on_host(256, [](int id) {
    unsigned steps = 0, hash = id;
    const auto choice = [&](unsigned place) { return (hash = opaque(hash * 2654435761u + place)) >> 20 & 1; };
    if (choice(1)) goto d;
  a:
    if (choice(2)) goto c;
  b:
    hash += opaque(7);
  c:
    if (opaque(steps++) > 20) return hash;
    if (choice(3)) goto a;
  d:
    steps += 2;
    if (choice(4)) goto a;
    if (choice(5)) goto b;
    goto c;
  });
}

using Float3 = float __attribute__((ext_vector_type(3)));
using Bytes32 = unsigned char __attribute__((vector_size(32)));
using Int4 = int __attribute__((ext_vector_type(4)));

BOTH __attribute__((noinline)) Float3 rotate(Float3 v) { return v.yzx * 2; }

CASE(native_vectors) {
  expect_as_on_host(64, [](int id) {
    Bytes32 bytes = {};
    for (int i = 0; i < opaque(32); i++) bytes[i] = id * i;
    const Int4 a = {id, -id, 3, id * id}, larger = a > a.wzyx ? a : a.wzyx;
    const Float3 v = rotate(Float3{float(id), 1, 2});
    return (bytes + bytes)[id % 32] + __builtin_reduce_add(larger) + int(v[id % 3]) + __builtin_reduce_or(a == 3);
  });
}

CASE(memory_functions) {
  expect_as_on_host(128, [](int id) {
    alignas(16) char buffer[200];
    memset(buffer, id, sizeof buffer);
    for (int i = 0; i < 100; i++) buffer[i] = char(i * 7);
    memcpy(buffer + 128, buffer + id % 5, id % 61);
    __builtin_memmove(buffer + id % 9, buffer + 4, 40 + id % 3);
    __builtin_memmove(buffer + 3, buffer, 13);
    memset(buffer + 90 + id % 4, -1, id % 11);
    unsigned long hash = 0;
    for (char byte : buffer) hash = hash * 31 + byte;
    return hash;
  });
}

CASE(standard_library) {
  expect_as_on_host(64, [](int id) {
    std::array<int, 5> values = {id, 9, 40, -id, 3};
    const std::complex<double> z = std::complex<double>(id, 2) * std::complex<double>(1, -1) / std::complex<double>(0, 2);
    return *std::max_element(values.begin(), values.end()) + std::clamp(id, 5, 9) + std::min(id, values[id % 5]) +
           z.real() + std::norm(z) + std::floor(id / 3.f) + std::abs(-id) + std::isnan(z.imag());
  });
#ifndef AMD_COMPILER  // It has no `strlen` on the device.
  expect_as_on_host(64, [](int id) {
    const std::string_view text = opaque("device language") + id % 9;
    return text.size() + text.find('g') + (text < "lamp");
  });
#endif
}

CASE(jumps_into_a_loop) {
  expect_as_on_host(64, [](int id) {
    int sum = 0, left = id;
    if (id % 3) goto inside;
    while (left > 0) {
      sum = sum * 3 % 1001 + 1;
    inside:
      sum += left--;
    }
    return sum;
  });
}

struct Empty {};
struct alignas(64) Aligned {
  float4 vector;
  int* out;
};
struct Huge {
  int values[1000];
  int* out;
};

__global__ void mixed_arguments(char a, Empty, Aligned b, bool c, _Float16 d, double3 e, const int& f) {
  b.vector.x += threadIdx.x;
  b.out[threadIdx.x] = a + (&b.vector.x)[threadIdx.x % 4] + c + float(d) + e.z + f;
}
__global__ void changes_spilled_argument(Huge huge) {
  huge.values[threadIdx.x] += 1;
  huge.out[threadIdx.x] = huge.values[threadIdx.x] + huge.values[999];
}

CASE(arguments) {
  int* out = device_zeros<int>(5);
  mixed_arguments<<<1, 4>>>(1, {}, {{10, 20, 30, 40}, out}, true, 100, {0, 0, 1000}, out[4]);
  expect_each(download(out, 4), [](int id) { return 1112 + 10 * id; });
  Huge huge{{5, 6, 7, 8}, out};
  huge.values[999] = 50;
  changes_spilled_argument<<<1, 4>>>(huge);
  expect_each(download(out, 4), [](int id) { return 56 + id; });
}

template <class Value> __global__ void store(Value* cell, Value value) { *cell = value; }
template <class... Values> void launch(void (*kernel)(Values...), Values... values) { kernel<<<1, 1>>>(values...); }

CASE(kernels_have_plain_function_types) {
  int* cells = device_zeros<int>(3);
  void (*pointer)(int*, int) = store;
  pointer<<<1, 1>>>(cells, 5);
  launch(store<int>, cells + 1, 6);
  hipExtLaunchKernelGGL(store<int>, 1, 1, 0, nullptr, nullptr, nullptr, 0, cells + 2, 7.5);
  expect_each(download(cells, 3), [](int id) { return 5 + id; });
}

template <int threads> __global__ void __launch_bounds__(threads, 2) bounded() {}

CASE(launch_bounds) {
  hipFuncAttributes attributes;
  OK(hipFuncGetAttributes(&attributes, (const void*)bounded<96>));
  EXPECT(attributes.maxThreadsPerBlock == 96);
}

CASE(pointers_into_any_memory) {
  int* global = device_zeros<int>(64);
  const auto got = on_device(1, 64, [=] __device__(int id) {
    __shared__ int fixed[64];
    extern __shared__ int dynamic[];
    int own = 0;
    int* places[] = {global + id, fixed + id, dynamic + id, &own};
    int* place = opaque(places[id % 4]);
    global[id] = fixed[id] = dynamic[id] = 0;
    *place = id;
    return global[id] + 2 * fixed[id] + 3 * dynamic[id] + 4 * own + 1000 * __builtin_amdgcn_is_shared(place) +
           2000 * __builtin_amdgcn_is_private(place);
  }, 64 * sizeof(int));
  expect_each(got, [](int id) { return id * (id % 4 + 1) + (id % 4 == 3 ? 2000 : id % 4 ? 1000 : 0); });
}

__global__ void rotate_through_memory(int* __restrict__ cells) {
  cells[threadIdx.x] = threadIdx.x;
  __syncthreads();
  const int next = cells[(threadIdx.x + 33) % 128];
  __syncthreads();
  cells[threadIdx.x] = next;
}

CASE(barriers_order_restrict_pointers) {
  int* cells = device_zeros<int>(128);
  rotate_through_memory<<<1, 128>>>(cells);
  expect_each(download(cells, 128), [](int id) { return (id + 33) % 128; });
}
