#include "frontend/opencl/image_formats.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace warpscope::opencl {
namespace {

constexpr ChannelType kChannelTypes[] = {
    {CL_UNORM_INT8, kUnsignedNormalized, 8},   {CL_UNORM_INT16, kUnsignedNormalized, 16},
    {CL_SNORM_INT8, kSignedNormalized, 8},     {CL_SNORM_INT16, kSignedNormalized, 16},
    {CL_UNSIGNED_INT8, kUnsignedInteger, 8},   {CL_UNSIGNED_INT16, kUnsignedInteger, 16},
    {CL_UNSIGNED_INT32, kUnsignedInteger, 32}, {CL_SIGNED_INT8, kSignedInteger, 8},
    {CL_SIGNED_INT16, kSignedInteger, 16},     {CL_SIGNED_INT32, kSignedInteger, 32},
    {CL_HALF_FLOAT, kFloatingPoint, 16},       {CL_FLOAT, kFloatingPoint, 32}};

constexpr ChannelOrder kChannelOrders[] = {{CL_R, 1, {0, kAlwaysZero, kAlwaysZero, kAlwaysOne}},
                                           {CL_A, 1, {kAlwaysZero, kAlwaysZero, kAlwaysZero, 0}},
                                           {CL_RG, 2, {0, 1, kAlwaysZero, kAlwaysOne}},
                                           {CL_RA, 2, {0, kAlwaysZero, kAlwaysZero, 1}},
                                           {CL_RGBA, 4, {0, 1, 2, 3}},
                                           {CL_BGRA, 4, {2, 1, 0, 3}},
                                           {CL_ARGB, 4, {1, 2, 3, 0}},
                                           {CL_INTENSITY, 1, {0, 0, 0, 0}},
                                           {CL_LUMINANCE, 1, {0, 0, 0, kAlwaysOne}}};

bool goTogether(const ChannelOrder& order, const ChannelType& type) {
  if (order.name == CL_BGRA || order.name == CL_ARGB) return type.bits == 8;
  const bool isInteger = type.kind == kUnsignedInteger || type.kind == kSignedInteger;
  return !isInteger || (order.name != CL_INTENSITY && order.name != CL_LUMINANCE);
}

/// Rounds to nearest, and to even on a tie.
uint32_t halfBits(float value) {
  constexpr uint32_t kInfinity = 0x7C00, kNan = 0x7E00;
  constexpr int kFractionBits = 10, kLeastExponent = -14;
  const uint32_t sign = std::signbit(value) ? 0x8000 : 0;
  if (!std::isfinite(value)) return sign | (std::isnan(value) ? kNan : kInfinity);
  const int exponent = std::max(std::ilogb(value), kLeastExponent);
  const auto steps = static_cast<uint32_t>(std::rint(std::ldexp(std::fabs(value), kFractionBits - exponent)));
  return sign | std::min(((exponent - kLeastExponent) << kFractionBits) + steps, kInfinity);
}

uint32_t encodeChannel(const ChannelType& type, uint32_t component) {
  const bool isSigned = type.kind == kSignedInteger || type.kind == kSignedNormalized;
  const uint32_t largest = UINT32_MAX >> (32 - type.bits + (isSigned ? 1 : 0));
  const auto real = std::bit_cast<float>(component);
  switch (type.kind) {
    case kUnsignedInteger: return std::min(component, largest);
    case kSignedInteger: return std::clamp<int32_t>(component, ~largest, largest);
    case kFloatingPoint: return type.bits == 32 ? component : halfBits(real);
    default: return std::isnan(real) ? 0 : std::lrint(std::clamp(real, isSigned ? -1.0F : 0.0F, 1.0F) * largest);
  }
}

}  // namespace

std::pair<ChannelOrder, ChannelType> describeFormat(const cl_image_format* format) {
  require(format != nullptr, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "`image_format` is null");
  const auto [orderName, typeName] = *format;
  require(orderName >= CL_R && orderName <= CL_RGBx && typeName >= CL_SNORM_INT8 && typeName <= CL_FLOAT,
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "{:#x} and {:#x} are not a channel order and a channel type", orderName,
          typeName);
  const auto* order = std::ranges::find(kChannelOrders, orderName, &ChannelOrder::name);
  const auto* type = std::ranges::find(kChannelTypes, typeName, &ChannelType::name);
  require(order != std::end(kChannelOrders) && type != std::end(kChannelTypes), CL_IMAGE_FORMAT_NOT_SUPPORTED,
          "packed and padded formats, such as CL_RGB, are not supported; use CL_RGBA");
  require(goTogether(*order, *type), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "this channel order cannot have this type");
  return {*order, *type};
}

std::vector<std::byte> encodeTexel(const ImageShape& image, const void* color) {
  const auto [order, type] = describeFormat(&image.format);
  std::array<uint32_t, 4> components{};
  std::memcpy(components.data(), color, sizeof components);
  std::vector<std::byte> texel(image.texelBytes);
  for (int channel = 0; channel < order.count; ++channel) {
    const size_t component = std::ranges::find(order.channelOf, channel) - order.channelOf.begin();
    const uint32_t bits = encodeChannel(type, components.at(component));
    std::memcpy(&texel[channel * type.bits / 8], &bits, type.bits / 8);
  }
  return texel;
}

}  // namespace warpscope::opencl

using namespace warpscope::opencl;

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint room,
                                  cl_image_format* formats, cl_uint* count) {
  return call([&] {
    Context::from(context);
    requireValidFlags(flags);
    require(isImageType(type), CL_INVALID_VALUE, "{:#x} is not a type of image", type);
    require(formats == nullptr || room > 0, CL_INVALID_VALUE, "there is a list to fill, but `num_entries` is 0");
    cl_uint found = 0;
    for (const ChannelOrder& order : kChannelOrders) {
      for (const ChannelType& channel : kChannelTypes) {
        if (!goTogether(order, channel)) continue;
        if (formats != nullptr && found < room) formats[found] = {order.name, channel.name};
        ++found;
      }
    }
    if (count != nullptr) *count = found;
  });
}
