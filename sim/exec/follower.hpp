#pragma once

#include "sim/exec/events.hpp"

namespace warpscope {

/// A listener that may decide, when it hears of an access or of a block's start, to hear everything from there on.
/// It is the last listener of control flow while it does, and until then it costs what any other does.
class Follower : public Listener {
 public:
  /// An interest that only a `Follower` may have.
  static constexpr unsigned kFollowing = 1U << 16;

  /// The one that is following now, or null.
  static Follower* among(const Listeners& listeners) {
    if (listeners.controlFlow.empty()) [[likely]]
      return nullptr;
    Listener* const last = listeners.controlFlow.back();
    return (last->interests() & kFollowing) != 0 ? static_cast<Follower*>(last) : nullptr;
  }

  void attach(Listeners& listeners) { listeners_ = &listeners; }

  /// Each plain access, after `accessed` and whatever that has asked for. Its space may be `Generic`.
  virtual void saw(const Access& access) = 0;
  /// After the segment's plain accesses, and before its ordered one.
  virtual void ended(const WarpId& warp, const ptx::Segment& segment, LaneMask lanes) = 0;

 protected:
  void setFollowing(bool follows) {
    std::erase(listeners_->controlFlow, this);
    if (follows) listeners_->controlFlow.push_back(this);
  }

 private:
  Listeners* listeners_ = nullptr;
};

}  // namespace warpscope
