#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpscope::learn {

inline constexpr int kLessonFormat = 1;
inline constexpr double kMaxTimeLimitSeconds = 86'400;

/// The checks that every lesson makes, before its goals.
inline constexpr std::string_view kBuildCheck = "build", kRunCheck = "run", kResultsCheck = "results",
                                  kFindingsCheck = "findings", kHostCheck = "host";

/// A bound on what an answer costs.
struct Goal {
  std::string name;                   ///< What is counted, as in "12 sectors".
  std::string text;                   ///< What holds when it is met.
  std::vector<std::string> measures;  ///< They are added up.
  std::string per;                    ///< A unit that the harness counts, or empty.
  std::optional<double> atLeast, atMost;
};

/// A folder of plain files, as docs/teaching.md describes it.
struct Lesson {
  std::string folder;
  std::string name;  ///< The folder's, without the number that orders it.
  std::string title;
  std::vector<Goal> goals;
  std::vector<std::string> hints;
  std::vector<std::string> starterFails;  ///< Names of checks and goals.
  std::string device = "h100";
  bool hostData = false;  ///< The exercise is to move data between the host and the device.
  double timeLimitSeconds = 30;

  std::string file(std::string_view fileName) const { return folder + '/' + std::string(fileName); }
  std::string answerName() const { return name + ".cu"; }
};

// These throw InputError, naming the file and the field at fault.

Lesson loadLesson(const std::string& folder);

/// The lessons in the subfolders of `course`, in order.
std::vector<Lesson> loadCourse(const std::string& course);

/// `which` is a lesson's folder, or else a name or a number in `course`.
Lesson findLesson(const std::string& course, const std::string& which);

}  // namespace warpscope::learn
