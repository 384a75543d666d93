// AMD's matrix built-ins, for the family that MFMA (its processor's number), or WMMA (11 or 12) names. AMD's compiler
// builds this too. The host places each element by the formulas of AMD's manuals, from the element to its register.
#include <cstring>

#include "check.h"

template <class Element, int count> using Vector = Element __attribute__((ext_vector_type(count)));

// A lane, and the index of an element among that lane's.
struct Place { int lane, item; };

// D = A B + C for several blocks, where C and D are square. `Factor` and `Sum` are the types of the elements.
template <int size, int depth, int blocks, class Factor, class Sum> struct Shape {
#ifdef MFMA
  static constexpr int factors = size * depth * blocks / 64, sums = size * size * blocks / 64;
  static std::vector<Place> factor(int block, int index, int k) { return {{index + size * (block + blocks * (k / factors)), k % factors}}; }
  static Place sum(int block, int i, int j) {
    if (sizeof(Sum) == 8) return {16 * (i % 4) + size * block + j, i / 4};
    if (size == 32) return {32 * (i / 4) % 64 + j, 16 * block + 4 * (i / 8) + i % 4};
    return size == 16 ? Place{16 * (i / 4) + j, 4 * block + i % 4} : Place{4 * block + j, i};
  }
#elif WMMA == 11
  // A sum of 16 bits is in the high half of a register of its own.
  static constexpr int factors = 16, sums = 256 / WARP_SIZE * 4 / sizeof(Sum);
  static std::vector<Place> factor(int, int index, int k) {
    std::vector<Place> copies;
    for (int lane = index; lane < WARP_SIZE; lane += 16) copies.push_back({lane, k});
    return copies;
  }
  static Place sum(int, int i, int j) {
    const int number = 16 * i / WARP_SIZE;
    return {16 * i % WARP_SIZE + j, sizeof(Sum) == 2 ? 2 * number + 1 : number};
  }
#else
  static constexpr int factors = 8, sums = 8;
  static std::vector<Place> factor(int, int index, int k) {
    if (sizeof(Factor) == 1) return {{16 * (k / 8) + index, k % 8}};
    return {{16 * (k / 4 % 2) + index, 4 * (k / 8) + k % 4}};
  }
  static Place sum(int, int i, int j) { return {16 * (i / 8) + j, i % 8}; }
#endif
};

// The compiler on the host may lack these types.
struct Half { unsigned short bits; };
struct Bfloat { unsigned short bits; };

template <class Element> Element encoded(int number) {
  const unsigned bits = __builtin_bit_cast(unsigned, float(number));
  if constexpr (std::is_same_v<Element, Bfloat>) return {(unsigned short)(bits >> 16)};
  else if constexpr (std::is_same_v<Element, Half>) return {(unsigned short)(number ? (bits >> 16 & 0x8000) | ((bits & 0x7fffffff) - (112 << 23)) >> 13 : 0)};
  else return number;
}

// Small enough for each sum to be exact in any of the types.
int left(int block, int i, int k) { return (block * 3 + i * 5 + k * k + i * k) % 7 - 3; }
int right(int block, int k, int j) { return (block + k * 7 + j * j + j / 5) % 5; }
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

int own_block(int block) { return block; }

// `Packed` and `Sums` are the built-in's types. Each block takes A from `a_of(block)`, and B from `b_of(block)`.
template <int size, int depth, int blocks, class Factor, class Sum, class Packed, class Sums, class Multiply>
void check(const char* name, Multiply multiply, int (*a_of)(int) = own_block, int (*b_of)(int) = own_block) {
  using Layout = Shape<size, depth, blocks, Factor, Sum>;
  static_assert(sizeof(Packed) == Layout::factors * sizeof(Factor) && sizeof(Sums) == Layout::sums * sizeof(Sum));
  std::vector<Factor> a(WARP_SIZE * Layout::factors), b = a;
  std::vector<Sum> c(WARP_SIZE * Layout::sums, encoded<Sum>(9));
  std::vector<std::vector<Sum>> after(6, c);
  for (int block = 0; block < blocks; block++)
    for (int i = 0; i < size; i++) {
      for (int k = 0; k < depth; k++)
        for (const Place at : Layout::factor(block, i, k)) {
          a[at.lane * Layout::factors + at.item] = encoded<Factor>(left(block, i, k));
          b[at.lane * Layout::factors + at.item] = encoded<Factor>(right(block, k, i));
        }
      for (int j = 0; j < size; j++) {
        const Place at = Layout::sum(block, i, j);
        int sum = 0;
        for (int k = 0; k < depth; k++) sum += left(a_of(block), i, k) * right(b_of(block), k, j);
        for (int times = 0; times < 6; times++) after[times][at.lane * Layout::sums + at.item] = encoded<Sum>(start(block, i, j) + times * sum);
      }
    }
  std::puts(name);
  const auto expect = [&](int times, auto launch) {
    char* const result = on_device(after[0]);
    launch(result);
    OK(hipGetLastError());
    EXPECT(std::memcmp(download((Sum*)result, c.size()).data(), after[times].data(), c.size() * sizeof(Sum)) == 0);
  };
  char *const x = on_device(a), *const y = on_device(b);
  expect(1, [&](char* sums) { product<Packed, Sums><<<1, WARP_SIZE>>>(x, y, sums, multiply); });
  if constexpr (size == 16 && depth >= 16 && blocks == 1 && sizeof(Sum) == 4) {
    const int* const ones = (int*)on_device(std::vector<int>(WARP_SIZE, 1));
    for (const int threads : {2 * WARP_SIZE, WARP_SIZE + 8})
      for (const int rounds : {0, 3})
        expect(rounds + 2, [&](char* sums) { chain<<<1, threads>>>((Packed*)x, (Packed*)y, (Sums*)sums, rounds, ones, multiply); });
  }
}

#define BUILTIN(name, ...) #name, [] __device__(auto a, auto b, auto c) { return __builtin_amdgcn_##name(__VA_ARGS__); }
#define PLAIN(name) BUILTIN(name, a, b, c, 0, 0, 0)

template <int count> using Floats = Vector<float, count>;
template <int count> using Halves = Vector<_Float16, count>;
template <int count> using Shorts = Vector<short, count>;
template <int count> using Ints = Vector<int, count>;

int main() {
#ifdef MFMA
  check<32, 2, 1, float, float, float, Floats<16>>(PLAIN(mfma_f32_32x32x2f32));
  check<16, 4, 1, float, float, float, Floats<4>>(PLAIN(mfma_f32_16x16x4f32));
  check<16, 1, 4, float, float, float, Floats<16>>(PLAIN(mfma_f32_16x16x1f32));
  check<16, 16, 1, Half, float, Halves<4>, Floats<4>>(PLAIN(mfma_f32_16x16x16f16));
  check<4, 4, 16, Half, float, Halves<4>, Floats<4>>(PLAIN(mfma_f32_4x4x4f16));
  check<32, 8, 1, Bfloat, float, Shorts<4>, Floats<16>>(PLAIN(mfma_f32_32x32x8bf16_1k));
  check<16, 4, 1, double, double, double, Vector<double, 4>>(PLAIN(mfma_f64_16x16x4f64));
  check<4, 4, 4, double, double, double, double>(PLAIN(mfma_f64_4x4x4f64));
  check<16, 4, 4, signed char, int, int, Ints<16>>(BUILTIN(mfma_i32_16x16x4i8, a, b, c, 1, 1, 3),
                                                   [](int block) { return block | 1; }, [](int block) { return (block + 1) % 4; });
  check<4, 1, 16, float, float, float, Floats<4>>(BUILTIN(mfma_f32_4x4x1f32, a, b, c, 0, 0, 6), own_block,
                                                  [](int block) { return 8 + block % 4; });
#if MFMA == 942
  check<16, 32, 1, signed char, int, long, Ints<4>>(PLAIN(mfma_i32_16x16x32_i8));
#else
  check<16, 8, 1, Bfloat, float, Shorts<2>, Floats<4>>(PLAIN(mfma_f32_16x16x8bf16));
#endif
#ifndef __HIPZE__
  check<32, 1, 2, float, float, float, Floats<32>>(PLAIN(mfma_f32_32x32x1f32));
#endif
#elif WMMA == 11 && WARP_SIZE == 64
  check<16, 16, 1, Half, float, Halves<16>, Floats<4>>(BUILTIN(wmma_f32_16x16x16_f16_w64, a, b, c));
#elif WMMA == 11
  check<16, 16, 1, Half, float, Halves<16>, Floats<8>>(BUILTIN(wmma_f32_16x16x16_f16_w32, a, b, c));
  check<16, 16, 1, Half, Half, Halves<16>, Halves<16>>(BUILTIN(wmma_f16_16x16x16_f16_tied_w32, a, b, c, true));
  check<16, 16, 1, Bfloat, Bfloat, Shorts<16>, Shorts<16>>(BUILTIN(wmma_bf16_16x16x16_bf16_tied_w32, a, b, c, true));
  check<16, 16, 1, signed char, int, Ints<4>, Ints<8>>(BUILTIN(wmma_i32_16x16x16_iu8_w32, true, a, false, b, c, true));
#else
  check<16, 16, 1, Bfloat, float, Shorts<8>, Floats<8>>(BUILTIN(wmma_f32_16x16x16_bf16_w32_gfx12, a, b, c));
  check<16, 16, 1, Half, Half, Halves<8>, Halves<8>>(BUILTIN(wmma_f16_16x16x16_f16_w32_gfx12, a, b, c));
  check<16, 16, 1, signed char, int, Ints<2>, Ints<8>>(BUILTIN(wmma_i32_16x16x16_iu8_w32_gfx12, true, a, false, b, c, false));
#endif
  std::fputs("All sums are right.\n", stderr);
}
