#pragma once

#include <functional>
#include <span>
#include <string>

#include "sim/base/lanes.hpp"
#include "sim/memory/memory.hpp"
#include "sim/ptx/kernel_plan.hpp"
#include "sim/report/finding.hpp"
#include "sim/report/memory_rules.hpp"
#include "sim/report/terms.hpp"

namespace warpscope {

/// The state space that a generic address points into.
constexpr ptx::Space spaceOf(DeviceAddress generic) {
  switch (windowOf(generic)) {
    case Window::Shared: return ptx::Space::Shared;
    case Window::Local: return ptx::Space::Local;
    case Window::Parameters: return ptx::Space::Parameter;
    default: return ptx::Space::Global;
  }
}

/// The facts of one launch, which do not change while it runs.
struct Launch {
  const ptx::KernelPlan& plan;
  const std::string& kernelName;
  Dim3 grid, block;
  uint32_t dynamicSharedBytes = 0;
  std::span<const std::byte> parameters;
  Memory& memory;
  const std::function<SourceLocation(HostSite)>& locateHostSite;
  std::span<const DeviceAddress> variables;  ///< By their index in the program.
  DeviceAddress workspace = 0;  ///< Of a cooperative launch. Its second word counts arrivals at the grid's barrier.
  Terms say;                    ///< Words a finding in the kernel's language.
  Dim3 cluster;                 ///< Its extent in blocks. Without clusters each block is one of its own.
  bool isExplicitCluster = false;
  MemoryRules memoryRules = MemoryRules::H100;

  /// The same launch on other memory.
  Launch in(Memory& other) const {
    return {plan,      kernelName, grid, block,   dynamicSharedBytes, parameters, other, locateHostSite,
            variables, workspace,  say,  cluster, isExplicitCluster,  memoryRules};
  }

  uint32_t blocksPerCluster() const { return cluster.count(); }
  uint64_t clusterCount() const { return grid.count() / cluster.count(); }
  /// Clusters are numbered in the grid, and blocks ranked in their cluster, with x fastest.
  uint64_t clusterOf(uint64_t blockIndex) const {
    const Dim3 at = grid.positionOf(blockIndex);
    return (uint64_t{at.z / cluster.z} * (grid.y / cluster.y) + at.y / cluster.y) * (grid.x / cluster.x) +
           at.x / cluster.x;
  }
  uint64_t blockOf(uint64_t clusterIndex, uint32_t rank) const {
    const Dim3 at = Dim3{grid.x / cluster.x, grid.y / cluster.y, grid.z / cluster.z}.positionOf(clusterIndex);
    const Dim3 within = cluster.positionOf(rank);
    return (uint64_t{at.z * cluster.z + within.z} * grid.y + at.y * cluster.y + within.y) * grid.x + at.x * cluster.x +
           within.x;
  }
  /// Whether a shared address may point into another block.
  bool sharesMemoryInClusters() const { return blocksPerCluster() > 1 && plan.sharedArrays.size() <= kArraysPerRank; }

  uint32_t threadsPerBlock() const { return block.count(); }
  uint32_t warpsPerBlock() const { return (threadsPerBlock() + kWarpSize - 1) / kWarpSize; }
  uint32_t sharedBytes() const {
    return dynamicSharedBytes == 0 ? plan.staticSharedBytes : plan.dynamicSharedOffset + dynamicSharedBytes;
  }
  const SourceLocation& locationOf(const ptx::Instruction& instruction) const {
    return plan.program->locationOf(instruction);
  }

  /// Adds a place that is part of the bug, and the calls that it is inlined at.
  void blame(Finding& finding, const ptx::Instruction& instruction, std::string label) const {
    finding.locations.push_back({locationOf(instruction), std::move(label), true});
    for (SourceLocation& caller : plan.program->callersOf(instruction))
      finding.locations.push_back({std::move(caller), "called from here", true});
  }

  /// A finding of one thread, with its kernel, block, thread and first location filled in.
  Finding findingAt(FindingKind kind, Severity severity, const ptx::Instruction& instruction, std::string label,
                    uint64_t blockIndex, uint32_t threadIndex) const {
    Finding finding{.kind = kind,
                    .severity = severity,
                    .kernel = kernelName,
                    .block = grid.positionOf(blockIndex),
                    .thread = block.positionOf(threadIndex)};
    blame(finding, instruction, std::move(label));
    return finding;
  }
};

}  // namespace warpscope
