// Graphs: built by hand, captured, changed and launched.
#include <fstream>
#include <iterator>
#include <utility>

#include "graph.h"

__device__ int variable[2];
static void append_nine(void* log) { *(int*)log = *(int*)log * 10 + 9; }
static void append_eight(void* log) { *(int*)log = *(int*)log * 10 + 8; }

CASE(edges_decide_the_order) {
  int* log = pinned<int>();
  Graph graph;
  hipGraphNode_t a = graph.append({}, log, 1), b = graph.append({}, log, 2), c = graph.append({a}, log, 3);
  OK(hipGraphAddDependencies(graph, &b, &a, 1));
  EXPECT(graph.run(log) == 213);
  EXPECT((list(hipGraphGetNodes, graph) == Nodes{a, b, c}) && list(hipGraphGetRootNodes, graph) == Nodes{b});
  EXPECT(list(hipGraphNodeGetDependencies, a) == Nodes{b} && list(hipGraphNodeGetDependentNodes, a) == Nodes{c});
  FAILS(hipGraphAddDependencies(graph, &b, &a, 1), hipErrorInvalidValue);
  OK(hipGraphAddDependencies(graph, &c, &b, 1));
  hipGraphExec_t cyclic;
  FAILS(hipGraphInstantiateWithFlags(&cyclic, graph, 0), hipErrorInvalidValue);
  OK(hipGraphRemoveDependencies(graph, &b, &a, 1));
  EXPECT(graph.run(log) == 213);
  graph.instantiate();
  EXPECT(graph.run(log) == 132);
  OK(hipGraphDestroyNode(a));
  FAILS(hipGraphDestroyNode(a), hipErrorInvalidValue);
  hipGraphNode_t from[2], to[2];
  size_t count = 2;
  OK(hipGraphGetEdges(graph, from, to, &count));
  EXPECT(count == 1 && from[0] == c && to[0] == b && !from[1]);

  std::string path = beside_program("graph") + std::to_string(getpid()) + ".dot";
  OK(hipGraphDebugDotPrint(graph, path.c_str(), hipGraphDebugDotFlagsVerbose));
  std::ifstream file(path);
  Outcome dot{0, std::string(std::istreambuf_iterator<char>(file), {})};
  std::remove(path.c_str());
  EXPECT(dot.count("digraph") == 1 && dot.count("append") == 2 && dot.count(" -> ") == 1);
}

CASE(branches_overlap_and_a_launch_does_not_block) {
  static std::atomic<int> arrived;
  int* logs = pinned<int>(8);
  hipHostNodeParams meet{[](void*) { arrived++, await([] { return arrived >= 3; }); }, nullptr};
  Graph graph;
  hipGraphNode_t root = graph.add(hipGraphAddEmptyNode, {});
  Nodes ends{graph.add(hipGraphAddHostNode, {root}, &meet), graph.add(hipGraphAddHostNode, {root}, &meet)};
  for (int i = 0; i < 8; i++) ends.push_back(graph.append({root}, logs + i, 1));
  hipGraphNode_t join = graph.add(hipGraphAddEmptyNode, ends);
  for (int i = 0; i < 8; i++) graph.append({join}, logs + i, 2);
  graph.instantiate();
  // Launches of one executable follow each other, even on different streams.
  hipStream_t first = new_stream(hipStreamNonBlocking), second = new_stream(hipStreamNonBlocking);
  OK(hipGraphUpload(graph.executable, first));
  OK(hipGraphLaunch(graph.executable, first));
  OK(hipGraphLaunch(graph.executable, second));
  await([] { return arrived == 2; });
  FAILS(hipStreamQuery(second), hipErrorNotReady);
  arrived++;
  OK(hipStreamSynchronize(second));
  for (int i = 0; i < 8; i++) EXPECT(logs[i] == 1212);
}

CASE(a_launch_follows_the_last_one_but_not_that_streams_later_work) {
  enum { nothing, other_work, other_graph, destruction };
  Graph graph, other;
  int* log = pinned<int>(2);
  Nodes last;
  for (int digit : {1, 0, 0, 0}) last = {graph.append(last, log, digit)};
  other.append({}, log + 1, 1);
  graph.run(), other.run();
  for (int after : {nothing, other_work, other_graph, destruction}) {
    hipStream_t first = new_stream(hipStreamNonBlocking), second = new_stream(hipStreamNonBlocking);
    Gate early, late;
    *log = 0;
    early.hold(first);
    OK(hipGraphLaunch(graph.executable, first));
    if (after == other_graph) OK(hipGraphLaunch(other.executable, first));
    if (after == other_work || after == other_graph) late.hold(first);
    if (after == destruction) OK(hipStreamDestroy(first));
    OK(hipGraphLaunch(graph.executable, second));
    if (after == nothing) late.hold(first);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    FAILS(hipStreamQuery(second), hipErrorNotReady);
    early.open();
    OK(hipStreamSynchronize(second));
    EXPECT(*log == 10001000);
    late.open();
    OK(hipDeviceSynchronize());
  }
}

CASE(kernel_and_host_nodes_can_be_read_changed_and_switched_off) {
  int* log = pinned<int>();
  Append two{log, 2}, three{log, 3};
  hipHostNodeParams nine{append_nine, log}, eight{append_eight, log}, host_found;
  hipKernelNodeParams found;
  Graph graph;
  hipGraphNode_t kernel = graph.append({}, log, 1), host = graph.add(hipGraphAddHostNode, {kernel}, &eight);
  OK(hipGraphKernelNodeGetParams(kernel, &found));
  EXPECT(found.func == (void*)append && *(int*)found.kernelParams[1] == 1);
  OK(hipGraphKernelNodeSetParams(kernel, &two.parameters));
  OK(hipGraphHostNodeSetParams(host, &nine));
  OK(hipGraphHostNodeGetParams(host, &host_found));
  EXPECT(graph.run(log) == 29 && host_found.fn == append_nine);
  OK(hipGraphExecKernelNodeSetParams(graph.executable, kernel, &three.parameters));
  OK(hipGraphExecHostNodeSetParams(graph.executable, host, &eight));
  EXPECT(graph.run(log) == 38);
  hipGraphNodeParams any{hipGraphNodeTypeKernel};
  any.kernel = two.parameters;
  OK(hipGraphExecNodeSetParams(graph.executable, kernel, &any));
  EXPECT(graph.run(log) == 28);
  any.kernel = three.parameters;
  OK(hipGraphNodeSetParams(kernel, &any));
  OK(hipGraphKernelNodeGetParams(kernel, &found));
  EXPECT(*(int*)found.kernelParams[1] == 3);
  any.kernel = two.parameters;
  OK(hipGraphNodeSetParams(kernel, &any));
  unsigned is_enabled;
  OK(hipGraphNodeSetEnabled(graph.executable, kernel, 0));
  OK(hipGraphNodeGetEnabled(graph.executable, kernel, &is_enabled));
  EXPECT(graph.run(log) == 8 && !is_enabled);
  FAILS(hipGraphNodeSetEnabled(graph.executable, host, 0), hipErrorInvalidValue);
  FAILS(hipGraphKernelNodeSetParams(host, &two.parameters), hipErrorInvalidValue);
  FAILS(hipGraphHostNodeGetParams(kernel, &host_found), hipErrorInvalidValue);

  hipGraphNode_t other = graph.add(hipGraphAddNode, {host}, &any);
  hipKernelNodeAttrValue value{};
  value.priority = -1;
  OK(hipGraphKernelNodeSetAttribute(kernel, hipKernelNodeAttributePriority, &value));
  OK(hipGraphKernelNodeCopyAttributes(kernel, other));
  OK(hipGraphKernelNodeGetAttribute(other, hipKernelNodeAttributePriority, &(value = {})));
  graph.instantiate();
  EXPECT(value.priority == -1 && graph.run(log) == 292);
}

CASE(copy_and_fill_nodes_read_their_memory_at_each_launch) {
  int *device = device_zeros<int>(4), in[2] = {1, 2}, out[4] = {};
  const auto any = hipMemcpyDefault;
  hipMemsetParams fill{device, 4, 1, 0, 7, 4}, fill_found;
  hipMemcpy3DParms back{nullptr, {}, {device, 16, 16, 1}, nullptr, {}, {out, 16, 16, 1}, {16, 1, 1}, any}, back_found;
  Graph graph;
  hipGraphNode_t filled = graph.add(hipGraphAddMemsetNode, {}, &fill);
  hipGraphNode_t line = graph.add(hipGraphAddMemcpyNode1D, {filled}, device, in, 4, any);
  hipGraphNode_t to = graph.add(hipGraphAddMemcpyNodeToSymbol, {line}, variable, device, 4, 4, any);
  hipGraphNode_t from = graph.add(hipGraphAddMemcpyNodeFromSymbol, {to}, device + 1, variable, 4, 4, any);
  hipGraphNode_t volume = graph.add(hipGraphAddMemcpyNode, {from}, &back);
  graph.add(hipGraphAddMemcpyNode1D, {volume}, in + 1, out + 2, 4, hipMemcpyHostToHost);
  auto result = [&] { return graph.run(), out[0] * 1000 + out[1] * 100 + out[2] * 10 + out[3]; };
  EXPECT(result() == 1177 && in[1] == 7);
  in[0] = 3;
  EXPECT(result() == 3377);

  fill.value = 5, back.extent.width = 12;
  OK(hipGraphExecMemsetNodeSetParams(graph.executable, filled, &fill));
  OK(hipGraphExecMemcpyNodeSetParams1D(graph.executable, line, device + 2, in, 4, any));
  OK(hipGraphExecMemcpyNodeSetParamsToSymbol(graph.executable, to, variable, device + 2, 4, 0, any));
  OK(hipGraphExecMemcpyNodeSetParamsFromSymbol(graph.executable, from, device, variable, 4, 0, any));
  OK(hipGraphExecMemcpyNodeSetParams(graph.executable, volume, &back));
  EXPECT(result() == 3537);

  fill.value = 6, in[0] = 4, back.extent.width = 8;
  OK(hipGraphMemsetNodeSetParams(filled, &fill));
  OK(hipGraphMemcpyNodeSetParams1D(line, device + 3, in, 4, any));
  OK(hipGraphMemcpyNodeSetParamsToSymbol(to, variable, device + 3, 4, 0, any));
  OK(hipGraphMemcpyNodeSetParamsFromSymbol(from, device + 1, variable, 4, 0, any));
  OK(hipGraphMemcpyNodeSetParams(volume, &back));
  OK(hipGraphMemsetNodeGetParams(filled, &fill_found));
  OK(hipGraphMemcpyNodeGetParams(volume, &back_found));
  graph.instantiate();
  EXPECT(result() == 6437 && fill_found.value == 6 && fill_found.width == 4 && back_found.extent.width == 8);
  EXPECT(type_of(to) == hipGraphNodeTypeMemcpy && type_of(filled) == hipGraphNodeTypeMemset);
  FAILS(hipGraphMemcpyNodeSetParamsToSymbol(to, variable, variable + 1, 4, 0, hipMemcpyDeviceToDevice),
        hipErrorInvalidValue);
  FAILS(hipGraphMemcpyNodeSetParams1D(line, device, in, 20, any), hipErrorInvalidValue);
  OK(hipFree(device));
  FAILS(hipGraphLaunch(graph.executable, nullptr), hipErrorInvalidValue);
}

CASE(driver_style_nodes_copy_and_fill) {
  int *device = device_zeros<int>(4), out[2] = {};
  hipCtx_t context;
  OK(hipCtxGetCurrent(&context));
  HIP_MEMSET_NODE_PARAMS fill{device, 8, 3, 4, 1, 2};
  HIP_MEMCPY3D copy{}, found;
  copy.srcMemoryType = hipMemoryTypeDevice, copy.srcDevice = device, copy.srcPitch = 8;
  copy.dstMemoryType = hipMemoryTypeHost, copy.dstHost = out, copy.WidthInBytes = 4, copy.Height = copy.Depth = 1;
  Graph graph;
  hipGraphNode_t filled = graph.add(hipDrvGraphAddMemsetNode, {}, &fill, context);
  hipGraphNode_t copied = graph.add(hipDrvGraphAddMemcpyNode, {filled}, &copy, context);
  EXPECT(graph.run(out) == 3 && out[1] == 0);
  fill.value = 4, copy.Height = 2;
  OK(hipDrvGraphExecMemsetNodeSetParams(graph.executable, filled, &fill, context));
  OK(hipDrvGraphExecMemcpyNodeSetParams(graph.executable, copied, &copy, context));
  OK(hipDrvGraphMemcpyNodeSetParams(copied, &copy));
  OK(hipDrvGraphMemcpyNodeGetParams(copied, &found));
  EXPECT(graph.run(out) == 4 && out[1] == 4 && found.Height == 2 && found.dstHost == out && found.srcDevice == device);
}

CASE(event_nodes_join_a_graph_to_other_streams) {
  int* log = pinned<int>();
  hipEvent_t spare = new_event(), before = new_event(), after = new_event(), found[2];
  hipStream_t producer = new_stream(hipStreamNonBlocking), runner = new_stream(hipStreamNonBlocking);
  Graph graph;
  hipGraphNode_t wait = graph.add(hipGraphAddEventWaitNode, {}, before);
  hipGraphNode_t record = graph.add(hipGraphAddEventRecordNode, {graph.append({wait}, log, 2)}, after);
  OK(hipGraphEventWaitNodeSetEvent(wait, spare));
  OK(hipGraphEventRecordNodeSetEvent(record, spare));
  OK(hipGraphEventWaitNodeGetEvent(wait, &found[0]));
  OK(hipGraphEventRecordNodeGetEvent(record, &found[1]));
  EXPECT(graph.run(log) == 2 && found[0] == spare && found[1] == spare);
  OK(hipGraphExecEventWaitNodeSetEvent(graph.executable, wait, before));
  OK(hipGraphExecEventRecordNodeSetEvent(graph.executable, record, after));
  Gate gate;
  gate.hold(producer);
  append<<<1, 1, 0, producer>>>(log, 1);
  OK(hipEventRecord(before, producer));
  OK(hipGraphLaunch(graph.executable, runner));
  FAILS(hipEventQuery(after), hipErrorNotReady);
  gate.open();
  OK(hipEventSynchronize(after));
  EXPECT(*log == 212);
}

CASE(children_and_clones_are_copies_and_updates_need_the_same_shape) {
  int* log = pinned<int>();
  Append seven{log, 7};
  Graph inner, outer, other;
  hipGraphNode_t inner_last = inner.append({inner.append({}, log, 2)}, log, 3);
  hipGraphNode_t first = outer.append({}, log, 1), child = outer.add(hipGraphAddChildGraphNode, {first}, inner.handle);
  outer.append({child}, log, 4);
  OK(hipGraphKernelNodeSetParams(inner_last, &seven.parameters));
  EXPECT(outer.run(log) == 1234);
  OK(hipGraphExecChildGraphNodeSetParams(outer.executable, child, inner));
  EXPECT(outer.run(log) == 1274);
  FAILS(hipGraphExecChildGraphNodeSetParams(outer.executable, child, other), hipErrorInvalidValue);

  hipGraph_t clone, embedded;
  hipGraphNode_t cloned, culprit;
  hipGraphExecUpdateResult why;
  OK(hipGraphClone(&clone, outer));
  OK(hipGraphNodeFindInClone(&cloned, first, clone));
  OK(hipGraphKernelNodeSetParams(cloned, &seven.parameters));
  OK(hipGraphExecUpdate(outer.executable, clone, &culprit, &why));
  OK(hipGraphDestroy(clone));
  EXPECT(outer.run(log) == 7234 && why == hipGraphExecUpdateSuccess);
  OK(hipGraphChildGraphNodeGetGraph(child, &embedded));
  EXPECT(list(hipGraphGetNodes, embedded).size() == 2);
  FAILS(hipGraphDestroy(embedded), hipErrorIllegalState);
  FAILS(hipGraphExecUpdate(outer.executable, inner, &culprit, &why), hipErrorGraphExecUpdateFailure);
  EXPECT(why == hipGraphExecUpdateErrorTopologyChanged);
  hipGraphNode_t empty = other.add(hipGraphAddEmptyNode, {other.append({}, log, 2)});
  inner.instantiate();
  FAILS(hipGraphExecUpdate(inner.executable, other, &culprit, &why), hipErrorGraphExecUpdateFailure);
  EXPECT(why == hipGraphExecUpdateErrorNodeTypeChanged && culprit == empty && inner.run(log) == 27);
}

CASE(a_capture_forks_and_joins_through_events) {
  int *logs = pinned<int>(2), *scratch;
  hipStream_t origin = new_stream(), side = new_stream();
  hipEvent_t event = new_event();
  hipStreamCaptureStatus status;
  unsigned long long ids[2];
  OK(hipStreamBeginCapture(origin, hipStreamCaptureModeGlobal));
  append<<<1, 1, 0, origin>>>(logs, 1);
  OK(hipEventRecord(event, origin));
  OK(hipStreamWaitEvent(side, event));
  OK(hipLaunchHostFunc(origin, append_eight, logs + 1));
  OK(hipMallocAsync(&scratch, 4, side));
  OK(hipMemsetAsync(scratch, 0, 4, side));
  append<<<1, 1, 0, side>>>(scratch, 5);
  OK(hipMemcpyAsync(logs, scratch, 4, hipMemcpyDeviceToHost, side));
  OK(hipFreeAsync(scratch, side));
  OK(hipEventRecord(event, side));
  OK(hipStreamWaitEvent(origin, event));
  append<<<1, 1, 0, origin>>>(logs, 2);
  OK(hipStreamGetCaptureInfo(origin, &status, &ids[0]));
  OK(hipStreamGetCaptureInfo(side, &status, &ids[1]));
  EXPECT(status == hipStreamCaptureStatusActive && ids[0] == ids[1]);
  Graph graph(origin);
  OK(hipStreamIsCapturing(side, &status));
  OK(hipDeviceSynchronize());
  EXPECT(status == hipStreamCaptureStatusNone && logs[0] == 0);
  Nodes nodes = list(hipGraphGetNodes, graph);
  EXPECT(nodes.size() == 8 && list(hipGraphNodeGetDependencies, nodes.back()).size() == 2);
  EXPECT(graph.run(logs) == 52 && graph.run(logs) == 52 && logs[1] == 88);
}

CASE(a_captured_record_can_be_left_to_each_launch) {
  int* log = pinned<int>();
  hipStream_t stream = new_stream();
  hipEvent_t event = new_event();
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  append<<<1, 1, 0, stream>>>(log, 1);
  OK(hipEventRecordWithFlags(event, stream, hipEventRecordExternal));
  Graph graph(stream);
  graph.instantiate();
  Gate gate;
  gate.hold(stream);
  OK(hipGraphLaunch(graph.executable, stream));
  FAILS(hipEventQuery(event), hipErrorNotReady);
  gate.open();
  OK(hipEventSynchronize(event));
  EXPECT(*log == 1);
}

CASE(nodes_can_be_added_in_the_middle_of_a_capture) {
  int* log = pinned<int>();
  hipStream_t stream = new_stream();
  hipStreamCaptureStatus status;
  hipGraph_t found;
  const hipGraphNode_t* last;
  size_t count;
  Graph graph;
  hipGraphNode_t node = graph.append({}, log, 1);
  OK(hipStreamBeginCaptureToGraph(stream, graph, &node, nullptr, 1, hipStreamCaptureModeRelaxed));
  append<<<1, 1, 0, stream>>>(log, 2);
  OK(hipStreamGetCaptureInfo_v2(stream, &status, nullptr, &found, &last, &count));
  node = graph.append(Nodes(last, last + count), log, 3);
  OK(hipStreamUpdateCaptureDependencies(stream, &node, 1, hipStreamSetCaptureDependencies));
  append<<<1, 1, 0, stream>>>(log, 4);
  OK(hipStreamEndCapture(stream, &found));
  EXPECT(found == graph && graph.run(log) == 1234);
}

CASE(a_capturing_stream_may_wait_for_a_pending_record_from_outside) {
  hipStream_t stream = new_stream(hipStreamNonBlocking), outside = new_stream(hipStreamNonBlocking);
  hipEvent_t event = new_event();
  int* log = pinned<int>();
  append<<<1, 1, 0, stream>>>(log, 0);
  OK(hipStreamSynchronize(stream));
  Gate gate;
  gate.hold(outside);
  append<<<1, 1, 0, outside>>>(log, 1);
  OK(hipEventRecord(event, outside));
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  OK(hipStreamWaitEvent(stream, event));
  append<<<1, 1, 0, stream>>>(log, 2);
  Graph graph(stream);
  EXPECT(list(hipGraphGetNodes, graph).size() == 1);
  graph.instantiate();
  OK(hipGraphLaunch(graph.executable, stream));
  FAILS(hipStreamQuery(stream), hipErrorNotReady);
  gate.open();
  OK(hipStreamSynchronize(stream));
  EXPECT(*log == 12);
}

CASE(illegal_calls_spoil_a_capture) {
  hipStream_t stream = new_stream(), side = new_stream();
  hipEvent_t event = new_event();
  int *log = pinned<int>(), *memory;
  hipGraph_t graph;
  auto spoils = [&](hipError_t error, auto call, hipError_t at_end = hipErrorStreamCaptureInvalidated) {
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    OK(hipEventRecord(event, stream));
    FAILS(call(), error);
    FAILS(hipStreamEndCapture(stream, &graph), at_end);
    EXPECT(!graph);
    OK(hipStreamSynchronize(stream));
  };
  spoils(hipErrorStreamCaptureUnsupported, [&] { return hipStreamSynchronize(stream); });
  spoils(hipErrorStreamCaptureUnsupported, [&] { return hipStreamSynchronize(side); });
  spoils(hipErrorStreamCaptureUnsupported, [&] { return hipDeviceSynchronize(); });
  spoils(hipErrorStreamCaptureUnsupported, [&] { return hipMalloc(&memory, 4); });
  spoils(hipErrorStreamCaptureImplicit, [&] { return hipMemsetAsync(log, 0, 4, nullptr); });
  spoils(hipErrorCapturedEvent, [&] { return hipEventQuery(event); });
  spoils(hipErrorStreamCaptureUnmatched,
         [&] { return hipStreamWaitEvent(side, event), hipStreamEndCapture(side, &graph); });
  spoils(
      hipSuccess, [&] { return hipStreamWaitEvent(side, event), hipMemsetAsync(log, 0, 4, side); },
      hipErrorStreamCaptureUnjoined);
  FAILS(hipStreamBeginCapture(nullptr, hipStreamCaptureModeGlobal), hipErrorStreamCaptureUnsupported);
  FAILS(hipStreamEndCapture(stream, &graph), hipErrorIllegalState);

  // Other threads may allocate beside a thread-local capture, and a relaxed thread beside any.
  hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeThreadLocal));
  FAILS(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal), hipErrorIllegalState);
  std::thread([&] {
    OK(hipMalloc(&memory, 4));
    FAILS(hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureWrongThread);
  }).join();
  OK(hipThreadExchangeStreamCaptureMode(&mode));
  OK(hipMalloc(&memory, 4));
  OK(hipThreadExchangeStreamCaptureMode(&mode));
  Graph sound(stream);

  // No mode lets a wait for the device cover a capturing stream.
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
  OK(hipStreamSynchronize(side));
  FAILS(hipDeviceSynchronize(), hipErrorStreamCaptureUnsupported);
  FAILS(hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureInvalidated);
}

CASE(allocation_nodes_must_be_freed_between_launches) {
  auto bytes = [](hipGraphMemAttributeType attribute) {
    size_t value;
    OK(hipDeviceGetGraphMemAttribute(0, attribute, &value));
    return value;
  };
  const hipMemAccessDesc access{{hipMemLocationTypeDevice, 0}, hipMemAccessFlagsProtReadWrite};
  hipMemAllocNodeParams allocation{{hipMemAllocationTypePinned, {}, access.location}, &access, 1, 4096}, found;
  {
    Graph allocating, freeing, driver_freeing;
    hipGraphNode_t node = allocating.add(hipGraphAddMemAllocNode, {}, &allocation);
    hipMemsetParams fill{allocation.dptr, 4, 1, 0, 7, 1};
    allocating.add(hipGraphAddMemsetNode, {node}, &fill);
    void* freed;
    OK(hipGraphMemAllocNodeGetParams(node, &found));
    EXPECT(found.accessDescCount == 1 && found.accessDescs->flags == access.flags);
    OK(hipGraphMemFreeNodeGetParams(freeing.add(hipGraphAddMemFreeNode, {}, found.dptr), &freed));
    driver_freeing.add(hipDrvGraphAddMemFreeNode, {}, freed);
    for (Graph* releasing : {&freeing, &driver_freeing}) {
      allocating.run();
      EXPECT(download((int*)freed, 1)[0] == 7 && bytes(hipGraphMemAttrUsedMemCurrent) == 4096);
      FAILS(hipGraphLaunch(allocating.executable, nullptr), hipErrorInvalidValue);
      releasing->run();
    }
    hipGraphExec_t automatic;
    hipGraphInstantiateParams parameters{nullptr,
                                         hipGraphInstantiateFlagAutoFreeOnLaunch | hipGraphInstantiateFlagUpload};
    FAILS(hipGraphInstantiateWithParams(&automatic, allocating, &parameters), hipErrorNotSupported);
    OK(hipGraphExecDestroy(std::exchange(allocating.executable, nullptr)));
    OK(hipGraphInstantiateWithParams(&automatic, allocating, &parameters));
    unsigned long long flags;
    OK(hipGraphExecGetFlags(automatic, &flags));
    EXPECT(flags == hipGraphInstantiateFlagAutoFreeOnLaunch);
    for (int launch = 0; launch < 2; launch++) OK(hipGraphLaunch(automatic, nullptr));
    OK(hipGraphExecDestroy(automatic));
    hipGraph_t clone;
    FAILS(hipGraphClone(&clone, allocating), hipErrorNotSupported);
  }
  EXPECT(download((int*)allocation.dptr, 1)[0] == 7);
  OK(hipFree(allocation.dptr));
  OK(hipzeDrainHostWork());
  OK(hipDeviceGraphMemTrim(0));
  size_t zero = 0;
  EXPECT(bytes(hipGraphMemAttrReservedMemCurrent) == 0 && bytes(hipGraphMemAttrUsedMemHigh) == 4096);
  OK(hipDeviceSetGraphMemAttribute(0, hipGraphMemAttrUsedMemHigh, &zero));
  EXPECT(bytes(hipGraphMemAttrUsedMemHigh) == 0);
}

CASE(a_user_object_lives_until_the_last_launch_has_ended) {
  static std::atomic<int> destroyed;
  hipUserObject_t object;
  hipStream_t stream = new_stream();
  OK(hipUserObjectCreate(&object, nullptr, [](void*) { destroyed++; }, 1, hipUserObjectNoDestructorSync));
  OK(hipUserObjectRetain(object, 2));
  Gate gate;
  {
    Graph graph;
    OK(hipGraphRetainUserObject(graph, object, 2, hipGraphUserObjectMove));
    OK(hipGraphReleaseUserObject(graph, object));
    OK(hipUserObjectRelease(object));
    // The program has no reference left, so it cannot take away the graph's. It can still name the object.
    OK(hipUserObjectRelease(object, 2));
    Graph second;
    OK(hipGraphRetainUserObject(second, object, 1, 0));
    OK(hipGraphReleaseUserObject(graph, object));
    EXPECT(destroyed == 0);
    OK(hipGraphRetainUserObject(graph, object, 1, 0));
    graph.instantiate();
    gate.hold(stream);
    OK(hipGraphLaunch(graph.executable, stream));
  }
  EXPECT(destroyed == 0);
  gate.open();
  OK(hipzeDrainHostWork());
  OK(hipUserObjectRelease(object));
  EXPECT(destroyed == 1);
}

__global__ void mix(unsigned* state, unsigned value) { *state = *state * 31 + value; }

CHILD(replayed_chain) {
  unsigned *state = device_zeros<unsigned>(1), expected = 0;
  hipStream_t stream = new_stream();
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  for (unsigned link = 0; link < 100; link++) mix<<<1, 1, 0, stream>>>(state, link);
  hipGraphExec_t executable;
  OK(hipGraphInstantiateWithFlags(&executable, Graph(stream), 0));
  auto launch = [&] {
    OK(hipGraphLaunch(executable, stream));
    mix<<<1, 1, 0, stream>>>(state, 7);
    for (unsigned link = 0; link <= 100; link++) expected = expected * 31 + (link < 100 ? link : 7);
  };
  for (int round = 0; round < 10; round++) {
    launch();
    EXPECT(download(state, 1)[0] == expected);
  }
  // A driver that can replay a list has been given the kernels twice: for the first launch, and to record them. An old
  // loader hides that ability.
  void* replay;
  const bool can_replay = hipzeGetNativeFunction(&replay, 0, "zeCommandListImmediateAppendCommandListsExp") == hipSuccess;
  const long launches = driver_counter("zeCommandListAppendLaunchKernel");
  EXPECT(launches < 0 || launches == (can_replay ? 210 : 1010));

  // Launches on one stream need no marker between them, unless the driver stands for one that does.
  const bool is_plain = !getenv("HIPZE_DRIVER_LIKE") && !getenv("HIPZE_DRIVER_STRICT") && !getenv("HIPZE_DRIVER_FIFO");
  if (launches >= 0 && can_replay && is_plain) {
    const long markers = driver_counter("zeCommandListAppendSignalEvent");
    for (int round = 0; round < 100; round++) {
      OK(hipGraphLaunch(executable, stream));
      for (unsigned link = 0; link < 100; link++) expected = expected * 31 + link;
    }
    EXPECT(driver_counter("zeCommandListAppendSignalEvent") == markers);
    EXPECT(download(state, 1)[0] == expected);
  }

  // More launches are in flight than there are recordings, and they outlive their executable.
  Gate gate;
  gate.hold(stream);
  for (int round = 0; round < 12; round++) launch();
  OK(hipGraphExecDestroy(executable));
  gate.open();
  EXPECT(download(state, 1)[0] == expected);
}

CASE(a_chain_of_kernels_is_replayed_with_one_call) { child("replayed_chain", "HIPZE_DRIVER_COUNT=1"); }
