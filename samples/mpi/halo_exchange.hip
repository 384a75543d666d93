// Heat spreading over a plate that is cut into strips: one for each MPI rank, and one rank for each device.
//
// Each step, a rank trades its edge rows with its neighbours while its device works on the rows between them.
#include <mpi.h>

#include <cmath>

#include "../common.h"

constexpr int width = 256, rows = 32, steps = 25;

__host__ __device__ float relax(const float* heat, int i) {
  return 0.2f * (heat[i] + heat[i - 1] + heat[i + 1] + heat[i - width] + heat[i + width]);
}

// Works on every `stride`th row from `first` on, a row for each block.
__global__ void step(const float* heat, float* next, int first, int stride) {
  const int i = (first + blockIdx.x * stride) * width + threadIdx.x;
  if (threadIdx.x > 0 && threadIdx.x < width - 1) next[i] = relax(heat, i);
}

int main(int count, char** words) {
  MPI_Init(&count, &words);
  int rank, ranks, local_rank, devices;
  MPI_Comm machine;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank);
  HIP_CHECK(hipGetDeviceCount(&devices));
  HIP_CHECK(hipSetDevice(local_rank % devices));

  // A strip has a row of each neighbour's above and below its own. The plate's border keeps its heat.
  std::vector<float> plate(width * (rows * ranks + 2));
  for (float& value : plate) value = next_random() % 100;
  const std::vector<float> strip(&plate[width * rows * rank], &plate[width * rows * rank] + width * (rows + 2));
  float *heat = to_device(strip), *next = to_device(strip), *edges;
  HIP_CHECK(hipHostMalloc(&edges, 2 * width * sizeof(float)));
  hipStream_t inner, outer;
  HIP_CHECK(hipStreamCreate(&inner));
  HIP_CHECK(hipStreamCreate(&outer));

  const int neighbours[] = {rank > 0 ? rank - 1 : MPI_PROC_NULL, rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL};
  const int own_rows[] = {1, rows}, halo_rows[] = {0, rows + 1};
  const size_t row_bytes = width * sizeof(float);
  MPI_Barrier(MPI_COMM_WORLD);
  for (int i = 0; i < steps; i++, std::swap(heat, next)) {
    step<<<2, width, 0, outer>>>(heat, next, 1, rows - 1);
    step<<<rows - 2, width, 0, inner>>>(heat, next, 2, 1);
    HIP_CHECK(hipGetLastError());
    // Odd and even ranks start at opposite sides, so that all pairs trade at once.
    for (const int side : {rank % 2, 1 - rank % 2}) {
      if (neighbours[side] == MPI_PROC_NULL) continue;
      float* edge = edges + side * width;
      HIP_CHECK(hipMemcpyAsync(edge, next + own_rows[side] * width, row_bytes, hipMemcpyDeviceToHost, outer));
      HIP_CHECK(hipStreamSynchronize(outer));
      MPI_Sendrecv_replace(edge, width, MPI_FLOAT, neighbours[side], i, neighbours[side], i, MPI_COMM_WORLD,
                           MPI_STATUS_IGNORE);
      HIP_CHECK(hipMemcpyAsync(next + halo_rows[side] * width, edge, row_bytes, hipMemcpyHostToDevice, outer));
    }
    HIP_CHECK(hipDeviceSynchronize());
  }
  const auto got = to_host(heat + width, width * rows);

  std::vector<float> later = plate;
  for (int i = 0; i < steps; i++, plate.swap(later))
    for (int y = 1; y <= rows * ranks; y++)
      for (int x = 1; x < width - 1; x++) later[y * width + x] = relax(plate.data(), y * width + x);
  unsigned long wrong = 0;
  for (size_t i = 0; i < got.size(); i++) wrong += !(std::fabs(got[i] - plate[width * (rows * rank + 1) + i]) < 1e-3f);
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_UNSIGNED_LONG, MPI_SUM, MPI_COMM_WORLD);
  MPI_Finalize();
  return rank == 0 ? verdict("25 steps of heat on a plate that the ranks share", wrong) : wrong != 0;
}
