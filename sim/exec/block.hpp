#pragma once

#include <memory>
#include <vector>

#include "sim/exec/aligned_bytes.hpp"
#include "sim/exec/barriers.hpp"
#include "sim/exec/shuffler.hpp"
#include "sim/exec/warp.hpp"

namespace warpscope {

/// A thread block while it is on an SM. The object is used again for later blocks of the launch.
class Block : public jit::BlockContext {
 public:
  enum class Status {
    Finished,
    NeedsTurn,  ///< See `Turns`.
    Waiting,    ///< No warp can go on until memory changes, or it has polled for long enough to let others run.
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
  bool hasTurn() const;
  std::span<const std::unique_ptr<Warp>> warps() const { return warps_; }
  /// A bit for each of the listeners to accesses that watch this block.
  uint32_t accessWatchers() const { return accessWatchers_; }

  /// The memory that `thread` may access around `address` in `space`, if there is any. Its base is in that space too.
  Region regionAt(const jit::Thread& thread, ptx::Space space, DeviceAddress address) const;

  Shuffler shuffler;
  bool hasSkippedAccesses = false;
  bool isDeadlocked = false;  ///< By itself, whatever other blocks do.

 private:
  void mapSharedArrays();
  std::vector<std::unique_ptr<Warp>> makeWarps();
  Status runRounds(Activity& activity);
  /// Gives each warp a run. False if that was cut short.
  bool runRound();

  Worker& worker_;
  BlockId id_;
  uint64_t sequence_ = 0;
  uint32_t accessWatchers_ = 0;
  AlignedBytes sharedMemory_;
  std::vector<Region> sharedRegions_;
  std::vector<std::unique_ptr<Warp>> warps_;
  Barriers barriers_;

  std::vector<uint32_t> warpOrder_;
  size_t nextInRound_ = 0;
  bool cutShort_ = false;
  Activity round_;
  size_t liveWarps_ = 0;
};

}  // namespace warpscope
