// An asynchronous copy is done at once, which is one of the orders that the card may choose.

#include <fmt/core.h>

#include "sim/ptx/composites/composites.hpp"

namespace warpscope::ptx {
namespace {

/// The operation and the type of an instruction that reduces, as in "add.noftz.f16".
std::string_view reductionOf(const Composite& c) {
  const std::string_view spelling = c.instruction.spelling;
  for (const std::string_view operation : {".and.", ".or.", ".xor.", ".add.", ".inc.", ".dec.", ".min.", ".max."}) {
    if (const size_t at = spelling.find(operation); at != std::string_view::npos) return spelling.substr(at + 1);
  }
  return {};
}

/// Moves the bytes at %d1 to %d0, and tells how many those are.
std::pair<std::string, unsigned> stepOfBulkCopy(const Composite& c, std::string_view destination) {
  if (c.instruction.opcode == Opcode::BulkReduction) {
    const unsigned bytes = c.instruction.type().bytes();
    return {fmt::format("ld.shared.b{0} {1}, [%d1]; red.{2}.{3} [%d0], {1};", 8 * bytes,
                        bytes == 2   ? "%h0"
                        : bytes == 4 ? "%r0"
                                     : "%d2",
                        destination, reductionOf(c)),
            bytes};
  }
  const std::string load = fmt::format("ld{}.v2.b64 {{%d2, %d3}}, [%d1];", c.space());
  if (!c.has("multicast::cluster")) return {load + fmt::format("st.{}.v2.b64 [%d0], {{%d2, %d3}};", destination), 16};
  return {load + forEachTarget("$4", "mapa.u64 %d4, %d0, %r7; st.shared::cluster.v2.b64 [%d4], {%d2, %d3};"), 16};
}

}  // namespace

std::string forEachTarget(std::string_view mask, std::string_view body) {
  return fmt::format(R"({{
      cvt.u32.u16 %r6, {};
    target:
      setp.eq.u32 %p7, %r6, 0; @%p7 bra reached;
      bfind.u32 %r7, %r6; {}
      bfi.b32 %r6, 0, %r6, %r7, 1; bra target;
    reached: }})",
                     mask, body);
}

// A fourth operand says how many bytes to read, or as a predicate, to read none. Zeros fill the rest.
std::string defineAsyncCopy(const Composite& c) {
  const int64_t bytes = c.operand(2).is(Operand::Integer) ? c.operand(2).value : 0;
  if (bytes != 4 && bytes != 8 && bytes != 16) return {};
  const std::string_view type = bytes == 4 ? "b32" : bytes == 8 ? "v2.b32" : "v4.b32";
  const std::string_view data = bytes == 4 ? "%r0" : bytes == 8 ? "{%r0, %r1}" : "{%r0, %r1, %r2, %r3}";
  const std::string load = fmt::format("ld.global.{} {}, $1;", type, data);
  const std::string store = fmt::format("st.shared.{} $0, {};", type, data);
  if (c.operandCount() == (c.has("L2::cache_hint") ? 4 : 3)) return load + store;

  const std::string zero = "mov.v4.b32 {%r0, %r1, %r2, %r3}, {0, 0, 0, 0};";
  const Operand& limit = c.operand(3);
  if (limit.is(Operand::Register) && c.function.registers[limit.index] == kPred) return zero + "@!$3 " + load + store;
  return fmt::format(R"(
      {} setp.ge.u32 %p0, $3, {}; @%p0 {} {}
      setp.eq.or.u32 %p0, $3, 0, %p0; @%p0 bra done;
      {} {} mov.u32 %r4, $3;
    next:
      ld.global.b8 %h0, [%d1]; st.shared.b8 [%d0], %h0;
      add.u64 %d0, %d0, 1; add.u64 %d1, %d1, 1; sub.u32 %r4, %r4, 1;
      setp.ne.u32 %p0, %r4, 0; @%p0 bra next;)",
                     zero, bytes, load, store, c.takeAddress("%d0", 0), c.takeAddress("%d1", 1));
}

// The name gives the destination's space and then the source's. A size or an address that is no multiple of 16 is a
// fault.
std::string defineBulkCopy(const Composite& c) {
  const bool signals = c.has("mbarrier::complete_tx::bytes"), multicasts = c.has("multicast::cluster");
  if (signals == c.has("bulk_group") || c.operandCount() < (multicasts ? 5 : signals ? 4 : 3)) return {};
  const auto [step, bytes] = stepOfBulkCopy(c, signals ? "shared::cluster" : "global");
  const std::string signal =
      multicasts ? c.takeAddress("%d5", 3) +
                       forEachTarget("$4", "mapa.u64 %d4, %d5, %r7;" + completeTransaction("[%d4]", "$2"))
      : signals ? completeTransaction("$3", "$2")
                : "";
  return fmt::format(R"(
      {0} {1} mov.u32 %r4, $2;
      or.b64 %d2, %d0, %d1; cvt.u32.u64 %r5, %d2; or.b32 %r5, %r5, %r4;
      and.b32 %r5, %r5, 15; setp.ne.u32 %p0, %r5, 0; @%p0 trap;
    next:
      setp.eq.u32 %p0, %r4, 0; @%p0 bra copied;
      {2} add.u64 %d0, %d0, {3}; add.u64 %d1, %d1, {3}; sub.u32 %r4, %r4, {3};
      bra next;
    copied: {4})",
                     c.takeAddress("%d0", 0), c.takeAddress("%d1", 1), step, bytes, signal);
}

std::string defineAsyncStore(const Composite& c) {
  const unsigned count = c.instruction.vectorSize(), bytes = c.instruction.type().bytes();
  const std::string access =
      c.instruction.opcode == Opcode::AsyncRed
          ? fmt::format("red.cluster.shared::cluster.{}", reductionOf(c))
          : fmt::format("st.shared::cluster{}.b{}", count == 1 ? "" : fmt::format(".v{}", count), 8 * bytes);
  return access + " $0, $1;" + completeTransaction("$2", std::to_string(count * bytes));
}

}  // namespace warpscope::ptx
