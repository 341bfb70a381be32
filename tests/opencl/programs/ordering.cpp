// Runs each kernel of ordering.cl. Arguments: that file, and its build options.
#include "harness.hpp"

int main(int, char** argv) {
  start();
  cl_program program = buildFile(argv[1], argv[2]);
  cl_kernel kernels[32];
  cl_uint count = 0;
  OK(clCreateKernelsInProgram(program, 32, kernels, &count));
  for (cl_uint i = 0; i < count; ++i) {
    int zeros[512] = {};
    const cl_image_format format = {CL_R, CL_SIGNED_INT32};
    const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 64, 1};
    cl_uint arguments = 0;
    OK(clGetKernelInfo(kernels[i], CL_KERNEL_NUM_ARGS, sizeof arguments, &arguments, nullptr));
    cl_mem memory =
        arguments == 1 ? clCreateImage(context, 0, &format, &shape, nullptr, &status) : newBuffer(sizeof zeros, zeros);
    OK(setArgument(kernels[i], 0, memory));
    if (arguments == 2) OK(setArgument(kernels[i], 1, Local{128 * sizeof(int)}));
    OK(run(kernels[i], 128, 64));
    OK(clFinish(queue));
    OK(clReleaseMemObject(memory));
  }
}
