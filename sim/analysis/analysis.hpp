#pragma once

#include <memory>
#include <vector>

#include "sim/exec/events.hpp"
#include "sim/exec/launch.hpp"
#include "sim/report/report.hpp"

namespace warpscope {

/// What the analyses found in one launch.
struct LaunchResults {
  std::map<std::pair<std::string, uint32_t>, LineReport> lines;
  /// All that the checks found. sim/launch_findings.cpp leaves out those that another finding explains.
  std::vector<Finding> findings;
  std::optional<TimeEstimate> time;
  LaunchTraces traces;

  LineReport& lineAt(const SourceLocation& where) {
    return lines.try_emplace({where.file, where.line}, LineReport{.file = where.file, .line = where.line})
        .first->second;
  }
};

/// Watches one launch. Making one must be cheap: a program may launch a tiny kernel 100,000 times.
class Analysis {
 public:
  virtual ~Analysis() = default;

  /// A listener for one more host thread, which the analysis owns. Calls do not overlap.
  virtual Listener& addListener() = 0;

  /// Called once, when all host threads are done.
  virtual void finish(LaunchResults& results) = 0;
};

/// The analyses that `level` asks for. This is the one place that lists them.
std::vector<std::unique_ptr<Analysis>> startAnalyses(const Launch& launch, AnalysisLevel level);

}  // namespace warpscope
