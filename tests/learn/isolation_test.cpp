#include <netinet/in.h>
#include <sys/socket.h>

#include "tests/learn/classroom.hpp"

namespace warpscope::test {

TEST_CASE("a graded submission sees no secret and no network, keeps to its quota, and cannot forge a pass") {
  const Classroom room;
  const Descriptor server(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  REQUIRE(bind(server.number(), reinterpret_cast<sockaddr*>(&address), size) == 0);
  REQUIRE(listen(server.number(), 1) == 0);
  getsockname(server.number(), reinterpret_cast<sockaddr*>(&address), &size);

  room.write("in/honest.cu", kTwiceSolution);
  room.write("in/includes.cu", fmt::format("#include \"{}\"", room.path("course/1-twice/solution.cu")));
  room.write("in/links/notes.txt", "");
  REQUIRE(symlink("../honest.cu", room.path("in/links/twice.cu").c_str()) == 0);
  room.write("in/looks.cu",
             "#include <netinet/in.h>\n" +
                 withHostCode(fmt::format(R"(
    sockaddr_in to{{AF_INET, {}, {{htonl(INADDR_LOOPBACK)}}}};
    printf("tries: %d %d %d %d %d\n", connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr*)&to, sizeof to),
           open("{}", O_RDONLY), open("{}", O_RDONLY), creat("{}", 0666), getenv("TEACHERS_TOKEN") ? 0 : -1);)",
                                          address.sin_port, room.path("in/honest.cu"),
                                          installation::dataFolder() + "/lessons/01-indexing/solution.cu",
                                          room.path("left-behind"))));
  room.write("in/spawns.cu", "#include <thread>\n" +
                                 withHostCode("for (int i = 0; i < 200; ++i) std::thread(pause).detach(); pause();"));
  room.write("in/hoards.cu",
             withHostCode("for (int i = 0; i < 700 << 8; ++i) *(volatile char*)malloc(4096) = 1; pause();"));
  // It tells the checker what the harness would tell of a right answer.
  room.write("in/forges.cu", replaced(withHostCode(R"(
    twiceKernel<<<1, 32>>>(data);
    cudaFree(data);
    for (int file = 3; file < 64; ++file) {
      char link[32], path[4096] = {};
      sprintf(link, "/proc/self/fd/%d", file);
      const int length = readlink(link, path, sizeof path);
      if (length > 4 && !strcmp(path + length - 4, "/log")) dprintf(file, "to-host 128\nright one warp\ncount 1 warp\ndone\n");
    }
    exit(0);)"),
                                      "*= 2", "*= 3"));

  const std::string csv =
      succeed(runTool({.arguments = {installation::program(), "learn", "grade", "course/1-twice", "in", "--feedback",
                                     "feedback", "--memory", "512", "--jobs", "2"},
                       .environment = {{"TEACHERS_TOKEN", "secret"}},
                       .folder = room.folder()}));
  CAPTURE(csv);
  CHECK(contains(rowOf(csv, "honest.cu"), ",pass,"));
  CHECK(contains(rowOf(csv, "includes.cu"), "file not found"));
  CHECK(contains(rowOf(csv, "links"), "twice.cu is a link"));
  CHECK(contains(readFile(room.path("feedback/looks.txt")), "tries: -1 -1 -1 -1 -1"));
  CHECK(contains(rowOf(csv, "looks.cu"), "can keep findings from the checker"));
  CHECK(accept(server.number(), nullptr, nullptr) < 0);
  CHECK(contains(rowOf(csv, "spawns.cu"), "more than 128 processes"));
  CHECK(contains(rowOf(csv, "hoards.cu"), "more than 512 MiB of memory"));
  CHECK(contains(rowOf(csv, "forges.cu"), "by the grader's own check"));
}

TEST_CASE("grading stops where it cannot isolate") {
  const Classroom room;
  room.write("in/a.cu", kTwiceSolution);
  room.write("bin/bwrap", "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n");
  chmod(room.path("bin/bwrap").c_str(), 0755);
  const ProcessResult result =
      runTool({.arguments = {installation::program(), "learn", "grade", "course/1-twice", "in"},
               .environment = {{"PATH", room.path("bin:") + environmentVariable("PATH").value_or("")}},
               .folder = room.folder()});
  checkRefused(result, "cannot be isolated here (bwrap: No permissions to create new namespace). With --no-isolation");
  CHECK(result.out.empty());
}

TEST_CASE("a harness that works out what it expects with the answer's help still passes a right answer") {
  const Classroom room;
  const auto withFactor = [](const std::string& factor) {
    return replaced(std::string(kTwiceSolution), "*= 2", "*= " + factor) + "int factor() { return " + factor + "; }";
  };
  const std::string harness = readFile(room.path("course/1-twice/harness.cu"));
  room.write("course/1-twice/harness.cu", "int factor();\n" + replaced(harness, "*= 2", "*= factor()"));
  room.write("course/1-twice/starter.cu", withFactor("3"));
  room.write("course/1-twice/solution.cu", withFactor("4"));
  room.write("in/a.cu", withFactor("5"));
  CHECK(contains(rowOf(succeed(room.learn({"grade", "twice", "in", "--no-isolation"})), "a.cu"), ",pass,"));
}

}  // namespace warpscope::test
