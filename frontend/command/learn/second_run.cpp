#include "frontend/command/learn/second_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <random>

#include "frontend/journal/journal.hpp"

namespace warpscope::learn {
namespace {

template <class T>
std::vector<double> valuesAs(const std::string& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return {values.begin(), values.end()};
}

constexpr std::array kElementTypes{valuesAs<float>,   valuesAs<double>,   valuesAs<int8_t>,  valuesAs<uint8_t>,
                                   valuesAs<int16_t>, valuesAs<uint16_t>, valuesAs<int32_t>, valuesAs<uint32_t>,
                                   valuesAs<int64_t>, valuesAs<uint64_t>};

/// Only for a journal that no student's code has left.
std::vector<std::string> bytesIn(const Attempt& attempt, JournalEntry::Kind kind) {
  return attempt.journal.empty() ? std::vector<std::string>() : bytesOf(unpackJournal(attempt.journal), kind);
}

}  // namespace

SecondRun::SecondRun(const Lesson& lesson, uint32_t seed, const Sandbox& sandbox)
    : lesson_(lesson),
      examiner_(lesson, seed, Examiner::Purpose::Grade, &sandbox),
      obstacle_(findObstacle(seed, sandbox)) {}

std::string SecondRun::findObstacle(uint32_t seed, const Sandbox& sandbox) {
  if (lesson_.hostData) return "its answers may work on the host";
  if (!fileExists(lesson_.file("solution.cu"))) return "it has no solution.cu";
  const Examiner usual(lesson_, seed, Examiner::Purpose::Reference, &sandbox);
  const Examiner secret(lesson_, seed, Examiner::Purpose::Reference, &sandbox, std::random_device()() | 1U);
  const Attempt solution = usual.examineOwn("solution.cu"), withSecrets = secret.examineOwn("solution.cu");
  const Attempt starter = usual.examineOwn("starter.cu");
  if (expectsOtherValues(solution.log, starter.log)) return "what it expects depends on the answer";
  const std::vector<std::string> inputs = bytesIn(solution, JournalEntry::Kind::Upload);
  const std::vector<std::string> startersInputs = bytesIn(starter, JournalEntry::Kind::Upload);
  if (!inputs.empty() && !startersInputs.empty() && inputs.front() != startersInputs.front())
    return "its inputs depend on the answer";

  usualJournal_ = solution.journal;
  secretJournal_ = withSecrets.journal;
  const std::vector<std::string> downloads = bytesIn(replay(solution), JournalEntry::Kind::Download);
  downloads_ = downloads.size();
  for (const ShownValues& expected : withSecrets.log.shown) {
    const size_t known = comparisons_.size();
    for (size_t i = known == 0 ? 0 : comparisons_.back().download + 1; i < downloads_ && comparisons_.size() == known;
         ++i) {
      const auto type =
          std::ranges::find_if(kElementTypes, [&](auto as) { return expected.isMetBy(as(downloads[i])); });
      if (type != kElementTypes.end()) comparisons_.push_back({i, *type, expected});
    }
    if (comparisons_.size() == known) return "its harness compares something other than a whole array's `read()`";
  }
  return comparisons_.empty() ? "its harness has no `expect`" : "";
}

Attempt SecondRun::replay(const Attempt& attempt) const {
  return examiner_.replay({attempt.journal, usualJournal_, secretJournal_});
}

std::string SecondRun::problemWith(const Attempt& replayed) const {
  const ContainedResult& run = replayed.lastStep;
  if (!replayed.report || (!run.succeeded() && !replayed.report->hasErrors()))
    return run.timedOut ? "it does not finish" : "it stops early: " + run.err.substr(0, run.err.find('\n'));
  const std::vector<std::string> downloads = bytesIn(replayed, JournalEntry::Kind::Download);
  if (downloads.size() != downloads_) return "it copies other data to the host than the harness does";
  const auto isWrong = [&](const Comparison& one) {
    return !one.expected.isMetBy(one.valuesOf(downloads[one.download]));
  };
  return std::ranges::any_of(comparisons_, isWrong) ? "its results are wrong" : "";
}

Assessment SecondRun::confirm(const Attempt& attempt, Assessment first) const {
  if (!obstacle_.empty() || shareOfPoints(lesson_, first) == 0) return first;
  Attempt second = attempt;
  const Attempt replayed = replay(attempt);
  if (replayed.report) {
    second.report = replayed.report;
    // Only the answer's own process has streams, and it cannot gain by its copies.
    second.report->transfers = attempt.report->transfers;
    second.report->timeline = attempt.report->timeline;
  }
  if (const std::string problem = problemWith(replayed); !problem.empty()) {
    const bool usesTextures = std::ranges::count(attempt.imports, "cudaCreateTextureObject") != 0;
    second.log.wrongCases.push_back(fmt::format("the grader's second run, of its kernels alone and on other inputs: {}",
                                                usesTextures ? "that has no textures, so mark it by hand" : problem));
  }
  Assessment confirmed = assess(lesson_, second);
  return shareOfPoints(lesson_, confirmed) < shareOfPoints(lesson_, first) ? confirmed : first;
}

}  // namespace warpscope::learn
