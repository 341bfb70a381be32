#include "sim/analysis/objects/formula.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "sim/base/text.hpp"

namespace warpscope {
namespace {

using FormulaOp = Formula::Operation;

constexpr std::pair<std::string_view, FormulaOp> kFormulaWords[] = {
    {"tid", FormulaOp::Tid},       {"ntid", FormulaOp::Ntid},        {"ctaid", FormulaOp::Ctaid},
    {"nctaid", FormulaOp::Nctaid}, {"laneid", FormulaOp::Laneid},    {"upto", FormulaOp::Upto},
    {"each", FormulaOp::Each},     {"add", FormulaOp::Add},          {"mul", FormulaOp::Mul},
    {"div", FormulaOp::Div},       {"udiv", FormulaOp::Udiv},        {"rem", FormulaOp::Rem},
    {"min", FormulaOp::Min},       {"max", FormulaOp::Max},          {"umin", FormulaOp::Umin},
    {"umax", FormulaOp::Umax},     {"and", FormulaOp::And},          {"or", FormulaOp::Or},
    {"xor", FormulaOp::Xor},       {"shl", FormulaOp::Shl},          {"shr", FormulaOp::Shr},
    {"any", FormulaOp::Any},       {"argument", FormulaOp::Argument}};

std::optional<int64_t> numberIn(std::string_view word) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc() && end == word.data() + word.size() ? std::optional(number) : std::nullopt;
}

std::optional<Formula::Term> termIn(std::string_view word) {
  if (const auto number = numberIn(word)) return Formula::Term{FormulaOp::Number, *number};
  if (const int64_t bits = numberIn(word.substr(1)).value_or(0); bits > 0 && bits < 64)
    return Formula::Term{word[0] == 's' ? FormulaOp::Signed : FormulaOp::Unsigned, bits};
  const size_t dot = word.find('.');
  for (const auto& [name, operation] : kFormulaWords) {
    if (name == word.substr(0, dot)) return Formula::Term{operation, word.back() - 'x'};
  }
  return std::nullopt;
}

size_t operandsOf(FormulaOp operation) {
  return operation >= FormulaOp::Add ? 2 : operation >= FormulaOp::Signed ? 1 : 0;
}

int64_t along(Dim3 position, int64_t axis) { return axis == 0 ? position.x : axis == 1 ? position.y : position.z; }

int64_t lowBitsOf(int64_t value, int64_t bits, bool isSigned) {
  const uint64_t top = static_cast<uint64_t>(value) << (64 - bits);
  return isSigned ? static_cast<int64_t>(top) >> (64 - bits) : static_cast<int64_t>(top >> (64 - bits));
}

int64_t argumentOf(const Launch& launch, const Formula::Term& term) {
  const std::vector<ptx::Operand>& parameters = launch.plan.functions.front().source->parameters;
  if (static_cast<size_t>(term.number) >= parameters.size()) return 0;
  const size_t offset = size_t{launch.plan.parameterOffsets.at(parameters[term.number].index)} + term.offset;
  int64_t value = 0;
  if (offset + term.bytes <= launch.parameters.size()) std::memcpy(&value, &launch.parameters[offset], term.bytes);
  return lowBitsOf(value, int64_t{8} * term.bytes, true);
}

/// Of a term that is the same for all threads of a launch.
int64_t constantOf(const Launch& launch, const Formula::Term& term) {
  switch (term.operation) {
    case FormulaOp::Ntid: return along(launch.block, term.number);
    case FormulaOp::Nctaid: return along(launch.grid, term.number);
    case FormulaOp::Argument: return argumentOf(launch, term);
    default: return term.number;
  }
}

/// Idle lanes may hold anything, so no operation may trap.
int64_t combine(FormulaOp operation, int64_t a, int64_t b) {
  const auto left = static_cast<uint64_t>(a), right = static_cast<uint64_t>(b);
  switch (operation) {
    case FormulaOp::Add: return static_cast<int64_t>(left + right);
    case FormulaOp::Mul: return static_cast<int64_t>(left * right);
    case FormulaOp::Div: return b == 0 ? 0 : b == -1 ? static_cast<int64_t>(-left) : a / b;
    case FormulaOp::Udiv: return b == 0 ? 0 : static_cast<int64_t>(left / right);
    case FormulaOp::Rem: return b == 0 || b == -1 ? 0 : a % b;
    case FormulaOp::Min: return std::min(a, b);
    case FormulaOp::Max: return std::max(a, b);
    case FormulaOp::Umin: return left < right ? a : b;
    case FormulaOp::Umax: return left < right ? b : a;
    case FormulaOp::And: return a & b;
    case FormulaOp::Or: return a | b;
    case FormulaOp::Xor: return a ^ b;
    case FormulaOp::Shl: return static_cast<int64_t>(left << right % 64);
    case FormulaOp::Shr: return a >> right % 64;
    default: return a;
  }
}

/// For an operation whose extremes lie at the ends of its operands' ranges.
template <typename Operate>
Interval atCorners(Interval a, Interval b, Operate operate) {
  const auto [low, high] =
      std::minmax({operate(a.low, b.low), operate(a.low, b.high), operate(a.high, b.low), operate(a.high, b.high)});
  if (low < INT64_MIN || high > INT64_MAX) return {};
  return {static_cast<int64_t>(low), static_cast<int64_t>(high)};
}

Interval combine(FormulaOp operation, Interval a, Interval b) {
  if (operation == FormulaOp::Any) return {a.low, b.high};
  if (a.low == a.high && b.low == b.high) return {combine(operation, a.low, b.low), combine(operation, a.low, b.low)};
  const bool areNatural = a.low >= 0 && b.low >= 0, shiftsLittle = b.low >= 0 && b.high < 63;
  const auto plainly = [&] { return atCorners(a, b, [&](int64_t x, int64_t y) { return combine(operation, x, y); }); };
  switch (operation) {
    case FormulaOp::Add: return atCorners(a, b, [](__int128_t x, __int128_t y) { return x + y; });
    case FormulaOp::Mul: return atCorners(a, b, [](__int128_t x, __int128_t y) { return x * y; });
    case FormulaOp::Shl:
      return shiftsLittle ? atCorners(a, b, [](__int128_t x, int64_t y) { return x * (int64_t{1} << y); }) : Interval{};
    case FormulaOp::Shr: return shiftsLittle ? plainly() : Interval{};
    case FormulaOp::Min:
    case FormulaOp::Max: return plainly();
    case FormulaOp::Umin:
    case FormulaOp::Umax: return areNatural ? plainly() : Interval{};
    case FormulaOp::Div:
    case FormulaOp::Udiv: return areNatural && b.low > 0 ? plainly() : Interval{};
    case FormulaOp::Rem: return areNatural && b.low > 0 ? Interval{0, std::min(a.high, b.high - 1)} : Interval{};
    case FormulaOp::And:
      return a.low < 0 && b.low < 0 ? Interval{}
                                    : Interval{0, std::min(a.low < 0 ? b.high : a.high, b.low < 0 ? a.high : b.high)};
    default:
      if (!areNatural) return {};
      return {0, static_cast<int64_t>((uint64_t{1} << std::bit_width(static_cast<uint64_t>(a.high | b.high))) - 1)};
  }
}

}  // namespace

std::optional<Formula> Formula::parse(std::string_view text) {
  Formula formula;
  while (!text.empty()) {
    const std::string_view word = takeWord(text, ' ');
    if (word.empty() || !formula.append(word)) return std::nullopt;
  }
  return formula.depth_ == 1 ? std::optional(std::move(formula)) : std::nullopt;
}

bool Formula::append(std::string_view word) {
  std::optional<Term> term = termIn(word);
  if (!term) return false;
  if (term->operation == Operation::Argument) {
    const auto isCount = [](const Term& part) { return part.operation == Operation::Number && part.number >= 0; };
    if (terms_.size() < 3 || !std::ranges::all_of(std::span(terms_).last(3), isCount)) return false;
    const std::span<const Term> parts = std::span(terms_).last(3);
    if (parts[2].number == 0 || parts[2].number > int64_t{sizeof(int64_t)}) return false;
    term = {Operation::Argument, parts[0].number, static_cast<uint32_t>(parts[1].number),
            static_cast<uint32_t>(parts[2].number)};
    terms_.resize(terms_.size() - 3);
    depth_ -= 3;
  }
  const size_t operands = operandsOf(term->operation);
  if (depth_ < operands || depth_ == kDeepest) return false;
  depth_ = depth_ - operands + 1;
  hasUnknowns_ |= term->operation == Operation::Any || term->operation == Operation::Upto;
  hasRounds_ |= term->operation == Operation::Each;
  dependsOnBlock_ |= term->operation == Operation::Ctaid;
  terms_.push_back(*term);
  return true;
}

Formula::Range Formula::rangeIn(const Launch& launch) const {
  std::array<Interval, kDeepest> stack;
  bool mayWrap = false;
  for (size_t depth = 0; const Term& term : terms_) {
    depth -= operandsOf(term.operation);
    Interval& top = stack[depth++];
    if (term.operation >= Operation::Add) {
      top = combine(term.operation, top, stack[depth]);
    } else if (term.operation >= Operation::Upto) {
      top = {0, top.low < 0 ? INT64_MAX : top.high};
    } else if (term.operation >= Operation::Signed) {
      const int64_t largest = INT64_MAX >> (63 - term.number);
      const Interval whole =
          term.operation == Operation::Signed ? Interval{~(largest / 2), largest / 2} : Interval{0, largest};
      if (top.low >= whole.low && top.high <= whole.high) continue;
      top = whole;
      mayWrap = true;
    } else if (term.operation == Operation::Tid || term.operation == Operation::Ctaid) {
      top = {0, along(term.operation == Operation::Tid ? launch.block : launch.grid, term.number) - 1};
    } else if (term.operation == Operation::Laneid) {
      top = {0, kWarpSize - 1};
    } else {
      top.low = top.high = constantOf(launch, term);
    }
  }
  return {stack.front(), mayWrap};
}

jit::Row<int64_t> Formula::valuesIn(const Launch& launch, uint64_t block, uint32_t warp, Reading reading) const {
  std::array<jit::Row<int64_t>, kDeepest> stack;
  for (size_t depth = 0; const Term& term : terms_) {
    depth -= operandsOf(term.operation);
    jit::Row<int64_t>& top = stack[depth++];
    const auto setEach = [&](auto valueOf) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) top[lane] = valueOf(lane);
    };
    if (term.operation == Operation::Add) {
      setEach([&](unsigned lane) { return combine(Operation::Add, top[lane], stack[depth][lane]); });
    } else if (term.operation > Operation::Add) {
      setEach([&](unsigned lane) { return combine(term.operation, top[lane], stack[depth][lane]); });
    } else if (term.operation >= Operation::Upto) {
      if (reading != Reading::LastRound) top.fill(0);
    } else if (term.operation >= Operation::Signed) {
      if (reading == Reading::WithoutWrapping) continue;
      setEach([&](unsigned lane) { return lowBitsOf(top[lane], term.number, term.operation == Operation::Signed); });
    } else if (term.operation == Operation::Tid) {
      const Dim3 shape = launch.block;
      Dim3 at = shape.positionOf(uint64_t{warp} * kWarpSize);
      setEach([&](unsigned /*lane*/) {
        const int64_t value = along(at, term.number);
        if (++at.x == shape.x) at = at.y + 1 < shape.y ? Dim3{0, at.y + 1, at.z} : Dim3{0, 0, at.z + 1};
        return value;
      });
    } else if (term.operation == Operation::Laneid) {
      setEach([](unsigned lane) { return lane; });
    } else {
      top.fill(term.operation == Operation::Ctaid ? along(launch.grid.positionOf(block), term.number)
                                                  : constantOf(launch, term));
    }
  }
  return stack.front();
}

}  // namespace warpscope
