#include "sim/analysis/initialization/unwritten_read.hpp"

#include "sim/report/report_builder.hpp"

namespace warpscope {

void UnwrittenRead::describe(uint64_t block, Finding finding) {
  const std::scoped_lock lock(mutex_);
  if (block >= block_) return;
  block_ = block;
  finding_ = std::move(finding);
  finding_.severity = Severity::Warning;
  ownNotes_ = finding_.notes.size();
}

void UnwrittenRead::arrive(std::optional<FindingLocation> place) {
  const std::scoped_lock lock(mutex_);
  if (hasArrived_.exchange(true)) return;
  arrival_ = std::move(place);
  if (report_ == nullptr) return;
  becomeError();
  report_->addFinding(finding_);
}

void UnwrittenRead::becomeError() {
  finding_.severity = Severity::Error;
  finding_.notes.resize(ownNotes_);
  if (arrival_ && arrival_->where.line != 0) {
    finding_.locations.push_back(*arrival_);
  } else if (arrival_) {
    finding_.notes.push_back(arrival_->label);
  }
}

std::optional<Finding> UnwrittenRead::conclude(uint64_t count) {
  const std::scoped_lock lock(mutex_);
  finding_.count = count;
  if (hasArrived_) {
    becomeError();
    return finding_;
  }
  if (isPrivate_ && !isInGlobalMemory_) return std::nullopt;
  finding_.notes.emplace_back(
      isFollowedEverywhere_
          ? "this may be harmless: the value was not seen to decide a branch or an address, or to reach the host"
          : "the values were not followed, since more than 16,000 instructions read unwritten memory");
  return finding_;
}

void UnwrittenRead::noteReported(const Finding& given, const Finding& shown, ReportBuilder& report) {
  const std::scoped_lock lock(mutex_);
  if (report_ != nullptr || given.severity != Severity::Warning || given != finding_) return;
  finding_ = shown;
  report_ = &report;
  if (!hasArrived_) return;
  becomeError();
  report.addFinding(finding_);
}

}  // namespace warpscope
