#include "frontend/command/learn/reference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "sim/base/error.hpp"

namespace warpscope::learn {
namespace {

bool meets(const ShownValues& got, const ShownValues& expected) {
  return std::ranges::equal(got.values, expected.values, [&](double value, double wanted) {
    return value == wanted || std::abs(value - wanted) <= expected.tolerance;
  });
}

bool didSameWork(const HarnessLog& a, const HarnessLog& b) {
  return a.cases == b.cases && a.shown.size() == b.shown.size() && a.amounts == b.amounts &&
         a.bytesToDevice == b.bytesToDevice && a.bytesToHost == b.bytesToHost;
}

}  // namespace

Reference::Reference(const Lesson& lesson, uint32_t seed, const Sandbox& sandbox)
    : lesson_(lesson),
      examiner_(lesson, seed, Examiner::Purpose::Reference, &sandbox),
      hasSolution_(fileExists(lesson.file("solution.cu"))) {
  const char* file = hasSolution_ ? "solution.cu" : "starter.cu";
  Attempt attempt = runOwn(file);
  // If the fault is the sandbox's, every student would be blamed for it.
  if (!attempt.log.finished && Examiner(lesson, seed).examine(lesson.file(file)).log.finished) {
    throw InputError(
        fmt::format("the lesson's {} works, but not as submissions are run: {}", file,
                    attempt.lastStep.excess.empty() ? attempt.lastStep.err : "it used " + attempt.lastStep.excess));
  }
  expected_ = std::move(attempt.log);
}

Attempt Reference::runOwn(const std::string& file) const {
  const TemporaryFolder scratch;
  std::filesystem::create_directory(scratch.file("lesson"));
  for (const auto& entry : std::filesystem::recursive_directory_iterator(lesson_.folder)) {
    const std::filesystem::path copy = scratch.file("lesson") / entry.path().lexically_relative(lesson_.folder);
    if (entry.is_directory()) std::filesystem::create_directory(copy);
    if (entry.is_regular_file() && entry.file_size() <= kMaxAnswerBytes)
      writeFileAtomically(copy, readFile(entry.path()));
  }
  return examiner_.examine(scratch.file("lesson/" + file), scratch);
}

std::string Reference::disagreementWith(const HarnessLog& log) const {
  for (size_t i = 0; i < expected_.shown.size(); ++i) {
    if (i >= log.shown.size()) return fmt::format("comparison {}: it gave no results", i + 1);
    if (!meets(log.shown[i], expected_.shown[i])) return fmt::format("comparison {}: its results differ", i + 1);
  }
  return isWhole() && !didSameWork(log, expected_) ? "all cases: it reports other work" : "";
}

bool Reference::dependsOnAnswer() const {
  std::call_once(starterRun_, [&] {
    if (!hasSolution_) return;
    const HarnessLog other = runOwn("starter.cu").log;
    const auto [ours, theirs] = std::ranges::mismatch(expected_.shown, other.shown, meets);
    // A harness may give up on a wrong answer, so only a right starter shows that the work depends on it.
    dependsOnAnswer_ = (ours != expected_.shown.end() && theirs != other.shown.end()) ||
                       (other.finished && other.wrongCases.empty() && !didSameWork(other, expected_));
  });
  return dependsOnAnswer_;
}

void Reference::confirm(HarnessLog& log) const {
  if (!log.finished || !log.wrongCases.empty()) return;
  const std::string disagreement = disagreementWith(log);
  if (disagreement.empty() || dependsOnAnswer()) return;
  log.wrongCases.push_back(fmt::format(
      "{}, by the grader's own check, though the harness was satisfied{}", disagreement,
      hasSolution_ ? ""
                   : " (if what the harness expects depends on the answer, grading needs the lesson's solution.cu)"));
}

}  // namespace warpscope::learn
