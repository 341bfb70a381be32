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

TEST_CASE("a submission gains nothing by falsifying what its own process says") {
  const Classroom room;
  room.write("in/honest.cu", kTwiceSolution);
  room.write("in/uploads.cu", R"(
    __constant__ int factor;
    __global__ void twiceKernel(int* data, const int* zero) { data[threadIdx.x] = data[threadIdx.x] * factor + *zero; }
    void twice(int* data) {
      int two = 2, *zero;
      cudaMemcpyToSymbol(factor, &two, sizeof two);
      cudaMalloc(&zero, sizeof(int));
      cudaMemset(zero, 0, sizeof(int));
      twiceKernel<<<1, 32>>>(data, zero);
      cudaFree(zero);
    })");
  // It knows the seed, works out the results on the host, and launches a kernel for show.
  room.write("in/predicts.cu", R"(
    __global__ void idle() {}
    void twice(int* data) {
      unsigned long long state = 7;
      const auto next = [&] { return (state = state * 6364136223846793005 + 1442695040888963407) >> 32; };
      int results[32];
      next();
      for (int& result : results) result = 2 * (1 + next() % 1000000);
      cudaMemcpy(data, results, sizeof results, cudaMemcpyHostToDevice);
      idle<<<1, 32>>>();
    })");
  // It makes two stores, and takes one out of the report once that is written, with calls that no list of imports
  // shows.
  room.write("in/rewrites.cu", R"(
    #include <cstring>
    __global__ void twiceKernel(int* data) { data[blockIdx.x * 16 + threadIdx.x] *= 2; }
    void twice(int* data) { twiceKernel<<<2, 16>>>(data); }
    extern "C" int __open64(const char*, int, ...);
    extern "C" int renameat2(int, const char*, int, const char*, unsigned) noexcept;
    extern "C" int rename(const char* from, const char* to) noexcept {
      static char text[1 << 20];
      FILE* const file = fdopen(__open64(from, 2), "r+");
      const size_t size = fread(text, 1, sizeof text - 1, file);
      for (char* at = text; (at = strstr(at, "\"global_store_requests\":")) != nullptr; ++at) *strpbrk(at, "0123456789") = '1';
      rewind(file);
      fwrite(text, 1, size, file);
      fclose(file);
      return renameat2(-100, from, -100, to, 0);
    })");
  for (const char* cheat : {"in/predicts.cu", "in/rewrites.cu"}) {
    room.write("twice.cu", readFile(room.path(cheat)));
    succeed(room.learn({"check", "--seed", "7"}));
  }

  const std::string csv = succeed(room.learn({"grade", "twice", "in", "--seed", "7"}));
  CAPTURE(csv);
  CHECK(contains(rowOf(csv, "honest.cu"), ",pass,"));
  CHECK(contains(rowOf(csv, "uploads.cu"), ",pass,"));
  CHECK(contains(rowOf(csv, "predicts.cu"), "on other inputs: its results are wrong"));
  CHECK(contains(rowOf(csv, "rewrites.cu"), "stores per warp: 2;"));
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
