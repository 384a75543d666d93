// Which calls hold up the host. That depends on the soname, as on AMD.
#include <dlfcn.h>

#include <functional>

#include "graph.h"

__device__ char variable[64];

// Whether the call returns only after a gate on the legacy stream has been opened.
static bool blocks(bool is_expected, const std::function<hipError_t()>& call) {
  Gate gate;
  gate.hold(nullptr);
  std::atomic<bool> has_returned{false}, was_open{false};
  std::thread caller([&] {
    OK(call());
    was_open = gate.is_open.load();
    has_returned = true;
  });
  // A call that wrongly returns early gets a moment to show it. A right one passes however the threads are timed.
  if (is_expected) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  else await([&] { return has_returned.load(); });
  gate.open();
  caller.join();
  OK(hipDeviceSynchronize());
  return was_open;
}

CASE(calls_block_as_on_amd) {
  char *a = device_zeros<char>(4096), *b = device_zeros<char>(4096), *host = pinned<char>(4096), pageable[64] = {};
  // Asking for an older version's function does not make the program one of that version.
  void* function;
  OK(hipGetProcAddress("hipMemcpy", &function, 502, 0, nullptr));
  char* doomed = device_zeros<char>(16);
  OK(hipMemcpyAsync(a, pageable, 64, hipMemcpyDefault));
  EXPECT(blocks(true, [&] { return hipMemcpy(a, pageable, 64, hipMemcpyHostToDevice); }));
  EXPECT(blocks(true, [&] { return hipMemcpy(a, host, 64, hipMemcpyHostToDevice); }));
  EXPECT(blocks(true, [&] { return hipMemcpy(host, a, 64, hipMemcpyDeviceToHost); }));
  EXPECT(blocks(true, [&] { return hipMemcpyAsync(pageable, a, 64, hipMemcpyDeviceToHost); }));
  EXPECT(blocks(true, [&] { return hipMemcpyAsync(pageable, pageable + 32, 32, hipMemcpyHostToHost); }));
  EXPECT(blocks(true, [&] { return hipMemset(host, 0, 64); }));
  EXPECT(blocks(true, [&] { return hipMemset(a + 1, 0, 64); }));
  EXPECT(blocks(true, [&] { return hipFree(doomed); }));
  EXPECT(!blocks(false, [&] { return hipMemcpy(a, b, 64, hipMemcpyDeviceToDevice); }));
  EXPECT(!blocks(false, [&] { return hipMemset(a, 0, 64); }));
  EXPECT(!blocks(false, [&] { return hipMemcpyAsync(a, pageable, 64, hipMemcpyHostToDevice); }));
  EXPECT(!blocks(false, [&] { return hipMemcpyAsync(host, a, 64, hipMemcpyDeviceToHost); }));
  EXPECT(!blocks(false, [&] { return hipMemcpyAsync(host, host + 64, 64, hipMemcpyDefault); }));
  EXPECT(blocks(true, [&] { return hipMemcpy2DAsync(host, 64, host + 128, 64, 32, 2, hipMemcpyHostToHost); }));
  EXPECT(blocks(true, [&] { return hipMemcpyAsync(host, pageable, 64, hipMemcpyDefault); }));
  EXPECT(!blocks(false, [&] { return hipMemcpy2D(a, 64, b, 64, 32, 2, hipMemcpyDeviceToDevice); }));
  EXPECT(blocks(true, [&] { return hipMemcpy2D(a, 64, b, 64, 32, 2, hipMemcpyDefault); }));

  hipArray_t array;
  char* fine;
  const hipChannelFormatDesc format = hipCreateChannelDesc<char>();
  OK(hipMallocArray(&array, &format, 32, 2));
  OK(hipExtMallocWithFlags((void**)&fine, 64, hipDeviceMallocFinegrained));
  EXPECT(blocks(true, [&] { return hipMemcpy2DToArray(array, 0, 0, a, 32, 32, 2, hipMemcpyDeviceToDevice); }));
  EXPECT(blocks(true, [&] { return hipMemset(fine, 0, 64); }));
  int is_on = 1;
  OK(hipPointerSetAttribute(&is_on, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, a));
  EXPECT(blocks(true, [&] { return hipMemcpy(a, b, 64, hipMemcpyDeviceToDevice); }));
}

CASE(an_asynchronous_copy_has_read_pageable_memory_when_it_returns) {
  hipStream_t stream = new_stream();
  for (size_t count : {1, 5000, 200000}) {
    int* device = device_zeros<int>(count * 8);
    std::vector<int> source(count);
    Gate gate;
    gate.hold(stream);
    for (int part = 0; part < 8; part++) {
      std::fill(source.begin(), source.end(), part);
      OK(hipMemcpyAsync(device + part * count, source.data(), count * sizeof(int), hipMemcpyHostToDevice, stream));
    }
    gate.open();
    std::vector<int> result = download(device, count * 8);
    for (size_t i = 0; i < result.size(); i++) EXPECT(result[i] == int(i / count));
  }
}

CHILD(with_hip_5) {
  EXPECT(dlopen("libamdhip64.so.5", RTLD_NOW));
  char *a = device_zeros<char>(4096), *b = device_zeros<char>(4096), *host = pinned<char>(4096), pageable[64] = {};
  hipStream_t stream = new_stream();
  OK(hipMemcpyToSymbol(variable, pageable, 64));
  const std::function<hipError_t()> waiting[] = {
      [&] { return hipMemcpy(a, b, 64, hipMemcpyDeviceToDevice); },
      [&] { return hipMemcpyDtoD(a, b, 64); },
      [&] { return hipMemcpy2D(a, 64, b, 64, 32, 2, hipMemcpyDeviceToDevice); },
      [&] { return hipMemcpyToSymbol(variable, a, 64, 0, hipMemcpyDeviceToDevice); },
      [&] { return hipMemset(a, 0, 64); },
      [&] { return hipMemsetD32(a, 0, 16); },
      [&] { return hipMemset2D(a, 64, 0, 32, 2); },
      [&] { return hipMemset3D({a, 64, 32, 2}, 0, {32, 2, 2}); },
      [&] { return hipMemcpyAsync(a, pageable, 64, hipMemcpyHostToDevice); },
      [&] { return (void)hipMemsetAsync(a, 0, 64, stream), hipStreamDestroy(stream); },
  };
  for (const auto& call : waiting) EXPECT(blocks(true, call));
  EXPECT(!blocks(false, [&] { return hipMemcpyAsync(a, b, 64, hipMemcpyDeviceToDevice); }));
  EXPECT(!blocks(false, [&] { return hipMemcpyAsync(host, host + 64, 64, hipMemcpyDefault); }));
  EXPECT(!blocks(false, [&] { return hipMemsetAsync(a, 0, 64); }));
}

CHILD(with_hip_7) {
  EXPECT(dlopen("libamdhip64.so.7", RTLD_NOW));
  char *a = device_zeros<char>(4096), *b = device_zeros<char>(4096), *host = pinned<char>(4096), *managed;
  OK(hipMallocManaged(&managed, 64));
  EXPECT(blocks(true, [&] { return hipMemcpyAsync(host, host + 64, 64, hipMemcpyDefault); }));
  EXPECT(blocks(true, [&] { return hipMemcpyAsync(managed, host, 64, hipMemcpyDefault); }));
  EXPECT(!blocks(false, [&] { return hipMemcpyAsync(host, a, 64, hipMemcpyDefault); }));
  EXPECT(!blocks(false, [&] { return hipMemcpy(a, b, 64, hipMemcpyDeviceToDevice); }));
}

CASE(each_soname_blocks_as_its_release_does) {
  child("with_hip_5");
  child("with_hip_7");
}

CASE(a_graph_has_made_its_pageable_copies_when_its_launch_returns) {
  int *device = device_zeros<int>(2), *host = pinned<int>(), pageable[2] = {};
  const auto launch_blocks = [](bool is_expected, void* to, void* from, bool is_child = false) {
    Graph graph, outer;
    graph.add(hipGraphAddMemcpyNode1D, {}, to, from, 4, hipMemcpyDefault);
    outer.add(hipGraphAddChildGraphNode, {}, graph.handle);
    Graph& launched = is_child ? outer : graph;
    launched.instantiate();
    return blocks(is_expected, [&] { return hipGraphLaunch(launched.executable, nullptr); });
  };
  EXPECT(launch_blocks(true, device, pageable) && launch_blocks(true, pageable, device));
  EXPECT(launch_blocks(true, pageable, pageable + 1) && launch_blocks(true, host, pageable, true));
  EXPECT(!launch_blocks(false, host, device));

  // The copies are on two branches, and neither waits for the node after them.
  int in[2], out[2];
  std::atomic<bool> may_end;
  Graph graph;
  Nodes ends;
  for (int branch : {0, 1}) {
    const auto up = graph.add(hipGraphAddMemcpyNode1D, {}, device + branch, in + branch, 4, hipMemcpyDefault);
    const auto run = graph.append({up}, device + branch, 7);
    ends.push_back(graph.add(hipGraphAddMemcpyNode1D, {run}, out + branch, device + branch, 4, hipMemcpyDefault));
  }
  hipHostNodeParams hold{[](void* flag) { await([=] { return static_cast<std::atomic<bool>*>(flag)->load(); }); }, &may_end};
  graph.add(hipGraphAddHostNode, ends, &hold);
  graph.instantiate();
  for (int round = 0; round < 20; round++) {
    may_end = false, in[0] = round, in[1] = round + 50;
    OK(hipGraphLaunch(graph.executable, nullptr));
    EXPECT(out[0] == round * 10 + 7 && out[1] == round * 10 + 507);
    may_end = true;
    OK(hipDeviceSynchronize());
  }
}
