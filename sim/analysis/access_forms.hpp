#pragma once

#include <array>
#include <map>
#include <vector>

#include "sim/exec/events.hpp"

namespace warpscope {

/// An access without its warp, its site and its place: how its lanes lie relative to the first.
struct AccessForm {
  LaneMask lanes, continuing;
  uint32_t bytes;
  ptx::Space space;
  std::array<uint64_t, kWarpSize> bases;

  Access at(const WarpId& warp, const ptx::Site& site, uint64_t origin, const uint32_t* values) const {
    return {warp, site, space, lanes, bases.data(), origin, values, 0, {.continuing = continuing}};
  }
  auto operator<=>(const AccessForm&) const = default;
};

/// Numbers the forms that a listener hears of, from 0 up, so that it can compare and keep accesses in a few bytes.
class AccessForms {
 public:
  /// `ptx::kNone` if the access follows no pattern, or if there have been too many forms.
  uint32_t numberOf(const Access& access) {
    const Known& known = known_[access.shape.pattern % known_.size()];
    return known.pattern == access.shape.pattern ? known.form : lookUp(access);
  }
  const AccessForm& operator[](uint32_t number) const { return *forms_[number]; }

 private:
  static constexpr size_t kMostForms = 1024;
  uint32_t lookUp(const Access& access);

  struct Known {
    uint64_t pattern = AccessShape::kNoPattern;
    uint32_t form = ptx::kNone;
  };
  std::array<Known, 256> known_;
  std::map<AccessForm, uint32_t> numbers_;
  std::vector<const AccessForm*> forms_;
};

}  // namespace warpscope
