// The work of first_result.hip on the first OpenCL device. A failed call leaves the result wrong.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

int main(void) {
  const char* source = "kernel void answer(global int* out) { out[get_local_id(0)] = 11 + get_local_id(0); }";
  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) return 1;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 1, &device, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "answer", NULL);
  int results[32] = {0};
  size_t threads = 32;
  cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof results, NULL, NULL);
  clSetKernelArg(kernel, 0, sizeof out, &out);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &threads, &threads, 0, NULL, NULL);
  clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof results, results, 0, NULL, NULL);
  return results[31] != 42;
}
