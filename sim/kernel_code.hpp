#pragma once

#include <array>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "sim/analysis/traces/code_map.hpp"
#include "sim/exec/executable.hpp"
#include "sim/module.hpp"
#include "sim/report/occupancy.hpp"
#include "sim/reuse_facts.hpp"
#include "sim/timing/segment_cost.hpp"

namespace warpscope {

/// A module's PTX, with its variables in memory.
struct LoadedProgram {
  ptx::Program program;
  std::vector<DeviceAddress> variables;  ///< By index; 0 for one that is not in global or constant memory.
  ModuleTraits traits;
  std::set<std::string> libraryFiles;  ///< The sources that the user cannot change,
  std::set<std::string> runtimeFiles;  ///< and of those the ones that only the runtime's units come from.
};

struct Kernel::Code {
  std::shared_ptr<const LoadedProgram> loaded;
  ptx::KernelPlan plan;

  // Filled in when first needed.
  std::array<std::unique_ptr<const Executable>, 2> executables;  ///< By `CompileOptions::stripsLieInRows`.
  bool isSelected = true;                                        ///< Some of its launches may be analysed.
  std::optional<ReuseFacts> reuse;
  std::optional<BlockResources> resources;
  std::vector<timing::SegmentCost> costs;
  std::optional<CodeMap> map;
};

}  // namespace warpscope
