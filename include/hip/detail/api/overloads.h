// C++ overloads that take typed pointers, kernels and variables.
#pragma once

extern "C++" {

// Allocation.

template <class T> inline hipError_t hipMalloc(T** pointer, size_t size) { return hipMalloc((void**)pointer, size); }

template <class T> inline hipError_t hipMallocPitch(T** pointer, size_t* pitch, size_t width, size_t height) {
  return hipMallocPitch((void**)pointer, pitch, width, height);
}

template <class T> inline hipError_t hipMallocManaged(T** pointer, size_t size, unsigned flags = hipMemAttachGlobal) {
  return hipMallocManaged((void**)pointer, size, flags);
}

template <class T> inline hipError_t hipHostMalloc(T** pointer, size_t size, unsigned flags = hipHostMallocDefault) {
  return hipHostMalloc((void**)pointer, size, flags);
}

template <class T> inline hipError_t hipHostAlloc(T** pointer, size_t size, unsigned flags = hipHostAllocDefault) {
  return hipHostAlloc((void**)pointer, size, flags);
}

template <class T> inline hipError_t hipExtHostAlloc(T** pointer, size_t size, unsigned flags = hipHostAllocDefault) {
  return hipHostMalloc((void**)pointer, size, flags);
}

template <class T> inline hipError_t hipMallocAsync(T** pointer, size_t size, hipStream_t stream) {
  return hipMallocAsync((void**)pointer, size, stream);
}

template <class T> inline hipError_t hipMallocAsync(T** pointer, size_t size, hipMemPool_t pool, hipStream_t stream) {
  return hipMallocFromPoolAsync((void**)pointer, size, pool, stream);
}

template <class T>
inline hipError_t hipMallocFromPoolAsync(T** pointer, size_t size, hipMemPool_t pool, hipStream_t stream) {
  return hipMallocFromPoolAsync((void**)pointer, size, pool, stream);
}

// Device variables, named by themselves.

template <class T> inline hipError_t hipGetSymbolAddress(void** address, const T& symbol) {
  return ::hipGetSymbolAddress(address, (const void*)&symbol);
}

template <class T> inline hipError_t hipGetSymbolSize(size_t* size, const T& symbol) {
  return ::hipGetSymbolSize(size, (const void*)&symbol);
}

template <class T>
inline hipError_t hipMemcpyToSymbol(const T& symbol, const void* source, size_t size, size_t offset = 0,
                                    hipMemcpyKind kind = hipMemcpyHostToDevice) {
  return ::hipMemcpyToSymbol((const void*)&symbol, source, size, offset, kind);
}

template <class T>
inline hipError_t hipMemcpyToSymbolAsync(const T& symbol, const void* source, size_t size, size_t offset,
                                         hipMemcpyKind kind, hipStream_t stream = nullptr) {
  return ::hipMemcpyToSymbolAsync((const void*)&symbol, source, size, offset, kind, stream);
}

template <class T>
inline hipError_t hipMemcpyFromSymbol(void* destination, const T& symbol, size_t size, size_t offset = 0,
                                      hipMemcpyKind kind = hipMemcpyDeviceToHost) {
  return ::hipMemcpyFromSymbol(destination, (const void*)&symbol, size, offset, kind);
}

template <class T>
inline hipError_t hipMemcpyFromSymbolAsync(void* destination, const T& symbol, size_t size, size_t offset,
                                           hipMemcpyKind kind, hipStream_t stream = nullptr) {
  return ::hipMemcpyFromSymbolAsync(destination, (const void*)&symbol, size, offset, kind, stream);
}

// Kernels, named by themselves.

template <class Kernel>
inline hipError_t hipLaunchCooperativeKernel(Kernel kernel, dim3 grid, dim3 block, void** arguments,
                                             unsigned shared_bytes, hipStream_t stream) {
  return ::hipLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, shared_bytes, stream);
}

// The arguments are converted to the kernel's parameters, as in a call.
template <class... Parameters, class... Arguments>
inline hipError_t hipLaunchKernelEx(const hipLaunchConfig_t* config, void (*kernel)(Parameters...),
                                    Arguments&&... arguments) {
  return [=](Parameters... converted) {
    void* addresses[] = {(void*)__builtin_addressof(converted)..., nullptr};
    return ::hipLaunchKernelExC(config, (const void*)kernel, addresses);
  }(static_cast<Arguments&&>(arguments)...);
}

template <class Kernel>
inline hipError_t hipOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, Kernel kernel, int blocks, int block_size) {
  return ::hipOccupancyAvailableDynamicSMemPerBlock(bytes, (const void*)kernel, blocks, block_size);
}

template <class Kernel>
inline hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel kernel, int block_size,
                                                               size_t shared_bytes) {
  return ::hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, block_size, shared_bytes);
}

template <class Kernel>
inline hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, Kernel kernel, int block_size,
                                                                        size_t shared_bytes, unsigned flags) {
  return ::hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void*)kernel, block_size, shared_bytes,
                                                                 flags);
}

template <class Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSize(int* grid_size, int* block_size, Kernel kernel,
                                                    size_t shared_bytes = 0, int limit = 0) {
  return ::hipOccupancyMaxPotentialBlockSize(grid_size, block_size, (const void*)kernel, shared_bytes, limit);
}

template <class Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSizeWithFlags(int* grid_size, int* block_size, Kernel kernel,
                                                             size_t shared_bytes = 0, int limit = 0,
                                                             unsigned flags = 0) {
  if (flags > hipOccupancyDisableCachingOverride) return hipErrorInvalidValue;
  return ::hipOccupancyMaxPotentialBlockSize(grid_size, block_size, (const void*)kernel, shared_bytes, limit);
}

// Finds the block size with the most resident threads when `shared_bytes_for(block_size)` gives the shared memory.
template <class Sizer, class Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int* grid_size, int* block_size, Kernel kernel,
                                                                         Sizer shared_bytes_for, int limit = 0,
                                                                         unsigned flags = 0) {
  const void* function = (const void*)kernel;
  if (!grid_size || !block_size || !function) return hipErrorInvalidValue;
  hipFuncAttributes attributes;
  int device = 0, processors = 0, warp = 0;
  hipError_t error = hipFuncGetAttributes(&attributes, function);
  if (!error) error = hipGetDevice(&device);
  if (!error) error = hipDeviceGetAttribute(&processors, hipDeviceAttributeMultiprocessorCount, device);
  if (!error) error = hipDeviceGetAttribute(&warp, hipDeviceAttributeWarpSize, device);
  if (error) return error;

  const int largest = attributes.maxThreadsPerBlock;
  int best_size = 0, best_blocks = 0;
  for (int size = limit > 0 && limit < largest ? limit : largest; size > 0; size = (size - 1) / warp * warp) {
    int blocks = 0;
    error =
        ::hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, function, size, shared_bytes_for(size), flags);
    if (error) return error;
    if (size * blocks > best_size * best_blocks) best_size = size, best_blocks = blocks;
  }
  *grid_size = best_blocks * processors;
  *block_size = best_size;
  return hipSuccess;
}

template <class Sizer, class Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSizeVariableSMem(int* grid_size, int* block_size, Kernel kernel,
                                                                Sizer shared_bytes_for, int limit = 0) {
  return hipOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid_size, block_size, kernel, shared_bytes_for, limit);
}

}  // extern "C++"
