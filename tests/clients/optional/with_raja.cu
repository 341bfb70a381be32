// Loops, reductions, scans, teams and shared memory in RAJA. An argument plants a mistake.

#include <RAJA/RAJA.hpp>
#include <cstdio>
#include <string>

constexpr int kCount = 20000, kRows = 64, kColumns = 128;
using Loop = RAJA::cuda_exec<256>;

bool loopsAreRight(int* values, int* sums, int shift) {
  const RAJA::TypedRangeSegment<int> all(0, kCount);
  RAJA::forall<Loop>(all, RAJA::Name("fill"), [=] RAJA_DEVICE(int i) {
    values[i + shift] = i % 7;  // shifted
  });
  RAJA::ReduceSum<RAJA::cuda_reduce, long> total(0);
  RAJA::forall<Loop>(all, RAJA::Name("total"), [=] RAJA_DEVICE(int i) { total += values[i]; });
  RAJA::exclusive_scan<Loop>(RAJA::make_span(values, kCount), RAJA::make_span(sums, kCount));
  long expected = 0;
  bool isRight = true;
  for (int i = 0; i < kCount; expected += i++ % 7) isRight &= sums[i] == expected;
  return isRight && total.get() == expected;
}

bool teamsAreRight(int* results) {
  using Teams = RAJA::LoopPolicy<RAJA::cuda_block_x_direct>;
  using Threads = RAJA::LoopPolicy<RAJA::cuda_thread_x_loop>;
  const RAJA::TypedRangeSegment<int> rows(0, kRows), columns(0, kColumns);
  RAJA::launch<RAJA::LaunchPolicy<RAJA::cuda_launch_t<false>>>(
      RAJA::LaunchParams(RAJA::Teams(kRows), RAJA::Threads(kColumns)), [=] RAJA_DEVICE(RAJA::LaunchContext team) {
        RAJA::loop<Teams>(team, rows, [&](int row) {
          RAJA_TEAM_SHARED int tile[kColumns];
          RAJA::loop<Threads>(team, columns, [&](int i) { tile[i] = row + i; });
          team.teamSync();
          RAJA::loop<Threads>(team, columns, [&](int i) { results[row * kColumns + i] = tile[kColumns - 1 - i]; });
        });
      });
  return results[kColumns] == kColumns;
}

int main(int count, char** arguments) {
  int *values, *sums;
  cudaMallocManaged(&values, kCount * sizeof(int));
  cudaMallocManaged(&sums, kCount * sizeof(int));
  const bool overruns = count > 1 && std::string(arguments[1]) == "overrun";
  std::puts(loopsAreRight(values, sums, overruns ? 1 : 0) && teamsAreRight(sums) ? "right" : "wrong");
  cudaFree(values);
  cudaFree(sums);
}
