// The marks are as in unwritten_values.cu.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static const char* source = R"(
typedef struct { int head[3], tail[61]; } Record;

kernel void inLocal(global int* out) {
  local int tile[5][8];
  const int id = get_local_id(0);
  tile[id / 8][id % 8] = 1;
  if (id < 8) tile[4][id] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[id] = tile[id / 8][id % 8 + 1];  // warning: element 8 of a row of `tile`
}
kernel void inGlobal(global Record* record) {
  record->head[get_global_id(0)] = 0;  // error: `head\[3\]`
}
kernel void inPrivate(global int* values) {
  int rows[4][4] = {{0}};
  const int id = get_global_id(0);
  rows[id % 2][values[id] + 4] = 1;  // error: element 4 of a row of `rows`
  values[id] = rows[values[id]][id % 4];
}
kernel void partlySet(global int* values) {
  int4 some;
  some.xz = 7;
  some.w = values[32];
  const int4 twice = some * 2;
  values[get_global_id(0)] = values[twice.x - 14 + twice.z - 14 + 32] + twice.w;
}
kernel void unset(global int* values) {
  int sum;
  for (int i = 0; i <= values[32]; ++i) sum += i * values[33];  // error: variable `sum`
  values[get_global_id(0)] = sum;
}
)";

int main() {
  cl_device_id device;
  cl_platform_id platform;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 1, &device, "", nullptr, nullptr);
  const char* const names[] = {"inLocal", "inGlobal", "inPrivate", "partlySet", "unset"};
  for (const char* name : names) {
    int values[64] = {};
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, nullptr);
    cl_kernel kernel = clCreateKernel(program, name, nullptr);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    const size_t size = 32;
    clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &size, &size, 0, nullptr, nullptr);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, nullptr, nullptr);
    clReleaseKernel(kernel);
    clReleaseMemObject(buffer);
  }
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}
