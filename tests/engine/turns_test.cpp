// Kernels whose blocks take turns, against what running those blocks one after another gives.

#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "tests/engine/ptx_bench.hpp"
#include "tests/support/same_runs.hpp"

namespace warpscope::test {
namespace {

const std::string kNumbering = R"(
  .reg .b32 id, block, t, n, v; .reg .b64 p, q; .reg .f32 f; .reg .pred c; .shared .u32 ticket;
  ld.param.u64 p, [out]; mov.u32 block, %ctaid.x; mov.u32 n, %ntid.x; mov.u32 t, %tid.x; mad.lo.u32 id, block, n, t;
)";

/// The results, which must be the same with either executor and any number of host threads, as must the report.
std::vector<uint32_t> runEveryWay(const std::string& body, Dim3 grid, Dim3 block, size_t words,
                                  const std::string& functions = "") {
  const std::vector<uint32_t> zeros(words);
  PtxBench serial({.executor = Executor::Threads, .jobs = 1});
  std::vector<uint32_t> expected = serial.runOn(zeros, functions, kNumbering + body, grid, block);
  CHECK(serial.report().findings.empty());
  for (const unsigned jobs : {1, 2, 5}) {
    PtxBench bench({.jobs = jobs});
    CHECK(bench.runOn(zeros, functions, kNumbering + body, grid, block) == expected);
    CHECK(firstDifference(findingsAndCostsOf(bench.report()), findingsAndCostsOf(serial.report())) == "");
  }
  return expected;
}

std::string addRoots(unsigned rounds) {
  return "mov.u32 n, 0; cvt.rn.f32.u32 f, id; sqrt.rn.f32 f, f;"
         "AGAIN: red.global.add.f32 [p], f; add.u32 n, n, 1; setp.lt.u32 c, n, " +
         std::to_string(rounds) + "; @c bra AGAIN;";
}

uint32_t sumOfRoots(unsigned threads, unsigned rounds) {
  float sum = 0;
  for (unsigned warp = 0; warp < threads; warp += kWarpSize) {
    for (unsigned step = 0; step < rounds * kWarpSize; ++step)
      sum += std::sqrt(static_cast<float>(warp + step % kWarpSize));
  }
  return std::bit_cast<uint32_t>(sum);
}

TEST_CASE("a float sum is made in the order of the blocks, though they do not wait for their turn") {
  CHECK(runEveryWay(addRoots(3), {700}, {64}, 1).at(0) == sumOfRoots(700 * 64, 3));
}

TEST_CASE("a block with more atomics than its log holds waits for its turn") {
  CHECK(PtxBench({.analysis = AnalysisLevel::Off, .jobs = 3}).run(kNumbering + addRoots(9000), {3}, {64}, 1).at(0) ==
        sumOfRoots(3 * 64, 9000));
}

TEST_CASE("a block sees its own atomics after a barrier") {
  const std::string body = R"(
    mul.wide.u32 q, block, 8; add.u64 q, p, q; red.global.add.f32 [q], 1.0; bar.sync 0;
    setp.ne.u32 c, t, 0; @c ret; ld.global.f32 f, [q]; cvt.rni.u32.f32 v, f; st.global.u32 [q+4], v;
  )";
  const std::vector<uint32_t> words = runEveryWay(body, {500}, {64}, 1000);
  for (size_t block = 0; block < 500; ++block) REQUIRE(words.at(2 * block + 1) == 64);
}

TEST_CASE("an atomic whose result is used sees the logged atomics of all earlier blocks, and of its own") {
  const std::string body = R"(
    red.global.add.u32 [p], 1; bar.sync 0; rem.u32 v, block, 7; or.b32 v, v, t; setp.ne.u32 c, v, 0; @c ret;
    atom.global.or.b32 v, [p], 0; mul.wide.u32 q, block, 4; add.u64 q, p, q; red.global.add.u32 [q+4], v;
  )";
  const std::vector<uint32_t> words = runEveryWay(body, {500}, {64}, 501);
  for (uint32_t block = 0; block < 500; ++block) REQUIRE(words.at(block + 1) == (block % 7 == 0 ? 64 * block + 64 : 0));
}

TEST_CASE("blocks draw their tickets in order, and go on after they have passed the turn") {
  const std::string body = R"(
    setp.ne.u32 c, t, 0; @c bra DRAWN; atom.global.add.u32 v, [p], 1; st.shared.u32 [ticket], v;
    DRAWN: bar.sync 0; ld.shared.u32 v, [ticket]; mad.lo.u32 v, v, n, t;
    mul.wide.u32 q, v, 4; add.u64 q, p, q; st.global.u32 [q+4], id;
  )";
  std::vector<uint32_t> expected(1 + 400 * 96, 400);
  std::iota(expected.begin() + 1, expected.end(), 0);
  CHECK(runEveryWay(body, {400}, {96}, expected.size()) == expected);
}

TEST_CASE("a block keeps the turn while a caller, or the other side of a branch, may still need it") {
  const std::string draw = R"(
    .func (.reg .b32 drawn) draw(.reg .b64 counter) { atom.global.add.u32 drawn, [counter], 1; ret; }
  )";
  const std::string body = R"(
    and.b32 v, t, 1; setp.eq.u32 c, v, 0; @c bra EVEN;
    call (v), draw, (p); call (v), draw, (p); bra KEEP;
    EVEN: atom.global.add.u32 v, [p], 2;
    KEEP: mul.wide.u32 q, id, 4; add.u64 q, p, q; st.global.u32 [q+4], v;
  )";
  const std::vector<uint32_t> words = runEveryWay(body, {300}, {64}, 1 + 300 * 64, draw);
  for (uint32_t thread = 0; thread < 300 * 64; ++thread) REQUIRE(words.at(thread + 1) / 128 == thread / 64);
}

}  // namespace
}  // namespace warpscope::test
