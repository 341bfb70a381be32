#include "sim/exec/access_faults.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/exec/array_view.hpp"
#include "sim/exec/overrun_fixes.hpp"
#include "sim/exec/remote_accesses.hpp"
#include "sim/exec/worker.hpp"

namespace warpscope {
namespace {

using ptx::Space;

/// A card maps memory in pages of 2 MiB and packs small allocations into them, so it misses an overrun of about this.
constexpr uint64_t kUnnoticedOverrun = 1 << 20;
constexpr DeviceAddress kNullPage = 1 << 20;

Space spaceOfAccess(const Launch& launch, const ptx::Site& site, DeviceAddress address) {
  if (site.space != Space::Generic) return site.space;
  if (launch.plan.sharedArrayOf.contains(site.origin.variable)) return Space::Shared;
  const bool fromLocal =
      site.origin.variable != ptx::kNone && launch.plan.program->variables[site.origin.variable].space == Space::Local;
  return fromLocal ? Space::Local : spaceOf(address);
}

/// The frame's variable that `site` points into if that is known, and otherwise all of the thread's local memory.
ArrayView localArray(const Launch& launch, const jit::Thread& thread, const ptx::Site& site) {
  ArrayView view{.space = Space::Local,
                 .start = kFirstAddress + (site.space == Space::Generic ? baseOf(Window::Local) : 0),
                 .size = thread.localBytesInUse,
                 .elementBytes = site.bytes,
                 .say = launch.say};
  for (const ptx::FunctionPlan& function : launch.plan.functions) {
    const auto offset = function.frameOffsets.find(site.origin.variable);
    if (offset == function.frameOffsets.end()) continue;
    const ptx::Variable& variable = launch.plan.program->variables[offset->first];
    view.name = variable.name;
    view.start += thread.localBytesInUse - function.frameBytes + offset->second;
    view.size = variable.size;
  }
  return view;
}

bool holds(const ArrayView& array, DeviceAddress address, size_t bytes) {
  return address - array.start < array.size && address - array.start + bytes <= array.size;
}

class InvalidAccess {
 public:
  InvalidAccess(const jit::Thread& thread, const ptx::Site& site, DeviceAddress address)
      : block_(Block::of(thread)),
        launch_(block_.worker().launch()),
        thread_(thread),
        site_(site),
        address_(address),
        array_(findItsArray()) {}

  FindingKind kind() const {
    if (!array_ || confinement() || isReadOnly()) return FindingKind::InvalidAddress;
    if (array_->allocation && array_->allocation->freed) return FindingKind::UseAfterFree;
    return holds(*array_, address_, site_.bytes) ? FindingKind::Misaligned : FindingKind::OutOfBounds;
  }

  LaunchFault faultOnCard() const {
    if (kind() == FindingKind::Misaligned) return LaunchFault::Misaligned;
    return kind() == FindingKind::OutOfBounds && landsNearby() ? LaunchFault::None : LaunchFault::IllegalAddress;
  }

  Finding describe() const {
    Finding finding =
        launch_.findingAt(kind(), Severity::Error, *site_.instruction,
                          fmt::format("{} of {} bytes", verb(), site_.bytes), block_.id().index, thread_.index);
    switch (kind()) {
      case FindingKind::OutOfBounds: describeOutOfBounds(finding); break;
      case FindingKind::UseAfterFree: describeUseAfterFree(finding); break;
      case FindingKind::Misaligned: describeMisaligned(finding); break;
      default: describeInvalidAddress(finding);
    }
    if (const auto allocated = array_ ? array_->allocatedAt(launch_) : std::nullopt)
      finding.locations.push_back(*allocated);
    return finding;
  }

 private:
  std::optional<ArrayView> findItsArray() const {
    const Space space = spaceOfAccess(launch_, site_, address_);
    if (space == Space::Local) return localArray(launch_, thread_, site_);
    if (space != Space::Parameter) return findArray(launch_, site_, space, address_);
    return ArrayView{.space = space,
                     .start = kFirstAddress + (site_.space == Space::Generic ? baseOf(Window::Parameters) : 0),
                     .size = launch_.plan.parameterBytes,
                     .elementBytes = site_.bytes,
                     .say = launch_.say};
  }

  std::optional<Confinement> confinement() const {
    return array_ && array_->allocation ? launch_.memory.confinementAt(address_) : std::nullopt;
  }

  bool isReadOnly() const {
    return site_.role != ptx::Role::Load && launch_.memory.locate(address_) != nullptr &&
           launch_.memory.writableRegionAt(address_).allocation == nullptr;
  }

  bool landsNearby() const {
    const auto offset = static_cast<int64_t>(address_ - array_->start);
    if (array_->space == Space::Shared) {
      // The card hands out shared memory in units, after some that it keeps for itself.
      constexpr int64_t kUnit = 128, kReserved = 1024;
      const int64_t inBlock = sharedOffsetOf(array_->start) + offset;
      return inBlock >= -kReserved && inBlock < (launch_.sharedBytes() + kUnit - 1) / kUnit * kUnit;
    }
    constexpr int64_t kSmallSpace = 1024;
    const int64_t reach = array_->space == Space::Global ? kUnnoticedOverrun : kSmallSpace;
    return offset > -reach && offset < static_cast<int64_t>(array_->size) + reach;
  }

  std::string_view verb() const {
    return site_.role == ptx::Role::Load ? "read" : site_.role == ptx::Role::Store ? "write" : "atomic update";
  }

  void describeOutOfBounds(Finding& finding) const {
    const ArrayView& array = *array_;
    const bool below = static_cast<int64_t>(address_ - array.start) < 0;
    const bool straddles = address_ - array.start < array.size;
    finding.message = fmt::format("{} of {}, {} of {}", verb(), array.elementAt(address_),
                                  below       ? "before the start"
                                  : straddles ? "which reaches past the end"
                                              : "past the end",
                                  array.space == Space::Shared ? launch_.say("its {{shared}} memory") : "its memory");
    const int64_t first = array.indexOf(array.start + array.elementBytes - 1),
                  end = array.indexOf(array.start + array.size);
    finding.notes.push_back(
        first < end ? fmt::format("the index is {}, and the valid range is {} to {} ({} elements of {} bytes)",
                                  array.indexOf(address_), first, end - 1, end - first, array.elementBytes)
                    : fmt::format("it has only {} bytes", array.size));
    finding.fix = fixForOverrun({launch_, array, address_, block_.id().index, thread_.index});
  }

  void describeUseAfterFree(Finding& finding) const {
    finding.message = launch_.say("{} of {} after its memory was {{freed}}", verb(), array_->elementAt(address_));
    finding.fix = launch_.say("{{Free the memory|Release the buffer}} only after the last kernel that uses it.");
    if (array_->allocation->freedAt == nullptr || !launch_.locateHostSite) return;
    if (SourceLocation where = launch_.locateHostSite(array_->allocation->freedAt); where.line != 0) {
      finding.locations.push_back({std::move(where), launch_.say("{{freed}} here")});
    }
  }

  void describeMisaligned(Finding& finding) const {
    finding.message = fmt::format("{}-byte {} at byte {} of {}, whose address is no multiple of {}", site_.bytes,
                                  verb(), address_ - array_->start, array_->description(), site_.bytes);
    finding.fix = fmt::format(
        "A GPU accesses {0} bytes at once only at a multiple of {0}. Keep the offset a multiple "
        "of {0} before casting the pointer, or access the elements one by one.",
        site_.bytes);
  }

  void describeInvalidAddress(Finding& finding) const {
    if (array_ && isReadOnly()) {
      finding.message = fmt::format("{} of {}, which this device may only read", verb(), array_->elementAt(address_));
      finding.fix = "Give the device `CU_MEM_ACCESS_FLAGS_PROT_READWRITE` access with `cuMemSetAccess`.";
      return;
    }
    if (const std::optional<Confinement> closed = confinement()) {
      finding.message = fmt::format("{} of {}, which {}", verb(), array_->elementAt(address_), closed->problem);
      finding.fix = closed->fix;
      return;
    }
    const std::optional<DeviceAddress> origin =
        site_.origin.pointerOffset ? originAddress(launch_, site_) : std::nullopt;
    std::string source;
    if (origin) {
      const auto& parameters = launch_.plan.functions.front().source->parameters;
      const auto position =
          std::ranges::find(parameters, site_.origin.variable, &ptx::Operand::index) - parameters.begin();
      source =
          fmt::format(" `{}`", nameOfArgument(launch_.plan.program->variables[site_.origin.variable], position + 1));
    }
    finding.notes.push_back(fmt::format("the address is {:#x}", address_));
    if (origin.value_or(address_) < kNullPage) {
      finding.message = fmt::format("{} through {} null pointer{}", verb(), origin ? "the" : "a", source);
      finding.fix = launch_.say("Check that the pointer was set, and that the {{`cudaMalloc`}} for it succeeded.");
    } else {
      finding.message = fmt::format("{} through {} pointer{}, which points to host memory or to nothing", verb(),
                                    origin ? "the" : "a", source);
      finding.fix = launch_.say(
          "A kernel cannot use memory from `malloc`, `new` or the host's stack. Pass it {{memory from "
          "`cudaMalloc` or `cudaMallocManaged`; that goes for pointers inside structs too|buffers as arguments of "
          "their own, never inside a struct or another buffer}}.");
    }
  }

  Block& block_;
  const Launch& launch_;
  const jit::Thread& thread_;
  const ptx::Site& site_;
  DeviceAddress address_;
  std::optional<ArrayView> array_;
};

}  // namespace

Region regionOfAccess(const jit::Thread& thread, const ptx::Site& site, DeviceAddress address) {
  const Block& block = Block::of(thread);
  const Launch& launch = block.worker().launch();
  if (site.origin.variable == ptx::kNone || site.space == Space::Global ||
      spaceOfAccess(launch, site, address) != Space::Local) {
    const Region region = block.regionAt(thread, site.space, address);
    return region.allocation == nullptr || site.role == ptx::Role::Load ? region
                                                                        : launch.memory.writableRegionAt(address);
  }
  // A thread's frames have no gaps between them, so only its origin shows that an access has left its own.
  const ArrayView array = localArray(launch, thread, site);
  std::byte* const bytes = block.regionAt(thread, site.space, array.start).bytesAt(array.start, array.size);
  return bytes == nullptr ? Region{} : Region{array.start, array.size, bytes};
}

std::byte* resolveAccess(const jit::Thread& thread, const ptx::Site& site, DeviceAddress address) {
  if (address % site.bytes != 0) return nullptr;
  std::byte* const bytes = regionOfAccess(thread, site, address).bytesAt(address, site.bytes);
  return bytes != nullptr ? bytes : resolveRemoteAccess(thread, site, address);
}

bool reportInvalidAccess(const jit::Thread& thread, const ptx::Site& site, DeviceAddress address) {
  if (const std::optional<bool> ends = reportInvalidRemoteAccess(thread, site, address)) return *ends;
  const InvalidAccess access(thread, site, address);
  const Block& block = Block::of(thread);
  block.worker().findings.add({access.kind(), site.instruction}, block.rankOf(thread), 1,
                              [&] { return access.describe(); });
  const LaunchFault fault = access.faultOnCard();
  if (fault != LaunchFault::None) block.worker().run().noteFault(fault);
  return fault != LaunchFault::None;
}

}  // namespace warpscope
