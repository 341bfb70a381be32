#include "sim/analysis/values/memory_before.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <set>

#include "sim/exec/site_targets.hpp"
#include "sim/jit/abi.hpp"

namespace warpscope {
namespace {

/// The allocations that some accesses may go to.
struct Targets {
  std::set<DeviceAddress> bases;
  bool isAnything = false;

  void add(const std::optional<const Allocation*>& allocation) {
    isAnything |= !allocation;
    if (allocation && *allocation != nullptr) bases.insert((*allocation)->base);
  }
};

/// The program may have given up memory of its own without a word, so that is read only if the launch is told of it.
bool isSafeToRead(const Allocation& allocation, const Launch& launch) {
  if (allocation.kind != MemoryKind::Registered) return true;
  for (size_t offset = 0; offset + sizeof(DeviceAddress) <= launch.parameters.size(); offset += sizeof(DeviceAddress)) {
    DeviceAddress pointer = 0;
    std::memcpy(&pointer, &launch.parameters[offset], sizeof pointer);
    if (allocation.holds(pointer)) return true;
  }
  return std::ranges::count(launch.variables, allocation.base) != 0;
}

}  // namespace

MemoryBefore::MemoryBefore(const Launch& launch) : memory_(launch.memory) {
  Targets read, written;
  for (const ptx::Site& site : launch.plan.sites) {
    if (!mayBeGlobal(site)) continue;
    const std::optional<const Allocation*> target = allocationOf(site.origin, launch);
    if (site.role != ptx::Role::Store) read.add(target);
    if (site.role != ptx::Role::Load) written.add(target);
  }
  std::vector<Memory::Handle> allocations = written.isAnything ? memory_.allocations() : std::vector<Memory::Handle>();
  for (const DeviceAddress base : written.bases) allocations.push_back(memory_.find(base));
  for (const Memory::Handle& allocation : allocations) {
    if (!allocation || allocation->kind == MemoryKind::Constant) continue;
    const bool isRead = (read.isAnything || read.bases.contains(allocation->base)) && isSafeToRead(*allocation, launch);
    written_[allocation->base] = {allocation, isRead};
  }
}

size_t MemoryBefore::bytesToCopy() const {
  size_t sum = 0;
  for (const auto& [base, written] : written_) sum += written.isRead ? written.allocation->size : 0;
  return sum;
}

bool MemoryBefore::copy() {
  for (auto& [base, written] : written_) {
    if (!written.isRead) continue;
    written.copy.reset(new (std::nothrow) std::byte[written.allocation->size]);
    if (!written.copy) return false;
    std::memcpy(written.copy.get(), written.allocation->bytes, written.allocation->size);
  }
  return true;
}

MemoryBefore::View MemoryBefore::view() const {
  View view;
  view.memory = memory_.view([&](const Allocation& allocation) -> std::byte* {
    const auto written = written_.find(allocation.base);
    if (written == written_.end() || written->second.allocation.get() != &allocation) return allocation.bytes;
    const Mapping& pages = view.pages.emplace_back(Mapping::zeroed(allocation.size + jit::kWidestAccess));
    if (pages && written->second.copy) {
      pages.preferHugePages();
      std::memcpy(pages.data(), written->second.copy.get(), allocation.size);
    }
    return pages.data();
  });
  return view;
}

}  // namespace warpscope
