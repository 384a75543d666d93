// Building and running small graphs, whose kernels append digits to a number.
#pragma once
#include "cases.h"

__global__ void append(int* log, int digit) { *log = *log * 10 + digit; }

using Nodes = std::vector<hipGraphNode_t>;

struct Append {
  int* log;
  int digit;
  void* arguments[2] = {&log, &digit};
  hipKernelNodeParams parameters{1, nullptr, (void*)append, 1, arguments, 0};
};

struct Graph {
  hipGraph_t handle = nullptr;
  hipGraphExec_t executable = nullptr;
  Graph() { OK(hipGraphCreate(&handle, 0)); }
  explicit Graph(hipStream_t captured) { OK(hipStreamEndCapture(captured, &handle)); }
  ~Graph() {
    if (executable) OK(hipGraphExecDestroy(executable));
    OK(hipGraphDestroy(handle));
  }
  operator hipGraph_t() const { return handle; }

  // Calls one of the functions that add a node.
  template <class Add, class... Rest> hipGraphNode_t add(Add function, const Nodes& after, Rest... rest) {
    hipGraphNode_t node;
    OK(function(&node, handle, after.data(), after.size(), rest...));
    return node;
  }
  hipGraphNode_t append(const Nodes& after, int* log, int digit) {
    Append call{log, digit};
    return add(hipGraphAddKernelNode, after, &call.parameters);
  }
  void instantiate() {
    if (executable) OK(hipGraphExecDestroy(executable));
    OK(hipGraphInstantiate(&executable, handle, nullptr, nullptr, 0));
  }
  void run() {
    if (!executable) instantiate();
    OK(hipGraphLaunch(executable, nullptr));
    OK(hipStreamSynchronize(nullptr));
  }
  // Runs it from a log of 0.
  int run(int* log) { return *log = 0, run(), *log; }
};

template <class Query, class Subject> Nodes list(Query query, const Subject& subject) {
  size_t count;
  OK(query(subject, nullptr, &count));
  Nodes nodes(count);
  if (count) OK(query(subject, nodes.data(), &count));
  return nodes;
}

inline hipGraphNodeType type_of(hipGraphNode_t node) {
  hipGraphNodeType type;
  OK(hipGraphNodeGetType(node, &type));
  return type;
}
