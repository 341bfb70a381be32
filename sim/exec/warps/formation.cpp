#include "sim/exec/warps/formation.hpp"

#include <algorithm>

#include "sim/exec/warps/vector_warp.hpp"

namespace warpscope {

std::unique_ptr<Formation> Formation::of(std::span<const std::unique_ptr<Warp>> warps, Barriers& barriers) {
  std::vector<VectorWarp*> members(warps.size());
  std::ranges::transform(warps, members.begin(),
                         [](const auto& warp) { return dynamic_cast<VectorWarp*>(warp.get()); });
  if (std::ranges::count(members, nullptr) != 0) return nullptr;
  return std::unique_ptr<Formation>(new Formation(std::move(members), barriers));
}

void Formation::start(BlockId block) {
  for (VectorWarp* warp : warps_) warp->start(block);
}

bool Formation::canRun() const {
  const uint32_t segment = warps_.front()->together_.segment;
  return barriers_.areIdle() && std::ranges::all_of(warps_, [&](const VectorWarp* warp) {
           return warp->isTogether_ && warp->together_.segment == segment;
         });
}

Formation::Progress Formation::run(Activity& earlier, Activity& round) {
  using jit::WarpEntries;
  const VectorWarp& leader = *warps_.front();
  jit::Workspace* const workspace = leader.workspace_;
  for (VectorWarp* warp : warps_) {
    if (!warp->hasStayedTogether_) warp->setRunning(warp->together_, ptx::kNone);
  }
  for (;;) {
    const uint32_t entry = WarpEntries::startOf(leader.together_.segment) + leader.toPrologue_;
    const jit::WarpFunction code = leader.code_.functionAt(entry);
    uint32_t place = kNowhere, usualOutcome = ptx::kNone;
    uint64_t attended = 0;
    for (VectorWarp* const& warp : warps_) {
      warp->toPrologue_ = 0;
      const uint32_t outcome = code(warp->state_, workspace, entry);
      const bool isQuiet = workspace->next < workspace->limit;
      if (outcome == usualOutcome && isQuiet) continue;

      const size_t index = &warp - warps_.data();
      const bool wentOn =
          (isQuiet && outcome >= WarpEntries::kEnded && warp->rests(outcome - WarpEntries::kEnded, round)) ||
          warp->runOn(outcome, round);
      const uint32_t own = wentOn ? placeOf(*warp) : kNowhere;
      if (own == kNowhere || (index != 0 && own != place)) {
        rest(index, attended, place);
        return {index + 1, !wentOn, false};
      }
      place = own;
      attended |= uint64_t{1} << index;
      if (warp->isTogether_) usualOutcome = WarpEntries::kEnded + warp->together_.segment;
    }
    if (place == kExit) {
      rest(warps_.size(), attended, place);
      return {0, false, true};
    }
    round.passedBarrier = true;
    earlier |= std::exchange(round, {});
    if (!passBarrier(attended, place)) return {0, false, false};
  }
}

inline uint32_t Formation::placeOf(const VectorWarp& warp) {
  if (warp.live() == 0) return kExit;
  const std::span<const Path> paths = warp.pathsAtBarrier();
  const bool isAtOne = warp.isAtBarrier() && paths.size() == 1;
  return isAtOne && warp.segments_[paths.front().segment].endsAtPlainBarrier ? paths.front().segment : kNowhere;
}

inline void Formation::rest(size_t count, uint64_t attended, uint32_t place) {
  for (size_t index = 0; index < count; ++index) {
    VectorWarp& warp = *warps_[index];
    if (place == kExit) {
      warp.live_ = 0;
    } else if ((attended >> index & 1) == 0) {
      warp.together_.segment = place;
      warp.lanesAtBarrier_ = warp.live_;
    }
  }
}

inline bool Formation::passBarrier(uint64_t attended, uint32_t place) {
  const ptx::Segment& segment = warps_.front()->segments_[place];
  barriers_.announceAllAt(segment.last());
  bool areTogether = true;
  for (; attended != 0; attended &= attended - 1) {
    VectorWarp& warp = *warps_[std::countr_zero(attended)];
    warp.leaveBarrier();
    if (!warp.hasStayedTogether_) warp.setRunning(warp.together_, ptx::kNone);
    areTogether &= warp.isTogether_;
  }
  for (VectorWarp* warp : warps_) warp->together_.segment = segment.next;
  return areTogether;
}

}  // namespace warpscope
