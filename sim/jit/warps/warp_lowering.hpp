#pragma once

#include <map>
#include <optional>

#include "sim/jit/lowering.hpp"
#include "sim/jit/warps/address_form.hpp"
#include "sim/jit/warps/piece.hpp"
#include "sim/jit/warps/warp_layout.hpp"

namespace warpscope::jit {

/// Lowers instructions for all lanes of a warp, one `Piece` at a time. Within a piece the registers are LLVM values.
/// Those that are needed later go to their homes in the warp's memory when the piece ends.
class WarpLowering : public Lowering {
 public:
  WarpLowering(Ir& builder, const ptx::KernelPlan& kernel, const ptx::FunctionPlan& lowered, const FunctionFacts& facts,
               const WarpServices& services, WarpLayout& layout, LLVMValueRef native);

  Value cell(uint32_t number, LLVMTypeRef type) override;
  void setCell(uint32_t number, Value value) override;

  Value block() override { return warpField<void*>(offsetof(WarpState, block)); }
  Value warpIndex() override { return warpField<uint32_t>(offsetof(WarpState, index)); }
  Value lane() override { return readFixedRow(offsetof(WarpState, laneNumbers), ir.integerType(32)); }
  Value threadPosition(size_t axis) override {
    return readFixedRow(offsetof(WarpState, tid) + axis * sizeof(Row<>), ir.integerType(32));
  }
  Value stackTop() override { throw UnsupportedForm{}; }

  Value readParameter(uint32_t variable, uint32_t offset, unsigned bits) override;
  void writeParameter(uint32_t variable, uint32_t offset, Value value) override;

  void handIn(size_t offset, Value value) override;
  Value handedBack(size_t offset, unsigned bits) override {
    return piece_->read(WarpLayout::kOperands + offset, ir.integerType(bits));
  }

  // errands.cpp
  std::vector<Value> load(const ptx::Site& site, Value base) override;
  void store(const ptx::Site& site, Value base, const std::vector<Value>& values) override;
  void checkDefined(const ptx::Site& site, Value undefinedSince) override;
  Value callMath(const MathFunction& callee, LLVMTypeRef result, const std::vector<Value>& arguments) override;
  void fail(Failure failure) override;

 protected:
  /// The piece is to hold `instructions`, which are all or part of the current segment's, or none.
  void startPiece(std::span<const ptx::Instruction> instructions);
  void lowerWithGuard(const ptx::Instruction& instruction);
  /// `isNeededLater` is asked about the registers that the piece wrote.
  void finishPiece(bool endsSegment, const std::function<bool(uint32_t)>& isNeededLater);
  void keepLoopStateOfCallers(Value state);
  /// Computes the rows of `LaneStepFacts::models`.
  void lowerSetUp();

  template <typename T>
  Value warpField(size_t offset) const {
    return ir.load(ir.typeOf<T>(), ir.offset(warp_, offset));
  }

  const FunctionFacts& facts_;
  WarpLayout& layout_;
  Value warp_, workspace_;
  std::optional<Piece> piece_;
  uint32_t workspaceBytes_ = 0;  ///< In use in the current segment.

 private:
  using Key = WarpLayout::Key;
  struct Held {
    Value value;
    bool isWritten = false;
  };
  /// While an instruction is lowered for one lane: that lane, the rows of its registers, and where the next lane
  /// starts.
  struct OneLane {
    Value lane;
    std::map<uint32_t, Value> sources, destinations;
    const ptx::Instruction* instruction;
    LLVMBasicBlockRef done;
  };

  Value frame() override;
  Value loopStateOfCallers() override;
  void runHandler(Emitter& e) override;

  Key keyOf(uint32_t cell) const { return {Key::kCell, function.index, cell}; }
  ptx::RegisterKind kindOf(Key key) const;
  Value held(Key key, LLVMTypeRef type);
  void hold(Key key, Value value);
  bool outlivesPiece(Key key, const std::function<bool(uint32_t)>& isNeededLater) const;

  // stepped_registers.cpp
  bool isStepped(uint32_t cell) const;
  void lowerForFirstLane(const ptx::Instruction& instruction);
  Value steppedCell(uint32_t index);
  Value valueInSetUp(uint32_t index) const;
  Value valueInFirstLane(uint32_t index);
  Value valueInEachLane(uint32_t index);
  Value firstIndexOf(uint32_t index);
  uint32_t homeOfModel(uint32_t model);
  Value readFixedRow(uint32_t offset, LLVMTypeRef type);

  // errands.cpp
  size_t addAccess(const ptx::Site& site, Value base);
  std::optional<AccessGroup::InPlace> layOutInPlace(const ptx::Site& site, const AddressForm& form) const;
  Value moveInFrame(uint32_t place, LLVMTypeRef type, Value stored);
  Value haveNewSteps(Value indices, Value row);
  void lowerLaneByLane(const ptx::Instruction& instruction);
  Value placeOfLane(Value row, LLVMTypeRef type) const;

  const WarpServices& services_;
  std::span<const ptx::Instruction> instructions_;
  std::map<Key, Held> held_;
  Value guard_;
  std::map<size_t, uint32_t> groupOfErrand_;
  std::map<LLVMValueRef, Value> newSteps_;  ///< By the indices in the piece's draft.
  std::vector<size_t> openErrands_;         ///< The accesses that a later one of their kind may still join.
  std::optional<OneLane> oneLane_;

  bool isForFirstLane_ = false;
  std::optional<std::map<uint32_t, Value>> setUpValues_;  ///< By register, while the set-up is lowered.
  // In the current piece's draft.
  std::map<uint32_t, Value> steppedValues_, modelRows_;  ///< By register.
  std::map<LLVMValueRef, uint32_t> modelOfRow_;
};

}  // namespace warpscope::jit
