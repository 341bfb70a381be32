#include <csignal>
#include <filesystem>

#include "tests/command/built_program.hpp"

namespace warpscope::test {
namespace {

// A sanitizer cannot start under a limit on memory.
#ifndef WARPSCOPE_SANITIZE

/// A file of zeros that takes no room on the disk.
void makeHuge(const Project& project, const std::string& name, uintmax_t bytes) {
  project.write(name, "");
  std::filesystem::resize_file(project.path(name), bytes);
}

TEST_CASE("a huge input is refused by name, with less memory than it would take") {
  const Project project;
  makeHuge(project, "huge", uintmax_t{3} << 30);
  makeHuge(project, "large", 1'000'000'000);
  makeHuge(project, "huge.cu", uintmax_t{3} << 30);
  makeHuge(project, "lesson/README.md", uintmax_t{3} << 30);
  project.write("lesson/lesson.json", R"({"format": 1, "title": "Long"})");
  project.write("small.cu", "");
  std::filesystem::create_symlink("/dev/zero", project.path("zero.cu"));
  const std::pair<const char*, const char*> cases[] = {
      {R"("$W" report huge)", "larger than 2 GiB"},
      {R"("$W" report large)", "not a warpscope report"},
      {R"("$W" diff /dev/zero /dev/zero)", "not a warpscope report"},
      {R"(yes | "$W" report -)", "not a warpscope report"},
      {R"("$W" validate small.cu --against huge)", "larger than 1 GiB"},
      {R"("$W" validate small.cu --against large)", "not a recording"},
      {R"("$W" validate small.cu --against /dev/zero)", "not a recording"},
      {R"("$W" validate huge.cu --against large)", "larger than 64 MiB"},
      {R"("$W" run huge.cu)", "larger than 64 MiB"},
      {R"("$W" cc -c huge.cu)", "larger than 64 MiB"},
      {R"("$W" cc -c zero.cu)", "a pipe or a device"},
      {R"("$W" run zero.cu)", "a pipe or a device"},
      {R"("$W" devices /dev/zero)", "larger than"},
      {R"("$W" learn show lesson)", "larger than 64 MiB"},
  };
  for (const auto& [command, reason] : cases) {
    INFO(std::string(command));
    checkRefused(shell(project, std::string("ulimit -v 1048576; ") + command), reason);
  }
}

TEST_CASE("a program runs under a limit on its address space, and its faults are still found") {
  const Project project;
  const ProcessResult many = shell(project, R"(ulimit -v 4194304; "$W" run "$P" -- many)");
  INFO(many.err);
  CHECK(many.out == "1 cudaErrorMemoryAllocation\n");
  CHECK(many.status == 128 + SIGSEGV);
  CHECK(contains(many.err, "error[host-access]"));
  CHECK(shell(project, R"(ulimit -v 4194304; "$P" return)").status == 1);
  CHECK(shell(project, R"(ulimit -v 4194304; "$P" return clean)").status == 0);
}

TEST_CASE("a limit that leaves no room is named") {
  const Project project;
  checkRefused(shell(project, R"(ulimit -v 500000; "$W" run "$P" -- return)"), "ulimit -v");
  checkRefused(shell(project, R"(ulimit -v 500000; "$P" return)"), "ulimit -v");
  checkRefused(shell(project, R"(ulimit -v 500000; "$W" cc main.cu)"), "ulimit -v");
  checkRefused(shell(project, R"(ulimit -d 200000; "$P" return)"), "ulimit -d");
}

#endif

TEST_CASE("a report that passes the limit on a file's size leaves no draft, and its errors are still shown") {
  const Project project;
  const ProcessResult result = shell(project, R"("$P" return; ulimit -f 40; WARPSCOPE_HTML=page "$P" return)");
  CHECK(result.status != 0);
  CHECK(contains(result.err.substr(result.err.find("File too large")), "error[out-of-bounds]"));
  CHECK(std::filesystem::is_empty(project.folder()));
}

}  // namespace
}  // namespace warpscope::test
