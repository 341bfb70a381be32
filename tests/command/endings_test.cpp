#include <csignal>

#include "tests/command/built_program.hpp"

namespace warpscope::test {
namespace {

Outcome runDirectly(const Arguments& arguments) {
  const TemporaryFolder folder;
  Command command{.arguments = {builtProgram()}, .environment = {{"WARPSCOPE_JSON", folder.file("report")}}};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  const ProcessResult result = runTool(command);
  return {result, loadReport(folder.file("report"))};
}

std::vector<Outcome> runBothWays(const Arguments& arguments) {
  return {runFile(builtProgram(), {}, arguments), runDirectly(arguments)};
}

void checkOverrunIsKept(const Outcome& outcome, int status) {
  INFO(outcome.err);
  CHECK(outcome.status == status);
  CHECK(outcome.find(FindingKind::OutOfBounds) != nullptr);
  const size_t shown = outcome.err.find("error[out-of-bounds]");
  CHECK(shown != std::string::npos);
  CHECK(shown == outcome.err.rfind("error[out-of-bounds]"));
}

TEST_CASE("an error is reported once, and fails the run, however the program ends") {
  for (const std::string how : {"_exit", "_Exit", "quick_exit", "handler", "exec", "exec-self", "exec-fails", "system",
                                "fork", "fork-exit", "thread"}) {
    CAPTURE(how);
    for (const Outcome& outcome : runBothWays({how})) checkOverrunIsKept(outcome, 1);
    for (const Outcome& outcome : runBothWays({how, "clean"})) {
      CHECK(outcome.status == 0);
      CHECK(!outcome.report.launches.empty());
    }
  }
}

TEST_CASE("an error outlives a fatal signal") {
  for (const int signal : {SIGPIPE, SIGALRM, SIGUSR1}) {
    for (const Outcome& outcome : runBothWays({"signal" + std::to_string(signal)})) {
      checkOverrunIsKept(outcome, 128 + signal);
    }
  }
  checkOverrunIsKept(runFile(builtProgram(), {}, {"signal9"}), 128 + SIGKILL);
}

TEST_CASE("a report covers all the processes of a run") {
  for (const Outcome& outcome : runBothWays({"fork"})) CHECK(outcome.report.kernels.size() == 2);
  const Project project;
  const ProcessResult script =
      shell(project, R"(mkdir in; "$W" run --json r.json sh -- -c 'cd in; "$P" signal9; "$P" return clean')");
  CHECK(script.status == 1);
  const Report report = loadReport(project.path("r.json"));
  CHECK(report.hasErrors());
  CHECK(report.launches.size() == 1);
}

TEST_CASE("a kernel that is still running at the end is in the report") {
  const Outcome outcome = runFile(builtProgram(), {}, {"thread", "clean"});
  CHECK(outcome.launchOf("endless").grid.count() == 1);
  CHECK(contains(outcome.err, "while a kernel was running"));
}

TEST_CASE("an error outlives os._exit in Python, which loads the library late") {
  const Project project;
  project.write("end.py",
                "import ctypes, os\nctypes.CDLL('libwarpscope.so').cudaGLGetDevices(0, 0, 0, 0)\nos._exit(0)\n");
  const Outcome outcome = runFile(project.path("end.py"));
  CHECK(outcome.status == 1);
  CHECK(outcome.find(FindingKind::Unsupported) != nullptr);
  CHECK(!contains(outcome.err, "killed"));
}

}  // namespace
}  // namespace warpscope::test
