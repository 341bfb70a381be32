#pragma once

#include <map>
#include <memory>
#include <span>

#include "sim/analysis/analysis.hpp"
#include "sim/gpu.hpp"

namespace warpscope {

struct GridRun;

struct KernelInspection;

/// What the inspections of one GPU's launches have in common.
struct Inspections {
  std::map<std::weak_ptr<Kernel::Code>, std::shared_ptr<KernelInspection>, std::owner_less<>> ofKernels;
  /// The bytes that may yet be copied. Launches earn more, so that the copies take about as long as they do.
  uint64_t credit = uint64_t{256} << 20;
};

/// Gives one launch its traces, and its part in the watches.
///
/// It hears what it can while the launch runs at full speed, and then has a `Replay` run the warps again that turn out
/// to matter. For that it must copy the arrays that the launch updates, before it knows whether any will.
class LaunchInspection {
 public:
  /// `history` is empty if the launch is not traced.
  LaunchInspection(const Kernel& kernel, const GridRun& run, const GpuOptions& options,
                   std::optional<TraceHistory> history, Inspections& inspections);
  ~LaunchInspection();

  void addAnalyses(std::vector<Analysis*>& analyses);

  /// For after the launch. It gives `findings` their witnesses, and `report` the traces.
  void conclude(std::span<Finding> findings, uint64_t warpInstructions, ReportBuilder& report);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpscope
