#include "sim/memory/arena.hpp"

#include <sys/mman.h>

#include <bit>

#include "sim/base/error.hpp"

namespace warpscope {
namespace {

constexpr uint64_t kGranule = uint64_t{1} << kGranuleBits;
constexpr uint64_t kWidestRange = uint64_t{1} << 45, kNarrowestRange = uint64_t{1} << 32;

Mapping reserveRange() {
  // Sanitizers and some containers leave less address space.
  for (uint64_t size = kWidestRange; size >= kNarrowestRange; size /= 2) {
    if (Mapping range = Mapping::reserve(size, kWidestRange)) return range;
  }
  throw InputError("cannot reserve address space for the GPU's memory: raise the limit that `ulimit -v` shows");
}

/// 1/2, 1/4, 3/4, 1/8, 5/8 and so on of `whole`, a power of two: van der Corput's sequence.
uint64_t bisection(uint64_t step, uint64_t whole) {
  uint64_t position = 0;
  for (whole /= 2; step != 0 && whole != 0; step /= 2, whole /= 2) position += step % 2 * whole;
  return position;
}

bool remap(DeviceAddress base, size_t size, int protection) {
  constexpr int kFlags = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  return mmap(reinterpret_cast<void*>(base), size, protection, kFlags, -1, 0) != MAP_FAILED;
}

}  // namespace

Arena::Arena() : range_(reserveRange()) {}

std::optional<DeviceAddress> Arena::take(size_t size) {
  const uint64_t granules = range_.size() / kGranule;
  for (uint64_t i = 0; i < granules; ++i) {
    const DeviceAddress base = (start() / kGranule + bisection(++attempts_, granules)) * kGranule;
    const DeviceAddress end = base + size;
    if (!holds(base - kGranule) || !holds(end + kGranule)) continue;
    const auto above = taken_.lower_bound(base);
    if (above != taken_.end() && above->first < end + kGranule / 2) continue;
    if (above != taken_.begin() && std::prev(above)->second + kGranule / 2 > base) continue;
    taken_.emplace_hint(above, base, end);
    return base;
  }
  return std::nullopt;
}

bool Arena::open(DeviceAddress base, size_t size) { return remap(base, size, PROT_READ | PROT_WRITE); }

void Arena::close(DeviceAddress base, size_t size) { remap(base, size, PROT_NONE); }

}  // namespace warpscope
