#include "sim/report/trace_pick.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpscope {
namespace {

/// Takes a number off the front of `text`, with the `prefix` that must come before it.
template <typename Number>
bool takeNumber(std::string_view& text, std::string_view prefix, Number& number) {
  if (!text.starts_with(prefix)) return false;
  const auto [end, error] = std::from_chars(text.data() + prefix.size(), text.data() + text.size(), number);
  if (error == std::errc()) text.remove_prefix(end - text.data());
  return error == std::errc();
}

bool takeKernel(std::string_view text, TracePick& pick) {
  pick.kernel = text.substr(0, text.find('#'));
  text.remove_prefix(pick.kernel.size());
  takeNumber(text, "#", pick.launch);
  return text.empty() && pick.launch > 0;
}

bool takeWarps(std::string_view text, TracePick& pick) {
  if (text.find('.') == std::string_view::npos) {
    if (!takeNumber(text, "", pick.block.emplace<uint64_t>())) return false;
  } else {
    Dim3& position = pick.block.emplace<Dim3>(Dim3{0, 0, 0});
    if (!takeNumber(text, "", position.x) || !takeNumber(text, ".", position.y)) return false;
    takeNumber(text, ".", position.z);
  }
  if (uint32_t warp = 0; takeNumber(text, "/", warp)) pick.warp = warp;
  return text.empty();
}

}  // namespace

bool TracePick::coversLaunch(std::string_view kernelName, uint64_t launchNumber) const {
  if (launchNumber != launch) return false;
  const auto isNamed = [&](std::string_view name) { return name == kernel || name.ends_with("::" + kernel); };
  const std::string name = shortKernelName(kernelName);
  return kernel.empty() || isNamed(name) || isNamed(name.substr(0, name.find('<')));
}

bool TracePick::coversWarp(Dim3 grid, uint64_t blockIndex, uint32_t warpIndex) const {
  if (warp && *warp != warpIndex) return false;
  const Dim3* position = std::get_if<Dim3>(&block);
  return position != nullptr ? *position == grid.positionOf(blockIndex) : std::get<uint64_t>(block) == blockIndex;
}

bool TracePick::isMetBy(std::span<const Listing> listings) const {
  return std::ranges::any_of(listings, [&](const Listing& listing) {
    return std::ranges::any_of(listing.traces, [&](const WarpTrace& trace) {
      return coversLaunch(listing.kernel, trace.launch) && coversWarp(trace.grid, trace.block, trace.warp);
    });
  });
}

TracePick parseTracePick(std::string_view text) {
  TracePick pick{.text = std::string(text)};
  const size_t at = text.rfind('@');
  const bool hasKernel = at != std::string_view::npos;
  if ((hasKernel && !takeKernel(text.substr(0, at), pick)) ||
      !takeWarps(hasKernel ? text.substr(at + 1) : text, pick)) {
    throw InputError(fmt::format(
        "'{}' is not [KERNEL[#LAUNCH]@]BLOCK[/WARP], as in 7/2 or blur#3@4.1/0; launches count from 1, the rest from 0",
        text));
  }
  return pick;
}

}  // namespace warpscope
