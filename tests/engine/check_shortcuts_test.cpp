// The shortcuts of the race and initialisation checks against their plain rules. The executor for threads knows no
// patterns, so with it the checks take neither the journal nor the clean sequences.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <map>
#include <random>

#include "tests/engine/ptx_bench.hpp"
#include "tests/support/same_runs.hpp"

namespace warpscope::test {
namespace {

constexpr std::string_view kStart = R"(
  .reg .b32 t, b, i, v, sum; .reg .b64 p, s, q, w; .reg .pred c; .shared .align 8 .b8 tile[4096];
  ld.param.u64 p, [out]; mov.u64 s, tile; mov.u32 b, %ctaid.x; mov.u32 sum, 0;
  mov.u32 t, %tid.y; mov.u32 i, %ntid.x; mov.u32 v, %tid.x; mad.lo.u32 t, t, i, v;
)";

Report reportOf(const std::string& body, Dim3 grid, Dim3 block, size_t words, const GpuOptions& options) {
  PtxBench bench(options);
  bench.run(std::string(kStart) + body, grid, block, words);
  return bench.report();
}

/// A kernel whose threads keep to their own elements, but for a few accesses that stray in one block.
class StrayingKernel {
 public:
  static constexpr unsigned kBlocks = 12, kArrayBytes = 32768, kArrays = 3, kWords = (kArrays + 1) * kArrayBytes / 4;

  StrayingKernel(unsigned seed, unsigned threads)
      : random_(seed), threads_(threads), bytes_(1U << below(4)), step_(1 + below(2)) {
    if (below(4) != 0) addAccess(true, true);
    for (unsigned count = 3 + below(6); count > 0; --count) {
      const unsigned choice = below(10);
      if (choice == 0) body += "bar.sync 0;\n";
      if (choice == 1) body += "bar.warp.sync -1;\n";
      addAccess(below(2) == 0, below(2) == 0);
    }
    body += fmt::format("mad.lo.u32 i, b, {}, t; mad.wide.u32 q, i, 4, p; st.global.u32 [q+{}], sum;", threads,
                        kArrays * kArrayBytes);
  }

  std::string body;

 private:
  unsigned below(unsigned count) { return random_() % count; }

  void addAccess(bool isShared, bool stores) {
    body += fmt::format("mad.lo.u32 i, b, {}, t; mul.lo.u32 i, i, {};", isShared ? 0 : threads_, step_);
    if (below(5) == 0) {
      const unsigned block = below(kBlocks);
      body += fmt::format("setp.eq.u32 c, b, {}; @c add.u32 i, i, {};", block, 1 + below(2 * threads_));
    }
    const unsigned bytes = below(8) == 0 ? std::max(bytes_ / 2, 1U) : bytes_;
    const std::string_view space = isShared ? "shared" : "global";
    body += fmt::format("mad.wide.u32 q, i, {}, {};", bytes_, isShared ? "s" : "p");
    body += fmt::format("setp.lt.u32 c, t, {};", below(6) == 0 ? 1 + below(threads_) : threads_);
    const unsigned offset = isShared ? 0 : below(kArrays) * kArrayBytes;
    if (stores) {
      body += fmt::format("mov.u32 v, {}; cvt.u64.u32 w, v; @c st.{}.u{} [q+{}], w;\n",
                          below(3) == 0 ? "t" : "%nctaid.x", space, 8 * bytes, offset);
    } else {
      body += fmt::format("mov.u64 w, 0; @c ld.{}.u{} w, [q+{}]; cvt.u32.u64 v, w; add.u32 sum, sum, v;\n", space,
                          8 * bytes, offset);
    }
  }

  std::mt19937 random_;
  unsigned threads_, bytes_, step_;
};

TEST_CASE("the checks' shortcuts find what their plain rules find") {
  constexpr Dim3 kShapes[] = {{64}, {16, 6}, {8, 8}, {32}};
  constexpr unsigned kKernels = 48;
  unsigned clean = 0;
  std::map<FindingKind, unsigned> found;
  for (unsigned seed = 0; seed < kKernels; ++seed) {
    const Dim3 block = kShapes[seed % std::size(kShapes)];
    const StrayingKernel kernel(seed, block.count());
    INFO("seed ", seed, "\n", kernel.body);
    const auto reportWith = [&](Executor executor) {
      return reportOf(kernel.body, {StrayingKernel::kBlocks}, block, StrayingKernel::kWords,
                      {.executor = executor, .jobs = 1});
    };
    const Report plain = reportWith(Executor::Threads);
    CHECK(firstDifference(findingsAndCostsOf(reportWith(Executor::Warps)), findingsAndCostsOf(plain)) == "");
    clean += plain.findings.empty();
    for (const Finding& finding : plain.findings) ++found[finding.kind];
  }
  CHECK(clean > 4);
  for (const FindingKind kind : {FindingKind::DataRace, FindingKind::SameValueRace, FindingKind::UninitializedRead}) {
    CAPTURE(kind);
    CHECK(found[kind] > 1);
  }
}

TEST_CASE("two blocks that share one word race, whichever host threads run them") {
  // The first entry leaves the journal long after it was made, and there are too many for one chunk.
  const std::string body = R"(
    mad.lo.u32 i, b, 32, t; setp.eq.u32 c, i, 255999; @c mov.u32 i, 5; mad.wide.u32 q, i, 4, p; st.global.u32 [q], t;
  )";
  for (const unsigned jobs : {1, 2, 4}) {
    const Report report = reportOf(body, {8000}, {32}, 256000, {.jobs = jobs});
    REQUIRE(report.findings.size() == 1);
    CHECK(report.findings[0].kind == FindingKind::DataRace);
    CHECK(report.findings[0].count == 1);
    CHECK(report.findings[0].message.find("thread 5 of block 0 ") != std::string::npos);
  }
}

TEST_CASE("a thread that updates its own word more often than a journal can hold has no race, but its neighbour has") {
  const std::string body = R"(
    mad.wide.u32 q, t, 4, p;
    AGAIN: st.global.u32 [q], sum; add.u32 sum, sum, 1; setp.lt.u32 c, sum, 120000; @c bra AGAIN;
    setp.eq.u32 c, t, 40; @c st.global.u32 [p], t;
  )";
  const Report report = reportOf(body, {1}, {64}, 64, {});
  REQUIRE(report.findings.size() == 1);
  CHECK(report.findings[0].kind == FindingKind::DataRace);
  CHECK(report.findings[0].count == 1);
}

TEST_CASE("each part of a word that a run of threads stored keeps its own thread and value") {
  for (const unsigned bytes : {1, 2}) {
    for (const std::string_view space : {"global", "shared"}) {
      for (const unsigned part : {4, 5, 7}) {
        CAPTURE(bytes);
        CAPTURE(space);
        CAPTURE(part);
        // Each thread stores its number and 256, and then one stores to an element again.
        const auto findingsOf = [&](unsigned thread, unsigned value) {
          const std::string body = fmt::format(
              "mad.wide.u32 q, t, {0}, {1}; add.u32 v, t, 256; st.{2}.u{3} [q], v;"
              "setp.eq.u32 c, t, {4}; mov.u32 v, {5}; @c st.{2}.u{3} [{1}+{6}], v;",
              bytes, space == "shared" ? "s" : "p", space, 8 * bytes, thread, value, part * bytes);
          return reportOf(body, {1}, {64}, 64, {}).findings;
        };
        CHECK(findingsOf(part, 99).empty());
        for (const unsigned value : {256 + part, 99U}) {
          const std::vector<Finding> findings = findingsOf(40, value);
          REQUIRE(findings.size() == 1);
          CHECK(findings[0].kind == (value == 99 ? FindingKind::DataRace : FindingKind::SameValueRace));
          CHECK(findings[0].message.find(fmt::format("thread {} ", part)) != std::string::npos);
          CHECK(findings[0].message.find("thread 40 ") != std::string::npos);
        }
      }
    }
  }
}

}  // namespace
}  // namespace warpscope::test
