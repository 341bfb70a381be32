#include <algorithm>

#include "sim/jit/instructions/clusters.hpp"
#include "sim/jit/lowering.hpp"

namespace warpscope::jit {
namespace {

Value readDim3(Lowering& function, std::string_view name, size_t axis) {
  const size_t field = axis * sizeof(uint32_t);
  if (name == "%tid") return function.threadPosition(axis);
  if (name == "%ntid") return function.blockField<uint32_t>(offsetof(BlockContext, ntid) + field);
  if (name == "%ctaid") return function.blockField<uint32_t>(offsetof(BlockContext, ctaid) + field);
  if (name == "%nctaid") return function.blockField<uint32_t>(offsetof(BlockContext, nctaid) + field);
  throw UnsupportedForm{};
}

Value readLaneMask(Value lane, std::string_view relation) {
  const Value own = lane.constant(1) << lane, below = own - 1;
  if (relation == "eq") return own;
  if (relation == "lt") return below;
  if (relation == "le") return below | own;
  if (relation == "ge") return ~below;
  if (relation == "gt") return ~(below | own);
  throw UnsupportedForm{};
}

}  // namespace

Value readSpecialRegister(Lowering& function, std::string_view name) {
  constexpr std::string_view kAxes = "xyz", kLaneMask = "%lanemask_";
  constexpr std::pair<std::string_view, size_t> kBlockFields[] = {
      {"%smid", offsetof(BlockContext, smid)},
      {"%nsmid", offsetof(BlockContext, nsmid)},
      {"%nwarpid", offsetof(BlockContext, nwarpid)},
      {"%dynamic_smem_size", offsetof(BlockContext, dynamicSharedBytes)},
      {"%total_smem_size", offsetof(BlockContext, totalSharedBytes)},
      {"%envreg1", offsetof(BlockContext, workspace) + sizeof(uint32_t)},
      {"%envreg2", offsetof(BlockContext, workspace)}};
  Ir& ir = function.ir;

  if (const std::optional<Value> value = readClusterRegister(function, name)) return *value;
  if (const size_t dot = name.find('.'); dot != std::string_view::npos) {
    if (dot + 2 != name.size() || kAxes.find(name.back()) == std::string_view::npos) throw UnsupportedForm{};
    return readDim3(function, name.substr(0, dot), kAxes.find(name.back()));
  }
  for (const auto& [known, offset] : kBlockFields) {
    if (name == known) return function.blockField<uint32_t>(offset);
  }
  if (name == "%gridid") return function.blockField<uint64_t>(offsetof(BlockContext, gridid));
  if (name.starts_with("%clock") || name.starts_with("%globaltimer")) {
    // The warp model has to catch up with the thread before it knows the time.
    function.stop();
    const size_t word = name.starts_with("%clock") ? Operands::kCycles : Operands::kNanoseconds;
    return function.handedBackWords(word * sizeof(uint32_t), 64) >> (name.ends_with("hi") ? 32 : 0);
  }
  if (name.starts_with("%envreg")) return ir.i32(0);

  if (name == "%laneid") return function.lane();
  if (name == "%warpid") return function.warpIndex();
  if (name.starts_with(kLaneMask)) return readLaneMask(function.lane(), name.substr(kLaneMask.size()));
  throw UnsupportedForm{};
}

}  // namespace warpscope::jit
