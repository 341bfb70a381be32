#pragma once

#include <any>

#include "sim/analysis/analysis.hpp"

namespace warpscope {

/// An analysis of the caller's that need not see a launch again which repeats an earlier one. Any other kind of
/// analysis from `LaunchHooks::observe` keeps its launch from being reused.
class RepeatableAnalysis : public Analysis {
 public:
  /// What it has learnt. Called after `finish`.
  virtual std::any memento() = 0;
  /// In place of listening and `finish`. False, with nothing done, if the memento is empty or does not say enough.
  virtual bool repeat(const std::any& memento) = 0;
};

}  // namespace warpscope
