#pragma once

#include <map>
#include <memory>

#include "sim/analysis/values/launch_names.hpp"
#include "sim/jit/abi.hpp"
#include "sim/report/listing.hpp"
#include "sim/report/watch.hpp"

namespace warpscope {

/// The source's variables in each lane of one warp, and the values that its trace shows.
///
/// A trace has room for the values of its start, and after that for those of news. A variable that changes when there
/// is no room is marked as left out, so a trace never shows one that is out of date.
class WarpValues {
 public:
  static constexpr size_t kWholeRows = 512, kMostRows = 768;

  /// Where in the trace a row goes.
  struct Position {
    uint32_t step = 0, instruction = 0;
    bool isNews = false, isForced = false;
  };

  WarpValues(const LaunchNames& names, LaneMask lanes);

  /// `bits` is null for a value that the optimised code does not have.
  void assign(const ptx::Assignment& assignment, unsigned lane, const uint64_t* bits);
  bool hasVariablesInMemory() const { return !inMemory_.empty(); }
  void noteStore(unsigned lane, const LaneAccess& store);

  /// The variables in scope at an instruction that have a value, but for the kernel's pointers.
  std::vector<NamedValue> visibleAt(const ptx::Instruction& instruction, unsigned lane) const;

  bool hasRoomAt(const Position& position) const;
  /// Adds the variables that the trace is behind on.
  void showChanges(const Position& position);
  void show(const Position& position, LaneMask lanes, const jit::Row<LaneAccess>& accesses);

  /// `files` are those of the trace's listing.
  void writeTo(WarpTrace& trace, std::span<const std::string> files) const;

 private:
  struct Tracked {
    jit::Row<KnownBytes> values;
    LaneMask assigned = 0;
    LaneMask unshown = 0;  ///< The trace lacks their current values,
    LaneMask hidden = 0;   ///< and says so.
  };

  void change(uint32_t variable, unsigned lane, const std::function<void(KnownBytes&)>& edit);
  uint32_t numberOf(const std::string& array, uint32_t variable);

  const LaunchNames& names_;
  std::vector<std::unique_ptr<Tracked>> tracked_;  ///< By variable.
  std::vector<uint32_t> behind_;                   ///< Those with any lane unshown.
  std::vector<std::pair<uint32_t, DeviceAddress>> inMemory_;
  std::vector<TracedValues> rows_;
  std::map<std::pair<std::string, uint32_t>, uint32_t> numbers_;  ///< Of an array's name, or of a variable.
};

}  // namespace warpscope
