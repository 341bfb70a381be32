#pragma once

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <vector>

#include "sim/base/lanes.hpp"
#include "sim/ptx/kernel_plan.hpp"

namespace warpscope {

/// Lanes of a warp that are at the same place and go on together.
struct Path {
  uint32_t segment = 0;
  LaneMask lanes = 0;
  uint32_t join = ptx::kNone;      ///< The next place where it meets other lanes.
  uint32_t partedAt = ptx::kNone;  ///< The branch that last parted it from them.
};

/// No two have a lane in common.
using Paths = boost::container::static_vector<Path, kWarpSize>;

/// Keeps a warp's lanes together as far as their branches allow.
///
/// When lanes disagree at a branch, the warp runs one side and then the other, each with only its own lanes active.
/// The sides wait for each other at a join, and go on from there as one. Joins nest, which on old cards made them a
/// stack. Since Volta a path may be set aside while it waits for something, so here they form a tree.
///
/// Some lanes may also meet on the way to their join, as those of `if (a || b)` do. So the paths that share a join
/// run in the order of the code, and merge when they find themselves at the same place.
class Reconvergence {
 public:
  explicit Reconvergence(const ptx::Segment* segments) : segments_(segments) {}

  void clear() {
    joins_.clear();
    unused_.clear();
    ready_.clear();
  }

  bool hasReady() const { return !ready_.empty(); }
  /// The path to run next.
  Path take() {
    if (ready_.size() > 1) moveNextToBack();
    const Path path = ready_.back();
    ready_.pop_back();
    return path;
  }
  /// Makes `path` ready. It merges with a ready one that is at the same place.
  void put(const Path& path) {
    for (Path& other : ready_) {
      if (other.segment != path.segment || other.join != path.join) continue;
      other.lanes |= path.lanes;
      return;
    }
    ready_.push_back(path);
  }

  /// Whether `path` should wait where it is, because other paths that are ready may yet come here.
  bool mayBeJoined(const Path& path) const {
    const uint32_t rank = segments_[path.segment].meetingRank;
    return rank != 0 && std::ranges::any_of(ready_, [&](const Path& other) {
             return other.join == path.join && segments_[other.segment].meetingRank <= rank;
           });
  }

  /// The lanes of `path` are about to part, and will meet again at segment `join`. Copies of it are the sides.
  void part(Path& path, uint32_t join);
  /// Where the path next has to wait for the lanes that it parted from; none if not in this function.
  uint32_t segmentOfJoin(const Path& path) const {
    return path.join == ptx::kNone || joins_[path.join].endsCall ? ptx::kNone : joins_[path.join].segment;
  }
  bool isAtJoin(const Path& path) const { return segmentOfJoin(path) == path.segment; }
  void waitAtJoin(const Path& path);

  /// A call is a join too: all lanes that make it meet again at segment `next`, wherever they return from.
  void call(Path& path, uint32_t next);
  uint32_t segmentAfterCall(const Path& path) const;
  void returnFromCall(Path path);
  /// No join waits for these lanes any longer.
  void exit(Path path) {
    while (path.join != ptx::kNone) bypass(path);
  }

  /// Lets the lanes at one join go on without the rest, who may be waiting for them. False if no lanes wait at a join.
  bool releaseJoin();

  struct Join {
    uint32_t segment, parent, partedAt, depth;
    LaneMask expected, arrived;
    bool endsCall;
  };

  /// For traces. A join that expects no lanes is not in use.
  const std::vector<Join>& joins() const { return joins_; }
  const Paths& ready() const { return ready_; }

 private:
  void moveNextToBack();
  void open(Path& path, uint32_t segment, bool endsCall);
  /// Takes `path` out of its next join, and on to the one after.
  void bypass(Path& path);
  void goOn(uint32_t index);

  const ptx::Segment* segments_;
  std::vector<Join> joins_;
  std::vector<uint32_t> unused_;
  Paths ready_;
};

}  // namespace warpscope
