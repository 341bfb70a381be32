#pragma once

#include <mutex>

#include "sim/analysis/analysis.hpp"
#include "sim/streams/missing_waits.hpp"
#include "sim/streams/recorder.hpp"

namespace warpscope::streams {

/// The grids and copies that one launch of the host's leads to. They are commands with clocks and footprints like any
/// others, but all run inside that launch, so they are judged among themselves and count as one to the rest.
class Family {
 public:
  /// `whole` is the host's launch, which gets all their footprints. `advice` is about the calls of a kernel.
  Family(const MissingWaits& findings, Command& whole, const Advice& advice);

  /// A command that has yet to start.
  CommandPtr makeCommand(Command::Kind kind, std::vector<CommandPtr> after, std::string kernel = {}) const;
  /// Call this when all that the command follows has started.
  static void start(Command& command);
  void finish(const CommandPtr& command);

 private:
  friend class FamilyGrid;

  const MissingWaits& findings_;
  Command& whole_;
  const std::shared_ptr<const Stream> parents_, children_;
  Ledger ledger_;
  uint64_t grids_ = 0;
};

/// A running grid of a family. Each launch that one of its blocks makes cuts the block's work into **stretches**: the
/// child follows the stretches before the launch, and is unordered with those after it.
class FamilyGrid {
 public:
  /// `origin` has been started, and stands for the moment at which the grid begins.
  FamilyGrid(Family& family, CommandPtr origin, bool mayLaunch);

  /// For `LaunchHooks::observe`.
  std::unique_ptr<Analysis> observe(const Launch& launch);

  // A system call of the block's makes these two calls.
  /// Ends the block's stretch, and gives what a child that the thread launches now follows. What the other warps have
  /// done since the last barrier is left for the next stretch.
  CommandPtr cut(uint64_t index, uint32_t thread);
  /// The block has waited for these children.
  void resumeAfter(uint64_t block, std::span<const CommandPtr> children);

  /// Once the grid has run: what to follow so as to come after all its own threads.
  const std::vector<CommandPtr>& ends() const { return ends_; }

 private:
  class Watcher;
  class BlockListener;

  struct Block {
    std::map<uint32_t, Recorder> warps;  ///< What each has done since the last barrier.
    Footprint stretch;
    std::vector<CommandPtr> after;  ///< What its current stretch follows. Empty until it is first cut.
  };

  static void addWarps(Block& block, std::optional<uint32_t> only = std::nullopt);
  Block& blockAt(uint64_t index);
  CommandPtr endStretch(Block& block);
  void endBlock(uint64_t index);
  void end();

  Family& family_;
  const CommandPtr origin_;
  const bool mayLaunch_;
  const uint64_t number_;
  const Launch* launch_ = nullptr;
  /// Then a child may rely on what any block did before its launch.
  bool blocksCooperate_ = false;
  /// Likewise for the warps of a block, which have shared memory for that too.
  bool warpsCooperate_ = false;

  std::mutex mutex_;
  std::map<uint64_t, Block> blocks_;
  Footprint uncut_;  ///< Of the blocks that launch nothing.
  CommandPtr lastStretch_;
  std::vector<CommandPtr> ends_;
};

/// Whether the kernel calls a function of the host's whose name has `part` in it.
bool callsHostFunction(const Kernel& kernel, std::string_view part);

}  // namespace warpscope::streams
