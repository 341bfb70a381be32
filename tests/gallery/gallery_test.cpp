#include <algorithm>
#include <filesystem>
#include <functional>
#include <set>

#include "report/advice.hpp"
#include "sim/base/text.hpp"
#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

namespace fs = std::filesystem;

using Cost = std::function<double(const KernelReport&)>;

Cost counter(uint64_t Counters::* member) {
  return [member](const KernelReport& kernel) { return kernel.counters.*member; };
}

const Cost kLoadSectors = counter(&Counters::globalLoadSectors), kStoreSectors = counter(&Counters::globalStoreSectors),
           kLoadRequests = counter(&Counters::globalLoadRequests), kInstructions = counter(&Counters::warpInstructions),
           kDivergence = counter(&Counters::divergentBranches), kConflicts = counter(&Counters::bankConflicts),
           kBarriers = counter(&Counters::barriers), kAtomics = counter(&Counters::atomics),
           kFlops = counter(&Counters::flops32);
const Cost kAtomicTime = [](const KernelReport& kernel) { return (*kernel.time)[TimeLimit::Atomics]; };
const Cost kWarpSlotsUnused = [](const KernelReport& kernel) { return 1 - kernel.occupancy.fraction(); };

/// The better form costs less than the worse by at least the factor.
struct Rung {
  std::string worse, better;
  Cost cost;
  double factor;
};

struct Program {
  std::string file;
  std::vector<Rung> rungs;
  std::map<std::string, std::string>
      adviceByKernel;  ///< A kind that must be among the kernel's, or "" for none at all.
};

const std::vector<Rung> kReductionRungs{{"sumInterleaved", "sumStrided", kDivergence, 5},
                                        {"sumStrided", "sumSequential", kConflicts, 100},
                                        {"sumSequential", "sumWhileLoading", kInstructions, 2}};

/// Those that come in both languages.
std::vector<Program> programsIn(const std::string& folder, const std::string& extension, const std::string& shared) {
  return {{folder + "vector_add" + extension,
           {{"addChunks", "addElements", kLoadSectors, 7}},
           {{"addChunks", "uncoalesced"}, {"addElements", ""}}},
          {folder + "transpose" + extension,
           {{"transposeNaive", "transpose" + shared, kStoreSectors, 7},
            {"transpose" + shared, "transposePadded", kConflicts, 100}},
           {{"transposeNaive", "uncoalesced"}, {"transpose" + shared, "bank-conflict"}, {"transposePadded", ""}}},
          {folder + "matmul" + extension,
           {{"multiplyRow", "multiplyPrivateRow", kLoadSectors, 20},
            {"multiplyElement", "multiplyPrivateRow", kLoadSectors, 2},
            {"multiplyPrivateRow", "multiplyTiles", kLoadSectors, 2}},
           {{"multiplyRow", "uncoalesced"}, {"multiplyPrivateRow", "small-grid"}, {"multiplyTiles", ""}}},
          {folder + "histogram" + extension,
           {{"countInGlobal", "countIn" + shared, kAtomicTime, 10}},
           {{"countInGlobal", "atomic-contention"}, {"countIn" + shared, ""}}}};
}

std::vector<Program> gallery() {
  std::vector<Rung> withShuffles = kReductionRungs;
  withShuffles.push_back({"sumWhileLoading", "sumByShuffles", kBarriers, 7});
  std::vector<Program> programs{
      {"saxpy.cu",
       {{"saxpyElements", "saxpyGridStride", kInstructions, 1.3},
        {"saxpyGridStride", "saxpyVectors", kLoadRequests, 3}},
       {{"saxpyVectors", ""}}},
      {"absolute_sum.cu",
       {{"sumWithBranch", "sumWithoutBranch", kDivergence, 100}},
       {{"sumWithBranch", "divergence"}, {"sumWithoutBranch", ""}}},
      {"mandelbrot.cu",
       {{"escapeInStrips", "escapeInPatches", kDivergence, 1.3},
        {"escapeInPatches", "escapeWithShortcut", kInstructions, 2}},
       {{"escapeInStrips", "uneven-loop"}}},
      {"jacobi.cu",
       {{"sweepRowMajor", "sweepColumnMajor", kLoadSectors, 5}, {"normByAtomics", "normByShuffles", kAtomics, 30}},
       {{"sweepRowMajor", "uncoalesced"}, {"normByAtomics", "atomic-contention"}, {"normByShuffles", ""}}},
      {"reduction.cu",
       withShuffles,
       {{"sumInterleaved", "divergence"}, {"sumStrided", "bank-conflict"}, {"sumByShuffles", ""}}},
      {"pi.cu",
       {{"piBySlice", "piByThread", kAtomics, 7}, {"piByThread", "piByBlock", kAtomics, 200}},
       {{"piBySlice", "atomic-contention"}, {"piByBlock", ""}}},
      {"heat.cu",
       {{"stepInGlobal", "stepWithGhosts", kLoadSectors, 3},
        {"stepWithGhosts", "stepsWithWideGhosts", kLoadSectors, 7}},
       {{"stepsWithWideGhosts", ""}}},
      {"wave.cu", {}, {{"stepInterior", ""}}},
      {"lattice_boltzmann.cu",
       {{"stepCellByCell", "stepPlaneByPlane", kLoadSectors, 6}},
       {{"stepCellByCell", "uncoalesced"}, {"stepPlaneByPlane", ""}}},
      {"spmv.cu",
       {{"multiplyByThread", "multiplyByWarp", kLoadSectors, 4}},
       {{"multiplyByThread", "uneven-loop"}, {"multiplyByWarp", ""}}},
      {"scan.cu",
       {{"scanByDoubling", "scanByTree", kFlops, 3}, {"scanByDoubling", "scanByShuffles", kBarriers, 10}},
       {{"scanByShuffles", ""}}},
      {"tensor_matmul.cu",
       {{"multiplyPlain", "multiplyPadded", kConflicts, 10}, {"multiplyPadded", "multiplySwizzled", kLoadSectors, 1.4}},
       {{"multiplyPlain", "bank-conflict"}, {"multiplyPadded", "uncoalesced"}}},
      {"hopper_matmul.cu", {{"multiplyByThreads", "multiplyByTma", kLoadRequests, 100}}, {}},
      {"softmax.cu", {{"softmaxInThreePasses", "softmaxOnline", kLoadSectors, 1.4}}, {{"softmaxOnline", ""}}},
      {"particles.cu", {{"trackBunches", "trackSingly", kWarpSlotsUnused, 2}}, {{"trackSingly", ""}}},
      {"opencl/reduction.cpp", kReductionRungs, {{"sumStrided", "bank-conflict"}, {"sumWhileLoading", ""}}},
      {"opencl/pi.cpp", {{"piByItem", "piByGroup", kStoreSectors, 30}}, {{"piByGroup", ""}}}};
  for (const auto& more : {programsIn("", ".cu", "Shared"), programsIn("opencl/", ".cpp", "Local")}) {
    programs.insert(programs.end(), more.begin(), more.end());
  }
  return programs;
}

const KernelReport& kernelNamed(const Report& report, const std::string& name) {
  const auto found =
      std::ranges::find(report.kernels, name, [](auto& kernel) { return shortKernelName(kernel.kernel); });
  REQUIRE_MESSAGE(found != report.kernels.end(), name);
  return *found;
}

void checkAdvice(const Report& report, const std::string& kernel, const std::string& kind) {
  std::set<std::string> kinds;
  for (const Advice& advice : adviseOn(kernelNamed(report, kernel), report)) kinds.emplace(advice.kind.name);
  CAPTURE(kernel);
  CHECK((kind.empty() ? kinds.empty() : kinds.contains(kind)));
}

}  // namespace

TEST_CASE("each program is right and clean, each better form beats its naive form, and the advice says why") {
  for (const Program& program : gallery()) {
    Arguments options{"--jobs", "1"};
    if (program.file.starts_with("hopper")) options.emplace_back("-arch=sm_90a");
    const Outcome outcome = runFile("kernels/" + program.file, options);
    INFO(program.file, "\n", outcome.out, outcome.err);
    CHECK(outcome.status == 0);
    CHECK(contains(outcome.out, ": correct"));
    CHECK(outcome.report.findings.empty());
    for (const Rung& rung : program.rungs) {
      CAPTURE(rung.better);
      CHECK(rung.cost(kernelNamed(outcome.report, rung.worse)) >
            rung.factor * rung.cost(kernelNamed(outcome.report, rung.better)));
    }
    for (const auto& [kernel, kind] : program.adviceByKernel) checkAdvice(outcome.report, kernel, kind);
  }
}

TEST_CASE("every program in the gallery is tested and described") {
  const std::string page = readFile(projectFile("docs/gallery.md"));
  const std::vector<Program> programs = gallery();
  for (const auto& [folder, extension] : {std::pair("", ".cu"), std::pair("opencl/", ".cpp")}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(projectFile("kernels/") + folder)) {
      if (entry.path().extension() != extension) continue;
      const std::string file = folder + entry.path().filename().string();
      CAPTURE(file);
      CHECK(std::ranges::count(programs, file, &Program::file) == 1);
      CHECK(contains(page, "kernels/" + file));
    }
  }
}

TEST_CASE("the wave that stays on the device copies a fraction of the bytes") {
  const auto bytesCopied = [](const char* form) {
    const Outcome outcome = runFile("kernels/wave.cu", {"--analysis", "off"}, {form});
    REQUIRE(outcome.status == 0);
    return outcome.report.transfers.hostToDevice.bytes + outcome.report.transfers.deviceToHost.bytes;
  };
  CHECK(bytesCopied("copying") > 8 * bytesCopied("resident"));
}

TEST_CASE("pictures are written only when asked for") {
  const Project project;
  const auto run = [&](const char* file, const Arguments& arguments) {
    Arguments words{"run", "--analysis", "off", projectFile("kernels/") + file, "--"};
    words.insert(words.end(), arguments.begin(), arguments.end());
    return project.warpscope(words);
  };
  succeed(run("mandelbrot.cu", {}));
  succeed(run("lattice_boltzmann.cu", {}));
  CHECK(fs::is_empty(project.folder()));

  CHECK(contains(succeed(run("mandelbrot.cu", {"set.pgm"})), "area: 1.5"));
  const std::string header = "P5\n256 256\n255\n", set = readFile(project.path("set.pgm"));
  REQUIRE(set.size() == header.size() + 256 * 256);
  CHECK(set[header.size() + 128 * 256 + 200] == 0);  // Near the origin.
  CHECK(set[header.size()] != 0);

  // The same post, in the plain and in the raw format.
  project.write("plain.pbm", "P1\r\n# A post\r\n9 3\r\n000000000\r\n0 0 0 1 0 0 0 0 0\r\n000000000\r\n");
  project.write("raw.pbm", std::string("P4\n9 3\n\0\0\x10\0\0\0", 13));
  succeed(run("lattice_boltzmann.cu", {"plain.pbm", "101", "."}));
  const std::string frame = readFile(project.path("frame0001.pgm"));
  CHECK(frame.find('\0') == frame.size() - 9 - 6);
  succeed(run("lattice_boltzmann.cu", {"raw.pbm", "101", "."}));
  CHECK(readFile(project.path("frame0001.pgm")) == frame);
  CHECK(contains(run("lattice_boltzmann.cu", {"set.pgm"}).err, "set.pgm: is not a PBM image"));
}

}  // namespace warpscope::test
