#include "frontend/cuda/runtime/managed_hints.hpp"

namespace warpscope::cuda {

std::pair<ManagedHints::Runs::iterator, ManagedHints::Runs::iterator> ManagedHints::runsOf(DeviceAddress start,
                                                                                           size_t size) {
  constexpr DeviceAddress kPageBytes = 4096;
  const auto cutAt = [&](DeviceAddress address) {
    const DeviceAddress page = address / kPageBytes * kPageBytes;
    return runs_.try_emplace(page, std::prev(runs_.upper_bound(page))->second).first;
  };
  return {cutAt(start), cutAt(start + size + kPageBytes - 1)};
}

void ManagedHints::change(DeviceAddress start, size_t size, const std::function<void(Hints&)>& edit) {
  for (auto [run, end] = runsOf(start, size); run != end; ++run) edit(run->second);
}

void ManagedHints::forget(DeviceAddress start, size_t size) {
  const auto [first, end] = runsOf(start, size);
  runs_.erase(first, std::next(end));
}

Hints ManagedHints::sharedBy(DeviceAddress start, size_t size) {
  auto [run, end] = runsOf(start, size);
  Hints common = run->second;
  for (; run != end; ++run) {
    const Hints& hints = run->second;
    common.readMostly &= hints.readMostly;
    if (hints.preferredLocation != common.preferredLocation) common.preferredLocation = cudaInvalidDeviceId;
    if (hints.lastPrefetch != common.lastPrefetch) common.lastPrefetch = cudaInvalidDeviceId;
    std::erase_if(common.accessedBy, [&](int device) { return !hints.accessedBy.contains(device); });
  }
  return common;
}

}  // namespace warpscope::cuda
