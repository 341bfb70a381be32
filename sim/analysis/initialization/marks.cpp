#include "sim/analysis/initialization/marks.hpp"

namespace warpscope {

Mark MarkTable::markOf(const std::shared_ptr<UnwrittenRead>& read) {
  if (const auto known = marks_.find(read.get()); known != marks_.end()) return known->second;
  if (reads_.size() + 1 == kOnlyCopied) {
    read->noteUnfollowed();
    return 0;
  }
  reads_.push_back(read);
  return marks_[read.get()] = reads_.size() | (read->isPrivate() ? kPrivateMark : 0);
}

void MarkTable::arrive(UnwrittenRead& read, const ptx::Instruction& at, std::string_view what) const {
  if (!read.hasArrived()) read.arrive(FindingLocation{launch_.locationOf(at), "the value " + std::string(what)});
}

void MarkTable::arrive(const LaneMarks& marks, const ptx::Instruction& at, std::string_view what) const {
  for (const unsigned lane : LanesOf(marks.lanes)) arrive(*readOf(marks.numbers[lane]), at, what);
}

}  // namespace warpscope
