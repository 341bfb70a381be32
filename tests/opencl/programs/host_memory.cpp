// Each line with a comment misuses the host's memory, or a mapping.
#include "harness.hpp"

int main() {
  start();
  cl_program program = fromSource(R"(
    kernel void set(global int* values) { values[get_global_id(0)] = 7; }
    kernel void look(global int* out, constant int* table) { *out = table[0]; })");
  OK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));

  int few[4] = {}, behind = 1;
  int* block = static_cast<int*>(calloc(16, 1));
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 64, block, &status);  // copied at creation
  OK(run(bind(program, "set", buffer), 16, 16));
  OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 64, few, 0, nullptr, nullptr));     // read back
  OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 64, block, 0, nullptr, nullptr));  // written
  EXPECT(few[3] == 7 && behind == 1);

  void* mapped =
      clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 16, 0, nullptr, nullptr, &status);  // mapped
  clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 8, 16, 0, nullptr, nullptr, &status);
  EXPECT(status == CL_INVALID_OPERATION);
  OK(run(bind(program, "set", buffer), 1, 1) | clFinish(queue));
  OK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr));

  int results[4] = {}, forgotten[4] = {};
  cl_mem cached = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof results, results, &status);
  cl_mem unread = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof forgotten, forgotten, &status);  // never mapped
  OK(run(bind(program, "set", cached), 4, 4) | run(bind(program, "set", unread), 4, 4) | clFinish(queue));
  EXPECT(results[0] == 0);
  mapped = clEnqueueMapBuffer(queue, cached, CL_TRUE, CL_MAP_READ, 0, sizeof results, 0, nullptr, nullptr, &status);
  EXPECT(mapped == results && results[3] == 7);
  OK(clEnqueueUnmapMemObject(queue, cached, mapped, 0, nullptr, nullptr));

  cl_mem table = newBuffer(1 << 17, calloc(1 << 17, 1));
  const cl_buffer_region askew = {128, 128};
  clCreateSubBuffer(table, 0, CL_BUFFER_CREATE_TYPE_REGION, &askew, &status);
  EXPECT(status == CL_MISALIGNED_SUB_BUFFER_OFFSET);
  OK(run(bind(program, "look", buffer, table), 1, 1) | clFinish(queue));
  puts("done");
}
