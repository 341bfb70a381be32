// Tensor copies, the instructions that edit their maps, and `wgmma`. sim/ptx/engine_parts.hpp explains the accesses
// that are never reached.

#include <fmt/core.h>

#include <algorithm>

#include "sim/ptx/composites/composites.hpp"
#include "sim/ptx/matrix_layout.hpp"
#include "sim/ptx/tensor_map.hpp"

namespace warpscope::ptx {
namespace {

constexpr std::string_view kChunkRegisters = "{%r0, %r1, %r2, %r3}";

std::string neverReached(std::string_view accesses) {
  return fmt::format("setp.eq.u32 %p7, 0, 0; @%p7 bra passed; {} passed:", accesses);
}

/// The reduction that the instruction names, as in ".add".
std::string boxReductionOf(const Composite& c) {
  for (const std::string_view name : {"add", "min", "max", "inc", "dec", "and", "or", "xor"}) {
    if (c.has(name)) return fmt::format(".{}", name);
  }
  return {};
}

/// Reads the map into registers, so that it is checked like any other data, and hands it to the engine.
std::string moveBox(const Composite& c, size_t mapOperand, std::string_view direction, std::string_view targets) {
  std::string text =
                  ".reg .b32 %m<16>, %bytes;" + c.takeAddress("%d4", mapOperand) + c.takeAddress("%d5", 1 - mapOperand),
              map;
  for (unsigned i = 0; i < TensorMap().words.size(); i += 4) {
    const std::string words = fmt::format("%m{}, %m{}, %m{}, %m{}", i, i + 1, i + 2, i + 3);
    text += fmt::format("ld.v4.b32 {{{}}}, [%d4+{}];", words, 4 * i);
    map += (i == 0 ? "" : ", ") + words;
  }
  return text + fmt::format("warpscope.box{} %bytes, %d4, {{{}}}, ${}_1, %d5, {}; mov.b64 %d6, {{%m0, %m1}};",
                            direction, map, mapOperand, targets);
}

bool hasCorner(const Composite& c, size_t mapOperand) {
  const std::vector<Operand>& parts = c.operand(mapOperand).parts;
  return c.operand(0).is(Operand::Address) && c.operand(1).is(Operand::Address) && parts.size() == 2 &&
         c.has(fmt::format("{}d", std::max<size_t>(1, parts[1].parts.size())));
}

/// Replaces a field of the map at %d0 with the low bits of %r1.
std::string replaceField(const Composite& c, TensorMap::Field field) {
  if (field.bits == 32) return fmt::format("st{}.b32 [%d0+{}], %r1;", c.space(), 4 * field.word);
  return fmt::format("ld{0}.b32 %r0, [%d0+{1}]; bfi.b32 %r0, %r1, %r0, {2}, {3}; st{0}.b32 [%d0+{1}], %r0;", c.space(),
                     4 * field.word, field.shift, field.bits);
}

std::string replaceForAxis(const Composite& c) {
  const bool isStride = c.has("global_stride");
  const uint64_t axis = static_cast<uint64_t>(c.operand(1).value) + (isStride ? 1 : 0);
  if (!c.operand(1).is(Operand::Integer) || c.operand(1).value < 0 || axis >= TensorMap::kMostAxes) return {};
  if (isStride) {
    return "mov.b64 %d1, $2; shr.u64 %d1, %d1, 4; mov.b64 {%r1, %r2}, %d1;" +
           replaceField(c, TensorMap::lowStrideField(axis)) + "mov.b32 %r1, %r2;" +
           replaceField(c, TensorMap::highStrideField(axis));
  }
  const auto fieldOf = c.has("box_dim")          ? TensorMap::boxField
                       : c.has("global_dim")     ? TensorMap::extentField
                       : c.has("element_stride") ? TensorMap::stepField
                                                 : nullptr;
  return fieldOf == nullptr ? "" : "sub.u32 %r1, $2, 1;" + replaceField(c, fieldOf(axis));
}

std::string replaceForAll(const Composite& c) {
  if (c.has("global_address")) return fmt::format("st{}.b64 [%d0], $1;", c.space());
  const auto replaceWith = [&](TensorMap::Field field, const auto& value) {
    return fmt::format("mov.b32 %r1, {};", value) + replaceField(c, field);
  };
  if (c.has("elemtype")) {
    const auto type = static_cast<uint64_t>(c.operand(1).value), known = uint64_t{TensorMap::kTypes.size()};
    if (!c.operand(1).is(Operand::Integer) || type > known + 1) return {};
    return replaceWith(TensorMap::kType, type < known ? type : type - known + TensorMap::kSingle) +
           replaceWith(TensorMap::kRoundsToTf32, type < known ? 0 : 1);
  }
  constexpr std::pair<std::string_view, TensorMap::Field> kFields[] = {{"rank", TensorMap::kLastAxis},
                                                                       {"interleave_layout", TensorMap::kInterleave},
                                                                       {"swizzle_mode", TensorMap::kSwizzle},
                                                                       {"fill_mode", TensorMap::kFillsWithNan}};
  for (const auto& [name, field] : kFields) {
    if (c.has(name)) return replaceWith(field, "$1");
  }
  return {};
}

}  // namespace

// The sites are in the order of `BoxSite`, in sim/exec/tensors/tensor_copy.cpp.
std::string defineTensorCopy(const Composite& c) {
  const bool loads = c.has("mbarrier::complete_tx::bytes"), multicasts = c.has("multicast::cluster");
  const size_t operands = (loads ? 3 : 2) + (multicasts ? 1 : 0) + (c.has("L2::cache_hint") ? 1 : 0);
  if (loads == c.has("bulk_group") || (multicasts && !loads) || c.operandCount() != operands ||
      !hasCorner(c, loads ? 1 : 0))
    return {};
  if (loads) {
    return moveBox(c, 1, ".load", multicasts ? "$3" : "0") +
           neverReached(fmt::format("ld.global.v4.b32 {0}, [%d6]; st.shared.v4.b32 [%d5], {0};"
                                    "ld.global.b8 %h0, [%d6]; st.shared.v4.b32 [%d5], {{0, 0, 0, 0}};",
                                    kChunkRegisters)) +
           (multicasts ? c.takeAddress("%d5", 2) +
                             forEachTarget("$3", "mapa.u64 %d4, %d5, %r7;" + completeTransaction("[%d4]", "%bytes"))
                       : completeTransaction("$2", "%bytes"));
  }
  const std::string reduction = boxReductionOf(c);
  if (reduction.empty() == (c.instruction.opcode == Opcode::TensorReduce)) return {};
  // The map decides the type, so the site is of one whose order matters.
  return moveBox(c, 0, reduction, "0") +
         neverReached(fmt::format("ld.shared.v4.b32 {}, [%d5];", kChunkRegisters) +
                      (reduction.empty()
                           ? fmt::format("st.global.v4.b32 [%d6], {}; st.global.b8 [%d6], %h0;", kChunkRegisters)
                           : "red.global.add.f64 [%d6], %d7;"));
}

std::string defineTensormapReplace(const Composite& c) {
  const std::string text = c.operandCount() == 3 ? replaceForAxis(c) : replaceForAll(c);
  return text.empty() ? "" : c.takeAddress("%d0", 0) + text;
}

// The warp copies a map, a word in each lane.
std::string defineTensormapCopy(const Composite& c) {
  if (!c.operand(2).is(Operand::Integer) || c.operand(2).value != TensorMap::kBytes) return {};
  return fmt::format(R"(
      bar.warp.sync -1; {} {} mov.u32 %r0, %laneid; mad.wide.u32 %d0, %r0, 4, %d0; mad.wide.u32 %d1, %r0, 4, %d1;
      ld.shared.b32 %r1, [%d1]; st.global.b32 [%d0], %r1; bar.warp.sync -1;)",
                     c.takeAddress("%d0", 0), c.takeAddress("%d1", 1));
}

std::string defineWgmma(const Composite& c) {
  if (!warpgroupProductOf(c.instruction)) return {};
  std::string text = fmt::format("warpscope.{} $0", c.instruction.spelling);
  for (size_t i = 1; i < c.operandCount(); ++i) text += fmt::format(", ${}", i);
  return text + ";" + neverReached(fmt::format("ld.shared.v4.b32 {}, [%r7];", kChunkRegisters));
}

}  // namespace warpscope::ptx
