#include <doctest/doctest.h>

#include <algorithm>
#include <regex>
#include <set>

#include "sim/base/text_file.hpp"
#include "tests/support/end_to_end.hpp"

namespace warpscope::test {
namespace {

std::string pathOf(const std::string& name) { return projectFile("tests/streams/programs/" + name); }

bool says(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

void checkClean(const Outcome& outcome, const std::string& output = "done\n") {
  INFO(outcome.err);
  CHECK(outcome.out == output);
  CHECK(outcome.status == 0);
  CHECK(outcome.find(FindingKind::MissingWait) == nullptr);
}

/// Each marked line gets a finding, there are no others, and none is left once the program waits.
Outcome checkMarks(const std::string& name, const Arguments& options = {}) {
  checkClean(runFile(pathOf(name), options, {"waits"}));
  Outcome faulty = runFile(pathOf(name), options);
  INFO(faulty.err);
  const std::vector<std::string> lines = splitLines(readFile(pathOf(name)));
  std::set<const Finding*> expected;
  for (uint32_t line = 2; line <= lines.size(); ++line) {
    if (!says(lines[line - 1], "// wait: ")) continue;
    CHECK_MESSAGE(faulty.find(FindingKind::MissingWait, line) != nullptr, lines[line - 1]);
    expected.insert(faulty.find(FindingKind::MissingWait, line));
  }
  CHECK(std::ranges::count(faulty.report.findings, FindingKind::MissingWait, &Finding::kind) == expected.size());
  CHECK(faulty.status == 1);
  return faulty;
}

const Finding& at(const Outcome& outcome, FindingKind kind, const std::string& name, const std::string& comment) {
  const Finding* finding = outcome.find(kind, lineOf(readFile(pathOf(name)), "// " + comment));
  REQUIRE_MESSAGE(finding != nullptr, comment, "\n", outcome.err);
  return *finding;
}

TEST_CASE("a missing wait is found between streams, devices and nodes, and between the host and the card") {
  const Outcome outcome = checkMarks("missing_waits.cu", {"--device", "h100", "--device", "h100"});
  const auto wait = [&](const char* name) {
    return at(outcome, FindingKind::MissingWait, "missing_waits.cu", std::string("wait: ") + name);
  };
  CHECK(wait("streams").message ==
        "the kernel `consume` in stream 2 of device 0 reads device memory that the kernel `produce` in stream 1 of "
        "device 0 writes, and neither waits for the other");
  CHECK(wait("streams").notes.front() == "both use bytes 0 to 255 of an allocation of 512 bytes");
  CHECK(says(wait("streams").fix, "cudaStreamWaitEvent"));
  CHECK(says(wait("nodes").fix, "cudaGraphAddDependencies"));
  CHECK(says(wait("staging").message, "host code writes pinned memory that a copy"));
  CHECK(wait("time").severity == Severity::Warning);
  CHECK(wait("output").severity == Severity::Warning);
  CHECK(outcome.out.empty());
}

TEST_CASE("a missing wait is found between parent and child grids") { checkMarks("children.cu", {"-rdc=true"}); }

TEST_CASE("a missing wait is found between OpenCL's queues, and after a command that does not block") {
  checkMarks("queues.c");
  const Outcome stuck = runFile(pathOf("queues.c"), {}, {"deadlock"});
  CHECK(says(at(stuck, FindingKind::Deadlock, "queues.c", "never returns").fix, "clSetUserEventStatus"));
  CHECK(stuck.out == "done\n");
}

TEST_CASE("each thread can have a default stream of its own") {
  checkMarks("per_thread.cu", {"--default-stream", "per-thread"});
}

TEST_CASE("the headers give every call that takes a stream its per-thread name") {
  const std::string renamed = readFile(projectFile("frontend/cuda/include/warpscope_host/per_thread_stream.h"));
  const std::string header = readFile(projectFile("frontend/cuda/include/cuda_runtime_api.h"));
  const std::regex call(R"(cudaError_t (cuda(Memcpy|Memset)\w*|\w+Async|cudaLaunch\w*Kernel\w*)\()");
  for (std::sregex_iterator match(header.begin(), header.end(), call), end; match != end; ++match)
    CHECK_MESSAGE(says(renamed, " " + match->str(1) + " "), match->str(1));
}

TEST_CASE("generated programs get the verdicts that they were built to have") {
  checkClean(runFile(pathOf("generated.cu"), {}, {"300"}), "many faulty, 0 misses, 0 false alarms\n");
  checkClean(runFile(pathOf("generated.cu"), {"--seed", "3"}, {"100"}), "many faulty, 0 misses, 0 false alarms\n");
}

TEST_CASE("kernels, host functions and the host wait for each other") {
  checkClean(runFile(pathOf("waiting.cu")));
  checkClean(runFile(pathOf("waiting.cu"), {"--seed", "1", "--jobs", "3"}));
  checkClean(runFile(pathOf("waiting.cu"), {"--analysis", "off"}));
}

TEST_CASE("a kernel that waits for one behind it in its stream is a deadlock") {
  const Outcome outcome = runFile(pathOf("waiting.cu"), {}, {"deadlock"});
  CHECK(&at(outcome, FindingKind::Deadlock, "waiting.cu", "polls") ==
        &at(outcome, FindingKind::Deadlock, "waiting.cu", "behind"));
  CHECK(outcome.out == "done\n");
}

TEST_CASE("a fault and a kernel's output show at the next wait") {
  CHECK(runFile(pathOf("waiting.cu"), {}, {"fault"}).out == "done\n");
  checkClean(runFile(pathOf("waiting.cu"), {}, {"output"}), "host\nkernel 1\ndone\n");
}

TEST_CASE("a kernel that sleeps takes that long") { checkClean(runFile(pathOf("waiting.cu"), {}, {"sleep"})); }

TEST_CASE("unordered kernels run in the order of their issue, or in the one that a seed picks") {
  const auto order = [](const Arguments& options) { return runFile(pathOf("waiting.cu"), options, {"order"}).out; };
  CHECK(order({}) == "2222222222222222done\n");
  const std::string seeded = order({"--seed", "5", "--jobs", "1"});
  CHECK(says(seeded, "1"));
  CHECK(seeded == order({"--seed", "5", "--jobs", "4"}));
}

TEST_CASE("captures and graphs refuse what a card refuses") {
  const Outcome outcome = runFile(pathOf("graph_rules.cu"));
  CHECK(outcome.out == "done\n");
  CHECK(at(outcome, FindingKind::UseAfterFree, "graph_rules.cu", "too late").count == 1);
  CHECK(outcome.errors().size() == 1);
}

}  // namespace
}  // namespace warpscope::test
