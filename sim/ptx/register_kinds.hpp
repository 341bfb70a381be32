#pragma once

#include "sim/ptx/liveness.hpp"

namespace warpscope::ptx {

/// How code for a whole warp may keep a register.
struct RegisterKind {
  /// The lanes that need it all have the same value, so one scalar holds it.
  bool uniform = true;
  /// Some lanes may write it while lanes on another path still need their values, so a write must spare those.
  bool contested = false;
};

/// By register.
std::vector<RegisterKind> findRegisterKinds(const KernelPlan& plan, const FunctionPlan& function,
                                            const Liveness& liveness);

/// Whether the instruction uses a texture or a surface.
bool usesTextureUnit(const Instruction& instruction);

}  // namespace warpscope::ptx
