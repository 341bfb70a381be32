#include "frontend/command/learn/attempt.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "frontend/journal/journal.hpp"
#include "frontend/session/options/run_options.hpp"
#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/toolchain/cuda/cached_program.hpp"
#include "report/json.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"

namespace warpscope::learn {
namespace {

constexpr double kLeastBuildSeconds = 60;

std::string problemWithFile(const std::string& path) {
  std::error_code error;
  const uintmax_t bytes = std::filesystem::file_size(path, error);
  if (error) return fmt::format("it cannot be read: {}", error.message());
  return bytes > kMaxAnswerBytes ? fmt::format("it is larger than {}", byteSize(kMaxAnswerBytes)) : "";
}

/// The compiler's first complaint, without the folder.
std::string firstError(const ContainedResult& step) {
  if (step.timedOut) return "the compiler did not finish in time";
  if (!step.excess.empty()) return "the compiler used " + step.excess;
  const std::vector<std::string> lines = splitLines(step.err);
  for (const std::string& line : lines) {
    const size_t error = line.find("error");
    if (error != std::string::npos) return line.substr(line.rfind('/', line.find(": ")) + 1);
  }
  return lines.empty() ? fmt::format("the compiler ended with status {}", step.status) : lines.front();
}

/// The names in the output of `nm -P` that have this type.
Words symbolsOfType(const std::string& listing, char type) {
  Words names;
  for (const std::string& line : splitLines(listing)) {
    const size_t space = line.find(' ');
    if (space != std::string::npos && line[space + 1] == type) names.push_back(line.substr(0, space));
  }
  return names;
}

/// A link that the answer left could lead to what it may not read by itself.
bool isPlainFile(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(std::filesystem::symlink_status(path, ignored));
}

std::string readIfPlain(const std::string& path) { return isPlainFile(path) ? tryReadFile(path).value_or("") : ""; }

std::string buildHarness(const Lesson& lesson, Examiner::Purpose purpose) {
  CompileOptions options;
  if (purpose == Examiner::Purpose::Reference) options.macros = {"-DWARPSCOPE_HARNESS_REFERENCE"};
  return readFile(cachedObject({lesson.file("harness.cu")}, options));
}

/// An answer that ends abruptly may leave anything here.
std::optional<Report> tryLoadReport(const std::string& path) {
  try {
    if (isPlainFile(path)) return loadReport(path);
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

Examiner::Examiner(const Lesson& lesson, uint32_t seed, Purpose purpose, const Sandbox* sandbox, uint32_t secret)
    : lesson_(lesson),
      seed_(seed),
      secret_(secret),
      purpose_(purpose),
      sandbox_(sandbox),
      harnessObject_(buildHarness(lesson, purpose)) {
  // The user's own settings must not reach the run. An empty variable counts as unset.
  RunOptions checked;
  for (const RunOption& option : runOptionTable()) {
    environment_[option.variable()] = "";
    if (option.flag == "device") option.apply(checked, lesson.device, lesson.file("lesson.json") + ": \"device\"");
  }
  environment_["NVCC_PREPEND_FLAGS"] = environment_["NVCC_APPEND_FLAGS"] = environment_["WARPSCOPE_COMPILER"] = "";
  environment_["WARPSCOPE_TOOLKIT"] = "none";  // Register counts would depend on whether ptxas is installed.
  environment_["WARPSCOPE_CACHE"] = installation::cacheFolder();
}

Attempt Examiner::examine(const std::string& answerFile, const TemporaryFolder& scratch) const {
  Attempt attempt{.buildProblem = problemWithFile(answerFile)};
  if (!attempt.buildProblem.empty()) return attempt;

  const double buildSeconds = std::max(kLeastBuildSeconds, lesson_.timeLimitSeconds);
  const auto build = [&](Words arguments) {
    attempt.lastStep = warpscope(std::move(arguments), buildSeconds, scratch);
    return attempt.lastStep.succeeded();
  };
  const auto failed = [&](std::string problem) {
    attempt.buildProblem = std::move(problem);
    return attempt;
  };

  const std::string object = scratch.file("answer.o"), program = scratch.file(lesson_.name + ".exe");
  const std::string source = answerFile.starts_with('-') ? "./" + answerFile : answerFile;
  Words compile{"cc", "-x", "cu", "-c", source, "-o", object};
  if (lesson_.device == "h100") compile.emplace_back("-arch=sm_90a");  // It only adds to what an answer may use.
  if (!build(compile)) {
    return failed(firstError(attempt.lastStep));
  }
  const std::string symbols = runProcess({.arguments = {"nm", "-P", object}}).out;
  attempt.imports = symbolsOfType(symbols, 'U');
  if (std::ranges::count(symbolsOfType(symbols, 'T'), "main") != 0) {
    return failed("it has a main function, and only the harness may");
  }
  writeFileAtomically(scratch.file("harness.o"), harnessObject_);
  if (!build({"cc", object, scratch.file("harness.o"), "-o", program})) {
    return failed("it does not link with the harness; keep the names and parameters of the starter's functions");
  }

  const std::string log = scratch.file("log"), values = scratch.file("values");
  Words arguments{std::to_string(seed_), log};
  if (purpose_ != Purpose::Check) append(arguments, {values, std::to_string(secret_)});
  run(program, arguments, scratch, attempt);
  attempt.log = parseHarnessLog(readIfPlain(log), readIfPlain(values));
  return attempt;
}

Attempt Examiner::examineOwn(const std::string& file) const {
  const TemporaryFolder scratch;
  std::filesystem::create_directory(scratch.file("lesson"));
  for (const auto& entry : std::filesystem::recursive_directory_iterator(lesson_.folder)) {
    const std::filesystem::path copy = scratch.file("lesson") / entry.path().lexically_relative(lesson_.folder);
    if (entry.is_directory()) std::filesystem::create_directory(copy);
    if (entry.is_regular_file() && entry.file_size() <= kMaxAnswerBytes)
      writeFileAtomically(copy, readFile(entry.path()));
  }
  return examine(scratch.file("lesson/" + file), scratch);
}

Attempt Examiner::replay(const std::vector<std::string>& journals) const {
  const TemporaryFolder scratch;
  Words files;
  for (const std::string& journal : journals)
    writeFileAtomically(files.emplace_back(scratch.file(fmt::format("{}.journal", files.size()))), journal);
  Attempt attempt;
  run(installation::libraryFolder() + "/replay", files, scratch, attempt);
  return attempt;
}

ContainedResult Examiner::warpscope(Words arguments, double seconds, const TemporaryFolder& scratch,
                                    const std::string& folder) const {
  arguments.insert(arguments.begin(), installation::program());
  Command command{std::move(arguments), environment_, folder};
  command.environment[kJournalVariable] = purpose_ == Purpose::Check ? "" : scratch.file("journal");
  return sandbox_ != nullptr ? sandbox_->run(command, seconds, scratch) : runContained(command, seconds);
}

void Examiner::run(const std::string& program, const Words& arguments, const TemporaryFolder& scratch,
                   Attempt& attempt) const {
  // One job, so that even a racy answer gives the same result for the same seed.
  // A kernel that hangs is stopped before the program is, so that the report can say where.
  const std::string json = scratch.file("report.json");
  Words words{"run",    "--quiet", "--jobs", "1", "--device", lesson_.device, "--seed", std::to_string(seed_),
              "--json", json};
  if (purpose_ == Purpose::Reference) append(words, {"--analysis", "off"});
  append(words, {"--timeout", fmt::format("{}", lesson_.timeLimitSeconds / 2), program, "--"});
  append(words, arguments);
  attempt.lastStep = warpscope(words, lesson_.timeLimitSeconds, scratch, scratch.path());
  attempt.report = tryLoadReport(json);
  attempt.journal = readIfPlain(scratch.file("journal"));
}

}  // namespace warpscope::learn
