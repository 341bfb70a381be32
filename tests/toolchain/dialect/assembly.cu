// One macro or file may hold the host's assembly and PTX, and each keeps its own use of the percent sign.
// prints: 5 6 asm("%laneid" :) 31 32 1
#include <cstdio>

#define READ(result, text) asm volatile(text : "=r"(result))

struct Map { int region; };

__global__ void kernel() {
  int lane, width, flag;
  READ(lane, "mov.u32 %0, " "%laneid;");
  READ(width, "mov.u32 %0, %%ntid.x;");
  asm volatile(".reg .pred %p99;");
  asm volatile("setp.eq.u32 %%p99, %1, 31; selp.u32 %0, 1, 0, %%p99;" : "=r"(flag) : "r"(lane));
  if (lane == 31) printf("%d %d %d\n", lane, width, flag);
}

int main() {
  Map map{5};
  int six = 6;
#ifdef __x86_64__
  asm("movl %k1, %0" : "=r"(map.region) : "r"(0x700000005L));
  READ(six, "movl $6, %k0");
#endif
  printf("%d %d %s ", map.region, six, R"(asm("%laneid" :))");
  fflush(stdout);
  kernel<<<1, 32>>>();
  cudaDeviceSynchronize();
}
