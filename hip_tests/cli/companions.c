// Calls HSA, ROCm SMI, RCCL and ROCtracer, and compares their answers with HIP's. It declares what it needs of
// those that have no header.
#include <hip/hip_runtime_api.h>
#include <rccl/rccl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))
#define OK(call) EXPECT((call) == 0)

typedef int (*Visitor)(uint64_t, void*);
int hsa_init(void), hsa_shut_down(void), hsa_iterate_agents(Visitor, void*), hsa_agent_get_info(uint64_t, int, void*);
int hsa_isa_get_info_alt(uint64_t, int, void*), hsa_amd_agent_iterate_memory_pools(uint64_t, Visitor, void*);
int hsa_amd_memory_pool_get_info(uint64_t, int, void*), hsa_queue_create(uint64_t, ...);
int hsa_amd_pointer_info(void*, void*, void*, uint32_t*, uint64_t**);
int hsa_amd_memory_lock(void*, size_t, uint64_t*, int, void**), hsa_amd_memory_unlock(void*);

int rsmi_init(uint64_t), rsmi_shut_down(void), rsmi_num_monitor_devices(uint32_t*);
int rsmi_dev_name_get(uint32_t, char*, size_t), rsmi_dev_pci_id_get(uint32_t, uint64_t*);
int rsmi_dev_memory_total_get(uint32_t, int, uint64_t*), rsmi_dev_memory_usage_get(uint32_t, int, uint64_t*);
int rsmi_dev_temp_metric_get(uint32_t, uint32_t, int, int64_t*);

void roctracer_start(void);
int roctracer_enable_domain_activity(int);

struct List {
  int count;
  uint64_t handles[8];
};

static int collect(uint64_t handle, void* data) {
  struct List* list = data;
  list->handles[list->count++] = handle;
  return 0;
}

// HIP sees only the second of two devices.
static hipDeviceProp_t second;

static void hsa(void) {
  struct List agents = {0}, pools = {0};
  EXPECT(hsa_iterate_agents(collect, &agents) == 0x100b);
  OK(hsa_init());
  OK(hsa_iterate_agents(collect, &agents));
  EXPECT(agents.count == 3);
  const uint64_t host = agents.handles[0], device = agents.handles[2];
  char name[64], product[64], isa_name[64];
  uint32_t types[2], units, lanes, address;
  uint64_t isa;
  size_t bytes;
  OK(hsa_agent_get_info(host, 17, types) || hsa_agent_get_info(device, 17, types + 1));
  OK(hsa_agent_get_info(device, 0, name) || hsa_agent_get_info(device, 0xa009, product));
  OK(hsa_agent_get_info(device, 0xa002, &units) || hsa_agent_get_info(device, 6, &lanes));
  OK(hsa_agent_get_info(device, 0xa006, &address));
  OK(hsa_agent_get_info(device, 19, &isa) || hsa_isa_get_info_alt(isa, 1, isa_name));
  OK(hsa_amd_agent_iterate_memory_pools(device, collect, &pools) || hsa_amd_memory_pool_get_info(pools.handles[0], 2, &bytes));
  EXPECT(types[0] == 0 && types[1] == 1 && !strcmp(name, "gfx90a") && !strcmp(isa_name, "amdgcn-amd-amdhsa--gfx90a"));
  EXPECT(!strncmp(product, second.name, 63) && units == second.multiProcessorCount && lanes == 64);
  EXPECT(address == (second.pciBusID << 8 | second.pciDeviceID << 3) && bytes == second.totalGlobalMem);
  EXPECT(hsa_agent_get_info(device + 1, 0, name) == 0x1004 && hsa_agent_get_info(device, 0, NULL) == 0x1001);
  OK(hsa_agent_get_info(device, 0xa011, name));
  puts(name);

  uint32_t info[4] = {12, 7, 7, 7};
  void* locked;
  OK(hsa_amd_memory_lock(name, sizeof name, NULL, 0, &locked) || hsa_amd_pointer_info(name, info, NULL, NULL, NULL));
  OK(hsa_amd_memory_unlock(name));
  EXPECT(locked == name && info[0] == 12 && info[1] == 0 && info[3] == 7);
  EXPECT(hsa_queue_create(device) == 0x1000 && hsa_queue_create(device) == 0x1000);
  OK(hsa_shut_down());
  EXPECT(hsa_shut_down() == 0x100b);
}

static void smi(void) {
  uint32_t count;
  uint64_t address, total, used;
  int64_t temperature;
  char name[256];
  void* block;
  OK(rsmi_init(0) || rsmi_num_monitor_devices(&count) || rsmi_dev_name_get(1, name, sizeof name));
  OK(hipMalloc(&block, 100 << 20));
  OK(rsmi_dev_pci_id_get(1, &address) || rsmi_dev_memory_total_get(1, 0, &total) || rsmi_dev_memory_usage_get(1, 0, &used));
  EXPECT(count == 2 && !strcmp(name, second.name) && address == (second.pciBusID << 8 | second.pciDeviceID << 3));
  EXPECT(total == second.totalGlobalMem && used >= 100 << 20 && used <= total);
  EXPECT(rsmi_dev_name_get(1, name, 2) == 11 && rsmi_dev_name_get(2, name, 2) == 1);
  EXPECT(rsmi_dev_temp_metric_get(1, 0, 0, &temperature) == 2);
  OK(hipFree(block) || rsmi_shut_down());
}

static void rccl(void) {
  _Static_assert(sizeof(ncclUniqueId) == 128 && ncclAvg == 4 && ncclDouble == 8 && ncclInvalidUsage == 5, "AMD's values");
  ncclUniqueId id;
  ncclComm_t communicator;
  int ranks, version;
  double *device, host[6] = {1, 2};
  hipStream_t stream;
  OK(ncclGetVersion(&version) || ncclGetUniqueId(&id));
  EXPECT(version == NCCL_VERSION_CODE && version == NCCL_VERSION(NCCL_MAJOR, NCCL_MINOR, NCCL_PATCH));
  EXPECT(ncclCommInitRank(&communicator, 2, id, 1) == 5 && ncclCommInitRank(&communicator, 1, id, 1) == 4);
  OK(ncclCommInitRank(&communicator, 1, id, 0) || ncclCommCount(communicator, &ranks));
  OK(hipStreamCreate(&stream) || hipMalloc((void**)&device, sizeof host) || hipMemcpyHtoD(device, host, sizeof host));
  OK(ncclGroupStart() || ncclAllReduce(device, device + 2, 2, ncclDouble, ncclSum, communicator, stream) || ncclGroupEnd());
  OK(ncclReduce(device + 3, device + 4, 1, ncclDouble, ncclAvg, 0, communicator, NULL));
  OK(hipMemcpyDtoH(host, device, sizeof host));
  EXPECT(ranks == 1 && host[2] == 1 && host[3] == 2 && host[4] == 2 && host[5] == 0);
  EXPECT(ncclReduce(device, device, 1, ncclDouble, ncclSum, 1, communicator, NULL) == 4 && ncclGroupEnd() == 5);
  EXPECT(ncclSend(device, 1, ncclDouble, 0, communicator, stream) == 5);
  OK(ncclCommDestroy(communicator));
  EXPECT(ncclCommCount(communicator, &ranks) == 4);
}

int main(void) {
  OK(hipGetDeviceProperties(&second, 0));
  hsa(), smi(), rccl();
  roctracer_start();
  EXPECT(roctracer_enable_domain_activity(2) == -8);
}
