// Mixing HIP with Level Zero, and the store of devices.
#include <level_zero/ze_api.h>

#include "cases.h"

// The functions that go with device 0's handles.
template <class Function> Function native_function(const char* name) {
  void* address;
  OK(hipzeGetNativeFunction(&address, 0, name));
  return (Function)address;
}
#define ZE(name, ...) EXPECT(native_function<decltype(&name)>(#name)(__VA_ARGS__) == ZE_RESULT_SUCCESS)

__global__ void append(int* log, int digit) { *log = *log * 10 + digit; }

static hipzeNativeStream handles(hipStream_t stream = nullptr) {
  hipzeNativeStream native;
  OK(hipzeStreamGetNative(&native, stream));
  return native;
}

static ze_context_handle_t new_context() {
  ze_context_desc_t description{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  ze_context_handle_t context;
  ZE(zeContextCreate, handles().driver, &description, &context);
  return context;
}

static ze_command_list_handle_t new_list(ze_context_handle_t context) {
  ze_command_queue_desc_t description{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
  description.mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
  ze_command_list_handle_t list;
  ZE(zeCommandListCreateImmediate, context, handles().device, &description, &list);
  return list;
}

struct NativeEvent {
  ze_event_pool_handle_t pool;
  ze_event_handle_t handle;
  explicit NativeEvent(ze_context_handle_t context) {
    ze_event_pool_desc_t pool_description{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr, ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                                          1};
    ze_event_desc_t description{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, 0, ZE_EVENT_SCOPE_FLAG_HOST,
                                ZE_EVENT_SCOPE_FLAG_HOST};
    ZE(zeEventPoolCreate, context, &pool_description, 0, nullptr, &pool);
    ZE(zeEventCreate, pool, &description, &handle);
  }
  ~NativeEvent() {
    ZE(zeEventDestroy, handle);
    ZE(zeEventPoolDestroy, pool);
  }
};

// A library's copy, on a list of its own.
struct NativeCopy {
  int *to, *from;
  static inline std::atomic<int> released;
  static hipError_t submit(hipzeNativeTask* task, void* data) {
    static ze_command_list_handle_t list = new_list(task->context);
    auto* copy = static_cast<NativeCopy*>(data);
    auto* done = new NativeEvent(task->context);
    ZE(zeCommandListAppendMemoryCopy, list, copy->to, copy->from, sizeof(int), done->handle, task->waitEventCount,
       const_cast<ze_event_handle_t*>(task->waitEvents));
    task->doneEvents = &done->handle, task->doneEventCount = 1;
    task->release = [](void* done) { delete static_cast<NativeEvent*>(done), released++; }, task->releaseData = done;
    return hipSuccess;
  }
};

CASE(native_tasks_take_their_turn_across_dependent_streams) {
  int* logs = device_zeros<int>(4);
  hipStream_t streams[3] = {new_stream(hipStreamNonBlocking), new_stream(), nullptr};
  hipEvent_t handover = new_event();
  append<<<1, 1>>>(logs, 0);
  OK(hipDeviceSynchronize());
  Gate gate;
  gate.hold(streams[0]);
  for (int stage = 0; stage < 3; stage++) {
    // The last stream follows the second by the legacy rule alone.
    if (stage == 1) OK(hipStreamWaitEvent(streams[stage], handover));
    append<<<1, 1, 0, streams[stage]>>>(logs + stage, stage + 1);
    NativeCopy copy{logs + stage + 1, logs + stage};
    OK(hipzeStreamEnqueueNative(streams[stage], NativeCopy::submit, &copy));
    OK(hipEventRecord(handover, streams[stage]));
  }
  append<<<1, 1>>>(logs + 3, 4);
  FAILS(hipStreamQuery(nullptr), hipErrorNotReady);
  EXPECT(NativeCopy::released == 0);
  gate.open();
  EXPECT((download(logs, 4) == std::vector<int>{1, 12, 123, 1234}));
  OK(hipzeDrainHostWork());
  EXPECT(NativeCopy::released == 3);
}

CASE(a_tasks_error_comes_back_and_the_stream_goes_on) {
  FAILS(hipzeStreamEnqueueNative(
            nullptr, [](hipzeNativeTask*, void*) { return hipErrorOutOfMemory; }, nullptr),
        hipErrorOutOfMemory);
  FAILS(hipzeStreamEnqueueNative(nullptr, nullptr, nullptr), hipErrorInvalidValue);
  OK(hipStreamSynchronize(nullptr));
}

CASE(events_convert_both_ways) {
  hipStream_t stream = new_stream();
  hipEvent_t ours = new_event(), wrapped;
  ze_event_handle_t native;
  FAILS(hipzeEventGetNative(&native, ours), hipErrorIllegalState);
  NativeEvent theirs(handles().context);
  OK(hipzeEventFromNative(&wrapped, theirs.handle, 0));
  OK(hipStreamWaitEvent(stream, wrapped));
  OK(hipEventRecord(ours, stream));
  OK(hipzeEventGetNative(&native, ours));
  FAILS(hipEventQuery(wrapped), hipErrorNotReady);
  EXPECT(native_function<decltype(&zeEventQueryStatus)>("zeEventQueryStatus")(native) == ZE_RESULT_NOT_READY);
  ZE(zeEventHostSignal, theirs.handle);
  ZE(zeEventHostSynchronize, native, UINT64_MAX);
  OK(hipEventQuery(ours));
  OK(hipEventSynchronize(wrapped));
  OK(hipEventDestroy(wrapped));
}

CASE(a_streams_list_takes_native_commands) {
  int *log = pinned<int>(), seven = 7;
  hipStream_t stream = new_stream();
  ZE(zeCommandListAppendMemoryFill, handles(stream).commandList, log, &seven, 4, 4, nullptr, 0, nullptr);
  OK(hipStreamSynchronize(stream));
  EXPECT(*log == 7);
  ZE(zeCommandListAppendMemoryFill, handles(stream).commandList, log, &seven, 4, 4, nullptr, 0, nullptr);
  append<<<1, 1, 0, stream>>>(log, 1);
  OK(hipStreamSynchronize(stream));
  EXPECT(*log == 71);
}

CASE(a_query_counts_native_commands) {
  int *log = pinned<int>(), seven = 7;
  hipStream_t stream = new_stream();
  const hipzeNativeStream native = handles(stream);
  await([&] { return hipStreamQuery(stream) == hipSuccess; });
  NativeEvent start(native.context);
  ZE(zeCommandListAppendMemoryFill, native.commandList, log, &seven, 4, 4, nullptr, 1, &start.handle);
  FAILS(hipStreamQuery(stream), hipErrorNotReady);
  FAILS(hipStreamQuery(stream), hipErrorNotReady);
  ZE(zeEventHostSignal, start.handle);
  await([&] { return hipStreamQuery(stream) == hipSuccess; });
  EXPECT(*log == 7);
}

CASE(a_foreign_context_and_list_can_be_adopted) {
  hipzeNativeStream foreign = handles();
  foreign.context = new_context(), foreign.commandList = new_list(foreign.context), foreign.inOrder = 0;
  hipStream_t stream;
  int ordinal, visible, *theirs, *own = device_zeros<int>(1), found = 0;
  OK(hipzeStreamFromNative(&stream, &foreign, hipStreamNonBlocking));
  OK(hipStreamGetDevice(stream, &ordinal));
  OK(hipGetDeviceCount(&visible));
  EXPECT(ordinal >= visible && handles(stream).context == foreign.context);
  ze_device_mem_alloc_desc_t description{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  ZE(zeMemAllocDevice, foreign.context, &description, 4, 4, foreign.device, (void**)&theirs);

  // An event and a copy both cross from our context to theirs.
  hipEvent_t event = new_event();
  append<<<1, 1>>>(own, 4);
  OK(hipEventRecord(event));
  OK(hipStreamWaitEvent(stream, event));
  OK(hipMemcpyAsync(theirs, own, 4, hipMemcpyDeviceToDevice, stream));
  append<<<1, 1, 0, stream>>>(theirs, 5);
  append<<<1, 1, 0, stream>>>(theirs, 6);
  OK(hipMemcpyAsync(&found, theirs, 4, hipMemcpyDeviceToHost, stream));
  OK(hipStreamSynchronize(stream));
  EXPECT(found == 456);

  // After a reset the runtime has nothing left in the context.
  OK(hipSetDevice(ordinal));
  OK(hipDeviceReset());
  OK(hipSetDevice(0));
  OK(hipzeDrainHostWork());
  ZE(zeMemFree, foreign.context, theirs);
  ZE(zeCommandListDestroy, foreign.commandList);
  ZE(zeContextDestroy, foreign.context);
}

CHILD(one_store) {
  hipzeNativeStream own = handles();
  ze_context_handle_t context = new_context();
  ze_device_handle_t subs[2];
  uint32_t count = 2;
  ZE(zeDeviceGetSubDevices, own.device, &count, subs);
  EXPECT(count == 2);
  struct Seen { int own, filtered, sub, filtered_sub, adopted, adopted_sub; hipzeNativeStream sub_stream; } seen[4];
  std::vector<std::thread> threads;
  for (Seen& mine : seen) {
    threads.emplace_back([&] {
      OK(hipzeDeviceFromNative(&mine.own, own.context, own.device));
      OK(hipzeDeviceFromFilter(&mine.filtered, " Level_Zero : CPU:0"));
      OK(hipzeDeviceFromNative(&mine.sub, own.context, subs[1]));
      OK(hipzeDeviceFromFilter(&mine.filtered_sub, "cpu:0.1"));
      OK(hipzeDeviceFromNative(&mine.adopted, context, own.device));
      OK(hipzeDeviceFromNative(&mine.adopted_sub, context, subs[1]));
      OK(hipSetDevice(mine.sub));
      mine.sub_stream = handles();
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (Seen& mine : seen) {
    EXPECT(mine.own == 0 && mine.filtered == 0 && mine.sub == seen[0].sub && mine.filtered_sub == mine.sub);
    EXPECT(mine.adopted == seen[0].adopted && mine.adopted_sub == seen[0].adopted_sub);
    EXPECT(mine.sub * mine.adopted * mine.adopted_sub == 1 * 2 * 3);
    EXPECT(mine.sub_stream.device == subs[1] && mine.sub_stream.context == own.context);
    EXPECT(mine.sub_stream.commandList == seen[0].sub_stream.commandList);
  }
  int ordinal;
  FAILS(hipzeDeviceFromFilter(&ordinal, "cpu:9"), hipErrorNoDevice);
  FAILS(hipzeDeviceFromNative(&ordinal, context, (ze_device_handle_t)&ordinal), hipErrorInvalidDevice);
}

CASE(handles_and_filters_always_lead_to_the_same_device) {
  child("one_store", "HIPZE_DEVICE=cpu HIPZE_CPU_SUB_DEVICES=2");
}

CASE(null_arguments_are_refused) {
  FAILS(hipzeGetNativeFunction(nullptr, 0, nullptr), hipErrorInvalidValue);
  FAILS(hipzeStreamGetNative(nullptr, nullptr), hipErrorInvalidValue);
  FAILS(hipzeStreamFromNative(nullptr, nullptr, 0), hipErrorInvalidValue);
  FAILS(hipzeEventFromNative(nullptr, nullptr, 0), hipErrorInvalidValue);
}
