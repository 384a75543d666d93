// What printf prints and returns, against the C library's. With -mprintf-kind=buffered it returns 0.
#include <unistd.h>

#include <string>

#include "harness.h"

#ifdef BUFFERED
constexpr bool is_buffered = true;
#else
constexpr bool is_buffered = false;
#endif

// What the device writes to stdout during `run`.
template <class Run> std::string printed_by(Run run) {
  FILE* log = std::tmpfile();
  const int original = dup(STDOUT_FILENO);
  dup2(fileno(log), STDOUT_FILENO);
  run();
  dup2(original, STDOUT_FILENO);
  std::string text(lseek(fileno(log), 0, SEEK_END), 0);
  EXPECT(pread(fileno(log), text.data(), text.size(), 0) == long(text.size()));
  return text;
}

// Each format takes a width, a precision and a value.
struct Call {
  char format[24];
  int width, precision;
  unsigned long bits;
};

// The compiler passes every argument as its bits, so one kernel serves all types.
void expect_lengths(const std::vector<Call>& calls, bool are_floats) {
  Call* copy = device_zeros<Call>(calls.size());
  OK(hipMemcpy(copy, calls.data(), calls.size() * sizeof(Call), hipMemcpyHostToDevice));
  std::vector<long> got;
  const std::string text = printed_by([&] {
    got = on_device(calls.size() / 64, 64, [=] __device__(int id) {
      return printf(copy[id].format, copy[id].width, copy[id].precision, copy[id].bits);
    });
  });
  size_t total = 0;
  expect_each(got, [&](int id) {
    const auto& [format, width, precision, bits] = calls[id];
    const int length = are_floats ? std::snprintf(nullptr, 0, format, width, precision, __builtin_bit_cast(double, bits))
                                  : std::snprintf(nullptr, 0, format, width, precision, bits);
    total += length;
    if (!is_buffered && got[id] != length) std::fprintf(stderr, "%s of %d, %d, %#lx\n", format, width, precision, bits);
    return is_buffered ? 0 : length;
  });
  EXPECT(text.size() == total);
}

template <class Bits> std::vector<Call> calls_of(std::vector<const char*> conversions, Bits bits) {
  std::vector<Call> calls(8192);
  for (unsigned long id = 0; id < calls.size(); id++) {
    const char* flags[] = {"", "", "#", "+", " ", "-0"};
    const unsigned long choice = scramble(id);
    calls[id] = {"", choice % 7 ? 0 : int(choice >> 8 & 31) - 16, int(choice >> 16 & 31) % 21 - 1, bits(scramble(~id))};
    std::sprintf(calls[id].format, "%%%%%%%s*.*%s\n", flags[(choice >> 24) % 6],
                 conversions[(choice >> 32) % conversions.size()]);
  }
  return calls;
}

CASE(lengths_of_integers) {
  const auto bits = [](unsigned long random) { return (unsigned long)(long(random) >> random % 64); };
  expect_lengths(calls_of({"d", "hhi", "hd", "lld", "u", "zu", "o", "hho", "x", "lX", "p", "c"}, bits), false);
}

CASE(lengths_of_floats) {
  const auto bits = [](unsigned long random) {
    // Rounding lengthens some of these, and shortens others.
    const double edges[] = {0,     -0.0,  0.5,    9.5,    0.125, 9.996,    9.9999995e-5, 1e-5,     999999.25,
                            1e100, 1e-99, 9.6e99, 5e-324, 1e15,  HUGE_VAL, NAN,          0.100001, 1.7e308};
    const double values[] = {edges[(random >> 8) % std::size(edges)], int(random >> 40) % 20000 / -16.0,
                             (random >> 50) / 1000.0, __builtin_bit_cast(double, random)};
    return __builtin_bit_cast(unsigned long, values[random % 4]);
  };
  expect_lengths(calls_of({"f", "e", "E", "g", "G", "g", "a"}, bits), true);
}

// These are widened without fp64.
CASE(floats_keep_their_value) {
  std::string expected;
  const std::string text = printed_by([&] {
    for (float value : {0.f, -0.f, 0x1p-149f, -0x1.fffffcp-127f, 0x1p-126f, 0.1f, -0x1.fffffep127f, HUGE_VALF, -NAN}) {
      on_device(1, 1, [=] __device__(int) { return printf("%a ", value), 0; });
      char line[32];
      expected.append(line, std::sprintf(line, "%a ", value));
    }
  });
  EXPECT(text == expected);
}

#ifndef AMD_COMPILER  // It passes a string only for a constant format.
CASE(strings_and_faulty_formats) {
  long length;
  const std::string text = printed_by([&] {
    length = on_device(1, 1, [] __device__(int) {
      return printf(opaque("[%s|%5.2s|%-12s|%y|%d|%"), opaque<const char*>(nullptr), "abc", "text");
    })[0];
  });
  EXPECT(text == "[|   ab|text        |%y|%d|%" && length == (is_buffered ? 0 : long(text.size())));
}
#endif

template <int... numbers> __device__ void print_each(std::integer_sequence<int, numbers...>) { (printf("%d ", numbers), ...); }

// With so many calls, the CPU device keeps the library's code as a function.
CASE(many_calls) {
  const std::string text = printed_by([] {
    on_device(1, 1, [] __device__(int) { return print_each(std::make_integer_sequence<int, 12>()), 0; });
  });
  EXPECT(text == "0 1 2 3 4 5 6 7 8 9 10 11 ");
}

char* device_text(size_t length) {
  char* text = device_zeros<char>(length + 1);
  OK(hipMemset(text, 'x', length));
  return text;
}

// The buffer holds 4 MiB.
CASE(more_than_the_buffer_holds) {
  constexpr int blocks = 64, threads = 256, line = 1000;
  char* filler = device_text(line - 1);
  std::vector<long> got;
  const std::string text = printed_by([&] {
    got = on_device(blocks, threads, [=] __device__(int) { return printf("%s\n", filler); });
  });
  EXPECT(text.size() == got.size() * line && !std::count(got.begin(), got.end(), -1));
}

__global__ void flood(const char* filler) { printf("%.100000s\n", filler); }

// The host only looks at its own stdout, and makes no call until all is there.
CASE(nothing_is_lost_while_the_host_does_not_wait) {
  constexpr long threads = 32, bytes = 4 * threads * 100001;
  const char* filler = device_text(100100);
  const auto expect_all = [](auto launch) {
    const std::string text = printed_by([&] {
      launch();
      for (int pauses = 0; lseek(STDOUT_FILENO, 0, SEEK_CUR) < bytes; pauses++) EXPECT(pauses < 60000 && !usleep(1000));
      OK(hipDeviceSynchronize());
    });
    EXPECT(text.size() == bytes);
    // The runtime's reader goes to sleep meanwhile.
    usleep(100000);
  };
  hipStream_t stream;
  hipGraph_t graph;
  hipGraphExec_t executable;
  OK(hipStreamCreate(&stream));
  expect_all([&] { flood<<<4, threads, 0, stream>>>(filler); });

  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  for (int node = 0; node < 4; node++) flood<<<1, threads, 0, stream>>>(filler);
  OK(hipStreamEndCapture(stream, &graph));
  OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  // The second launch is replayed from a recording.
  for (int launch = 0; launch < 2; launch++) expect_all([&] { OK(hipGraphLaunch(executable, stream)); });

  // This launch itself waits for the kernel, because of the copy.
  char pageable;
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  flood<<<4, threads, 0, stream>>>(filler);
  OK(hipMemcpyAsync(&pageable, filler, 1, hipMemcpyDeviceToHost, stream));
  OK(hipStreamEndCapture(stream, &graph));
  OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  expect_all([&] { OK(hipGraphLaunch(executable, stream)); });
}
