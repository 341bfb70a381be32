// Textures and surfaces. The operands go into a `TextureAccess`, and sim/texture does the rest.

#include "sim/jit/instructions/elements.hpp"
#include "sim/jit/lowering.hpp"
#include "sim/ptx/passes/list_probes.hpp"
#include "sim/texture/texture.hpp"

namespace warpscope::jit {
namespace {

using ptx::Operand;

struct TextureAccess {
  TexturePoint point;
  TexelIndex index;
  std::array<float, 3> dx, dy;
  Texel data;  ///< The result, or what `sust` writes.
};

enum class Query : uint32_t { Width, Height, Depth, Layers, Levels, NormalizedCoordinates };

void sample(const Texture* texture, TextureAccess* access) { access->data = sampleTexture(*texture, access->point); }
void fetch(const Texture* texture, TextureAccess* access) { access->data = fetchTexel(*texture, access->index); }

void sampleWithGradients(const Texture* texture, TextureAccess* access) {
  access->point.level = levelFromGradients(*texture, access->dx, access->dy);
  sample(texture, access);
}

void gather(const Texture* texture, TextureAccess* access, uint32_t channel) {
  access->data = gatherTexels(*texture, access->point, channel);
}

SurfaceAccess load(const Texture* surface, TextureAccess* access, SurfaceBoundary boundary, uint32_t bytes) {
  return readSurface(*surface, access->index, boundary, access->data.data(), bytes);
}

SurfaceAccess store(const Texture* surface, TextureAccess* access, SurfaceBoundary boundary, uint32_t bytes) {
  return writeSurface(*surface, access->index, boundary, access->data.data(), bytes);
}

uint32_t answer(const Texture* texture, Query query) {
  const ImageLevel& image = texture->levels.front();
  switch (query) {
    case Query::Width: return image.width;
    case Query::Height: return image.height;
    case Query::Levels: return texture->levels.size();
    case Query::NormalizedCoordinates: return texture->sampler.normalizedCoordinates ? 1 : 0;
    default: return image.slices;
  }
}

std::span<const Operand> elementsOf(const Operand& operand) {
  return operand.is(Operand::Vector) ? operand.parts : std::span(&operand, 1);
}

/// The texture whose handle stands first in `address`. A thread ends here if there is none.
Value textureAt(Emitter& e, const Operand& address) {
  if (!address.is(Operand::Address)) throw UnsupportedForm{};
  const Value texture = e.ir.callHost("findTexture", findTexture, {e.read(address.parts[0], ptx::kU64)});
  e.ir.rarely(texture.compare(LLVMIntEQ, e.ir.wrap(LLVMConstNull(texture.type()))),
              [&] { e.function().fail(Failure::UnboundTexture); });
  return texture;
}

/// Builds a `TextureAccess` from an operand `[handle, {layer, x, y, z}]`.
class AccessBuilder {
 public:
  AccessBuilder(Emitter& e, const Operand& address, ptx::Type coordinateType)
      : texture(textureAt(e, address)), access(e.ir.allocateBytes(sizeof(TextureAccess))), e_(e) {
    constexpr size_t kDimensions[] = {1, 2, 3, 1, 2, 3, 3};
    const size_t geometry = modifierAmong(e, {"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"});
    if (geometry == std::size(kDimensions) || address.parts.size() != 2) throw UnsupportedForm{};
    dimensions_ = kDimensions[geometry];
    e.ir.store(e.ir.integer(8 * sizeof(TextureAccess), 0), access);

    static_assert(offsetof(TexturePoint, at) == offsetof(TexelIndex, at) &&
                  offsetof(TexturePoint, layer) == offsetof(TexelIndex, layer));
    const size_t position = coordinateType.isFloat() ? offsetof(TextureAccess, point) : offsetof(TextureAccess, index);
    set(position + offsetof(TexelIndex, geometry), e.ir.i32(static_cast<int64_t>(geometry)));
    std::span<const Operand> coordinates = elementsOf(address.parts[1]);
    if ((e.has("a1d") || e.has("a2d") || e.has("acube")) && !coordinates.empty()) {
      set(position + offsetof(TexelIndex, layer), e.read(coordinates.front(), ptx::kU32));
      coordinates = coordinates.subspan(1);
    }
    setVector(position + offsetof(TexelIndex, at), coordinates, coordinateType);
  }

  const Value texture, access;

  void set(size_t offset, Value value) const { e_.ir.store(value, e_.ir.offset(access, offset)); }

  void setVector(size_t offset, std::span<const Operand> elements, ptx::Type type) const {
    if (elements.size() < dimensions_) throw UnsupportedForm{};
    for (size_t i = 0; i < dimensions_; ++i) set(offset + i * sizeof(float), e_.read(elements[i], type));
  }

  /// Visits the elements of a data operand, each with its place in the access.
  void forEachElement(const Operand& data, const std::function<void(const Operand&, Value)>& visit) const {
    const std::span<const Operand> elements = elementsOf(data);
    if (elements.size() * e_.type().bytes() > sizeof(Texel)) throw UnsupportedForm{};
    for (size_t i = 0; i < elements.size(); ++i) {
      visit(elements[i], e_.ir.offset(access, offsetof(TextureAccess, data) + i * e_.type().bytes()));
    }
  }

  /// A predicate after the result says whether the texels were resident, and they always are.
  void writeResult() const {
    const Operand& result = e_.operand(0);
    if (e_.function().registers.areChecked()) {
      constexpr auto take = +[]() -> uint32_t { return takeUnwrittenTexel() ? 1 : 0; };
      e_.function().leaveProbe(e_.instruction, ptx::kProbeOfTexels, e_.ir.callHost("takeUnwrittenTexel", take, {}));
    }
    if (result.is(Operand::Pair)) e_.write(result.parts[1], e_.ir.integer(1, 1), ptx::kPred);
    forEachElement(result.is(Operand::Pair) ? result.parts[0] : result, [&](const Operand& element, Value place) {
      e_.write(element, e_.ir.load(e_.ir.typeOf(e_.type()), place), e_.type());
    });
  }

 private:
  Emitter& e_;
  size_t dimensions_ = 0;
};

void accessSurface(Emitter& e, const AccessBuilder& builder, const std::string& name, decltype(load) function) {
  const size_t boundary = std::min<size_t>(modifierAmong(e, {"zero", "clamp", "trap"}), 2);
  const size_t bytes = e.type().bytes() * e.instruction.vectorSize();
  if (bytes > sizeof(Texel)) throw UnsupportedForm{};
  const Value outcome =
      e.ir.callHost(name, function, {builder.texture, builder.access, e.ir.i32(boundary), e.ir.i32(bytes)});
  const auto failIf = [&](SurfaceAccess access, Failure failure) {
    e.ir.rarely(outcome.compare(LLVMIntEQ, static_cast<int64_t>(access)), [&] { e.function().fail(failure); });
  };
  failIf(SurfaceAccess::OutOfRange, Failure::OutsideSurface);
  failIf(SurfaceAccess::Misaligned, Failure::MisalignedInSurface);
}

}  // namespace

// Further operands would be texel offsets or a depth to compare with.
void lowerTex(Emitter& e) {
  if (e.instruction.operands.size() != (e.has("grad") ? 4 : e.has("level") ? 3 : 2)) throw UnsupportedForm{};
  const AccessBuilder builder(e, e.operand(1), e.type(1));
  const std::vector<Value> arguments{builder.texture, builder.access};
  if (!e.type(1).isFloat()) {
    if (e.instruction.operands.size() > 2) throw UnsupportedForm{};
    e.ir.callHost("fetchTexel", fetch, arguments);
  } else if (e.has("grad")) {
    builder.setVector(offsetof(TextureAccess, dx), elementsOf(e.operand(2)), ptx::kF32);
    builder.setVector(offsetof(TextureAccess, dy), elementsOf(e.operand(3)), ptx::kF32);
    e.ir.callHost("sampleWithGradients", sampleWithGradients, arguments);
  } else {
    if (e.has("level"))
      builder.set(offsetof(TextureAccess, point) + offsetof(TexturePoint, level), e.read(2, ptx::kF32));
    e.ir.callHost("sampleTexture", sample, arguments);
  }
  builder.writeResult();
}

void lowerTld4(Emitter& e) {
  const AccessBuilder builder(e, e.operand(1), ptx::kF32);
  const size_t channel = modifierAmong(e, {"r", "g", "b", "a"}) % 4;
  e.ir.callHost("gatherTexels", gather, {builder.texture, builder.access, e.ir.i32(channel)});
  builder.writeResult();
}

void lowerTxq(Emitter& e) {
  const size_t query =
      modifierAmong(e, {"width", "height", "depth", "array_size", "num_mipmap_levels", "normalized_coords"});
  e.write(e.ir.callHost("queryTexture", answer, {textureAt(e, e.operand(1)), e.ir.i32(query)}));
}

void lowerSuq(Emitter& e) { lowerTxq(e); }

void lowerSuld(Emitter& e) {
  const AccessBuilder builder(e, e.operand(1), ptx::kS32);
  accessSurface(e, builder, "readSurface", load);
  builder.writeResult();
}

void lowerSust(Emitter& e) {
  const AccessBuilder builder(e, e.operand(0), ptx::kS32);
  builder.forEachElement(e.operand(1),
                         [&](const Operand& element, Value place) { e.ir.store(e.read(element, e.type()), place); });
  accessSurface(e, builder, "writeSurface", store);
}

}  // namespace warpscope::jit
