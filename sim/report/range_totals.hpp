#pragma once

#include <map>
#include <utility>

#include "sim/report/report.hpp"

namespace warpscope {

/// Adds up launches by range and kernel, in the order in which each pair first came.
class RangeTotals {
 public:
  void add(RangeWork work) {
    // A program may put the number of each step into a range's name.
    if (totals_.size() >= Report::kMaxRanges && !indices_.contains({work.path, work.kernel}))
      work.path = {"(further ranges)"};
    const auto [entry, isNew] = indices_.try_emplace({work.path, work.kernel}, totals_.size());
    if (isNew) return totals_.push_back(std::move(work));
    totals_[entry->second].launches += work.launches;
    totals_[entry->second].estimatedSeconds += work.estimatedSeconds;
  }

  const std::vector<RangeWork>& totals() const { return totals_; }

 private:
  std::vector<RangeWork> totals_;
  std::map<std::pair<std::vector<std::string>, std::string>, size_t> indices_;
};

}  // namespace warpscope
