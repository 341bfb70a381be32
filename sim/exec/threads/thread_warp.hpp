#pragma once

#include "sim/exec/aligned_bytes.hpp"
#include "sim/exec/threads/fiber_thread.hpp"
#include "sim/exec/warp.hpp"

namespace warpscope {

/// A warp whose lanes are threads that run ahead by themselves. It walks their logs together, segment by segment, and
/// resumes the threads whose next entries it needs. This is the reference for the other executor, and takes any kernel.
class ThreadWarp final : public Warp {
 public:
  ThreadWarp(Block& block, uint32_t index);
  ~ThreadWarp() override { endLanes(id_.lanes); }

  /// Whether the host thread's `Stepping` asks for this warp.
  static bool runsInStep(const Block& block, uint32_t index);

  void start(BlockId block) override;
  jit::Thread threadAt(unsigned lane) const override { return threads_[lane].state.thread; }

 private:
  Step follow(Path path, Activity& activity) override;
  void takeResults(const ptx::Segment& segment, LaneMask lanes) override;
  void endLanes(LaneMask lanes) override;
  void enterFunction(uint32_t function, LaneMask lanes) override;
  void leaveFunction(const Path& path) override;

  Step followLogs(Path path, Activity& activity);
  void runLanes(LaneMask lanes);
  /// For a warp that runs in step: takes the path's threads through its segment. False if none is left.
  bool stepTogether(Path& path);
  /// An entry of the current segment, for each of `lanes`.
  jit::Row<uint64_t> entries(LaneMask lanes, uint32_t entry) const;
  void reportAccesses(const ptx::Segment& segment, LaneMask lanes) const;
  /// Reads past the segment's entries. Gives the lanes that took its branch, and leaves other choices in the operands.
  LaneMask readChoices(const ptx::Segment& segment, LaneMask lanes);

  ThreadMemory& memory_;
  AlignedBytes operandBytes_;
  jit::Row<FiberThread> threads_;
  std::vector<uint64_t> slots_;  ///< Empty unless it runs in step.
  std::unique_ptr<WarpLogs> logs_;
  jit::Row<const uint64_t*> nextEntries_{};
  jit::Row<uint64_t> cardStacks_{};  ///< What each lane's calls would take on a card.

  LaneMask runnable_ = 0;  ///< Their threads wait for nothing.
  LaneMask finished_ = 0;  ///< Their threads have ended, though the model may still have their logs to read.
  LaneMask unread_ = 0;    ///< They have entries left.
};

}  // namespace warpscope
