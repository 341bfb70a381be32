#include <CLI/CLI.hpp>
#include <functional>
#include <memory>

#include "frontend/command/flags.hpp"
#include "frontend/command/learn/commands.hpp"

namespace warpscope {

void addLearnCommand(CLI::App& app, int& exitStatus) {
  const auto options = std::make_shared<learn::Options>();
  CLI::App& command = *app.add_subcommand("learn", "Lessons in GPU programming, with exercises that check themselves");
  command.require_subcommand(0, 1);
  command.add_option("--lessons", options->course, "A folder of lessons, in place of warpscope's own")
      ->envname("WARPSCOPE_LESSONS")
      ->type_name("FOLDER");
  command.callback([options, &command] {
    if (command.get_subcommands().empty()) learn::list(*options);
  });

  using Action = std::function<void(const learn::Options&)>;
  const auto add = [&](const char* name, const char* help, const Action& action) -> CLI::App& {
    return *command.add_subcommand(name, help)->fallthrough()->callback([options, action] { action(*options); });
  };
  const auto failingUnless = [&](bool (*holds)(const learn::Options&)) {
    return [holds, &exitStatus](const learn::Options& asked) { exitStatus = holds(asked) ? 0 : kExitFailure; };
  };
  const auto takesLesson = [&](CLI::App& subcommand, const std::string& otherwise = {}) {
    subcommand.add_option("lesson", options->lesson, "A lesson's name, number or folder" + otherwise)
        ->required(otherwise.empty());
  };
  const auto runsAnswers = [&](CLI::App& subcommand) {
    subcommand.add_option("--seed", options->seed, "Draw the same inputs as an earlier check")->type_name("N");
    subcommand.add_option("--timeout", options->timeLimitSeconds, "How long an answer may run (the lesson's limit)")
        ->type_name("SECONDS");
  };
  const std::string here = " (the one whose answer is in this folder)";

  add("list", "List the lessons", learn::list);
  takesLesson(add("show", "Print a lesson's page", learn::show), here);

  CLI::App& copy = add("copy", "Copy a lesson's page and exercise to a folder of your own", learn::copy);
  takesLesson(copy);
  copy.add_option("folder", options->path, "Where to put them (a new folder with the lesson's name)");

  CLI::App& hint = add("hint", "Give a hint", learn::hint);
  takesLesson(hint, here);
  hint.add_option("count", options->hints, "Give the first N hints (the next one)")
      ->check(CLI::Range(1, 1000).description(""));

  CLI::App& check = add("check", "Check your answer by its results and its counters", failingUnless(learn::check));
  takesLesson(check, here);
  check.add_option("file", options->path, "Your answer (LESSON.cu, here or in the lesson's copy)");
  runsAnswers(check);

  CLI::App& grade = add("grade", "Grade a class's submissions into a CSV table", learn::grade);
  takesLesson(grade);
  grade
      .add_option("folder", options->path,
                  "An export of Canvas, Moodle or Gradescope, or a folder with a file or a subfolder for each student")
      ->required();
  grade.add_option("--csv", options->csv, "Write the table here (standard output)")->type_name("FILE");
  grade.add_option("--feedback", options->feedback, "Write a file for each student into this folder")
      ->type_name("FOLDER");
  grade
      .add_option("--gradescope", options->gradescope, "Take the folder as one submission, and write results.json here")
      ->type_name("FILE");
  grade.add_option("--points", options->points, "What a pass is worth (100)")->type_name("N");
  grade.add_option("--jobs", options->jobs, "How many submissions to grade at once (one for each core)")
      ->check(CLI::Range(1, 1024).description(""))
      ->type_name("N");
  grade.add_option("--memory", options->memoryMebibytes, "How much memory a submission may use (4096)")
      ->check(CLI::Range(1, 1 << 24).description(""))
      ->type_name("MIB");
  grade.add_flag("--no-isolation", options->noIsolation, "Run submissions without bubblewrap, with your own rights");
  grade.add_option("--user", options->user, "As root: run submissions as this user")->type_name("NAME");
  runsAnswers(grade);

  CLI::App& verify = add("verify", "Test a lesson: its starter must fail as stated, and its solution pass",
                         failingUnless(learn::verify));
  takesLesson(verify, " (all of them)");
  runsAnswers(verify);
}

}  // namespace warpscope
