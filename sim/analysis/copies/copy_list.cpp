#include "sim/analysis/copies/copy_list.hpp"

#include <algorithm>

namespace warpscope::copies {

void CopyList::start(uint32_t blocks, uint32_t threadsPerBlock) {
  threadsPerBlock_ = threadsPerBlock;
  first_ = 1;
  sides_.clear();
  queues_.resize(size_t{blocks} * threadsPerBlock * kCopyKinds);
  for (Queue& queue : queues_) {
    queue.groups = 0;
    queue.open.clear();
  }
}

Ticket CopyList::add(const CopySide& side) {
  Queue& queue = queueOf(side.rank, side.thread, side.kind);
  // A bulk copy comes in pieces, which take turns between its source and each of its destinations.
  const size_t recent = side.kind == CopyKind::Small ? 0 : std::min<size_t>(queue.open.size(), kLargestCluster + 1);
  for (size_t back = 1; back <= recent; ++back) {
    const Ticket ticket = queue.open[queue.open.size() - back];
    CopySide* const earlier = change(ticket);
    if (earlier == nullptr || earlier->site != side.site || earlier->end != side.begin ||
        earlier->group != queue.groups || earlier->ownerRank != side.ownerRank || earlier->toSource != side.toSource)
      continue;
    earlier->end = side.end;
    return ticket;
  }

  if (sides_.size() == kMostSides) {
    sides_.pop_front();
    ++first_;
  }
  sides_.emplace_back(side).group = queue.groups;
  // A thread that leaves its waits to an mbarrier never closes any.
  if (queue.open.size() >= kMostOpen && queue.open.size() % kMostOpen == 0) {
    std::erase_if(queue.open,
                  [&](Ticket ticket) { return find(ticket) == nullptr || find(ticket)->signalled.time != 0; });
  }
  return queue.open.emplace_back(end() - 1);
}

void CopyList::wait(uint32_t rank, uint32_t thread, CopyKind kind, uint64_t spared, bool sourcesOnly, Stamp now) {
  Queue& queue = queueOf(rank, thread, kind);
  std::erase_if(queue.open, [&](Ticket ticket) {
    CopySide* const side = change(ticket);
    if (side == nullptr) return true;
    if (queue.groups - side->group <= spared || (sourcesOnly && side->writes())) return false;
    side->awaited = now;
    return true;
  });
}

void CopyList::signal(uint32_t rank, uint32_t thread, CopyKind kind, uint32_t ownerRank, Stamp end) {
  std::vector<Ticket>& open = queueOf(rank, thread, kind).open;
  if (kind == CopyKind::Small) {
    for (auto at = open.rbegin(); at != open.rend() && find(*at) != nullptr && find(*at)->signalled.time == 0; ++at)
      change(*at)->signalled = end;
    return;
  }
  std::erase_if(open, [&](Ticket ticket) {
    CopySide* const side = change(ticket);
    if (side == nullptr) return true;
    if (side->writes() && side->ownerRank != ownerRank) return false;
    side->signalled = end;
    return true;
  });
}

}  // namespace warpscope::copies
