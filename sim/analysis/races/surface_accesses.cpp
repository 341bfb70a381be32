#include "sim/analysis/races/surface_accesses.hpp"

#include "sim/exec/lanes_where.hpp"
#include "sim/texture/geometry.hpp"

namespace warpscope::races {
namespace {

/// The arguments of a `Note::SurfaceAccess`, and the instruction that they belong to.
class SurfaceOperands {
 public:
  SurfaceOperands(const ptx::Instruction& access, jit::Operands& operands, uint32_t stride)
      : access_(access), operands_(operands), stride_(stride) {
    constexpr std::string_view kGeometries[] = {"1d", "2d", "3d", "a1d", "a2d"};
    const auto isNamed = [&](std::string_view name) { return access.has(name); };
    geometry_ = static_cast<Geometry>(std::ranges::find_if(kGeometries, isNamed) - std::begin(kGeometries));
  }

  SurfaceBoundary boundary() const { return access_.has("clamp") ? SurfaceBoundary::Clamp : SurfaceBoundary::Zero; }
  uint64_t handle(unsigned lane) const { return argument(0, lane); }

  TexelIndex index(unsigned lane) const {
    TexelIndex index{.geometry = geometry_};
    unsigned next = 1;
    if (isLayered(geometry_)) index.layer = argument(next++, lane);
    for (int32_t& coordinate : index.at) coordinate = static_cast<int32_t>(argument(next++, lane));
    return index;
  }

  /// What a lane stores, or a digest of it, as in `Access::values`.
  uint32_t value(unsigned lane) const {
    constexpr unsigned kFirstElement = 5, kWordBits = 32;
    const unsigned bits = access_.type().bits();
    __uint128_t whole = 0;
    for (unsigned i = access_.vectorSize(); i-- > 0;)
      whole = whole << bits | (argument(kFirstElement + i, lane) & Shadow::lowBits(bits));
    uint32_t digest = 0;
    for (unsigned at = 0; at < bits * access_.vectorSize(); at += kWordBits)
      digest = digest * jit::kDigestFactor + static_cast<uint32_t>(whole >> at);
    return digest;
  }

 private:
  uint64_t argument(unsigned index, unsigned lane) const { return operands_.pair(size_t{index} * stride_, lane); }

  const ptx::Instruction& access_;
  jit::Operands& operands_;
  uint32_t stride_;
  Geometry geometry_;
};

}  // namespace

SurfaceAccesses::SurfaceAccesses(Common& common)
    : common_(common),
      argumentStride_(common.traits.surfaceSites.empty() ? 0 : jit::callStrideOf(common.launch.plan)) {}

HistoryLine* SurfaceAccesses::linesOf(const Texture& surface) {
  const ImageLevel& image = surface.levels.front();
  const size_t lines = image.rowPitch * image.height * image.slices / HistoryLine::kBytes + 1;
  const std::lock_guard lock(mutex_);
  return histories_.try_emplace(image.bytes, lines).first->second.data();
}

void SurfaceAccesses::check(const WarpId& warp, LaneMask lanes, const ptx::Instruction& note, jit::Operands& operands,
                            BlockOrder& order, RaceTally& findings) {
  const auto found = common_.traits.surfaceSiteOfNote.find(&note);
  if (found == common_.traits.surfaceSiteOfNote.end()) return;
  const ptx::Site& site = common_.traits.surfaceSites[found->second];
  if (site.bytes > sizeof(Texel)) return;
  const SurfaceOperands given(*site.instruction, operands, argumentStride_);
  const SurfaceBoundary boundary = given.boundary();

  while (lanes != 0) {
    const uint64_t handle = given.handle(firstLane(lanes));
    const LaneMask alike = lanesWhere(lanes, [&](unsigned lane) { return given.handle(lane) == handle; });
    lanes &= ~alike;
    const Texture* const surface = findTexture(handle);
    if (surface == nullptr) continue;

    jit::Row<uint64_t> offsets{};
    jit::Row<> values{};
    const LaneMask inside = lanesWhere(alike, [&](unsigned lane) {
      const std::optional<size_t> offset = offsetInSurface(*surface, given.index(lane), boundary, site.bytes);
      offsets[lane] = offset.value_or(0);
      if (site.role == ptx::Role::Store) values[lane] = given.value(lane);
      return offset.has_value();
    });
    const Access access{warp, site, site.space, inside, offsets.data(), 0, values.data()};
    checkSurface(common_, access, *surface, linesOf(*surface), order, findings);
  }
}

}  // namespace warpscope::races
