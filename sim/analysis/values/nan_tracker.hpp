#pragma once

#include <deque>
#include <unordered_map>

#include "sim/analysis/values/replay.hpp"

namespace warpscope {

/// Follows NaNs through the registers and the memory of one block of a replay, back to the instruction that made each.
class NanTracker final : private WarpObserver {
 public:
  struct Source {
    NanOrigin origin;           ///< Without its kernel and its launch in the run.
    DeviceAddress foundAt = 0;  ///< If the block only loaded it.
    FollowedWarp* warp = nullptr;
  };

  /// `targets` are the generic addresses of floats that the block turns into NaNs.
  NanTracker(Replay& replay, const Launch& launch, uint64_t block, const std::vector<DeviceAddress>& targets);

  /// That of the first NaN that the block wrote to a target. Null if it wrote none.
  const Source* sourceAt(DeviceAddress target) const { return targets_.at(target); }

 private:
  struct Cell {
    uint64_t bits = 0;
    const Source* source = nullptr;
  };
  struct Lane {
    std::vector<std::vector<Cell>> registers;        ///< By function.
    std::vector<std::pair<Cell, ptx::Type>> passed;  ///< To or from the last function that was called.
    bool hasTakenPassed = false;
    std::string_view callee;
    DeviceAddress address = 0;  ///< Of its last access.
    const ptx::Site* site = nullptr;
    std::vector<std::pair<const ptx::Instruction*, const Source*>> made;
  };

  void reached(FollowedWarp& warp, const ptx::Instruction& instruction, LaneMask lanes) override;
  void accessed(FollowedWarp& warp, unsigned lane, const LaneAccess& access) override;
  void computed(FollowedWarp& warp, const ptx::Instruction& instruction, LaneMask lanes, const Stepping::Slots& slots,
                uint32_t first) override;
  bool isWaitingFor(const FollowedWarp& /*warp*/) const override { return missing_ != 0; }

  Lane& laneOf(const FollowedWarp& warp, unsigned lane) { return lanes_[warp.index * kWarpSize + lane]; }
  Cell& registerOf(const FollowedWarp& warp, unsigned lane, uint32_t index);
  Cell read(const FollowedWarp& warp, unsigned lane, const ptx::Operand& operand, ptx::Type type);
  /// Local memory is each thread's own.
  static DeviceAddress keyOf(const FollowedWarp& warp, unsigned lane, DeviceAddress address);

  /// `element` counts the parts of a vector that is loaded.
  const Source* sourceOfResult(FollowedWarp& warp, unsigned lane, const ptx::Instruction& instruction, uint64_t bits,
                               size_t element);
  const Source* sourceOfLoad(FollowedWarp& warp, unsigned lane, DeviceAddress address, uint64_t bits);
  const Source* sourceOfParameter(FollowedWarp& warp, unsigned lane, const ptx::Instruction& load);
  std::string formulaOf(const FollowedWarp& warp, unsigned lane, const ptx::Instruction& instruction);
  const Source* addSource(FollowedWarp& warp, unsigned lane, const ptx::Instruction& instruction, bool wasMade,
                          const std::function<std::string()>& how, DeviceAddress foundAt = 0);

  const Launch& launch_;
  std::vector<Lane> lanes_;
  std::unordered_map<DeviceAddress, const Source*> memory_;
  std::deque<Source> sources_;
  std::map<DeviceAddress, const Source*> targets_;
  size_t missing_;
};

/// Whether an instruction of this type, or one that only moves its bits, would see a NaN in `bits`.
bool looksLikeNan(ptx::Type type, uint64_t bits);

}  // namespace warpscope
