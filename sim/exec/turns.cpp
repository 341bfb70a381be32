#include "sim/exec/turns.hpp"

namespace warpscope {
namespace {

/// These bound the memory for blocks that finish without the turn.
constexpr size_t kMostStretchesAhead = 1024, kMostUpdatesAhead = 8 * AtomicLog::kMostUpdates;
constexpr uint64_t kIdleRounds = 3;
/// About what it costs to sleep and be woken.
constexpr std::chrono::microseconds kLongestSpin{30};

}  // namespace

bool Turns::removeThread() {
  unsigned count = threads();
  while (count > 1 && !threads_.compare_exchange_weak(count, count - 1)) {
  }
  return count > 1;
}

Turns::Stretch Turns::claim(uint64_t count) {
  const uint64_t first = std::min(blocks_, claimed_.fetch_add(count, std::memory_order_relaxed));
  return {first, std::min(blocks_, first + count)};
}

void Turns::leave(Stretch blocks, AtomicLog log) {
  std::unique_lock lock(mutex_);
  if (blocks.first != holder_) {
    loggedUpdates_ += log.size();
    finishedAhead_.emplace(blocks.first, Finished{blocks.end, std::move(log)});
    return noteCrowding();
  }
  log.apply();
  nextInSequence_ = std::max(nextInSequence_, blocks.end);
  idleness_ = turnsKeptPolling_ = 0;
  movedSinceStall_ = true;
  passOn(lock);
}

std::optional<Stall> Turns::yield(uint64_t idleness, bool keptPolling) {
  std::unique_lock lock(mutex_);
  waiting_.push_back(holder_);
  const bool canStartMore = nextInSequence_ < blocks_ && waiting_.size() < mostResident_;
  idleness_ = idleness == 0 || canStartMore ? 0 : idleness_ + idleness;
  movedSinceStall_ |= idleness_ == 0;
  if (keptPolling && !canStartMore) ++turnsKeptPolling_;
  if (idleness_ > kIdleRounds * kIdle * waiting_.size()) return movedSinceStall_ ? Stall::Stuck : Stall::StillStuck;
  if (turnsKeptPolling_ > kIdleRounds * waiting_.size()) return Stall::KeepsPolling;
  passOn(lock);
  return std::nullopt;
}

void Turns::goOn() {
  std::unique_lock lock(mutex_);
  idleness_ = turnsKeptPolling_ = 0;
  movedSinceStall_ = false;
  passOn(lock);
}

/// Unlocks.
void Turns::passOn(std::unique_lock<std::mutex>& lock) {
  uint64_t next = kNobody;
  while (next == kNobody && nextInSequence_ < blocks_ && waiting_.size() < mostResident_) {
    auto finished = finishedAhead_.extract(nextInSequence_);
    if (!finished) {
      next = nextInSequence_++;
      continue;
    }
    nextInSequence_ = finished.mapped().end;
    loggedUpdates_ -= finished.mapped().log.size();
    // Only the thread that has the turn comes here, so the others may go on leaving their stretches meanwhile.
    lock.unlock();
    finished.mapped().log.apply();
    finished = {};
    lock.lock();
  }
  if (next == kNobody && !waiting_.empty()) {
    next = waiting_.front();
    waiting_.pop_front();
  }
  noteCrowding();
  holder_.store(next, std::memory_order_release);
  lock.unlock();
  wakeAll();
}

void Turns::noteCrowding() {
  const bool crowded = finishedAhead_.size() >= kMostStretchesAhead || loggedUpdates_ >= kMostUpdatesAhead;
  if (crowded != isCrowded()) isCrowded_ = crowded;
}

Turns::Clock::duration Turns::await(uint32_t seen) const {
  const Clock::time_point deadline = Clock::now() + kLongestSpin;
  while (news() == seen) {
    if (Clock::now() < deadline) continue;
    news_.wait(seen);
    return Clock::now() - newsTime_.load(std::memory_order_relaxed);
  }
  return {};
}

void Turns::wakeAll() {
  newsTime_.store(Clock::now(), std::memory_order_relaxed);
  ++news_;
  news_.notify_all();
}

}  // namespace warpscope
