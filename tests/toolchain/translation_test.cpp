#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "frontend/toolchain/cuda/includes.hpp"
#include "frontend/toolchain/cuda/nvcc_dialect.hpp"
#include "tests/support/project.hpp"

using namespace warpscope;

TEST_CASE("split launch brackets are joined, and the columns after them stay") {
  CHECK(translateNvccDialect("k << <a, b >> > (p);") == "k <<< a, b >>>  (p);");
  CHECK(translateNvccDialect("k<T> << <(n >> 2), f<A<B>>() >> >(p);") == "k<T> <<< (n >> 2), f<A<B>>() >>> (p);");
}

TEST_CASE("what only looks like nvcc's dialect is left alone") {
  for (const char* source :
       {"friend S& operator<< <>(S&, A<B<C<int> > >);", "// k << <1, 1 >> > ();", "puts(\"k << <1, 1 >> > ();\");",
        "auto s = R\"x(\" k << <1, 1 >> > (); )x\";", "alignas(16) __shared__ float a[4];",
        "extern __shared__ float a[];", R"(asm("mov.u32 %0, %%laneid;" : "=r"(x));)",
        R"(asm("movl %k1, %0" : "=r"(x) : "r"(y));)"}) {
    CHECK(translateNvccDialect(source) == source);
  }
}

TEST_CASE("a register's percent sign is doubled") {
  CHECK(translateNvccDialect(R"(asm volatile("mov.u32 %0, %smid;" : "=r"(x));)") ==
        R"(asm volatile("mov.u32 %0, %%smid;" : "=r"(x));)");
  CHECK(translateNvccDialect(R"(asm(".reg .pred %p1;");)") == R"(asm(".reg .pred %%p1;":);)");
}

TEST_CASE("old habits that nvcc only warns of are mended") {
  CHECK(translateNvccDialect("#include <a.h>\nmain() {}") == "#include <a.h>\nint main() {}");
  CHECK(translateNvccDialect("#pragma unroll\nif (a) b();") == "#pragma \nif (a) b();");
  CHECK(translateNvccDialect("__device__ __shared__ int s;") == "           __shared__ int s;");
  CHECK(translateNvccDialect("k<<<{1, 2}, {3}>>>();") == "k<<<dim3{1, 2}, dim3{3}>>>();");
  for (const char* fine : {"int\nmain() {}", "#pragma unroll 4\nfor (;;) {}", "#pragma unroll\nEACH(i) f(i);"}) {
    CHECK(translateNvccDialect(fine) == fine);
  }
}

TEST_CASE("any run of tokens keeps its line count") {
  const Words pieces{"<",
                     "<<<",
                     ">",
                     ">>>",
                     "(",
                     ")",
                     "{",
                     "}",
                     "[",
                     "]",
                     ";",
                     ",",
                     "::",
                     "k",
                     "\n",
                     "\r\n",
                     "'",
                     "\"",
                     "/*",
                     "*/",
                     "//",
                     "#",
                     "R\"(",
                     "asm",
                     "\"%a\"",
                     "alignas",
                     "extern",
                     "__shared__",
                     "__global__ void f() {",
                     "\xE9"};
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string source;
    for (unsigned count = random() % 24; count > 0; --count) source += pieces[random() % pieces.size()] + ' ';
    INFO(source);
    const std::string translated = translateNvccDialect(source, {.deviceLaunches = true, .sharedConstructors = true});
    REQUIRE(std::ranges::count(translated, '\n') == std::ranges::count(source, '\n'));
  }
}

TEST_CASE("headers are found as the preprocessor would find them") {
  const test::Project project;
  project.write("main.cu", "#include \"a.h\"\n# include <b.h>\n// #include \"c.h\"\n#include <vector>\n");
  project.write("a.h", "#include \"a.h\"\n");
  for (const char* name : {"b.h", "c.h", "inc/a.h", "inc/b.h"}) project.write(name, "");
  Words paths;
  for (const SourceFile& file : readWithHeaders(project.path("main.cu"), {.includeFolders = {project.path("inc")}})) {
    paths.push_back(file.path);
  }
  CHECK(paths == Words{project.path("main.cu"), project.path("a.h"), project.path("inc/b.h")});
}

TEST_CASE("a dependency rule keeps awkward paths") {
  const Words paths{"a b.cu", "c#/$d.h", "caf\xC3\xA9.h"};
  CHECK(parseDependencyRule(formatDependencyRule("a b.o", paths, false)) == paths);
}
