#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

namespace warpscope {

class UnwrittenRead;

/// For the bytes of an allocation that a kernel has computed from unwritten ones: the read at which that began.
class Origins {
 public:
  using Origin = std::shared_ptr<UnwrittenRead>;

  /// Some bytes of one chunk. `Shadow` says what a chunk is.
  struct Part {
    size_t chunk;
    uint64_t bytes;
    Origin origin;
  };

  /// A null origin only forgets what the bytes had.
  void set(const Part& part);
  /// The parts that lie from offset `first` up to `end`, cut to that range.
  std::vector<Part> between(size_t first, size_t end) const;

 private:
  std::multimap<size_t, Part> parts_;  ///< By chunk.
};

}  // namespace warpscope
