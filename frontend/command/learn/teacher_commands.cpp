#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "frontend/command/learn/assessment_text.hpp"
#include "frontend/command/learn/gradebook.hpp"
#include "frontend/command/learn/options.hpp"
#include "frontend/command/learn/submissions.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpscope::learn {
namespace {

Assessment withOnlyProblem(Grade grade, std::string problem) {
  return {grade, {{.name = std::string(kBuildCheck), .detail = std::move(problem)}}};
}

/// Whatever goes wrong with one submission ends up in its own row.
Assessment assessSubmission(const Submission& submission, const Lesson& lesson, const Examiner& examiner) {
  if (submission.file.empty()) return withOnlyProblem(Grade::Missing, submission.problem);
  try {
    return assess(lesson, examiner.examine(submission.file));
  } catch (const std::exception& error) {
    return withOnlyProblem(Grade::Crash, fmt::format("it could not be checked: {}", error.what()));
  }
}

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

void grade(const Options& options) {
  const Lesson lesson = lessonOf(options);
  const OutputFile table(options.csv.empty() ? "-" : options.csv, Gradebook::kind());
  const std::vector<Submission> submissions = findSubmissions(lesson, options.path);

  table.discardEarlier();
  const uint32_t seed = seedOf(options);
  const Examiner examiner(lesson, seed);
  Gradebook gradebook(lesson, seed);
  size_t done = 0, passed = 0;
  for (const Submission& submission : submissions) {
    const Assessment assessment = assessSubmission(submission, lesson, examiner);
    gradebook.add(submission.name, assessment);
    passed += assessment.grade == Grade::Pass ? 1 : 0;
    fmt::print(stderr, "[{}/{}] {}: {}\n", ++done, submissions.size(), printable(submission.name),
               nameOf(assessment.grade));
  }
  table.write(gradebook.csv());
  fmt::print(stderr, "{} of {} passed\n", passed, counted(submissions.size(), "submission"));
}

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
