/* Each case lacks one wait, unless the program is given an argument. The lines to be named end in "// wait: CASE". */
#define CL_TARGET_OPENCL_VERSION 120
#define _DEFAULT_SOURCE
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kCount = 64, kBytes = kCount * sizeof(int), kLarge = 1 << 16 };

static const char* source = "kernel void produce(global int* data) { data[get_global_id(0)] = 1; }";
static const int zero = 0, constants[kLarge / sizeof(int)] = {1};
static int waits, failures;
static cl_context context;
static cl_command_queue one, two, loose;
static cl_kernel kernel;
static cl_mem buffer;

static cl_event produce(cl_command_queue queue, cl_mem into) {
  const size_t size = kCount;
  cl_event event;
  clSetKernelArg(kernel, 0, sizeof into, &into);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, &event);
  return event;
}

static void betweenQueues(void) {
  int result[kCount];
  const cl_event done = produce(one, buffer);
  clEnqueueReadBuffer(two, buffer, CL_TRUE, 0, kBytes, result, waits, waits ? &done : NULL, NULL);  // wait: queues
}

static void outOfOrder(void) {
  produce(loose, buffer);
  if (waits) clEnqueueBarrierWithWaitList(loose, 0, NULL, NULL);
  clEnqueueFillBuffer(loose, buffer, &zero, sizeof zero, 0, kBytes, 0, NULL, NULL);  // wait: out of order
}

static void throughASubBuffer(void) {
  const cl_buffer_region region = {1024, kBytes};
  const cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
  produce(one, part);
  clEnqueueFillBuffer(two, buffer, &zero, sizeof zero, 0, 1024, 0, NULL, NULL);
  if (waits) clFinish(one);
  clEnqueueFillBuffer(two, buffer, &zero, sizeof zero, 1024, 4, 0, NULL, NULL);  // wait: sub-buffer
  clReleaseMemObject(part);
}

static void readIntoTheStack(void) {
  int result = 0;
  produce(one, buffer);
  clEnqueueReadBuffer(one, buffer, CL_FALSE, 0, sizeof result, &result, 0, NULL, NULL);
  failures += printf("%s", "") != 0 || fflush(stdout) != 0;
  if (waits) clFinish(one);
  failures += result != 1;  // wait: stack
  clFinish(one);
}

static void sourceChangedUnderAWrite(void) {
  char* const bytes = calloc(kLarge, 1);
  clEnqueueWriteBuffer(one, buffer, CL_FALSE, 0, kLarge, constants, 0, NULL, NULL);
  clEnqueueWriteBuffer(one, buffer, CL_FALSE, 0, kLarge, bytes, 0, NULL, NULL);
  if (waits) clFinish(one);
  ((volatile char*)bytes)[kLarge / 2] = 1;  // wait: source
  clFinish(one);
  free(bytes);
}

static void sourceFreedUnderAWrite(void) {
  /* So large a block has pages of its own, which go back to the system. */
  char* const bytes = calloc(64 << 20, 1);
  clEnqueueWriteBuffer(one, buffer, CL_FALSE, 0, kLarge, bytes + kLarge, 0, NULL, NULL);
  if (waits) clFinish(one);
  free(bytes);  // wait: free
  clFinish(one);
}

static void mapReadEarly(void) {
  cl_event mapped;
  cl_int status = CL_QUEUED;
  produce(one, buffer);
  int* const data = clEnqueueMapBuffer(one, buffer, CL_FALSE, CL_MAP_READ, 0, kBytes, 0, NULL, &mapped, NULL);
  while (waits && status != CL_COMPLETE)
    clGetEventInfo(mapped, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  failures += data[3] != 1;  // wait: map
  clEnqueueUnmapMemObject(one, buffer, data, 0, NULL, NULL);
}

static void timeReadEarly(void) {
  const cl_event done = produce(one, buffer);
  cl_ulong end;
  if (waits) clWaitForEvents(1, &done);
  clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);  // wait: time
}

int main(int count, char** arguments) {
  waits = count > 1;
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  one = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
  two = clCreateCommandQueue(context, device, 0, NULL);
  loose = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  const cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, "", NULL, NULL);
  kernel = clCreateKernel(program, "produce", NULL);
  buffer = clCreateBuffer(context, 0, kLarge, NULL, NULL);

  if (waits && strcmp(arguments[1], "deadlock") == 0) {
    const cl_event never = clCreateUserEvent(context, NULL);
    clEnqueueBarrierWithWaitList(one, 1, &never, NULL);
    failures += clWaitForEvents(1, &never) == CL_SUCCESS;  // never returns
  } else {
    void (*const cases[])(void) = {betweenQueues, outOfOrder, throughASubBuffer, readIntoTheStack,
                                   sourceChangedUnderAWrite, sourceFreedUnderAWrite, mapReadEarly, timeReadEarly};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; ++i) {
      cases[i]();
      failures += (clFinish(one) | clFinish(two) | clFinish(loose)) != CL_SUCCESS;
    }
  }
  clReleaseMemObject(buffer);
  puts(failures == 0 ? "done" : "failed");
  return 0;
}
