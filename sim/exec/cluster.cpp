#include "sim/exec/cluster.hpp"

#include <algorithm>

#include "sim/exec/worker.hpp"

namespace warpscope {

Cluster::Cluster(std::vector<Block*> blocks) : blocks_(std::move(blocks)), worker_(blocks_.front()->worker()) {
  for (Block* block : blocks_) block->join(*this);
}

bool Cluster::isNeededBy(const Launch& launch) {
  return launch.blocksPerCluster() > 1 || std::ranges::any_of(launch.plan.segments, [](const ptx::Segment& segment) {
           return isClusterBarrier(segment.last());
         });
}

void Cluster::start(uint64_t sequence, uint64_t index) {
  const Launch& launch = worker_.launch();
  for (uint32_t rank = 0; rank < blocks_.size(); ++rank) {
    blocks_[rank]->start(sequence, launch.blockOf(index, rank));
    blocks_[rank]->smid = (sequence * blocks_.size() + rank) % blocks_[rank]->nsmid;
  }
  running_ = blocks_;
  blocks_.front()->shuffler.shuffle(std::span(running_));
  next_ = pollingRounds_ = arrivedWarps_ = passedRounds_ = 0;
  round_ = {};
  liveWarps_ = blocks_.size() * launch.warpsPerBlock();
  members_.assign(liveWarps_, {});
}

Block::Status Cluster::run(Activity& activity) {
  for (;;) {
    while (next_ < running_.size()) {
      const Block::Status status = running_[next_]->run(round_);
      if (status == Block::Status::Waiting) {
        ++next_;
      } else if (status == Block::Status::Finished) {
        running_.erase(running_.begin() + static_cast<ptrdiff_t>(next_));
        round_.progressed = round_.passedBarrier = true;
      } else {
        return status;
      }
    }
    if (running_.empty()) return Block::Status::Finished;
    next_ = 0;
    const Activity round = std::exchange(round_, {});
    activity |= round;
    if (!goesOnAfter(round, pollingRounds_)) return Block::Status::Waiting;
  }
}

Cluster::Member& Cluster::memberOf(const Warp& warp) {
  return members_[warp.id().block.slot % blocks_.size() * worker_.launch().warpsPerBlock() + warp.id().index];
}

bool Cluster::arrive(Warp& warp, const ptx::Instruction& instruction) {
  Member& member = memberOf(warp);
  if (instruction.opcode == ptx::Opcode::ClusterWait) {
    if (member.waits < passedRounds_) {
      letGo(warp, instruction);
      return true;
    }
    member.waitingAt = &instruction;
    blockOf(warp).barriers().hold(warp);
    return false;
  }

  if (member.arrivals > member.waits) {
    reportSecondArrival(warp, instruction);
  } else {
    ++member.arrivals;
    ++arrivedWarps_;
    for (Listener* listener : worker_.listeners().synchronization)
      listener->arrivedInCluster(warp.id(), warp.live(), instruction, passedRounds_);
  }
  warp.leaveBarrier();
  releaseIfComplete();
  return true;
}

bool Cluster::exit(const Warp& warp) {
  --liveWarps_;
  if (memberOf(warp).arrivals > passedRounds_) --arrivedWarps_;
  return releaseIfComplete();
}

bool Cluster::releaseIfComplete() {
  if (arrivedWarps_ == 0 || arrivedWarps_ < liveWarps_) return false;
  arrivedWarps_ = 0;
  ++passedRounds_;
  for (Block* block : blocks_) {
    for (const std::unique_ptr<Warp>& warp : block->warps()) {
      if (const ptx::Instruction* wait = std::exchange(memberOf(*warp).waitingAt, nullptr)) letGo(*warp, *wait);
    }
  }
  return true;
}

void Cluster::letGo(Warp& warp, const ptx::Instruction& wait) {
  const uint32_t round = memberOf(warp).waits++;
  for (Listener* listener : worker_.listeners().synchronization)
    listener->waitedInCluster(warp.id(), warp.live(), wait, round);
  blockOf(warp).barriers().letGo(warp);
}

void Cluster::reportSecondArrival(const Warp& warp, const ptx::Instruction& arrive) const {
  const WarpId& id = warp.id();
  worker_.findings.add({FindingKind::BarrierDivergence, &arrive}, id.block.index, 1, [&] {
    Finding finding =
        worker_.launch().findingAt(FindingKind::BarrierDivergence, Severity::Error, arrive, "arrives again here",
                                   id.block.index, id.thread(firstLane(warp.live())));
    finding.message = "a thread arrives at its cluster's barrier twice, with no wait between";
    finding.fix =
        "Follow each `barrier_arrive()` with a `barrier_wait()` before the next, or call `sync()`, which does both.";
    return finding;
  });
}

}  // namespace warpscope
