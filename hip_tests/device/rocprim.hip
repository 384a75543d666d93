// Debian's rocPRIM headers, as they are, against the standard library.
#include <iostream>
#include <numeric>
#include <rocprim/device/device_merge_sort.hpp>
#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_reduce.hpp>
#include <rocprim/device/device_scan.hpp>
#include <rocprim/device/device_select.hpp>

#include "harness.h"

// Runs `check(values, input, output)` for sizes that take rocPRIM's paths for one block and for many.
template <class Check> void for_each_size(Check check) {
  for (size_t size : {1, 700, 100003}) {
    std::vector<int> values(size);
    for (size_t i = 0; i < size; i++) values[i] = int(scramble(i) % 20001) - 10000;
    int *input = device_zeros<int>(size), *output = device_zeros<int>(size);
    OK(hipMemcpy(input, values.data(), size * sizeof(int), hipMemcpyHostToDevice));
    check(values, input, output);
  }
}

// Calls an algorithm once for the size of its scratch memory, and once to run.
#define RUN(algorithm, ...)                                               \
  do {                                                                    \
    size_t bytes = 0;                                                     \
    OK(rocprim::algorithm(nullptr, bytes, __VA_ARGS__));                  \
    OK(rocprim::algorithm(device_zeros<char>(bytes), bytes, __VA_ARGS__)); \
  } while (0)

CASE(reduce) {
  for_each_size([](std::vector<int> values, int* input, int* output) {
    RUN(reduce, input, output, 5, values.size(), rocprim::plus<int>());
    EXPECT(download(output, 1)[0] == std::accumulate(values.begin(), values.end(), 5));
  });
}

CASE(scan) {
  for_each_size([](std::vector<int> values, int* input, int* output) {
    RUN(inclusive_scan, input, output, values.size(), rocprim::plus<int>());
    std::partial_sum(values.begin(), values.end(), values.begin());
    EXPECT(download(output, values.size()) == values);
  });
}

CASE(radix_sort) {
  for_each_size([](std::vector<int> values, int* input, int* output) {
    RUN(radix_sort_keys, input, output, values.size());
    std::sort(values.begin(), values.end());
    EXPECT(download(output, values.size()) == values);
  });
}

CASE(merge_sort) {
  for_each_size([](std::vector<int> values, int* input, int* output) {
    RUN(merge_sort, input, output, values.size(), rocprim::greater<int>());
    std::sort(values.rbegin(), values.rend());
    EXPECT(download(output, values.size()) == values);
  });
}

CASE(selection) {
  for_each_size([](std::vector<int> values, int* input, int* output) {
    unsigned* count = device_zeros<unsigned>(1);
    RUN(select, input, output, count, values.size(), [] BOTH(int value) { return value % 3 != 0; });
    values.erase(std::remove_if(values.begin(), values.end(), [](int value) { return value % 3 == 0; }), values.end());
    EXPECT(download(output, download(count, 1)[0]) == values);
  });
}
