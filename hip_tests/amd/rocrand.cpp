// AMD's own rocRAND binary gives the numbers that its header engines give on the host.
#define FQUALIFIERS __host__ __device__ inline
#include <hip/hip_runtime.h>
#include <rocrand/rocrand.h>
#include <rocrand/rocrand_kernel.h>
#include <rocrand/rocrand_mtgp32_11213.h>

#include <cmath>

#include "check.h"

constexpr unsigned long long seed = 0x1234567887654321;

template <class T, class Generate> std::vector<T> generated(rocrand_rng_type type, size_t count, Generate generate) {
  rocrand_generator generator;
  EXPECT(rocrand_create_generator(&generator, type) == ROCRAND_STATUS_SUCCESS);
  if (type < ROCRAND_RNG_QUASI_DEFAULT) EXPECT(rocrand_set_seed(generator, seed) == ROCRAND_STATUS_SUCCESS);
  T* numbers = device_zeros<T>(count);
  EXPECT(generate(generator, numbers, count) == ROCRAND_STATUS_SUCCESS);
  std::vector<T> values = download(numbers, count);
  EXPECT(rocrand_destroy_generator(generator) == ROCRAND_STATUS_SUCCESS);
  OK(hipFree(numbers));
  return values;
}

// The library's threads take turns, each with its own subsequence.
template <class State> void interleaved(rocrand_rng_type type, size_t threads) {
  const auto got = generated<unsigned>(type, 2 * threads, rocrand_generate);
  for (size_t thread = 0; thread < threads; thread += 997) {
    State state;
    rocrand_init(seed, thread, 0, &state);
    for (size_t round = 0; round < 2; round++) EXPECT(got[round * threads + thread] == rocrand(&state));
  }
}

void philox() {
  constexpr auto type = ROCRAND_RNG_PSEUDO_PHILOX4_32_10;
  constexpr size_t count = 100000;
  auto expect = [](const auto& got, double tolerance, auto next) {
    rocrand_state_philox4x32_10 state;
    rocrand_init(seed, 0, 0, &state);
    for (double value : got) EXPECT(std::abs(value - next(&state)) <= tolerance);
  };
  expect(generated<unsigned>(type, count, rocrand_generate), 0, [](auto* state) { return rocrand(state); });
  expect(generated<float>(type, count, rocrand_generate_uniform), 1e-7, [](auto* state) { return rocrand_uniform(state); });
  auto normal = [](auto generator, float* out, size_t n) { return rocrand_generate_normal(generator, out, n, 0, 1); };
  expect(generated<float>(type, count, normal), 1e-4, [](auto* state) { return rocrand_normal(state); });
  auto wide = [](auto generator, double* out, size_t n) { return rocrand_generate_normal_double(generator, out, n, 0, 1); };
  // The header's function for single numbers rounds every second one to a float.
  expect(generated<double>(type, count, wide), 1e-12, [pair = double2(), index = 0](auto* state) mutable {
    return index++ % 2 ? pair.y : (pair = rocrand_normal_double2(state)).x;
  });
}

// The first dimension of a Sobol sequence is the reversed bits of the index's Gray code.
void sobol() {
  const auto got = generated<unsigned>(ROCRAND_RNG_QUASI_SOBOL32, 1 << 16, rocrand_generate);
  const auto wide = generated<double>(ROCRAND_RNG_QUASI_SOBOL64, got.size(), rocrand_generate_uniform_double);
  unsigned directions[32];
  unsigned long long wide_directions[64];
  for (int bit = 0; bit < 64; bit++) wide_directions[bit] = 1ull << (63 - bit), directions[bit % 32] = 1u << (31 - bit % 32);
  rocrand_state_sobol32 state;
  rocrand_state_sobol64 wide_state;
  rocrand_init(directions, 0, &state);
  rocrand_init(wide_directions, 0, &wide_state);
  for (unsigned i = 0; i < got.size(); i++) {
    EXPECT(got[i] == __builtin_bitreverse32(i ^ i >> 1) && got[i] == rocrand(&state));
    EXPECT(wide[i] == rocrand_uniform_double(&wide_state));
  }
}

// Each block of 256 threads has an engine. The header's `next` is for devices only, so this takes its steps one by one.
void mersenne_twister() {
  constexpr size_t blocks = 512, threads = 256, rounds = 6;
  const auto got = generated<unsigned>(ROCRAND_RNG_PSEUDO_MTGP32, rounds * blocks * threads, rocrand_generate);
  auto* states = device_zeros<rocrand_state_mtgp32>(blocks);
  EXPECT(rocrand_make_state_mtgp32(states, mtgp32dc_params_fast_11213, blocks, seed) == ROCRAND_STATUS_SUCCESS);
  auto engines = download(states, blocks);
  for (size_t block = 0; block < blocks; block++) {
    auto& engine = engines[block];
    std::vector<unsigned> words(engine.m_state.status, engine.m_state.status + MTGP_N);
    for (size_t i = 0; i < rounds * threads; i++) {
      words.push_back(engine.para_rec(words[i], words[i + 1], words[i + engine.pos_tbl]));
      const unsigned wanted = engine.temper(words.back(), words[i + engine.pos_tbl - 1]);
      EXPECT(got[(i / threads * blocks + block) * threads + i % threads] == wanted);
    }
  }
}

int main() {
  mersenne_twister();
  philox();
  sobol();
  interleaved<rocrand_state_xorwow>(ROCRAND_RNG_PSEUDO_XORWOW, 512 * 256);
  interleaved<rocrand_state_mrg32k3a>(ROCRAND_RNG_PSEUDO_MRG32K3A, 512 * 256);
}
