// A kernel adds `in` to `out` and clears `in`. With an argument, the buffers' flags forbid two of its accesses.
// That argument is the build's options.
#include "harness.hpp"

constexpr const char* kSource = R"(__kernel void drain(__global int* in, __global int* out, int never) {
  const size_t i = get_global_id(0);
  out[i] += in[i];
  in[i] = 0;
  if (never) in[i + 32] = 1;
  if (i == 0) ((__global int4*)out)[8].zy = (int2)(1, 2);
})";

int main(int count, char** arguments) {
  start();
  int values[64] = {7};
  const auto make = [&](cl_mem_flags flags) {
    return clCreateBuffer(context, (count > 1 ? flags : 0) | CL_MEM_COPY_HOST_PTR, sizeof values, values, &status);
  };
  cl_mem in = make(CL_MEM_READ_ONLY), out = make(CL_MEM_WRITE_ONLY);
  cl_program program = fromSource(kSource);
  OK(clBuildProgram(program, 0, nullptr, count > 1 ? arguments[1] : "", nullptr, nullptr));
  cl_kernel kernel = bind(program, "drain", in, out, 0);
  OK(run(kernel, 32, 32));
  download(out, values);
  printf("%d\n", values[0]);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseMemObject(in);
  clReleaseMemObject(out);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}
