#pragma once

// nvcc embeds a translation unit's device code as a fat binary: a header, then entries of machine code or PTX for one
// architecture each, plain or compressed with LZ4 or zstd.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warpscope {

/// No PTX text may be larger.
inline constexpr size_t kMaxPtxBytes = size_t{256} << 20;

/// The whole of the image that starts at `start`, which is a fat binary or else text that ends with a NUL.
std::string_view imageAt(const void* start);

/// The PTX in `image` that best suits a compute capability (90 for 9.0): the newest that such a card could run, or
/// else the oldest. An image that is text is its own PTX. Empty if there is only machine code.
/// Newer PTX stands in for machine code that the card would run, and then ends with a mark that allows it there.
/// Throws `InputError` if the image is damaged.
std::optional<std::string> extractPtx(std::string_view image, uint32_t computeCapability);

}  // namespace warpscope
