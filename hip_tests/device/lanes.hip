// What a device must get right when it runs a warp as one: addresses, masks, and waiting for other warps.
#include <sys/mman.h>

#include <cmath>

#include "harness.h"

// Each shape takes another form of the CPU's code.
const dim3 shapes[] = {{64}, {45}, {16, 4}, {8, 4, 2}, {32, 2, 2}, {7, 5, 3}, {2, 16}};

template <class T> __global__ void patterns(T* out, const T* in, int stride, unsigned gate) {
  const int x = threadIdx.x, row = threadIdx.z * blockDim.y + threadIdx.y, id = row * blockDim.x + x;
  if (!(gate >> id % 32 & 1)) return;
  out[id] = in[id];
  out[256 + 127 - id] = in[3 * id + 1];
  out[512 + 2 * id] = in[row * stride + x];
  out[768 + (id ^ 5)] = in[row * 40 + 7];
}

template <class T, class Make> void check_patterns(Make make) {
  std::vector<T> values(1024);
  for (int i = 0; i < 1024; i++) values[i] = make(i + 1);
  T *in = device_zeros<T>(1024), *out = device_zeros<T>(1024);
  OK(hipMemcpy(in, values.data(), 1024 * sizeof(T), hipMemcpyHostToDevice));
  for (dim3 shape : shapes)
    for (unsigned gate : {~0u, 0xfffffffeu, 0x00ff0f01u}) {
      OK(hipMemset(out, 0, 1024 * sizeof(T)));
      patterns<<<1, shape>>>(out, in, 50, gate);
      std::vector<T> wanted(1024, make(0));
      for (int id = 0; id < int(shape.x * shape.y * shape.z); id++) {
        const int x = id % shape.x, row = id / shape.x;
        if (!(gate >> id % 32 & 1)) continue;
        wanted[id] = values[id], wanted[256 + 127 - id] = values[3 * id + 1];
        wanted[512 + 2 * id] = values[row * 50 + x], wanted[768 + (id ^ 5)] = values[row * 40 + 7];
      }
      EXPECT(!std::memcmp(download(out, 1024).data(), wanted.data(), 1024 * sizeof(T)));
    }
}

CASE(address_patterns) {
  check_patterns<char>([](int i) { return char(i); });
  check_patterns<float2>([](int i) { return float2(i, -i); });
}

// Rows of `count` elements that lie far apart, and blocks with a gap after each four lanes' rows.
template <class T, int count> void check_rows(unsigned gate) {
  typedef T Row __attribute__((ext_vector_type(count), aligned(sizeof(T))));
  std::vector<T> values(64 * 67), wanted(values.size());
  for (size_t i = 0; i < values.size(); i++) values[i] = T(i * 7 % 101 + 1);
  T *in = device_zeros<T>(values.size()), *out = device_zeros<T>(values.size());
  OK(hipMemcpy(in, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice));
  const auto in_block = [] __host__ __device__(int id) { return id / 4 * (4 * count + 1) + id % 4 * count; };
  on_device(1, 64, [=] __device__(int id) {
    if (!(gate >> id % 32 & 1)) return 0;
    *(Row*)(out + 67 * id) = *(Row*)(in + 65 * id) + *(Row*)(in + in_block(id));
    *(Row*)(out + 67 * id + 32) = *(Row*)(in + id * id);
    return 0;
  });
  for (int id = 0; id < 64; id++)
    for (int at = 0; at < count && gate >> id % 32 & 1; at++)
      wanted[67 * id + at] = values[65 * id + at] + values[in_block(id) + at], wanted[67 * id + 32 + at] = values[id * id + at];
  EXPECT(download(out, values.size()) == wanted);
}

CASE(rows_and_blocks) {
  for (unsigned gate : {~0u, 0x80f00f32u})
    check_rows<unsigned char, 16>(gate), check_rows<short, 2>(gate), check_rows<float, 8>(gate), check_rows<double, 4>(gate);
}

// Ballots keep the comparisons apart.
template <class T, class Vote> BOTH int comparisons(T index, T bound, Vote vote) {
  return vote(index < bound) | vote(index <= bound) << 1 | vote(bound < index) << 2 | vote(bound <= index) << 3 |
         vote(index == bound) << 4 | vote(index != bound) << 5;
}

CASE(indices_against_a_bound) {
  for (unsigned start : {0u, 0x7fffffe0u, 0xffffffe0u})
    for (unsigned step : {0u, 1u, 7u, 8u, 31u, 32u, 33u, ~0u, 0x80000000u}) {
      const auto all = [=] __host__ __device__(unsigned lane, auto vote) {
        const unsigned first = start & ~31u, bound = start + step;
        return comparisons(first + lane, bound, vote) | comparisons<int>(first + lane, bound, vote) << 6 |
               comparisons(first + lane / 4, bound, vote) << 12 | comparisons(first + lane + 5, bound, vote) << 18;
      };
      const auto got = on_device(1, 32, [=] __device__(int) {
        return all(__lane_id(), [](bool holds) { return int(__ballot(holds) >> __lane_id() & 1); });
      });
      expect_each(got, [=](int id) { return all(id, [](bool holds) { return int(holds); }); });
    }
}

// The index wraps in the middle of a warp, and only lanes on one side of the wrap, or on both, use it.
CASE(wrapping_indices) {
  int* numbers = device_zeros<int>(512);
  on_device(1, 512, [=] __device__(int id) { return numbers[id] = id; });
  expect_each(on_device(1, 64, [=, start = 0u - 3] __device__(int) {
    const unsigned index = start + threadIdx.x;
    return index < 100 ? numbers[index] : -1;
  }), [](int id) { return id < 3 ? -1 : id - 3; });
  expect_each(on_device(1, 64, [=, start = 250] __device__(int) {
    return numbers[(unsigned char)(start + threadIdx.x)] + 1000 * numbers[128 + (signed char)(start / 2 + threadIdx.x)];
  }), [](int id) { return (250 + id) % 256 + 1000 * (128 + (signed char)(125 + id)); });
}

CASE(inactive_lanes_touch_nothing) {
  char* pages = (char*)mmap(nullptr, 3 * 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(mprotect(pages + 4096, 4096, PROT_READ | PROT_WRITE) == 0);
  OK(hipHostRegister(pages + 4096, 4096, hipHostRegisterMapped));
  int* cells;
  OK(hipHostGetDevicePointer((void**)&cells, pages + 4096, 0));
  on_device(5, 256, [=, first = 5] __device__(int id) {
    if (id >= first && id < first + 1024) cells[id - first] += id, ((volatile char*)cells)[4 * (id - first) + 3] = 0;
    return 0;
  });
  for (int i = 0; i < 1024; i++) EXPECT(((int*)(pages + 4096))[i] == i + 5);
  OK(hipHostUnregister(pages + 4096));
}

// Lanes meet again at the first place that they all come to, also where others have gone past it.
CASE(reconvergence) {
  auto lanes = [](auto holds) {
    unsigned mask = 0;
    for (int lane = 0; lane < 32; lane++) mask |= unsigned(holds(lane)) << lane;
    return long(mask);
  };
  expect_each(on_device(1, 32, [] __device__(int id) {
    long seen = 0;
    if (opaque(id) % 3 == 0 || opaque(id) % 5 == 0) seen = __activemask();
    return seen ^ __activemask() << 32;
  }), [&](int id) {
    auto enters = [](int lane) { return lane % 3 == 0 || lane % 5 == 0; };
    return (enters(id) ? lanes(enters) : 0) ^ long(~0ul << 32);
  });
  expect_each(on_device(1, 32, [] __device__(int id) {
    long sum = 0;
    for (int round = 0; round < id % 7; round++) {
      if (opaque(round + id) % 4 == 0) continue;
      sum = 3 * sum + __activemask();
    }
    return sum + __activemask();
  }), [&](int id) {
    long sum = 0;
    for (int round = 0; round < id % 7; round++)
      if ((round + id) % 4) sum = 3 * sum + lanes([=](int lane) { return round < lane % 7 && (round + lane) % 4; });
    return sum + 0xffffffff;
  });
}

// Each warp waits for the one after it, the last of a block for the block before, with a barrier in between.
CASE(warps_wait_for_each_other) {
  int* turn = device_zeros<int>(1);
  expect_each(on_device(6, 4 * warpSize, [=] __device__(int id) {
    __shared__ int order[4];
    const int warp = threadIdx.x / warpSize, mine = blockIdx.x * 4 + 3 - warp;
    if (id % warpSize == 0) {
      while (__hip_atomic_load(turn, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT) != mine) continue;
      order[warp] = atomicAdd(turn, 1);
    }
    __syncthreads();
    return order[3 - warp] + 0 * __shfl(id, 0);
  }), [](int id) { return id / warpSize; });
}

// Two results leave the loop, some rows are empty, and some lanes never enter.
BOTH int row_sum(int id, const int* starts, const int* columns, const int* values) {
  if (id % 5 == 3) return -1;
  int sum = 0, last = -2;
  for (int at = starts[id]; at < starts[id + 1]; at++) sum += values[last = columns[at]];
  return sum * 1000 + last;
}

CASE(lanes_walk_rows_of_any_length) {
  std::vector<int> starts{0}, columns, values;
  for (int id = 0; id < 200; id++) {
    for (int left = scramble(id) % 23; left > 0; left--) columns.push_back(scramble(columns.size()) % 200);
    starts.push_back(columns.size());
    values.push_back(id * 3 - 100);
  }
  const int *from = upload(starts), *where = upload(columns), *what = upload(values);
  expect_each(on_device<int>(4, 50, [=] __device__(int id) { return row_sum(id, from, where, what); }),
              [&](int id) { return row_sum(id, starts.data(), columns.data(), values.data()); });
}

// The CPU leaves these in the order of memory where it can: not if the lanes or the members change places.
__global__ void combine_vectors(float4* out, const float4* in, float4 factors, int count) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 own = in[id], mirrored = in[id ^ 7];
  __syncthreads();
  if (id >= count) return;
  out[id] = own * factors + float4(1, 2, 3, 4);
  out[128 + id] = own - mirrored;
  out[256 + id] = float4(own.x, own.z, own.y, own.w) * 2;
  if (id % 3) out[384 + (id ^ 7)] = mirrored * mirrored;
}

CASE(arithmetic_on_whole_vectors) {
  std::vector<float4> given;
  for (int id = 0; id < 128; id++) given.emplace_back(4 * id, 4 * id + 1, 4 * id + 2, 4 * id + 3);
  float4* out = device_zeros<float4>(512);
  combine_vectors<<<2, 64>>>(out, upload(given), float4(2, 3, 5, 7), 100);
  expect_each(download((float*)out, 2048), [](int at) -> float {
    const int part = at / 512, own = at % 512, id = part == 3 ? own / 4 ^ 7 : own / 4, member = at % 4;
    const int factors[] = {2, 3, 5, 7}, swapped[] = {0, 1, -1, 0};
    const int values[] = {own * factors[member] + member + 1, own - (own ^ 28), 2 * (own + swapped[member]), id % 3 ? own * own : 0};
    return id < 100 ? values[part] : 0;
  });
}

CASE(no_traps_and_saturation) {
  on_device(1, 32, [] __device__(int id) { return opaque(INT_MIN) / opaque(id - 9) + opaque(7l) % opaque(id - 3l); });
  expect_each(on_device(1, 4, [] __device__(int id) { return int(opaque(id == 3 ? NAN : (id - 1) * 1e20f)); }),
              [](int id) { return id == 0 ? INT_MIN : id == 2 ? INT_MAX : 0; });
}

template <class Real> BOTH Real tiny_case(int id) {
  using Limits = std::numeric_limits<Real>;
  const Real x = Limits::denorm_min() * (1000 + id), exponent = Limits::min_exponent - 3 - id % 7 * Real(0.7);
  switch (id / 8) {
    case 0: return std::exp(exponent * Real(M_LN2));
    case 1: return std::exp2(exponent);
    case 2: return std::pow(Real(2), exponent);
    case 3: return std::pow(x, Real(0.5));
    case 4: return std::hypot(x, 2 * x);
    case 5: return std::fmod(7 * x, Limits::denorm_min() * 333);
    case 6: return std::remainder(7 * x, Limits::denorm_min() * 333);
    case 7: return std::log(x) + std::log2(x) + std::log10(x);
    case 8: return std::cbrt(x);
    case 9: return std::sin(x) + std::tan(x) + std::asin(x) + std::atan(x);
    case 10: return std::sinh(x) + std::tanh(x) + std::asinh(x) + std::atanh(x);
    case 11: return std::expm1(x) + std::log1p(x) + std::erf(x);
    case 12: return std::atan2(x, 3 * x) + std::atan2(x, Real(1)) / x;
    case 13: return std::erfc(std::sqrt(-exponent * Real(M_LN2)));
    case 14: return std::lgamma(x);
    default: return std::fdim(3 * x, x) + std::fmax(x, Real(0));
  }
}

template <class Real> void check_tiny() {
  const auto got = on_device<Real>(1, 128, [] __device__(int id) { return tiny_case<Real>(id); });
  int wrong = 0;
  for (int id = 0; id < 128; id++) {
    const Real wanted = tiny_case<Real>(id);
    const Real slack = 16 * std::max(std::numeric_limits<Real>::denorm_min(), std::abs(wanted) * std::numeric_limits<Real>::epsilon());
    if (!(std::abs(got[id] - wanted) <= slack)) wrong++, std::cerr << "case " << id / 8 << ": " << got[id] << ", not " << wanted << "\n";
  }
  EXPECT(wrong == 0);
}

CASE(subnormal_floats) { check_tiny<float>(); }
CASE(subnormal_doubles) { check_tiny<double>(); }
