#include "sim/memory/parts.hpp"

namespace warpscope {

void Parts::add(Piece piece) {
  const std::scoped_lock lock(mutex_);
  const size_t offset = piece.offset;
  auto first = pieces_.lower_bound(offset);
  if (first != pieces_.begin() && std::prev(first)->second.holds(offset)) --first;
  pieces_.erase(first, pieces_.lower_bound(offset + piece.size));
  pieces_.insert_or_assign(offset, std::move(piece));
}

std::optional<size_t> Parts::release(size_t offset, HostSite site) {
  const std::scoped_lock lock(mutex_);
  const auto found = pieces_.find(offset);
  if (found == pieces_.end() || found->second.isReleased) return std::nullopt;
  found->second.isReleased = true;
  found->second.releasedAt = site;
  return found->second.size;
}

void Parts::guessPieces(const std::set<size_t>& starts, size_t size) {
  if (hasMarkedPieces()) return;
  const std::scoped_lock lock(mutex_);
  pieces_.clear();
  for (auto start = starts.rbegin(); start != starts.rend(); size = *start++)
    pieces_[*start] = {.offset = *start, .size = size - *start, .isGuessed = true};
}

bool Parts::hasMarkedPieces() const {
  const std::scoped_lock lock(mutex_);
  return !pieces_.empty() && !pieces_.begin()->second.isGuessed;
}

bool Parts::hasPieces() const {
  const std::scoped_lock lock(mutex_);
  return !pieces_.empty();
}

std::optional<Parts::Piece> Parts::pieceNear(size_t offset) const {
  const std::scoped_lock lock(mutex_);
  if (pieces_.empty()) return std::nullopt;
  const auto above = pieces_.upper_bound(offset);
  return (above == pieces_.begin() ? above : std::prev(above))->second;
}

}  // namespace warpscope
