// No older toolkit is at hand, so a library of empty functions lends the program that runtime's name and symbol
// version.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <map>

#include "frontend/system/installation.hpp"
#include "sim/base/text.hpp"
#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

constexpr std::string_view kProgram = R"(
  #include <stdio.h>
  #include <string.h>
  int main(void) {
    union { char bytes[1100]; int words[1]; } properties;
    memset(&properties, 7, sizeof properties);
    PROPERTIES(&properties, 0);
    printf("%s %d %d %d\n", properties.bytes, properties.words[360 / 4], properties.words[388 / 4], properties.bytes[SIZE]);

    void *memory, *graph, *nodes[2], *executable;
    cudaMallocManaged(&memory, 4096L, 1);
    printf("%d %d\n", cudaMemPrefetchAsync(memory, 4096L, -1, NULL), cudaMemAdvise(memory, 4096L, 3, 0));
    struct { int type, device; void *onDevice, *onHost; long guard; } attributes = {.guard = 7};
    cudaPointerGetAttributes(&attributes, memory);
    printf("%d %ld\n", attributes.type, attributes.guard);

    cudaGraphCreate(&graph, 0);
    cudaGraphAddEmptyNode(nodes, graph, NULL, 0L), cudaGraphAddEmptyNode(nodes + 1, graph, NULL, 0L);
    cudaGraphAddDependencies(graph, nodes, nodes + 1, 1L);
    size_t edges = 0;
    cudaGraphGetEdges(graph, NULL, NULL, &edges);
    printf("%zu %d\n", edges, cudaGraphInstantiate(&executable, graph, INSTANTIATION));
    cudaMemAdvise(memory, 4096L, 99, 0);
    return cudaFree(memory);
  })";

TEST_CASE("programs that were linked with CUDA 11's or 12's runtime get that runtime's calls") {
  const std::pair<std::string, std::string> runtimes[] = {
      {"libcudart.so.11.0",
       "#define PROPERTIES cudaGetDeviceProperties\n#define SIZE 728\n#define INSTANTIATION nodes, NULL, 0L\n"},
      {"libcudart.so.12",
       "#define PROPERTIES cudaGetDeviceProperties_v2\n#define SIZE 1032\n#define INSTANTIATION 0L\n"}};
  for (const auto& [library, definitions] : runtimes) {
    const Project project;
    std::string stubs = definitions;
    for (const char* call : {"PROPERTIES", "cudaMallocManaged", "cudaMemPrefetchAsync", "cudaMemAdvise", "cudaFree",
                             "cudaPointerGetAttributes", "cudaGraphCreate", "cudaGraphAddEmptyNode",
                             "cudaGraphAddDependencies", "cudaGraphGetEdges", "cudaGraphInstantiate"})
      stubs += fmt::format("int {}() {{ return 35; }}\n", call);
    project.write("stubs.c", stubs);
    project.write("main.c", definitions + std::string(kProgram));
    succeed(project.run(
        {installation::clang(), "-shared", "-w", "stubs.c", "-Wl,--default-symver,-soname," + library, "-o", library}));
    succeed(project.run(
        {installation::clang(), "-std=gnu89", "-w", "main.c", library, "-Wl,-rpath,$ORIGIN", "-o", "main"}));
    const ProcessResult result = project.warpscope({"run", "main"});
    INFO(library, "\n", result.err);
    CHECK(result.out == "NVIDIA H100 80GB HBM3 9 132 7\n0 0\n3 7\n1 0\n");
    CHECK(contains(result.err, "`cudaMemAdvise` returned"));
  }
}

TEST_CASE("a call that has symbol versions has one for each runtime") {
  std::map<std::string, int> versions;
  for (const std::string& symbol :
       splitLines(runTool({{"nm", "-Dj", "--defined-only", installation::library()}}).out)) {
    if (symbol.starts_with("cuda") && contains(symbol, "@")) ++versions[symbol.substr(0, symbol.find('@'))];
  }
  CHECK(versions.size() > 20);
  for (const auto& call : versions) CHECK_MESSAGE(call.second == 3, call.first);
}

}  // namespace
}  // namespace warpscope::test
