// Managed memory needs no copies, so a kernel can follow the pointers of lists that the host has built.
#include "common.h"

constexpr int lists = 256, nodes = 10000;

struct Node {
  const Node* next;
  int value;
};

struct Table {
  Node pool[nodes];
  const Node* heads[lists];
  int sums[lists];
};

__global__ void sum_lists(Table* table) {
  int sum = 0;
  for (const Node* node = table->heads[threadIdx.x]; node; node = node->next) sum += node->value;
  table->sums[threadIdx.x] = sum;
}

int main() {
  Table* table;
  HIP_CHECK(hipMallocManaged(&table, sizeof(Table)));
  *table = {};
  int expected[lists] = {};
  for (Node& node : table->pool) {
    const int list = next_random() % lists;
    node = {table->heads[list], int(next_random() % 100)};
    table->heads[list] = &node;
    expected[list] += node.value;
  }

  sum_lists<<<1, lists>>>(table);
  HIP_CHECK(hipGetLastError());
  HIP_CHECK(hipDeviceSynchronize());

  size_t wrong = 0;
  for (int list = 0; list < lists; list++) wrong += table->sums[list] != expected[list];
  HIP_CHECK(hipFree(table));
  return verdict("sums of 256 linked lists", wrong);
}
