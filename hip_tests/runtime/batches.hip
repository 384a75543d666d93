// Calls that take many operations, and fills of rows of elements.
#include "graph.h"

using Ints = std::vector<int>;

CASE(rows_of_elements_are_filled) {
  unsigned* cells = device_zeros<unsigned>(24);
  hipStream_t stream = new_stream();
  OK(hipMemsetD2D8(cells, 48, 0x11, 3, 2));
  OK(hipMemsetD2D16(cells + 1, 48, 0x2233, 3, 2));
  OK(hipMemsetD2D32(cells + 3, 48, 0x44556677, 2, 2));
  OK(hipMemsetD2D8Async(cells + 6, 48, 0x11, 3, 2, stream));
  OK(hipMemsetD2D16Async(cells + 7, 48, 0x2233, 3, 2, stream));
  OK(hipMemsetD2D32Async(cells + 9, 48, 0x44556677, 2, 2, stream));
  const unsigned period[] = {0x111111, 0x22332233, 0x2233, 0x44556677, 0x44556677, 0};
  const auto found = download(cells, 24);
  for (int i = 0; i < 24; i++) EXPECT(found[i] == period[i % 6]);
  FAILS(hipMemsetD2D32(cells, 48, 0, 13, 2), hipErrorInvalidValue);
  FAILS(hipMemsetD2D32(cells, 46, 0, 1, 2), hipErrorInvalidValue);
}

CASE(a_batch_reads_its_sources_when_it_says) {
  int *cells = device_zeros<int>(3), *shown = pinned<int>(), late = 0, early = 2;
  hipStream_t stream = new_stream();
  void *to[] = {cells, cells + 1, cells + 2}, *from[] = {&late, &early, shown};
  size_t sizes[] = {4, 4, 4}, firsts[] = {0, 1}, failed;
  hipMemcpyAttributes attributes[] = {{hipMemcpySrcAccessOrderStream}, {hipMemcpySrcAccessOrderDuringApiCall}};
  *shown = 3;
  OK(hipLaunchHostFunc(stream, [](void* late) { usleep(10000), *(int*)late = 1; }, &late));
  OK(hipMemcpyBatchAsync(to, from, sizes, 3, attributes, firsts, 2, &failed, stream));
  early = *shown = -1;
  EXPECT((download(cells, 3) == Ints{1, 2, 3}) && failed == SIZE_MAX);

  sizes[2] = 8;
  FAILS(hipMemcpyBatchAsync(to, from, sizes, 3, nullptr, nullptr, 0, &failed, stream), hipErrorInvalidValue);
  EXPECT((download(cells, 3) == Ints{1, 2, 3}) && failed == 2);
  firsts[0] = 1;
  FAILS(hipMemcpyBatchAsync(to, from, sizes, 2, attributes, firsts, 2, &failed, stream), hipErrorInvalidValue);
}

CASE(a_batch_of_volumes_counts_in_an_arrays_elements) {
  const hipChannelFormatDesc format = hipCreateChannelDesc<int>();
  hipArray_t array;
  OK(hipMalloc3DArray(&array, &format, {4, 4, 2}, 0));
  int in[] = {1, 2, -1, 3, 4, -1}, out[4] = {};
  hipMemcpy3DOperand gapped{hipMemcpyOperandTypePointer}, dense = gapped, inside{hipMemcpyOperandTypeArray};
  gapped.op.ptr = {in, 3}, dense.op.ptr = {out}, inside.op.array = {array, {1, 2, 1}};
  hipMemcpy3DBatchOp copies[] = {{gapped, inside, {2, 2, 1}, hipMemcpySrcAccessOrderAny},
                                 {inside, dense, {2, 2, 1}, hipMemcpySrcAccessOrderStream}};
  size_t failed;
  OK(hipMemcpy3DBatchAsync(2, copies, &failed, 0, nullptr));
  OK(hipStreamSynchronize(nullptr));
  EXPECT((Ints(out, out + 4) == Ints{1, 2, 3, 4}));
  copies[1].extent.height = 3;
  FAILS(hipMemcpy3DBatchAsync(2, copies, &failed, 0, nullptr), hipErrorInvalidValue);
  EXPECT(failed == 1);
}

CASE(ranges_are_prefetched_advised_and_discarded) {
  SKIP_UNLESS(attribute(hipDeviceAttributeManagedMemory), "the device has no managed memory");
  char* pages;
  OK(hipMallocManaged(&pages, 1 << 20));
  void* starts[] = {pages, pages + (1 << 19)};
  size_t sizes[] = {4096, 4096}, firsts[] = {0, 1};
  hipMemLocation places[] = {{hipMemLocationTypeHost}, {hipMemLocationTypeDevice, 0}};
  auto both = [&](hipMemRangeAttribute which) {
    Ints found(2);
    for (int i : {0, 1}) OK(hipMemRangeGetAttribute(&found[i], 4, which, starts[i], sizes[i]));
    return found;
  };
  OK(hipMemAdvise_v2(starts[0], 4096, hipMemAdviseSetPreferredLocation, places[0]));
  OK(hipMemPrefetchAsync_v2(starts[1], 4096, places[1], 0, nullptr));
  EXPECT((both(hipMemRangeAttributePreferredLocation) == Ints{hipCpuDeviceId, hipInvalidDeviceId}));
  EXPECT((both(hipMemRangeAttributeLastPrefetchLocation) == Ints{hipInvalidDeviceId, 0}));
  for (auto prefetch : {hipMemPrefetchBatchAsync, hipMemDiscardAndPrefetchBatchAsync, hipDrvMemDiscardAndPrefetchBatchAsync}) {
    std::swap(starts[0], starts[1]);
    OK(prefetch(starts, sizes, 2, places, firsts, 2, 0, nullptr));
    EXPECT((both(hipMemRangeAttributeLastPrefetchLocation) == Ints{hipCpuDeviceId, 0}));
  }
  // What lies outside the ranges stays.
  OK(hipMemset(pages + 4096, 5, 1));
  for (auto discard : {hipMemDiscardBatchAsync, hipDrvMemDiscardBatchAsync}) OK(discard(starts, sizes, 2, 0, nullptr));
  OK(hipDeviceSynchronize());
  EXPECT(pages[4096] == 5);
  starts[1] = device_zeros<char>(4096);
  FAILS(hipMemDiscardBatchAsync(starts, sizes, 2, 0, nullptr), hipErrorInvalidValue);
}

// Writes 1, waits for `wanted`, and writes 2.
struct Handshake {
  uint64_t* cells;
  hipStreamBatchMemOpParams operations[3] = {};
  hipBatchMemOpNodeParams parameters{nullptr, 3, operations, 0};
  Handshake(uint64_t* cells, uint32_t wanted) : cells(cells) {
    operations[0].writeValue = {hipStreamMemOpWriteValue32, cells, {1}};
    operations[1].waitValue = {hipStreamMemOpWaitValue32, cells + 1, {wanted}, hipStreamWaitValueEq};
    operations[2].writeValue = {hipStreamMemOpWriteValue64, cells, {}};
    operations[2].writeValue.value64 = 2ull << 32;
  }
  void answer(hipStream_t stream) {
    volatile uint64_t* seen = cells;
    await([&] { return seen[0] == 1; });
    FAILS(hipStreamQuery(stream), hipErrorNotReady);
    seen[1] = operations[1].waitValue.value;
    OK(hipStreamSynchronize(stream));
    EXPECT(seen[0] == 2ull << 32);
    seen[0] = seen[1] = 0;
  }
};

CASE(values_are_written_and_awaited_in_streams_and_in_graphs) {
  uint64_t* cells = pinned<uint64_t>(2);
  hipStream_t stream = new_stream();
  Handshake first(cells, 7), second(cells, 8), third(cells, 9);
  OK(hipStreamBatchMemOp(stream, 3, first.operations, 0));
  first.answer(stream);

  Graph graph;
  hipBatchMemOpNodeParams found;
  hipGraphNode_t node = graph.add(hipGraphAddBatchMemOpNode, {}, &first.parameters);
  OK(hipGraphBatchMemOpNodeSetParams(node, &second.parameters));
  OK(hipGraphBatchMemOpNodeGetParams(node, &found));
  EXPECT(type_of(node) == hipGraphNodeTypeBatchMemOp && found.count == 3 && found.paramArray[1].waitValue.value == 8);
  graph.instantiate();
  OK(hipGraphLaunch(graph.executable, stream));
  second.answer(stream);
  OK(hipGraphExecBatchMemOpNodeSetParams(graph.executable, node, &third.parameters));
  OK(hipGraphLaunch(graph.executable, stream));
  third.answer(stream);

  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  OK(hipStreamBatchMemOp(stream, 1, first.operations, 0));
  OK(hipStreamWaitValue32(stream, cells + 1, 7, hipStreamWaitValueEq));
  OK(hipStreamWriteValue64(stream, cells, 2ull << 32, 0));
  Graph captured(stream);
  captured.instantiate();
  OK(hipGraphLaunch(captured.executable, stream));
  first.answer(stream);

  // Nothing of a batch with a fault is done.
  first.operations[2].writeValue.address = nullptr;
  FAILS(hipStreamBatchMemOp(stream, 3, first.operations, 0), hipErrorInvalidValue);
  OK(hipStreamSynchronize(stream));
  EXPECT(cells[0] == 0);
}
