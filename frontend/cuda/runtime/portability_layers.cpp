#include "frontend/cuda/runtime/portability_layers.hpp"

#include <algorithm>
#include <vector>

namespace warpscope::cuda {
namespace {

std::vector<PortabilityLayer>& layers() {
  static std::vector<PortabilityLayer> all;
  return all;
}

}  // namespace

bool addPortabilityLayer(PortabilityLayer layer) {
  layers().push_back(layer);
  return true;
}

const Kernel* labelled(const Kernel* kernel, Module& module) {
  for (const PortabilityLayer& layer : layers()) {
    const std::string label = layer.labelOf != nullptr ? layer.labelOf(*kernel) : "";
    if (const Kernel* named = label.empty() ? nullptr : module.renamed(*kernel, label)) return named;
  }
  return kernel;
}

bool isHarmlessInLayer(const Finding& finding) {
  return std::ranges::any_of(layers(), [&](const PortabilityLayer& layer) {
    return layer.isHarmless != nullptr && layer.isHarmless(finding);
  });
}

bool isKeptByLayer(HostSite allocatedAt) {
  return std::ranges::any_of(
      layers(), [&](const PortabilityLayer& layer) { return layer.keeps != nullptr && layer.keeps(allocatedAt); });
}

}  // namespace warpscope::cuda
