// hipze's own API for mixing HIP with code that calls Level Zero. docs/interop.md explains it.
//
// The handle types are those of <level_zero/ze_api.h>, which this header does not need.
#pragma once

#include <hip/detail/hide_macros.h>

#include <hip/hip_runtime_api.h>

struct _ze_driver_handle_t;
struct _ze_device_handle_t;
struct _ze_context_handle_t;
struct _ze_command_list_handle_t;
struct _ze_event_handle_t;

// What a stream runs on.
typedef struct hipzeNativeStream {
  struct _ze_driver_handle_t* driver;
  struct _ze_device_handle_t* device;
  struct _ze_context_handle_t* context;
  struct _ze_command_list_handle_t* commandList;  // immediate
  int inOrder;                                    // whether the list was made with ZE_COMMAND_QUEUE_FLAG_IN_ORDER
} hipzeNativeStream;

// One piece of native work in a stream. The runtime fills in the first part, and the task the second.
typedef struct hipzeNativeTask {
  struct _ze_driver_handle_t* driver;
  struct _ze_device_handle_t* device;
  struct _ze_context_handle_t* context;
  // The work must wait for these. They stay valid until the stream has passed the task.
  struct _ze_event_handle_t* const* waitEvents;
  uint32_t waitEventCount;

  // The stream goes on when all of these are signalled. The array is read right after the task returns.
  struct _ze_event_handle_t* const* doneEvents;
  uint32_t doneEventCount;
  // If not null, called once with `releaseData` when the runtime needs the events no more.
  hipHostFn_t release;
  void* releaseData;
} hipzeNativeTask;

// A task that fails must leave nothing in flight. Its second part is then ignored.
typedef hipError_t (*hipzeNativeTaskFn_t)(hipzeNativeTask* task, void* user_data);

HIPZE_BEGIN_API

// The ordinal of the first device that a filter in the form of HIPZE_DEVICE picks, visible or not.
hipError_t hipzeDeviceFromFilter(int* device, const char* filter);
// The ordinal for a device or sub-device in a context. The same pair always gives the same one. A context that is
// not the runtime's is adopted, and must outlive the program's use of that ordinal.
hipError_t hipzeDeviceFromNative(int* device, struct _ze_context_handle_t* context,
                                 struct _ze_device_handle_t* native_device);
// The address of a Level Zero function that takes this device's handles.
hipError_t hipzeGetNativeFunction(void** function, int device, const char* name);

hipError_t hipzeStreamGetNative(hipzeNativeStream* native, hipStream_t stream);
// A stream on the program's immediate list, with the flags of hipStreamCreateWithFlags. `driver` is not read.
hipError_t hipzeStreamFromNative(hipStream_t* stream, const hipzeNativeStream* native, unsigned int flags);
// Calls `function` now, on this thread, and puts the work that it submits in the stream's order.
hipError_t hipzeStreamEnqueueNative(hipStream_t stream, hipzeNativeTaskFn_t function, void* user_data);

// The event behind the last record, valid until `event` is recorded again or destroyed.
hipError_t hipzeEventGetNative(struct _ze_event_handle_t** native, hipEvent_t event);
// An event that stands for the program's own, from the context of `device`.
hipError_t hipzeEventFromNative(hipEvent_t* event, struct _ze_event_handle_t* native, int device);

// Waits until the runtime's threads have run every pending host function and released what finished work held.
hipError_t hipzeDrainHostWork(void);

HIPZE_END_API

#include <hip/detail/restore_macros.h>
