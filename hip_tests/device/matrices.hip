// AMD's matrix built-ins, for the target that this is compiled for. AMD's compiler builds it too. The host places each
// element by the formulas of AMD's manuals, from the element to its register.
#include <algorithm>
#include <climits>
#include <cstring>

#include "check.h"

// The host's pass cannot see the target. It compiles the checks of all families, and a kernel tells which to run.
#if __gfx908__
#define FAMILY 908
#elif __gfx90a__
#define FAMILY 910
#elif __gfx942__ || __gfx9_4_generic__
#define FAMILY 942
#elif __GFX11__
#define FAMILY 11
#elif __GFX12__
#define FAMILY 12
#else
#define FAMILY 0
#endif
#define COMPILES(condition) (!__HIP_DEVICE_COMPILE__ || (condition))

__global__ void find_family(int* family) { *family = FAMILY; }

template <class Element, int count> using Vector = Element __attribute__((ext_vector_type(count)));

// The compiler on the host may lack these types.
struct Half { unsigned short bits; };
struct Bfloat { unsigned short bits; };
template <int fraction_bits, int bias> struct Float8 {
  unsigned char bits;
  Float8(float number) {
    const unsigned wide = __builtin_bit_cast(unsigned, number);
    bits = number ? (wide >> 24 & 0x80) | ((wide & 0x7fffffff) - ((127 - bias) << 23)) >> (23 - fraction_bits) : 0;
  }
};
// The elements of A and of B, where those differ.
template <class A, class B> struct Mixed {};
struct Nibble { unsigned char bits; };

template <class Element> constexpr int bits_of = std::is_same_v<Element, Nibble> ? 4 : 8 * sizeof(Element);

template <class Element> Element encoded(long number) {
  const unsigned bits = __builtin_bit_cast(unsigned, float(number));
  if constexpr (std::is_same_v<Element, Bfloat>) return {(unsigned short)(bits >> 16)};
  else if constexpr (std::is_same_v<Element, Half>) return {(unsigned short)(number ? (bits >> 16 & 0x8000) | ((bits & 0x7fffffff) - (112 << 23)) >> 13 : 0)};
  else return number;
}

// A lane, and the index of an element among that lane's.
struct Place { int lane, item; };

// The registers of one operand, for each lane in turn. What no element fills is not zero.
template <class Element, class Lane> struct Registers {
  std::vector<unsigned char> bytes = std::vector<unsigned char>(WARP_SIZE * sizeof(Lane), 0x11);

  void put(Place at, long number) {
    EXPECT((at.item + 1) * bits_of<Element> <= 8 * sizeof(Lane));
    unsigned char* const first = &bytes.at(at.lane * sizeof(Lane) + at.item * bits_of<Element> / 8);
    if constexpr (bits_of<Element> == 4) {
      *first = at.item % 2 ? (*first & 15) | number << 4 : (*first & ~15) | (number & 15);
    } else {
      const Element element = encoded<Element>(number);
      std::memcpy(first, &element, sizeof element);
    }
  }
};

// Each of these gives the places of a factor's element and of a sum, for D = A B + C with square C and D.
template <int size_, int depth_, int blocks_> struct Mfma {
  static constexpr int size = size_, depth = depth_, blocks = blocks_, per_lane = size * depth * blocks / 64;
  static std::vector<Place> factor(int, int block, int index, int k) { return {{index + size * (block + blocks * (k / per_lane)), k % per_lane}}; }
  static Place sum(int bits, int block, int i, int j) {
    if (bits == 64) return {16 * (i % 4) + size * block + j, i / 4};
    if (size == 32) return {32 * (i / 4) % 64 + j, 16 * block + 4 * (i / 8) + i % 4};
    return size == 16 ? Place{16 * (i / 4) + j, 4 * block + i % 4} : Place{4 * block + j, i};
  }
};

struct Wmma11 {
  static constexpr int size = 16, depth = 16, blocks = 1;
  static std::vector<Place> factor(int, int, int index, int k) {
    std::vector<Place> copies;
    for (int lane = index; lane < WARP_SIZE; lane += 16) copies.push_back({lane, k});
    return copies;
  }
  // A sum of 16 bits is in the high half of a register of its own.
  static Place sum(int bits, int, int i, int j) {
    const int number = 16 * i / WARP_SIZE;
    return {16 * i % WARP_SIZE + j, bits == 16 ? 2 * number + 1 : number};
  }
};

template <int depth_ = 16> struct Wmma12 {
  static constexpr int size = 16, depth = depth_, blocks = 1;
  // A warp of 64 has the second half of a lane's elements 32 lanes further on.
  static Place spread(Place at, int count) { return WARP_SIZE == 32 ? at : Place{at.lane + at.item / (count / 2) * 32, at.item % (count / 2)}; }
  static std::vector<Place> factor(int bits, int, int index, int k) {
    const Place at = bits == 16 ? Place{16 * (k / 4 % 2) + index, 4 * (k / 8) + k % 4} : Place{16 * (2 * k / depth) + index, k % (depth / 2)};
    return {bits * depth == 64 ? at : spread(at, depth / 2)};
  }
  static Place sum(int, int, int i, int j) { return spread({16 * (i / 8) + j, i % 8}, 8); }
};

// Small enough for each sum to be exact in any of the types.
int left(int block, int i, int k) { return (block * 3 + i * 5 + k * k + i * k) % 7 - 3; }
int right(int block, int k, int j) { return (block + k * 7 + j * j + j / 5) % 5 - 2; }
int start(int block, int i, int j) { return (block + 2 * i - j) % 11; }

template <class Packed, class Sums, class Multiply> __global__ void product(const char* a, const char* b, char* c, Multiply multiply) {
  Packed x, y;
  Sums z;
  __builtin_memcpy(&x, a + threadIdx.x * sizeof x, sizeof x), __builtin_memcpy(&y, b + threadIdx.x * sizeof y, sizeof y);
  __builtin_memcpy(&z, c + threadIdx.x * sizeof z, sizeof z);
  z = multiply(x, y, z);
  __builtin_memcpy(c + threadIdx.x * sizeof z, &z, sizeof z);
}

// Adds the product `rounds + 2` times, in the ways for which matrix hardware gets other code. Only the first warp works.
template <class Packed, class Sums, class Multiply>
__global__ void chain(const Packed* a, const Packed* b, Sums* c, int rounds, const int* ones, Multiply multiply) {
  constexpr int halves = sizeof(Packed) / 2;
  __shared__ __attribute__((aligned(16))) Packed rows[2][WARP_SIZE];
  __shared__ __attribute__((aligned(16))) short columns[halves][2 * WARP_SIZE];
  const int lane = threadIdx.x % WARP_SIZE, warp = threadIdx.x / WARP_SIZE;
  rows[warp][lane] = a[lane];
  for (int i = 0; i < halves; i++) columns[i][threadIdx.x] = ((const short*)(b + lane))[i];
  __syncthreads();
  if (warp != blockIdx.x) return;
  Sums z = c[lane];
  Vector<short, halves> y;
  for (int i = 0; i < halves; i++) y[i] = columns[i][threadIdx.x];
#pragma nounroll
  for (int round = 0; round < rounds; round++) z = multiply(rows[warp][lane], __builtin_bit_cast(Packed, y), z);
  // The factor is no longer in memory when it is used.
  const Packed x = rows[1 - warp][lane % 8];
  const Packed own = rows[warp][lane];
  rows[warp][lane] = x;
  z = multiply(own, __builtin_bit_cast(Packed, y), z);
  // No compiler can know that all lanes come here.
  if (ones[lane]) z = multiply(a[lane], b[lane], z);
  c[lane] = z;
  if (!ones[lane]) c[0] = __builtin_bit_cast(Vector<char, sizeof(Packed)>, rows[0][ones[1]])[0];
}

template <class Element> char* on_device(const std::vector<Element>& values) {
  Element* const copy = device_zeros<Element>(values.size());
  OK(hipMemcpy(copy, values.data(), values.size() * sizeof(Element), hipMemcpyHostToDevice));
  return (char*)copy;
}

using Map = int (*)(int);
int same(int number) { return number; }
int negated(int number) { return -number; }
int magnitude(int number) { return std::abs(number); }
int one(int) { return 1; }
template <int bits> int as_unsigned(int number) { return number & ((1 << bits) - 1); }

// What an instruction does beyond D = A B + C.
struct Variant {
  // The values that it takes the elements for.
  Map a = same, b = same, c = same;
  // The blocks from which a block takes its factors.
  Map block_of_a = same, block_of_b = same;
  // Then the sums start near both limits of an `int`.
  bool saturates = false;
};

template <class Factor> struct Factors { using A = Factor; using B = Factor; };
template <class Left, class Right> struct Factors<Mixed<Left, Right>> { using A = Left; using B = Right; };

// `Factor` and `Sum` are the types of the elements, and `Packed` and `Sums` those of the built-in.
template <class Shape, class Factor, class Sum, class Packed, class Sums, bool chains = false, class Multiply>
void check(const char* name, Multiply multiply, Variant variant = {}) {
  Registers<typename Factors<Factor>::A, Packed> a;
  Registers<typename Factors<Factor>::B, Packed> b;
  // After so many products.
  Registers<Sum, Sums> after[6];
  for (int block = 0; block < Shape::blocks; block++)
    for (int i = 0; i < Shape::size; i++) {
      for (int k = 0; k < Shape::depth; k++)
        for (const Place at : Shape::factor(bits_of<typename Factors<Factor>::A>, block, i, k)) a.put(at, left(block, i, k)), b.put(at, right(block, k, i));
      for (int j = 0; j < Shape::size; j++) {
        long product = 0, sum = start(block, i, j) + (!variant.saturates ? 0 : j % 2 ? INT_MAX - 10 : INT_MIN + 10);
        for (int k = 0; k < Shape::depth; k++)
          product += variant.a(left(variant.block_of_a(block), i, k)) * variant.b(right(variant.block_of_b(block), k, j));
        for (auto& sums : after) {
          sums.put(Shape::sum(bits_of<Sum>, block, i, j), sum);
          sum = std::clamp<long>(variant.c(sum) + product, INT_MIN, INT_MAX);
        }
      }
    }
  std::puts(name);
  const auto expect = [&](int times, auto launch) {
    char* const result = on_device(after[0].bytes);
    launch(result);
    OK(hipGetLastError());
    EXPECT(download((unsigned char*)result, after[0].bytes.size()) == after[times].bytes);
  };
  char *const x = on_device(a.bytes), *const y = on_device(b.bytes);
  expect(1, [&](char* sums) { product<Packed, Sums><<<1, WARP_SIZE>>>(x, y, sums, multiply); });
  if constexpr (chains) {
    const int* const ones = (int*)on_device(std::vector<int>(WARP_SIZE, 1));
    for (const int threads : {2 * WARP_SIZE, WARP_SIZE + 8})
      for (const int rounds : {0, 3})
        expect(rounds + 2, [&](char* sums) { chain<<<1, threads>>>((Packed*)x, (Packed*)y, (Sums*)sums, rounds, ones, multiply); });
  }
}

constexpr bool CHAINS = true;
#define BUILTIN(name, ...) #name "(" #__VA_ARGS__ ")", [] __device__(auto a, auto b, auto c) { return __builtin_amdgcn_##name(__VA_ARGS__); }
#define PLAIN(name) BUILTIN(name, a, b, c, 0, 0, 0)

template <int count> using Floats = Vector<float, count>;
template <int count> using Halves = Vector<_Float16, count>;
template <int count> using Shorts = Vector<short, count>;
template <int count> using Ints = std::conditional_t<count == 1, int, Vector<int, count>>;
using Doubles = Vector<double, 4>;
using Byte = signed char;

void mfma() {
#if WARP_SIZE == 64 && COMPILES(FAMILY > 900)
  check<Mfma<32, 2, 1>, float, float, float, Floats<16>>(PLAIN(mfma_f32_32x32x2f32));
  check<Mfma<16, 4, 1>, float, float, float, Floats<4>>(PLAIN(mfma_f32_16x16x4f32));
  check<Mfma<16, 1, 4>, float, float, float, Floats<16>>(PLAIN(mfma_f32_16x16x1f32));
  check<Mfma<32, 1, 2>, float, float, float, Floats<32>>(PLAIN(mfma_f32_32x32x1f32));
  check<Mfma<16, 16, 1>, Half, float, Halves<4>, Floats<4>, CHAINS>(PLAIN(mfma_f32_16x16x16f16));
  check<Mfma<4, 4, 16>, Half, float, Halves<4>, Floats<4>>(PLAIN(mfma_f32_4x4x4f16));
  check<Mfma<16, 4, 4>, Byte, int, int, Ints<16>>(
      BUILTIN(mfma_i32_16x16x4i8, a, b, c, 1, 1, 3),
      {.block_of_a = [](int block) { return block | 1; }, .block_of_b = [](int block) { return (block + 1) % 4; }});
  check<Mfma<4, 1, 16>, float, float, float, Floats<4>>(BUILTIN(mfma_f32_4x4x1f32, a, b, c, 0, 0, 6),
                                                        {.block_of_b = [](int block) { return 8 + block % 4; }});
#endif
}

void mfma_before_gfx942() {
#if WARP_SIZE == 64 && COMPILES(FAMILY == 908 || FAMILY == 910)
  check<Mfma<16, 8, 1>, Bfloat, float, Shorts<2>, Floats<4>>(PLAIN(mfma_f32_16x16x8bf16));
  check<Mfma<16, 16, 1>, Byte, int, int, Ints<4>>(PLAIN(mfma_i32_16x16x16i8));
#endif
}

void mfma_since_gfx90a() {
#if WARP_SIZE == 64 && COMPILES(FAMILY >= 910)
  check<Mfma<32, 8, 1>, Bfloat, float, Shorts<4>, Floats<16>>(PLAIN(mfma_f32_32x32x8bf16_1k));
  check<Mfma<16, 4, 1>, double, double, double, Doubles>(PLAIN(mfma_f64_16x16x4f64));
  check<Mfma<4, 4, 4>, double, double, double, double>(PLAIN(mfma_f64_4x4x4f64));
#endif
}

void mfma_of_gfx942() {
#if WARP_SIZE == 64 && COMPILES(FAMILY == 942)
  check<Mfma<16, 32, 1>, Byte, int, long, Ints<4>, CHAINS>(PLAIN(mfma_i32_16x16x32_i8));
  check<Mfma<16, 32, 1>, Mixed<Float8<3, 8>, Float8<2, 16>>, float, long, Floats<4>>(PLAIN(mfma_f32_16x16x32_fp8_bf8));
  check<Mfma<32, 16, 1>, Mixed<Float8<2, 16>, Float8<3, 8>>, float, long, Floats<16>>(PLAIN(mfma_f32_32x32x16_bf8_fp8));
  // For doubles, the bits of the last argument negate A, B and C.
  check<Mfma<16, 4, 1>, double, double, double, Doubles>(BUILTIN(mfma_f64_16x16x4f64, a, b, c, 0, 0, 1), {.a = negated});
  check<Mfma<4, 4, 4>, double, double, double, double>(BUILTIN(mfma_f64_4x4x4f64, a, b, c, 0, 0, 6), {.b = negated, .c = negated});
#endif
}

// The sums in a lane of WMMA.
constexpr int N = 256 / WARP_SIZE;
#if WARP_SIZE == 32
#define WMMA_11(name, ...) BUILTIN(wmma_##name##_w32, __VA_ARGS__)
#define WMMA_12(name, ...) BUILTIN(wmma_##name##_w32_gfx12, __VA_ARGS__)
#else
#define WMMA_11(name, ...) BUILTIN(wmma_##name##_w64, __VA_ARGS__)
#define WMMA_12(name, ...) BUILTIN(wmma_##name##_w64_gfx12, __VA_ARGS__)
#endif

void wmma_of_gfx11() {
#if COMPILES(FAMILY == 11)
  check<Wmma11, Half, float, Halves<16>, Floats<N>, CHAINS>(WMMA_11(f32_16x16x16_f16, a, b, c));
  check<Wmma11, Half, Half, Halves<16>, Halves<2 * N>>(WMMA_11(f16_16x16x16_f16_tied, a, b, c, true));
  check<Wmma11, Bfloat, Bfloat, Shorts<16>, Shorts<2 * N>>(WMMA_11(bf16_16x16x16_bf16_tied, a, b, c, true));
  check<Wmma11, Byte, int, Ints<4>, Ints<N>, CHAINS>(WMMA_11(i32_16x16x16_iu8, true, a, false, b, c, true),
                                                     {.b = as_unsigned<8>, .saturates = true});
  check<Wmma11, Nibble, int, Ints<2>, Ints<N>>(WMMA_11(i32_16x16x16_iu4, false, a, true, b, c, false), {.a = as_unsigned<4>});
#endif
}

void wmma_of_gfx12() {
#if COMPILES(FAMILY == 12)
  check<Wmma12<>, Bfloat, float, Shorts<N>, Floats<N>, CHAINS>(WMMA_12(f32_16x16x16_bf16, a, b, c));
  check<Wmma12<>, Byte, int, Ints<N / 4>, Ints<N>, CHAINS>(WMMA_12(i32_16x16x16_iu8, true, a, false, b, c, false), {.b = as_unsigned<8>});
  check<Wmma12<>, Nibble, int, int, Ints<N>>(WMMA_12(i32_16x16x16_iu4, false, a, true, b, c, false), {.a = as_unsigned<4>});
  check<Wmma12<32>, Nibble, int, Ints<N / 4>, Ints<N>>(WMMA_12(i32_16x16x32_iu4, true, a, true, b, c, true), {.saturates = true});
  check<Wmma12<>, Mixed<Float8<3, 7>, Float8<2, 15>>, float, Ints<N / 4>, Floats<N>>(WMMA_12(f32_16x16x16_fp8_bf8, a, b, c));
  // AMD's compiler makes modifiers and an inline constant of these.
  check<Wmma12<>, Half, float, Halves<N>, Floats<N>>(WMMA_12(f32_16x16x16_f16, -a, b, __builtin_elementwise_abs(c)), {.a = negated, .c = magnitude});
  check<Wmma12<>, Half, Half, Halves<N>, Halves<N>>(WMMA_12(f16_16x16x16_f16, a, -b, -c), {.b = negated, .c = negated});
  check<Wmma12<>, Half, Half, Halves<N>, Halves<N>>(WMMA_12(f16_16x16x16_f16, a, b, Halves<N>(1)), {.c = one});
#endif
}

// A matrix of 16 by 16 is stored by rows. Lane `n` then gets eight elements of column `n % 16`, from row `8 (n / 16)` on.
__global__ void load_transposed(Shorts<8>* shorts, Ints<2>* bytes) {
#if FAMILY == 12 && WARP_SIZE == 32
  const int lane = threadIdx.x;
  const auto in_global = [](auto* pointer) { return (__attribute__((address_space(1))) std::remove_pointer_t<decltype(pointer)>*)pointer; };
  shorts[32 + lane] = __builtin_amdgcn_global_load_tr_b128_v8i16(in_global(shorts + 2 * (lane / 16 * 8 + lane % 8) + lane / 8 % 2));
  bytes[32 + lane] = __builtin_amdgcn_global_load_tr_b64_v2i32(in_global(bytes + 2 * (lane / 8 * 4 + lane % 4) + lane / 4 % 2));
#endif
}

void transposed_loads() {
  std::vector<short> shorts(512);
  std::vector<unsigned char> bytes(512);
  for (int i = 0; i < 256; i++) shorts[i] = 129 * i, bytes[i] = i;
  char *const x = on_device(shorts), *const y = on_device(bytes);
  load_transposed<<<1, 32>>>((Shorts<8>*)x, (Ints<2>*)y);
  OK(hipGetLastError());
  shorts = download((short*)x, 512), bytes = download((unsigned char*)y, 512);
  for (int i = 0; i < 256; i++) {
    const int lane = i / 8, source = 16 * (lane / 16 * 8 + i % 8) + lane % 16;
    EXPECT(shorts[256 + i] == shorts[source] && bytes[256 + i] == bytes[source]);
  }
}

int main() {
  int* const found = device_zeros<int>(1);
  find_family<<<1, 1>>>(found);
  OK(hipGetLastError());
  const int family = download(found, 1)[0];
  if (family == 0) return std::puts("This target has no matrix instructions."), 77;
  EXPECT(family < 900 || WARP_SIZE == 64);
  if (family > 900) mfma();
  if (family == 908 || family == 910) mfma_before_gfx942();
  if (family >= 910) mfma_since_gfx90a();
  if (family == 942) mfma_of_gfx942();
  if (family == 11) wmma_of_gfx11();
  if (family == 12) wmma_of_gfx12();
  if (family == 12 && WARP_SIZE == 32) transposed_loads();
  std::fputs("All sums are right.\n", stderr);
}
