#include "frontend/command/learn/answer_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "frontend/command/learn/archives.hpp"
#include "frontend/command/learn/attempt.hpp"
#include "frontend/command/learn/file_names.hpp"
#include "sim/base/text.hpp"

namespace warpscope::learn {
namespace {

namespace fs = std::filesystem;

struct StudentFile {
  fs::path path, name;  ///< Where it is, and its place among the student's other files.
  const Upload* upload;
  bool wasPacked = false;

  Original original() const { return originalOf(name.filename()); }

  bool isBackup() const {
    return original().copy < 0 || std::ranges::any_of(
                                      name.parent_path(),
                                      [](const fs::path& part) {
                                        const std::string folder = lowerCase(part);
                                        return folder == "old" || folder == "backup" || folder == "backups" ||
                                               originalOf(folder, true).copy < 0;
                                      });
  }
};

/// The sources in a student's uploads, the latest last.
class StudentFiles {
 public:
  StudentFiles(const Submission& submission, const Sandbox& sandbox) : sandbox_(sandbox) {
    std::error_code ignored;
    for (const Upload& upload : submission.uploads) {
      if (fs::is_directory(upload.path, ignored)) {
        addFolder(upload.path, upload, false);
      } else {
        addFile({upload.path, upload.name, &upload});
      }
    }
  }

  std::vector<StudentFile> files;
  std::string problem;  ///< With some part that could not be read.

 private:
  void addFolder(const fs::path& folder, const Upload& upload, bool wasPacked) {
    std::error_code error, ignored;
    for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
      const fs::path& path = entry->path();
      if (isClutter(path)) {
        entry.disable_recursion_pending();
      } else if (entry->is_symlink(ignored)) {
        // It could lead to the solution, or to another student's answer.
        if (isCudaSource(path)) problem = fmt::format("{} is a link", path.filename().string());
      } else if (!entry->is_directory(ignored)) {
        addFile({path, path.lexically_relative(folder), &upload, wasPacked});
      }
    }
    if (error) problem = fmt::format("the folder cannot be read: {}", error.message());
  }

  void addFile(const StudentFile& file) {
    constexpr size_t kMostArchives = 8;
    if (isCudaSource(file.name) || isHeader(file.name)) files.push_back(file);
    if (!isArchive(file.name) || !fs::is_regular_file(file.path) || unpacked_.size() == kMostArchives) return;
    const TemporaryFolder& scratch = unpacked_.emplace_back();
    if (const std::string cause = unpack(file.path, scratch, &sandbox_); !cause.empty()) {
      problem = fmt::format("{} cannot be unpacked: {}", file.name.string(), cause);
    } else {
      addFolder(scratch.file(kUnpacked), *file.upload, true);
    }
  }

  const Sandbox& sandbox_;
  std::list<TemporaryFolder> unpacked_;
};

/// The files that are likeliest to be the answer. There should be one.
std::vector<StudentFile> candidatesAmong(std::vector<StudentFile> files, const Lesson& lesson) {
  const auto stemOf = [](const StudentFile& file) { return lowerCase(file.original().stem); };
  std::erase_if(files, [&](const StudentFile& file) { return !isCudaSource(file.name) || stemOf(file) == "harness"; });
  const auto rankOf = [&](const StudentFile& file) {
    return std::tuple(!file.isBackup(), stemOf(file) == lowerCase(lesson.name), file.upload->order, !file.wasPacked,
                      file.original().copy);
  };
  if (files.empty()) return files;
  const auto best = rankOf(std::ranges::max(files, {}, rankOf));
  std::erase_if(files, [&](const StudentFile& file) { return rankOf(file) != best; });
  return files;
}

/// False if it is no file that an answer could be.
bool copySource(const fs::path& from, const fs::path& to) {
  std::error_code error;
  if (fs::file_size(from, error) > kMaxAnswerBytes) return false;
  const std::optional<std::string> content = tryReadFile(from);
  fs::create_directories(to.parent_path(), error);
  if (!content || error) return false;
  writeFileAtomically(to, *content);
  return true;
}

}  // namespace

StagedAnswer stageAnswer(const Lesson& lesson, const Submission& submission,
                         const std::vector<std::string>& sharedHeaders, const std::string& folder,
                         const Sandbox& sandbox) {
  const StudentFiles own(submission, sandbox);
  const std::vector<StudentFile> candidates = candidatesAmong(own.files, lesson);
  if (candidates.empty())
    return {submission.uploads.back(), "", own.problem.empty() ? "there is no .cu file" : own.problem};
  if (candidates.size() > 1) {
    std::vector<std::string> names(candidates.size());
    std::ranges::transform(candidates, names.begin(), &StudentFile::name);
    std::ranges::sort(names);
    return {submission.uploads.back(), "",
            fmt::format("there should be one {}, and there are {}", lesson.answerName(), fmt::join(names, ", "))};
  }

  for (const fs::path header : sharedHeaders) copySource(header, folder / header.filename());
  for (const StudentFile& file : own.files) copySource(file.path, folder / file.name);
  const StudentFile& answer = candidates[0];
  // The examiner says what is wrong with a file that cannot be copied.
  const bool isCopied = copySource(answer.path, folder / answer.name);
  if (!isCopied && answer.wasPacked)
    return {*answer.upload, "", "it cannot be read, or is larger than " + byteSize(kMaxAnswerBytes)};
  return {*answer.upload, isCopied ? folder / answer.name : answer.path};
}

}  // namespace warpscope::learn
