#pragma once

#include <map>
#include <span>
#include <vector>

#include "sim/jit/warps/warp_lowering.hpp"

namespace warpscope::jit {

/// Instructions that become one `Piece`: a segment, or a part of a long one.
struct Stretch {
  const ptx::Segment* segment;
  std::span<const ptx::Instruction> instructions;
  uint32_t entry, nextEntry;  ///< The second is that of the segment's next part; none for its last.
};

/// What the chunks of one kernel share while they are built.
struct WarpCompilation {
  const ptx::KernelPlan& plan;
  const WarpServices& services;
  WarpEntries entries;
  WarpLayout layout;
  std::vector<bool> isMeetingPlace;  ///< By segment: lanes may have to wait there for others.
  uint32_t callStride;
  uint32_t segmentsWorkspace = 0;  ///< What the current segment's earlier parts use of the workspace.
};

/// Builds one native function, a `WarpFunction`, from consecutive stretches of one PTX function. Each chunk is compiled
/// by itself, so the time to compile is linear in a kernel's length, and code that never runs is never compiled.
class ChunkCompiler final : public WarpLowering {
 public:
  ChunkCompiler(Ir& builder, WarpCompilation& compilation, const ptx::FunctionPlan& lowered, const FunctionFacts& facts,
                LLVMValueRef native);

  /// Gives the entries that the function has.
  std::vector<uint32_t> compile(std::span<const Stretch> stretches);

  void stop() override;
  void transferControl(Emitter& e) override;

 private:
  void addEntry(uint32_t entry, LLVMBasicBlockRef block);
  void compileSetUp();
  void compilePrologue();
  void compileStretch(const Stretch& stretch);
  void makeCall(Emitter& e);
  bool isLiveAfterSegment(uint32_t index) const;
  /// Ends the last piece of the segment, and goes on as its ending says.
  void endSegment();
  /// Notes that the segment has run, and tells whether the warp model wants to know at once.
  Value noteRun(Value lanes);
  /// Where a path goes that arrives at `segment`.
  LLVMBasicBlockRef arrivalAt(uint32_t segment);
  LLVMBasicBlockRef blockOf(uint32_t entry);
  void giveBack(uint32_t outcome) const { LLVMBuildRet(ir.builder(), ir.i32(outcome).get()); }

  WarpCompilation& compilation_;
  LLVMValueRef native_, dispatch_ = nullptr;
  std::vector<uint32_t> entries_;
  std::map<uint32_t, LLVMBasicBlockRef> blocks_, arrivals_;  ///< By entry, and by segment.
  Value taken_;                                              ///< The condition of the segment's branch.
  bool hasStopped_ = false;  ///< The current piece takes the results of the segment's last instruction.
};

}  // namespace warpscope::jit
