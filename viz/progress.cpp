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

}  // namespace

std::string renderProgress(const std::string& kernel, uint64_t done, uint64_t total, unsigned width) {
  constexpr size_t kBarColumns = 24, kLongestName = 24;
  const double share = total == 0 ? 1 : std::min(1.0, static_cast<double>(done) / total);
  std::string bar(static_cast<size_t>(share * kBarColumns), '#');
  bar.resize(kBarColumns, '-');
  std::string line =
      printable(fmt::format("{:.{}}  [{}] {:3}%  {} of {}", toUtf8(shortKernelName(kernel)), kLongestName, bar,
                            static_cast<int>(100 * share), grouped(done), counted(total, "block")));
  return fmt::format("{:.{}}", line, width);
}

ProgressLine::ProgressLine(int descriptor) : descriptor_(descriptor), enabled_(isTerminal(descriptor)) {}

void ProgressLine::update(const std::string& kernel, uint64_t done, uint64_t total) {
  if (done >= total) return erase();
  if (!enabled_) return;
  // The last column stays free: filling it would wrap the line, and then it could not be erased.
  const unsigned width = textOptionsFor(descriptor_).width - 1;
  drawn_ = show(descriptor_, std::string(kEraseLine) + renderProgress(kernel, done, total, width));
}

void ProgressLine::erase() {
  if (drawn_) drawn_ = !show(descriptor_, kEraseLine);
}

}  // namespace warpscope
