// What the instructions for clusters compute. Each line is a digest of all threads' results.
#include <cooperative_groups.h>

#include "probe.h"

namespace cg = cooperative_groups;

constexpr int kThreads = 64, kWords = 16;

#define PTX(...) asm volatile(__VA_ARGS__ : "memory")

__device__ unsigned addressOf(const void* shared) { return __cvta_generic_to_shared(shared); }
__device__ unsigned addressIn(unsigned rank, const void* shared) {
  unsigned address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(addressOf(shared)), "r"(rank));
  return address;
}
__device__ unsigned* resultsIn(unsigned* all) { return all + cg::this_grid().thread_rank() * kWords; }
__device__ unsigned digits(dim3 value) { return value.x * 10000 + value.y * 100 + value.z; }
__device__ unsigned nextRank() { return (__clusterRelativeBlockRank() + 1) % __clusterSizeInBlocks(); }

__device__ void prepare(uint64_t* barrier, unsigned arrivals) {
  if (threadIdx.x == 0) {
    PTX("mbarrier.init.shared.b64 [%0], %1; fence.mbarrier_init.release.cluster;" ::"r"(addressOf(barrier)),
        "r"(arrivals));
  }
  PTX("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;" ::);
}
__device__ void expect(uint64_t* barrier, unsigned bytes) {
  if (threadIdx.x == 0) PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(addressOf(barrier)), "r"(bytes));
}
/// Gives up in the end, so that a mistake cannot hang the card.
__device__ unsigned waitAt(uint64_t* barrier) {
  unsigned done = 0;
  for (int attempt = 0; attempt < 100000 && !done; ++attempt) {
    PTX("{ .reg .pred p; mbarrier.test_wait.parity.acquire.cluster.shared.b64 p, [%1], 0; selp.b32 %0, 1, 0, p; }"
        : "=r"(done)
        : "r"(addressOf(barrier)));
  }
  return done;
}

__global__ void places(unsigned* all, const unsigned*) {
  const cg::cluster_group cluster = cg::this_cluster();
  const cg::grid_group grid = cg::this_grid();
  const cg::thread_group any = cluster;
  unsigned* out = resultsIn(all);
  *out++ = digits(cluster.block_index());
  *out++ = digits(cluster.dim_blocks());
  *out++ = digits(cluster.thread_index());
  *out++ = digits(cluster.dim_threads());
  *out++ = cluster.block_rank() * 100 + cluster.num_blocks();
  *out++ = cluster.thread_rank() * 10000 + cluster.num_threads();
  *out++ = any.thread_rank() * 10000 + any.size();
  *out++ = digits(grid.cluster_index());
  *out++ = digits(grid.dim_clusters());
  *out++ = grid.cluster_rank() * 100 + grid.num_clusters();
  any.sync();
}

__global__ void pointers(unsigned* all, const unsigned*) {
  __shared__ unsigned word;
  const cg::cluster_group cluster = cg::this_cluster();
  unsigned* const own = cluster.map_shared_rank(&word, cluster.block_rank());
  unsigned* const next = cluster.map_shared_rank(&word, nextRank());
  unsigned* out = resultsIn(all);
  *out++ = own == &word;
  *out++ = __isShared(own) * 100 + __isCtaShared(own) * 10 + __isClusterShared(own);
  *out++ = __isShared(next) * 100 + __isCtaShared(next) * 10 + __isClusterShared(next);
  *out++ = __isGlobal(next) * 10 + __isClusterShared(all);
  *out++ = cluster.query_shared_rank(&word) * 100 + cluster.query_shared_rank(next);
  *out++ = cluster.map_shared_rank(next, cluster.block_rank()) == &word;
  *out++ = addressOf(next) == addressIn(nextRank(), &word);
  asm("getctarank.shared::cluster.u32 %0, %1;" : "=r"(*out) : "r"(addressIn(nextRank(), &word)));
}

__global__ void accesses(unsigned* all, const unsigned* in) {
  __shared__ unsigned given[kThreads], taken[kThreads], sums[4];
  extern __shared__ uint4 wide[];
  const cg::cluster_group cluster = cg::this_cluster();
  const unsigned mine = in[cg::this_grid().thread_rank()], t = threadIdx.x, anyRank = t % cluster.num_blocks();
  given[t] = mine;
  if (t < 4) sums[t] = 0;
  cluster.sync();
  unsigned* out = resultsIn(all);
  *out++ = cluster.map_shared_rank(given, anyRank)[kThreads - 1 - t];
  PTX("ld.shared::cluster.u32 %0, [%1+4];" : "=r"(*out++) : "r"(addressIn(nextRank(), given + t / 2)));
  PTX("st.shared::cluster.u32 [%0], %1;" ::"r"(addressIn(nextRank(), taken + t)), "r"(mine));
  cluster.map_shared_rank(wide, nextRank())[t] = {mine, t, ~mine, 7};
  atomicAdd(cluster.map_shared_rank(sums, anyRank), mine);
  atomicMax(cluster.map_shared_rank(sums + 1, 0), mine);
  PTX("red.relaxed.cluster.shared::cluster.xor.b32 [%0], %1;" ::"r"(addressIn(anyRank, sums + 2)), "r"(mine));
  atomicAdd(reinterpret_cast<float*>(cluster.map_shared_rank(sums + 3, nextRank())), 0.5F * t);
  auto token = cluster.barrier_arrive();
  *out++ = given[t];
  cluster.barrier_wait(static_cast<decltype(token)&&>(token));
  *out++ = taken[kThreads - 1 - t];
  *out++ = wide[t ^ 1].x + 3 * wide[t ^ 1].z;
  *out++ = sums[t % 4];
}

__global__ void asynchronousStores(unsigned* all, const unsigned* in) {
  __shared__ uint4 quads[kThreads];
  __shared__ uint64_t longs[kThreads], filled;
  __shared__ unsigned sums[2];
  const unsigned mine = in[cg::this_grid().thread_rank()], t = threadIdx.x;
  if (t == 0) sums[0] = sums[1] = 5;
  cg::this_cluster().sync();
  prepare(&filled, 1);
  expect(&filled, kThreads * 32);
  const unsigned barrier = addressIn(nextRank(), &filled);
  PTX("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [%0], {%1, %2, %1, %2}, [%3];" ::"r"(
          addressIn(nextRank(), quads + t)),
      "r"(mine), "r"(t), "r"(barrier));
  PTX("st.async.shared::cluster.mbarrier::complete_tx::bytes.u64 [%0], %1, [%2];" ::"r"(
          addressIn(nextRank(), longs + t)),
      "l"(uint64_t{mine} << 20), "r"(barrier));
  PTX("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%0], %1, [%2];" ::"r"(
          addressIn(nextRank(), sums)),
      "r"(mine), "r"(barrier));
  PTX("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.max.u32 [%0], %1, [%2];" ::"r"(
          addressIn(nextRank(), sums + 1)),
      "r"(mine), "r"(barrier));
  unsigned* out = resultsIn(all);
  *out++ = waitAt(&filled);
  *out++ = quads[t ^ 33].z + quads[t ^ 33].w;
  *out++ = longs[t ^ 33] >> 16;
  *out++ = sums[t % 2];
  cg::this_cluster().sync();
}

__global__ void bulkCopies(unsigned* all, const unsigned* in) {
  __shared__ __align__(16) unsigned given[kThreads], taken[kThreads], spread[kThreads];
  __shared__ uint64_t filled;
  const unsigned t = threadIdx.x, rank = __clusterRelativeBlockRank();
  given[t] = in[cg::this_grid().thread_rank()];
  PTX("fence.proxy.async;" ::);
  __syncthreads();
  prepare(&filled, 1);
  expect(&filled, (rank % 2 == 0 ? 2 : 1) * sizeof given);
  if (t == 0) {
    PTX("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%1], 256, [%2];" ::"r"(
            addressIn(nextRank(), taken)),
        "r"(addressOf(given)), "r"(addressIn(nextRank(), &filled)));
  }
  if (t == 0 && rank == 1) {
    const unsigned short evenRanks = 0x5555 & ((1 << __clusterSizeInBlocks()) - 1);
    PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 256, [%2], "
        "%3;" ::"r"(addressOf(spread)),
        "l"(in + 4 * blockIdx.x), "r"(addressOf(&filled)), "h"(evenRanks));
  }
  unsigned* out = resultsIn(all);
  *out++ = waitAt(&filled);
  *out++ = taken[t];
  if (rank % 2 == 0) *out = spread[t];
  cg::this_cluster().sync();
}

__global__ void bulkReductions(unsigned* all, const unsigned* in) {
  __shared__ __align__(16) unsigned given[kThreads], sums[kThreads];
  __shared__ uint64_t filled;
  const unsigned t = threadIdx.x;
  // As halves and as floats these are ordinary numbers.
  given[t] = sums[kThreads - 1 - t] = (in[cg::this_grid().thread_rank()] & 0x87FF87FF) | 0x38003800;
  unsigned* out = resultsIn(all);
  for (int word = 0; word < 4; ++word) out[word] = out[4 + word] = out[8 + word] = given[t];
  PTX("fence.proxy.async;" ::);
  cg::this_cluster().sync();
  prepare(&filled, 1);
  expect(&filled, sizeof given);
  if (t == 0) {
    PTX("cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.min.s32 [%0], [%1], 256, "
        "[%2];" ::"r"(addressIn(nextRank(), sums)),
        "r"(addressOf(given)), "r"(addressIn(nextRank(), &filled)));
  }
  PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%0], [%1], 16;"
      "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.noftz.f16 [%0+16], [%1], 16;"
      "cp.reduce.async.bulk.global.shared::cta.bulk_group.xor.b64 [%0+32], [%1], 16;"
      "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::"l"(out),
      "r"(addressOf(given + t / 4 * 4)));
  out[12] = waitAt(&filled);
  out[13] = sums[t];
  cg::this_cluster().sync();
}

__global__ void remoteArrivals(unsigned* all, const unsigned* in) {
  __shared__ unsigned taken[kThreads];
  __shared__ uint64_t filled;
  prepare(&filled, kThreads);
  cg::this_cluster().map_shared_rank(taken, nextRank())[threadIdx.x] = in[cg::this_grid().thread_rank()];
  PTX("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(addressIn(nextRank(), &filled)));
  unsigned* out = resultsIn(all);
  *out++ = waitAt(&filled);
  *out = taken[kThreads - 1 - threadIdx.x];
}

/// Warps and blocks that have exited count as arrived.
__global__ void earlyExits(unsigned* all, const unsigned*) {
  if (threadIdx.x >= 32 || __clusterRelativeBlockRank() == 1) return;
  cg::this_cluster().sync();
  unsigned elected;
  PTX("{ .reg .pred p; elect.sync %0|p, -1; }" : "=r"(elected) :);
  *resultsIn(all) = 1 + elected;
}

void show(const char* name, void (*kernel)(unsigned*, const unsigned*), dim3 grid, dim3 cluster) {
  const size_t threads = grid.x * grid.y * grid.z * kThreads;
  unsigned *all, *in;
  cudaMallocManaged(&all, threads * kWords * sizeof *all);
  cudaMallocManaged(&in, threads * sizeof *in);
  memset(all, 0, threads * kWords * sizeof *all);
  for (size_t i = 0; i < threads; ++i) in[i] = i * 2654435761U;
  cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
  attribute.val.clusterDim = {cluster.x, cluster.y, cluster.z};
  const cudaLaunchConfig_t configuration{grid, dim3(kThreads), kThreads * sizeof(uint4), nullptr, &attribute, 1};
  cudaLaunchKernelEx(&configuration, kernel, all, in);
  printf("%s in %ux%ux%u: %s", name, cluster.x, cluster.y, cluster.z, nameOf(cudaDeviceSynchronize()));
  for (int word = 0; word < kWords; ++word) {
    unsigned digest = 0;
    for (size_t i = 0; i < threads; ++i) digest = digest * 31 + all[i * kWords + word];
    if (digest != 0) printf(" %d:%x", word, digest);
  }
  printf("\n");
  cudaFree(all);
  cudaFree(in);
}

#define RUN(kernel) (show(#kernel, kernel, 6, 3), show(#kernel, kernel, dim3(4, 2, 4), dim3(2, 2, 2)))

int main() {
  RUN(places);
  RUN(pointers);
  RUN(accesses);
  RUN(asynchronousStores);
  RUN(bulkCopies);
  RUN(bulkReductions);
  RUN(remoteArrivals);
  RUN(earlyExits);
  show("places", places, dim3(2, 3), 1);
  show("pointers", pointers, 2, 1);
  show("accesses", accesses, 2, 1);
}
