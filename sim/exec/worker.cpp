#include "sim/exec/worker.hpp"

#include <algorithm>
#include <numeric>

#include "sim/exec/turn_taker.hpp"

namespace warpscope {
namespace {

/// Neighbouring blocks share cache lines, so a host thread takes many at once. It takes at most this share of those
/// that are left, so that all finish together.
constexpr uint64_t kThreadsPerClaim = 16384, kClaimsOfTheRest = 32;
constexpr uint64_t kBlocksPerCount = 8;

}  // namespace

Worker::Worker(GridRun& run, WorkerMemory& memory, std::span<Listener* const> listeners)
    : run_(run),
      memory_(memory),
      listeners_(listeners),
      workspace_(run.code.forWarps != nullptr ? run.code.forWarps->code->workspaceBytes : sizeof(jit::Workspace)),
      segmentLog_(workspace(), listeners_, run.cancelled),
      needsClusters_(Cluster::isNeededBy(run.launch)) {
  if (launch().sharesMemoryInClusters()) listeners_.clustered = &launch();
  if (const WarpProgram* program = run.code.forWarps.get()) {
    accessUnit_.emplace(launch(), *program, memory.patterns, listeners_, segmentLog_);
  } else {
    memory.threads.prepare(launch().plan);
  }
}

void Worker::runBlocks() {
  run_.takesTurns ? TurnTaker(*this).run() : runIndependentBlocks();
  if (cancelled()) {
    run_.turns.wakeAll();
    for (const std::unique_ptr<Block>& block : blocks_) {
      // Blocks that ran ahead of the turn, or on after it, have no part in a deadlock among the others.
      const bool isBystander = run_.cancellation == GridRun::Cancellation::Deadlock && !block->isDeadlocked &&
                               (!block->hasTurn() || block->hasLeftTurn());
      if (std::ranges::count(spare_, block->peer(0)) == 0 && !isBystander) notePositions(*block, positions);
    }
  }
  if (accessUnit_) accessUnit_->flush();
  blocks_.clear();
  clusters_.clear();
  memory_.threads.trim();
}

void Worker::runIndependentBlocks() {
  const uint64_t blocks = launch().clusterCount();
  while (!cancelled()) {
    const uint64_t left = blocks - std::min(blocks, run_.claimedBlocks.load(std::memory_order_relaxed));
    const uint64_t claim = std::clamp<uint64_t>(
        left / kClaimsOfTheRest, 1, kThreadsPerClaim / launch().threadsPerBlock() / launch().blocksPerCluster());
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

/// Passing barriers may be part of a wait that never ends, or a slow way forward, so it buys a long reprieve.
uint64_t Worker::idlenessOf(const Activity& activity) {
  return activity.progressed ? 0 : activity.passedBarrier ? 1 : Turns::kIdle;
}

Block::Status Worker::advance(Block& block, Activity& activity) {
  for (uint64_t idleAlone = 0; idleAlone <= 3 * Turns::kIdle;) {
    activity = {};
    const Block::Status status = needsClusters_ ? block.ownCluster()->run(activity) : block.run(activity);
    const uint64_t idleness = idlenessOf(activity);
    if (status != Block::Status::Waiting || (activity.polledGlobal && !block.hasLeftTurn())) return status;
    idleAlone = idleness == 0 ? 0 : idleAlone + idleness;
  }
  // No other block can help one that waits for its own shared memory or barriers.
  for (uint32_t rank = 0; block.peer(rank) != nullptr; ++rank) block.peer(rank)->isDeadlocked = true;
  run_.cancel(GridRun::Cancellation::Deadlock);
  return Block::Status::Cancelled;
}

Block& Worker::addBlock() {
  std::vector<Block*> added(launch().blocksPerCluster());
  for (Block*& block : added) block = blocks_.emplace_back(std::make_unique<Block>(*this, blocks_.size())).get();
  Block& first = *added.front();
  if (needsClusters_) clusters_.push_back(std::make_unique<Cluster>(std::move(added)));
  return first;
}

Block& Worker::startBlock(uint64_t sequence) {
  if (spare_.empty()) spare_.push_back(&addBlock());
  Block& block = *spare_.back();
  spare_.pop_back();
  needsClusters_ ? block.ownCluster()->start(sequence, blockAt(sequence)) : block.start(sequence, blockAt(sequence));
  return block;
}

void Worker::retire(Block& block) {
  spare_.push_back(&block);
  // The caller counts the first.
  if (needsClusters_) run_.finishedBlocks += launch().blocksPerCluster() - 1;
}

/// A seed shuffles each wave by itself: a block may rely on those of earlier waves having started.
uint64_t Worker::blockAt(uint64_t sequence) const {
  if (!run_.seed) return sequence;
  const uint64_t first = sequence - sequence % run_.mostResidentClusters;
  const uint64_t size = std::min(run_.mostResidentClusters, launch().clusterCount() - first);
  Shuffler shuffler(run_.seed, ~first);
  uint64_t step = shuffler.next() % size;
  while (std::gcd(step, size) != 1) ++step;
  return first + (shuffler.next() % size + (sequence - first) * step) % size;
}

}  // namespace warpscope
