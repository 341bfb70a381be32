#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/exec/barriers.hpp"

namespace warpscope {

class VectorWarp;

/// The fast path beside a block's rounds. In most blocks all warps go from one `__syncthreads` to the next, and then
/// all exit. While they do, one loop calls their code in turn, and nobody keeps count of who has arrived where.
class Formation {
 public:
  /// Null unless all the warps run in vector registers.
  static std::unique_ptr<Formation> of(std::span<const std::unique_ptr<Warp>> warps, Barriers& barriers);

  /// `Warp::start`, for each warp.
  void start(BlockId block);
  /// Between two rounds: whether all warps are about to run the same segment, each with its lanes together.
  bool canRun() const;

  /// How far the last round got. The block has yet to note where those warps have come to rest.
  struct Progress {
    size_t warps;
    bool isCutShort;  ///< The last of them was, as `Warp::run` says.
    bool isFinished;  ///< All have exited, and so there is nothing to note.
  };
  /// Runs rounds until the warps exit or go different ways. Adds all rounds but the last to `earlier`.
  Progress run(Activity& earlier, Activity& round);

 private:
  /// For where warps come to rest, beside the segments of plain barriers.
  static constexpr uint32_t kNowhere = ptx::kNone, kExit = ptx::kNone - 1;

  Formation(std::vector<VectorWarp*> warps, Barriers& barriers) : warps_(std::move(warps)), barriers_(barriers) {}
  static uint32_t placeOf(const VectorWarp& warp);
  /// Brings the state of the first warps up to date. Those in `attended` have kept their own.
  void rest(size_t count, uint64_t attended, uint32_t place);
  /// False if some warp's lanes are not together after it.
  bool passBarrier(uint64_t attended, uint32_t place);

  std::vector<VectorWarp*> warps_;
  Barriers& barriers_;
};

}  // namespace warpscope
