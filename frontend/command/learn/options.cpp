#include "frontend/command/learn/options.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <random>

#include "frontend/system/descriptor.hpp"
#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "sim/base/error.hpp"

namespace warpscope::learn {

std::string courseOf(const Options& options) {
  return options.course.empty() ? installation::dataFolder() + "/lessons" : options.course;
}

std::vector<Lesson> lessonsAnsweredHere(const Options& options) {
  std::vector<Lesson> lessons = loadCourse(courseOf(options));
  std::erase_if(lessons, [](const Lesson& lesson) { return !fileExists(lesson.answerName()); });
  return lessons;
}

Lesson lessonOf(const Options& options) {
  const std::vector<Lesson> meant = options.lesson.empty() ? lessonsAnsweredHere(options)
                                                           : std::vector{findLesson(courseOf(options), options.lesson)};
  if (meant.size() != 1) {
    throw InputError(fmt::format("name a lesson: this folder holds {}. `warpscope learn` lists them",
                                 meant.empty() ? "no answer" : "answers to several"));
  }
  Lesson lesson = meant.front();
  lesson.timeLimitSeconds = options.timeLimitSeconds.value_or(lesson.timeLimitSeconds);
  if (!std::isnormal(lesson.timeLimitSeconds) || lesson.timeLimitSeconds < 0 ||
      lesson.timeLimitSeconds > kMaxTimeLimitSeconds) {
    throw InputError(fmt::format("--timeout takes seconds above 0 and at most {}", kMaxTimeLimitSeconds));
  }
  return lesson;
}

uint32_t seedOf(const Options& options) {
  constexpr uint32_t kSeeds = 1'000'000'000;  // Few enough digits for a spreadsheet to show them all.
  return options.seed ? *options.seed : std::random_device()() % kSeeds;
}

Page newPage() {
  static const TextOptions kOptions = textOptionsFor(STDOUT_FILENO);
  return Page(kOptions);
}

void print(std::string_view text) {
  if (Descriptor(dup(STDOUT_FILENO)).writeAll(text)) return;
  throw InputError(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
}

}  // namespace warpscope::learn
