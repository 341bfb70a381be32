// The groups that a kernel starts with, its grid, its cluster and its block, and the type that can stand for any group.
#pragma once

#include "../warpscope_device.h"

#define __WARPSCOPE_METHOD __device__ __WARPSCOPE_INLINE

namespace cooperative_groups {
namespace details {

__WARPSCOPE_DEVICE unsigned lane() { return __nvvm_read_ptx_sreg_laneid(); }
__WARPSCOPE_DEVICE unsigned rankAmong(unsigned lanes) { return __popc(lanes & __nvvm_read_ptx_sreg_lanemask_lt()); }
__WARPSCOPE_DEVICE unsigned rankInBlock() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__WARPSCOPE_DEVICE unsigned blockSize() { return blockDim.x * blockDim.y * blockDim.z; }
__WARPSCOPE_DEVICE unsigned long long blockCount() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
__WARPSCOPE_DEVICE unsigned long long blockRank() {
  return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

/// A tile of several warps meets at the barrier numbered after its middle warp, which no other tile has.
__WARPSCOPE_DEVICE void syncWarps(unsigned threads) {
  __barrier_sync_count(((rankInBlock() & ~(threads - 1)) + threads / 2) / 32, threads);
}

// Code for an older card must not name clusters, even where a `thread_group` only might be one.
#if __CUDA_ARCH__ >= 900
__WARPSCOPE_DEVICE unsigned blocksInCluster() { return __clusterSizeInBlocks(); }
__WARPSCOPE_DEVICE unsigned rankInCluster() { return __clusterRelativeBlockRank() * blockSize() + rankInBlock(); }
__WARPSCOPE_DEVICE void syncCluster() {
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
}
#else
__WARPSCOPE_DEVICE unsigned blocksInCluster() { return 1; }
__WARPSCOPE_DEVICE unsigned rankInCluster() { return rankInBlock(); }
__WARPSCOPE_DEVICE void syncCluster() { __syncthreads(); }
#endif

struct GridWorkspace {
  unsigned size, arrivals;
};

/// Zeroed memory that the driver gives to a cooperative launch. Null in any other launch.
__WARPSCOPE_DEVICE GridWorkspace* gridWorkspace() {
  unsigned high, low;
  asm("mov.u32 %0, %%envreg1;" : "=r"(high));
  asm("mov.u32 %0, %%envreg2;" : "=r"(low));
  return reinterpret_cast<GridWorkspace*>((unsigned long long)high << 32 | low);
}

/// One thread counts its block in, and gets the count that will mean that all blocks are in.
__WARPSCOPE_DEVICE unsigned arriveInGrid() {
  if (!gridWorkspace()) __assert_fail("grid sync needs cudaLaunchCooperativeKernel", "cooperative_groups.h", 0, "sync");
  __syncthreads();
  if (rankInBlock() != 0) return 0;
  __threadfence();
  const unsigned blocks = blockCount();
  return (atomicAdd(&gridWorkspace()->arrivals, 1) / blocks + 1) * blocks;
}

__WARPSCOPE_DEVICE void waitForGrid(unsigned allArrived) {
  if (rankInBlock() == 0) {
    unsigned arrivals;
    do {
      asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(arrivals) : "l"(&gridWorkspace()->arrivals) : "memory");
    } while (arrivals < allArrived);
  }
  __syncthreads();
}

}  // namespace details

class thread_group {
 public:
  enum class Kind { kLanes, kWarps, kBlock, kCluster, kGrid };

  __WARPSCOPE_METHOD explicit thread_group(Kind kind, unsigned members = 0) : kind_(kind), members_(members) {}

  __WARPSCOPE_METHOD void sync() const {
    switch (kind_) {
      case Kind::kLanes: return __syncwarp(members_);
      case Kind::kWarps: return details::syncWarps(members_);
      case Kind::kBlock: return __syncthreads();
      case Kind::kCluster: return details::syncCluster();
      case Kind::kGrid: return details::waitForGrid(details::arriveInGrid());
    }
  }
  __WARPSCOPE_METHOD unsigned long long num_threads() const {
    switch (kind_) {
      case Kind::kLanes: return __popc(members_);
      case Kind::kWarps: return members_;
      case Kind::kBlock: return details::blockSize();
      case Kind::kCluster: return details::blocksInCluster() * details::blockSize();
      case Kind::kGrid: return details::blockCount() * details::blockSize();
    }
  }
  __WARPSCOPE_METHOD unsigned long long thread_rank() const {
    switch (kind_) {
      case Kind::kLanes: return details::rankAmong(members_);
      case Kind::kWarps: return details::rankInBlock() & (members_ - 1);
      case Kind::kBlock: return details::rankInBlock();
      case Kind::kCluster: return details::rankInCluster();
      case Kind::kGrid: return details::blockRank() * details::blockSize() + details::rankInBlock();
    }
  }
  __WARPSCOPE_METHOD unsigned long long size() const { return num_threads(); }

  /// The group's lanes in the calling thread's warp.
  __WARPSCOPE_METHOD unsigned __lanes() const { return kind_ == Kind::kLanes ? members_ : ~0u; }

 private:
  Kind kind_;
  /// A mask of lanes, or the number of threads in a tile of several warps.
  unsigned members_;
};

// A group whose type says what it is needs no switch, even when it is passed to a function that is not inlined.
class thread_block : public thread_group {
 public:
  struct arrival_token {};

  __WARPSCOPE_METHOD thread_block() : thread_group(Kind::kBlock) {}

  __WARPSCOPE_DEVICE void sync() { __syncthreads(); }
  __WARPSCOPE_DEVICE arrival_token barrier_arrive() { return {}; }
  __WARPSCOPE_DEVICE void barrier_wait(arrival_token&&) { sync(); }
  __WARPSCOPE_DEVICE unsigned thread_rank() { return details::rankInBlock(); }
  __WARPSCOPE_DEVICE unsigned num_threads() { return details::blockSize(); }
  __WARPSCOPE_DEVICE unsigned size() { return num_threads(); }
  __WARPSCOPE_DEVICE dim3 group_index() { return blockIdx; }
  __WARPSCOPE_DEVICE dim3 thread_index() { return threadIdx; }
  __WARPSCOPE_DEVICE dim3 dim_threads() { return blockDim; }
  __WARPSCOPE_DEVICE dim3 group_dim() { return blockDim; }
};

class cluster_group : public thread_group {
 public:
  struct arrival_token {};

  __WARPSCOPE_METHOD cluster_group() : thread_group(Kind::kCluster) {}

  __WARPSCOPE_DEVICE void sync() { barrier_wait(barrier_arrive()); }
  __WARPSCOPE_DEVICE arrival_token barrier_arrive() {
    __cluster_barrier_arrive();
    return {};
  }
  __WARPSCOPE_DEVICE void barrier_wait(arrival_token&& = {}) { __cluster_barrier_wait(); }
  template <class T>
  __WARPSCOPE_DEVICE T* map_shared_rank(T* pointer, int rank) {
    return static_cast<T*>(__cluster_map_shared_rank((const void*)pointer, rank));
  }
  __WARPSCOPE_DEVICE unsigned query_shared_rank(const void* pointer) { return __cluster_query_shared_rank(pointer); }
  __WARPSCOPE_DEVICE unsigned thread_rank() { return block_rank() * details::blockSize() + details::rankInBlock(); }
  __WARPSCOPE_DEVICE unsigned num_threads() { return num_blocks() * details::blockSize(); }
  __WARPSCOPE_DEVICE unsigned size() { return num_threads(); }
  __WARPSCOPE_DEVICE unsigned block_rank() { return __clusterRelativeBlockRank(); }
  __WARPSCOPE_DEVICE unsigned num_blocks() { return __clusterSizeInBlocks(); }
  __WARPSCOPE_DEVICE dim3 block_index() { return __clusterRelativeBlockIdx(); }
  __WARPSCOPE_DEVICE dim3 dim_blocks() { return __clusterDim(); }
  __WARPSCOPE_DEVICE dim3 dim_threads() {
    const dim3 blocks = dim_blocks();
    return {blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z};
  }
  __WARPSCOPE_DEVICE dim3 thread_index() {
    const dim3 block = block_index();
    return {block.x * blockDim.x + threadIdx.x, block.y * blockDim.y + threadIdx.y, block.z * blockDim.z + threadIdx.z};
  }
};

class grid_group : public thread_group {
 public:
  typedef unsigned arrival_token;

  __WARPSCOPE_METHOD grid_group() : thread_group(Kind::kGrid) {}

  __WARPSCOPE_DEVICE bool is_valid() { return details::gridWorkspace(); }
  __WARPSCOPE_DEVICE void sync() { barrier_wait(barrier_arrive()); }
  __WARPSCOPE_DEVICE arrival_token barrier_arrive() { return details::arriveInGrid(); }
  __WARPSCOPE_DEVICE void barrier_wait(arrival_token token) { details::waitForGrid(token); }
  __WARPSCOPE_DEVICE unsigned long long thread_rank() {
    return block_rank() * details::blockSize() + details::rankInBlock();
  }
  __WARPSCOPE_DEVICE unsigned long long num_threads() { return num_blocks() * details::blockSize(); }
  __WARPSCOPE_DEVICE unsigned long long size() { return num_threads(); }
  __WARPSCOPE_DEVICE unsigned long long block_rank() { return details::blockRank(); }
  __WARPSCOPE_DEVICE unsigned long long num_blocks() { return details::blockCount(); }
  __WARPSCOPE_DEVICE dim3 cluster_index() { return __clusterIdx(); }
  __WARPSCOPE_DEVICE dim3 dim_clusters() { return __clusterGridDimInClusters(); }
  __WARPSCOPE_DEVICE unsigned long long num_clusters() { return num_blocks() / __clusterSizeInBlocks(); }
  __WARPSCOPE_DEVICE unsigned long long cluster_rank() {
    const dim3 index = cluster_index(), extent = dim_clusters();
    return (1ull * index.z * extent.y + index.y) * extent.x + index.x;
  }
  __WARPSCOPE_DEVICE dim3 block_index() { return blockIdx; }
  __WARPSCOPE_DEVICE dim3 dim_blocks() { return gridDim; }
  __WARPSCOPE_DEVICE dim3 group_dim() { return gridDim; }
  __WARPSCOPE_DEVICE dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  __WARPSCOPE_DEVICE dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
};

/// Cards before compute capability 8.0 need this scratch space for tiles of several warps. Here it goes unused.
template <unsigned MaxBlockSize = 1024>
struct block_tile_memory {};

__WARPSCOPE_DEVICE grid_group this_grid() { return {}; }
__WARPSCOPE_DEVICE cluster_group this_cluster() { return {}; }
__WARPSCOPE_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned MaxBlockSize>
__WARPSCOPE_DEVICE thread_block this_thread_block(block_tile_memory<MaxBlockSize>&) {
  return {};
}

template <class Group>
__WARPSCOPE_DEVICE void sync(const Group& group) {
  group.sync();
}
template <class Group>
__WARPSCOPE_DEVICE void synchronize(const Group& group) {
  group.sync();
}
template <class Group>
__WARPSCOPE_DEVICE auto thread_rank(const Group& group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}
template <class Group>
__WARPSCOPE_DEVICE auto group_size(const Group& group) -> decltype(group.size()) {
  return group.size();
}

}  // namespace cooperative_groups
