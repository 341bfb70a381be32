#include "sim/ptx/types.hpp"

#include <utility>

namespace warpscope::ptx {

std::optional<Type> typeNamed(std::string_view name) {
  static constexpr std::pair<std::string_view, Type> kTypes[] = {{"b8", {Type::Bits, 8}},
                                                                 {"b16", kB16},
                                                                 {"b32", kB32},
                                                                 {"b64", kB64},
                                                                 {"b128", {Type::Bits, 128}},
                                                                 {"u8", {Type::Unsigned, 8}},
                                                                 {"u16", {Type::Unsigned, 16}},
                                                                 {"u32", kU32},
                                                                 {"u64", kU64},
                                                                 {"s8", {Type::Signed, 8}},
                                                                 {"s16", {Type::Signed, 16}},
                                                                 {"s32", kS32},
                                                                 {"s64", kS64},
                                                                 {"f16", kF16},
                                                                 {"f32", kF32},
                                                                 {"f64", kF64},
                                                                 {"bf16", kBF16},
                                                                 {"tf32", {Type::TensorFloat, 32}},
                                                                 {"f16x2", {Type::Float, 16, 2}},
                                                                 {"bf16x2", {Type::BrainFloat, 16, 2}},
                                                                 {"b1", {Type::Bits, 1}},
                                                                 {"e4m3", {Type::E4M3, 8}},
                                                                 {"e5m2", {Type::E5M2, 8}},
                                                                 {"e4m3x2", {Type::E4M3, 8, 2}},
                                                                 {"e5m2x2", {Type::E5M2, 8, 2}},
                                                                 {"u16x2", {Type::Unsigned, 16, 2}},
                                                                 {"s16x2", {Type::Signed, 16, 2}},
                                                                 {"pred", kPred}};
  for (const auto& [spelling, type] : kTypes) {
    if (spelling == name) return type;
  }
  return std::nullopt;
}

std::optional<Space> spaceNamed(std::string_view name) {
  if (name == "global") return Space::Global;
  if (name == "shared" || name == "shared::cta" || name == "shared::cluster") return Space::Shared;
  if (name == "local") return Space::Local;
  if (name == "const") return Space::Constant;
  if (name == "param" || name == "param::entry" || name == "param::func") return Space::Parameter;
  return std::nullopt;
}

}  // namespace warpscope::ptx
