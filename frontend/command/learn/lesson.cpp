#include "frontend/command/learn/lesson.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "frontend/command/learn/measures.hpp"
#include "frontend/system/files.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text_file.hpp"

namespace warpscope::learn {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr size_t kMaxManifestBytes = 1 << 20;
constexpr std::string_view kManifest = "lesson.json";

/// Reads one object, and refuses a field that nobody asked for: a misspelt bound must not let every answer pass.
class Fields {
 public:
  Fields(const Json& object, std::string origin) : object_(object), origin_(std::move(origin)) {
    if (!object.is_object()) fail("it should be an object");
  }

  [[noreturn]] void fail(const std::string& problem) const { throw InputError(origin_ + ": " + problem); }

  const Json* find(const char* name, bool (Json::*hasType)() const noexcept, const char* type) {
    known_.insert(name);
    const auto found = object_.find(name);
    if (found == object_.end()) return nullptr;
    if (!((*found).*hasType)()) fail(fmt::format("\"{}\" should be {}", name, type));
    return &*found;
  }

  std::optional<double> number(const char* name) {
    const Json* value = find(name, &Json::is_number, "a number");
    return value != nullptr ? std::optional(value->get<double>()) : std::nullopt;
  }

  /// Required unless there is a `fallback`.
  std::string text(const char* name, const std::optional<std::string>& fallback = {}) {
    const Json* value = find(name, &Json::is_string, "a string");
    if (value == nullptr && !fallback) fail(fmt::format("\"{}\" is missing", name));
    return value != nullptr ? value->get<std::string>() : *fallback;
  }

  std::vector<std::string> texts(const char* name) {
    const Json* list = find(name, &Json::is_array, "a list of strings");
    if (list == nullptr) return {};
    if (!std::ranges::all_of(*list, &Json::is_string)) fail(fmt::format("\"{}\" should be a list of strings", name));
    return list->get<std::vector<std::string>>();
  }

  void refuseOthers() const {
    for (const auto& field : object_.items()) {
      if (known_.contains(field.key())) continue;
      fail(fmt::format("there is no field \"{}\"; the fields are {}", field.key(), fmt::join(known_, ", ")));
    }
  }

 private:
  const Json& object_;
  std::string origin_;
  std::set<std::string> known_;
};

Goal readGoal(Fields fields) {
  Goal goal{fields.text("name"),    fields.text("text"),       fields.texts("measures"),
            fields.text("per", ""), fields.number("at_least"), fields.number("at_most")};
  fields.refuseOthers();
  if (!goal.atLeast && !goal.atMost) fields.fail(R"(it needs "at_least" or "at_most")");
  if (goal.atLeast && goal.atMost && *goal.atLeast > *goal.atMost) fields.fail(R"("at_least" is above "at_most")");
  if (const std::string problem = problemWithMeasures(goal); !problem.empty()) fields.fail(problem);
  return goal;
}

void requireKnownFormat(Fields& fields) {
  const std::optional<double> format = fields.number("format");
  if (format > kLessonFormat) {
    fields.fail(fmt::format("it is in format {}, and this warpscope reads format {}; use a newer warpscope", *format,
                            kLessonFormat));
  }
  if (format != kLessonFormat) fields.fail(fmt::format("\"format\" should be {}", kLessonFormat));
}

void requireDistinctChecks(const Lesson& lesson, const Fields& fields) {
  std::set<std::string_view> names{kBuildCheck, kRunCheck, kResultsCheck, kFindingsCheck, kHostCheck};
  for (const Goal& goal : lesson.goals) {
    if (!names.insert(goal.name).second) fields.fail(fmt::format("two checks are named \"{}\"", goal.name));
  }
  for (const std::string& name : lesson.starterFails) {
    if (names.contains(name)) continue;
    fields.fail(fmt::format(R"("starter_fails" names "{}", and the checks are {})", name, fmt::join(names, ", ")));
  }
}

Json parseManifest(const std::string& path) {
  try {
    return Json::parse(toUtf8(readText(path, kMaxManifestBytes)));
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw InputError(fmt::format("{}: {}", path, what.substr(what.find("] ") + 2)));
  }
}

/// "07-tiling" gives "07" and "tiling".
std::pair<std::string, std::string> splitFolderName(const fs::path& folder) {
  const std::string name = folder.filename();
  const size_t digits = name.find_first_not_of("0123456789");
  if (digits == 0 || digits >= name.size() - 1 || name[digits] != '-') return {"", name};
  return {name.substr(0, digits), name.substr(digits + 1)};
}

bool isLessonFolder(const fs::path& folder) { return fileExists(folder / kManifest); }

std::vector<fs::path> lessonFolders(const std::string& course) {
  std::vector<fs::path> folders;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(course, error)) {
    if (isLessonFolder(entry.path())) folders.push_back(entry.path());
  }
  if (error) throw InputError(fmt::format("cannot read '{}': {}", course, error.message()));
  if (folders.empty()) throw InputError(fmt::format("'{}' has no subfolder with a {}", course, kManifest));
  std::ranges::sort(folders, {}, [](const fs::path& folder) {
    return std::pair(std::strtod(splitFolderName(folder).first.c_str(), nullptr), folder);
  });
  return folders;
}

}  // namespace

Lesson loadLesson(const std::string& folder) {
  const std::string path = fs::path(folder) / kManifest;
  const Json manifest = parseManifest(path);
  Fields fields(manifest, path);
  requireKnownFormat(fields);

  Lesson lesson{.folder = absolutePath(folder), .name = splitFolderName(fs::canonical(folder)).second};
  lesson.title = fields.text("title");
  if (const Json* goals = fields.find("goals", &Json::is_array, "a list")) {
    for (const Json& goal : *goals) {
      lesson.goals.push_back(readGoal({goal, fmt::format("{}, goal {}", path, lesson.goals.size() + 1)}));
    }
  }
  lesson.hints = fields.texts("hints");
  lesson.starterFails = fields.texts("starter_fails");
  lesson.device = fields.text("device", lesson.device);
  if (const Json* hostData = fields.find("host_data", &Json::is_boolean, "true or false")) lesson.hostData = *hostData;
  lesson.timeLimitSeconds = fields.number("time_limit_seconds").value_or(lesson.timeLimitSeconds);
  fields.refuseOthers();

  if (lesson.timeLimitSeconds <= 0 || lesson.timeLimitSeconds > kMaxTimeLimitSeconds) {
    fields.fail(fmt::format("\"time_limit_seconds\" should be above 0 and at most {}", kMaxTimeLimitSeconds));
  }
  if (lesson.name == "harness") fields.fail("a lesson cannot be named harness, since its answer would be harness.cu");
  requireDistinctChecks(lesson, fields);
  for (const char* file : {"README.md", "starter.cu", "harness.cu"}) {
    if (!fileExists(lesson.file(file))) throw InputError(fmt::format("the lesson '{}' has no {}", folder, file));
    requireReadable(lesson.file(file), kMaxSourceFileBytes);
  }
  return lesson;
}

std::vector<Lesson> loadCourse(const std::string& course) {
  std::vector<Lesson> lessons;
  for (const fs::path& folder : lessonFolders(course)) lessons.push_back(loadLesson(folder));
  return lessons;
}

Lesson findLesson(const std::string& course, const std::string& which) {
  if (isLessonFolder(which)) return loadLesson(which);
  std::vector<std::string> names;
  for (const fs::path& folder : lessonFolders(course)) {
    names.push_back(splitFolderName(folder).second);
    if (which == names.back() || which == std::to_string(names.size())) return loadLesson(folder);
  }
  // What a shell completes for the student's own copy.
  if (which.ends_with('/') && which.size() > 1) return findLesson(course, which.substr(0, which.size() - 1));
  throw InputError(fmt::format("'{}' is neither a lesson nor a folder with a {}. The lessons are {}", which, kManifest,
                               fmt::join(names, ", ")));
}

}  // namespace warpscope::learn
