#include "sim/exec/atomic_log.hpp"

#include <utility>

namespace warpscope {

void AtomicLog::add(const OrderedAccess& access, std::span<const uint8_t> lanes) {
  const bool isWide = access.site.bytes > sizeof(uint32_t);
  size_t end = updates_.size();
  updates_.resize(end + lanes.size());
  for (const unsigned lane : lanes)
    updates_[end++] = {access.places[lane], isWide ? access.operands.pair(0, lane) : access.operands.word(0)[lane]};
  endRun({&access.site, end});
}

void AtomicLog::endRun(Run run) {
  if (!runs_.empty() && runs_.back().site == run.site) runs_.pop_back();
  runs_.push_back(run);
}

void AtomicLog::append(AtomicLog& later) {
  for (const Run& run : later.runs_) endRun({run.site, updates_.size() + run.end});
  updates_.insert(updates_.end(), later.updates_.begin(), later.updates_.end());
  later.runs_.clear();
  later.updates_.clear();
}

void AtomicLog::apply() {
  for (size_t first = 0; const Run& run : runs_) {
    applyUpdates(*run.site, std::span(updates_).subspan(first, run.end - first));
    first = run.end;
  }
  runs_.clear();
  updates_.clear();
}

}  // namespace warpscope
