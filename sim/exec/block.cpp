#include "sim/exec/block.hpp"

#include <algorithm>

#include "sim/exec/cluster.hpp"
#include "sim/exec/threads/thread_warp.hpp"
#include "sim/exec/warps/vector_warp.hpp"
#include "sim/exec/worker.hpp"

namespace warpscope {

Block::Block(Worker& worker, uint32_t slot)
    : BlockContext(worker.run().context),
      worker_(worker),
      id_{.slot = slot},
      sharedMemory_(totalSharedBytes),
      warps_(makeWarps()),
      barriers_(warps_, worker),
      formation_(worker.run().seed ? nullptr : Formation::of(warps_, barriers_)),
      warpOrder_(warps_.size()) {}

void Block::join(Cluster& own) {
  cluster_ = &own;
  formation_.reset();
  clusterLog_ = &own.blocks().front()->atomicLog_;
  barriers_.join(own);
}

Block* Block::peer(uint32_t rank) {
  if (cluster_ == nullptr) return rank == 0 ? this : nullptr;
  return rank < cluster_->blocks().size() ? cluster_->blocks()[rank] : nullptr;
}

Block& Block::ownerOf(DeviceAddress address) {
  Block* const other = worker_.launch().sharesMemoryInClusters() ? peer(remoteRankOf(address)) : nullptr;
  return other != nullptr ? *other : *this;
}

DeviceAddress Block::ownSharedAddress(DeviceAddress address) const {
  const uint32_t rank = remoteRankOf(address);
  return worker_.launch().sharesMemoryInClusters() && rank <= kLargestCluster ? address - distanceToRank(rank)
                                                                              : address;
}

std::vector<std::unique_ptr<Warp>> Block::makeWarps() {
  mapSharedArrays();
  std::vector<std::unique_ptr<Warp>> warps(worker_.launch().warpsPerBlock());
  for (uint32_t index = 0; index < warps.size(); ++index) {
    if (worker_.run().code.forWarps != nullptr && !ThreadWarp::runsInStep(*this, index)) {
      warps[index] = std::make_unique<VectorWarp>(*this, index);
    } else {
      warps[index] = std::make_unique<ThreadWarp>(*this, index);
    }
  }
  return warps;
}

void Block::mapSharedArrays() {
  const std::vector<ptx::SharedArray>& arrays = worker_.launch().plan.sharedArrays;
  static constexpr std::array<Region, kSharedSlots> kNoArrays{};
  sharedRegions = kNoArrays.data();
  if (arrays.empty()) return;

  shared = sharedMemory_.data();
  sharedRegions_.resize(kSharedSlots);
  sharedRegions = sharedRegions_.data();
  for (uint32_t index = 0; index < arrays.size(); ++index) {
    const ptx::SharedArray& array = arrays[index];
    const uint32_t address = sharedAddress(index, array.offset);
    sharedRegions_[address >> kSharedSlotBits] = {address, array.dynamic ? dynamicSharedBytes : array.size,
                                                  shared + array.offset};
  }
}

void Block::start(uint64_t sequence, uint64_t index) {
  sequence_ = sequence;
  id_.index = index;
  ctaid = nctaid.positionOf(index);
  smid = sequence % nsmid;
  hasSkippedAccesses = false;
  hasTurn_ = false;
  stage_ = worker_.run().takesTurns ? Stage::BeforeTurn : Stage::InTurnToEnd;
  pollingRounds_ = 0;
  // Whatever an earlier block left there would make results depend on which host thread runs which block.
  std::fill_n(sharedMemory_.data(), totalSharedBytes, std::byte{});

  shuffler = Shuffler(worker_.run().seed, index);
  if (!formation_ || warpOrder_.front() == nullptr)
    std::ranges::transform(warps_, warpOrder_.begin(), &std::unique_ptr<Warp>::get);
  liveWarps_ = warps_.size();
  barriers_.start();
  mbarriers_.clear();
  for (Listener* listener : worker_.listeners().synchronization) listener->blockStarted(id_);
  accessWatchers_ = 0;
  for (unsigned bit = 0; Listener * listener : worker_.listeners().accesses) {
    accessWatchers_ |= uint32_t{listener->watchesAccessesOf(id_)} << bit++;
  }
  worker_.segmentLog().attended(id_);  // A `Follower` may have begun or ended.
  if (formation_) return formation_->start(id_);
  for (const std::unique_ptr<Warp>& warp : warps_) warp->start(id_);
}

void Block::takeTurn() {
  atomicLog_.apply();
  hasTurn_ = true;
  if (cluster_ == nullptr) return;
  for (Block* block : cluster_->blocks()) block->hasTurn_ = true;
}

bool Block::admits(const Warp& warp) {
  if (stage_ == Stage::BeforeTurn) setAside(warp);
  return stage_ != Stage::BeforeTurn;
}

Block::Status Block::run(Activity& activity) {
  const Status status = runRounds(activity);
  worker_.segmentLog().flush(id_);
  if (status != Status::Finished) return status;
  for (Listener* listener : worker_.listeners().synchronization) listener->blockFinished(id_);
  return status;
}

inline Block::Status Block::runRounds(Activity& activity) {
  for (;;) {
    if (const std::optional<Status> pause = runRound(activity)) return *pause;
    const Activity round = std::exchange(round_, {});
    if (liveWarps_ == 0) break;

    activity |= round;
    if (!goesOnAfter(round, pollingRounds_)) return Status::Waiting;
  }
  return Status::Finished;
}

inline std::optional<Block::Status> Block::runRound(Activity& earlier) {
  if (!std::exchange(isInRound_, true)) {
    shuffler.shuffle(std::span(warpOrder_));
    due_ = ~uint64_t{0};
    // In its turn a block has to look, after each round, whether it can pass the turn on.
    if (formation_ && stage_ != Stage::InTurn && formation_->canRun() && !runInFormation(earlier))
      return worker_.cancelled() ? Status::Cancelled : Status::NeedsTurn;
  }
  while (due_ != 0) {
    if (!runPass()) return worker_.cancelled() ? Status::Cancelled : Status::NeedsTurn;
    due_ = std::exchange(setAside_, 0);
    if (stage_ == Stage::BeforeTurn && due_ != 0) {
      // The other blocks of a cluster may yet need the turn.
      stage_ = cluster_ != nullptr ? Stage::InTurnToEnd : Stage::InTurn;
      if (!hasTurn_) return Status::NeedsTurn;
    } else if (mayLeaveTurn() && liveWarps_ != 0 && std::ranges::none_of(warps_, &Warp::mayNeedTurn)) {
      stage_ = Stage::AfterTurn;
      return Status::LeavesTurn;
    }
  }
  isInRound_ = false;
  return std::nullopt;
}

inline bool Block::runInFormation(Activity& earlier) {
  const Formation::Progress progress = formation_->run(earlier, round_);
  if (progress.isFinished) liveWarps_ = due_ = 0;
  nextInRound_ = progress.warps;
  for (size_t place = 0; place < progress.warps; ++place) {
    if (!settle(place, progress.isCutShort && place + 1 == progress.warps)) return false;
  }
  return true;
}

inline bool Block::runPass() {
  const uint64_t due = due_;
  for (Warp* const& place : std::span(warpOrder_).subspan(std::exchange(nextInRound_, 0))) {
    Warp& warp = *place;
    const uint64_t bit = uint64_t{1} << warp.id().index;
    if (warp.live() == 0 || (due & bit) == 0 || barriers_.holds(warp)) continue;
    if (!settle(&place - warpOrder_.data(), !warp.run(round_))) return false;
  }
  return true;
}

inline bool Block::settle(size_t place, bool isCutShort) {
  Warp& warp = *warpOrder_[place];
  if (isCutShort) {
    if ((setAside_ >> warp.id().index & 1) != 0) return true;
    nextInRound_ = place;
    return false;
  }
  if (warp.live() == 0) {
    --liveWarps_;
    round_.progressed = true;
    round_.passedBarrier |= barriers_.exit(warp);
  } else if (warp.isAtBarrier()) {
    round_.passedBarrier |= barriers_.arrive(warp);
  }
  return true;
}

Region Block::regionAt(const jit::Thread& thread, ptx::Space space, DeviceAddress address) const {
  const bool isGeneric = space == ptx::Space::Generic;
  if (isGeneric) space = spaceOf(address);
  const DeviceAddress window = isGeneric ? jit::windowBaseOf(space) : 0;
  switch (space) {
    case ptx::Space::Shared: {
      const Region& array = sharedRegions[((address - window) >> kSharedSlotBits) % kSharedSlots];
      return {window + array.base, array.size, array.bytes};
    }
    case ptx::Space::Local: return {window + kFirstAddress, thread.localBytesInUse, thread.local};
    case ptx::Space::Parameter:
      return {window + kFirstAddress, worker_.launch().plan.parameterBytes, const_cast<std::byte*>(parameters)};
    default: return worker_.launch().memory.regionAt(address);
  }
}

}  // namespace warpscope
