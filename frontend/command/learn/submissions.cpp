#include "frontend/command/learn/submissions.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <filesystem>

#include "sim/base/error.hpp"

namespace warpscope::learn {
namespace {

namespace fs = std::filesystem;

bool equalsAnyCase(const fs::path& part, const std::string& name) {
  return strcasecmp(part.c_str(), name.c_str()) == 0;
}

/// What editors and archivers leave beside a student's work.
bool isClutter(const fs::path& path) {
  return path.filename().string().starts_with('.') || path.filename() == "__MACOSX" || path.filename() == "harness.cu";
}

Submission submissionIn(const Lesson& lesson, const fs::path& folder) {
  std::vector<std::string> sources, named;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const fs::path& path = entry->path();
    if (isClutter(path)) {
      entry.disable_recursion_pending();
    } else if (equalsAnyCase(path.extension(), ".cu")) {
      sources.push_back(path.lexically_relative(folder));
      if (equalsAnyCase(path.filename(), lesson.answerName())) named.push_back(sources.back());
    }
  }
  const std::string name = folder.filename();
  if (error) return {name, "", fmt::format("the folder cannot be read: {}", error.message())};
  std::vector<std::string>& candidates = named.empty() ? sources : named;
  if (candidates.size() == 1) return {name, folder / candidates[0]};
  if (candidates.empty()) return {name, "", "there is no .cu file"};
  std::ranges::sort(candidates);
  return {name, "",
          fmt::format("there should be one {}, and there are {}", lesson.answerName(), fmt::join(candidates, ", "))};
}

}  // namespace

std::vector<Submission> findSubmissions(const Lesson& lesson, const std::string& folder) {
  std::vector<Submission> submissions;
  std::error_code error, ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const fs::path& path = entry.path();
    const std::string name = path.filename();
    if (isClutter(path) || equalsAnyCase(path.extension(), ".csv")) continue;
    if (entry.is_directory(ignored)) {
      submissions.push_back(submissionIn(lesson, path));
    } else if (equalsAnyCase(path.extension(), ".cu")) {
      submissions.push_back({name, path});
    } else {
      // A student who sent an archive must not drop off the list.
      submissions.push_back({name, "", "it is neither a .cu file nor a folder"});
    }
  }
  if (error) throw InputError(fmt::format("cannot read '{}': {}", folder, error.message()));
  if (submissions.empty()) throw InputError(fmt::format("'{}' has no .cu file and no subfolder", folder));
  std::ranges::sort(submissions, {}, &Submission::name);
  return submissions;
}

}  // namespace warpscope::learn
