#pragma once

#include <memory>
#include <vector>

#include "sim/exec/aligned_bytes.hpp"
#include "sim/exec/atomic_log.hpp"
#include "sim/exec/barriers.hpp"
#include "sim/exec/mbarriers.hpp"
#include "sim/exec/shuffler.hpp"
#include "sim/exec/warp.hpp"
#include "sim/exec/warps/formation.hpp"

namespace warpscope {

/// Whether a block or a cluster runs another round after this one, or else lets others run. It keeps `pollingRounds`.
inline bool goesOnAfter(const Activity& round, unsigned& pollingRounds) {
  // After so many rounds of polling that changes memory, other blocks get to run.
  constexpr unsigned kPollingRoundsPerTurn = 64;
  const bool goesOn = round.polled ? round.progressed && ++pollingRounds < kPollingRoundsPerTurn : round.passedBarrier;
  if (goesOn && !round.keptPolling) return true;
  pollingRounds = 0;
  return false;
}

/// A thread block while it is on an SM. The object is used again for later blocks of the launch.
class Block : public jit::BlockContext {
 public:
  enum class Status {
    Finished,
    NeedsTurn,   ///< See `Turns`.
    LeavesTurn,  ///< It has the turn and will not need it again, but has work left.
    Waiting,     ///< No warp can go on until memory changes, or it has polled for long enough to let others run.
    Cancelled,
  };

  Block(Worker& worker, uint32_t slot);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  static Block& of(const jit::Thread& thread) { return *static_cast<Block*>(thread.block); }

  /// `sequence` is its place in the order in which blocks start.
  void start(uint64_t sequence, uint64_t index);
  Status run(Activity& activity);

  Worker& worker() const { return worker_; }
  BlockId id() const { return id_; }
  /// Of all threads with the same bug, the lowest in this order is shown, whichever an executor ran first.
  uint64_t rankOf(const jit::Thread& thread) const { return id_.index * ntid.count() + thread.index; }
  uint64_t sequence() const { return sequence_; }

  void join(Cluster& own);
  /// Null in a launch that has no use for one.
  Cluster* ownCluster() const { return cluster_; }
  /// The block of the cluster that has `rank`, which may be this one. Null if there is none.
  Block* peer(uint32_t rank);
  /// The block that a valid shared address, or its generic form, points into.
  Block& ownerOf(DeviceAddress address);
  /// The address that its owner has for the same place.
  DeviceAddress ownSharedAddress(DeviceAddress address) const;
  Barriers& barriers() { return barriers_; }
  Mbarriers& mbarriers() { return mbarriers_; }

  // A block does the same in the same order whenever it gets the turn. First each warp runs until it needs the turn,
  // and is set aside. Then they have it one by one, and each is set aside again once it will not need it any more.
  /// The turn has come to the block, which may not need it yet.
  void takeTurn();
  bool hasTurn() const { return hasTurn_; }
  bool hasLeftTurn() const { return stage_ == Stage::AfterTurn; }
  /// Whether `warp` may do what needs the turn. If not, it has been set aside.
  bool admits(const Warp& warp);
  /// Whether the block would leave the turn as soon as no warp needs it.
  bool mayLeaveTurn() const { return stage_ == Stage::InTurn; }
  /// The warp is about to cut its run short, and goes on after the others of this round.
  void setAside(const Warp& warp) { setAside_ |= uint64_t{1} << warp.id().index; }
  /// After a system call, which may have launched a grid that the next block's must follow.
  void keepTurnToEnd() { stage_ = Stage::InTurnToEnd; }
  /// The atomics that wait for the turn in its place.
  AtomicLog& atomicLog() { return *clusterLog_; }

  std::span<const std::unique_ptr<Warp>> warps() const { return warps_; }
  /// A bit for each of the listeners to accesses that watch this block.
  uint32_t accessWatchers() const { return accessWatchers_; }

  /// The memory that `thread` may access around `address` in `space`, if there is any. Its base is in that space too.
  Region regionAt(const jit::Thread& thread, ptx::Space space, DeviceAddress address) const;

  Shuffler shuffler;
  bool hasSkippedAccesses = false;
  bool isDeadlocked = false;  ///< By itself, whatever other blocks do.

 private:
  enum class Stage : uint8_t { BeforeTurn, InTurn, InTurnToEnd, AfterTurn };

  void mapSharedArrays();
  std::vector<std::unique_ptr<Warp>> makeWarps();
  Status runRounds(Activity& activity);
  /// Gives each warp a run, or tells why that was cut short. The next call goes on from there.
  std::optional<Status> runRound(Activity& earlier);
  /// Runs the round as far as the warps stay in formation, and perhaps some rounds before. False if it was cut short.
  bool runInFormation(Activity& earlier);
  /// Runs the warps that are due. False if that was cut short.
  bool runPass();
  /// Notes where the warp at this place in the order has come to rest. False if its run has cut the pass short.
  bool settle(size_t place, bool isCutShort);

  Worker& worker_;
  BlockId id_;
  uint64_t sequence_ = 0;
  uint32_t accessWatchers_ = 0;
  AlignedBytes sharedMemory_;
  std::vector<Region> sharedRegions_;
  std::vector<std::unique_ptr<Warp>> warps_;
  Barriers barriers_;
  std::unique_ptr<Formation> formation_;  ///< Null where the warps cannot keep one.
  Mbarriers mbarriers_;
  Cluster* cluster_ = nullptr;

  std::vector<Warp*> warpOrder_;
  size_t nextInRound_ = 0;
  bool isInRound_ = false;
  uint64_t due_ = 0, setAside_ = 0;  ///< A bit for each warp that runs in this pass of the round, and in the next.
  unsigned pollingRounds_ = 0;
  Activity round_;
  size_t liveWarps_ = 0;

  Stage stage_ = Stage::BeforeTurn;
  bool hasTurn_ = false;
  AtomicLog atomicLog_;
  AtomicLog* clusterLog_ = &atomicLog_;  ///< That of the cluster's first block.
};

}  // namespace warpscope
