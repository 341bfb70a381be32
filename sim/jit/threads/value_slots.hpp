#pragma once

#include <vector>

#include "sim/ptx/source_variables.hpp"

namespace warpscope::jit {

/// Where a thread that runs in step leaves its values, each in 64 bits. Segments use the same slots, so they are read
/// after each. What a thread leaves when it goes on from a stop or a call can be read after its next segment.
class ValueSlots {
 public:
  /// This one is 0, unless the thread ended in an instruction. Then it is one more than that one's place in its
  /// segment.
  static constexpr uint32_t kFault = 0;

  /// The first of each kind of an instruction's slots.
  struct Of {
    uint32_t access = ptx::kNone;   ///< The address, and then the 32-bit words that it loads or hands to memory.
    uint32_t results = ptx::kNone;  ///< One for each register that it writes, if results are kept.
    uint32_t values = 0;            ///< One for each of `assignments`.
    std::span<const ptx::Assignment> assignments;
  };

  ValueSlots(const ptx::KernelPlan& plan, const ptx::SourceVariables& variables, bool keepsResults);

  const Of& of(const ptx::Segment& segment, const ptx::Instruction& instruction) const {
    return slots_[segment.index][&instruction - segment.instructions.data()];
  }
  uint32_t count() const { return count_; }

  /// Whether a thread finishes the segment's last instruction only when it goes on.
  static bool endsLate(const ptx::Segment& segment);
  /// An atomic hands in two operands of two words each.
  static uint32_t wordsOf(const ptx::Site& site) { return site.role == ptx::Role::Atomic ? 4 : (site.bytes + 3) / 4; }

 private:
  std::vector<std::vector<Of>> slots_;
  uint32_t count_ = kFault + 1;
};

}  // namespace warpscope::jit
