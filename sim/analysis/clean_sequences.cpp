#include "sim/analysis/clean_sequences.hpp"

namespace warpscope {

size_t CleanSequences::KeyHash::operator()(const Key& key) const {
  size_t hash = key.origin;
  for (const uint32_t part : {key.parent, key.site, key.form, key.warp}) hash = hash * 0x9E3779B97F4A7C15 + part;
  return hash;
}

Listener::Attention CleanSequences::visitUnforeseen(Trail& trail, const Access& access, const Key& key) {
  if (trail.standing_ == Trail::kSkipping) {
    if (const auto known = stepsByKey_.find(key); known != stepsByKey_.end()) {
      steps_[latest_].visitedNext = known->second;
      return skip(trail, access, known->second);
    }
    catchUp(trail, access.warp.block);
  }

  const Verdict verdict = check_(access);
  const bool extends = verdict.isClean && key.form != ptx::kNone && steps_.size() < kMostSteps;
  trail.standing_ = extends ? Trail::kExtending : Trail::kUnrecorded;
  if (!extends) return verdict.attention;
  // A block that ran in between may have added the same step.
  const auto [step, isNew] = stepsByKey_.try_emplace(key, steps_.size());
  if (isNew) steps_.push_back({key, kRoot, verdict.attention, needsValues_ && access.values != nullptr});
  steps_[latest_].visitedNext = step->second;
  trail.at_ = latest_ = step->second;
  return verdict.attention;
}

void CleanSequences::catchUp(const Trail& trail, BlockId block) {
  for (uint32_t step = trail.at_; step != kRoot; step = steps_[step].key.parent) skipped_.push_back(step);
  for (auto values = trail.values_.begin(); !skipped_.empty(); skipped_.pop_back()) {
    const Step& step = steps_[skipped_.back()];
    const WarpId warp{block, step.key.warp};
    check_(forms_[step.key.form].at(warp, plan_.sites[step.key.site], step.key.origin,
                                    step.hasValues ? values++->data() : nullptr));
  }
}

}  // namespace warpscope
