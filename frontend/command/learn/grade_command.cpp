#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <set>
#include <thread>

#include "frontend/command/learn/answer_files.hpp"
#include "frontend/command/learn/assessment_text.hpp"
#include "frontend/command/learn/file_names.hpp"
#include "frontend/command/learn/gradescope.hpp"
#include "frontend/command/learn/options.hpp"
#include "frontend/command/learn/reference.hpp"
#include "frontend/command/learn/second_run.hpp"
#include "frontend/system/installation.hpp"
#include "sim/base/cores.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpscope::learn {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFeedbackOpening = "warpscope's feedback on ";

Assessment withOnlyProblem(Grade grade, std::string problem) {
  return {grade, {{.name = std::string(kBuildCheck), .text = "It can be checked", .detail = std::move(problem)}}};
}

Sandbox::Settings sandboxSettings(const Lesson& lesson, const Options& options) {
  return {.isolates = !options.noIsolation,
          .user = options.user,
          .memoryBytes = uint64_t{options.memoryMebibytes} << 20,
          .secrets = {installation::dataFolder() + "/lessons", courseOf(options), lesson.folder, options.path,
                      options.csv, options.feedback}};
}

class Grader {
 public:
  Grader(const Lesson& lesson, const Options& options, const Sandbox& sandbox, uint32_t seed)
      : lesson_(lesson),
        mostPoints_(options.points),
        seed_(seed),
        sandbox_(sandbox),
        examiner_(lesson, seed, Examiner::Purpose::Grade, &sandbox),
        reference_(lesson, seed, sandbox),
        secondRun_(lesson, seed, sandbox) {
    if (!reference_.isWhole()) {
      fmt::print(stderr,
                 "warpscope: note: the lesson has no solution.cu or starter that runs to the end, so the harness alone "
                 "judges some results, and a submission could deceive it\n");
    } else if (!secondRun_.obstacle().empty()) {
      fmt::print(stderr,
                 "warpscope: note: this lesson gets no second run, as {}; a submission that tampers with its own "
                 "process could forge a pass\n",
                 secondRun_.obstacle());
    }
  }

  /// Whatever goes wrong with one submission ends up in its own row. Any thread may call it.
  Mark mark(const Submission& submission, const std::vector<std::string>& sharedHeaders) const {
    Mark mark{submission.uploads.back()};
    TextOptions plain;
    Page evidence(plain);
    try {
      const TemporaryFolder scratch;
      plain.directory = scratch.file("source");
      const StagedAnswer answer = stageAnswer(lesson_, submission, sharedHeaders, plain.directory, sandbox_);
      mark.upload = answer.upload;
      mark.assessment = answer.file.empty() ? withOnlyProblem(Grade::Missing, answer.problem)
                                            : examine(answer.file, scratch, evidence);
    } catch (const std::exception& error) {
      mark.assessment = withOnlyProblem(Grade::Crash, fmt::format("it could not be checked: {}", error.what()));
    }
    mark.points = std::round(100 * mostPoints_ * shareOfPoints(lesson_, mark.assessment)) / 100;

    Page page(plain);
    page.add(kFeedbackOpening).add(fmt::format("{} (seed {})", lesson_.title, seed_)).endLine();
    page.add(
        fmt::format("{}: {} of {} points", nameOf(mark.assessment.grade), figure(mark.points), figure(mostPoints_)));
    addChecks(page.endLine().endLine(), mark.assessment);
    mark.feedback = page.endLine().text() + withoutFolder(evidence.text(), plain.directory + '/');
    return mark;
  }

 private:
  Assessment examine(const std::string& file, const TemporaryFolder& scratch, Page& evidence) const {
    Attempt attempt = examiner_.examine(file, scratch);
    reference_.confirm(attempt.log);
    Assessment assessment = secondRun_.confirm(attempt, assess(lesson_, attempt));
    addEvidence(evidence, attempt, assessment);
    return assessment;
  }

  /// The compiler names files by their place in the scratch folder, which means nothing to the student.
  static std::string withoutFolder(std::string text, const std::string& folder) {
    for (size_t at = 0; folder.size() > 1 && (at = text.find(folder, at)) != std::string::npos;)
      text.erase(at, folder.size());
    return text;
  }

  const Lesson& lesson_;
  double mostPoints_;
  uint32_t seed_;
  const Sandbox& sandbox_;
  Examiner examiner_;
  Reference reference_;
  SecondRun secondRun_;
};

std::vector<Mark> markSideBySide(const Grader& grader, const Submissions& submissions, unsigned jobs) {
  std::vector<Mark> marks(submissions.all.size());
  std::atomic<size_t> next = 0, done = 0;
  const auto work = [&] {
    for (size_t i = next++; i < marks.size(); i = next++) {
      marks[i] = grader.mark(submissions.all[i], submissions.sharedHeaders);
      fmt::print(stderr, "[{}/{}] {}: {}\n", ++done, marks.size(), printable(submissions.all[i].students[0].name),
                 nameOf(marks[i].assessment.grade));
    }
  };
  std::vector<std::thread> workers(std::min<size_t>(jobs, marks.size()));
  for (std::thread& worker : workers) worker = std::thread(work);
  for (std::thread& worker : workers) worker.join();
  return marks;
}

/// One for each student, in the order of the rows. They write nothing if there is no folder.
std::vector<OutputFile> feedbackFiles(const std::string& folder, const Submissions& submissions) {
  constexpr size_t kLongestName = 200;
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) throw InputError(fmt::format("cannot create '{}': {}", folder, error.message()));
  std::vector<OutputFile> files;
  std::set<std::string> taken;
  for (const Submission& submission : submissions.all) {
    for (const Student& student : submission.students) {
      std::string name =
          printable((student.id.empty() ? student.name : student.name + '_' + student.id).substr(0, kLongestName));
      std::ranges::replace(name, '/', '_');
      while (!taken.insert(lowerCase(name)).second) name += '_';
      files.emplace_back(folder.empty() ? "" : fmt::format("{}/{}.txt", folder, name),
                         kindOpeningWith("a student's feedback", kFeedbackOpening));
    }
  }
  return files;
}

Submissions submissionsOf(const Options& options, const TemporaryFolder& scratch) {
  if (!options.gradescope.empty()) {
    if (!fileExists(options.path))
      throw InputError(fmt::format("cannot read '{}': there is no such folder", options.path));
    const std::string name = fs::canonical(options.path).filename();
    return {{{{{name, ""}}, {{fs::canonical(options.path), name}}}}};
  }
  Submissions found = findSubmissions(options.path, scratch);
  // An earlier grading may have left its feedback among the submissions.
  std::erase_if(found.all, [&](const Submission& each) { return isSameFile(each.uploads[0].path, options.feedback); });
  return found;
}

}  // namespace

void grade(const Options& options) {
  const Lesson lesson = lessonOf(options);
  if (!std::isnormal(options.points) || options.points < 0 || options.points > 1e6) {
    throw InputError("--points takes a number above 0 and at most 1,000,000");
  }
  const OutputFile table(options.csv.empty() ? "-" : options.csv, Gradebook::kind());
  const OutputFile results(options.gradescope, gradescopeResultsKind());
  requireSeparateFiles({table, results});
  const TemporaryFolder unpacked;
  const Submissions submissions = submissionsOf(options, unpacked);
  const std::vector<OutputFile> feedback = feedbackFiles(options.feedback, submissions);
  const Sandbox sandbox(sandboxSettings(lesson, options));
  for (const std::string& name : submissions.passedOver) {
    fmt::print(stderr, "warpscope: note: {} is no student's file\n", printable(name));
  }

  const uint32_t seed = seedOf(options);
  const Grader grader(lesson, options, sandbox, seed);
  table.discardEarlier();
  results.discardEarlier();
  const std::vector<Mark> marks = markSideBySide(grader, submissions, options.jobs.value_or(availableCores()));

  Gradebook gradebook(lesson, seed, options.points);
  for (size_t i = 0; i < marks.size(); ++i) {
    for (const Student& student : submissions.all[i].students) gradebook.add(student, marks[i]);
  }
  table.write(gradebook.csv());
  if (results) results.write(gradescopeResults(marks[0]));
  auto file = feedback.begin();
  for (size_t i = 0; i < marks.size(); ++i) {
    for (size_t left = submissions.all[i].students.size(); left > 0; --left) (file++)->write(marks[i].feedback);
  }
  const auto passed = std::ranges::count(marks, Grade::Pass, [](const Mark& mark) { return mark.assessment.grade; });
  fmt::print(stderr, "{} of {} passed\n", passed, counted(marks.size(), "submission"));
}

}  // namespace warpscope::learn
