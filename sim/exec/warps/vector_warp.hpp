#pragma once

#include "sim/exec/aligned_bytes.hpp"
#include "sim/exec/warp.hpp"
#include "sim/exec/warps/access_unit.hpp"

namespace warpscope {

/// A warp whose lanes run together, in the host's vector registers. Its code takes a path from segment to segment, and
/// comes back here whenever the lanes part, meet others, call, return or stop.
class VectorWarp final : public Warp {
 public:
  VectorWarp(Block& block, uint32_t index);

  jit::Thread threadAt(unsigned lane) const override;

 private:
  void restart() override;
  Step follow(Path path, Activity& activity) override;
  void takeResults(const ptx::Segment& segment, LaneMask lanes) override;
  void endLanes(LaneMask /*lanes*/) override {}
  void enterFunction(uint32_t function, LaneMask lanes) override;
  void leaveFunction(const Path& path) override;

  uint32_t runFrom(uint32_t entry) { return code_.functionAt(entry)(state_, workspace_, entry); }
  /// Runs an entry that only moves values between the operands and the registers of `lanes`.
  void runFor(LaneMask lanes, uint32_t entry);
  /// Tells the listeners of the segment that the path has just executed, and drops the lanes that faulted in it.
  Step attend(Path& path);
  void reportTraps(const Path& path) const;

  const WarpProgram& program_;
  jit::WarpCode& code_;
  jit::Workspace* workspace_;
  SegmentLog& log_;
  AlignedBytes memory_;  ///< Its state and registers, and then its lanes' local memory.
  jit::WarpState* state_;
  WarpPort port_;
  bool hasStarted_ = false;
  jit::Row<> localBytesInUse_;
};

/// The functions that compiled warps call.
const jit::WarpServices& warpServices();

}  // namespace warpscope
