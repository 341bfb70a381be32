#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "frontend/command/learn/assessment_text.hpp"
#include "frontend/command/learn/editor_settings.hpp"
#include "frontend/command/learn/options.hpp"
#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"

namespace warpscope::learn {
namespace {

namespace fs = std::filesystem;

bool isInCourse(const Lesson& lesson, const Options& options) {
  return isSameFile(lesson.folder + "/..", courseOf(options));
}

/// A command that finds the lesson again, from any folder.
std::string commandFor(std::string_view verb, const Lesson& lesson, const Options& options) {
  if (!isInCourse(lesson, options)) return fmt::format("warpscope learn {} {}", verb, shellQuoted(lesson.folder));
  const bool needsFlag = options.course != environmentVariable("WARPSCOPE_LESSONS").value_or("");
  return fmt::format("warpscope learn{} {} {}",
                     needsFlag ? " --lessons " + shellQuoted(absolutePath(options.course)) : "", verb,
                     shellQuoted(lesson.name));
}

std::string answerFileOf(const Lesson& lesson, const Options& options) {
  const fs::path name = lesson.answerName(), folder = options.path;
  std::error_code ignored;
  if (!options.path.empty() && !fs::is_directory(folder, ignored)) {
    if (!fileExists(options.path)) throw InputError(fmt::format("there is no file '{}'", options.path));
    return options.path;
  }
  for (const fs::path& file : {folder / name, folder / lesson.name / name}) {
    if (fileExists(file)) return file;
  }
  throw InputError(fmt::format("there is no {} {}; name your file, or start with `{}`", name.string(),
                               folder.empty() ? "here" : "in '" + options.path + "'",
                               commandFor("copy", lesson, options)));
}

/// Beside an answer, `hint 2` asks for its second hint, and not for the second lesson.
Options withLoneNumberAsCount(Options options) {
  unsigned count = 0;
  const char* end = options.lesson.data() + options.lesson.size();
  const bool isNumber = std::from_chars(options.lesson.data(), end, count).ptr == end && count > 0;
  if (isNumber && !options.hints && lessonsAnsweredHere(options).size() == 1) {
    options.hints = count;
    options.lesson.clear();
  }
  return options;
}

/// `check FILE` is for the lesson that the file is named after, or else for the one that is answered in this folder.
Options withLoneFileAsAnswer(Options options) {
  if (!options.path.empty() || !options.lesson.ends_with(".cu")) return options;
  options.path = options.lesson;
  options.lesson = fileStem(options.path);
  const bool isKnown = std::ranges::count(loadCourse(courseOf(options)), options.lesson, &Lesson::name) > 0;
  if (!isKnown && lessonsAnsweredHere(options).size() == 1) options.lesson.clear();
  return options;
}

std::string whatNext(const Lesson& lesson, const Options& options) {
  if (!isInCourse(lesson, options)) return {};
  const std::vector<Lesson> course = loadCourse(courseOf(options));
  const auto at = std::ranges::find(course, lesson.name, &Lesson::name);
  if (course.end() - at < 2) return " That was the last lesson.";
  return fmt::format(" Next: `{}`", commandFor("copy", at[1], options));
}

std::string readLessonFile(const std::string& path) { return readText(path, kMaxSourceFileBytes); }

bool holds(const std::string& path, const std::string& content) {
  return fs::file_size(path) == content.size() && tryReadFile(path) == content;
}

/// Holds how many hints were given for the answer in `folder`. Losing it only starts them again.
std::string hintCountFile(const Lesson& lesson, const fs::path& folder) {
  const fs::path counts = installation::cacheFolder() + "/hints";
  std::error_code ignored;
  fs::create_directory(counts, ignored);
  return counts / contentHash(lesson.name + '/' + fs::weakly_canonical(fs::absolute(folder), ignored).string());
}

}  // namespace

void list(const Options& options) {
  const std::vector<Lesson> course = loadCourse(courseOf(options));
  size_t widest = 0, number = 0;
  for (const Lesson& lesson : course) widest = std::max(widest, columnsOf(lesson.name));
  Page page = newPage();
  for (const Lesson& lesson : course) {
    page.add(fmt::format("{:3}  ", ++number), Style::Dim).add(lesson.name, Style::Bold);
    page.padTo(widest + 7).addWrapped(lesson.title).endLine();
  }
  page.endLine().addWrapped(fmt::format("Start with `{}`.", commandFor("copy", course.front(), options))).endLine();
  print(page.text());
}

void show(const Options& options) {
  Page page = newPage();
  addLines(page, readLessonFile(lessonOf(options).file("README.md")));
  print(page.text());
}

void copy(const Options& options) {
  const Lesson lesson = lessonOf(options);
  const fs::path folder = options.path.empty() ? lesson.name : options.path;
  std::map<std::string, std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(lesson.folder)) {
    const std::string name = entry.path().filename();
    if (!entry.is_regular_file() || name == "lesson.json" || name.find("solution") != std::string::npos) continue;
    if (name.starts_with('.') || name == lesson.answerName()) continue;
    files[folder / (name == "starter.cu" ? lesson.answerName() : name)] = readLessonFile(entry.path());
  }
  for (const auto& [path, content] : files) {
    if (!fileExists(path) || (fs::is_regular_file(path) && (fs::is_empty(path) || holds(path, content)))) continue;
    throw InputError(
        fmt::format("'{}' is there already and differs, so nothing was copied; name another folder", path));
  }
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError(fmt::format("cannot create '{}': {}", folder.string(), error.message()));
  for (const auto& [path, content] : files) writeFileAtomically(path, content);
  if (!fileExists(folder / ".clangd")) writeFileAtomically(folder / ".clangd", clangdSettings());
  fs::remove(hintCountFile(lesson, folder), error);

  const std::string answer = folder / lesson.answerName(), check = commandFor("check", lesson, options);
  Page page = newPage();
  page.add(lesson.title, Style::Bold).endLine();
  page.add("  read   " + (folder / "README.md").string()).endLine();
  page.add("  edit   " + answer).endLine();
  page.add("  check  " + (options.path.empty() ? check : check + ' ' + shellQuoted(answer))).endLine();
  print(page.text());
}

void hint(const Options& asked) {
  const Options options = withLoneNumberAsCount(asked);
  const Lesson lesson = lessonOf(options);
  const bool isCopyBelow = !fileExists(lesson.answerName()) && fileExists(lesson.name + '/' + lesson.answerName());
  const std::string countFile = hintCountFile(lesson, isCopyBelow ? lesson.name : ".");
  const size_t all = lesson.hints.size();
  const size_t given = std::min<size_t>(all, std::strtoul(tryReadFile(countFile).value_or("").c_str(), nullptr, 10));
  const size_t first = options.hints ? 0 : given, end = std::min<size_t>(all, options.hints.value_or(given + 1));
  Page page = newPage();
  for (size_t i = first; i < end; ++i) {
    page.add(fmt::format("Hint {} of {}: ", i + 1, all), Style::Bold);
    page.addWrapped(lesson.hints[i]).endLine().endLine();
  }
  writeFileAtomically(countFile, std::to_string(end));
  const std::string command = commandFor("hint", lesson, options);
  if (end < all) {
    page.addWrapped(fmt::format("For another: `{}`", command));
  } else if (first > 0) {
    page.addWrapped(fmt::format("There are no more hints. To read them all again: `{} {}`", command, all));
  } else {
    page.addWrapped(all > 0 ? "There are no more hints." : "There are no hints.");
  }
  print(page.endLine().text());
}

bool check(const Options& options) {
  const Options named = withLoneFileAsAnswer(options);
  const Lesson lesson = lessonOf(named);
  const std::string answer = answerFileOf(lesson, named);
  const uint32_t seed = seedOf(options);
  const Attempt attempt = Examiner(lesson, seed).examine(answer);
  const Assessment assessment = assess(lesson, attempt);

  Page page = newPage();
  addEvidence(page, attempt, assessment);
  page.add(lesson.title, Style::Bold).add(fmt::format("  ({}, seed {})", answer, seed), Style::Dim).endLine();
  addChecks(page, assessment);
  page.endLine();
  const bool passed = assessment.grade == Grade::Pass;
  if (passed) {
    page.add("Passed.", Style::Good).add(whatNext(lesson, options));
  } else {
    page.add("Not yet:", Style::Error)
        .add(fmt::format(" {} of {} checks pass.", assessment.passed(), checkCount(lesson)));
    if (!lesson.hints.empty()) page.add(fmt::format(" For a hint: `{}`", commandFor("hint", lesson, options)));
  }
  print(page.endLine().text());
  return passed;
}

}  // namespace warpscope::learn
