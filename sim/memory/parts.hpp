#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "sim/memory/allocation.hpp"

namespace warpscope {

/// How a program has divided one allocation: into rows with padding, or into the pieces of a pool. Offsets count from
/// the allocation's start. Any thread may call it.
class Parts {
 public:
  struct Rows {
    size_t pitch = 0, width = 0;  ///< In bytes. The pitch is 0 if there are no rows.
  };
  struct Piece {
    size_t offset = 0, size = 0;
    std::string name;
    HostSite markedAt = nullptr, releasedAt = nullptr;
    bool isReleased = false;
    bool isGuessed = false;  ///< Only its start is known, and the next piece's.

    bool holds(size_t at, size_t count = 1) const { return at >= offset && at - offset + count <= size; }
  };

  /// Set before any kernel can know the allocation.
  Rows rows;

  /// The piece takes the place of all that it overlaps.
  void add(Piece piece);
  /// Gives the piece's size, unless no live piece starts there.
  std::optional<size_t> release(size_t offset, HostSite site);

  /// Cuts an allocation of `size` bytes at these offsets, unless the program marks its pieces itself.
  void guessPieces(const std::set<size_t>& starts, size_t size);

  bool hasPieces() const;
  bool hasMarkedPieces() const;
  /// The last piece that starts at or before `offset`, or else the first one.
  std::optional<Piece> pieceNear(size_t offset) const;

 private:
  mutable std::mutex mutex_;
  std::map<size_t, Piece> pieces_;  ///< By offset.
};

}  // namespace warpscope
