// Validation on this machine's own device, which is PoCL.

#include <filesystem>

#include "frontend/system/installation.hpp"
#include "tests/validate/validated.hpp"

namespace warpscope::test {
namespace {

constexpr std::string_view kHost = R"(
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
int main(void) {
  static char text[1000];
  const char* source = text;
  size_t count = 0;
  if (!fread(text, 1, sizeof text - 1, fopen("kernel.cl", "r")) || scanf("%zu", &count) != 1) return 9;
  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL)) return 8;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "fill", NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 2 * count * sizeof(int), NULL, NULL);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
  clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof text, text, NULL);
  printf("ran on %s\n", text);
  return clFinish(queue);
})";

struct OpenClProject : Project {
  OpenClProject() {
    write("host.c", kHost);
    write("count", "64\n");
    writeKernel("out[i] = i * i;");
  }
  void writeKernel(const std::string& body) const {
    write("kernel.cl", "kernel void fill(global int* out) { int i = get_global_id(0); " + body + " }");
  }
};

TEST_CASE("the gallery's OpenCL programs agree with PoCL") {
  const Project project;
  size_t programs = 0;
  for (const auto& file : std::filesystem::directory_iterator(projectFile("kernels/opencl"))) {
    if (file.path().extension() != ".cpp") continue;
    ++programs;
    const Validated run(project, {file.path(), "--platform", "pocl"});
    INFO(run.out);
    CHECK(run.status == 0);
    CHECK(run.with("identical", "buffers").size() + run.with("within-tolerance", "buffers").size() >= 2);
    CHECK(run.with("not-compared", "buffers").empty());
    CHECK(run.with("not-compared", "counters").size() == 1);
  }
  CHECK(programs >= 6);
}

TEST_CASE("a kernel that computes something else on the device is reported, and a race is no matter of order") {
  const OpenClProject project;
  project.writeKernel(
      "\n#ifdef __NVPTX__\n out[64] = i; atomic_inc(out + 65); if (i == 9) i = 8;\n#endif\n out[i] = i;");
  const Validated run(project, {"host.c", "--platform", "pocl", "--input", "count"});
  INFO(run.out);
  CHECK(run.status == 1);
  REQUIRE(run.with("differs").size() == 1);
  CHECK(run.with("differs")[0]["subject"] == "`out`");
  CHECK(run.with("differs")[0]["first_differing"] == 9);
  CHECK(contains(run.with("differs")[0]["detail"].get<std::string>(), "data-race"));
}

TEST_CASE("integers are compared exactly behind a typedef and in a struct, and a guess is admitted") {
  const OpenClProject project;
  const auto validateWith = [&](const std::string& type) {
    // As a float, this number would be within the tolerance.
    project.write("kernel.cl", "typedef " + type + R"( T;
      kernel void fill(global T* out) {
        global uint* word = (global uint*)(out + get_global_id(0));
        *word = 0x40102030;
      #ifdef __NVPTX__
        ++*word;
      #endif
      })");
    return Validated(project, {"host.c", "--platform", "pocl", "--input", "count"});
  };
  CHECK(validateWith("uint2").status == 1);
  CHECK(validateWith("struct { uchar red; uchar rest[3]; }").status == 1);
  const Validated mixed = validateWith("struct { float weight; int index; }");
  CHECK(mixed.status == 0);
  CHECK(contains(mixed.out, "the type of `out` is not known"));
}

TEST_CASE("the recorder builds by itself, and its recording notices other input and another kernel") {
  const OpenClProject project;
  succeed(project.warpscope({"record", "--export-recorder", "kit"}));
  succeed(project.run({"make", "-C", "kit", "CXX=g++", "CXXFLAGS=-Wall -Werror"}));
  succeed(project.run({"kit/warpscope-record", "host.c", "--platform", "pocl", "--input", "count"}));
  const Arguments against{"host.c", "--against", "host.recording", "--input", "count"};
  const Validated run(project, against);
  CHECK_MESSAGE(run.status == 0, run.out);
  CHECK(run.with("identical", "buffers").size() == 1);
  CHECK(run.with("identical", "output").size() == 1);

  project.writeKernel("out[i] = i * i + 0;");
  project.write("count", "64 \n");
  const Validated stale(project, against);
  CHECK(stale.status == 3);
  CHECK(contains(stale.out, "the source of the OpenCL kernels has changed"));
  CHECK(contains(stale.out, "other input: `stdin`"));
}

TEST_CASE("with no device nothing is compared, and an earlier recording is kept") {
  const OpenClProject project;
  const std::string earlier = R"({"warpscope_recording":1})";
  project.write("host.recording", earlier);
  const auto runWith = [&](const char* variable, const std::string& value, Arguments arguments) {
    arguments.insert(arguments.begin(), installation::program());
    return runTool({.arguments = arguments, .environment = {{variable, value}}, .folder = project.folder()});
  };
  checkRefused(runWith("CUDA_VISIBLE_DEVICES", "", {"validate", projectFile("kernels/saxpy.cu")}), "there is no GPU");
  checkRefused(
      runWith("OCL_ICD_VENDORS", installation::libraryFolder() + "/vendors/", {"record", "host.c", "--input", "count"}),
      "no OpenCL platform is installed, other than the simulator");
  checkRefused(project.warpscope({"record", "host.c", "--input", "count", "--platform", "abacus"}),
               "Portable Computing Language");
  checkRefused(project.warpscope({"record", "host.c", "-o", "host.c"}), "would overwrite");
  checkRefused(project.warpscope({"record", "host.c", "-o", "kernel.cl"}), "would overwrite");
  checkRefused(project.warpscope({"record", "host.c", "-o", "count", "--", "count"}), "would overwrite");
  checkRefused(project.warpscope({"record", "host.c", "-o", "count"}), "not a recording");
  checkRefused(project.warpscope({"validate", "host.c", "--json", "kernel.cl"}), "would overwrite");
  checkRefused(project.warpscope({"validate", "host.c", "--json", "count", "--", "count"}), "would overwrite");
  CHECK(readFile(project.path("host.recording")) == earlier);
}

}  // namespace
}  // namespace warpscope::test
