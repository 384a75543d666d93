// A library's own Level Zero work takes its turn in a HIP stream, and the host never waits in between.
#include <hip/hip_interop.h>

#include "common.h"

#if __has_include(<level_zero/ze_api.h>)
#include <level_zero/ze_api.h>

constexpr int n = 4096;

// Calls the Level Zero function that goes with device 0's handles.
#define ZE_CHECK(name, ...)                                                                  \
  do {                                                                                       \
    void* function_;                                                                         \
    HIP_CHECK(hipzeGetNativeFunction(&function_, 0, #name));                                 \
    HIP_CHECK(((decltype(&name))function_)(__VA_ARGS__) ? hipErrorUnknown : hipSuccess);     \
  } while (0)

// Stands for a library such as oneMKL: it copies on a list of its own, and reports the end with an event.
struct Library {
  int *to, *from;
  ze_command_list_handle_t list;
  ze_event_pool_handle_t pool;
  ze_event_handle_t done;
};

hipError_t submit_copy(hipzeNativeTask* task, void* data) {
  Library& library = *static_cast<Library*>(data);
  ze_command_queue_desc_t queue{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
  queue.mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
  ze_event_pool_desc_t pool{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr, ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1};
  ze_event_desc_t event{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, 0, ZE_EVENT_SCOPE_FLAG_HOST, ZE_EVENT_SCOPE_FLAG_HOST};
  ZE_CHECK(zeCommandListCreateImmediate, task->context, task->device, &queue, &library.list);
  ZE_CHECK(zeEventPoolCreate, task->context, &pool, 0, nullptr, &library.pool);
  ZE_CHECK(zeEventCreate, library.pool, &event, &library.done);
  ZE_CHECK(zeCommandListAppendMemoryCopy, library.list, library.to, library.from, n * sizeof(int), library.done,
           task->waitEventCount, const_cast<ze_event_handle_t*>(task->waitEvents));
  task->doneEvents = &library.done;
  task->doneEventCount = 1;
  return hipSuccess;
}

__global__ void number(int* values) {
  values[blockIdx.x * blockDim.x + threadIdx.x] = blockIdx.x * blockDim.x + threadIdx.x;
}
__global__ void twice(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }

int main() {
  Library library{to_device(std::vector<int>(n)), to_device(std::vector<int>(n))};
  hipStream_t stream;
  HIP_CHECK(hipStreamCreate(&stream));
  number<<<n / 256, 256, 0, stream>>>(library.from);
  HIP_CHECK(hipzeStreamEnqueueNative(stream, submit_copy, &library));
  twice<<<n / 256, 256, 0, stream>>>(library.to);
  HIP_CHECK(hipGetLastError());

  std::vector<int> result = to_host(library.to, n);
  ZE_CHECK(zeCommandListDestroy, library.list);
  ZE_CHECK(zeEventDestroy, library.done);
  ZE_CHECK(zeEventPoolDestroy, library.pool);
  size_t wrong = 0;
  for (int i = 0; i < n; i++) wrong += result[i] != 2 * i;
  return verdict("a kernel, a native copy and a kernel", wrong);
}
#else
int main() { return std::puts("skipped: this sample needs Level Zero's header, which is in Debian's libze-dev"), 77; }
#endif
