#include "sim/analysis/analyses.hpp"

namespace warpscope {
namespace {

struct Registration {
  AnalysisLevel from;
  std::unique_ptr<Analysis> (*start)(const Launch&);
};

// They report in this order.
constexpr Registration kAnalyses[] = {
    {AnalysisLevel::Counters, countInstructions},
    {AnalysisLevel::Counters, countAccesses},
    {AnalysisLevel::Counters, countAsyncCopies},
    {AnalysisLevel::All, checkBarriers},
    {AnalysisLevel::All, checkRaces},
    {AnalysisLevel::All, checkInitialization},
    {AnalysisLevel::All, checkPendingCopies},
    {AnalysisLevel::All, checkMbarrierWords},
    {AnalysisLevel::All, checkBlockLifetimes},
    {AnalysisLevel::All, checkRegisterPool},
    {AnalysisLevel::All, checkTiles},
    {AnalysisLevel::All, checkAccumulators},
    {AnalysisLevel::All, checkForbiddenAccesses},
    {AnalysisLevel::All, checkRestrictedArguments},
    {AnalysisLevel::All, checkDynamicArrays},
    {AnalysisLevel::All, checkGroupCopies},
    {AnalysisLevel::All, checkSubscripts},
    {AnalysisLevel::All, checkDividedAllocations},
    {AnalysisLevel::All, checkWrappedIndices},
    {AnalysisLevel::All, checkForeignLocals},
};

}  // namespace

std::vector<std::unique_ptr<Analysis>> startAnalyses(const Launch& launch, AnalysisLevel level) {
  std::vector<std::unique_ptr<Analysis>> started;
  for (const Registration& registration : kAnalyses) {
    if (level < registration.from) continue;
    if (auto analysis = registration.start(launch)) started.push_back(std::move(analysis));
  }
  return started;
}

}  // namespace warpscope
