// What `amdgcnspirv` leaves to its reader: arguments, variables, dynamic shared memory, matrices, the heap, printf and assert.
#include "amd/printed.h"

struct alignas(32) Aligned { char tag; float4 vector; int* out; };
struct Shape { __device__ virtual int corners() { return 0; } };
struct Square : Shape { __device__ int corners() override { return 4; } };

__constant__ int offset;
__managed__ int managed = 3;

__global__ __launch_bounds__(64) void mixed(bool negate, Aligned aligned, short factor) {
  extern __shared__ int cells[];
  cells[threadIdx.x] = threadIdx.x * factor;
  __syncthreads();
  Shape* shape = threadIdx.x % 2 ? new Square : new Shape;
  const int sum = cells[63 - threadIdx.x] + shape->corners() + offset + managed + aligned.tag + fminf(aligned.vector.w, 9);
  delete shape;
  aligned.out[threadIdx.x] = negate ? -sum : sum;
  if (threadIdx.x == 5) aligned.out[64] = printf("%d %s %.1f\n", sum, "text", 2.5);
}

__global__ void failing(int zero) { assert(zero == 1); }

__global__ void long_list() { printf(SEVENTY(CONVERSION) "\n" SEVENTY(ARGUMENT)); }

template <class Element, int count> using Vector = Element __attribute__((ext_vector_type(count)));

__global__ void multiply(float* out) {
  using Factor = Vector<_Float16, 16>;
  out[threadIdx.x] = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(Factor(1), Factor(2), Vector<float, 8>(1))[0];
}

int main() {
  float* products = device_zeros<float>(32);
  multiply<<<1, 32>>>(products);
  EXPECT(download(products, 32) == std::vector<float>(32, 33));
  const int hundred = 100;
  OK(hipMemcpyToSymbol(HIP_SYMBOL(offset), &hundred, sizeof hundred));
  managed++;
  const Aligned aligned{1, {0, 0, 0, 7}, device_zeros<int>(65)};
  EXPECT(captured(stdout, [&] {
    mixed<<<1, 64, 256>>>(true, aligned, 2);
    OK(hipDeviceSynchronize());
  }) == "232 text 2.5\n");
  const auto got = download(aligned.out, 65);
  for (int id = 0; id < 64; id++) EXPECT(got[id] == -(2 * (63 - id) + id % 2 * 4 + 112));
  EXPECT(got[64] == 13);
  EXPECT(captured(stdout, [] {
    long_list<<<1, 1>>>();
    OK(hipDeviceSynchronize());
  }) == std::string(70, '1') + "\n");
  mixed<<<1, 65, 512>>>(true, aligned, 2);
  EXPECT(hipGetLastError() == hipErrorLaunchFailure);

  hipError_t status;
  const std::string message = captured(stderr, [&] { failing<<<1, 1>>>(0), status = hipDeviceSynchronize(); });
  EXPECT(status != hipSuccess && message.find("assertion `zero == 1' failed") != std::string::npos);
}
