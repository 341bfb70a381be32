#pragma once

#include <map>
#include <mutex>

#include "sim/analysis/races/access_check.hpp"
#include "sim/memory/zeroed_array.hpp"

namespace warpscope::races {

/// Puts a launch's accesses to surfaces to the race check. Their memory has no device addresses and no shadow, so their
/// history is kept here. Any thread may call it.
class SurfaceAccesses {
 public:
  explicit SurfaceAccesses(Common& common);

  /// Does nothing if the note is about something else.
  void check(const WarpId& warp, LaneMask lanes, const ptx::Instruction& note, jit::Operands& operands,
             BlockOrder& order, RaceTally& findings);

 private:
  HistoryLine* linesOf(const Texture& surface);

  Common& common_;
  uint32_t argumentStride_;
  std::mutex mutex_;
  /// By their texels, since two surfaces may be made of one array.
  std::map<const std::byte*, ZeroedArray<HistoryLine>> histories_;
};

}  // namespace warpscope::races
