// A block's place in its cluster, and addresses in the other blocks, as sim/memory/address_map.hpp lays them out.

#include "sim/jit/instructions/clusters.hpp"

namespace warpscope::jit {
namespace {

Value axisOf(Lowering& function, size_t field, size_t axis) {
  return function.blockField<uint32_t>(field + axis * sizeof(uint32_t));
}

Value clusterExtent(Lowering& function, size_t axis) { return axisOf(function, offsetof(BlockContext, cluster), axis); }

Value positionInCluster(Lowering& function, size_t axis) {
  return axisOf(function, offsetof(BlockContext, ctaid), axis).apply(LLVMURem, clusterExtent(function, axis));
}

Value rankInCluster(Lowering& function) {
  const Value row = positionInCluster(function, 2) * clusterExtent(function, 1) + positionInCluster(function, 1);
  return row * clusterExtent(function, 0) + positionInCluster(function, 0);
}

/// 0 for the block's own arrays, and otherwise one more than the rank.
Value groupOfSlots(Value address) { return ((address.resized(32) >> kSharedSlotBits) - 1) / kArraysPerRank; }

bool hasRoomForRanks(const Lowering& function) { return function.plan.sharedArrays.size() <= kArraysPerRank; }

}  // namespace

std::optional<Value> readClusterRegister(Lowering& function, std::string_view name) {
  if (name == "%is_explicit_cluster") return function.blockField<uint32_t>(offsetof(BlockContext, isExplicitCluster));
  if (name == "%cluster_ctarank") return rankInCluster(function);
  if (name == "%cluster_nctarank")
    return clusterExtent(function, 0) * clusterExtent(function, 1) * clusterExtent(function, 2);
  if (!name.ends_with(".x") && !name.ends_with(".y") && !name.ends_with(".z")) return std::nullopt;
  const size_t axis = name.back() - 'x';
  name.remove_suffix(2);
  if (name == "%cluster_ctaid") return positionInCluster(function, axis);
  if (name == "%cluster_nctaid") return clusterExtent(function, axis);
  if (name != "%clusterid" && name != "%nclusterid") return std::nullopt;
  const size_t inBlocks = name == "%clusterid" ? offsetof(BlockContext, ctaid) : offsetof(BlockContext, nctaid);
  return axisOf(function, inBlocks, axis) / clusterExtent(function, axis);
}

Value isInOtherBlock(Lowering& function, Value address) {
  return hasRoomForRanks(function) ? groupOfSlots(address).compare(LLVMIntNE, 0) : function.ir.integer(1, 0);
}

// As on a card, a block's own rank gives its own address. A rank that the cluster lacks fails when it is accessed.
void lowerMapa(Emitter& e) {
  if (!hasRoomForRanks(e.function())) throw UnsupportedForm{};
  const Value address = e.read(1), rank = e.read(2, ptx::kU32);
  const Value bounded = e.ir.select(rank.compare(LLVMIntULT, kLargestCluster), rank, e.ir.i32(kLargestCluster));
  const Value group = e.ir.select(rank.compare(LLVMIntEQ, rankInCluster(e.function())), e.ir.i32(0), bounded + 1);
  e.write(address + ((group - groupOfSlots(address)) * distanceToRank(0)).resized(address.bits(), true));
}

void lowerGetctarank(Emitter& e) {
  const Value address = e.read(1);
  e.write(e.ir.select(isInOtherBlock(e.function(), address), groupOfSlots(address) - 1, rankInCluster(e.function())),
          ptx::kU32);
}

void lowerClusterArrive(Emitter& e) { e.function().stop(); }
void lowerClusterWait(Emitter& e) { e.function().stop(); }

}  // namespace warpscope::jit
