#include "viz/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "viz/page.hpp"

namespace warpscope {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";

bool show(int descriptor, std::string_view text) { return write(descriptor, text.data(), text.size()) > 0; }

/// Takes the blocks to come to be as long as those so far. Empty until one has finished.
std::string timeLeftText(uint64_t done, uint64_t total, double seconds) {
  constexpr double kMinute = 60, kHour = 3600, kMostOfUnit = 99;
  if (done == 0 || done >= total) return {};
  const double left = seconds * static_cast<double>(total - done) / static_cast<double>(done);
  const auto [unit, name] = left <= kMostOfUnit             ? std::pair(1.0, "s")
                            : left <= kMostOfUnit * kMinute ? std::pair(kMinute, "min")
                                                            : std::pair(kHour, "h");
  return fmt::format(", about {:.0f} {} left", std::max(1.0, left / unit), name);
}

}  // namespace

std::string renderProgress(const std::string& kernel, uint64_t done, uint64_t total, double seconds, unsigned width) {
  constexpr size_t kBarColumns = 24, kLongestName = 24;
  const double share = total == 0 ? 1 : std::min(1.0, static_cast<double>(done) / total);
  std::string bar(static_cast<size_t>(share * kBarColumns), '#');
  bar.resize(kBarColumns, '-');
  const std::string start = printable(fmt::format("{:.{}}  [{}] {:3}%", toUtf8(shortKernelName(kernel)), kLongestName,
                                                  bar, static_cast<int>(100 * share)));
  const std::string left = timeLeftText(done, total, seconds);
  std::string line = fmt::format("{}  {} of {}{}", start, grouped(done), counted(total, "block"), left);
  // Where the line is too long, the time matters more than the blocks.
  if (line.size() > width && !left.empty()) line = start + left;
  return fmt::format("{:.{}}", line, width);
}

ProgressLine::ProgressLine(int descriptor) : descriptor_(descriptor), enabled_(isTerminal(descriptor)) {}

void ProgressLine::update(const std::string& kernel, uint64_t done, uint64_t total, double seconds) {
  if (done >= total) return erase();
  if (!enabled_) return;
  // The last column stays free: filling it would wrap the line, and then it could not be erased.
  const unsigned width = textOptionsFor(descriptor_).width - 1;
  drawn_ = show(descriptor_, std::string(kEraseLine) + renderProgress(kernel, done, total, seconds, width));
}

void ProgressLine::erase() {
  if (drawn_) drawn_ = !show(descriptor_, kEraseLine);
}

}  // namespace warpscope
