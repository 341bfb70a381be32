#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace warpscope {

class Shadow;

struct TexelFormat {
  enum class Kind { Signed, Unsigned, Float };

  Kind kind = Kind::Float;
  uint32_t channels = 1;      ///< 1 to 4.
  uint32_t channelBytes = 4;  ///< 1, 2 or 4.

  uint32_t bytes() const { return channels * channelBytes; }
};

/// Texels in memory that someone else owns. The layers and cube faces of an image are its slices.
struct ImageLevel {
  std::byte* bytes = nullptr;
  uint32_t width = 1, height = 1, slices = 1;
  size_t rowPitch = 0;
  std::shared_ptr<Shadow> shadow;  ///< Knows which bytes were written. Null when the checks are off.
  size_t offsetInShadow = 0;

  std::byte* row(uint32_t y, uint32_t slice) const { return bytes + (size_t{slice} * height + y) * rowPitch; }

  /// For `takeUnwrittenTexel`.
  void noteRead(const std::byte* first) const;
  void noteWritten(const std::byte* first, size_t size) const;
  bool isWritten(size_t texelBytes) const;
};

/// Whether this thread has read a texel that nothing wrote, since it last asked.
bool takeUnwrittenTexel();

/// How coordinates become texels, and texels become values.
struct Sampler {
  enum class Addressing { Wrap, Clamp, Mirror, Border };

  std::array<Addressing, 3> addressing{Addressing::Clamp, Addressing::Clamp, Addressing::Clamp};
  bool normalizedCoordinates = false;  ///< The image spans 0 to 1.
  bool normalizedValues = false;       ///< Integers are read as floats from 0 or -1 to 1.
  bool linear = false, linearBetweenLevels = false;
  bool srgb = false;
  std::array<uint32_t, 4> border{};  ///< As the bits of a fetch's result.
  float levelBias = 0, minLevel = 0, maxLevel = 0;
};

/// What a texture or surface handle stands for.
struct Texture {
  TexelFormat format;
  std::vector<ImageLevel> levels;  ///< The full size first, then its mipmaps.
  Sampler sampler;
  bool buffer = false;  ///< Linear memory: fetched by index, with zeros outside.
};

/// Makes `handle` stand for `texture` in every kernel of this process. Not to be called for a handle in use.
void bindTexture(uint64_t handle, Texture texture);
void unbindTexture(uint64_t handle);

/// Null if the handle was never bound, or is no longer. Any thread may call it.
const Texture* findTexture(uint64_t handle);

/// Whether any bound texture has a texel that nothing wrote.
bool hasUnwrittenTexels();

/// PTX's .1d, .2d, .3d, .a1d, .a2d, .cube and .acube.
enum class Geometry : uint32_t { Line, Plane, Volume, LayeredLine, LayeredPlane, Cube, LayeredCube };

/// Four channels, each the bits of a 32-bit float or integer.
using Texel = std::array<uint32_t, 4>;

/// A position for `tex` and `tld4`. Coordinates that the geometry lacks are ignored.
struct TexturePoint {
  Geometry geometry = Geometry::Line;
  std::array<float, 3> at{};
  uint32_t layer = 0;
  float level = 0;
};

/// A position for `tex` with integer coordinates, `suld` and `sust`. For the last two, x counts bytes.
struct TexelIndex {
  Geometry geometry = Geometry::Line;
  std::array<int32_t, 3> at{};
  uint32_t layer = 0;
};

/// `tex` with float coordinates.
Texel sampleTexture(const Texture& texture, const TexturePoint& point);

/// `tex` with integer coordinates.
Texel fetchTexel(const Texture& texture, const TexelIndex& index);

/// `tld4`: one channel of the four texels that bilinear filtering would blend.
Texel gatherTexels(const Texture& texture, const TexturePoint& point, unsigned channel);

/// The mipmap level that `tex.grad` reads.
float levelFromGradients(const Texture& texture, const std::array<float, 3>& dx, const std::array<float, 3>& dy);

/// What a surface access does outside the surface.
enum class SurfaceBoundary : uint32_t { Zero, Clamp, Trap };
enum class SurfaceAccess { Done, OutOfRange, Misaligned };

/// `suld.b` and `sust.b`, of `size` bytes. The last two results are faults on the card.
[[nodiscard]] SurfaceAccess readSurface(const Texture& surface, const TexelIndex& index, SurfaceBoundary boundary,
                                        void* to, size_t size);
[[nodiscard]] SurfaceAccess writeSurface(const Texture& surface, const TexelIndex& index, SurfaceBoundary boundary,
                                         const void* from, size_t size);

}  // namespace warpscope
