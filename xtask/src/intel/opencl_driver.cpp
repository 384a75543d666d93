// A Level Zero driver for tests, which runs each kernel on the OpenCL runtime that it is linked with.
//
// It is linked with the bundled driver too, and leaves all else to that: the loader finds the tables that are missing
// here in that library. The CPU device's memory is the process's own, so a kernel's pointers need no translation.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <dlfcn.h>
#include <level_zero/ze_ddi.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <sstream>
#include <string>

#define CHECK(status) check(status, #status)

namespace {

void check(long status, const char* what) {
  if (status == 0) return;
  std::fprintf(stderr, "OpenCL driver: %s gave %ld\n", what, status);
  std::_Exit(3);
}

struct Runtime {
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;

  Runtime() {
    cl_platform_id platform;
    cl_int status;
    CHECK(clGetPlatformIDs(1, &platform, nullptr));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    CHECK(status);
    queue = clCreateCommandQueueWithProperties(context, device, nullptr, &status);
    CHECK(status);
  }
};

const Runtime& runtime() {
  static const Runtime one;
  return one;
}

struct Module {
  ze_context_handle_t context;
  cl_program program;
};

struct Kernel {
  ze_context_handle_t context;
  cl_kernel object;
  std::array<size_t, 3> group;
};

// By the bundled driver's handles. An entry is replaced when its handle is reused.
std::map<ze_module_handle_t, Module> modules;
std::map<ze_kernel_handle_t, Kernel> kernels;
std::mutex mutex;

// The bundled driver's functions.
ze_module_dditable_t module_table;
ze_kernel_dditable_t kernel_table;
ze_command_list_dditable_t list_table;
ze_event_pool_dditable_t pool_table;
ze_event_dditable_t event_table;

template <class Table> ze_result_t load(const char* getter, ze_api_version_t version, Table* table, Table& copy) {
  const auto result = reinterpret_cast<ze_result_t (*)(ze_api_version_t, Table*)>(dlsym(RTLD_NEXT, getter))(version, table);
  copy = *table;
  return result;
}

// OPENCL_UNOPTIMISED has parts of kernels' names, with spaces between.
bool is_miscompiled(std::string_view module) {
  const char* variable = std::getenv("OPENCL_UNOPTIMISED");
  std::istringstream names(variable ? variable : "");
  for (std::string name; names >> name;)
    if (module.find(name) != module.npos) return true;
  return false;
}

ze_result_t create_module(ze_context_handle_t context, ze_device_handle_t device, const ze_module_desc_t* description,
                          ze_module_handle_t* module, ze_module_build_log_handle_t* log) {
  if (const ze_result_t failure = module_table.pfnCreate(context, device, description, module, log)) return failure;
  cl_int status;
  const cl_program program =
      clCreateProgramWithIL(runtime().context, description->pInputModule, description->inputSize, &status);
  CHECK(status);
  std::string options = "-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt";
  if (is_miscompiled({reinterpret_cast<const char*>(description->pInputModule), description->inputSize}))
    options += " -cl-opt-disable";
  status = clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr);
  if (status != CL_SUCCESS) {
    std::string text(1 << 20, 0);
    clGetProgramBuildInfo(program, runtime().device, CL_PROGRAM_BUILD_LOG, text.size(), text.data(), nullptr);
    check(status, ("clBuildProgram, with the log\n" + std::string(text.c_str()) + '\n').c_str());
  }
  const std::lock_guard lock(mutex);
  modules[*module] = {context, program};
  return ZE_RESULT_SUCCESS;
}

ze_result_t create_kernel(ze_module_handle_t module, const ze_kernel_desc_t* description, ze_kernel_handle_t* kernel) {
  if (const ze_result_t failure = kernel_table.pfnCreate(module, description, kernel)) return failure;
  const std::lock_guard lock(mutex);
  cl_int status;
  kernels[*kernel] = {modules.at(module).context, clCreateKernel(modules.at(module).program, description->pKernelName, &status), {}};
  CHECK(status);
  return ZE_RESULT_SUCCESS;
}

ze_result_t set_group_size(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z) {
  const std::lock_guard lock(mutex);
  kernels.at(kernel).group = {x, y, z};
  return ZE_RESULT_SUCCESS;
}

ze_result_t set_argument(ze_kernel_handle_t kernel, uint32_t index, size_t size, const void* value) {
  const std::lock_guard lock(mutex);
  CHECK(clSetKernelArg(kernels.at(kernel).object, index, size, value));
  return ZE_RESULT_SUCCESS;
}

// Waits until an immediate list has run all that it has, and these events are signalled.
void drain(ze_context_handle_t context, ze_command_list_handle_t list, uint32_t count, ze_event_handle_t* waits) {
  const ze_event_pool_desc_t one{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr, ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1};
  const ze_event_desc_t first{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, 0, ZE_EVENT_SCOPE_FLAG_HOST, ZE_EVENT_SCOPE_FLAG_HOST};
  ze_event_pool_handle_t pool;
  ze_event_handle_t event;
  CHECK(pool_table.pfnCreate(context, &one, 0, nullptr, &pool));
  CHECK(event_table.pfnCreate(pool, &first, &event));
  CHECK(list_table.pfnAppendBarrier(list, event, count, waits));
  CHECK(event_table.pfnHostSynchronize(event, UINT64_MAX));
  CHECK(event_table.pfnDestroy(event));
  CHECK(pool_table.pfnDestroy(pool));
}

// The kernel has ended when this returns. The test counts the lines that it prints.
ze_result_t launch(ze_command_list_handle_t list, ze_kernel_handle_t handle, const ze_group_count_t* grid,
                   ze_event_handle_t signal, uint32_t count, ze_event_handle_t* waits) {
  const Kernel kernel = (std::lock_guard(mutex), kernels.at(handle));
  const auto [x, y, z] = kernel.group;
  const size_t items[] = {x * grid->groupCountX, y * grid->groupCountY, z * grid->groupCountZ};
  char name[4096];
  CHECK(clGetKernelInfo(kernel.object, CL_KERNEL_FUNCTION_NAME, sizeof name, name, nullptr));
  std::fprintf(stderr, "OpenCL runs %s\n", name);
  drain(kernel.context, list, count, waits);
  CHECK(clEnqueueNDRangeKernel(runtime().queue, kernel.object, 3, nullptr, items, kernel.group.data(), 0, nullptr, nullptr));
  CHECK(clFinish(runtime().queue));
  return signal ? list_table.pfnAppendSignalEvent(list, signal) : ZE_RESULT_SUCCESS;
}

}  // namespace

ze_result_t zeGetModuleProcAddrTable(ze_api_version_t version, ze_module_dditable_t* table) {
  const ze_result_t result = load(__func__, version, table, module_table);
  table->pfnCreate = create_module;
  return result;
}

ze_result_t zeGetKernelProcAddrTable(ze_api_version_t version, ze_kernel_dditable_t* table) {
  const ze_result_t result = load(__func__, version, table, kernel_table);
  table->pfnCreate = create_kernel;
  table->pfnSetGroupSize = set_group_size;
  table->pfnSetArgumentValue = set_argument;
  return result;
}

ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t version, ze_command_list_dditable_t* table) {
  const ze_result_t result = load(__func__, version, table, list_table);
  table->pfnAppendLaunchKernel = launch;
  table->pfnAppendLaunchCooperativeKernel = nullptr;
  return result;
}

ze_result_t zeGetEventPoolProcAddrTable(ze_api_version_t version, ze_event_pool_dditable_t* table) {
  return load(__func__, version, table, pool_table);
}

ze_result_t zeGetEventProcAddrTable(ze_api_version_t version, ze_event_dditable_t* table) {
  return load(__func__, version, table, event_table);
}
