// Runs each kernel of bugs.cl. Arguments: that file, and its build options.
#include "harness.hpp"

int main(int, char** argv) {
  start();
  cl_program program = buildFile(argv[1], argv[2]);
  const bool fixed = strstr(argv[2], "FIXED=1") != nullptr;
  float zeros[64] = {};
  cl_mem out = newBuffer(sizeof zeros, zeros), small = newBuffer(60 * sizeof(float));
  cl_mem in = newBuffer(sizeof zeros, fixed ? zeros : nullptr), released = newBuffer(4);
  const cl_buffer_region half = {0, sizeof zeros / 2};
  cl_mem part = clCreateSubBuffer(out, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, &status);
  const cl_image_format format = {CL_R, CL_FLOAT};
  const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 64, 1};
  cl_mem image = clCreateImage(context, 0, &format, &shape, nullptr, &status);

  run(bind(program, "overrun", small, 60), 64, 64);
  run(bind(program, "localOverrun", out, Local{sizeof zeros}, Local{sizeof zeros}), 64, 64);
  run(bind(program, "race", out), 64, 64);
  run(bind(program, "count", out), 128, 64);
  run(bind(program, "copy", out, in), 64, 64);
  OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof zeros, zeros, 0, nullptr, nullptr));
  run(bind(program, "twoBarriers", out), 64, 64);
  run(bind(program, "skippedBarrier", out), 64, 64);
  run(bind(program, "paint", image), 64, 64);
  run(bind(program, "fillPart", part), 32, 32);
  cl_kernel late = bind(program, "late", released);
  if (!fixed) clReleaseMemObject(released);
  run(late, 1, 1);

  if (!fixed) return 0;
  const cl_mem objects[] = {out, small, in, part, image, released};
  for (cl_mem object : objects) OK(clReleaseMemObject(object));
}
