#pragma once

#include <cstring>
#include <functional>
#include <unordered_map>
#include <vector>

#include "sim/analysis/access_forms.hpp"
#include "sim/exec/eager_listener.hpp"

namespace warpscope {

/// The sequences of accesses in which a check has found nothing, each from the same empty state.
///
/// Nearly all blocks of a launch make the very same accesses to shared memory. While a block repeats a clean sequence,
/// the check would find nothing again, so it skips them. Once the block departs from all that are known, the check
/// makes up for the accesses that it skipped and goes on as usual. The sequences form a tree, which has a limited size.
class CleanSequences {
 public:
  using Attention = Listener::Attention;

  /// How far a block has come.
  class Trail {
   public:
    /// The check's state is empty again.
    void restart() {
      standing_ = kSkipping;
      at_ = kRoot;
      storedValues_ = 0;
    }

   private:
    friend class CleanSequences;
    enum Standing : uint8_t { kSkipping, kExtending, kUnrecorded };
    Standing standing_ = kUnrecorded;
    uint32_t at_ = kRoot;
    /// What the skipped stores wrote. It does not decide whether there is a finding, but it may decide its kind.
    std::vector<std::array<uint32_t, kWarpSize>> values_;
    uint32_t storedValues_ = 0;
  };

  struct Verdict {
    bool isClean;
    Attention attention = Attention::Always;
  };
  using Check = std::function<Verdict(const Access&)>;

  /// `needsValues` says whether the check looks at what is stored.
  CleanSequences(const ptx::KernelPlan& plan, bool needsValues, Check check)
      : plan_(plan), needsValues_(needsValues), check_(std::move(check)) {}

  /// Has the access checked, unless the verdict is known.
  Attention visit(Trail& trail, const Access& access) {
    if (trail.standing_ == Trail::kUnrecorded) return check_(access).attention;
    const Key key{access.origin, trail.at_, access.site.index, forms_.numberOf(access), access.warp.index};
    const uint32_t guess = steps_[latest_].visitedNext;
    if (trail.standing_ == Trail::kSkipping && steps_[guess].key == key) return skip(trail, access, guess);
    return visitUnforeseen(trail, access, key);
  }

  /// The fast path beside `visit`, for a `Forecaster`.
  bool expected(Trail& trail, const Forecaster::Glimpse& access) {
    const uint32_t guess = steps_[latest_].visitedNext;
    const Step& step = steps_[guess];
    if (step.pattern != access.pattern || step.key.origin != access.origin || step.key.parent != trail.at_ ||
        step.key.site != access.site || step.key.warp != access.warp.index || trail.standing_ != Trail::kSkipping)
      return false;
    pass(trail, guess, access.values);
    return true;
  }

  /// Something other than an access is about to change the check's state, so all from here on has to be checked.
  void leave(Trail& trail, BlockId block) {
    if (trail.standing_ == Trail::kSkipping) catchUp(trail, block);
    trail.standing_ = Trail::kUnrecorded;
  }

 private:
  static constexpr uint32_t kRoot = 0, kMostSteps = 8192;

  /// An access, and the step that it comes after.
  struct Key {
    uint64_t origin = 0;
    uint32_t parent = ptx::kNone, site = 0, form = 0, warp = 0;
    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    size_t operator()(const Key& key) const;
  };
  struct Step {
    Key key;
    uint32_t visitedNext = kRoot;  ///< Last time. It may begin another sequence.
    Attention attention = Attention::Always;
    bool hasValues = false;
    uint64_t pattern = AccessShape::kNoPattern;  ///< One that has its form, if the check always wants such accesses.
  };

  Attention skip(Trail& trail, const Access& access, uint32_t step) {
    if (steps_[step].attention == Attention::Always) steps_[step].pattern = access.shape.pattern;
    pass(trail, step, access.values);
    return steps_[step].attention;
  }
  void pass(Trail& trail, uint32_t step, const uint32_t* values) {
    trail.at_ = latest_ = step;
    if (steps_[step].hasValues) {
      if (trail.storedValues_ == trail.values_.size()) trail.values_.emplace_back();
      std::memcpy(&trail.values_[trail.storedValues_++], values, sizeof trail.values_[0]);
    }
  }
  Attention visitUnforeseen(Trail& trail, const Access& access, const Key& key);
  void catchUp(const Trail& trail, BlockId block);

  const ptx::KernelPlan& plan_;
  bool needsValues_;
  Check check_;
  AccessForms forms_;
  std::vector<Step> steps_{Step{}};
  std::unordered_map<Key, uint32_t, KeyHash> stepsByKey_;
  uint32_t latest_ = kRoot;
  std::vector<uint32_t> skipped_;  ///< Room for `catchUp`.
};

}  // namespace warpscope
