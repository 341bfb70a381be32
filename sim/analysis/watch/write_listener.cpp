#include "sim/analysis/watch/write_listener.hpp"

#include "sim/analysis/values/nan_tracker.hpp"
#include "sim/exec/lanes_where.hpp"

namespace warpscope {

WriteListener::WriteListener(const Launch& launch, std::span<WatchedElement* const> elements, bool seeksNans,
                             std::atomic<uint64_t>* clock)
    : writes(elements.size()), launch_(launch), elements_(elements), seeksNans_(seeksNans), clock_(clock) {}

Listener::Attention WriteListener::accessed(const Access& access) {
  const ptx::Site& site = access.site;
  const bool isShared = access.space == ptx::Space::Shared;
  if (site.role == ptx::Role::Load || (!isShared && access.space != ptx::Space::Global)) return Attention::Never;
  const ptx::Type type = site.instruction->type();
  bool matters =
      seeksNans_ && !isShared && site.role == ptx::Role::Store && (type.isFloat() || type.kind == ptx::Type::Bits);
  if (matters) seekNans(access);

  const DeviceAddress window = isShared && site.space == ptx::Space::Shared ? baseOf(Window::Shared) : 0;
  const LaneMask lanes = site.role == ptx::Role::Atomic ? access.wrote : access.lanes;
  for (size_t index = 0; index < elements_.size(); ++index) {
    const WatchedElement& element = *elements_[index];
    const Allocation* allocation = access.shape.allocation;
    if (element.isShared() != isShared ||
        (!isShared && allocation != nullptr && allocation != element.target.allocation.get()))
      continue;
    matters = true;
    if (isShared && access.warp.block.index != element.block) continue;
    const DeviceAddress lowest = element.target.address - window - (site.bytes - 1);
    const uint64_t span = element.bytes() + site.bytes - 1;
    for (const unsigned lane :
         LanesOf(lanesWhere(lanes, [&](unsigned each) { return access.address(each) - lowest < span; })))
      note(index, access, lane, access.address(lane) + window);
  }
  return matters ? Attention::Always : Attention::Never;
}

/// The event has the values of narrow stores only. Others are read back, so a later store may have replaced them.
KnownBytes WriteListener::dataOf(const Access& access, unsigned lane) const {
  const ptx::Site& site = access.site;
  if (access.values != nullptr && site.bytes <= sizeof(uint32_t)) return {&access.values[lane], site.bytes};
  if (site.role == ptx::Role::Atomic || access.space != ptx::Space::Global) return {};
  const std::byte* bytes = launch_.memory.regionAt(access.address(lane)).bytesAt(access.address(lane), site.bytes);
  return bytes == nullptr ? KnownBytes() : KnownBytes(bytes, site.bytes);
}

void WriteListener::note(size_t index, const Access& access, unsigned lane, DeviceAddress address) {
  const WatchedElement& element = *elements_[index];
  Writes& heard = writes[index];
  const uint64_t block = access.warp.block.index;
  const HeardWrite write{clock_ != nullptr ? ++*clock_ : block,
                         block,
                         access.warp.thread(lane),
                         &access.site,
                         address,
                         dataOf(access, lane)};
  ++heard.count;
  if (!heard.last || write.order >= heard.last->order) heard.last = write;
  // Blocks that take turns are under way together, so a later write may yet belong before these.
  if (heard.first.size() < element.room() || (!heard.first.empty() && write.order < heard.first.back().order)) {
    heard.first.insert(std::ranges::upper_bound(heard.first, write.order, {}, &HeardWrite::order), write);
    if (heard.first.size() > element.room()) heard.first.pop_back();
  }
  if (heard.firstNan && heard.firstNan->order <= write.order) return;
  KnownBytes value;
  value.overlay(static_cast<int64_t>(address - element.target.address), write.data, access.site.bytes);
  if (findNan(*element.target.type, value)) heard.firstNan = write;
}

void WriteListener::seekNans(const Access& access) {
  const ptx::Type type = access.site.instruction->type();
  const uint64_t block = access.warp.block.index;
  const auto offer = [&](DeviceAddress address) {
    const Allocation* allocation = launch_.memory.locate(address);
    if (allocation == nullptr) return;
    HeardNan& first = nans.try_emplace(allocation->base, HeardNan{block, address, type}).first->second;
    if (block < first.block) first = {block, address, type};
  };
  if (access.values != nullptr && access.site.bytes == sizeof(float) && type.elementBits == 32) {
    constexpr uint32_t kMagnitude = 0x7FFFFFFF, kInfinity = 0x7F800000;
    const LaneMask lanes =
        lanesWhere(access.lanes, [&](unsigned lane) { return (access.values[lane] & kMagnitude) > kInfinity; });
    if (lanes != 0) offer(access.address(firstLane(lanes)));
    return;
  }
  for (const unsigned lane : LanesOf(access.lanes)) {
    const KnownBytes data = dataOf(access, lane);
    for (size_t offset = 0; offset < access.site.bytes; offset += type.bytes()) {
      if (looksLikeNan(type, data.bitsAt(offset, type.bytes()))) return offer(access.address(lane) + offset);
    }
  }
}

}  // namespace warpscope
