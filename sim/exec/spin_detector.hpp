#pragma once

#include <cstdint>

namespace warpscope {

/// Notices that a path polls in circles, by Brent's cycle detection on fingerprints of its state.
class SpinDetector {
 public:
  enum class Verdict {
    Unknown,
    Advanced,  ///< It has not come back to the state that it was last known to be in.
    Spinning,
  };

  Verdict observe(uint64_t fingerprint) {
    if (fingerprint == remembered_) {
      steps_ = 0;
      return Verdict::Spinning;
    }
    if (++steps_ < window_) return Verdict::Unknown;
    remembered_ = fingerprint;
    steps_ = 0;
    window_ *= 2;
    return Verdict::Advanced;
  }

  /// Whether the path has seen the same `values` so often in a row that it should let others run, whatever its state.
  bool isKeptWaiting(uint64_t values) {
    constexpr uint32_t kPatience = 32;
    repeats_ = values == lastValues_ ? repeats_ + 1 : 0;
    lastValues_ = values;
    return repeats_ % kPatience == kPatience - 1;
  }

 private:
  uint64_t lastValues_ = 0;
  uint32_t repeats_ = 0;
  uint64_t remembered_ = 0, steps_ = 0, window_ = 1;
};

/// Notices a wait whose state never repeats, because it counts its attempts or changes other memory meanwhile.
class PollCounter {
 public:
  /// True each time that one poll has seen the same `values` another 1,024 times, with few other polls between.
  bool hasRepeatedOften(uint64_t values) {
    constexpr uint32_t kOften = 1024, kMostBetween = 64;
    if (values != values_) {
      if (++between_ > kMostBetween || repeats_ == 0) *this = PollCounter(values);
      return false;
    }
    between_ = 0;
    return ++repeats_ % kOften == 0;
  }

  PollCounter() = default;

 private:
  explicit PollCounter(uint64_t values) : values_(values), repeats_(1) {}

  uint64_t values_ = 0;
  uint32_t repeats_ = 0, between_ = 0;
};

}  // namespace warpscope
