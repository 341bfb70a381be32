#include "sim/streams/footprint.hpp"

#include <algorithm>
#include <mutex>
#include <set>
#include <tuple>

namespace warpscope::streams {

const SourceLocation* internLine(const SourceLocation& line) {
  static std::mutex mutex;
  static std::set<SourceLocation> lines;
  const std::lock_guard lock(mutex);
  return &*lines.insert(line).first;
}

std::vector<Use> Footprint::takeUses() {
  std::vector<Use> uses;
  uses.reserve(parts_.size());
  for (auto& [key, builder] : parts_) {
    Use use{key, builder.build()};
    if (key.allocation) use.hostOffset = reinterpret_cast<uint64_t>(key.allocation->bytes) - key.allocation->base;
    if (!use.bytes.empty()) uses.push_back(std::move(use));
  }
  parts_.clear();
  std::ranges::sort(uses, {}, [](const Use& use) {
    // Writes come first, since they say most about a conflict.
    return std::tuple(!use.manner.writes, use.line ? use.line->line : 0, use.line ? use.line->column : 0,
                      use.bytes.begin(), use.manner);
  });
  return uses;
}

}  // namespace warpscope::streams
