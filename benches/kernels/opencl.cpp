// The kernels on the first OpenCL device. KERNEL_FOLDER is the folder of kernels.h.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

#include <map>

#include "cases.h"

static cl_int status;

static void check(cl_int code) {
  if (code != CL_SUCCESS) fail("OpenCL error " + std::to_string(code));
}

template <class T> static T checked(T made) { return check(status), made; }

static struct OpenCl {
  cl_context context;
  cl_command_queue queue;
  cl_program program;
  std::map<std::string, cl_kernel> kernels;

  OpenCl() {
    cl_platform_id platform;
    cl_device_id id;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr));
    context = checked(clCreateContext(nullptr, 1, &id, nullptr, nullptr, &status));
    queue = checked(clCreateCommandQueueWithProperties(context, id, nullptr, &status));
    const char* source = "#include \"kernels.h\"";
    program = checked(clCreateProgramWithSource(context, 1, &source, nullptr, &status));
    if (clBuildProgram(program, 1, &id, "-cl-std=CL3.0 -I " KERNEL_FOLDER, nullptr, nullptr) != CL_SUCCESS) {
      std::string log(1 << 16, 0);
      clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, log.size(), log.data(), nullptr);
      fail(log);
    }
  }
} cl;

bool device::has(const std::string&) { return true; }
void* device::allocate(size_t bytes) { return checked(clCreateBuffer(cl.context, CL_MEM_READ_WRITE, bytes, nullptr, &status)); }
void device::release(void* buffer) { check(clReleaseMemObject(cl_mem(buffer))); }
void device::finish() { check(clFinish(cl.queue)); }

void device::upload(void* buffer, const void* from, size_t bytes) {
  check(clEnqueueWriteBuffer(cl.queue, cl_mem(buffer), CL_TRUE, 0, bytes, from, 0, nullptr, nullptr));
}

void device::download(void* to, void* buffer, size_t bytes) {
  check(clEnqueueReadBuffer(cl.queue, cl_mem(buffer), CL_TRUE, 0, bytes, to, 0, nullptr, nullptr));
}

void device::launch(const std::string& name, Shape grid, Shape block, const std::vector<Argument>& arguments) {
  cl_kernel& kernel = cl.kernels[name];
  if (!kernel) kernel = checked(clCreateKernel(cl.program, name.c_str(), &status));
  for (size_t i = 0; i < arguments.size(); i++) check(clSetKernelArg(kernel, i, arguments[i].size, arguments[i].value));
  size_t local[] = {block.x, block.y}, global[] = {grid.x * local[0], grid.y * local[1]};
  check(clEnqueueNDRangeKernel(cl.queue, kernel, 2, nullptr, global, local, 0, nullptr, nullptr));
}
