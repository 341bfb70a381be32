#pragma once

#include <deque>
#include <mutex>

#include "sim/streams/missing_waits.hpp"

namespace warpscope::streams {

/// The card's buffer for `printf`. Text stays in it until the host flushes it. Any thread may call it.
class KernelOutput {
 public:
  void print(const CommandPtr& kernel, std::string_view text);

  /// Shows the text of the kernels that have ended by `time`, or that `awaited` covers, and forgets the latter.
  void flush(const Clock& awaited, Seconds time);

  /// Shows and forgets all of it.
  void flushAll();

  /// At the program's end: warns of each launch that nobody waited for. What is left of its text is lost.
  void reportLost(const MissingWaits& findings);

 private:
  struct Entry {
    CommandPtr kernel;
    std::string text;
  };

  void show(Entry& entry);

  std::mutex mutex_;
  std::deque<Entry> entries_;
  size_t bytes_ = 0;
};

}  // namespace warpscope::streams
