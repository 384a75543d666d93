// Kernels that are large enough for the CPU's compiler to split them into parts.
#include "harness.h"

// `Count` steps that differ, each with a branch that parts the lanes.
template <int First, int Count> BOTH __forceinline__ unsigned steps(unsigned x, unsigned (&table)[8]) {
  if constexpr (Count > 1) return steps<First + Count / 2, Count - Count / 2>(steps<First, Count / 2>(x, table), table);
  if (x >> First % 13 & 1) table[x % 8] += x + First;
  return x * 2654435761u + First;
}

BOTH unsigned sum(const unsigned (&table)[8]) {
  unsigned total = 0;
  for (unsigned entry : table) total = total * 31 + entry;
  return total;
}

struct Pair {
  unsigned last, table;
};

BOTH __noinline__ Pair large_function(unsigned x) {
  unsigned table[8] = {};
  if (x % 7 == 0) return {1, 2};
  x = steps<0, 256>(x, table);
  return {x, sum(table)};
}

CASE(a_large_function_keeps_its_array_and_its_results) {
  expect_as_on_host(100, [] BOTH(int id) {
    const Pair first = large_function(scramble(id));
    return id % 3 ? first.last ^ first.table : large_function(first.table).table + first.last;
  });
}

constexpr int THREADS = 96, ROUNDS = 3;

// Values live through the whole loop, through its barriers, and past its end, and lanes skip most of a round.
CASE(a_large_loop_keeps_its_values_across_barriers) {
  const auto got = on_device<unsigned>(1, THREADS, [rounds = opaque(ROUNDS)] __device__(int id) {
    __shared__ unsigned shared[THREADS];
    unsigned x = scramble(id), early = x * x, table[8] = {};
    for (int round = 0; round < rounds; round++) {
      shared[id] = x = steps<0, 128>(x, table);
      __syncthreads();
      x += shared[(id + 33) % THREADS];
      if ((id + round) % 4) x = steps<128, 128>(x, table) + early;
      __syncthreads();
    }
    return x ^ early ^ sum(table);
  });
  unsigned x[THREADS], early[THREADS], shared[THREADS], tables[THREADS][8] = {};
  for (int id = 0; id < THREADS; id++) x[id] = scramble(id), early[id] = x[id] * x[id];
  for (int round = 0; round < ROUNDS; round++) {
    for (int id = 0; id < THREADS; id++) shared[id] = x[id] = steps<0, 128>(x[id], tables[id]);
    for (int id = 0; id < THREADS; id++) {
      x[id] += shared[(id + 33) % THREADS];
      if ((id + round) % 4) x[id] = steps<128, 128>(x[id], tables[id]) + early[id];
    }
  }
  expect_each(got, [&](int id) { return x[id] ^ early[id] ^ sum(tables[id]); });
}
