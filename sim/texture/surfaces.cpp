#include <algorithm>
#include <cstring>

#include "sim/texture/geometry.hpp"

namespace warpscope {
namespace {

struct Target {
  SurfaceAccess outcome = SurfaceAccess::Done;
  std::byte* bytes = nullptr;  ///< Null if the access touches nothing.
};

Target locate(const Texture& surface, const TexelIndex& index, SurfaceBoundary boundary, size_t size) {
  const ImageLevel& image = surface.levels.front();
  const auto step = static_cast<int64_t>(size);
  if (index.at[0] % step != 0) return {SurfaceAccess::Misaligned};

  // The faces of a cube are addressed as layers.
  const unsigned dimensions = dimensionsOf(index.geometry);
  const int64_t layer = isLayered(index.geometry) || isCube(index.geometry) ? index.layer : 0;
  std::array<int64_t, 3> at{index.at[0] / step, dimensions > 1 ? index.at[1] : 0, dimensions > 2 ? index.at[2] : layer};
  std::array<int64_t, 3> extent = extentOf(image);
  extent[0] = extent[0] * surface.format.bytes() / step;
  for (size_t axis = 0; axis < at.size(); ++axis) {
    if (at[axis] >= 0 && at[axis] < extent[axis]) continue;
    if (boundary == SurfaceBoundary::Trap) return {SurfaceAccess::OutOfRange};
    if (boundary == SurfaceBoundary::Zero || extent[axis] == 0) return {};
    at[axis] = std::clamp<int64_t>(at[axis], 0, extent[axis] - 1);
  }
  return {SurfaceAccess::Done, image.row(at[1], at[2]) + at[0] * step};
}

}  // namespace

std::optional<size_t> offsetInSurface(const Texture& surface, const TexelIndex& index, SurfaceBoundary boundary,
                                      size_t size) {
  const std::byte* const bytes = locate(surface, index, boundary, size).bytes;
  return bytes == nullptr ? std::nullopt : std::optional<size_t>(bytes - surface.levels.front().bytes);
}

SurfaceAccess readSurface(const Texture& surface, const TexelIndex& index, SurfaceBoundary boundary, void* to,
                          size_t size) {
  const Target target = locate(surface, index, boundary, size);
  if (target.bytes) surface.levels.front().noteRead(target.bytes);
  target.bytes ? std::memcpy(to, target.bytes, size) : std::memset(to, 0, size);
  return target.outcome;
}

SurfaceAccess writeSurface(const Texture& surface, const TexelIndex& index, SurfaceBoundary boundary, const void* from,
                           size_t size) {
  const Target target = locate(surface, index, boundary, size);
  if (target.bytes) std::memcpy(target.bytes, from, size);
  if (target.bytes) surface.levels.front().noteWritten(target.bytes, size);
  return target.outcome;
}

}  // namespace warpscope
