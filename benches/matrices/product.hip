// A product of halves with sums in `float`, in one tiling for AMD's matrix built-ins and for CUDA's WMMA. Only the three
// functions on fragments differ. The program takes the size, prints the seconds for one launch, and fails on a wrong result.
#include <random>

#include "../calls/timing.h"

#ifdef __NVCC__
#include <mma.h>
using namespace nvcuda;
using Half = __half;
using Left = wmma::fragment<wmma::matrix_a, 16, 16, 16, Half, wmma::row_major>;
template <bool by_rows>
using Right = wmma::fragment<wmma::matrix_b, 16, 16, 16, Half, std::conditional_t<by_rows, wmma::row_major, wmma::col_major>>;
using Sums = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;
constexpr int LANES = 32;

template <bool, class Factor> __device__ void load(Factor& factor, const Half* tile, int pitch) { wmma::load_matrix_sync(factor, tile, pitch); }
template <class Factor> __device__ void multiply(Sums& sums, const Left& a, const Factor& b) { wmma::mma_sync(sums, a, b, sums); }
__device__ void store(float* tile, int pitch, const Sums& sums) { wmma::store_matrix_sync(tile, sums, pitch, wmma::mem_row_major); }
#else
using Half = _Float16;
#if defined(__GFX9__)
constexpr int LANES = 64, FACTORS = 4;
#elif defined(__GFX12__)
constexpr int LANES = 32, FACTORS = 8;
#else
constexpr int LANES = 32, FACTORS = 16;
#endif
using Left = Half __attribute__((ext_vector_type(FACTORS), aligned(FACTORS == 4 ? 8 : 16)));
template <bool> using Right = Left;
using Sums = float __attribute__((ext_vector_type(256 / LANES)));

template <bool is_strided> __device__ void load(Left& factor, const Half* tile, int pitch) {
  const int lane = threadIdx.x % LANES, first = lane / 16 * FACTORS % 16;
  if (!is_strided) factor = *(const Left*)(tile + lane % 16 * pitch + first);
  else for (int k = 0; k < FACTORS; k++) factor[k] = tile[(first + k) * pitch + lane % 16];
}

__device__ void multiply(Sums& sums, Left a, Left b) {
#if defined(__GFX9__)
  sums = __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, sums, 0, 0, 0);
#elif defined(__GFX12__)
  sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, sums);
#elif defined(__GFX11__)
  sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, sums);
#endif
}

__device__ void store(float* tile, int pitch, Sums sums) {
  const int lane = threadIdx.x % LANES, count = 256 / LANES;
  for (int i = 0; i < count; i++) tile[(FACTORS == 16 ? 2 * i + lane / 16 : lane / 16 * count + i) * pitch + lane % 16] = sums[i];
}
#endif

// A block computes 128 by 128 sums, and each of its 8 warps 64 by 32. It reads the next 32 of the depth meanwhile.
constexpr int TILE = 128, DEPTH = 32, WARPS = 8, THREADS = WARPS * LANES, PADDING = 8;

// Rows of halves on their way from global to shared memory, in pieces of 16 bytes.
template <int rows, int columns> struct Stage {
  static constexpr int pitch = columns + PADDING, per_row = columns / 8, count = rows * per_row / THREADS;
  uint4 pieces[count];

  __device__ void read(const Half* from, int size) {
    for (int i = 0, at = threadIdx.x; i < count; i++, at += THREADS) pieces[i] = *(const uint4*)(from + at / per_row * size + at % per_row * 8);
  }
  __device__ void write(Half* to) const {
    for (int i = 0, at = threadIdx.x; i < count; i++, at += THREADS) *(uint4*)(to + at / per_row * pitch + at % per_row * 8) = pieces[i];
  }
};

template <bool by_rows> __global__ __launch_bounds__(THREADS) void product(float* c, const Half* a, const Half* b, int size) {
  Stage<TILE, DEPTH> left;
  Stage<by_rows ? DEPTH : TILE, by_rows ? TILE : DEPTH> right;
  __shared__ __attribute__((aligned(32))) Half lefts[TILE * (DEPTH + PADDING)], rights[TILE * (DEPTH + PADDING)];
  const int warp = threadIdx.x / LANES, row = warp / 4 * 64, column = warp % 4 * 32;
  a += blockIdx.y * TILE * size, b += blockIdx.x * TILE * (by_rows ? 1 : size);
  Sums sums[4][2] = {};
  left.read(a, size), right.read(b, size);
  for (int next = DEPTH; next <= size; next += DEPTH) {
    left.write(lefts), right.write(rights);
    __syncthreads();
    if (next < size) left.read(a + next, size), right.read(b + next * (by_rows ? size : 1), size);
#pragma unroll
    for (int k = 0; k < DEPTH; k += 16) {
      Left x[4];
      Right<by_rows> y[2];
#pragma unroll
      for (int i = 0; i < 4; i++) load<false>(x[i], lefts + (row + 16 * i) * left.pitch + k, left.pitch);
#pragma unroll
      for (int j = 0, at = column; j < 2; j++, at += 16) load<by_rows>(y[j], rights + (by_rows ? k * right.pitch + at : at * right.pitch + k), right.pitch);
#pragma unroll
      for (int i = 0; i < 8; i++) multiply(sums[i / 2][i % 2], x[i / 2], y[i % 2]);
    }
    __syncthreads();
  }
  c += (blockIdx.y * TILE + row) * size + blockIdx.x * TILE + column;
#pragma unroll
  for (int i = 0; i < 8; i++) store(c + i / 2 * 16 * size + i % 2 * 16, size, sums[i / 2][i % 2]);
}

// Eighths from -1 to 1, so that each sum is exact in any order.
struct Matrix {
  std::vector<int> eighths;
  Half* on_device;

  Matrix(int size, std::minstd_rand& random) : eighths(size * size) {
    std::vector<unsigned short> halves;
    for (int& number : eighths) {
      number = int(random() % 17) - 8;
      const float value = number / 8.0f;
      unsigned bits;
      __builtin_memcpy(&bits, &value, sizeof bits);
      halves.push_back(number ? (bits >> 16 & 0x8000) | ((bits & 0x7fffffff) - (112 << 23)) >> 13 : 0);
    }
    OK(hipMalloc(&on_device, 2 * halves.size()));
    OK(hipMemcpy(on_device, halves.data(), 2 * halves.size(), hipMemcpyHostToDevice));
  }
};

int main(int arguments, char** words) {
  const int size = arguments > 1 ? std::atoi(words[1]) : 4096;
  require(size > 0 && size % TILE == 0, "the size is a multiple of 128");
  int lanes;
  OK(hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, 0));
  std::minstd_rand random;
  const Matrix a(size, random), b(size, random);
  std::vector<float> c(size * size);
  float* result;
  OK(hipMalloc(&result, 4 * c.size()));
  for (const bool by_rows : {false, true}) {
    const auto kernel = by_rows ? product<true> : product<false>;
    const double time = seconds(10, [&] { kernel<<<dim3(size / TILE, size / TILE), WARPS * lanes>>>(result, a.on_device, b.on_device, size); });
    OK(hipMemcpy(c.data(), result, 4 * c.size(), hipMemcpyDeviceToHost));
    for (int sample = 0; sample < 4000; sample++) {
      const int i = random() % size, j = random() % size;
      int sum = 0;
      for (int k = 0; k < size; k++) sum += a.eighths[i * size + k] * b.eighths[by_rows ? k * size + j : j * size + k];
      require(c[i * size + j] == sum / 64.0f, "each sum is right");
    }
    print(by_rows ? "B by rows" : "B by columns", time);
  }
}
