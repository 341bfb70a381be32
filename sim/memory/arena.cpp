#include "sim/memory/arena.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <bit>

#include "sim/base/error.hpp"

namespace warpscope {
namespace {

constexpr uint64_t kGranule = uint64_t{1} << kGranuleBits;
constexpr uint64_t kWidestRange = uint64_t{1} << 45, kNarrowestRange = uint64_t{1} << 32;

/// Linux places nothing between 32 and 40 TiB unless it is asked to: programs, their heap and their mappings lie above,
/// or with an unlimited stack far below.
constexpr uint64_t kUnusedRange = uint64_t{1} << 43;

/// Under `ulimit -v` a reservation would use up the limit, though it takes no memory. Then the arena makes none, and
/// relies on its addresses staying unmapped.
bool reservesAddresses() {
  static const bool unlimited = [] {
    rlimit limit{};
    return getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY;
  }();
  return unlimited;
}

Mapping reserveRange() {
  // Sanitizers and some containers leave less address space.
  for (uint64_t size = kWidestRange; size >= kNarrowestRange; size /= 2) {
    if (Mapping range = Mapping::reserve(size, kWidestRange)) return range;
  }
  throw InputError("the host has no address space for the GPU's memory");
}

/// 1/2, 1/4, 3/4, 1/8, 5/8 and so on of `whole`, a power of two: van der Corput's sequence.
uint64_t bisection(uint64_t step, uint64_t whole) {
  uint64_t position = 0;
  for (whole /= 2; step != 0 && whole != 0; step /= 2, whole /= 2) position += step % 2 * whole;
  return position;
}

bool remap(DeviceAddress base, size_t size, int protection) {
  const int flags =
      (reservesAddresses() ? MAP_FIXED : MAP_FIXED_NOREPLACE) | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  return mmap(reinterpret_cast<void*>(base), size, protection, flags, -1, 0) != MAP_FAILED;
}

}  // namespace

Arena::Arena() : start_(kWidestRange), size_(kUnusedRange) {
  if (!reservesAddresses()) return;
  reservation_ = reserveRange();
  start_ = reinterpret_cast<DeviceAddress>(reservation_.data());
  size_ = reservation_.size();
}

std::optional<DeviceAddress> Arena::take(size_t size) {
  const uint64_t granules = size_ / kGranule;
  for (uint64_t i = 0; i < granules; ++i) {
    const DeviceAddress base = (start_ / kGranule + bisection(++attempts_, granules)) * kGranule;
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

void Arena::close(DeviceAddress base, size_t size) {
  if (reservesAddresses()) {
    remap(base, size, PROT_NONE);
  } else {
    munmap(reinterpret_cast<void*>(base), size);
  }
}

}  // namespace warpscope
