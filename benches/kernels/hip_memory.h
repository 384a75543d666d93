// The harness's memory and waits on HIP, or on CUDA when nvcc compiles this with `-x cu`.
#pragma once
#ifdef __NVCC__
#define API(name) cuda##name
#else
#include <hip/hip_runtime.h>
#define API(name) hip##name
#endif

#include "harness.h"

static void check(API(Error_t) status) {
  if (status != API(Success)) fail(API(GetErrorString)(status));
}

void* device::allocate(size_t bytes) {
  void* buffer;
  check(API(Malloc)(&buffer, bytes));
  return buffer;
}

void device::release(void* buffer) { check(API(Free)(buffer)); }
void device::upload(void* buffer, const void* from, size_t bytes) { check(API(Memcpy)(buffer, from, bytes, API(MemcpyHostToDevice))); }
void device::download(void* to, void* buffer, size_t bytes) { check(API(Memcpy)(to, buffer, bytes, API(MemcpyDeviceToHost))); }
void device::finish() { check(API(StreamSynchronize)(nullptr)); }
