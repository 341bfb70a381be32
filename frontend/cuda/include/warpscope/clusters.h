// A block's place in its cluster, the cluster's barrier and shared memory, and programmatic dependent launch.
#pragma once

#include "../vector_types.h"

#define __WARPSCOPE_CLUSTER_DIM3(function, name)                                      \
  __WARPSCOPE_DEVICE dim3 function() {                                                \
    return dim3(__nvvm_read_ptx_sreg_##name##_x(), __nvvm_read_ptx_sreg_##name##_y(), \
                __nvvm_read_ptx_sreg_##name##_z());                                   \
  }
__WARPSCOPE_CLUSTER_DIM3(__clusterDim, cluster_nctaid)
__WARPSCOPE_CLUSTER_DIM3(__clusterRelativeBlockIdx, cluster_ctaid)
__WARPSCOPE_CLUSTER_DIM3(__clusterGridDimInClusters, nclusterid)
__WARPSCOPE_CLUSTER_DIM3(__clusterIdx, clusterid)
#undef __WARPSCOPE_CLUSTER_DIM3

__WARPSCOPE_DEVICE unsigned __clusterRelativeBlockRank() { return __nvvm_read_ptx_sreg_cluster_ctarank(); }
__WARPSCOPE_DEVICE unsigned __clusterSizeInBlocks() { return __nvvm_read_ptx_sreg_cluster_nctarank(); }
__WARPSCOPE_DEVICE unsigned __clusterDimIsSpecified() { return __nvvm_is_explicit_cluster(); }

__WARPSCOPE_DEVICE void __cluster_barrier_arrive() { __nvvm_barrier_cluster_arrive(); }
__WARPSCOPE_DEVICE void __cluster_barrier_arrive_relaxed() { __nvvm_barrier_cluster_arrive_relaxed(); }
__WARPSCOPE_DEVICE void __cluster_barrier_wait() { __nvvm_barrier_cluster_wait(); }
__WARPSCOPE_DEVICE void __threadfence_cluster() { __nvvm_fence_sc_cluster(); }

__WARPSCOPE_DEVICE unsigned __isCtaShared(const void* pointer) { return __nvvm_isspacep_shared(pointer); }
__WARPSCOPE_DEVICE unsigned __isClusterShared(const void* pointer) {
  unsigned holds;
  asm("{ .reg .pred p; isspacep.shared::cluster p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(holds) : "l"(pointer));
  return holds;
}
__WARPSCOPE_DEVICE void* __cluster_map_shared_rank(const void* pointer, unsigned rank) {
  void* mapped;
  asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(pointer), "r"(rank));
  return mapped;
}
__WARPSCOPE_DEVICE unsigned __cluster_query_shared_rank(const void* pointer) {
  unsigned rank;
  asm("getctarank.u64 %0, %1;" : "=r"(rank) : "l"(pointer));
  return rank;
}

__WARPSCOPE_DEVICE void cudaTriggerProgrammaticLaunchCompletion() {
  asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
}
__WARPSCOPE_DEVICE void cudaGridDependencySynchronize() { asm volatile("griddepcontrol.wait;" ::: "memory"); }
