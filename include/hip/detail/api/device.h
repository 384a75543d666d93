// Versions, devices and peer access.
#pragma once

#include <hip/detail/api/device_types.h>
#include <hip/detail/api/launch_types.h>
#include <hip/hip_common.h>

HIPZE_BEGIN_API

const char* hipApiName(uint32_t id);
hipError_t hipChooseDeviceR0600(int* device, const hipDeviceProp_tR0600* prop);
hipError_t hipDeviceCanAccessPeer(int* can_access_peer, int device_id, int peer_device_id);
hipError_t hipDeviceComputeCapability(int* major, int* minor, hipDevice_t device);
hipError_t hipDeviceDisablePeerAccess(int peer_device_id);
hipError_t hipDeviceEnablePeerAccess(int peer_device_id, unsigned int flags);
hipError_t hipDeviceGet(hipDevice_t* device, int ordinal);
hipError_t hipDeviceGetAttribute(int* pi, hipDeviceAttribute_t attr, int device_id);
hipError_t hipDeviceGetByPCIBusId(int* device, const char* pci_bus_id);
hipError_t hipDeviceGetCacheConfig(hipFuncCache_t* cache_config);
hipError_t hipDeviceGetLimit(size_t* value, hipLimit_t limit);
hipError_t hipDeviceGetName(char* name, int len, hipDevice_t device);
hipError_t hipDeviceGetP2PAttribute(int* value, hipDeviceP2PAttr attr, int src_device, int dst_device);
hipError_t hipDeviceGetPCIBusId(char* pci_bus_id, int len, int device);
hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig* config);
hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device);
hipError_t hipDeviceReset(void);
hipError_t hipDeviceSetCacheConfig(hipFuncCache_t cache_config);
hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value);
hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig config);
hipError_t hipDeviceSynchronize(void);
hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device);
hipError_t hipDriverGetVersion(int* driver_version);
hipError_t hipExtGetLinkTypeAndHopCount(int device1, int device2, uint32_t* linktype, uint32_t* hopcount);
hipError_t hipGetDevice(int* device_id);
hipError_t hipGetDeviceCount(int* count);
hipError_t hipGetDeviceFlags(unsigned int* flags);
hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600* prop, int device_id);
hipError_t hipGetProcAddress(const char* symbol, void** pfn, int hip_version, uint64_t flags,
                             hipDriverProcAddressQueryResult* symbol_status);
hipError_t hipInit(unsigned int flags);
hipError_t hipProfilerStart(void);
hipError_t hipProfilerStop(void);
hipError_t hipRuntimeGetVersion(int* runtime_version);
hipError_t hipSetDevice(int device_id);
hipError_t hipSetDeviceFlags(unsigned flags);
hipError_t hipSetValidDevices(int* device_arr, int len);

// Since HIP 6.4 or 7.
hipError_t hipDeviceGetTexture1DLinearMaxWidth(size_t* max_width, const hipChannelFormatDesc* format, int device);
hipError_t hipGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                  hipDriverEntryPointQueryResult* status HIPZE_OR(NULL));

HIPZE_END_API
