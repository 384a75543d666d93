// Named cases in one program, and child processes for those that need an environment or an end of their own.
#pragma once
#include <hip/hip_interop.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "check.h"

#define FAILS(call, error) EXPECT((call) == (error))

struct Case {
  const char* name;
  void (*run)();
  bool is_child;
  static std::vector<Case>& all() {
    static std::vector<Case> cases;
    return cases;
  }
};

#define REGISTER_CASE(name, is_child)                                                     \
  static void name();                                                                     \
  static const bool name##_is_known = (Case::all().push_back({#name, name, is_child}), true); \
  static void name()
#define CASE(name) REGISTER_CASE(name, false)
// Runs only when it is named.
#define CHILD(name) REGISTER_CASE(name, true)

// Leaves a case that cannot run here. It is reported, and not counted as passed.
#define SKIP_UNLESS(condition, why)  \
  do {                               \
    if (!(condition)) {              \
      skip_reason = why;             \
      return;                        \
    }                                \
  } while (0)
inline const char* skip_reason;

inline std::string own_path() {
  char path[4096] = {};
  EXPECT(realpath((const char*)getauxval(AT_EXECFN), path));
  return path;
}

inline std::string beside_program(const char* name) {
  std::string path = own_path();
  return path.substr(0, path.rfind('/') + 1) + name;
}

struct Outcome {
  int status;
  std::string output;
  size_t count(const std::string& text) const {
    size_t found = 0;
    for (size_t at = 0; (at = output.find(text, at)) != std::string::npos; at++) found++;
    return found;
  }
};

// Runs a case in a new process, with these assignments added to the environment. A hang gives the status 124.
inline Outcome try_child(const std::string& name, const std::string& environment = "") {
  if (!has_results()) return {};
  FILE* pipe = popen(("env " + environment + " timeout 100 '" + own_path() + "' " + name + " 2>&1").c_str(), "r");
  Outcome outcome{};
  for (int byte; (byte = std::fgetc(pipe)) != EOF;) outcome.output += char(byte);
  int status = pclose(pipe);
  outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return outcome;
}

inline Outcome child(const std::string& name, const std::string& environment = "", int status = 0) {
  Outcome outcome = try_child(name, environment);
  bool is_sound = outcome.status == status && !outcome.count("panicked") && !outcome.count("strict mode:");
  if (!is_sound) std::fprintf(stderr, "%s gave %d:\n%s", name.c_str(), outcome.status, outcome.output.c_str());
  EXPECT(is_sound);
  return outcome;
}

inline int attribute(hipDeviceAttribute_t which, int device = 0) {
  int value;
  OK(hipDeviceGetAttribute(&value, which, device));
  return value;
}

// The environment for a child that needs so many devices: those at hand if they are enough, or else copies that the
// bundled driver offers.
inline std::string with_devices(int count) {
  int present;
  hipDeviceProp_t first;
  OK(hipGetDeviceCount(&present));
  OK(hipGetDeviceProperties(&first, 0));
  if (present >= count) return "";
  const bool is_nvidia = std::strstr(first.name, "NVIDIA");
  const std::string kind = is_nvidia ? "HIPZE_DEVICE=nvidia HIPZE_NVIDIA_DEVICES=" : "HIPZE_DEVICE=cpu HIPZE_CPU_DEVICES=";
  return "-u HIP_VISIBLE_DEVICES " + kind + std::to_string(count) + " ";
}

inline bool has_concurrent_kernels() { return attribute(hipDeviceAttributeConcurrentKernels); }

inline hipStream_t new_stream(unsigned flags = hipStreamDefault) {
  hipStream_t stream;
  OK(hipStreamCreateWithFlags(&stream, flags));
  return stream;
}

inline hipEvent_t new_event(unsigned flags = hipEventDisableTiming) {
  hipEvent_t event;
  OK(hipEventCreateWithFlags(&event, flags));
  return event;
}

template <class T> T* pinned(size_t count = 1) {
  T* values;
  OK(hipHostMalloc(&values, count * sizeof(T)));
  std::memset(values, 0, count * sizeof(T));
  return values;
}

// Waits for what another thread or the device is bound to do.
template <class Condition> void await(Condition is_true) {
  auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(has_results() ? 60000 : 500);
  while (!is_true()) {
    if (!has_results() && std::chrono::steady_clock::now() >= deadline) return;
    EXPECT(std::chrono::steady_clock::now() < deadline);
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
}

// One of the bundled driver's counters, or -1 on another driver.
inline long driver_counter(const char* name) {
  int (*read)(_ze_driver_handle_t*, const char*, uint64_t*);
  if (hipzeGetNativeFunction((void**)&read, 0, "zexHipzeDriverGetCounter") != hipSuccess) return -1;
  hipzeNativeStream native;
  hipStream_t stream = new_stream(hipStreamNonBlocking);
  OK(hipzeStreamGetNative(&native, stream));
  OK(hipStreamDestroy(stream));
  OK(hipzeDrainHostWork());
  uint64_t value;
  EXPECT(read(native.driver, name, &value) == 0);
  return value;
}

// `--list` prints the names of the cases. `--without-results NAME` only makes a case's calls, and so never passes.
int main(int count, char** words) {
  const std::string option = count > 1 ? words[1] : "";
  has_results() = option != "--without-results";
  int passed = 0;
  for (const Case& each : Case::all()) {
    auto is_it = [&](const char* word) { return std::strcmp(word, each.name) == 0; };
    if (option == "--list" && !each.is_child) std::puts(each.name);
    if (count > 1 ? std::none_of(words + 1, words + count, is_it) : each.is_child) continue;
    if (!each.is_child) std::fprintf(stderr, "%s\n", each.name);
    skip_reason = nullptr;
    each.run();
    if (skip_reason) std::fprintf(stderr, "  skipped: %s\n", skip_reason);
    else passed++;
  }
  return option == "--list" || (passed && has_results()) ? 0 : 77;
}
