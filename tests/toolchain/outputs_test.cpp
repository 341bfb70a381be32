#include <doctest/doctest.h>

#include "tests/support/project.hpp"

using namespace warpscope;
using namespace warpscope::test;

TEST_CASE("no output of cc replaces a source, a header or another file of the user's") {
  const Project project;
  const std::map<std::string, std::string> files{{"a.c", "#include \"a.h\"\nint main(void) { return 0; }\n"},
                                                 {"a.h", "// note: a.c\n"},
                                                 {"k.cu", "// .version\n"},
                                                 {"Makefile", "a.o: a.c\n\tnvcc -c a.c\n"},
                                                 {"data.yaml", "size: 4\n"}};
  for (const auto& [name, text] : files) project.write(name, text);
  for (const auto& [name, text] : files) {
    for (Arguments flags : {Arguments{"-o"},
                            {"-c", "-o"},
                            {"-lib", "-o"},
                            {"-dlink", "-o"},
                            {"-E", "-o"},
                            {"-cuda", "-o"},
                            {"-M", "-o"},
                            {"-M", "-MF"},
                            {"-c", "-MD", "-MF"},
                            {"-MMD", "-MF"},
                            {"-x", "cu", "-ptx", "-o"}}) {
      flags.insert(flags.begin(), {"cc", "a.c"});
      flags.push_back(name);
      checkRefused(project.warpscope(flags), "would overwrite '" + name);
    }
    CHECK(readFile(project.path(name)) == text);
  }
}

TEST_CASE("cc spares a header that is empty, and a file that has an output's default name") {
  const Project project;
  project.write("a.c", "#include \"empty.h\"\n");
  project.write("empty.h", "");
  project.write("a.d", "void main() {}\n");
  checkRefused(project.warpscope({"cc", "-c", "a.c", "-o", "empty.h"}), "is an input");
  checkRefused(project.warpscope({"cc", "-M", "a.c", "-MF", "empty.h"}), "is an input");
  checkRefused(project.warpscope({"cc", "-c", "-MD", "a.c"}), "would overwrite 'a.d'");
  checkRefused(project.warpscope({"cc", "-c", "-MD", "a.c", "-MF", "a.o"}), "would overwrite 'a.o'");
  CHECK(readFile(project.path("empty.h")).empty());
}

TEST_CASE("cc replaces its own outputs, and a failed build leaves them whole") {
  const Project project;
  project.write("a.c", "int main(void) { return 3; }\n");
  project.write("k.cu", "");
  for (const Arguments& command : {Arguments{"cc", "a.c"},
                                   {"cc", "-c", "-MD", "-MP", "a.c"},
                                   {"cc", "-lib", "a.c"},
                                   {"cc", "-E", "a.c", "-o", "text"},
                                   {"cc", "-ptx", "k.cu"}}) {
    for (int round = 0; round < 2; ++round) succeed(project.warpscope(command));
  }
  project.write("a.c", "int missing(void);\nint main(void) { return missing(); }\n");
  checkRefused(project.warpscope({"cc", "a.c"}), "did not link");
  CHECK(project.run({"./a.out"}).status == 3);
}

TEST_CASE("the notes for coverage are written beside the object") {
  const Project project;
  project.write("a.c", "int main(void) { return 0; }\n");
  succeed(project.warpscope({"cc", "-c", "-Xcompiler", "--coverage", "a.c"}));
  CHECK(fileExists(project.path("a.gcno")));
}
