// The executor for warps against the one for threads, which is the reference.

#include <doctest/doctest.h>

#include <algorithm>

#include "tests/engine/ptx_bench.hpp"
#include "tests/engine/random_kernel.hpp"
#include "tests/support/same_runs.hpp"

namespace warpscope::test {
namespace {

struct Outcomes {
  std::vector<uint32_t> words;
  Report report;
};

Outcomes runRandom(const RandomKernel& kernel, Dim3 grid, Dim3 block, const GpuOptions& options) {
  std::vector<uint32_t> words(RandomKernel::kInputWords + RandomKernel::kOwnWords * grid.count() * block.count());
  std::generate_n(words.begin(), RandomKernel::kInputWords, std::mt19937(1));
  PtxBench bench(options);
  words = bench.runOn(words, RandomKernel::kFunctions, kernel.body, grid, block);
  CHECK(bench.report().launches.at(0).executor == options.executor);
  return {words, bench.report()};
}

void checkRandomKernels(unsigned firstSeed, unsigned count, bool overruns) {
  constexpr Dim3 kBlocks[] = {{64}, {16, 6}, {20, 5}, {8, 8}, {33}, {7}};
  for (unsigned seed = firstSeed; seed < firstSeed + count; ++seed) {
    const Dim3 block = kBlocks[seed % std::size(kBlocks)];
    const RandomKernel kernel(seed, block.count(), overruns);
    INFO("seed ", seed, "\n", kernel.body);
    const Outcomes threads = runRandom(kernel, {40}, block, {.executor = Executor::Threads, .jobs = 1});
    const Outcomes warps = runRandom(kernel, {40}, block, {.executor = Executor::Warps, .jobs = 1 + seed % 3});
    CHECK(warps.words == threads.words);
    CHECK(firstDifference(findingsAndCostsOf(warps.report), findingsAndCostsOf(threads.report)) == "");
    CHECK((overruns || warps.report.count(Severity::Error) == 0));
  }
}

TEST_CASE("both executors give the same results, counters and times for random kernels") {
  checkRandomKernels(0, 40, false);
}

TEST_CASE("both executors report the same overruns and faults") { checkRandomKernels(1000, 20, true); }

TEST_CASE("a kernel that the warp executor cannot take runs on threads, and its report says why") {
  PtxBench bench;
  bench.run(".reg .b64 p; alloca.u64 p, 16, 16; st.local.u32 [p], 1;", {1}, {32}, 1);
  const KernelReport kernel = parseReport(toJson(bench.report()), "report").kernels.at(0);
  CHECK(kernel.executor == Executor::Threads);
  CHECK(kernel.executorReason.starts_with("the warp executor cannot take this kernel: "));
}

TEST_CASE("lanes in lockstep lose the updates of a racy increment") {
  PtxBench bench({.jobs = 1});
  const std::string body =
      ".reg .b32 n; .reg .b64 p; ld.param.u64 p, [out]; ld.global.u32 n, [p]; add.u32 n, n, 1; st.global.u32 [p], n;";
  CHECK(bench.run(body, {1}, {32}, 1).at(0) == 1);
  CHECK(bench.report().findings.at(0).kind == FindingKind::DataRace);
}

TEST_CASE("a whole warp calls a function that takes the address of its parameter") {
  const std::string functions = R"(
    .func (.param .b32 result) pick(.param .align 4 .b8 pair[8], .param .b32 which) {
      .reg .b32 i, first, picked; .reg .b64 p;
      ld.param.u32 i, [which]; ld.param.u32 first, [pair]; mov.b64 p, pair; mad.wide.u32 p, i, 4, p;
      ld.local.u32 picked, [p]; mad.lo.u32 picked, picked, 1000, first; st.param.b32 [result], picked; ret;
    })";
  const std::string body = R"(
    .reg .b32 t, odd, v; .reg .b64 p; ld.param.u64 p, [out]; mov.u32 t, %tid.x; and.b32 odd, t, 1; add.u32 v, t, 100;
    { .param .align 4 .b8 a[8]; .param .b32 b; .param .b32 r;
      st.param.b32 [a], t; st.param.b32 [a+4], v; st.param.b32 [b], odd; call (r), pick, (a, b); ld.param.b32 v, [r]; }
    mad.wide.u32 p, t, 4, p; st.global.u32 [p], v;
  )";
  PtxBench bench;
  const std::vector<uint32_t> words = bench.runOn(std::vector<uint32_t>(32), functions, body, {1}, {32});
  for (uint32_t t = 0; t < 32; ++t) CHECK(words.at(t) == (t + t % 2 * 100) * 1000 + t);
  CHECK(bench.report().launches.at(0).executor == Executor::Warps);
}

TEST_CASE("a shuffle's predicate is right after a branch") {
  const std::string body = R"(
    .reg .b32 t, v; .reg .b64 p; .reg .pred late, inside; ld.param.u64 p, [out]; mov.u32 t, %tid.x;
    setp.gt.u32 late, t, 31; @late bra done;
    shfl.sync.up.b32 v|inside, t, 1, 0, -1; @inside add.u32 v, v, 100;
    mad.wide.u32 p, t, 4, p; st.global.u32 [p], v;
    done:
  )";
  for (const Executor executor : {Executor::Warps, Executor::Threads}) {
    const std::vector<uint32_t> words = PtxBench({.executor = executor}).run(body, {1}, {64}, 32);
    for (uint32_t t = 0; t < 32; ++t) CHECK(words.at(t) == (t == 0 ? 0 : t + 99));
  }
}

TEST_CASE("an index that wraps around in a shared address reaches its element") {
  const std::string body = R"(
    .reg .b32 t, v; .reg .b64 p, s, q; .shared .u32 row[32]; ld.param.u64 p, [out]; mov.u32 t, %tid.x; mov.u64 s, row;
    mad.wide.u32 q, t, 4, s; st.shared.u32 [q], t; bar.sync 0;
    not.b32 v, t; mad.wide.u32 q, v, 4, s; ld.shared.u32 v, [q+128]; atom.shared.add.u32 v, [q+128], v;
    mad.wide.u32 p, t, 4, p; st.global.u32 [p], v;
  )";
  for (const Executor executor : {Executor::Warps, Executor::Threads}) {
    PtxBench bench({.executor = executor});
    const std::vector<uint32_t> words = bench.run(body, {1}, {32}, 32);
    for (uint32_t thread = 0; thread < 32; ++thread) CHECK(words.at(thread) == 31 - thread);
    CHECK(bench.report().findings.empty());
  }
}

TEST_CASE(
    "an index of 32 bits that overflows in some lanes is out of bounds, though its neighbours' pattern is known") {
  // The last round of the loop has lanes on both sides of 2^31, whose low bits still look like a run.
  const std::string body = R"(
    .reg .b32 t, i, round; .reg .b64 p, q; .reg .pred c; ld.param.u64 p, [out]; mov.u32 t, %tid.x;
    sub.u64 p, p, 0x1FFFFFE00; add.u32 i, t, 0x7FFFFF80; mov.u32 round, 0;
    AGAIN: mul.wide.s32 q, i, 4; add.u64 q, q, p; st.global.u32 [q], t;
    add.u32 i, i, 40; add.u32 round, round, 1; setp.lt.u32 c, round, 4; @c bra AGAIN;
  )";
  PtxBench bench;
  const std::vector<uint32_t> words = bench.run(body, {1}, {32}, 256);
  CHECK(words.at(127) == 7);
  CHECK(words.at(129) == 0);
  CHECK(bench.report().count(Severity::Error) > 0);
}

}  // namespace
}  // namespace warpscope::test
