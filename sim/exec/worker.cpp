#include "sim/exec/worker.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace warpscope {
namespace {

/// Neighbouring blocks share cache lines, so a host thread takes many at once. It takes at most this share of those
/// that are left, so that all finish together.
constexpr uint64_t kThreadsPerClaim = 16384, kClaimsOfTheRest = 32;
constexpr uint64_t kBlocksPerCount = 8;
constexpr size_t kMostAwaitingFirstTurn = 2;

/// Passing barriers may be part of a wait that never ends, or a slow way forward, so it buys a long reprieve.
uint64_t idlenessOf(const Activity& activity) {
  return activity.progressed ? 0 : activity.passedBarrier ? 1 : Turns::kIdle;
}

/// False if the launch is deadlocked.
bool yieldTurn(GridRun& run, const Activity& activity) {
  const std::optional<Stall> stall = run.turns.yield(idlenessOf(activity), activity.keptPolling);
  if (!stall) return true;
  if (!(run.hooks.stalled ? run.hooks.stalled(*stall) : *stall == Stall::KeepsPolling)) return false;
  run.turns.goOn();
  return true;
}

}  // namespace

Worker::Worker(GridRun& run, WorkerMemory& memory, std::span<Listener* const> listeners)
    : run_(run),
      memory_(memory),
      listeners_(listeners),
      workspace_(run.code.forWarps != nullptr ? run.code.forWarps->code->workspaceBytes : sizeof(jit::Workspace)),
      segmentLog_(workspace(), listeners_, run.cancelled) {
  if (const WarpProgram* program = run.code.forWarps.get()) {
    accessUnit_.emplace(launch().plan, *program, launch().warpsPerBlock(), memory.patterns, listeners_, segmentLog_);
  } else {
    memory.threads.prepare(launch().plan);
  }
}

void Worker::runBlocks() {
  run_.takesTurns ? runBlocksInTurn() : runIndependentBlocks();
  if (cancelled()) {
    run_.turns.cancel();
    for (const std::unique_ptr<Block>& block : blocks_) {
      if (std::ranges::count(spare_, block.get()) == 0) notePositions(*block, positions);
    }
  }
  if (accessUnit_) accessUnit_->flush();
  blocks_.clear();
  memory_.threads.trim();
}

void Worker::runIndependentBlocks() {
  const uint64_t blocks = launch().grid.count();
  while (!cancelled()) {
    const uint64_t left = blocks - std::min(blocks, run_.claimedBlocks.load(std::memory_order_relaxed));
    const uint64_t claim =
        std::clamp<uint64_t>(left / kClaimsOfTheRest, 1, kThreadsPerClaim / launch().threadsPerBlock());
    const uint64_t first = run_.claimedBlocks.fetch_add(claim), end = std::min(first + claim, blocks);
    if (first >= blocks) return;
    for (uint64_t sequence = first, uncounted = 0; sequence < end && !cancelled(); ++sequence) {
      Block& block = startBlock(sequence);
      if (Activity activity; advance(block, activity) != Block::Status::Finished) return;
      retire(block);
      // The host threads would fight over the count, were it kept up after each of many short blocks.
      if (++uncounted >= kBlocksPerCount || sequence + 1 == end) run_.finishedBlocks += std::exchange(uncounted, 0);
    }
  }
}

void Worker::runBlocksInTurn() {
  std::map<uint64_t, Block*> resident;
  std::set<uint64_t> awaitingFirstTurn;
  const std::function<bool(uint64_t)> owns = [&](uint64_t sequence) { return resident.contains(sequence); };
  while (const auto task =
             run_.turns.next(owns, !resident.empty(), awaitingFirstTurn.size() < kMostAwaitingFirstTurn)) {
    if (task->isNew) resident[task->sequence] = &startBlock(task->sequence);
    Block& block = *resident[task->sequence];
    awaitingFirstTurn.erase(task->sequence);

    Activity activity;
    switch (advance(block, activity)) {
      case Block::Status::Finished:
        retire(block);
        resident.erase(task->sequence);
        ++run_.finishedBlocks;
        run_.turns.finish(task->sequence);
        break;
      case Block::Status::NeedsTurn: awaitingFirstTurn.insert(task->sequence); break;
      case Block::Status::Waiting:
        if (yieldTurn(run_, activity)) break;
        run_.cancel(GridRun::Cancellation::Deadlock);
        return;
      case Block::Status::Cancelled: return;
    }
  }
}

Block::Status Worker::advance(Block& block, Activity& activity) {
  for (uint64_t idleAlone = 0; idleAlone <= 3 * Turns::kIdle;) {
    activity = {};
    const Block::Status status = block.run(activity);
    const uint64_t idleness = idlenessOf(activity);
    if (status != Block::Status::Waiting || activity.polledGlobal) return status;
    idleAlone = idleness == 0 ? 0 : idleAlone + idleness;
  }
  // No other block can help one that waits for its own shared memory or barriers.
  block.isDeadlocked = true;
  run_.cancel(GridRun::Cancellation::Deadlock);
  return Block::Status::Cancelled;
}

Block& Worker::startBlock(uint64_t sequence) {
  if (spare_.empty()) spare_.push_back(blocks_.emplace_back(std::make_unique<Block>(*this, blocks_.size())).get());
  Block& block = *spare_.back();
  spare_.pop_back();
  block.start(sequence, blockAt(sequence));
  return block;
}

void Worker::retire(Block& block) { spare_.push_back(&block); }

/// A seed shuffles each wave by itself: a block may rely on those of earlier waves having started.
uint64_t Worker::blockAt(uint64_t sequence) const {
  if (!run_.seed) return sequence;
  const uint64_t first = sequence - sequence % run_.mostResident;
  const uint64_t size = std::min(run_.mostResident, launch().grid.count() - first);
  Shuffler shuffler(run_.seed, ~first);
  uint64_t step = shuffler.next() % size;
  while (std::gcd(step, size) != 1) ++step;
  return first + (shuffler.next() % size + (sequence - first) * step) % size;
}

}  // namespace warpscope
