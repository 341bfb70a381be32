#include "sim/analysis/effects/write_marker.hpp"

#include <utility>

#include "sim/analysis/effects/chunks.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/analysis/shadow_cursor.hpp"
#include "sim/exec/eager_listener.hpp"

namespace warpscope {
namespace {

class WriteMarker final : public Listener {
 public:
  explicit WriteMarker(const Launch& launch) : memory_(launch.memory), settled_(launch.plan.sites.size()) {}

  unsigned interests() const override { return kAccesses | kAccessesAtOnce; }

  Attention accessed(const Access& access) override {
    if (access.space != ptx::Space::Global || access.site.role == ptx::Role::Load) return Attention::Never;
    ShadowCursor cursor(memory_);
    bool hasMarked = false;
    access.forEachRun([&](unsigned lane, unsigned count) {
      if (!cursor.moveTo(access.address(lane))) return;
      Shadow& shadow = cursor.shadow();
      if (std::exchange(settled_[access.site.index], &shadow) != &shadow) shadow.settle();
      if (shadow.isComplete()) return;
      hasMarked = true;
      const size_t first = cursor.offsetOf(access.address(lane));
      forEachChunkBetween(first, first + size_t{count} * access.site.bytes,
                          [&](size_t chunk, uint64_t bits) { shadow.markWrittenIn(chunk, bits); });
    });
    return hasMarked || !access.shape.inOneArray ? Attention::Always : Attention::Never;
  }

  void absorb(const WriteMarker& /*other*/) {}
  void report(LaunchResults& /*results*/) const {}

 private:
  const Memory& memory_;
  std::vector<const Shadow*> settled_;  ///< By site.
};

}  // namespace

std::unique_ptr<Analysis> markWrites(const Launch& launch) { return std::make_unique<PerThread<WriteMarker>>(launch); }

}  // namespace warpscope
