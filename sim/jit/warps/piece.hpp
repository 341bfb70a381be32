#pragma once

#include <climits>
#include <functional>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "sim/jit/ir.hpp"
#include "sim/jit/warps/strip_loads.hpp"

namespace warpscope::jit {

/// A run of straight code for a whole warp.
///
/// The handlers write a draft, in which a vector stands for all 32 lanes. Memory accesses and the like are *errands*:
/// calls of the host, which take and give rows of 32 values in memory. `finish` then cuts the vector code into as few
/// loops over strips of lanes as the errands allow:
///
///     scalar code;  loop: addresses;  errands: loads;  loop: arithmetic, addresses;  errands: stores
///
/// Code for 32 lanes at once would be four times as long to compile, and would not fit into the host's registers.
class Piece {
 public:
  /// Rows that are only needed for a while come from the workspace, past `workspaceBytes`, which grows.
  Piece(Ir& ir, Value warp, Value workspace, uint32_t& workspaceBytes);

  /// The row at `offset` in the warp's memory, as it was before this piece.
  Value read(uint32_t offset, LLVMTypeRef type);
  /// Each row may be written once. The lanes that are not active get any value, unless they are to be spared.
  void write(uint32_t offset, Value value, bool sparesIdleLanes);
  bool isRow(Value value) const { return rows_.contains(value.get()) && !rows_.at(value.get()).inPlace; }

  struct Errand {
    /// Errands that only read may pass each other. Any other keeps its place among them all.
    bool onlyReads = false;
    /// Each list becomes consecutive rows.
    std::vector<std::vector<Value>> inputs;
    /// Builds the errand's code, given where each list of inputs is, and where its results go.
    std::function<void(const std::vector<Value>& inputs, Value results)> build;
    uint32_t resultBytes = 0;
  };
  size_t add(Errand errand);
  Errand& errand(size_t index) { return errands_[index].errand; }
  size_t errandCount() const { return errands_.size(); }
  /// Adds a row to an errand's results.
  Value addResult(size_t errand, LLVMTypeRef type);
  /// The same for an errand whose results are `StripPlaces`. The value is what lay there when the errand had run.
  Value addResultInPlace(size_t errand, LLVMTypeRef type, StripLayout layout);

  /// Asks for the lanes in which `condition` holds. After `finish`, their mask is at the place that this returns.
  Value lanesWhere(Value condition);

  /// `endsSegment` says that no later piece changes the warp's rows while the host may still look at errands' inputs.
  void finish(bool endsSegment);

  /// A row holds a predicate as a word of ones or zeros, and other integers in whole bytes.
  static LLVMTypeRef typeInRow(const Ir& ir, LLVMTypeRef type);
  static uint32_t bytesOfRow(const Ir& ir, LLVMTypeRef type);
  static Value toRow(const Ir& ir, Value value);
  static Value fromRow(Value value, LLVMTypeRef type);

 private:
  struct Place {
    bool inWarp = false;
    uint32_t offset = 0;
  };
  /// A row that the draft reads: the warp's own, or a result of an errand.
  struct Source {
    Place place;
    size_t errand = SIZE_MAX;
    std::optional<StripLayout> inPlace;
  };
  struct Planned {
    Errand errand;
    int stage = 0;  ///< It comes after the loop of this number.
    uint32_t results = 0;
    bool isReadInPlace = false;
    int overwrittenAfter = INT_MAX;  ///< The first loop after which such memory may change.
  };
  struct Loop {
    LLVMValueRef end = nullptr;  ///< Code is added before this instruction.
    Value firstLane;
    std::unordered_map<LLVMValueRef, Value> copies;
    std::map<size_t, StripLoader> loaders;  ///< By errand.
  };

  Value placeholder(LLVMTypeRef type, Source source);
  bool isDraft(LLVMValueRef value) const;
  /// The first loop that can compute a value of the draft; -1 if it is the same in all of them.
  int earliestLoop(LLVMValueRef value);
  int planErrands();
  void runStage(int stage, bool isLast, bool endsSegment);
  Place placeOfInputs(int stage, const std::vector<Value>& values, bool mayUseWarp);

  Loop& loopAt(int stage);
  Value computeIn(int stage, LLVMValueRef value);
  Value copyInto(int stage, LLVMValueRef value);
  Value loadInPlace(int stage, const Source& source, LLVMTypeRef type);
  void storeIn(int stage, Place place, Value value);
  Value pointerTo(Place place) const { return ir_.offset(place.inWarp ? warp_ : workspace_, place.offset); }
  Value stripOf(int stage, Place place, LLVMTypeRef type);
  Place placeOf(const Source& source) const;
  uint32_t reserve(uint32_t bytes);

  Ir& ir_;
  Value warp_, workspace_, lanes_;
  uint32_t& workspaceBytes_;
  LLVMBasicBlockRef draft_;

  std::unordered_map<LLVMValueRef, Source> rows_;
  std::vector<Planned> errands_;
  std::map<uint32_t, Value> writes_;
  Value condition_, conditionLanes_;

  std::unordered_map<LLVMValueRef, int> earliest_, computedIn_;
  std::unordered_map<LLVMValueRef, Place> kept_;  ///< Values that an earlier loop has left in a row.
  std::map<int, Loop> loops_;
  LLVMBasicBlockRef tail_ = nullptr;  ///< The block that follows the last loop so far.
};

}  // namespace warpscope::jit
