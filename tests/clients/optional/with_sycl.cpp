// Buffers, shared allocations, an nd-range and local memory in SYCL. With an argument, a kernel writes too far.

#include <cstdio>
#include <sycl/sycl.hpp>
#include <vector>

constexpr int kCount = 4096, kGroup = 128;

int main(int count, char**) {
  sycl::queue queue{sycl::gpu_selector_v};
  const int shift = count - 1;
  int* const values = sycl::malloc_shared<int>(kCount, queue);
  queue
      .parallel_for(sycl::range<1>(kCount),
                    [=](sycl::id<1> i) {
                      values[i + shift] = sycl::sqrt(float(i[0] * i[0]));  // shifted
                    })
      .wait();

  std::vector<int> reversed(kCount);
  {
    sycl::buffer<int> buffer(reversed.data(), kCount);
    queue.submit([&](sycl::handler& handler) {
      const sycl::accessor out(buffer, handler, sycl::write_only, sycl::no_init);
      const sycl::local_accessor<int> tile(kGroup, handler);
      handler.parallel_for(sycl::nd_range<1>(kCount, kGroup), [=](sycl::nd_item<1> item) {
        tile[item.get_local_id(0)] = values[item.get_global_id(0)];
        sycl::group_barrier(item.get_group());
        out[item.get_global_id(0)] = tile[kGroup - 1 - item.get_local_id(0)];
      });
    });
  }
  bool isRight = true;
  for (int i = 0; i < kCount; ++i) isRight &= reversed[i] == (i ^ (kGroup - 1));
  std::puts(isRight ? "right" : "wrong");
  sycl::free(values, queue);
}
