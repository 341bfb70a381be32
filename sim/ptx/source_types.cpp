#include "sim/ptx/source_types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace warpscope::ptx {
namespace {

using TypeKind = SourceType::Kind;

struct KnownNumber {
  std::string_view name, stemOfVectors;
  TypeKind kind;
  uint32_t bytes;
};

constexpr KnownNumber kKnownNumbers[] = {{"float", "float", TypeKind::Float, 4},
                                         {"double", "double", TypeKind::Float, 8},
                                         {"__half", "__half", TypeKind::Float, 2},
                                         {"__nv_bfloat16", "__nv_bfloat16", TypeKind::BrainFloat, 2},
                                         {"int", "int", TypeKind::Signed, 4},
                                         {"unsigned int", "uint", TypeKind::Unsigned, 4},
                                         {"long", "long", TypeKind::Signed, 8},
                                         {"unsigned long", "ulong", TypeKind::Unsigned, 8},
                                         {"long long", "longlong", TypeKind::Signed, 8},
                                         {"unsigned long long", "ulonglong", TypeKind::Unsigned, 8},
                                         {"short", "short", TypeKind::Signed, 2},
                                         {"unsigned short", "ushort", TypeKind::Unsigned, 2},
                                         {"char", "char", TypeKind::Signed, 1},
                                         {"unsigned char", "uchar", TypeKind::Unsigned, 1},
                                         {"bool", "bool", TypeKind::Bool, 1}};

/// The types in the last parentheses of a demangled name.
std::vector<std::string> parameterTypesIn(std::string_view signature) {
  std::vector<std::string> types;
  if (!signature.ends_with(')')) return types;
  for (size_t at = signature.size() - 1, end = at, depth = 0; at-- > 0;) {
    const char letter = signature[at];
    if (depth == 0 && (letter == ',' || letter == '(')) {
      const size_t start = at + (letter == ',' ? 2 : 1);
      types.emplace(types.begin(), signature.substr(start, end - start));
      if (letter == '(') break;
      end = at;
    } else {
      depth += letter == ')' || letter == '>' ? 1 : letter == '(' || letter == '<' ? -1 : 0;
    }
  }
  return types;
}

const SourceType& pointerTo(const SourceType& element, std::deque<SourceType>& types) {
  return types.emplace_back(SourceType{.kind = TypeKind::Pointer, .bytes = sizeof(uint64_t), .element = &element});
}

/// Null unless it is a number, a vector such as `float4`, or a pointer to those.
const SourceType* typeSpelled(std::string_view spelling, std::deque<SourceType>& types) {
  for (const std::string_view qualifier : {" restrict", " volatile", " const"}) {
    if (spelling.ends_with(qualifier)) spelling.remove_suffix(qualifier.size());
  }
  if (spelling.ends_with('*')) {
    const SourceType* element = typeSpelled(spelling.substr(0, spelling.size() - 1), types);
    return element != nullptr ? &pointerTo(*element, types) : nullptr;
  }
  for (const KnownNumber& known : kKnownNumbers) {
    const bool isVector = spelling.size() == known.stemOfVectors.size() + 1 &&
                          spelling.starts_with(known.stemOfVectors) && spelling.back() >= '1' && spelling.back() <= '4';
    if (spelling != known.name && !isVector) continue;
    const SourceType& number = types.emplace_back(SourceType{known.kind, known.bytes, std::string(known.name)});
    if (!isVector) return &number;
    SourceType& vector = types.emplace_back(SourceType{.kind = TypeKind::Struct, .name = std::string(spelling)});
    for (int axis = 0; axis < spelling.back() - '0'; ++axis, vector.bytes += number.bytes)
      vector.members.push_back({std::string(1, "xyzw"[axis]), vector.bytes, &number});
    return &vector;
  }
  return nullptr;
}

/// Goes by the narrowest access that starts from `variable`, and takes floats for floats even if some code copies their
/// bits. Null if there is none.
const SourceType* guessElement(const KernelPlan& plan, uint32_t variable, std::deque<SourceType>& types) {
  const auto rank = [](Type type) { return std::pair(type.elementBits, !type.isFloat()); };
  std::optional<Type> best;
  for (const Site& site : plan.sites) {
    const Type type = site.instruction->type();
    if (site.origin.variable == variable && (!best || rank(type) < rank(*best))) best = type;
  }
  if (!best) return nullptr;
  SourceType& element = types.emplace_back(numberLike(*best));
  const uint32_t declared = plan.program->variables[variable].elementBytes;
  if (declared != 0 && declared != element.bytes) element = {.bytes = declared};
  element.isGuessed = declared == 0;
  return &element;
}

}  // namespace

std::string SourceType::spelling() const {
  if (holdsAddress()) return element->spelling() + (kind == Kind::Pointer ? '*' : '&');
  std::string extents;
  const SourceType* inner = this;
  for (; inner->kind == Kind::Array; inner = inner->element)
    extents += inner->bytes == 0 || inner->element->bytes == 0
                   ? "[]"
                   : fmt::format("[{}]", inner->bytes / inner->element->bytes);
  if (inner != this) return inner->spelling() + extents;
  return !name.empty() ? name : bytes == 0 ? "void" : fmt::format("{} bytes", bytes);
}

SourceType numberLike(Type type) {
  const TypeKind kind = type.kind == Type::Float        ? TypeKind::Float
                        : type.kind == Type::BrainFloat ? TypeKind::BrainFloat
                                                        : TypeKind::Signed;
  const uint32_t bytes = type.element().bytes();
  const auto isLike = [&](const KnownNumber& known) { return known.kind == kind && known.bytes == bytes; };
  const KnownNumber* known = std::ranges::find_if(kKnownNumbers, isLike);
  return known == std::end(kKnownNumbers) ? SourceType{.bytes = bytes}
                                          : SourceType{kind, bytes, std::string(known->name)};
}

const SourceType& guessTypeOfArgument(const KernelPlan& plan, size_t position, std::deque<SourceType>& types) {
  const Function& kernel = *plan.functions.front().source;
  const uint32_t index = kernel.parameters[position].index;
  const Variable& parameter = plan.program->variables[index];
  const std::vector<std::string> spellings = parameterTypesIn(demangle(kernel.symbol));
  const SourceType* spelled =
      spellings.size() == kernel.parameters.size() ? typeSpelled(spellings[position], types) : nullptr;
  if (spelled != nullptr && spelled->bytes == parameter.size) return *spelled;
  if (parameter.size != parameter.type.bytes()) return types.emplace_back(SourceType{.bytes = parameter.size});
  const SourceType* element = parameter.size == sizeof(uint64_t) ? guessElement(plan, index, types) : nullptr;
  return element != nullptr ? pointerTo(*element, types) : types.emplace_back(numberLike(parameter.type));
}

const SourceType& guessTypeOfVariable(const KernelPlan& plan, uint32_t variable, std::deque<SourceType>& types) {
  const Variable& declared = plan.program->variables[variable];
  const SourceType* type = guessElement(plan, variable, types);
  if (type == nullptr) type = &types.emplace_back(numberLike(declared.type));
  std::vector<uint32_t> extents = declared.extents;
  if (extents.empty() && declared.size != type->bytes)
    extents.push_back(declared.size / std::max<uint64_t>(type->bytes, 1));
  for (const uint32_t extent : std::views::reverse(extents))
    type = &types.emplace_back(SourceType{.kind = TypeKind::Array, .bytes = type->bytes * extent, .element = type});
  return *type;
}

}  // namespace warpscope::ptx
