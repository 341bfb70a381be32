// An asynchronous copy is done at once, which is one of the orders that the card may choose.

#include <fmt/core.h>

#include "sim/ptx/composites/composites.hpp"

namespace warpscope::ptx {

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

// The name gives the destination's space and then the source's. A size that is no multiple of 16 is a fault.
std::string defineBulkCopy(const Composite& c) {
  const bool signals = c.has("mbarrier::complete_tx::bytes");
  if (signals == c.has("bulk_group") || (signals && c.operandCount() < 4)) return {};
  return fmt::format(R"(
      {} {} mov.u32 %r4, $2;
      and.b32 %r5, %r4, 15; setp.ne.u32 %p0, %r5, 0; @%p0 trap;
    next:
      setp.lt.u32 %p0, %r4, 16; @%p0 bra copied;
      ld{}.v2.b64 {{%d2, %d3}}, [%d1]; st.{}.v2.b64 [%d0], {{%d2, %d3}};
      add.u64 %d0, %d0, 16; add.u64 %d1, %d1, 16; sub.u32 %r4, %r4, 16;
      bra next;
    copied: {})",
                     c.takeAddress("%d0", 0), c.takeAddress("%d1", 1), c.space(), signals ? "shared" : "global",
                     signals ? completeTransaction("$3", "$2") : "");
}

}  // namespace warpscope::ptx
