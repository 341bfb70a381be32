// Thrust, CUB and libcu++, in the forms that both CCCL 3 and the distribution's older libraries have.
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>

#include <algorithm>
#include <cstdio>
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>
#include <cuda/std/array>
#include <vector>

constexpr int kCount = 3000, kThreads = 128;

__global__ void lastOfScan(const int* in, int* total) {
  __shared__ cub::BlockScan<int, kThreads>::TempStorage room;
  cuda::std::array<int, 2> own{in[threadIdx.x], 0};
  cub::BlockScan<int, kThreads>(room).InclusiveSum(own[0], own[1]);
  if (threadIdx.x == kThreads - 1) cuda::atomic_ref<int, cuda::thread_scope_device>(*total) += own[1];
}

int main() {
  std::vector<int> numbers(kCount), back(kCount);
  for (int i = 0; i < kCount; ++i) numbers[i] = i * 7 % kCount;
  thrust::device_vector<int> keys(numbers.begin(), numbers.end()), kept(kCount), total(1);
  thrust::sort(keys.begin(), keys.end());
  thrust::copy(keys.begin(), keys.end(), back.begin());
  std::sort(numbers.begin(), numbers.end());

  const auto end = thrust::copy_if(keys.begin(), keys.end(), kept.begin(), [] __device__(int x) { return x % 2 == 1; });
  thrust::inclusive_scan(kept.begin(), end, kept.begin());
  const auto twice = [] __host__ __device__(int x) { return 2 * x; };
  const int sum = thrust::transform_reduce(keys.begin(), keys.end(), twice, 0, thrust::plus<int>());
  lastOfScan<<<2, kThreads>>>(keys.data().get(), total.data().get());

  // The first n odd numbers add up to n squared.
  const bool right = back == numbers && end - kept.begin() == kCount / 2 && end[-1] == kCount * kCount / 4 &&
                     sum == kCount * (kCount - 1) && total[0] == kThreads * (kThreads - 1);
  puts(right ? "passed" : "failed");
}
