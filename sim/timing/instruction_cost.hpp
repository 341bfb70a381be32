#pragma once

#include "sim/device/timing_constants.hpp"
#include "sim/ptx/program.hpp"

namespace warpscope::timing {

/// Machine instructions of a warp: all of them, and those that go to each pipe.
struct Mix {
  double issued = 0;
  double fp32 = 0, fp64 = 0, integer = 0, special = 0;
  double tensorFmas = 0;     ///< Multiply-adds, scaled to half precision.
  double warpgroupFmas = 0;  ///< The same for `wgmma`, which alone reaches the tensor cores' peak.
  double wavefronts = 0;  ///< In the unit of shared memory and L1, for what is no load or store: shuffles and textures.

  void add(const Mix& other, double times);
};

/// A time in which waits for global memory are only counted: how long one takes is known when the launch has ended.
struct Delay {
  double cycles = 0;
  double loads = 0;

  Delay operator+(Delay other) const { return {cycles + other.cycles, loads + other.loads}; }
  double cyclesWith(double loadLatency) const { return cycles + loads * loadLatency; }
  double usualCycles() const {
    constexpr double kUsualLoadCycles = 300;
    return cyclesWith(kUsualLoadCycles);
  }
  bool operator<(Delay other) const {
    const double lead = other.usualCycles() - usualCycles();
    return lead > 0 || (lead == 0 && loads < other.loads);
  }
};

struct InstructionCost {
  Mix mix;
  Delay latency;          ///< Until its result can be used.
  bool branches = false;  ///< It has a side way for rare operands, so the compiler moves nothing across it.
};

/// What the card would make of one PTX instruction: some fold into their neighbours, and some become subroutines.
InstructionCost costOf(const ptx::Instruction& instruction, const ptx::Program& program, const TimingConstants& card);

/// An integer division first takes its divisor's reciprocal, unless that was done before the loop. Nothing for others.
InstructionCost reciprocalCostOf(const ptx::Instruction& instruction, const TimingConstants& card);

}  // namespace warpscope::timing
