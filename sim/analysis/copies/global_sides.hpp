#pragma once

#include <unordered_map>

#include "sim/analysis/copies/copy_list.hpp"

namespace warpscope::copies {

/// Finds a cluster's copies by their addresses in global memory. Most kernels store nowhere near what they fetch, so
/// it keeps only the bounds of each site's copies until some access falls within them.
class GlobalSides {
 public:
  void start();
  /// The side that has `ticket` now reaches over this piece too.
  void note(Ticket ticket, const CopySide& piece);

  /// Whether an access within these bounds may conflict with a copy.
  bool mayMeet(DeviceAddress begin, DeviceAddress end, bool writes) const;
  /// The sides that may hold `address`. The caller may erase those that are of no further use.
  std::vector<Ticket>& near(const CopyList& list, DeviceAddress address);

 private:
  static constexpr uint64_t kLineBytes = 128;
  static constexpr size_t kMostLines = 1 << 18;

  struct Bounds {
    const ptx::Site* site;
    DeviceAddress begin, end;
  };

  void index(Ticket ticket, const CopySide& side);

  std::vector<Bounds> bounds_;
  size_t lastBounds_ = 0;
  std::unordered_map<uint64_t, std::vector<Ticket>> lines_;
  Ticket indexed_ = 0;  ///< The sides before this one are in the lines.
};

}  // namespace warpscope::copies
