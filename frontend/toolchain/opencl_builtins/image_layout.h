// What the runtime tells a kernel about an image. This file is both OpenCL C and C++.
#pragma once

enum ChannelKind { kUnsignedNormalized, kSignedNormalized, kUnsignedInteger, kSignedInteger, kFloatingPoint };

/// Stand in for a stored channel's index, where a colour has none.
enum { kAlwaysZero = 4, kAlwaysOne = 5 };

/// An image argument is the address of one of these, in constant memory. The layers of an array are its slices.
struct ImageLayout {
  unsigned long texels, rowPitch, slicePitch;
  int width, height, slices;
  int channelOrder, channelType;  ///< As in cl_image_format.
  int texelBytes, channelBits;
  enum ChannelKind kind;
  int channelOf[4];  ///< For red, green, blue and alpha.
};
