// The edges of OpenCL's calls. Those where NVIDIA's driver departs from the standard are left out.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <initializer_list>

#include "probe.h"

cl_platform_id platform;
cl_device_id device;
cl_context context, otherContext;
cl_command_queue queue;
cl_program program;
cl_kernel store, lookUp, staged, fixed, sample;
cl_mem buffer, made;
cl_event event;
cl_int status;
cl_uint number;
size_t size;
char* host;
void* mapped;

#define STATUS(call) ((call), status)

cl_int makeBuffer(cl_mem_flags flags, size_t bytes, void* pointer = nullptr) {
  made = clCreateBuffer(context, flags, bytes, pointer, &status);
  return status;
}
cl_int makePart(cl_mem whole, cl_mem_flags flags, size_t origin, size_t bytes) {
  const cl_buffer_region region{origin, bytes};
  made = clCreateSubBuffer(whole, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
  return status;
}
cl_int map(cl_mem object, cl_map_flags flags, size_t offset, size_t bytes) {
  mapped = clEnqueueMapBuffer(queue, object, CL_TRUE, flags, offset, bytes, 0, nullptr, nullptr, &status);
  return status;
}
cl_int unmap(cl_mem object, void* pointer) {
  return clEnqueueUnmapMemObject(queue, object, pointer, 0, nullptr, nullptr);
}
cl_int read(cl_mem object, size_t offset, size_t bytes, void* to) {
  return clEnqueueReadBuffer(queue, object, CL_TRUE, offset, bytes, to, 0, nullptr, nullptr);
}
cl_int write(cl_mem object, size_t offset, size_t bytes) {
  return clEnqueueWriteBuffer(queue, object, CL_TRUE, offset, bytes, host, 0, nullptr, nullptr);
}
cl_int copy(size_t from, size_t to, size_t bytes) {
  return clEnqueueCopyBuffer(queue, buffer, buffer, from, to, bytes, 0, nullptr, nullptr);
}
cl_int fill(size_t pattern, size_t offset, size_t bytes) {
  return clEnqueueFillBuffer(queue, buffer, host, pattern, offset, bytes, 0, nullptr, nullptr);
}
cl_int readBox(size_t width, size_t height, size_t rowPitch, size_t slicePitch) {
  const size_t origin[3] = {}, region[] = {width, height, 1};
  return clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin, origin, region, rowPitch, slicePitch, 0, 0, host, 0,
                                 nullptr, nullptr);
}
using Sizes = std::initializer_list<size_t>;
cl_int run(cl_kernel kernel, Sizes global, Sizes local = {}) {
  status = clEnqueueNDRangeKernel(queue, kernel, global.size(), nullptr, global.begin(),
                                  local.size() ? local.begin() : nullptr, 0, nullptr, nullptr);
  return status != CL_SUCCESS ? status : clFinish(queue);
}
cl_int give(cl_kernel kernel, cl_uint index, cl_mem object) {
  return clSetKernelArg(kernel, index, sizeof object, &object);
}
cl_int build(const char* text, const char* options = nullptr) {
  program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  return clBuildProgram(program, 0, nullptr, options, nullptr, nullptr);
}
cl_int makeImage(cl_mem_object_type type, size_t width, size_t height, size_t depth,
                 cl_image_format format = {CL_R, CL_UNORM_INT8}) {
  const cl_image_desc shape{type, width, height, depth, depth};
  made = clCreateImage(context, 0, &format, &shape, nullptr, &status);
  return status;
}
#define LIMIT(query) SHOW(clGetDeviceInfo(device, query, sizeof size, &(size = 0), nullptr), size)

void devices() {
  cl_device_id found;
  LIMIT(CL_DEVICE_MEM_BASE_ADDR_ALIGN);
  LIMIT(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE);
  LIMIT(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE);
  LIMIT(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
  LIMIT(CL_DEVICE_MAX_CONSTANT_ARGS);
  LIMIT(CL_DEVICE_LOCAL_MEM_SIZE);
  LIMIT(CL_DEVICE_MAX_PARAMETER_SIZE);
  LIMIT(CL_DEVICE_MAX_READ_IMAGE_ARGS);
  LIMIT(CL_DEVICE_MAX_WRITE_IMAGE_ARGS);
  LIMIT(CL_DEVICE_MAX_SAMPLERS);
  LIMIT(CL_DEVICE_IMAGE2D_MAX_WIDTH);
  LIMIT(CL_DEVICE_IMAGE2D_MAX_HEIGHT);
  LIMIT(CL_DEVICE_IMAGE3D_MAX_WIDTH);
  LIMIT(CL_DEVICE_IMAGE3D_MAX_DEPTH);
  LIMIT(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE);
  LIMIT(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
  LIMIT(CL_DEVICE_PRINTF_BUFFER_SIZE);
  ASK(clGetDeviceInfo(device, CL_DEVICE_NAME, 1, host, nullptr));
  ASK(clGetDeviceInfo(device, 1, 8, host, nullptr));
  ASK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &found, nullptr));
  SHOW(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 0, nullptr, &(number = 7)), number);
  ASK(clGetDeviceIDs(platform, 0, 1, &found, nullptr));
  ASK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 0, &found, nullptr));
  ASK(STATUS(clCreateCommandQueue(context, nullptr, 0, &status)));
  ASK(STATUS(clCreateCommandQueue(context, device, 1 << 12, &status)));
}

void buffers() {
  ASK(makeBuffer(0, 0));
  ASK(makeBuffer(1 << 20, 4));
  ASK(makeBuffer(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4));
  ASK(makeBuffer(CL_MEM_COPY_HOST_PTR, 4));
  ASK(makeBuffer(0, 4, host));
  ASK(makePart(buffer, 0, 512, 0));
  ASK(makePart(buffer, 0, 4096, 1));
  ASK(makePart(buffer, CL_MEM_USE_HOST_PTR, 0, 64));
  ASK(makePart(buffer, 0, 512, 64));
  ASK(read(buffer, 0, 0, host));
  ASK(read(buffer, 4096, 0, host));
  ASK(read(buffer, 4097, 0, host));
  ASK(read(buffer, 1, 4096, host));
  ASK(read(buffer, 0, 4, nullptr));
  ASK(read(nullptr, 0, 4, host));
  ASK(write(buffer, 0, 0));
  ASK((makeBuffer(CL_MEM_HOST_NO_ACCESS, 4), read(made, 0, 4, host)));
  ASK((makeBuffer(CL_MEM_HOST_READ_ONLY, 4), write(made, 0, 4)));
  ASK(map(made, CL_MAP_WRITE, 0, 4));
  ASK(read(clCreateBuffer(otherContext, 0, 4, nullptr, nullptr), 0, 4, host));
  ASK(copy(0, 64, 0));
  ASK(copy(0, 32, 64));
  ASK(copy(0, 4090, 64));
  ASK(fill(3, 0, 6));
  ASK(fill(256, 0, 256));
  ASK(fill(4, 0, 0));
  ASK(readBox(16, 2, 8, 0));
  ASK(readBox(16, 2, 16, 16));
  ASK(readBox(16, 5, 1024, 0));
  ASK(makeImage(CL_MEM_OBJECT_IMAGE2D, 0, 4, 0));
  ASK(makeImage(CL_MEM_OBJECT_IMAGE2D, 32768, 1, 0));
  ASK(makeImage(CL_MEM_OBJECT_IMAGE3D, 4, 4, 1));
  ASK(makeImage(CL_MEM_OBJECT_BUFFER, 4, 4, 0));
  ASK(STATUS(clCreateSampler(context, CL_FALSE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST, &status)));
  ASK(STATUS(clCreateSampler(context, CL_TRUE, 1, CL_FILTER_NEAREST, &status)));
}

void kernels() {
  ASK(build("kernel void broken( {}"));
  ASK(STATUS(clCreateKernel(program, "broken", &status)));
  build(
      "kernel void store(global int* out, int value) { out[0] = value; }"
      "kernel void lookUp(global int* out, constant int* table) { out[0] = table[out[1]]; }"
      "kernel void staged(global int* out, local int* tile) { tile[0] = 1; out[0] = tile[0]; }"
      "kernel __attribute__((reqd_work_group_size(8, 1, 1))) void fixed() {}"
      "kernel void sample(read_only image2d_t image, sampler_t sampler) {}");
  store = clCreateKernel(program, "store", nullptr);
  lookUp = clCreateKernel(program, "lookUp", nullptr);
  staged = clCreateKernel(program, "staged", nullptr);
  fixed = clCreateKernel(program, "fixed", nullptr);
  sample = clCreateKernel(program, "sample", nullptr);
  ASK(STATUS(clCreateKernel(program, "absent", &status)));
  ASK(STATUS(clCreateKernel(program, nullptr, &status)));
  ASK(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  ASK(clGetKernelArgInfo(store, 0, CL_KERNEL_ARG_NAME, 64, host, nullptr));
  ASK(run(store, {1}));
  ASK(clSetKernelArg(store, 2, 4, host));
  ASK(clSetKernelArg(store, 1, 8, host));
  ASK(clSetKernelArg(store, 1, 2, host));
  ASK(clSetKernelArg(store, 1, 4, nullptr));
  ASK(clSetKernelArg(store, 0, 4, &buffer));
  ASK(clSetKernelArg(store, 0, 8, nullptr));
  ASK(clSetKernelArg(staged, 1, 8, &buffer));
  ASK(give(sample, 0, buffer));
  ASK(give(sample, 0, nullptr));
  ASK(clSetKernelArg(sample, 1, 8, nullptr));
  give(store, 0, buffer);
  clSetKernelArg(store, 1, 4, &(number = 7));
  ASK(run(store, {}));
  ASK(run(store, {1, 1, 1, 1}));
  ASK(run(store, {0}));
  ASK(run(store, {0}, {1}));
  ASK(run(store, {10}, {3}));
  ASK(run(store, {2048}, {2048}));
  ASK(run(store, {64, 64}, {64, 64}));
  ASK(run(fixed, {1, 65536}, {8, 1}));
  ASK(run(fixed, {8, 65536}, {8, 1}));
  ASK(run(fixed, {16}));
  ASK(run(fixed, {16}, {16}));
  give(staged, 0, buffer);
  ASK((clSetKernelArg(staged, 1, 48000, nullptr), run(staged, {1})));
  ASK((clSetKernelArg(staged, 1, 49152, nullptr), run(staged, {1})));
  ASK((clSetKernelArg(staged, 1, 60000, nullptr), run(staged, {1})));
  ASK((clSetKernelArg(staged, 1, 1 << 20, nullptr), run(staged, {1})));
  give(lookUp, 0, buffer);
  ASK((makeBuffer(CL_MEM_COPY_HOST_PTR, 65536, host), give(lookUp, 1, made)));
  ASK(run(lookUp, {1}));
  ASK((makeBuffer(CL_MEM_COPY_HOST_PTR, 1 << 20, host), give(lookUp, 1, made)));
  ASK(run(lookUp, {1}));
  ASK(write(buffer, 0, 4096));
}

void maps() {
  ASK(map(buffer, CL_MAP_READ, 0, 0));
  ASK(map(buffer, CL_MAP_READ, 1, 4096));
  ASK(map(buffer, 64, 0, 4));
  ASK(unmap(buffer, host));
  makeBuffer(CL_MEM_COPY_HOST_PTR, 4096, host);
  ASK(map(made, CL_MAP_WRITE, 0, 64));
  void* first = mapped;
  ASK(map(made, CL_MAP_READ, 32, 64));
  ASK(map(made, CL_MAP_WRITE, 1024, 64));
  ASK(write(made, 0, 4));
  ASK(read(made, 0, 4, host + 64));
  ASK(unmap(made, first));

  int* own = (int*)pages(4096);
  makeBuffer(CL_MEM_USE_HOST_PTR, 4096, own);
  give(store, 0, made);
  SHOW(run(store, {1}), own[0]);
  SHOW(map(made, CL_MAP_READ, 0, 4), own[0] + (mapped == own));
  ASK(unmap(made, mapped));
  own[0] = 9;
  SHOW(read(made, 0, 4, &number), number);
  own = (int*)pages(4096);
  makeBuffer(CL_MEM_USE_HOST_PTR, 4096, own);
  own[0] = 9;
  SHOW(read(made, 0, 4, &number), number);
  own[0] = 10;
  SHOW(read(made, 0, 4, &number), number);
  give(store, 0, made);
  run(store, {1});
  SHOW(read(made, 0, 4, &number), own[0]);
  SHOW(clReleaseMemObject(made), own[0]);
  own = (int*)pages(4096);
  makeBuffer(CL_MEM_USE_HOST_PTR, 4096, own);
  own[0] = 11;
  give(lookUp, 0, buffer);
  give(lookUp, 1, made);
  SHOW((run(lookUp, {1}), read(buffer, 0, 4, &number)), number);
  own[0] = 12;
  SHOW((run(lookUp, {1}), read(buffer, 0, 4, &number)), number);
}

void events() {
  ASK(clEnqueueMarkerWithWaitList(queue, 1, nullptr, nullptr));
  clEnqueueMarkerWithWaitList(queue, 0, nullptr, &event);
  ASK(clEnqueueMarkerWithWaitList(queue, 0, &event, nullptr));
  ASK(clWaitForEvents(0, &event));
  ASK(clWaitForEvents(1, &event));
  ASK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 8, host, nullptr));
  ASK(clSetEventCallback(event, CL_COMPLETE, nullptr, nullptr));
}

int main() {
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr);
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  otherContext = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  queue = clCreateCommandQueue(context, device, 0, nullptr);
  host = pages(1 << 20);
  buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4096, host, nullptr);
  devices();
  buffers();
  kernels();
  maps();
  events();
}
