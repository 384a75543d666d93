// hipRTC, with the module API that runs its code.
#include <hip/hiprtc.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "harness.h"

#define RTC(call) EXPECT((call) == HIPRTC_SUCCESS)

hiprtcProgram create(const char* source, std::vector<const char*> headers = {}, std::vector<const char*> names = {}) {
  hiprtcProgram program;
  RTC(hiprtcCreateProgram(&program, source, "program.cu", headers.size(), headers.data(), names.data()));
  return program;
}

template <class Size, class Get> std::string fetch(hiprtcProgram program, Size size_of, Get get) {
  size_t size;
  RTC(size_of(program, &size));
  std::string bytes(size, 0);
  RTC(get(program, bytes.data()));
  return bytes;
}

std::string log_of(hiprtcProgram program) { return fetch(program, hiprtcGetProgramLogSize, hiprtcGetProgramLog); }

void compile(hiprtcProgram program, std::vector<const char*> options = {}) {
  const hiprtcResult result = hiprtcCompileProgram(program, options.size(), options.data());
  std::cout << log_of(program);
  RTC(result);
}

hipModule_t load(const void* code) {
  hipModule_t module;
  OK(hipModuleLoadData(&module, code));
  return module;
}

// Runs `kernel(int* out, char add)` on one thread, with both ways to pass arguments.
int run(hipModule_t module, const char* kernel) {
  hipFunction_t function;
  OK(hipModuleGetFunction(&function, module, kernel));
  struct {
    int* out;
    char add;
  } packed = {device_zeros<int>(2), 1};
  size_t size = sizeof packed;
  void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
  OK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  int* second = packed.out + 1;
  void* parameters[] = {&second, &packed.add};
  OK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, parameters, nullptr));
  const std::vector<int> results = download(packed.out, 2);
  EXPECT(results[0] == results[1]);
  return results[0];
}

CASE(headers_options_and_names) {
  hiprtcProgram program = create(R"(
    #include "../lib/scale.h"
    namespace space { __device__ int offset = 0; }
    template <class T> __global__ void kernel(int* out, char add) {
      assert(threadIdx.x == 0);
      *out = scale(sizeof(T)) + add + space::offset + int(hsqrt(__half(sqrtf(add * 81.f))));
    })", {"__device__ int scale(int x) { return x * FACTOR; }"}, {"../lib/scale.h"});
  const char *kernel, *variable;
  for (const char* name : {"kernel<double>", "&space::offset"}) RTC(hiprtcAddNameExpression(program, name));
  EXPECT(hiprtcGetLoweredName(program, "kernel<double>", &kernel) == HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);
  compile(program, {"-DFACTOR=100", "--gpu-architecture=gfx90a", "-Werror"});
  RTC(hiprtcGetLoweredName(program, "kernel<double>", &kernel));
  RTC(hiprtcGetLoweredName(program, "&space::offset", &variable));
  EXPECT(hiprtcGetLoweredName(program, "kernel<int>", &kernel) == HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
  EXPECT(hiprtcAddNameExpression(program, "kernel<int>") == HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION);

  hipModule_t module = load(fetch(program, hiprtcGetCodeSize, hiprtcGetCode).data());
  hipDeviceptr_t offset;
  size_t size;
  OK(hipModuleGetGlobal(&offset, &size, module, variable));
  OK(hipMemsetD32(offset, 50, 1));
  EXPECT(run(module, kernel) == 854);

  const hiprtcProgram stale = program;
  RTC(hiprtcDestroyProgram(&program));
  EXPECT(hiprtcGetCodeSize(stale, &size) == HIPRTC_ERROR_INVALID_PROGRAM);
}

CASE(errors_are_in_the_log) {
  hiprtcProgram program = create("\n__global__ void kernel() { missing(); }");
  EXPECT(hiprtcCompileProgram(program, 0, nullptr) == HIPRTC_ERROR_COMPILATION);
  EXPECT(log_of(program).find("program.cu:2:28: error: use of undeclared identifier 'missing'") == 0);
  EXPECT(hiprtcCreateProgram(&program, nullptr, "", 0, nullptr, nullptr) == HIPRTC_ERROR_INVALID_INPUT);
  EXPECT(hiprtcGetErrorString(HIPRTC_ERROR_LINKING) == std::string("HIPRTC_ERROR_LINKING"));
}

// A folder of its own, since the cache outlives the test.
struct Files {
  std::string folder = std::filesystem::absolute("rtc.XXXXXX");
  Files() { EXPECT(mkdtemp(folder.data())); }
  ~Files() { std::filesystem::remove_all(folder); }
  void write(const std::string& name, const char* text) const {
    std::filesystem::create_directories(std::filesystem::path(folder + "/" + name).parent_path());
    std::ofstream(folder + "/" + name) << text;
  }
};

CASE(the_cache_sees_each_change_of_what_the_compiler_finds) {
  const Files files;
  const std::string user = "-I" + files.folder + "/user", stock = "-I" + files.folder + "/stock", options = "@" + files.folder + "/options";
  const auto result = [&] {
    hiprtcProgram program = create(R"(
      #include <deep/value.h>
      extern "C" __global__ void kernel(int* out, char add) {
        *out = VALUE + OPTION + add
      #if __has_include(<deep/extra.h>)
          + 1000
      #endif
        ;
      })");
    compile(program, {user.c_str(), stock.c_str(), options.c_str()});
    return run(load(fetch(program, hiprtcGetCodeSize, hiprtcGetCode).data()), "kernel");
  };
  files.write("stock/deep/value.h", "#define VALUE 10\n");
  files.write("options", "-DOPTION=100");
  EXPECT(result() == 111);
  // Without a compiler, only the cache can answer.
  files.write("stock/unrelated.h", "");
  setenv("HIPZE_CLANG", "/no/such/clang", 1);
  EXPECT(result() == 111);
  unsetenv("HIPZE_CLANG");

  files.write("stock/deep/value.h", "#define VALUE 20\n");
  EXPECT(result() == 121);
  files.write("user/deep/value.h", "#define VALUE 30\n");
  EXPECT(result() == 131);
  files.write("user/deep/extra.h", "");
  EXPECT(result() == 1131);
  files.write("options", "-DOPTION=200");
  EXPECT(result() == 1231);
}

CASE(a_program_that_holds_the_time_is_not_taken_from_the_cache) {
  const char* source = "__device__ char time[] = __TIME__;";
  compile(create(source));
  setenv("HIPZE_CLANG", "/no/such/clang", 1);
  EXPECT(hiprtcCompileProgram(create(source), 0, nullptr) == HIPRTC_ERROR_COMPILATION);
  unsetenv("HIPZE_CLANG");
}

CASE(what_the_source_has_without_includes) {
  hiprtcProgram program = create(R"(
    static_assert(__hip_internal::is_same<ptrdiff_t, long long>::value && __hip_internal::is_signed<float>::value);
    static_assert(__hip_internal::is_same<decltype(hexp2(1.0f)), __half>::value && sizeof(__hip_uint16_t) == 2);
    extern "C" __global__ void kernel(int* out, char add) {
      *out = float(hexp2(3.0f)) + float(hexp2(__hip_bfloat16(4))) + operator<(hip_bfloat16(0), hip_bfloat16(add));
    })");
  compile(program, {"-D__HIPRTC_PTRDIFF_T_IS_LONG_LONG__=1"});
  EXPECT(run(load(fetch(program, hiprtcGetCodeSize, hiprtcGetCode).data()), "kernel") == 25);
}

CASE(default_launch_bounds) {
  hiprtcProgram program = create("extern \"C\" { __global__ void plain() {} __global__ void __launch_bounds__(256) own() {} }");
  compile(program, {"--gpu-max-threads-per-block=100"});
  const hipModule_t module = load(fetch(program, hiprtcGetCodeSize, hiprtcGetCode).data());
  for (const auto& [name, expected] : {std::pair("plain", 100), {"own", 256}}) {
    hipFunction_t kernel;
    int threads;
    OK(hipModuleGetFunction(&kernel, module, name));
    OK(hipFuncGetAttribute(&threads, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel));
    EXPECT(threads == expected);
  }
}

CASE(old_options_and_own_integer_types) {
  hiprtcProgram program = create(R"(
      typedef unsigned long long uint64_t;
      typedef long long int64_t;
      typedef unsigned char uint8_t;
      #include <stdint.h>
      extern "C" __global__ void kernel(int* out, char add) { *out = (std::uint64_t(UINT32_MAX) + add) >> 30; })");
  compile(program, {"-nocudainc", "-nocudalib", "-flegacy-pass-manager", "-hip-pch", "-Xclang",
                    "-fallow-half-arguments-and-returns"});
  EXPECT(run(load(fetch(program, hiprtcGetCodeSize, hiprtcGetCode).data()), "kernel") == 4);
}

CASE(a_source_that_counts_on_amds_declarations) {
  hiprtcProgram program = create(R"(
      #include "/no/such/folder/ten.h"
      typedef long long intptr_t, intmax_t;
      typedef char int8_t;
      constexpr int INT32_MAX = 30;
      struct __hip_bfloat16 { short x; };
      template <class U> __device__ typename std::enable_if<std::is_floating_point<U>::value, U>::type twice(U x) { return 2 * x; }
      namespace std { template <class, class> struct is_same { static constexpr int value = 200; }; }
      extern "C" __global__ void kernel(int* out, char add) {
        *out = twice(Scalar(add)) + TEN + INT32_MAX + std::is_same<T, T>::value + block;
      })", {"#define TEN 10", ""}, {"/no/such/folder/ten.h", "stddef.h"});
  compile(program, {"-nostdinc", "-nostdinc++", "-DScalar=double", "-DT=int", "-Dblock=1000", "-Werror"});
  EXPECT(run(load(fetch(program, hiprtcGetCodeSize, hiprtcGetCode).data()), "kernel") == 1242);

  // The log has the source's own error alone.
  program = create("static_assert(std::is_same<int, int>::value); int x = missing;");
  EXPECT(hiprtcCompileProgram(program, 0, nullptr) == HIPRTC_ERROR_COMPILATION);
  EXPECT(log_of(program).find("program.cu:1:55: error: use of undeclared identifier 'missing'") == 0);
}

CASE(precompiled_header) {
  const char* header;
  unsigned size;
  __hipGetPCH(&header, &size);
  EXPECT(size > 4 && std::string(header, 4) == "CPCH");
}

CASE(arrays_of_length_zero) {
  hiprtcProgram program = create(R"(
    template <int N> __device__ int last(char add) {
      __shared__ int cells[N > 1 ? N : (0)]; char own[N];
      if (N > 1) cells[N - 1] = add;
      return sizeof cells + sizeof own + (N > 1 ? cells[N - 1] : 0);
    }
    extern "C" __global__ void kernel(int* out, char add) { *out = 100 * last<0>(add) + last<3>(add); })");
  compile(program);
  EXPECT(run(load(fetch(program, hiprtcGetCodeSize, hiprtcGetCode).data()), "kernel") == 12 + 3 + 1);

  // A second declarator makes this one stay an error.
  program = create("__global__ void kernel(int* out) { int none[0], one[1]; *out = sizeof none; }");
  EXPECT(hiprtcCompileProgram(program, 0, nullptr) == HIPRTC_ERROR_COMPILATION);
  EXPECT(log_of(program).find("zero-length arrays") != std::string::npos);
}

CASE(linking) {
  hiprtcLinkState link;
  RTC(hiprtcLinkCreate(0, nullptr, nullptr, &link));
  void* code;
  size_t size;
  for (const char* source : {"__device__ int far(int); extern \"C\" __global__ void kernel(int* out, char add) { *out = far(add); }",
                             "__device__ int far(int x) { return x + 41; }"}) {
    EXPECT(hiprtcLinkComplete(link, &code, &size) == HIPRTC_ERROR_LINKING);
    hiprtcProgram program = create(source);
    compile(program, {"-fgpu-rdc"});
    std::string bitcode = fetch(program, hiprtcGetBitcodeSize, hiprtcGetBitcode);
    RTC(hiprtcLinkAddData(link, HIPRTC_JIT_INPUT_LLVM_BITCODE, bitcode.data(), bitcode.size(), "", 0, nullptr, nullptr));
  }
  char junk[] = "no bitcode";
  EXPECT(hiprtcLinkAddData(link, HIPRTC_JIT_INPUT_LLVM_BITCODE, junk, sizeof junk, "", 0, nullptr, nullptr) ==
         HIPRTC_ERROR_INVALID_INPUT);
  EXPECT(hiprtcLinkAddFile(link, HIPRTC_JIT_INPUT_LLVM_BITCODE, "/no/such/file", 0, nullptr, nullptr) ==
         HIPRTC_ERROR_PROGRAM_CREATION_FAILURE);
  EXPECT(hiprtcGetBitcodeSize(nullptr, nullptr) == HIPRTC_ERROR_INVALID_INPUT);
  RTC(hiprtcLinkComplete(link, &code, &size));
  EXPECT(run(load(code), "kernel") == 42);
  RTC(hiprtcLinkDestroy(link));
}
