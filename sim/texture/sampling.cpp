// The rules are those of the CUDA C++ Programming Guide's appendix "Texture Fetching".

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <optional>

#include "sim/texture/geometry.hpp"

namespace warpscope {
namespace {

using Addressing = Sampler::Addressing;
using Position = std::array<int64_t, 3>;
using Color = std::array<double, 4>;

/// The card keeps eight bits of a filter weight's fraction.
constexpr double kWeightSteps = 256;

/// Far beyond any image, yet exact as an integer.
constexpr double kFarAway = 1e15;

float halfToFloat(uint16_t half) {
  const int exponent = half >> 10 & 0x1f, fraction = half & 0x3ff;
  float magnitude =
      std::ldexp(static_cast<float>(exponent == 0 ? fraction : fraction | 0x400), std::max(exponent, 1) - 25);
  if (exponent == 0x1f) magnitude = fraction == 0 ? INFINITY : NAN;
  return (half & 0x8000) != 0 ? -magnitude : magnitude;
}

float srgbToLinear(float value) {
  return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
}

uint32_t decodeChannel(const Texture& texture, const std::byte* texel, unsigned channel) {
  const TexelFormat& format = texture.format;
  uint32_t bits = 0;
  std::memcpy(&bits, texel + channel * format.channelBytes, format.channelBytes);
  if (format.channelBytes == 4) return bits;
  if (format.kind == TexelFormat::Kind::Float) return std::bit_cast<uint32_t>(halfToFloat(bits));

  const bool isSigned = format.kind == TexelFormat::Kind::Signed;
  const int32_t largest = (1 << (8 * format.channelBytes - (isSigned ? 1 : 0))) - 1;
  auto value = static_cast<int32_t>(bits);
  if (value > largest) value -= 2 * (largest + 1);
  if (!texture.sampler.normalizedValues) return value;
  const float scaled = std::max(static_cast<float>(value) / static_cast<float>(largest), -1.0F);
  const bool isColor = texture.sampler.srgb && !isSigned && format.channelBytes == 1 && channel < 3;
  return std::bit_cast<uint32_t>(isColor ? srgbToLinear(scaled) : scaled);
}

/// Where an index lands on an axis of `size` texels; empty for the border.
std::optional<int64_t> address(int64_t index, int64_t size, Addressing mode) {
  if (index >= 0 && index < size) return index;
  const auto wrapped = [index](int64_t period) { return (index % period + period) % period; };
  switch (mode) {
    case Addressing::Wrap: return wrapped(size);
    case Addressing::Mirror: return std::min(wrapped(2 * size), 2 * size - 1 - wrapped(2 * size));
    case Addressing::Clamp: return std::clamp<int64_t>(index, 0, size - 1);
    case Addressing::Border: break;
  }
  return std::nullopt;
}

/// One level of a texture, narrowed to the layer and face that a fetch names.
class View {
 public:
  View(const Texture& texture, size_t level, Geometry geometry, uint32_t layer, uint32_t face = 0)
      : texture_(texture), image_(texture.levels[level]), geometry_(geometry) {
    const uint32_t faces = isCube(geometry) ? kCubeFaces : 1;
    const uint32_t lastLayer = std::max(image_.slices / faces, 1U) - 1;
    slice_ = std::min((isLayered(geometry) ? std::min(layer, lastLayer) : 0) * faces + face, image_.slices - 1);
  }

  unsigned dimensions() const { return dimensionsOf(geometry_); }

  /// In texels, from the image's edge.
  double coordinate(float given, unsigned axis) const {
    const bool normalized = texture_.sampler.normalizedCoordinates || isCube(geometry_);
    const double scaled = normalized ? given * static_cast<double>(extentOf(image_)[axis]) : given;
    return std::isnan(scaled) ? 0 : std::clamp(scaled, -kFarAway, kFarAway);
  }

  Texel texelAt(const Position& index) const {
    Position at{0, 0, slice_};
    for (unsigned axis = 0; axis < dimensions(); ++axis) {
      const std::optional<int64_t> inside = address(index[axis], extentOf(image_)[axis], addressing(axis));
      if (!inside) return texture_.buffer ? Texel{} : texture_.sampler.border;
      at[axis] = *inside;
    }
    const std::byte* bytes = image_.row(at[1], at[2]) + at[0] * texture_.format.bytes();
    image_.noteRead(bytes);
    Texel texel{};
    for (unsigned channel = 0; channel < texture_.format.channels; ++channel)
      texel[channel] = decodeChannel(texture_, bytes, channel);
    return texel;
  }

 private:
  Addressing addressing(unsigned axis) const {
    if (texture_.buffer) return Addressing::Border;
    const Addressing mode = texture_.sampler.addressing[axis];
    const bool repeats = mode == Addressing::Wrap || mode == Addressing::Mirror;
    // Only normalized coordinates can repeat.
    return isCube(geometry_) || (repeats && !texture_.sampler.normalizedCoordinates) ? Addressing::Clamp : mode;
  }

  const Texture& texture_;
  const ImageLevel& image_;
  Geometry geometry_;
  uint32_t slice_;
};

/// A point on a flat image. For a cube, that is the face which the direction points at.
struct FlatPoint {
  std::array<float, 3> at;
  uint32_t face = 0;
};

FlatPoint flatten(const TexturePoint& point) {
  if (!isCube(point.geometry)) return {point.at};
  const auto [x, y, z] = point.at;
  const auto onFace = [](uint32_t firstFace, float major, float s, float t) {
    return FlatPoint{{(s / std::abs(major) + 1) / 2, (t / std::abs(major) + 1) / 2, 0},
                     firstFace + (major < 0 ? 1 : 0)};
  };
  if (std::abs(x) > std::abs(y) && std::abs(x) > std::abs(z)) return onFace(0, x, x < 0 ? z : -z, -y);
  if (std::abs(y) > std::abs(z)) return onFace(2, y, x, y < 0 ? -z : z);
  return onFace(4, z, z < 0 ? -x : x, -y);
}

double quantized(double value) { return std::floor(value * kWeightSteps + 0.5) / kWeightSteps; }

/// The texels that linear filtering blends: `first`, and the next on each axis with the weight `beyond`.
struct Footprint {
  Position first{};
  std::array<double, 3> beyond{};
};

Footprint footprintOf(const View& view, const FlatPoint& point) {
  Footprint footprint;
  for (unsigned axis = 0; axis < view.dimensions(); ++axis) {
    const double fromCentre = quantized(view.coordinate(point.at[axis], axis) - 0.5);
    footprint.first[axis] = static_cast<int64_t>(std::floor(fromCentre));
    footprint.beyond[axis] = fromCentre - std::floor(fromCentre);
  }
  return footprint;
}

void blendIn(Color& sum, const Texel& texel, double weight) {
  for (size_t channel = 0; channel < sum.size(); ++channel)
    sum[channel] += weight * std::bit_cast<float>(texel[channel]);
}

Texel toTexel(const Color& color) {
  Texel texel;
  std::ranges::transform(color, texel.begin(),
                         [](double value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); });
  return texel;
}

Texel sampleNearest(const View& view, const FlatPoint& point) {
  Position index{};
  for (unsigned axis = 0; axis < view.dimensions(); ++axis)
    index[axis] = static_cast<int64_t>(std::floor(view.coordinate(point.at[axis], axis)));
  return view.texelAt(index);
}

/// The card rounds each product of weights, and gives the rest of the whole to the texel's neighbour.
double cornerWeight(const std::array<double, 3>& beyond, bool right, bool down, bool behind) {
  const auto [x, y, z] = beyond;
  const double both = quantized(x * z);
  const double column = right ? (behind ? both : x - both) : (behind ? z - both : 1 - x - z + both);
  const double rounded = quantized(column * (right ? y : 1 - y));
  return down == right ? rounded : column - rounded;
}

Texel sampleLinear(const View& view, const FlatPoint& point) {
  const auto [first, beyond] = footprintOf(view, point);
  Color sum{};
  for (unsigned corner = 0; corner < 1U << view.dimensions(); ++corner) {
    const unsigned right = corner & 1, down = corner >> 1 & 1, behind = corner >> 2;
    // A texel with no weight is left out, so that an infinity or an unwritten one beside the point does not spoil it.
    const double weight = cornerWeight(beyond, right != 0, down != 0, behind != 0);
    if (weight != 0) blendIn(sum, view.texelAt({first[0] + right, first[1] + down, first[2] + behind}), weight);
  }
  return toTexel(sum);
}

Texel sampleLevel(const Texture& texture, const TexturePoint& point, size_t level) {
  const FlatPoint flat = flatten(point);
  const View view(texture, level, point.geometry, point.layer, flat.face);
  return texture.sampler.linear ? sampleLinear(view, flat) : sampleNearest(view, flat);
}

}  // namespace

Texel sampleTexture(const Texture& texture, const TexturePoint& point) {
  if (texture.levels.size() == 1) return sampleLevel(texture, point, 0);
  const Sampler& sampler = texture.sampler;
  const double wanted = std::fmin(std::fmax(point.level + sampler.levelBias, sampler.minLevel), sampler.maxLevel);
  const double level = quantized(std::fmin(std::fmax(wanted, 0), static_cast<double>(texture.levels.size() - 1)));
  const double beyond = level - std::floor(level);
  const bool givesFloats = texture.format.kind == TexelFormat::Kind::Float || sampler.normalizedValues;
  if (!sampler.linearBetweenLevels || !givesFloats || beyond == 0)
    return sampleLevel(texture, point, std::lround(level));
  Color sum{};
  blendIn(sum, sampleLevel(texture, point, static_cast<size_t>(level)), 1 - beyond);
  blendIn(sum, sampleLevel(texture, point, static_cast<size_t>(level) + 1), beyond);
  return toTexel(sum);
}

Texel fetchTexel(const Texture& texture, const TexelIndex& index) {
  return View(texture, 0, index.geometry, index.layer).texelAt({index.at[0], index.at[1], index.at[2]});
}

Texel gatherTexels(const Texture& texture, const TexturePoint& point, unsigned channel) {
  const FlatPoint flat = flatten(point);
  const View view(texture, 0, point.geometry, point.layer, flat.face);
  const Position first = footprintOf(view, flat).first;
  const auto at = [&](int right, int down) {
    return view.texelAt({first[0] + right, first[1] + down, 0})[channel % 4];
  };
  return {at(0, 1), at(1, 1), at(1, 0), at(0, 0)};
}

float levelFromGradients(const Texture& texture, const std::array<float, 3>& dx, const std::array<float, 3>& dy) {
  const Position extent = texture.sampler.normalizedCoordinates ? extentOf(texture.levels.front()) : Position{1, 1, 1};
  const auto texelsCrossed = [&](const std::array<float, 3>& step) {
    return std::hypot(step[0] * extent[0], step[1] * extent[1], step[2] * extent[2]);
  };
  return std::log2(std::max(texelsCrossed(dx), texelsCrossed(dy)));
}

}  // namespace warpscope
