#include "frontend/command/learn/reference.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/error.hpp"

namespace warpscope::learn {
namespace {

bool didSameWork(const HarnessLog& a, const HarnessLog& b) {
  return a.cases == b.cases && a.shown.size() == b.shown.size() && a.amounts == b.amounts &&
         a.bytesToDevice == b.bytesToDevice && a.bytesToHost == b.bytesToHost;
}

}  // namespace

Reference::Reference(const Lesson& lesson, uint32_t seed, const Sandbox& sandbox)
    : examiner_(lesson, seed, Examiner::Purpose::Reference, &sandbox),
      hasSolution_(fileExists(lesson.file("solution.cu"))) {
  const char* file = hasSolution_ ? "solution.cu" : "starter.cu";
  Attempt attempt = examiner_.examineOwn(file);
  // If the fault is the sandbox's, every student would be blamed for it.
  if (!attempt.log.finished && Examiner(lesson, seed).examine(lesson.file(file)).log.finished) {
    throw InputError(
        fmt::format("the lesson's {} works, but not as submissions are run: {}", file,
                    attempt.lastStep.excess.empty() ? attempt.lastStep.err : "it used " + attempt.lastStep.excess));
  }
  expected_ = std::move(attempt.log);
}

std::string Reference::disagreementWith(const HarnessLog& log) const {
  for (size_t i = 0; i < expected_.shown.size(); ++i) {
    if (i >= log.shown.size()) return fmt::format("comparison {}: it gave no results", i + 1);
    if (!expected_.shown[i].isMetBy(log.shown[i].values))
      return fmt::format("comparison {}: its results differ", i + 1);
  }
  return isWhole() && !didSameWork(log, expected_) ? "all cases: it reports other work" : "";
}

bool Reference::dependsOnAnswer() const {
  std::call_once(starterRun_, [&] {
    if (!hasSolution_) return;
    const HarnessLog other = examiner_.examineOwn("starter.cu").log;
    // A harness may give up on a wrong answer, so only a right starter shows that the work depends on it.
    dependsOnAnswer_ = expectsOtherValues(expected_, other) ||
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
