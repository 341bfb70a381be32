#include "report/advice.hpp"

#include <numeric>

#include "sim/base/text.hpp"
#include "sim/timing/model.hpp"
#include "tests/views/samples.hpp"
#include "viz/text.hpp"

using namespace warpscope;
using namespace samples;

namespace {

constexpr auto kGlobal = AccessSample::Space::Global;

std::vector<Advice> adviceFor(const LaunchReport& launch) { return adviseOn(reportOf(launch)); }

Advice onlyAdviceFor(const LaunchReport& launch) {
  const std::vector<Advice> advice = adviceFor(launch);
  REQUIRE(advice.size() == 1);
  return advice[0];
}

/// A branch that diverges `divergent` times in 64, and idles a third of the kernel's lanes.
LineReport branching(LaneMask taken, uint64_t divergent, bool leavesLoop = false) {
  return {.counters = {.warpInstructions = 3000,
                       .threadInstructions = 64000,
                       .branches = 64,
                       .divergentBranches = divergent},
          .branch = BranchSample{1, kAllLanes, taken, leavesLoop, 32000}};
}

}  // namespace

TEST_CASE("a column of a tile is cured by one element of padding") {
  LineReport line = stridedShared(32);
  line.accesses[0].extents = {32, 32};
  const Advice advice = onlyAdviceFor(launchOf(line));
  CHECK(advice.message == "32-way bank conflict on `a`");
  CHECK(has(advice.cause, "128 bytes"));
  CHECK(has(advice.fix, "`a[32][33]`"));
  CHECK(has(advice.fix, "takes 1 wavefront"));
  CHECK(adviseOn(reportOf(launchOf(line), "v = a[i]; // warpscope: ignore bank-conflict")).empty());
}

TEST_CASE("a stride conflicts in gcd(stride, 32) ways, and an odd one gets no advice") {
  for (int stride = 1; stride <= 66; ++stride) {
    CAPTURE(stride);
    const LaunchReport launch = launchOf(stridedShared(stride));
    if (stride % 2 == 1) {
      CHECK(adviceFor(launch).empty());
    } else {
      CHECK(onlyAdviceFor(launch).message.starts_with(std::to_string(std::gcd(stride, 32)) + "-way"));
    }
  }
}

TEST_CASE("padding is costed by the card's rule for wide loads, and keeps the array's alignment") {
  // Pairs of lanes read one float4, so 16 lanes are served together, and not 8.
  LineReport wide = stridedShared(32);
  AccessSample& sample = wide.accesses[0];
  sample.bytes = sample.elementBytes = 16;
  sample.extents = {16, 8};
  for (int lane = 0; lane < 32; ++lane) sample.offsets[lane] = lane / 2 * 128;
  sample.cost = 16;
  sample.ideal = 4;
  const Advice advice = onlyAdviceFor(launchOf(wide));
  CHECK(has(advice.cause, "lanes 0, 2, 4, ... 14 queue for bank 0"));
  CHECK(has(advice.fix, "`a[16][9]` in place of `[16][8]`; that takes 2 wavefronts"));

  LineReport column = stridedShared(32);
  column.accesses[0].extents = {32, 32};
  column.accesses[0].alignment = 16;
  CHECK(has(onlyAdviceFor(launchOf(column)).fix, "`a[32][36]`"));
}

TEST_CASE("padding a narrow tile says what it does to the rows") {
  LineReport line = loads(AccessSample::Space::Shared, [](int lane) { return lane % 16 * 16 + lane / 16; }, {16, 16});
  line.accesses[0].extents = {16, 16};
  CHECK(has(onlyAdviceFor(launchOf(line)).fix, "along the rows then takes 2"));
}

TEST_CASE("a local array is named from the source") {
  LaunchReport launch = launchOf({.counters = {.warpInstructions = 100, .localRequests = 50}});
  launch.lines[0].line = 3;
  CHECK(adviseOn(reportOf(launch, "float w[9];\n__shared__ int s[9];\nout[i] = s[k] + w[k];")).at(0).array == "w");
}

TEST_CASE("atomics that the compiler combines are not said to queue lane by lane") {
  LaunchReport launch = launchOf({.counters = {.atomicRequests = 64, .atomics = 2048, .atomicConflicts = 1984}});
  launch.time.emplace().l2Bytes = 64 * 32;
  CHECK(has(onlyAdviceFor(launch).cause, "The compiler combines"));
}

TEST_CASE("each way to miss coalescing gets its own fix") {
  const auto fixFor = [](const std::function<int(int)>& indexOf, Dim3 block = {256}) {
    return onlyAdviceFor(launchOf(loads(kGlobal, indexOf, block), {8}, block)).fix;
  };
  CHECK(has(fixFor([](int lane) { return lane * 512; }, {32, 8}), "swap the roles"));
  CHECK(has(fixFor([](int lane) { return lane * 4; }), "neighbouring elements"));
  CHECK(has(fixFor([](int lane) { return lane + 1; }), "multiple of 8 elements"));
  CHECK(has(fixFor([](int lane) { return lane / 4 * 64 + lane % 4; }, {4, 8}), "blockDim.x 32"));
  CHECK(has(fixFor([](int lane) { return lane / 16 * 33 + lane % 16; }, {16, 16}), "160 bytes"));
  CHECK(has(fixFor([](int lane) { return lane * lane * 37 % 1009; }), "sort or group"));

  LineReport structs = loads(kGlobal, [](int lane) { return lane * 5; });
  structs.accesses[0].elementBytes = 20;
  CHECK(has(onlyAdviceFor(launchOf(structs)).fix, "struct of arrays"));
}

TEST_CASE("a stencil's neighbours, and waste that is a speck of the whole, get no advice") {
  LineReport stencil = loads(kGlobal, [](int lane) { return lane + 1; });
  stencil.accesses[0].requests *= 3;
  CHECK(adviceFor(launchOf(stencil)).empty());
  LineReport speck = stridedShared(2);
  speck.counters.warpInstructions *= 100;
  CHECK(adviceFor(launchOf(speck)).empty());
}

TEST_CASE("lanes that a branch switched off are no misalignment, and a dense gather is no stride") {
  LineReport gaps = loads(kGlobal, [](int lane) { return lane + 1; });
  gaps.accesses[0].lanes = 0x5A6C'9358;
  gaps.accesses[0].ideal = 2;
  gaps.accesses[0].totalIdeal /= 2;
  CHECK(adviceFor(launchOf(gaps)).empty());

  LineReport gather = loads(kGlobal, [](int lane) { return 2 * lane + 2; });
  CHECK(has(onlyAdviceFor(launchOf(gather)).fix, "If each 2 elements are the fields of one item"));
  gather.accesses[0].totalCost = gather.accesses[0].totalCost * 7 / 10;
  CHECK(adviceFor(launchOf(gather)).empty());
}

TEST_CASE("a list of lanes has an ellipsis only if it follows a pattern") {
  CHECK(laneList(0x5555'5555) == "lanes 0, 2, 4, ... 30");
  CHECK(laneList(0x6666'6666) == "lanes 1-2, 5-6, 9-10, ... 29-30");
  CHECK(laneList(0xC101'0101) == "lanes 0, 8, 16 and 3 more");
}

TEST_CASE("guards and leaders are not divergence worth telling of") {
  CHECK(adviceFor(launchOf(branching(firstLanes(9), 1))).empty());
  CHECK(adviceFor(launchOf(branching(1, 64))).empty());
  CHECK(adviceFor(launchOf(branching(firstLanes(16), 8))).empty());
  CHECK(adviceFor(launchOf(branching(0x01010101, 64), {8}, {8, 8})).empty());
  CHECK(adviceFor(launchOf(branching(firstLanes(9), 8, true))).empty());

  CHECK(has(onlyAdviceFor(launchOf(branching(0x55555555, 64))).cause, "even and odd lanes"));
  CHECK(has(onlyAdviceFor(launchOf(branching(firstLanes(16), 64))).cause, "lanes 0-15"));
  CHECK(onlyAdviceFor(launchOf(branching(1, 60, true))).kind.name == "uneven-loop");
}

TEST_CASE("doubles get advice only where the user has not asked for them") {
  const auto fixFor = [](const std::string& above, const std::string& line) {
    LaunchReport launch = launchOf({.counters = {.threadInstructions = 100, .flops64 = 20, .doubleConversions = 20}});
    launch.lines[0].line = 2;
    const std::vector<Advice> advice = adviseOn(reportOf(launch, above + '\n' + line));
    return advice.empty() ? "" : advice[0].fix;
  };
  CHECK(fixFor("float v;", "v = v * 2. + 0x1E + 1.5f;  // not 0.25") == "write `2.f` for `2.`");
  CHECK(fixFor("#define DT 1e-3", "v += DT * u;") == "write `(float)DT` for `DT`");
  CHECK(has(fixFor("float v;", "v = pow(v, 2);"), "`powf`"));
  CHECK(has(fixFor("void k(double* sums, float* v, float u) {", "v[i] = 0.1 * u;"), "0.1f"));
  CHECK(fixFor("double first = f(a, b), sum = 0;", "sum += 0.1 * v;").empty());
  CHECK(fixFor("void k(const double* __restrict__ in) {", "v = 0.1 * in[i];").empty());
  CHECK(fixFor("float v;", "v = 0.1 * (double)v;").empty());
}

TEST_CASE("a grid that fits on the card is promised nothing from occupancy") {
  LaunchReport launch = launchOf({.counters = {.warpInstructions = 1000}}, {4}, {128});
  launch.occupancy = computeOccupancy(h100(), {128, 16, 98304}, 4);
  CHECK(adviceFor(launch).empty());
}

TEST_CASE("the bottleneck gets a line and a cure, and shared atomics a row of their own") {
  LaunchReport launch = launchOf({.counters = {.atomics = 9, .flops64 = 9, .globalAtomics = 4, .sharedAtomics = 5}});
  launch.time.emplace()[TimeLimit::Fp64] = 1e-3;
  const std::string text = renderText(reportOf(launch));
  for (const char* part : {"use floats", "k.cu:1", "global atomics", "4 operations", "shared atomics", "5 operations"})
    CHECK_MESSAGE(has(text, part), part);
}

TEST_CASE("copies are promised what pinning or batching them saves") {
  const auto adviceOn = [](uint64_t copies, uint64_t bytes, bool pinned) {
    Report report = reportOf(launchOf({}));
    report.kernels[0].estimatedSeconds = 1e-6;
    const double each = timing::copySeconds(CopyDirection::HostToDevice, bytes, pinned, h100());
    report.transfers.hostToDevice = {copies, copies * bytes, copies * each};
    return std::pair(adviseOn(report).at(0), copies * each);
  };
  const auto [large, pageable] = adviceOn(1, 1 << 24, false);
  const auto [none, pinned] = adviceOn(1, 1 << 24, true);
  CHECK(has(large.fix, "cudaMallocHost"));
  CHECK(1e6 * large.secondsSaved == doctest::Approx(1e6 * (pageable - pinned)));
  CHECK((none.secondsSaved == 0 && !has(none.fix, "pinned")));
  CHECK(has(adviceOn(1000, 4, false).first.fix, "one large copy"));
}

TEST_CASE("copies and kernels are ranked together, by the time that their fixes save") {
  const auto firstKind = [](double kernelOverCopy) {
    const double each = timing::copySeconds(CopyDirection::HostToDevice, 1 << 24, false, h100());
    Report report = reportOf(launchOf({.counters = {.warpInstructions = 1'000'000}}, {1}));
    report.kernels[0].estimatedSeconds = kernelOverCopy * each;
    report.kernels[0].time.emplace()[TimeLimit::Latency] = kernelOverCopy * each;
    report.transfers.hostToDevice = {1, 1 << 24, each};
    const std::vector<Advice> advice = adviseOn(report);
    REQUIRE(advice.size() == 2);
    CHECK(advice[0].secondsSaved > advice[1].secondsSaved);
    return std::string(advice[0].kind.name);
  };
  CHECK(firstKind(0.95) == "small-grid");
  CHECK(firstKind(0.1) != "small-grid");
}

TEST_CASE("advice on atomics and on the launch's shape") {
  const LineReport light{.counters = {.warpInstructions = 1000}}, heavy{.counters = {.warpInstructions = 1'000'000}};
  CHECK(adviceFor(launchOf(light, {1}, {1})).empty());
  CHECK(adviceFor(launchOf(light, {100}, {50})).empty());
  CHECK(onlyAdviceFor(launchOf(heavy, {1})).kind.name == "small-grid");
  CHECK(onlyAdviceFor(launchOf(light, {1000}, {1})).kind.name == "partial-warps");
  CHECK(has(onlyAdviceFor(launchOf(light, {100'000}, {32})).fix, "blocks of 64 threads"));

  LineReport atomics = light;
  atomics.counters.atomicRequests = 64;
  atomics.counters.atomics = 64 * 32;
  CHECK(adviceFor(launchOf(atomics)).empty());
  atomics.counters.atomicConflicts = 64 * 31;
  CHECK(onlyAdviceFor(launchOf(atomics)).kind.name == "atomic-contention");

  const auto fixIn = [&](AccessSample::Space space, uint64_t addresses) {
    atomics.accesses = {{.space = space, .operation = AccessSample::Operation::Atomic}};
    atomics.counters.atomicConflicts = 64 * (32 - addresses);
    return onlyAdviceFor(launchOf(atomics)).fix;
  };
  CHECK(has(fixIn(kGlobal, 1), "__shfl_down_sync"));
  CHECK(has(fixIn(kGlobal, 4), "a copy of the array in shared memory"));
  CHECK(has(fixIn(AccessSample::Space::Shared, 1), "within each warp"));
  CHECK(has(fixIn(AccessSample::Space::Shared, 4), "a few copies"));
}
