// One block rewrites records of 16 bytes while another reads them, as the look-back of a scan does. None may be torn.
#include "check.h"

using Record = int __attribute__((ext_vector_type(4)));
constexpr int ROUNDS = 200000, LANES = 32;

// A `stride` of 0 gives all lanes one record.
__global__ void race(Record* records, int stride, int* torn) {
  Record* record = records + threadIdx.x * stride;
  for (int round = 1; round <= ROUNDS; round++) {
    if (blockIdx.x == 0) {
      asm volatile("global_store_dwordx4 %0, %1, off" : : "v"(record), "v"(Record{round, -round, 2 * round, 3 * round}) : "memory");
    } else {
      Record seen;
      asm volatile("global_load_dwordx4 %0, %1, off glc dlc\ns_waitcnt vmcnt(0)" : "=v"(seen) : "v"(record) : "memory");
      if (seen.y != -seen.x || seen.z != 2 * seen.x || seen.w != 3 * seen.x) atomicAdd(torn, 1);
    }
  }
}

int main() {
  int* torn = device_zeros<int>(1);
  for (int stride : {0, 1, 3}) {
    int* records = device_zeros<int>(4 * 3 * LANES);
    race<<<2, LANES>>>(reinterpret_cast<Record*>(records), stride, torn);
    EXPECT(download(torn, 1)[0] == 0);
    EXPECT(download(records, 4) == std::vector<int>({ROUNDS, -ROUNDS, 2 * ROUNDS, 3 * ROUNDS}));
  }
}
