// Events.
#pragma once

#include <hip/detail/api/stream_types.h>
#include <hip/hip_common.h>

HIPZE_BEGIN_API

hipError_t hipEventCreate(hipEvent_t* event);
hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags);
hipError_t hipEventDestroy(hipEvent_t event);
hipError_t hipEventElapsedTime(float* ms, hipEvent_t start, hipEvent_t stop);
hipError_t hipEventQuery(hipEvent_t event);
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream HIPZE_OR(NULL));
hipError_t hipEventSynchronize(hipEvent_t event);
hipError_t hipIpcGetEventHandle(hipIpcEventHandle_t* handle, hipEvent_t event);
hipError_t hipIpcOpenEventHandle(hipEvent_t* event, hipIpcEventHandle_t handle);

// Since HIP 6.4 or 7.
hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream HIPZE_OR(NULL), unsigned int flags HIPZE_OR(0));

HIPZE_END_API
