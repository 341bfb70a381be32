// NVTX in C and in C++.
#include <nvtx3/nvtx3.hpp>
#include <thread>

__global__ void first() {}
__global__ void second() {}

struct Solver {
  static constexpr const char* name = "solver";
};

void step() {
  NVTX3_FUNC_RANGE();
  first<<<1, 1>>>();
  const nvtx3::scoped_range_in<Solver> inner{"inner", nvtx3::rgb{1, 2, 3}};
  second<<<1, 1>>>();
  second<<<1, 1>>>();
}

int main() {
  first<<<1, 1>>>();
  step();
  step();
  const nvtxRangeId_t whole = nvtxRangeStartW(L"\u00e9\u20ac");
  nvtxRangePushA("of another thread");
  std::thread([] { first<<<1, 1>>>(); }).join();
  nvtxRangePop();
  nvtxRangeEnd(whole);
  first<<<1, 1>>>();
  cudaDeviceSynchronize();
  return nvtxRangePop() >= 0;
}
