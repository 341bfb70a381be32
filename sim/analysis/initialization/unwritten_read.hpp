#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "sim/report/finding.hpp"

namespace warpscope {

class ReportBuilder;

/// What one instruction has read of unwritten memory in one launch. It is a warning until one of the values arrives
/// where it matters, which may be long after the launch. Any thread may call it.
class UnwrittenRead {
 public:
  /// Compilers read a thread's private variables on a guess, so such a read is news only if its value goes somewhere.
  explicit UnwrittenRead(bool isPrivate) : isPrivate_(isPrivate) {}

  bool isPrivate() const { return isPrivate_; }
  bool hasArrived() const { return hasArrived_; }

  /// The text of the lowest block is kept.
  void describe(uint64_t block, Finding finding);
  void noteStoredInGlobalMemory() { isInGlobalMemory_ = true; }
  void noteUnfollowed() { isFollowedEverywhere_ = false; }
  /// There is no place if the read itself is the bug.
  void arrive(std::optional<FindingLocation> place);

  /// For the results of its own launch, if it is worth a finding.
  std::optional<Finding> conclude(uint64_t count);
  /// The launch's finding `given` has gone to `report` as `shown`. If that is this read's, a later arrival goes there
  /// too. So a read that was hidden or suppressed stays so.
  void noteReported(const Finding& given, const Finding& shown, ReportBuilder& report);

 private:
  void becomeError();

  const bool isPrivate_;
  std::atomic<bool> hasArrived_ = false, isInGlobalMemory_ = false, isFollowedEverywhere_ = true;
  std::mutex mutex_;
  uint64_t block_ = UINT64_MAX;
  Finding finding_;
  size_t ownNotes_ = 0;  ///< Those that follow are only true of a warning.
  std::optional<FindingLocation> arrival_;
  ReportBuilder* report_ = nullptr;
};

/// An analysis that has met such reads.
class UnwrittenReadSource {
 public:
  virtual ~UnwrittenReadSource() = default;
  /// After `finish`: those of its findings, and those of earlier launches whose values it has read.
  virtual std::vector<std::shared_ptr<UnwrittenRead>> unwrittenReads() const = 0;
};

}  // namespace warpscope
