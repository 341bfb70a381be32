#pragma once

#include <optional>
#include <string>

#include "sim/report/access_sample.hpp"
#include "sim/report/terms.hpp"

namespace warpscope::advisers {

/// How a warp's addresses move with threadIdx.
struct Pattern {
  std::optional<int64_t> stride;     ///< From one lane to the next, if most neighbours in a row agree.
  std::optional<int64_t> rowStride;  ///< From one row of the block to the next, if the warp spans several.
};

Pattern patternOf(const AccessSample& sample);
int64_t elementBytesOf(const AccessSample& sample);
bool picksOneField(const AccessSample& sample, const Pattern& pattern);

/// "`tile`", or "shared memory"
std::string arrayName(const AccessSample& sample, Terms say);

/// "neighbouring lanes are 128 bytes apart (a stride of 32 elements)"
std::string strideText(const AccessSample& sample, int64_t stride);

}  // namespace warpscope::advisers
