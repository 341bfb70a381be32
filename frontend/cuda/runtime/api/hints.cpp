// Managed memory is in one place here, so a hint is checked and remembered, and moves nothing.

#include <algorithm>

#include "frontend/cuda/runtime/allocations.hpp"
#include "frontend/cuda/runtime/capture.hpp"

namespace warpscope::cuda {
namespace {

Memory::Handle requireManaged(const void* pointer, size_t size) {
  require(size > 0, "the range is empty");
  Memory::Handle allocation = requireDeviceRange(addressOf(pointer), size, "range");
  require(allocation->kind == MemoryKind::Managed, "the range is not managed memory");
  return allocation;
}

void requireLocationType(cudaMemLocation location) {
  require(location.type >= cudaMemLocationTypeDevice && location.type <= cudaMemLocationTypeHostNumaCurrent,
          "the location's type is not a cudaMemLocationType");
}

int deviceNumberOf(cudaMemLocation location) {
  requireLocationType(location);
  if (location.type != cudaMemLocationTypeDevice) return cudaCpuDeviceId;
  deviceAt(location.id).requireFeature("ConcurrentManagedAccess", "paging of managed memory", cudaErrorInvalidDevice);
  return location.id;
}

std::function<void(Hints&)> editFor(cudaMemoryAdvise advice, cudaMemLocation location) {
  const auto device = [&] {
    require(location.type != cudaMemLocationTypeDevice || static_cast<size_t>(location.id) < devicesInView().size(),
            "the location names no device");
    return deviceNumberOf(location);
  };
  switch (advice) {
    case cudaMemAdviseSetReadMostly:
    case cudaMemAdviseUnsetReadMostly:
      requireLocationType(location);
      return [=](Hints& hints) { hints.readMostly = advice == cudaMemAdviseSetReadMostly; };
    case cudaMemAdviseSetPreferredLocation: return [id = device()](Hints& hints) { hints.preferredLocation = id; };
    case cudaMemAdviseUnsetPreferredLocation:
      return [](Hints& hints) { hints.preferredLocation = cudaInvalidDeviceId; };
    case cudaMemAdviseSetAccessedBy: return [id = device()](Hints& hints) { hints.accessedBy.insert(id); };
    case cudaMemAdviseUnsetAccessedBy: return [id = device()](Hints& hints) { hints.accessedBy.erase(id); };
  }
  fail(cudaErrorInvalidValue, "the advice is not a cudaMemoryAdvise");
}

std::vector<int> answerFrom(const Hints& hints, cudaMemRangeAttribute attribute) {
  const auto locationType = [](int device) -> int {
    return device >= 0                 ? cudaMemLocationTypeDevice
           : device == cudaCpuDeviceId ? cudaMemLocationTypeHost
                                       : cudaMemLocationTypeInvalid;
  };
  switch (attribute) {
    case cudaMemRangeAttributeReadMostly: return {hints.readMostly};
    case cudaMemRangeAttributeAccessedBy: return {hints.accessedBy.begin(), hints.accessedBy.end()};
    case cudaMemRangeAttributePreferredLocation:
    case cudaMemRangeAttributePreferredLocationId: return {hints.preferredLocation};
    case cudaMemRangeAttributeLastPrefetchLocation:
    case cudaMemRangeAttributeLastPrefetchLocationId: return {hints.lastPrefetch};
    case cudaMemRangeAttributePreferredLocationType: return {locationType(hints.preferredLocation)};
    case cudaMemRangeAttributeLastPrefetchLocationType: return {locationType(hints.lastPrefetch)};
  }
  fail(cudaErrorInvalidValue, "the attribute is not a cudaMemRangeAttribute");
}

}  // namespace

extern "C" {

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, cudaMemLocation to, unsigned flags,
                                 cudaStream_t stream) {
  return serve([&] {
    require(flags == 0, "the flags must be 0");
    requireUncapturedStream(stream);
    const int device = deviceNumberOf(to);
    requireManaged(pointer, size);
    runtime().hints.change(addressOf(pointer), size, [&](Hints& hints) { hints.lastPrefetch = device; });
  });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise advice, cudaMemLocation location) {
  return serve([&] {
    requireManaged(pointer, size);
    runtime().hints.change(addressOf(pointer), size, editFor(advice, location));
  });
}

cudaError_t cudaMemRangeGetAttribute(void* value, size_t valueSize, cudaMemRangeAttribute attribute,
                                     const void* pointer, size_t size) {
  return serve([&] {
    const bool isList = attribute == cudaMemRangeAttributeAccessedBy;
    require(isList ? valueSize > 0 && valueSize % sizeof(int) == 0 : valueSize == sizeof(int),
            "the result's size must be 4, or for a list a multiple of 4");
    requireManaged(pointer, size);
    std::vector<int> answer = answerFrom(runtime().hints.sharedBy(addressOf(pointer), size), attribute);
    answer.resize(valueSize / sizeof(int), cudaInvalidDeviceId);
    std::ranges::copy(answer, &out(static_cast<int*>(value)));
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t size, unsigned flags) {
  return serve([&] {
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle,
            "the flags must be cudaMemAttachGlobal, cudaMemAttachHost or cudaMemAttachSingle");
    requireUncapturedStream(stream);
    require(!streamFor(stream)->isLegacyDefault() || flags != cudaMemAttachSingle,
            "memory cannot be attached to the default stream alone");
    const Memory::Handle allocation = requireManaged(pointer, 1);
    require(allocation->base == addressOf(pointer) && (size == 0 || size == allocation->size),
            "only a whole allocation can be attached");
  });
}

}  // extern "C"
}  // namespace warpscope::cuda
