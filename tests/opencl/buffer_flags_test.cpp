#include <doctest/doctest.h>

#include <set>

#include "tests/support/end_to_end.hpp"

namespace warpscope::test {
namespace {

TEST_CASE("a kernel that goes against a buffer's flags gets a warning for each access that ran") {
  const std::string program = "tests/opencl/programs/buffer_flags.cpp";
  for (const std::string executor : {"warps", "threads"}) {
    CAPTURE(executor);
    CHECK(runFile(program, {"--executor", executor}).report.findings.empty());
    const Outcome outcome = runFile(program, {"--executor", executor}, {""});
    CHECK(outcome.out == "14\n");
    CHECK(outcome.status == 0);
    std::multiset<std::string> messages;
    for (const Finding& finding : outcome.report.findings) messages.insert(finding.message);
    const std::multiset<std::string> expected{"read of `out[0]`, whose buffer was created with CL_MEM_WRITE_ONLY",
                                              "write of `in[0]`, whose buffer was created with CL_MEM_READ_ONLY"};
    CHECK(messages == expected);
  }
  const Outcome unoptimised = runFile(program, {}, {"-cl-opt-disable"});
  CHECK(unoptimised.report.findings.size() == 2);
  // The kernel is a string in the program, and findings name that file's lines.
  const std::string source = readFile(projectFile(program));
  for (const char* statement : {"out[i] += in[i];", "in[i] = 0;"})
    CHECK(unoptimised.find(FindingKind::InvalidAddress, lineOf(source, statement)) != nullptr);
}

TEST_CASE("a kernel that is spelled out in literals is reported at the host's lines and columns") {
  const std::string source = R"source(
    #include <CL/cl.h>
    const char* text = "#define TWICE(x) \\\n"
                       "  (2 * (x))\n"
                       "\n"
                       // A comment of the host's.
                       "kernel void run(global int* out) {\n"
                       "  if (out[1] == 1) printf(\"one\\n\");\n"
                       "  out[TWICE(get_global_id(0))] = 0;\n"  // overruns
                       "}\n";
    int main() {
      cl_context context = clCreateContextFromType(0, CL_DEVICE_TYPE_ALL, 0, 0, 0);
      cl_device_id device;
      clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, 0);
      cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, 0, 0);
      cl_program program = clCreateProgramWithSource(context, 1, &text, 0, 0);
      clBuildProgram(program, 0, 0, "", 0, 0);
      cl_kernel kernel = clCreateKernel(program, "run", 0);
      int zeros[2] = {};
      cl_mem out = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, 0);
      clSetKernelArg(kernel, 0, sizeof out, &out);
      const size_t size = 2;
      clEnqueueNDRangeKernel(queue, kernel, 1, 0, &size, 0, 0, 0, 0);
      clFinish(queue);
    })source";
  const Outcome outcome = runSource(source);
  const Finding* overrun = outcome.find(FindingKind::OutOfBounds, lineOf(source, "// overruns"));
  REQUIRE_MESSAGE(overrun != nullptr, outcome.err);
  const SourceLocation& where = overrun->locations.front().where;
  CHECK(outcome.report.sourceLine(where.file, where.line).substr(where.column - 1).starts_with("= 0;"));
}

}  // namespace
}  // namespace warpscope::test
