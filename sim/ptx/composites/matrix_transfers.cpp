// Moves between memory and the fragments of sim/ptx/matrix_layout.hpp. Each lane moves its own elements.

#include <fmt/core.h>

#include <algorithm>

#include "sim/ptx/composites/composites.hpp"
#include "sim/ptx/matrix_layout.hpp"

namespace warpscope::ptx {
namespace {

/// A lane's number in %r0, its group of four in %r1, and its place within the group in %r2.
constexpr std::string_view kFindLane = "mov.u32 %r0, %laneid; shr.u32 %r1, %r0, 2; and.b32 %r2, %r0, 3;";

/// Moves the register `name` from or to the address in %d1.
std::string transfer(bool loads, std::string_view space, unsigned bits, std::string_view name) {
  return loads ? fmt::format("ld{}.b{} {}, [%d1];", space, bits, name)
               : fmt::format("st{}.b{} [%d1], {};", space, bits, name);
}

/// A fragment in memory, as lines that lie `stride` elements apart.
class WmmaTransfer {
 public:
  WmmaTransfer(const Composite& c, const Fragment& fragment)
      : c_(c), fragment_(fragment), linesAreOuter_(c.has("row") != (fragment.matrix == Fragment::B)) {}

  std::string define() const {
    const size_t data = loads_ ? 0 : 1, count = c_.operand(data).parts.size();
    if (count < fragment_.registers()) return {};
    // The rows of shared memory that `wmma` reads were written by other lanes, and those that it writes are read so.
    std::string text = "bar.warp.sync -1;" + findStart() + checkLines();
    const bool inPairs = fragment_.matrix == Fragment::Sum && fragment_.type.bits() == 32 && inOneLine(0, 2);
    for (unsigned i = 0; i < fragment_.registers(); i += inPairs ? 2 : 1) {
      text += inPairs ? locate(i) + transfer(loads_, fmt::format("{}.v2", c_.space()), 32,
                                             fmt::format("{{${0}_{1}, ${0}_{2}}}", data, i, i + 1))
                      : moveRegister(fmt::format("${}_{}", data, i), i);
    }
    for (size_t i = fragment_.registers(); loads_ && i < count; ++i) {
      text += fmt::format("mov.b32 $0_{}, $0_{};", i, i % fragment_.registers());
    }
    return text + "bar.warp.sync -1;";
  }

 private:
  struct Position {
    unsigned line, element;
  };

  Position positionOf(unsigned lane, unsigned element) const {
    const Fragment::Place place = fragment_.placeOf(lane, element);
    return linesAreOuter_ ? Position{place.outer, place.inner} : Position{place.inner, place.outer};
  }

  /// Puts the stride in %r3, the matrix's address in %d2, and that of the lane's first element in %d0.
  std::string findStart() const {
    const unsigned dense = linesAreOuter_ ? fragment_.extent().inner : fragment_.extent().outer;
    const Position group = positionOf(4, 0), member = positionOf(1, 0);
    return fmt::format(R"({} {} mov.u32 %r3, {}; mov.u64 %d2, %d0;
        mad.lo.u32 %r4, %r3, {}, {}; mad.lo.u32 %r5, %r3, {}, {}; mul.lo.u32 %r4, %r4, %r1; mad.lo.u32 %r4, %r5, %r2, %r4;
        mad.wide.u32 %d0, %r4, {}, %d0;)",
                       kFindLane, c_.takeAddress("%d0", loads_ ? 1 : 0),
                       c_.operandCount() == 3 ? "$2" : std::to_string(dense), group.line, group.element, member.line,
                       member.element, fragment_.type.bytes());
  }

  /// The bytes that the start of each line must be a multiple of, as measured on an H100. The manual asks for more.
  unsigned lineAlignment(bool inShared) const {
    const bool isSum = fragment_.matrix == Fragment::Sum;
    const unsigned bits = fragment_.type.bits();
    // The card loads these with `ldmatrix`. nvcc gives a bfloat16's address as a generic one, which rules that out.
    const bool isByTiles =
        fragment_.type == kF16 || (bits == 16 && !c_.space().empty()) || (bits == 8 && linesAreOuter_);
    if (inShared && !isSum && isByTiles) return 16;
    if (bits == 16) return 4;
    return isSum && inOneLine(0, 2) ? 2 * fragment_.type.bytes() : 1;
  }

  std::string checkLines() const {
    const unsigned inShared = lineAlignment(c_.space() != ".global"),
                   elsewhere = lineAlignment(c_.space() == ".shared");
    if (inShared == 1) return {};
    const std::string mask = inShared == elsewhere ? fmt::format("mov.u32 %r5, {};", inShared - 1)
                                                   : fmt::format("isspacep.shared %p1, %d2; selp.u32 %r5, {}, {}, %p1;",
                                                                 inShared - 1, elsewhere - 1);
    return fmt::format(R"(
        cvt.u32.u64 %r4, %d2; mul.lo.u32 %r5, %r3, {}; or.b32 %r4, %r4, %r5; {}
        and.b32 %r4, %r4, %r5; setp.ne.u32 %p0, %r4, 0; @%p0 trap;)",
                       fragment_.type.bytes(), mask);
  }

  bool inOneLine(unsigned first, unsigned count) const {
    return positionOf(0, first).line == positionOf(0, first + count - 1).line;
  }

  /// Puts the address of one of the lane's elements in %d1.
  std::string locate(unsigned element) const {
    const Position at = positionOf(0, element);
    const unsigned bytes = fragment_.type.bytes();
    return fmt::format("mad.wide.u32 %d1, %r3, {}, %d0; add.u64 %d1, %d1, {};", at.line * bytes, at.element * bytes);
  }

  /// Elements that share a register but not a line are moved one by one.
  std::string moveRegister(const std::string& name, unsigned index) const {
    const unsigned count = fragment_.elementsPerRegister(), first = index * count;
    if (inOneLine(first, count)) return locate(first) + transfer(loads_, c_.space(), fragment_.registerBits(), name);
    const std::string_view parts = count == 2 ? "{%h0, %h1}" : "{%h0, %h1, %h2, %h3}";
    std::string text;
    for (unsigned i = 0; i < count; ++i) {
      text += locate(first + i) + transfer(loads_, c_.space(), fragment_.type.bits(), fmt::format("%h{}", i));
    }
    return loads_ ? fmt::format("{} mov.b32 {}, {};", text, name, parts)
                  : fmt::format("mov.b32 {}, {}; {}", parts, name, text);
  }

  const Composite& c_;
  const Fragment& fragment_;
  bool linesAreOuter_;
  bool loads_ = c_.instruction.opcode == Opcode::WmmaLoad;
};

}  // namespace

std::string defineWmmaTransfer(const Composite& c) {
  const std::optional<MatrixShape> shape = shapeOf(c.instruction);
  if (!shape) return {};
  const Fragment fragment{c.has("a")   ? Fragment::A
                          : c.has("b") ? Fragment::B
                                       : Fragment::Sum,
                          *shape, c.instruction.type()};
  return fragment.isValid() ? WmmaTransfer(c, fragment).define() : "";
}

// `ldmatrix` and `stmatrix`: lanes 8i to 8i + 7 each move one row of tile i, and the warp exchanges the elements.
std::string defineTileTransfer(const Composite& c) {
  const bool loads = c.instruction.opcode == Opcode::Ldmatrix;
  const unsigned tiles = c.has("x4") ? 4 : c.has("x2") ? 2 : 1, data = loads ? 0 : 1;
  if (std::max<size_t>(1, c.operand(data).parts.size()) != tiles) return {};
  std::string text = "bar.warp.sync -1; mov.u32 %r0, %laneid;" + c.takeAddress("%d1", 1 - data);
  if (c.space().empty()) text += "cvta.to.shared.u64 %d1, %d1;";
  // One misaligned row ends the whole warp, so that no lane goes on with the rows of those that have ended.
  text += fmt::format(R"(
      setp.lt.u32 %p2, %r0, {}; cvt.u32.u64 %r3, %d1; and.b32 %r3, %r3, 15; setp.ne.and.u32 %p0, %r3, 0, %p2;
      vote.sync.any.pred %p1, %p0, -1; @%p1 trap;)",
                      8 * tiles);
  constexpr std::string_view kRow = "{%r4, %r5, %r6, %r7}";
  const std::string access = (tiles == 4 ? "" : "@%p2 ") + transfer(loads, ".shared.v4", 32, kRow);
  const std::string exchange = c.has("trans") ? "warpscope.rows.trans" : "warpscope.rows";
  text += loads ? fmt::format("{} {} $0, {};", access, exchange, kRow)
                : fmt::format("{} {}, $1; {}", exchange, kRow, access);
  return text + "bar.warp.sync -1;";
}

// Transposes an 8 by 8 tile of 16-bit elements, of which each lane holds two neighbours in a row.
std::string defineMovmatrix(const Composite& /*c*/) {
  return std::string(kFindLane) + R"(
      shr.u32 %r5, %r1, 1; mad.lo.u32 %r5, %r2, 8, %r5; shfl.sync.idx.b32 %r6, $1, %r5, 31, -1;
      add.u32 %r5, %r5, 4; shfl.sync.idx.b32 %r7, $1, %r5, 31, -1;
      and.b32 %r5, %r1, 1; mad.lo.u32 %r5, %r5, 0x2222, 0x5410; prmt.b32 $0, %r6, %r7, %r5;)";
}

}  // namespace warpscope::ptx
