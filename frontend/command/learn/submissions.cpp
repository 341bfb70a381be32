#include "frontend/command/learn/submissions.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <regex>
#include <set>

#include "frontend/command/learn/archives.hpp"
#include "frontend/command/learn/file_names.hpp"
#include "sim/base/error.hpp"
#include "sim/base/stable_sort.hpp"

namespace warpscope::learn {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kGradescopeIndex = "submission_metadata.yml";

struct Handed {
  Student student;
  Upload upload;
};

/// "Ada Lovelace_4711_assignsubmission_file_" is a folder, or the start of a file's name.
std::optional<Handed> fromMoodle(const fs::path& path) {
  static const std::regex kName(R"((.*?)_(?:(\d+)_)?assign(?:submission|feedback)_[a-z]+_?(.*))");
  const std::string name = path.filename();
  std::smatch parts;
  if (!std::regex_match(name, parts, kName)) return std::nullopt;
  return Handed{{parts[1], parts[2]}, {path, parts[3]}};
}

/// "lovelaceada_LATE_4711_90210_answer-1.cu" has the numbers of the user and of the upload. Canvas adds the "-1" to a
/// name that the student has used before. Text that was typed in has no number of its own.
std::optional<Handed> fromCanvas(const fs::path& path) {
  static const std::regex kName(R"((?:(.*?)_)??(late_)?(\d+)_(?:(\d{1,18})_(.+)|(?:text|link)\.html))",
                                std::regex::icase),
      kRepeat(R"(-\d{1,3}(\.\w+)$)");
  const std::string name = path.filename();
  std::smatch parts;
  if (!std::regex_match(name, parts, kName)) return std::nullopt;
  return Handed{{parts[1].matched ? parts[1] : parts[3], parts[3]},
                {path, std::regex_replace(parts[5].str(), kRepeat, "$1"), parts[4].matched ? std::stoll(parts[4]) : 0,
                 parts[2].matched}};
}

std::optional<Handed> fromExport(const fs::path& path) {
  std::optional<Handed> handed = fromMoodle(path);
  return handed ? handed : fromCanvas(path);
}

/// "anna_bak.cu" is a backup only beside Anna's own entry. By itself it may be the work of Anna Bak.
Handed fromPlainName(const fs::path& path, bool isFolder, const std::set<std::string>& originals) {
  Original original = originalOf(path.filename(), isFolder);
  if (original.copy < 0 && !originals.contains(original.stem)) {
    const std::string name = path.filename();
    original = {name.substr(0, name.size() - original.extension.size())};
  }
  return {{original.stem, ""}, {path, path.filename(), original.copy}};
}

std::vector<fs::path> entriesOf(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (!isClutter(entry.path())) entries.push_back(entry.path());
  }
  if (error) throw InputError(fmt::format("cannot read '{}': {}", folder.string(), error.message()));
  std::ranges::sort(entries);
  return entries;
}

/// Each "submission_4711" folder has an entry in the index. A student who is in several counts in the latest.
std::vector<Submission> readGradescope(const fs::path& folder) {
  const std::string indexPath = folder / kGradescopeIndex;
  std::map<std::pair<size_t, std::string>, std::vector<Student>, std::greater<>> latestFirst;
  for (const fs::path& entry : entriesOf(folder)) {
    const std::string name = entry.filename();
    if (fs::is_directory(entry)) latestFirst[{name.size(), name}] = {};
  }
  try {
    for (const auto& entry : YAML::Load(readFile(indexPath))) {
      const std::string name = fs::path(entry.first.as<std::string>()).filename();
      for (const YAML::Node& submitter : entry.second[":submitters"]) {
        const auto text = [&](const char* key) {
          return submitter[key] && submitter[key].IsScalar() ? submitter[key].Scalar() : "";
        };
        latestFirst[{name.size(), name}].push_back(
            {text(":name"), text(":sid").empty() ? text(":email") : text(":sid")});
      }
    }
  } catch (const YAML::Exception& error) {
    throw InputError(fmt::format("{}: {}", indexPath, error.what()));
  }
  std::vector<Submission> all;
  std::set<std::pair<std::string, std::string>> seen;
  for (auto& [key, students] : latestFirst) {
    if (students.empty()) students.push_back({key.second, ""});
    std::erase_if(students, [&](const Student& student) { return !seen.emplace(student.name, student.id).second; });
    if (!students.empty()) all.push_back({students, {{folder / key.second, key.second}}});
  }
  std::ranges::sort(all, {}, [](const Submission& submission) { return submission.students[0].name; });
  return all;
}

Submissions readByNames(const fs::path& folder) {
  const std::vector<fs::path> entries = entriesOf(folder);
  // A plain name, such as one with a date in it, may look like an export's by chance.
  const bool isExport =
      2 * std::ranges::count_if(entries, [](const fs::path& path) { return fromExport(path).has_value(); }) >
      std::ssize(entries);
  Submissions found;
  std::map<std::pair<std::string, std::string>, Submission> byStudent;
  std::error_code ignored;
  std::set<std::string> originals;
  for (const fs::path& path : entries) {
    const Original original = originalOf(path.filename(), fs::is_directory(path, ignored));
    if (original.copy >= 0) originals.insert(original.stem);
  }
  for (const fs::path& path : entries) {
    const bool isFolder = fs::is_directory(path, ignored);
    std::optional<Handed> handed = isExport ? fromExport(path) : fromMoodle(path);
    if (!handed && (path.filename() == "harness.cu" || lowerCase(path.extension()) == ".csv")) continue;
    if (!handed && isHeader(path)) {
      found.sharedHeaders.push_back(path);
    } else if (!handed && isExport && !isFolder && !isCudaSource(path)) {
      found.passedOver.push_back(path.filename());
    } else {
      // A student who sent a file of the wrong kind must not drop off the list.
      if (!handed) handed = fromPlainName(path, isFolder, originals);
      Submission& submission = byStudent[{handed->student.name, handed->student.id}];
      submission.students = {handed->student};
      submission.uploads.push_back(handed->upload);
    }
  }
  found.all.reserve(byStudent.size());
  for (auto& [key, submission] : byStudent) {
    stableSortBy(submission.uploads, &Upload::order);
    found.all.push_back(std::move(submission));
  }
  return found;
}

/// An archive often has one folder around everything, and so has Gradescope's export when it is unpacked.
fs::path withoutWrapper(const fs::path& folder, bool wasArchive) {
  const std::vector<fs::path> entries = entriesOf(folder);
  if (entries.size() != 1 || !fs::is_directory(entries[0])) return folder;
  return fileExists(entries[0] / kGradescopeIndex) || (wasArchive && !fromMoodle(entries[0])) ? entries[0] : folder;
}

}  // namespace

Submissions findSubmissions(const std::string& place, const TemporaryFolder& scratch) {
  std::error_code ignored;
  const bool wasArchive = isArchive(place) && fs::is_regular_file(place, ignored);
  if (wasArchive) {
    const std::string problem = unpack(absolutePath(place), scratch, nullptr);
    if (!problem.empty()) throw InputError(fmt::format("cannot unpack '{}': {}", place, problem));
  }
  const fs::path folder = withoutWrapper(wasArchive ? scratch.file(kUnpacked) : place, wasArchive);
  Submissions found = fileExists(folder / kGradescopeIndex) ? Submissions{readGradescope(folder)} : readByNames(folder);
  if (found.all.empty()) throw InputError(fmt::format("'{}' has no .cu file and no subfolder", place));
  return found;
}

}  // namespace warpscope::learn
