// Launches and occupancy.
#pragma once

#include <hip/detail/api/launch_types.h>
#include <hip/hip_common.h>

HIPZE_BEGIN_API

hipError_t __hipPopCallConfiguration(dim3* grid_dim, dim3* block_dim, size_t* shared_mem, hipStream_t* stream);
hipError_t __hipPushCallConfiguration(dim3 grid_dim, dim3 block_dim, size_t shared_mem HIPZE_OR(0),
                                      hipStream_t stream HIPZE_OR(NULL));
hipError_t hipConfigureCall(dim3 grid_dim, dim3 block_dim, size_t shared_mem HIPZE_OR(0),
                            hipStream_t stream HIPZE_OR(NULL));
hipError_t hipExtLaunchKernel(const void* function_address, dim3 num_blocks, dim3 dim_blocks, void** args,
                              size_t shared_mem_bytes, hipStream_t stream, hipEvent_t start_event,
                              hipEvent_t stop_event, int flags);
hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams* launch_params_list, int num_devices, unsigned int flags);
hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t threads_x, uint32_t threads_y, uint32_t threads_z,
                                    uint32_t block_x, uint32_t block_y, uint32_t block_z, size_t shared_bytes,
                                    hipStream_t stream, void** kernel_params, void** extra,
                                    hipEvent_t start HIPZE_OR(NULL), hipEvent_t stop HIPZE_OR(NULL),
                                    uint32_t flags HIPZE_OR(0));
hipError_t hipHccModuleLaunchKernel(hipFunction_t function, uint32_t threads_x, uint32_t threads_y, uint32_t threads_z,
                                    uint32_t block_x, uint32_t block_y, uint32_t block_z, size_t shared_bytes,
                                    hipStream_t stream, void** kernel_params, void** extra,
                                    hipEvent_t start HIPZE_OR(NULL), hipEvent_t stop HIPZE_OR(NULL));
hipError_t hipLaunchByPtr(const void* func);
hipError_t hipLaunchCooperativeKernel(const void* f, dim3 grid_dim, dim3 block_dim_x, void** kernel_params,
                                      unsigned int shared_mem_bytes, hipStream_t stream);
hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams* launch_params_list, int num_devices,
                                                 unsigned int flags);
hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t fn, void* user_data);
hipError_t hipLaunchKernel(const void* function_address, dim3 num_blocks, dim3 dim_blocks, void** args,
                           size_t shared_mem_bytes HIPZE_OR(0), hipStream_t stream HIPZE_OR(NULL));
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t f, unsigned int grid_dim_x, unsigned int grid_dim_y,
                                            unsigned int grid_dim_z, unsigned int block_dim_x, unsigned int block_dim_y,
                                            unsigned int block_dim_z, unsigned int shared_mem_bytes, hipStream_t stream,
                                            void** kernel_params);
hipError_t hipModuleLaunchCooperativeKernelMultiDevice(hipFunctionLaunchParams* launch_params_list,
                                                       unsigned int num_devices, unsigned int flags);
hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned int grid_dim_x, unsigned int grid_dim_y,
                                 unsigned int grid_dim_z, unsigned int block_dim_x, unsigned int block_dim_y,
                                 unsigned int block_dim_z, unsigned int shared_mem_bytes, hipStream_t stream,
                                 void** kernel_params, void** extra);
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* num_blocks, hipFunction_t f, int block_size,
                                                              size_t dyn_shared_mem_per_blk);
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* num_blocks, hipFunction_t f, int block_size,
                                                                       size_t dyn_shared_mem_per_blk,
                                                                       unsigned int flags);
hipError_t hipModuleOccupancyMaxPotentialBlockSize(int* grid_size, int* block_size, hipFunction_t f,
                                                   size_t dyn_shared_mem_per_blk, int block_size_limit);
hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int* grid_size, int* block_size, hipFunction_t f,
                                                            size_t dyn_shared_mem_per_blk, int block_size_limit,
                                                            unsigned int flags);
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* num_blocks, const void* f, int block_size,
                                                        size_t dyn_shared_mem_per_blk);
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* num_blocks, const void* f, int block_size,
                                                                 size_t dyn_shared_mem_per_blk,
                                                                 unsigned int flags HIPZE_OR(0x00));
hipError_t hipOccupancyMaxPotentialBlockSize(int* grid_size, int* block_size, const void* f,
                                             size_t dyn_shared_mem_per_blk, int block_size_limit);
hipError_t hipSetupArgument(const void* arg, size_t size, size_t offset);

// Since HIP 6.4 or 7.
hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG* config, hipFunction_t function, void** arguments,
                                void** extra);
hipError_t hipLaunchKernelExC(const hipLaunchConfig_t* config, const void* kernel, void** arguments);
hipError_t hipOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* kernel, int blocks, int block_size);

HIPZE_END_API
