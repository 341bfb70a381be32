#include "sim/streams/kernel_output.hpp"

#include <cstdio>
#include <set>

namespace warpscope::streams {
namespace {

// A card overwrites the oldest text when its buffer is full. We show it early instead.
constexpr size_t kMostBytes = 8 << 20, kMostEntries = 1024;

}  // namespace

void KernelOutput::show(Entry& entry) {
  if (entry.text.empty()) return;
  std::fwrite(entry.text.data(), 1, entry.text.size(), stdout);
  bytes_ -= entry.text.size();
  entry.text = {};
}

void KernelOutput::print(const CommandPtr& kernel, std::string_view text) {
  const std::lock_guard lock(mutex_);
  if (entries_.empty() || entries_.back().kernel != kernel) entries_.push_back({kernel});
  entries_.back().text += text;
  bytes_ += text.size();
  if (entries_.size() > kMostEntries) {
    show(entries_.front());
    entries_.pop_front();
  }
  if (bytes_ <= kMostBytes) return;
  for (Entry& entry : entries_) show(entry);
}

void KernelOutput::flush(const Clock& awaited, Seconds time) {
  const std::lock_guard lock(mutex_);
  const size_t before = bytes_;
  for (Entry& entry : entries_) {
    const Command& kernel = *entry.kernel;
    if (!entry.text.empty() && (!kernel.finished || kernel.end <= time || awaited.covers(kernel))) show(entry);
  }
  std::erase_if(entries_, [&](const Entry& entry) { return entry.text.empty() && awaited.covers(*entry.kernel); });
  // Python and others do not use C's streams, and their later output must not overtake the kernel's.
  if (bytes_ != before) std::fflush(stdout);
}

void KernelOutput::flushAll() {
  const std::lock_guard lock(mutex_);
  // Without the stream's lock, which a thread that has crashed may hold.
  for (const Entry& entry : entries_) fwrite_unlocked(entry.text.data(), 1, entry.text.size(), stdout);
  entries_.clear();
  bytes_ = 0;
}

void KernelOutput::reportLost(const MissingWaits& findings) {
  const std::lock_guard lock(mutex_);
  std::set<HostSite> told;
  for (const Entry& entry : entries_) {
    if (told.insert(entry.kernel->site).second) findings.forOutput(*entry.kernel, entry.text);
  }
  entries_.clear();
  bytes_ = 0;
}

}  // namespace warpscope::streams
