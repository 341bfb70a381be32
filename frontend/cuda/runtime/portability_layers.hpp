#pragma once

#include <string>

#include "sim/module.hpp"

namespace warpscope::cuda {

/// What warpscope knows of a library that runs a user's lambdas in kernels of its own. Each function may be null.
struct PortabilityLayer {
  /// What the user calls the work of a launch that this thread is making. Empty if the launch has no label.
  std::string (*labelOf)(const Kernel& kernel) = nullptr;
  /// Whether a finding is one in the library's own code that is known to do no harm.
  bool (*isHarmless)(const Finding& finding) = nullptr;
  /// Whether the library keeps what this call allocated for itself until the program ends, so that it is no leak.
  bool (*keeps)(HostSite allocatedAt) = nullptr;
};

/// For the initialiser of a variable, since the list has no lock.
bool addPortabilityLayer(PortabilityLayer layer);

/// The kernel under its label, or else itself.
const Kernel* labelled(const Kernel* kernel, Module& module);

bool isHarmlessInLayer(const Finding& finding);
bool isKeptByLayer(HostSite allocatedAt);

}  // namespace warpscope::cuda
