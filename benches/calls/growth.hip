// What calls cost, and what each object takes, when there are many: growth KIND FACTOR.
#include <malloc.h>
#include <unistd.h>

#include <fstream>
#include <random>
#include <string>

#include "timing.h"

// What clang's constructors call.
extern "C" void** __hipRegisterFatBinary(const void* wrapper);
extern "C" void __hipRegisterFunction(void** module, const void* host, char* device, const char* name, unsigned threads,
                                      void*, void*, void*, void*, void*);

static unsigned* counter;
static std::minstd_rand random_index;

static double resident_bytes() {
  double size, resident;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

// Makes the objects, and prints the time and the memory for each.
template <class Make> static void make_all(const std::string& name, size_t count, Make make) {
  // Otherwise a small run would fit in free pages that the process already has.
  malloc_trim(0);
  const double bytes = resident_bytes(), start = now();
  for (size_t i = 0; i < count; i++) make(i);
  print(name.c_str(), (now() - start) / count);
  print((name + ", memory").c_str(), (resident_bytes() - bytes) / count, "B");
}

template <class Destroy> static void destroy_all(const char* name, size_t count, Destroy destroy) {
  const double start = now();
  for (size_t i = 0; i < count; i++) destroy(i);
  print(name, (now() - start) / count);
}

static void streams(size_t number) {
  std::vector<hipStream_t> all(number);
  make_all("Create one of 1,000 streams", number, [&](size_t i) { all[i] = new_stream(0); });
  for (hipStream_t stream : all) count<<<1, 1, 0, stream>>>(counter), OK(hipStreamSynchronize(stream));
  print("Launch on one of them, then on the default stream", seconds(1000, [&] {
    count<<<1, 1, 0, all[number / 2]>>>(counter), count<<<1, 1>>>(counter);
  }, true));
  print("Wait for the idle device", seconds(1000, [] { OK(hipDeviceSynchronize()); }));
  destroy_all("Destroy a stream", number, [&](size_t i) { OK(hipStreamDestroy(all[i])); });
}

static void allocations(size_t number) {
  std::vector<void*> all(number);
  make_all("Make one of 100,000 allocations", number, [&](size_t i) { OK(hipMalloc(&all[i], 256)); });
  hipPointerAttribute_t attributes;
  print("Ask about one at random", seconds(10000, [&] {
    void* pointer = all[random_index() % number];
    OK(hipPointerGetAttributes(&attributes, pointer));
    require(attributes.devicePointer == pointer, "the allocation was found");
  }));
  destroy_all("Free an allocation", number, [&](size_t i) { OK(hipFree(all[i])); });
}

// The program's one kernel, under many host addresses.
static void kernels(size_t number) {
  const void* wrapper;
  asm("lea __hip_fatbin_wrapper(%%rip), %0" : "=r"(wrapper));
  void** module = __hipRegisterFatBinary(wrapper);
  static char name[] = "count";
  std::vector<long> keys(number);
  make_all("Register one of 10,000 kernels", number, [&](size_t i) {
    __hipRegisterFunction(module, &keys[i], name, name, -1, nullptr, nullptr, nullptr, nullptr, nullptr);
  });
  void* arguments[] = {&counter};
  auto launch = [&](size_t i) { OK(hipLaunchKernel(&keys[i], 1, 1, arguments, 0, nullptr)); };
  make_all("Launch a kernel for the first time", number, launch);
  print("Launch one again, at random", seconds(1000, [&] { launch(random_index() % number); }, true));
}

static void nodes(size_t number) {
  hipGraph_t graph;
  hipGraphExec_t chain;
  hipGraphNode_t last = nullptr;
  void* arguments[] = {&counter};
  hipKernelNodeParams parameters{};
  parameters.func = (void*)count, parameters.gridDim = parameters.blockDim = dim3(1), parameters.kernelParams = arguments;
  OK(hipGraphCreate(&graph, 0));
  make_all("Add one of 10,000 graph nodes", number, [&](size_t i) {
    const hipGraphNode_t earlier = last;
    OK(hipGraphAddKernelNode(&last, graph, i ? &earlier : nullptr, i != 0, &parameters));
  });
  const double start = now();
  OK(hipGraphInstantiateWithFlags(&chain, graph, 0));
  print("Instantiate the graph, for each node", (now() - start) / number);
  OK(hipMemset(counter, 0, sizeof *counter));
  unsigned runs = 0, counted;
  print("Run the graph, for each node", seconds(1, [&] { OK(hipGraphLaunch(chain, nullptr)), runs++; }) / number);
  OK(hipMemcpy(&counted, counter, sizeof counted, hipMemcpyDeviceToHost));
  require(counted == runs * number, "each node ran");
}

int main(int words, char** word) {
  require(words == 3, "a kind and a factor are given");
  const std::string kind = word[1];
  const size_t factor = std::stoul(word[2]);
  OK(hipMalloc(&counter, sizeof *counter));
  count<<<1, 1>>>(counter);
  OK(hipDeviceSynchronize());
  if (kind == "streams") streams(1000 * factor);
  else if (kind == "allocations") allocations(100000 * factor);
  else if (kind == "kernels") kernels(10000 * factor);
  else if (kind == "nodes") nodes(10000 * factor);
  else require(false, "the kind is streams, allocations, kernels or nodes");
}
