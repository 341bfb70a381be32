#pragma once

#include <functional>
#include <span>
#include <string>

#include "sim/base/lanes.hpp"
#include "sim/memory/memory.hpp"
#include "sim/ptx/kernel_plan.hpp"
#include "sim/report/finding.hpp"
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
