#pragma once

#include <optional>

#include "sim/texture/texture.hpp"

namespace warpscope {

inline constexpr uint32_t kCubeFaces = 6;

constexpr bool isCube(Geometry geometry) { return geometry == Geometry::Cube || geometry == Geometry::LayeredCube; }

constexpr bool isLayered(Geometry geometry) {
  return geometry == Geometry::LayeredLine || geometry == Geometry::LayeredPlane || geometry == Geometry::LayeredCube;
}

/// How many coordinates address a texel within one layer or face.
constexpr unsigned dimensionsOf(Geometry geometry) {
  if (geometry == Geometry::Line || geometry == Geometry::LayeredLine) return 1;
  return geometry == Geometry::Volume ? 3 : 2;
}

inline std::array<int64_t, 3> extentOf(const ImageLevel& level) { return {level.width, level.height, level.slices}; }

/// How far into its image lie the `size` bytes that `suld` or `sust` would touch. Empty if it touches none.
std::optional<size_t> offsetInSurface(const Texture& surface, const TexelIndex& index, SurfaceBoundary boundary,
                                      size_t size);

}  // namespace warpscope
