#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "frontend/command/learn/assessment_text.hpp"
#include "frontend/command/learn/options.hpp"
#include "sim/base/error.hpp"

namespace warpscope::learn {
namespace {

std::set<std::string> failedChecks(const Assessment& assessment) {
  std::set<std::string> names;
  for (const Check& check : assessment.checks) {
    if (!check.passed) names.insert(check.name);
  }
  return names;
}

std::string failuresText(const std::set<std::string>& names) {
  return names.empty() ? "pass" : fmt::format("fail {}", fmt::join(names, ", "));
}

bool verifyLesson(const Lesson& lesson, uint32_t seed) {
  const Examiner examiner(lesson, seed);
  const auto failsJust = [&](const char* file, const std::set<std::string>& expected) {
    const Attempt attempt = examiner.examine(lesson.file(file));
    const Assessment assessment = assess(lesson, attempt);
    const bool asStated = failedChecks(assessment) == expected;
    Page page = newPage();
    if (!asStated) addEvidence(page, attempt, assessment);
    page.add(fmt::format("{}/{} should {}: ", lesson.name, file, failuresText(expected)), Style::Bold);
    page.add(asStated ? "it does" : fmt::format("IT DOES NOT (seed {})", seed), asStated ? Style::Good : Style::Error);
    addChecks(page.endLine(), assessment);
    print(page.endLine().text());
    return asStated;
  };
  if (lesson.starterFails.empty()) throw InputError(lesson.file("lesson.json") + ": \"starter_fails\" is missing");
  const bool starterHolds = failsJust("starter.cu", {lesson.starterFails.begin(), lesson.starterFails.end()});
  return failsJust("solution.cu", {}) && starterHolds;
}

}  // namespace

bool verify(const Options& options) {
  const uint32_t seed = seedOf(options);
  if (!options.lesson.empty()) return verifyLesson(lessonOf(options), seed);
  bool allHold = true;
  for (const Lesson& lesson : loadCourse(courseOf(options))) {
    Options one = options;
    one.lesson = lesson.folder;
    allHold &= verifyLesson(lessonOf(one), seed);
  }
  return allHold;
}

}  // namespace warpscope::learn
