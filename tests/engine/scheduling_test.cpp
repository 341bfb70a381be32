#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>

#include "tests/engine/ptx_bench.hpp"

namespace warpscope::test {
namespace {

const std::string kPrologue = R"(
  .reg .b32 id, a, b, t; .reg .b64 p, q; .reg .f32 f; .reg .pred c;
  ld.param.u64 p, [out]; mov.u32 a, %ctaid.x; mov.u32 b, %ntid.x; mov.u32 t, %tid.x; mad.lo.u32 id, a, b, t;
)";

/// Every third thread appends its number to a list, and adds it to a float.
const std::string kCompaction = kPrologue + R"(
  rem.u32 t, id, 3; setp.ne.u32 c, t, 0; @c ret;
  atom.global.add.u32 t, [p], 1; mul.wide.u32 q, t, 4; add.u64 q, p, q; st.global.u32 [q+8], id;
  cvt.rn.f32.u32 f, id; sqrt.rn.f32 f, f; red.global.add.f32 [p+4], f;
)";

TEST_CASE("results and counters that depend on the order of atomics are the same for any number of jobs") {
  PtxBench serial({.jobs = 1});
  const std::vector<uint32_t> expected = serial.run(kCompaction, {300}, {96}, 9602);
  REQUIRE(expected.at(0) == 9600);
  for (const unsigned jobs : {2, 7}) {
    PtxBench parallel({.jobs = jobs});
    CHECK(parallel.run(kCompaction, {300}, {96}, 9602) == expected);
    CHECK(parallel.report().launches == serial.report().launches);
  }
}

TEST_CASE("a seed reorders threads reproducibly") {
  const auto orderWith = [](uint64_t seed, unsigned jobs) {
    std::vector<uint32_t> list = PtxBench({.jobs = jobs, .seed = seed}).run(kCompaction, {50}, {96}, 1602);
    list.erase(list.begin(), list.begin() + 2);
    return list;
  };
  std::vector<uint32_t> order = orderWith(1, 1);
  CHECK(order == orderWith(1, 3));
  CHECK(order != orderWith(2, 1));
  std::ranges::sort(order);
  CHECK(std::ranges::adjacent_find(order, [](uint32_t a, uint32_t b) { return b != a + 3; }) == order.end());
}

TEST_CASE("integer atomics from parallel blocks lose nothing") {
  const std::string body =
      kPrologue + "and.b32 t, id, 3; mul.wide.u32 q, t, 4; add.u64 q, p, q; red.global.add.u32 [q], 1;";
  CHECK(PtxBench({.jobs = 4}).run(body, {400}, {128}, 4) == std::vector<uint32_t>(4, 12800));
}

TEST_CASE("atomics of different kinds on one word give the same result for any number of jobs") {
  for (const std::string other :
       {"red.global.xor.b32 [p], id;", "red.global.max.u32 [p], id;", "red.global.inc.u32 [p], 1000;",
        "cvt.u64.u32 q, id; shl.b64 q, q, 20; red.global.add.u64 [p], q;"}) {
    const std::string body = kPrologue + "red.global.add.u32 [p], 0x1234567;" += other;
    const std::vector<uint32_t> expected = PtxBench({.jobs = 1}).run(body, {3000}, {64}, 2);
    CHECK(PtxBench({.jobs = 5}).run(body, {3000}, {64}, 2) == expected);
  }
}

/// Every block waits until all have arrived.
const std::string kRendezvous = kPrologue + R"(
  setp.ne.u32 c, t, 0; @c ret;
  red.global.add.u32 [p], 1; mov.u32 b, %nctaid.x;
  WAIT: ld.volatile.global.u32 t, [p]; setp.lt.u32 c, t, b; @c bra WAIT;
  red.global.add.u32 [p+4], 1;
)";

TEST_CASE("blocks may wait for one another if the card holds them all, and not otherwise") {
  constexpr uint32_t kResident = 132 * 32;
  PtxBench fits({.jobs = 3});
  CHECK(fits.run(kRendezvous, {kResident}, {1}, 2) == std::vector<uint32_t>{kResident, kResident});
  CHECK(fits.report().findings.empty());

  PtxBench tooMany({.jobs = 3});
  tooMany.run(kRendezvous, {kResident + 1}, {1}, 2);
  const Report report = tooMany.report();
  REQUIRE(report.findings.size() == 1);
  CHECK(report.findings[0].kind == FindingKind::Deadlock);
  CHECK(report.findings[0].fix.find("4,224") != std::string::npos);
}

TEST_CASE("a long but bounded wait is no deadlock") {
  const std::string body = kPrologue + R"(
    mov.u32 a, 0;
    WAIT: ld.volatile.global.u32 t, [p]; add.u32 a, a, 1; setp.eq.u32 c, t, 0; setp.lt.and.u32 c, a, 300000, c; @c bra WAIT;
    st.global.u32 [p+4], a;
  )";
  PtxBench bench;
  CHECK(bench.run(body, {1}, {1}, 2).at(1) == 300000);
  CHECK(bench.report().findings.empty());
}

TEST_CASE("a loop in which nothing changes is a deadlock") {
  for (const AnalysisLevel level : {AnalysisLevel::Off, AnalysisLevel::All}) {
    for (const std::string loop : {"SPIN: @c bra SPIN;", "@!c ret; SPIN: bra SPIN;"}) {
      PtxBench bench({.analysis = level});
      bench.run(kPrologue + "setp.eq.u32 c, t, 3;" += loop, {1}, {32}, 1);
      CHECK(bench.report().findings.at(0).kind == FindingKind::Deadlock);
    }
  }
}

TEST_CASE("a producer and a consumer meet at numbered barriers") {
  const std::string body = kPrologue + R"(
    .shared .u32 box[32]; mov.u32 a, box; and.b32 b, t, 31; mad.lo.u32 a, b, 4, a;
    setp.lt.u32 c, t, 32; @c bra CONSUME;
    st.shared.u32 [a], t; bar.arrive 1, 64; ret;
    CONSUME: bar.sync 1, 64; ld.shared.u32 b, [a]; mul.wide.u32 q, t, 4; add.u64 q, p, q; st.global.u32 [q], b;
  )";
  std::vector<uint32_t> expected(32);
  std::iota(expected.begin(), expected.end(), 32);
  PtxBench bench;
  CHECK(bench.run(body, {1}, {64}, 32) == expected);
  CHECK(bench.report().findings.empty());
}

}  // namespace
}  // namespace warpscope::test
