#include "sim/exec/turn_taker.hpp"

#include <algorithm>
#include <thread>

namespace warpscope {
namespace {

/// A claim must take much longer than passing the turn does. That is dear where threads have to be woken for it.
constexpr std::chrono::microseconds kShortestClaim{8}, kLongestClaim{200};
/// A thread that is woken this late, or later, shares its core with other work.
constexpr std::chrono::milliseconds kLateWaking{1};
constexpr uint64_t kLargestClaim = 1024;
/// Blocks that are under way at once share the host's caches.
constexpr size_t kMostThreadsUnderWay = 4096, kMostBlocksUnderWay = 32;

}  // namespace

TurnTaker::TurnTaker(Worker& worker) : worker_(worker), turns_(worker.run().turns), claimTime_(kShortestClaim) {
  turns_.addThread();
}

void TurnTaker::run() {
  for (uint32_t seen = turns_.news(); !worker_.cancelled(); seen = turns_.news()) {
    const bool hasRoom = ahead_.size() < mostUnderWay() && !turns_.isCrowded();
    if (const uint64_t holder = turns_.holder(); owns(holder)) {
      useTurn(holder);
    } else if (!leavers_.empty()) {
      finishLeaver();
    } else if (hasRoom && unstarted_ < claimEnd_) {
      runAhead();
    } else if (unpublished_ < unstarted_) {
      publish();
    } else if (hasRoom && turns_.unclaimed() != 0 && (ahead_.empty() || lateness_ < kLateWaking)) {
      claim();
    } else if (turns_.unclaimed() != 0 || unstarted_ < claimEnd_ || !ahead_.empty() || !waiting_.empty()) {
      await(seen);
    } else {
      break;
    }
  }
  worker_.run().finishedBlocks += finished_;
}

bool TurnTaker::owns(uint64_t sequence) const {
  return (sequence == unpublished_ && sequence < claimEnd_) ||
         (!ahead_.empty() && ahead_.front()->sequence() == sequence) || waiting_.contains(sequence);
}

void TurnTaker::useTurn(uint64_t holder) {
  const auto resumed = waiting_.extract(holder);
  uint64_t sequence = holder;
  // After a block that has waited, the turn may be due to any other that waits.
  for (Block* block = resumed ? resumed.mapped() : nextInLine(sequence); block != nullptr;
       block = resumed ? nullptr : nextInLine(sequence)) {
    block->takeTurn();
    Activity activity;
    switch (worker_.advance(*block, activity)) {
      case Block::Status::Finished: retire(*block); break;
      case Block::Status::LeavesTurn:
        leavers_.push_back(block);
        hasSeenLeaver_ = true;
        break;
      case Block::Status::Waiting:
        if (sequence != holder) turns_.leave({holder, sequence});
        return yield(*block, activity);
      default: return;
    }
    ++sequence;
  }
  if (!worker_.cancelled()) turns_.leave({holder, sequence});
}

Block* TurnTaker::nextInLine(uint64_t& sequence) {
  if (!ahead_.empty() && ahead_.front()->sequence() == sequence) {
    Block* const block = ahead_.front();
    ahead_.pop_front();
    return block;
  }
  if (sequence != unpublished_) return nullptr;
  log_.apply();
  sequence = unpublished_ = unstarted_;
  if (unstarted_ == claimEnd_) return nullptr;
  // With no other thread to wait for the turn, a block is best finished while it is in the cache.
  while (leavers_.size() >= (turns_.threads() == 1 ? 1 : mostUnderWay())) finishLeaver();
  if (worker_.cancelled()) return nullptr;
  unpublished_ = ++unstarted_;
  return &worker_.startBlock(sequence);
}

void TurnTaker::yield(Block& block, const Activity& activity) {
  waiting_.emplace(block.sequence(), &block);
  while (!leavers_.empty()) finishLeaver();
  const std::optional<Stall> stall = turns_.yield(Worker::idlenessOf(activity), activity.keptPolling);
  if (!stall) return;
  GridRun& run = worker_.run();
  if (run.hooks.stalled ? run.hooks.stalled(*stall) : *stall == Stall::KeepsPolling) return turns_.goOn();
  run.cancel(GridRun::Cancellation::Deadlock);
}

void TurnTaker::runAhead() {
  Block& block = worker_.startBlock(unstarted_);
  Activity activity;
  if (worker_.advance(block, activity) == Block::Status::Finished) {
    log_.append(block.atomicLog());
    retire(block);
    ++unstarted_;
    if (log_.size() >= AtomicLog::kMostUpdates) publish();
  } else {
    publish();
    ahead_.push_back(&block);
    needsTurnItself_ = true;
    unpublished_ = ++unstarted_;
  }
}

void TurnTaker::finishLeaver() {
  Block& block = *leavers_.front();
  leavers_.pop_front();
  if (Activity activity; worker_.advance(block, activity) == Block::Status::Finished) retire(block);
}

void TurnTaker::retire(Block& block) {
  worker_.retire(block);
  ++finished_;
}

void TurnTaker::claim() {
  worker_.run().finishedBlocks += std::exchange(finished_, 0);
  if (claimEnd_ != 0) {
    const Clock::time_point now = Clock::now();
    const Clock::duration busy = std::max(now - std::exchange(busySince_, now), Clock::duration(1));
    // The last blocks are shared out evenly, in case they are the long ones.
    const uint64_t most = std::min({2 * claimSize_, kLargestClaim, turns_.unclaimed() / (4 * turns_.threads()) + 1});
    claimSize_ = std::min<uint64_t>(claimSize_ * claimTime_ / busy + 1, most);
    // Blocks that cannot start ahead of the turn would run wholly within it.
    if (needsTurnItself_ && turns_.threads() > 1) claimSize_ = std::min<uint64_t>(claimSize_, blocksThatFit());
    if (lateness_ > std::max<Clock::duration>(kLateWaking, busy)) stepAside();
    lateness_ = {};
  }
  const Turns::Stretch claimed = turns_.claim(claimSize_);
  unpublished_ = unstarted_ = claimed.first;
  claimEnd_ = claimed.end;
}

void TurnTaker::publish() {
  if (unpublished_ < unstarted_)
    turns_.leave({std::exchange(unpublished_, unstarted_), unstarted_}, std::exchange(log_, {}));
}

void TurnTaker::await(uint32_t seen) {
  const Clock::time_point start = Clock::now();
  const Clock::duration late = turns_.await(seen);
  lateness_ = std::max(lateness_, late);
  if (late != Clock::duration::zero()) claimTime_ = std::min<Clock::duration>(2 * claimTime_, kLongestClaim);
  busySince_ += Clock::now() - start;
}

/// On a busy host, the others wait longer for this thread to take the turn than its blocks would take them.
void TurnTaker::stepAside() {
  constexpr int kTimesLateness = 32;
  if (!ahead_.empty() || !waiting_.empty() || !turns_.removeThread()) return;
  const Clock::time_point until = Clock::now() + kTimesLateness * lateness_;
  while (Clock::now() < until && turns_.unclaimed() != 0 && !worker_.cancelled())
    std::this_thread::sleep_for(kLongestClaim);
  turns_.addThread();
  busySince_ = Clock::now();
}

size_t TurnTaker::blocksThatFit() const {
  if (worker_.run().code.forWarps == nullptr) return 2;
  return std::min(kMostBlocksUnderWay, kMostThreadsUnderWay / worker_.launch().threadsPerBlock());
}

/// A second claim keeps the thread busy while its first waits. But if blocks go on after their turn, it would hold up
/// the other threads for that long.
size_t TurnTaker::mostUnderWay() const {
  return std::min<size_t>(blocksThatFit(), hasSeenLeaver_ ? claimSize_ : 2 * claimSize_);
}

}  // namespace warpscope
