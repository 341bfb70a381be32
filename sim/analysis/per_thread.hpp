#pragma once

#include <memory>
#include <vector>

#include "sim/analysis/analysis.hpp"
#include "sim/exec/finding_tally.hpp"

namespace warpscope {

/// A base for the watchers of `PerThread` whose only result is a tally of findings.
class TallyingCheck {
 public:
  void absorb(const TallyingCheck& other) { findings_.merge(other.findings_); }

  void report(LaunchResults& results) const {
    for (Finding& finding : findings_.findings()) results.findings.push_back(std::move(finding));
  }

 protected:
  FindingTally findings_;
};

/// An analysis whose listeners share nothing but the launch. At the end the first absorbs the others, and reports.
template <typename Watcher>
class PerThread final : public Analysis {
 public:
  explicit PerThread(const Launch& launch) : launch_(launch) {}

  Listener& addListener() override { return *watchers_.emplace_back(std::make_unique<Watcher>(launch_)); }

  void finish(LaunchResults& results) override {
    if (watchers_.empty()) return;
    for (size_t i = 1; i < watchers_.size(); ++i) watchers_.front()->absorb(*watchers_[i]);
    watchers_.front()->report(results);
  }

 private:
  const Launch& launch_;
  std::vector<std::unique_ptr<Watcher>> watchers_;
};

}  // namespace warpscope
