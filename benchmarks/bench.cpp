// Times the kernels of kernels.inc. Prints "name nanoseconds-per-thread checksum" for each.
//   as CUDA:    compile with -x cu -I FOLDER, where FOLDER holds kernels.inc
//   as OpenCL:  c++ -O2 -I FOLDER bench.cpp -lOpenCL, and run in FOLDER
// Arguments: [side = 1024] [repeats = 3] [only this kernel]. The inputs change before every launch.
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <vector>

struct Shape {
  unsigned gridX, gridY, blockX, blockY;
};

// Straight from the kernel, since a simulator may give the C library's clocks its own time.
static double nanoseconds() {
  timespec t;
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1e9 + t.tv_nsec;
}

#ifdef __CUDACC__
#define KERNEL(name) \
  __global__ void name(const float* a, const float* b, const double* d, const unsigned* u, float* out, int n)
#define GLOBAL
#define SHARED __shared__
#define BARRIER __syncthreads()
#define ATOMIC_ADD atomicAdd
#define TX int(threadIdx.x)
#define TY int(threadIdx.y)
#define BX int(blockIdx.x)
#define BY int(blockIdx.y)
#include <kernels.inc>
#define NAMED(kernel) #kernel, kernel
using Buffer = void*;
using Kernel = void (*)(const float*, const float*, const double*, const unsigned*, float*, int);
static Buffer allocate(size_t bytes) {
  Buffer p;
  cudaMalloc(&p, bytes);
  return p;
}
static void release(Buffer p) { cudaFree(p); }
static void upload(Buffer p, const void* from, size_t bytes) { cudaMemcpy(p, from, bytes, cudaMemcpyHostToDevice); }
static void download(Buffer p, void* to, size_t bytes) { cudaMemcpy(to, p, bytes, cudaMemcpyDeviceToHost); }
static void launch(Kernel k, Shape s, const Buffer (&p)[5], int n) {
  k<<<dim3(s.gridX, s.gridY), dim3(s.blockX, s.blockY)>>>((float*)p[0], (float*)p[1], (double*)p[2], (unsigned*)p[3],
                                                          (float*)p[4], n);
  if (cudaDeviceSynchronize() != cudaSuccess) exit(1);
}
#else
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <fstream>
#include <sstream>
#define ONLY_CASES
#include <kernels.inc>
#define NAMED(kernel) #kernel, clCreateKernel(device().program, #kernel, nullptr)
using Buffer = cl_mem;
using Kernel = cl_kernel;
struct Device {
  cl_context context;
  cl_command_queue queue;
  cl_program program;
};
static Device open() {
  cl_platform_id platform;
  cl_device_id id;
  if (clGetPlatformIDs(1, &platform, nullptr) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr)) exit(1);
  std::stringstream text;
  text
      << "#define KERNEL(name) __kernel void name(__global const float* a, __global const float* b, __global const "
         "double* d, "
         "__global const unsigned* u, __global float* out, int n)\n"
         "#define GLOBAL __global\n#define SHARED __local\n#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)\n"
         "#define ATOMIC_ADD atomic_add\n#define expf exp\n#define logf log\n#define sqrtf sqrt\n#define rsqrtf rsqrt\n"
         "#define fmaxf fmax\n#define sinf sin\n#define cosf cos\n"
         "#define TX (int)get_local_id(0)\n#define TY (int)get_local_id(1)\n"
         "#define BX (int)get_group_id(0)\n#define BY (int)get_group_id(1)\n"
      << std::ifstream("kernels.inc").rdbuf();
  std::string source = text.str();
  const char* chars = source.c_str();
  Device d;
  d.context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
  d.queue = clCreateCommandQueue(d.context, id, 0, nullptr);
  d.program = clCreateProgramWithSource(d.context, 1, &chars, nullptr, nullptr);
  if (clBuildProgram(d.program, 1, &id, "", nullptr, nullptr)) exit(1);
  return d;
}
static Device& device() {
  static Device d = open();
  return d;
}
static Buffer allocate(size_t bytes) {
  return clCreateBuffer(device().context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
}
static void release(Buffer p) { clReleaseMemObject(p); }
static void upload(Buffer p, const void* from, size_t bytes) {
  clEnqueueWriteBuffer(device().queue, p, CL_TRUE, 0, bytes, from, 0, nullptr, nullptr);
}
static void download(Buffer p, void* to, size_t bytes) {
  clEnqueueReadBuffer(device().queue, p, CL_TRUE, 0, bytes, to, 0, nullptr, nullptr);
}
static void launch(Kernel k, Shape s, const Buffer (&p)[5], int n) {
  for (int i = 0; i < 5; ++i) clSetKernelArg(k, i, sizeof p[i], &p[i]);
  clSetKernelArg(k, 5, sizeof n, &n);
  size_t local[] = {s.blockX, s.blockY}, global[] = {size_t(s.gridX) * s.blockX, size_t(s.gridY) * s.blockY};
  if (clEnqueueNDRangeKernel(device().queue, k, 2, nullptr, global, local, 0, nullptr, nullptr) ||
      clFinish(device().queue))
    exit(1);
}
#endif

int main(int argc, char** argv) {
  const unsigned side = argc > 1 ? atoi(argv[1]) : 1024, count = side * side, room = std::max(count, 256u * 256);
  const int repeats = argc > 2 ? atoi(argv[2]) : 3;
  std::vector<float> floats(room + repeats);
  std::vector<double> doubles(room + repeats), zeros(room);
  std::vector<unsigned> random(room + repeats);
  unsigned state = 1;
  for (size_t i = 0; i < floats.size(); ++i)
    doubles[i] = floats[i] = i % 13, random[i] = (state = state * 1664525u + 1013904223u) >> 4;
  const Buffer buffers[5] = {allocate(room * 4), allocate(room * 4), allocate(room * 8), allocate(room * 4),
                             allocate(room * 8)};
  auto refill = [&](int shift) {
    upload(buffers[0], &floats[shift], room * 4);
    upload(buffers[1], &floats[shift], room * 4);
    upload(buffers[2], &doubles[shift], room * 8);
    upload(buffers[3], &random[shift], room * 4);
    upload(buffers[4], zeros.data(), room * 8);
  };
  auto time = [&](const char* name, Kernel kernel, auto element, Shape s, int n) {
    if (argc > 3 && strcmp(argv[3], name)) return;
    double best = 1e30;
    for (int shift = repeats; shift >= 0; --shift) {  // The first launch pays for any compilation, and is not timed.
      refill(shift);
      const double start = nanoseconds();
      launch(kernel, s, buffers, n);
      if (shift < repeats) best = std::min(best, nanoseconds() - start);
    }
    std::vector<decltype(element)> result(room * 8 / sizeof element);
    download(buffers[4], result.data(), room * 8);
    printf("%s %.3f %.0f\n", name, best / s.gridX / s.gridY / s.blockX / s.blockY,
           std::accumulate(result.begin(), result.end(), 0.0));
  };
  const Shape line{count / 256, 1, 256, 1}, square{side / 16, side / 16, 16, 16};
  const auto blocks = [](unsigned threads) { return Shape{std::max(threads / 256, 1u), 1, 256, 1}; };
#define CASE(kernel, Element, shape, n) time(NAMED(kernel), (Element)0, shape, n);
  CASES
  for (Buffer buffer : buffers) release(buffer);
}
