#include <doctest/doctest.h>

#include "tests/support/end_to_end.hpp"

namespace warpscope::test {

TEST_CASE("a device counts the memory of graphs as an H100 does") {
  const Outcome outcome = runSource(R"(
void show() {
  for (int attribute = 0; attribute < 4; ++attribute) {
    unsigned long long bytes = 1;
    cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttributeType(attribute), &bytes);
    printf("%g ", bytes / 1048576.0);
  }
  puts("");
}
int main() {
  cudaStream_t stream; cudaGraph_t graph; cudaGraphExec_t runnable; void *kept, *freed;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&kept, 1 << 20, stream);
  cudaMallocAsync(&freed, 40 << 20, stream);
  cudaFreeAsync(freed, stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&runnable, graph, 0), show();
  cudaGraphLaunch(runnable, stream), cudaStreamSynchronize(stream), show();
  cudaDeviceGraphMemTrim(0), show();
  cudaFree(kept), show();
  cudaDeviceGraphMemTrim(0), show();
  unsigned long long zero = 0;
  cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &zero);
  cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrReservedMemHigh, &zero), show();
})");
  INFO(outcome.err);
  CHECK(outcome.out == "0 0 0 0 \n64 64 96 96 \n32 64 32 96 \n32 64 32 96 \n0 64 0 96 \n0 0 0 0 \n");
}

}  // namespace warpscope::test
