// Does what the report says, as a user would, and sees the finding go and the time fall by about what was promised.

#include <algorithm>
#include <cmath>
#include <set>

#include "report/advice.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "tests/support/end_to_end.hpp"
#include "tests/views/samples.hpp"

using namespace warpscope;
using samples::has;

namespace {

struct FixCase {
  std::string kernel, kind, words;

  const KernelReport& in(const Report& report, bool fixed) const {
    const auto found = std::ranges::find(report.kernels, kernel + (fixed ? "<true>" : "<false>"),
                                         [](const KernelReport& each) { return shortKernelName(each.kernel); });
    REQUIRE(found != report.kernels.end());
    return *found;
  }
};

/// Each is a comment "// KIND: WORDS", and the kernel that follows it.
std::vector<FixCase> fixCasesIn(const std::string& path) {
  const std::vector<std::string> lines = splitLines(readFile(test::projectFile(path)));
  std::vector<FixCase> cases;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    for (const AdviceKind& kind : allKinds()) {
      const std::string mark = fmt::format("// {}: ", kind.name);
      if (!line->starts_with(mark)) continue;
      std::string heading = *std::find_if(line + 1, lines.end(), [](auto& text) { return has(text, "* out"); });
      heading.resize(heading.rfind('(', heading.find("* out")));
      cases.push_back({heading.substr(heading.rfind(' ') + 1), std::string(kind.name), line->substr(mark.size())});
    }
  }
  return cases;
}

}  // namespace

TEST_CASE("each piece of advice cures what it is about, and saves about what it promises") {
  const std::string path = "tests/views/data/slow_and_fixed.cu";
  const test::Outcome outcome = test::runFile(path, {"--analysis", "counters"});
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  const std::vector<FixCase> cases = fixCasesIn(path);
  REQUIRE(2 * cases.size() == outcome.report.kernels.size());
  double totalError = 0;
  for (const FixCase& each : cases) {
    CAPTURE(each.kernel);
    const KernelReport &slow = each.in(outcome.report, false), &fixed = each.in(outcome.report, true);
    for (const Advice& left : adviseOn(fixed, outcome.report)) CHECK(left.kind.name != each.kind);
    const std::vector<Advice> advice = adviseOn(slow, outcome.report);
    if (!CHECK(!advice.empty())) continue;
    CHECK(advice[0].kind.name == each.kind);
    CHECK_MESSAGE(has(advice[0].fix, each.words), advice[0].fix);
    if (each.kind == advice_kinds::kLocalArray.name) CHECK(advice[0].array == "window");

    // One change may cure the same fault in several accesses.
    double promised = 0;
    for (const Advice& piece : advice) promised += piece.kind.name == each.kind ? piece.secondsSaved : 0;
    const double saved = slow.estimatedSeconds - fixed.estimatedSeconds, kNoise = 0.2e-6;
    const double error = std::abs(std::log((promised + kNoise) / std::max(saved + kNoise, 1e-9)));
    CHECK_MESSAGE(error < std::log(1.6), "promised ", promised, " s and saved ", saved);
    totalError += error;
  }
  CHECK(totalError / cases.size() < std::log(1.2));
}

TEST_CASE("each finding's fix cures it") {
  const std::string path = "tests/views/data/wrong_and_fixed.cu";
  const test::Outcome outcome = test::runFile(path);
  const std::vector<FixCase> cases = fixCasesIn(path);
  REQUIRE_MESSAGE(2 * cases.size() == outcome.report.kernels.size(), outcome.err);
  for (const FixCase& each : cases) {
    CAPTURE(each.kernel);
    size_t found = 0;
    for (const Finding& finding : outcome.report.findings) {
      INFO(finding.message, "\n", finding.fix);
      CHECK(finding.kernel != each.in(outcome.report, true).kernel);
      if (finding.kernel != each.in(outcome.report, false).kernel) continue;
      CHECK(nameOf(finding.kind) == each.kind);
      CHECK(has(finding.fix, each.words));
      ++found;
    }
    CHECK(found > 0);
  }
}

TEST_CASE("lanes that a shuffle lacks are shown where they wait, and are not said to have exited") {
  const test::Outcome outcome = test::runFile("tests/views/data/wrong_and_fixed.cu");
  const Finding* mask = outcome.find(FindingKind::WarpMask);
  REQUIRE(mask != nullptr);
  REQUIRE(mask->locations.size() == 2);
  CHECK(has(mask->locations[1].label, "waiting at this barrier"));
  for (const Finding& finding : outcome.report.findings)
    CHECK((finding.kernel != mask->kernel || finding.kind == FindingKind::WarpMask));
}

TEST_CASE("each kind of error in a kernel links to a trace of a warp that had it") {
  const test::Outcome outcome = test::runFile("tests/views/data/wrong_and_fixed.cu", {"--trace", "auto"});
  std::set<FindingKind> kinds;
  for (const Finding& error : outcome.errors()) {
    INFO(error.kernel, ": ", error.message);
    kinds.insert(error.kind);
    CHECK(std::ranges::any_of(error.witnesses, [](const Witness& witness) { return witness.step.has_value(); }));
  }
  CHECK(kinds.size() >= 4);
}
