// Images, after sections 8.2 and 8.3 of the OpenCL 1.2 specification. A texel is one access to global memory, so the
// checks for races and uninitialised reads cover images too.

#include "image_layout.h"

typedef constant struct ImageLayout* Image;

/// Clang puts images in global memory, and LLVM cannot cast from there to constant memory, so it must not see this.
HELPER Image layoutAt(ulong address) {
  Image layout;
  __asm__("mov.b64 %0, %1;" : "=l"(layout) : "l"(address));
  return layout;
}

#define LAYOUT(image) layoutAt(__builtin_astype(image, ulong))
#define BITS(sampler) ((uint)__builtin_astype(sampler, ulong))
#define ADDRESSING(sampler) ((sampler) & 0xE)

/// Clang calls this for a sampler in the source. Here a sampler is just its CLK_ bits.
__attribute__((always_inline)) constant void* __translate_sampler_initializer(int bits) {
  return (constant void*)(ulong)bits;
}

/// The runtime reports an access outside an image.
void __warpscope_outside_image(Image image, int x, int y, int z, int isWrite);

HELPER int3 sizeOf(Image image) { return (int3)(image->width, image->height, image->slices); }

HELPER bool holds(Image image, int3 at) {
  return ((uint)at.x < image->width) & ((uint)at.y < image->height) & ((uint)at.z < image->slices);
}

HELPER global void* texelAt(Image image, int3 at) {
  return (global void*)(image->texels + at.z * image->slicePitch + at.y * image->rowPitch + at.x * image->texelBytes);
}

// Stored channels, each in the low bits of a word

HELPER uint4 loadChannels(Image image, int3 at) {
  const global void* texel = texelAt(image, at);
  const int bytes = image->texelBytes, bits = image->channelBits;
  uint4 words = 0;
  if (bytes == 4) words.x = *(const global uint*)texel;
  else if (bytes == 16) words = *(const global uint4*)texel;
  else if (bytes == 8) words.xy = *(const global uint2*)texel;
  else if (bytes == 2) words.x = *(const global ushort*)texel;
  else words.x = *(const global uchar*)texel;
  if (bits == 8) return words.xxxx >> (uint4)(0, 8, 16, 24) & 0xFF;
  return bits == 16 ? words.xxyy >> (uint4)(0, 16, 0, 16) & 0xFFFF : words;
}

HELPER void storeChannels(Image image, int3 at, uint4 words) {
  global void* texel = texelAt(image, at);
  const int bytes = image->texelBytes, bits = image->channelBits;
  if (bits < 32) words &= (1U << bits) - 1;
  if (bits == 8) words.x |= words.y << 8 | words.z << 16 | words.w << 24;
  if (bits == 16) words.xy = words.xz | words.yw << 16;
  if (bytes == 4) *(global uint*)texel = words.x;
  else if (bytes == 16) *(global uint4*)texel = words;
  else if (bytes == 8) *(global uint2*)texel = words.xy;
  else if (bytes == 2) *(global ushort*)texel = words.x;
  else *(global uchar*)texel = words.x;
}

// Colours, each component the bits of a float or an integer

HELPER bool holdsIntegers(Image image) { return image->kind == kUnsignedInteger || image->kind == kSignedInteger; }

HELPER uint largestChannel(Image image) {
  const bool isSigned = image->kind == kSignedInteger || image->kind == kSignedNormalized;
  return UINT_MAX >> (32 - image->channelBits + isSigned);
}

HELPER uint4 decode(Image image, uint4 channels) {
  const int unused = 32 - image->channelBits;
  const int4 extended = as_int4(channels << unused) >> unused;
  const float largest = largestChannel(image);
  switch (image->kind) {
    case kUnsignedNormalized: return as_uint4(__builtin_convertvector(channels, float4) / largest);
    case kSignedNormalized: return as_uint4(fmax(__builtin_convertvector(extended, float4) / largest, -1.0f));
    case kSignedInteger: return as_uint4(extended);
    default:
      if (image->kind == kUnsignedInteger || unused == 0) return channels;
      return as_uint4(__builtin_convertvector(as_half4(__builtin_convertvector(channels, ushort4)), float4));
  }
}

HELPER uint4 encode(Image image, uint4 color) {
  const uint largest = largestChannel(image);
  const float4 real = as_float4(color);
  switch (image->kind) {
    case kUnsignedInteger: return min(color, largest);
    case kSignedInteger: return as_uint4(clamp(as_int4(color), ~(int)largest, (int)largest));
    case kFloatingPoint:
      if (image->channelBits == 32) return color;
      return __builtin_convertvector(as_ushort4(__builtin_convertvector(real, half4)), uint4);
    default: {
      const float4 bounded = clamp(real == real ? real : 0, image->kind == kSignedNormalized ? -1.0f : 0.0f, 1.0f);
      return as_uint4(__builtin_convertvector(rint(bounded * (float)largest), int4));
    }
  }
}

HELPER uint4 colorOf(Image image, uint4 channels) {
  const int4 from = (int4)(image->channelOf[0], image->channelOf[1], image->channelOf[2], image->channelOf[3]);
  const uint4 one = holdsIntegers(image) ? 1 : as_uint(1.0f), zero = 0;
  return from == 0 ? channels.xxxx : from == 1 ? channels.yyyy : from == 2 ? channels.zzzz : from == 3 ? channels.wwww
         : from == kAlwaysOne ? one : zero;
}

HELPER uint4 channelsOf(Image image, uint4 color) {
  const int4 channel = (int4)(0, 1, 2, 3);
  return channel == image->channelOf[0] ? color.xxxx : channel == image->channelOf[1] ? color.yyyy
         : channel == image->channelOf[2] ? color.zzzz : color.wwww;
}

// Addressing and filtering

/// The border colour is what a texel of zeros gives.
HELPER uint4 readTexel(Image image, uint sampler, int3 at) {
  if (ADDRESSING(sampler) > CLK_ADDRESS_NONE && ADDRESSING(sampler) != CLK_ADDRESS_CLAMP) {
    at = clamp(at, (int3)0, sizeOf(image) - 1);
  }
  uint4 channels = 0;
  if (holds(image, at)) {
    channels = decode(image, loadChannels(image, at));
  } else if (ADDRESSING(sampler) == CLK_ADDRESS_NONE) {
    __warpscope_outside_image(image, at.x, at.y, at.z, false);
  }
  return colorOf(image, channels);
}

HELPER void writeTexel(Image image, int3 at, uint4 color) {
  if (holds(image, at)) {
    storeChannels(image, at, encode(image, channelsOf(image, color)));
  } else {
    __warpscope_outside_image(image, at.x, at.y, at.z, true);
  }
}

/// The position in texels.
HELPER float3 unnormalize(Image image, uint sampler, float3 at) {
  if (!(sampler & CLK_NORMALIZED_COORDS_TRUE)) return at;
  if (ADDRESSING(sampler) == CLK_ADDRESS_REPEAT) at -= floor(at);
  if (ADDRESSING(sampler) == CLK_ADDRESS_MIRRORED_REPEAT) at = fabs(at - 2 * rint(0.5f * at));
  return at * __builtin_convertvector(sizeOf(image), float3);
}

/// Samples along the first `axes` axes. On the others, the texel is that of `layer`.
HELPER uint4 sample(Image image, uint sampler, int axes, float3 position, float layer) {
  const bool isLinear = (sampler & CLK_FILTER_LINEAR) && !holdsIntegers(image);
  const int3 size = sizeOf(image), isSampled = (int3)(0, 1, 2) < axes;
  const int3 fixed = (int3)(0, 0, (int)clamp(rint(layer), 0.0f, size.z - 1.0f));
  position = unnormalize(image, sampler, position) - (isLinear ? 0.5f : 0.0f);
  const int3 first = __builtin_convertvector(clamp(floor(position), -0x1p30f, 0x1p30f), int3);
  const float3 fraction = isSampled ? position - floor(position) : 0;
  // A filter reaches half a texel beyond coordinates that are in range.
  if (isLinear && ADDRESSING(sampler) == CLK_ADDRESS_NONE) sampler |= CLK_ADDRESS_CLAMP_TO_EDGE;

  float4 blend = 0;
#pragma nounroll
  for (int corner = 0; corner < 1 << axes; ++corner) {
    const int3 step = (int3)(corner, corner >> 1, corner >> 2) & 1;
    int3 at = isSampled ? first + step : fixed;
    if (ADDRESSING(sampler) == CLK_ADDRESS_REPEAT) at = at < 0 ? at + size : at >= size ? at - size : at;
    const uint4 color = readTexel(image, sampler, at);
    if (!isLinear) return color;
    const float3 weight = step != 0 ? fraction : 1 - fraction;
    blend += weight.x * weight.y * weight.z * as_float4(color);
  }
  return as_uint4(blend);
}

// The functions of each type of image. `place` turns the coordinates `c` into x, y and slice.

#define TEXEL_ACCESS(suffix, Color, Type, Index, place)                                    \
  BUILTIN Color read_image##suffix(read_only Type image, Index c) {                        \
    return as_##Color(readTexel(LAYOUT(image), CLK_ADDRESS_NONE, (int3)place));            \
  }                                                                                        \
  BUILTIN void write_image##suffix(write_only Type image, Index c, Color color) {          \
    writeTexel(LAYOUT(image), (int3)place, as_uint4(color));                               \
  }

#define SAMPLED_ACCESS(suffix, Color, Type, Index, Position, place, axes)                  \
  TEXEL_ACCESS(suffix, Color, Type, Index, place)                                          \
  BUILTIN Color read_image##suffix(read_only Type image, sampler_t sampler, Index c) {     \
    int3 at = (int3)place;                                                                 \
    if (axes < 3) at.z = clamp(at.z, 0, LAYOUT(image)->slices - 1);                        \
    return as_##Color(readTexel(LAYOUT(image), BITS(sampler), at));                        \
  }                                                                                        \
  BUILTIN Color read_image##suffix(read_only Type image, sampler_t sampler, Position c) {  \
    const float3 at = (float3)place;                                                       \
    return as_##Color(sample(LAYOUT(image), BITS(sampler), axes, at, at.z));               \
  }

#define QUERY(Type, Result, name, ...)                                           \
  BUILTIN Result get_image_##name(read_only Type image) { return __VA_ARGS__; }     \
  BUILTIN Result get_image_##name(write_only Type image) { return __VA_ARGS__; }

#define IMAGE_TYPE(ACCESS, Type, ...)                                \
  ACCESS(f, float4, Type, __VA_ARGS__)                               \
  ACCESS(i, int4, Type, __VA_ARGS__)                                 \
  ACCESS(ui, uint4, Type, __VA_ARGS__)                               \
  QUERY(Type, int, width, LAYOUT(image)->width)                      \
  QUERY(Type, int, channel_order, LAYOUT(image)->channelOrder)       \
  QUERY(Type, int, channel_data_type, LAYOUT(image)->channelType)

IMAGE_TYPE(TEXEL_ACCESS, image1d_buffer_t, int, (c, 0, 0))
IMAGE_TYPE(SAMPLED_ACCESS, image1d_t, int, float, (c, 0, 0), 1)
IMAGE_TYPE(SAMPLED_ACCESS, image1d_array_t, int2, float2, (c.x, 0, c.y), 1)
IMAGE_TYPE(SAMPLED_ACCESS, image2d_t, int2, float2, (c, 0), 2)
IMAGE_TYPE(SAMPLED_ACCESS, image2d_array_t, int4, float4, (c.xyz), 2)
IMAGE_TYPE(SAMPLED_ACCESS, image3d_t, int4, float4, (c.xyz), 3)

QUERY(image1d_array_t, size_t, array_size, LAYOUT(image)->slices)
QUERY(image2d_t, int, height, LAYOUT(image)->height)
QUERY(image2d_t, int2, dim, sizeOf(LAYOUT(image)).xy)
QUERY(image2d_array_t, int, height, LAYOUT(image)->height)
QUERY(image2d_array_t, int2, dim, sizeOf(LAYOUT(image)).xy)
QUERY(image2d_array_t, size_t, array_size, LAYOUT(image)->slices)
QUERY(image3d_t, int, height, LAYOUT(image)->height)
QUERY(image3d_t, int, depth, LAYOUT(image)->slices)
QUERY(image3d_t, int4, dim, (int4)(sizeOf(LAYOUT(image)), 0))
