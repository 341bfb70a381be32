#include "sim/analysis/access_forms.hpp"

namespace warpscope {

uint32_t AccessForms::lookUp(const Access& access) {
  const uint64_t pattern = access.shape.pattern;
  const bool isFull = forms_.size() == kMostForms, mayComeAgain = pattern != AccessShape::kUnnumberedPattern;
  if (pattern == AccessShape::kNoPattern || (isFull && !mayComeAgain)) return ptx::kNone;

  AccessForm form{access.lanes, access.shape.continuing, access.site.bytes, access.space, {}};
  forEachLane(access.lanes, [&](unsigned lane) { form.bases[lane] = access.bases[lane]; });
  auto found = numbers_.find(form);
  if (found == numbers_.end() && !isFull) {
    found = numbers_.emplace(form, forms_.size()).first;
    forms_.push_back(&found->first);
  }
  const uint32_t number = found == numbers_.end() ? ptx::kNone : found->second;
  if (mayComeAgain) known_[pattern % known_.size()] = {pattern, number};
  return number;
}

}  // namespace warpscope
