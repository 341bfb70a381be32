// Kokkos tells the library that KOKKOS_TOOLS_LIBS names of each loop and each View. These are the calls of its
// interface for tools.

#include <vector>

#include "frontend/cuda/runtime/portability_layers.hpp"
#include "frontend/session/session.hpp"
#include "sim/memory/shadow.hpp"

namespace warpscope::cuda {
namespace {

thread_local std::vector<std::string> openLoops;

[[maybe_unused]] const bool kLabelsKokkos = addPortabilityLayer({.labelOf = [](const Kernel& kernel) {
  return !openLoops.empty() && kernel.name.starts_with("Kokkos::") ? openLoops.back() : "";
}});

struct MemorySpace {
  char name[64];
};

struct ToolSettings {
  bool requiresGlobalFencing;
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): Kokkos looks for these names.
extern "C" {

/// By default Kokkos waits for each kernel when a tool listens, which would hide a fence that the program lacks.
void kokkosp_request_tool_settings(uint32_t /*version*/, ToolSettings* settings) {
  settings->requiresGlobalFencing = false;
}

void kokkosp_begin_parallel_for(const char* label, uint32_t /*device*/, uint64_t* /*id*/) {
  openLoops.emplace_back(label);
}
void kokkosp_begin_parallel_reduce(const char* label, uint32_t /*device*/, uint64_t* /*id*/) {
  openLoops.emplace_back(label);
}
void kokkosp_begin_parallel_scan(const char* label, uint32_t /*device*/, uint64_t* /*id*/) {
  openLoops.emplace_back(label);
}
void kokkosp_end_parallel_for(uint64_t /*id*/) { openLoops.pop_back(); }
void kokkosp_end_parallel_reduce(uint64_t /*id*/) { openLoops.pop_back(); }
void kokkosp_end_parallel_scan(uint64_t /*id*/) { openLoops.pop_back(); }

/// A View's elements follow a header in its allocation. As a piece they get their name, and bounds of their own.
void kokkosp_allocate_data(MemorySpace space, const char* label, const void* start, uint64_t bytes) {
  constexpr uint64_t kHeaderBytes = 128;
  if (!std::string_view(space.name).starts_with("Cuda") || std::string_view(label).starts_with("Kokkos::")) return;
  Memory& memory = Session::instance().memory();
  const auto address = reinterpret_cast<DeviceAddress>(start);
  const Memory::Handle allocation = memory.find(address);
  if (!allocation || bytes == 0 || address != allocation->base || allocation->size != kHeaderBytes + bytes) return;
  if (Parts* const parts = memory.divide(*allocation))
    parts->add({kHeaderBytes, bytes, label, allocation->allocatedAt});
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace warpscope::cuda
