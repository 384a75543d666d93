// RCCL, for communicators of one rank. Link with -lrccl. docs/libraries.md tells what works.
#pragma once

#include <hip/hip_runtime.h>
#include <limits.h>
#ifdef __cplusplus
#include <hip/hip_fp16.h>
#endif

#define NCCL_MAJOR 2
#define NCCL_MINOR 21
#define NCCL_PATCH 5
#define NCCL_SUFFIX ""
#define NCCL_VERSION_CODE 22105
// The major number counts in thousands up to 2.8, and in ten thousands after it.
#define NCCL_VERSION(major, minor, patch) ((major) * ((major) > 2 || (minor) > 8 ? 10000 : 1000) + (minor) * 100 + (patch))

#define RCCL_BFLOAT16 1
#define RCCL_FLOAT8 1
#define RCCL_GATHER_SCATTER 1

#define NCCL_COMM_NULL NULL
#define NCCL_UNIQUE_ID_BYTES 128
#define NCCL_SPLIT_NOCOLOR (-1)
#define NCCL_CONFIG_UNDEF_INT INT_MIN
#define NCCL_CONFIG_UNDEF_PTR NULL
#define NCCL_CONFIG_INITIALIZER \
  {sizeof(ncclConfig_t), 0xcafebeef, NCCL_VERSION_CODE, INT_MIN, INT_MIN, INT_MIN, INT_MIN, NULL, INT_MIN}

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ncclComm* ncclComm_t;

typedef struct {
  char internal[NCCL_UNIQUE_ID_BYTES];
} ncclUniqueId;

// One rank has no use for any of these settings.
typedef struct ncclConfig_v21700 {
  size_t size;
  unsigned magic, version;
  int blocking, cgaClusterSize, minCTAs, maxCTAs;
  const char* netName;
  int splitShare;
} ncclConfig_t;

typedef enum {
  ncclSuccess,
  ncclUnhandledCudaError,
  ncclSystemError,
  ncclInternalError,
  ncclInvalidArgument,
  ncclInvalidUsage,
  ncclRemoteError,
  ncclInProgress,
  ncclNumResults
} ncclResult_t;

typedef enum { ncclSum, ncclProd, ncclMax, ncclMin, ncclAvg, ncclNumOps, ncclMaxRedOp = INT_MAX } ncclRedOp_t;

typedef enum {
  ncclInt8,
  ncclUint8,
  ncclInt32,
  ncclUint32,
  ncclInt64,
  ncclUint64,
  ncclFloat16,
  ncclFloat32,
  ncclFloat64,
  ncclBfloat16,
  ncclFp8E4M3,
  ncclFp8E5M2,
  ncclNumTypes,
  ncclChar = ncclInt8,
  ncclInt = ncclInt32,
  ncclHalf = ncclFloat16,
  ncclFloat = ncclFloat32,
  ncclDouble = ncclFloat64
} ncclDataType_t;

typedef enum { ncclScalarDevice, ncclScalarHostImmediate } ncclScalarResidence_t;

ncclResult_t ncclGetVersion(int* version);
const char* ncclGetErrorString(ncclResult_t result);
const char* ncclGetLastError(ncclComm_t);

ncclResult_t ncclGetUniqueId(ncclUniqueId* id);
ncclResult_t ncclCommInitRank(ncclComm_t* result, int ranks, ncclUniqueId id, int rank);
ncclResult_t ncclCommInitRankConfig(ncclComm_t* result, int ranks, ncclUniqueId id, int rank, ncclConfig_t*);
ncclResult_t ncclCommInitAll(ncclComm_t* results, int count, const int* devices);
ncclResult_t ncclCommSplit(ncclComm_t, int color, int key, ncclComm_t* result, ncclConfig_t*);
ncclResult_t ncclCommFinalize(ncclComm_t);
ncclResult_t ncclCommDestroy(ncclComm_t);
ncclResult_t ncclCommAbort(ncclComm_t);
ncclResult_t ncclCommCount(ncclComm_t, int* ranks);
ncclResult_t ncclCommUserRank(ncclComm_t, int* rank);
ncclResult_t ncclCommCuDevice(ncclComm_t, int* device);
ncclResult_t ncclCommGetAsyncError(ncclComm_t, ncclResult_t* error);

ncclResult_t ncclGroupStart(void);
ncclResult_t ncclGroupEnd(void);

// Each count is in elements.
ncclResult_t ncclAllGather(const void* from, void* to, size_t count, ncclDataType_t, ncclComm_t, hipStream_t);
ncclResult_t ncclAllReduce(const void* from, void* to, size_t count, ncclDataType_t, ncclRedOp_t, ncclComm_t, hipStream_t);
ncclResult_t ncclAllToAll(const void* from, void* to, size_t count, ncclDataType_t, ncclComm_t, hipStream_t);
ncclResult_t ncclBcast(void* buffer, size_t count, ncclDataType_t, int root, ncclComm_t, hipStream_t);
ncclResult_t ncclBroadcast(const void* from, void* to, size_t count, ncclDataType_t, int root, ncclComm_t, hipStream_t);
ncclResult_t ncclGather(const void* from, void* to, size_t count, ncclDataType_t, int root, ncclComm_t, hipStream_t);
ncclResult_t ncclReduce(const void* from, void* to, size_t count, ncclDataType_t, ncclRedOp_t, int root, ncclComm_t,
                        hipStream_t);
ncclResult_t ncclReduceScatter(const void* from, void* to, size_t count, ncclDataType_t, ncclRedOp_t, ncclComm_t,
                               hipStream_t);
ncclResult_t ncclScatter(const void* from, void* to, size_t count, ncclDataType_t, int root, ncclComm_t, hipStream_t);

// These give `ncclInvalidUsage`. They are declared so that a program that needs them only for more ranks builds.
ncclResult_t ncclSend(const void* from, size_t count, ncclDataType_t, int peer, ncclComm_t, hipStream_t);
ncclResult_t ncclRecv(void* to, size_t count, ncclDataType_t, int peer, ncclComm_t, hipStream_t);
ncclResult_t ncclAllToAllv(const void* from, const size_t* send_counts, const size_t* send_offsets, void* to,
                           const size_t* receive_counts, const size_t* receive_offsets, ncclDataType_t, ncclComm_t,
                           hipStream_t);
ncclResult_t ncclRedOpCreatePreMulSum(ncclRedOp_t* result, void* factor, ncclDataType_t, ncclScalarResidence_t, ncclComm_t);
ncclResult_t ncclRedOpDestroy(ncclRedOp_t, ncclComm_t);
ncclResult_t ncclCommRegister(ncclComm_t, void* buffer, size_t bytes, void** handle);
ncclResult_t ncclCommDeregister(ncclComm_t, void* handle);
ncclResult_t ncclMemAlloc(void** result, size_t bytes);
ncclResult_t ncclMemFree(void* memory);

#ifdef __cplusplus
}
#endif
