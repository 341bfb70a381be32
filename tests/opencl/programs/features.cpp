// Uses the API and the language correctly, and prints each expectation that fails. Argument: features.cl.
#include "harness.hpp"

static cl_program program;

static void rangesAndArguments() {
  cl_mem out = newBuffer(16);
  const size_t offset[] = {10, 20}, global[] = {6, 2};
  OK(clEnqueueNDRangeKernel(queue, bind(program, "range", out), 2, offset, global, nullptr, 0, nullptr, nullptr));
  cl_ulong words[2];
  download(out, words);
  EXPECT(words[0] == 11220 && words[1] == 11221);

  const struct {
    cl_char tag;
    cl_float4 scale;
    cl_double bias;
  } settings = {1, {{0, 0, 0, 2}}, 0.25};
  int table[] = {1, 40};
  cl_mem constants = newBuffer(sizeof table, table);
  OK(run(bind(program, "values", out, settings, cl_char{-8}, cl_float3{{1, 2, 3}}, constants), 1, 1));
  double results[2];
  download(out, results);
  EXPECT(results[0] == 38.25 && results[1] == 270);

  cl_long wide[2] = {};
  OK(clEnqueueFillBuffer(queue, out, wide, 8, 0, 16, 0, nullptr, nullptr));
  OK(run(bind(program, "atomics", out), 100, 0));
  download(out, wide);
  EXPECT(wide[0] == 100L << 32 && wide[1] == -99);
  OK(run(bind(program, "print", 3), 1, 1));
  OK(clReleaseMemObject(out) | clReleaseMemObject(constants));
}

static void buffers() {
  int data[160];
  for (int i = 0; i < 160; ++i) data[i] = i;
  cl_mem whole = newBuffer(sizeof data, data);
  const cl_buffer_region upper = {512, 128};
  cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &upper, &status);
  OK(run(bind(program, "reverse", part, Local{128}), 32, 32));
  OK(run(bind(program, "reverse", whole, Local{16}), 4, 4));
  download(whole, data);
  EXPECT(data[0] == 3 && data[4] == 4 && data[128] == 159 && data[159] == 128);

  static const int kConstant[32] = {1};
  cl_mem constant = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, 128, (void*)kConstant, &status);
  const cl_buffer_region lower = {0, 64};
  cl_mem constantPart = clCreateSubBuffer(constant, 0, CL_BUFFER_CREATE_TYPE_REGION, &lower, &status);
  OK(run(bind(program, "reverse", constantPart, Local{4}), 1, 1));
  OK(clReleaseMemObject(constantPart) | clReleaseMemObject(constant));

  int corner[4];
  const size_t origin[] = {4, 1, 0}, zero[3] = {}, region[] = {8, 2, 1}, beside[] = {12, 1, 0};
  OK(clEnqueueCopyBufferRect(queue, whole, whole, origin, beside, region, 32, 0, 32, 0, 0, nullptr, nullptr));
  OK(clEnqueueReadBufferRect(queue, whole, CL_TRUE, beside, zero, region, 32, 0, 0, 0, corner, 0, nullptr, nullptr));
  EXPECT(corner[0] == 9 && corner[1] == 10 && corner[2] == 17 && corner[3] == 18);

  cl_mem fresh = newBuffer(4);
  void* mapped = clEnqueueMapBuffer(queue, fresh, CL_TRUE, CL_MAP_WRITE, 0, 4, 0, nullptr, nullptr, &status);
  *static_cast<int*>(mapped) = 5;
  OK(clEnqueueUnmapMemObject(queue, fresh, mapped, 0, nullptr, nullptr));
  OK(run(bind(program, "incrementTwice", fresh), 1, 1));
  int one[1];
  download(fresh, one);
  EXPECT(one[0] == 7);

  // A sub-buffer keeps its parent.
  bool destroyed = false;
  OK(clSetMemObjectDestructorCallback(whole, [](cl_mem, void* flag) { *static_cast<bool*>(flag) = true; }, &destroyed));
  OK(clReleaseMemObject(whole) | clReleaseMemObject(fresh));
  EXPECT(!destroyed);
  OK(clReleaseMemObject(part));
  EXPECT(destroyed);
}

static void events() {
  int value = 0, calls = 0;
  cl_mem inPlace = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof value, &value, &status);
  cl_event gate = clCreateUserEvent(context, &status), done;
  OK(clEnqueueTask(queue, bind(program, "increment", inPlace), 1, &gate, &done));
  OK(clSetEventCallback(done, CL_COMPLETE, [](cl_event, cl_int, void* count) { ++*static_cast<int*>(count); }, &calls));
  OK(run(bind(program, "increment", inPlace), 1, 1));
  OK(clEnqueueReadBuffer(queue, inPlace, CL_FALSE, 0, sizeof value, &value, 0, nullptr, nullptr));
  OK(clReleaseMemObject(inPlace));
  EXPECT(calls == 0);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clFinish(queue));
  EXPECT(value == 2 && calls == 1);

  cl_ulong start = 0, end = 0;
  OK(clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr));
  OK(clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr));
  EXPECT(start > 0 && end > start);

  cl_event failed = clCreateUserEvent(context, &status);
  OK(clEnqueueMarkerWithWaitList(queue, 1, &failed, &done));
  OK(clSetUserEventStatus(failed, -1));
  EXPECT(clWaitForEvents(1, &done) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

static cl_mem newImage(cl_image_format format, cl_image_desc shape, void* texels) {
  return clCreateImage(context, texels != nullptr ? CL_MEM_COPY_HOST_PTR : 0, &format, &shape, texels, &status);
}

static void images() {
  cl_uchar colors[] = {0, 0, 0, 0, 255, 0, 51, 255};
  float densities[] = {0, 1, 2, 3, 4, 5, 6, 7};
  cl_mem plane = newImage({CL_BGRA, CL_UNORM_INT8}, {CL_MEM_OBJECT_IMAGE2D, 2, 1}, colors);
  cl_mem volume = newImage({CL_R, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE3D, 2, 2, 2}, densities);
  cl_mem target = newImage({CL_RGBA, CL_HALF_FLOAT}, {CL_MEM_OBJECT_IMAGE2D, 2, 1}, nullptr);
  const size_t zero[3] = {}, all[] = {2, 1, 1};
  const float color[] = {1, 0.5F, -2, 0};
  const size_t first[] = {1, 1, 1};
  OK(clEnqueueFillImage(queue, target, color, zero, first, 0, nullptr, nullptr));

  float read[5][4];
  cl_mem out = newBuffer(sizeof read);
  cl_sampler repeating = clCreateSampler(context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR, &status);
  OK(run(bind(program, "images", out, plane, volume, repeating, target), 1, 1));
  download(out, read);
  const float expected[5][4] = {{0.2F, 0, 1, 1}, {0, 0, 0, 0}, {3.5F, 0, 0, 1}, {4.5F, 0, 0, 1}, {2, 2, 2, 0}};
  EXPECT(memcmp(read, expected, sizeof read) == 0);

  cl_half halves[8];
  const cl_half written[] = {0x3C00, 0x3800, 0xC000, 0, 0x3C00, 0x3800, 0xC000, 0};
  OK(clEnqueueReadImage(queue, target, CL_TRUE, zero, all, 0, 0, halves, 0, nullptr, nullptr));
  EXPECT(memcmp(halves, written, sizeof halves) == 0);
  OK(clReleaseMemObject(plane) | clReleaseMemObject(volume) | clReleaseMemObject(target) | clReleaseMemObject(out));
}

static void linkingAndBinaries() {
  cl_program header = fromSource("int answer(void);");
  const cl_program parts[] = {
      fromSource("int answer(void) { return ANSWER; }"),
      fromSource("#include \"lib/answer.h\"\nkernel void ask(global int* a) { *a = answer(); }")};
  const char* name = "lib/answer.h";
  for (cl_program part : parts) OK(clCompileProgram(part, 0, nullptr, "-D ANSWER=42", 1, &header, &name, 0, nullptr));
  cl_program linked = clLinkProgram(context, 0, nullptr, "", 2, parts, nullptr, nullptr, &status);
  OK(status);

  size_t size = 0;
  OK(clGetProgramInfo(linked, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
  const unsigned char* binary = new unsigned char[size];
  OK(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof binary, &binary, nullptr));
  cl_program loaded = clCreateProgramWithBinary(context, 1, &device, &size, &binary, nullptr, &status);
  OK(clBuildProgram(loaded, 0, nullptr, nullptr, nullptr, nullptr));

  cl_program newer = fromSource("kernel void idle() {}");
  OK(clBuildProgram(newer, 0, nullptr, "-cl-std=CL2.0", nullptr, nullptr));
  EXPECT(strstr(logOf(newer), "the device has OpenCL C 1.2") != nullptr);

  int answer[1];
  cl_mem out = newBuffer(sizeof answer);
  OK(run(bind(loaded, "ask", out), 1, 1));
  download(out, answer);
  EXPECT(answer[0] == 42);
  OK(clReleaseMemObject(out));
}

int main(int, char** argv) {
  start();
  program = buildFile(argv[1]);
  rangesAndArguments();
  buffers();
  events();
  images();
  linkingAndBinaries();
}
