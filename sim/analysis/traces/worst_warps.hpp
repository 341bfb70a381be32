#pragma once

#include <list>

#include "sim/analysis/analysis.hpp"
#include "sim/analysis/traces/code_map.hpp"

namespace warpscope {

/// A warp that deserves a trace.
struct ChosenWarp {
  uint64_t block = 0;
  uint32_t warp = 0;
  TraceReason reason;
};

/// Finds the warp that wastes the most on each line, and the worst request of each memory instruction. It listens to
/// totals only, so a launch runs nearly as fast with it as without. Unlike the other analyses it runs only on request.
class WorstWarps final : public Analysis {
 public:
  /// The worst request that the kernel's listing has.
  struct Listed {
    uint64_t waste = 0;
    AccessSample::Space space{};
    AccessSample::Operation operation{};
  };
  /// By site and space.
  using ListedWaste = std::vector<std::optional<Listed>>;

  WorstWarps(const Launch& launch, const CodeMap& map, ListedWaste& listed);
  ~WorstWarps() override;

  Listener& addListener() override;
  void finish(LaunchResults& results) override;

  /// For after `finish`.
  const std::vector<ChosenWarp>& chosen() const { return chosen_; }

 private:
  class Scout;

  const Launch& launch_;
  const CodeMap& map_;
  ListedWaste& listed_;
  std::list<Scout> scouts_;
  std::vector<ChosenWarp> chosen_;
};

}  // namespace warpscope
