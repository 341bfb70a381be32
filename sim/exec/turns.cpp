#include "sim/exec/turns.hpp"

namespace warpscope {
namespace {

/// How far ahead of the turn blocks may start, which bounds the memory for those that finish without it.
constexpr uint64_t kLead = 1024;
constexpr uint64_t kIdleRounds = 3;

}  // namespace

std::optional<Turns::Task> Turns::next(const std::function<bool(uint64_t)>& owns, bool ownsAny, bool mayStart) {
  for (;;) {
    std::unique_lock lock(mutex_);
    if (cancelled_ || (started_ == blocks_ && !ownsAny)) return std::nullopt;
    if (owns(holder_)) return Task{holder_, false};
    if (mayStart && started_ < blocks_ && started_ < nextInSequence_ + kLead) return Task{started_++, true};
    const uint32_t seen = news_;
    lock.unlock();
    news_.wait(seen);
  }
}

void Turns::finish(uint64_t sequence) {
  const std::lock_guard lock(mutex_);
  if (sequence != holder_) {
    finishedAhead_.insert(sequence);
    return;
  }
  idleness_ = turnsKeptPolling_ = 0;
  movedSinceStall_ = true;
  passOn();
}

std::optional<Stall> Turns::yield(uint64_t idleness, bool keptPolling) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(holder_);
  const bool canStartMore = nextInSequence_ < blocks_ && waiting_.size() < mostResident_;
  idleness_ = idleness == 0 || canStartMore ? 0 : idleness_ + idleness;
  movedSinceStall_ |= idleness_ == 0;
  if (keptPolling && !canStartMore) ++turnsKeptPolling_;
  if (idleness_ > kIdleRounds * kIdle * waiting_.size()) return movedSinceStall_ ? Stall::Stuck : Stall::StillStuck;
  if (turnsKeptPolling_ > kIdleRounds * waiting_.size()) return Stall::KeepsPolling;
  passOn();
  return std::nullopt;
}

void Turns::goOn() {
  const std::lock_guard lock(mutex_);
  idleness_ = turnsKeptPolling_ = 0;
  movedSinceStall_ = false;
  passOn();
}

void Turns::cancel() {
  const std::lock_guard lock(mutex_);
  cancelled_ = true;
  announce();
}

void Turns::passOn() {
  uint64_t next = kNobody;
  while (next == kNobody && nextInSequence_ < blocks_ && waiting_.size() < mostResident_) {
    if (finishedAhead_.erase(nextInSequence_) == 0) next = nextInSequence_;
    ++nextInSequence_;
  }
  if (next == kNobody && !waiting_.empty()) {
    next = waiting_.front();
    waiting_.pop_front();
  }
  holder_.store(next, std::memory_order_release);
  announce();
}

void Turns::announce() {
  ++news_;
  news_.notify_all();
}

}  // namespace warpscope
