// Index arithmetic that the warp executor does once for a warp, and loads that it makes in place.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <numeric>
#include <random>

#include "tests/engine/ptx_bench.hpp"
#include "tests/support/same_runs.hpp"

namespace warpscope::test {
namespace {

/// Makes a kernel that computes small indices from its thread's position, in branches and loops, and reads through
/// them. Each thread stores a digest of all that it has computed and read.
class IndexingKernel {
 public:
  static constexpr unsigned kWordsPerThread = 2;

  explicit IndexingKernel(unsigned seed) : random_(seed) {
    body = R"(.reg .b32 i<40>, sum, v<4>, round<3>, own; .reg .b64 p<40>, q, place; .reg .pred c;
      .shared .align 16 .u32 tile[2048];
      mov.u32 i0, %tid.x; mov.u32 i1, %tid.y; mov.u32 i2, %laneid; mov.u32 i3, %ctaid.x; mov.u32 i4, %ntid.y;
      mov.u32 v0, %ntid.x; mad.lo.u32 v1, i1, v0, i0; mul.lo.u32 v0, v0, i4; mad.lo.u32 own, i3, v0, v1;
      ld.param.u64 place, [out]; mad.wide.u32 place, own, 8, place; mov.u32 sum, 0;
      FILL: mad.lo.u32 v2, v1, 77, i3; mov.u64 q, tile; mad.wide.u32 q, v1, 4, q; st.shared.u32 [q], v2;
      add.u32 v1, v1, v0; setp.lt.u32 c, v1, 2048; @c bra FILL; bar.sync 0;
    )";
    bounds_ = {64, 8, 32, 4, 8};
    for (unsigned step = 0; step < 24; ++step) addStatement(0);
    for (size_t index = 0; index < bounds_.size(); ++index) digest(fmt::format("i{}", index));
    body += "st.global.u32 [place], sum;";
  }

  std::string body;

 private:
  static constexpr unsigned kLargestIndex = 200;

  unsigned below(size_t end) { return random_() % end; }
  void digest(const std::string& value) { body += fmt::format("mad.lo.u32 sum, sum, 31, {};\n", value); }

  void addStatement(unsigned depth) {
    const unsigned kind = below(depth < 2 ? 10 : 8);
    kind < 4 ? addIndex(depth) : kind < 7 ? addLoad() : kind == 7 ? addOverwrite() : addBlock(depth, kind == 9);
  }

  /// Outside branches it makes a new register. Within them it changes one, a little.
  void addIndex(unsigned depth) {
    const unsigned a = below(bounds_.size()), b = below(bounds_.size()), number = 1 + below(4);
    const unsigned x = bounds_[a], y = bounds_[b];
    if (depth > 0) {
      if (a < 5 || x + 12 > kLargestIndex) return;
      body += fmt::format("add.s32 i{0}, i{0}, {1};\n", a, below(2) == 0 ? "1" : "-1");
      bounds_[a] += 12;
      return;
    }
    const std::pair<std::string_view, unsigned> forms[] = {{"add.s32 i{0}, i{1}, i{2}", x + y},
                                                           {"sub.s32 i{0}, i{1}, i{2}", x + y},
                                                           {"add.s32 i{0}, i{1}, -{3}", x + number},
                                                           {"mad.lo.s32 i{0}, i{1}, {3}, i{2}", x * number + y},
                                                           {"mul.lo.s32 i{0}, i{1}, i{2}", x * y},
                                                           {"shl.b32 i{0}, i{1}, 1", 2 * x},
                                                           {"not.b32 i{0}, i{1}", x + 1},
                                                           {"and.b32 i{0}, i{1}, 15", 16},
                                                           {"shr.s32 i{0}, i{1}, {3}", x},
                                                           {"mov.u32 i{0}, %tid.x", 64},
                                                           {"rem.s32 i{0}, i{1}, i4", x},
                                                           {"div.s32 i{0}, i{1}, i3", x},
                                                           {"mov.u32 i{0}, i{1}", x}};
    const auto& [form, bound] = forms[below(std::size(forms))];
    if (bound > kLargestIndex) return;
    body += fmt::format(fmt::runtime(form), bounds_.size(), a, b, number) + ";\n";
    bounds_.push_back(bound);
  }

  void addLoad() {
    if (pointers_ == 40) return;
    const bool inShared = below(3) == 0;
    const std::string space = inShared ? "shared" : "global", pointer = fmt::format("p{}", pointers_++);
    const unsigned bytes = 1U << below(5), scale = bytes * (bytes == 16 ? 1 : 1 + below(16 / bytes > 4 ? 4 : 2));
    body += fmt::format("mov.u64 {0}, {1}; add.u64 {0}, {0}, 4096; mad.wide.s32 {0}, i{2}, {3}, {0};\n", pointer,
                        inShared ? "tile" : "table", below(bounds_.size()), scale);
    // The address has to last beyond a segment's end.
    if (below(2) == 0)
      body += fmt::format("setp.eq.u32 c, i3, 99; @c bra ON{0}; add.u32 sum, sum, 1; ON{0}:\n", labels_++);
    for (unsigned count = 1 + below(3); count > 0; --count) {
      const std::string address = fmt::format("[{}+{}]", pointer, (static_cast<int>(below(7)) - 3) * int(bytes));
      if (bytes <= 4) body += fmt::format("ld.{}.u{} v0, {};", space, 8 * bytes, address);
      if (bytes == 8) body += fmt::format("ld.{}.v2.u32 {{v0, v1}}, {}; xor.b32 v0, v0, v1;", space, address);
      if (bytes == 16)
        body += fmt::format("ld.{}.v4.u32 {{v0, v1, v2, v3}}, {}; mad.lo.u32 v0, v1, v2, v0; sub.u32 v0, v0, v3;",
                            space, address);
      digest("v0");
    }
  }

  /// What a load gave must outlast a store to the same place.
  void addOverwrite() {
    body +=
        "ld.global.u32 v0, [place+4]; st.global.u32 [place+4], own; ld.global.u32 v1, [place+4];\n"
        "add.u32 v1, v1, sum; st.global.u32 [place+4], v1; ld.global.u32 v2, [place+4]; xor.b32 v0, v0, v2;\n";
    digest("v0");
  }

  void addBlock(unsigned depth, bool loops) {
    const unsigned label = labels_++, index = below(bounds_.size());
    if (loops) {
      body += fmt::format("and.b32 round{0}, i{1}, 2; AGAIN{2}:\n", depth, index, label);
    } else {
      body += fmt::format("and.b32 v0, i{}, {}; setp.eq.u32 c, v0, 0; @c bra END{};\n", index, 1 + below(24), label);
    }
    for (unsigned count = 1 + below(4); count > 0; --count) addStatement(depth + 1);
    body += loops ? fmt::format("sub.s32 round{0}, round{0}, 1; setp.ge.s32 c, round{0}, 0; @c bra AGAIN{1};\n", depth,
                                label)
                  : fmt::format("END{}:\n", label);
  }

  std::mt19937 random_;
  std::vector<unsigned> bounds_;  ///< Of each index's magnitude.
  unsigned pointers_ = 0, labels_ = 0;
};

void checkIndexingKernel(unsigned seed, unsigned tableWords) {
  constexpr Dim3 kBlocks[] = {{64}, {16, 6}, {20, 5}, {8, 8}, {37}};
  const Dim3 grid{4}, block = kBlocks[seed % std::size(kBlocks)];
  std::vector<uint32_t> entries(tableWords);
  std::ranges::generate(entries, std::mt19937(seed));
  const std::string table =
      fmt::format(".global .align 16 .u32 table[{}] = {{{}}};", tableWords, fmt::join(entries, ","));
  const IndexingKernel kernel(seed);
  INFO("seed ", seed, "\n", kernel.body);

  const std::vector<uint32_t> zeros(IndexingKernel::kWordsPerThread * grid.count() * block.count());
  PtxBench threads({.executor = Executor::Threads}), warps({.executor = Executor::Warps});
  CHECK(warps.runOn(zeros, table, kernel.body, grid, block) == threads.runOn(zeros, table, kernel.body, grid, block));
  CHECK(firstDifference(findingsAndCostsOf(warps.report()), findingsAndCostsOf(threads.report())) == "");
  CHECK(warps.report().launches.at(0).executor == Executor::Warps);
}

TEST_CASE("both executors agree on indices that follow from a thread's position") {
  for (unsigned seed = 0; seed < 30; ++seed) checkIndexingKernel(seed, 2048);
}

TEST_CASE("both executors agree where such indices run over the end of an array") {
  for (unsigned seed = 100; seed < 115; ++seed) checkIndexingKernel(seed, 1024 + seed % 16 * 3);
}

TEST_CASE("lanes that share a divisor get the quotients and remainders of single threads") {
  std::vector<uint32_t> numbers{0, 1, 2, 3, 7, 1000, 65536, 0x7FFFFFFF, 0x80000000, 0x80000001, 0xFFFFFFFE, 0xFFFFFFFF};
  std::generate_n(std::back_inserter(numbers), 32 - numbers.size(), [random = std::mt19937(1)]() mutable {
    const uint32_t shift = random() % 32;
    return random() >> shift;
  });
  // The divisor comes from the block's number by way of selections, since anything loaded may differ between lanes.
  std::string body =
      R"(.reg .b32 t, b, a, d, r<4>; .reg .b64 p, q; .reg .pred c; mov.u32 t, %tid.x; mov.u32 b, %ctaid.x;
    ld.param.u64 p, [out]; mad.wide.u32 q, t, 4, p; ld.global.u32 a, [q]; mov.u32 d, 0;)";
  for (size_t i = 0; i < numbers.size(); ++i)
    body += fmt::format("setp.eq.u32 c, b, {}; selp.b32 d, {}, d, c;", i, numbers[i]);
  body += R"(div.u32 r0, a, d; rem.u32 r1, a, d; div.s32 r2, a, d; rem.s32 r3, a, d;
    mad.lo.u32 t, b, 32, t; mad.wide.u32 q, t, 16, p; st.global.v4.u32 [q+128], {r0, r1, r2, r3};)";
  numbers.resize(32 + 32 * 32 * 4);
  const std::vector<uint32_t> words = PtxBench().runOn(numbers, "", body, {32}, {32});
  CHECK(words == PtxBench({.executor = Executor::Threads}).runOn(numbers, "", body, {32}, {32}));
  CHECK(words.at(32 + (4 * 32 + 5) * 4) == 1000 / 7);
}

TEST_CASE("a gather finds the lane that is out of bounds, long after its patterns have stopped coming again") {
  // Each thread reads the table at 200 scattered places. One of them, in the last round, is just past its end.
  const std::string body = R"(.reg .b32 t, i, v, x, sum, round; .reg .b64 p, q; .reg .pred c, last;
    mov.u32 t, %tid.x; add.u32 x, t, 1; mov.u32 sum, 0; mov.u32 round, 0;
    AGAIN: mad.lo.u32 x, x, 1664525, 1013904223; shr.u32 i, x, 22;
    setp.eq.u32 last, round, 199; setp.eq.and.u32 last, t, 21, last; selp.u32 i, 1024, i, last;
    mov.u64 q, table; mad.wide.u32 q, i, 4, q; ld.global.u32 v, [q]; mad.lo.u32 sum, sum, 3, v;
    add.u32 round, round, 1; setp.lt.u32 c, round, 200; @c bra AGAIN;
    ld.param.u64 p, [out]; mad.wide.u32 p, t, 4, p; st.global.u32 [p], sum;)";
  std::vector<uint32_t> entries(1024);
  std::iota(entries.begin(), entries.end(), 1);
  const std::string table = fmt::format(".global .u32 table[1024] = {{{}}};", fmt::join(entries, ","));
  PtxBench threads({.executor = Executor::Threads}), warps;
  const std::vector<uint32_t> zeros(64);
  CHECK(warps.runOn(zeros, table, body, {1}, {64}) == threads.runOn(zeros, table, body, {1}, {64}));
  CHECK(firstDifference(findingsAndCostsOf(warps.report()), findingsAndCostsOf(threads.report())) == "");
  REQUIRE(warps.report().findings.size() == 1);
  CHECK(warps.report().findings[0].thread == Dim3{21, 0, 0});
}

}  // namespace
}  // namespace warpscope::test
