#pragma once

#include "frontend/command/learn/commands.hpp"
#include "frontend/command/learn/lesson.hpp"
#include "viz/page.hpp"

/// What the student's and the teacher's commands share.
namespace warpscope::learn {

std::string courseOf(const Options& options);

/// Those whose answer is in the current folder.
std::vector<Lesson> lessonsAnsweredHere(const Options& options);

/// With the options's time limit, if it has one.
Lesson lessonOf(const Options& options);

/// A new one each time, unless the options gives it.
uint32_t seedOf(const Options& options);

/// A page for stdout.
Page newPage();
void print(std::string_view text);

}  // namespace warpscope::learn
