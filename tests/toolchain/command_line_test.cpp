#include <doctest/doctest.h>

#include "frontend/command/run/runner.hpp"
#include "frontend/toolchain/cuda/dependency_rule.hpp"
#include "sim/base/error.hpp"
#include "tests/support/project.hpp"

using namespace warpscope;

namespace {
CompileOptions optionsOf(const Words& words) { return parseNvccCommandLine(words).options; }
}  // namespace

TEST_CASE("a flag may be spelled in any of nvcc's ways") {
  for (const Words& words :
       {Words{"-Iinc"}, {"-I", "inc"}, {"-I=inc"}, {"--include-path", "inc"}, {"--include-path=inc"}}) {
    CHECK(optionsOf(words).includeFolders == Words{"inc"});
  }
  for (const Words& words :
       {Words{"-arch=sm_35"},
        {"-arch", "compute_35"},
        {"--gpu-architecture=sm_35"},
        {"-gencode", "arch=compute_20,code=sm_21", "-gencode=arch=compute_35,code=\"sm_35,compute_35\""},
        {"--generate-code=arch=compute_35,code=[compute_35,sm_35]"}}) {
    CHECK(optionsOf(words).architecture == 35);
  }
  CHECK(optionsOf({"-arch=sm_120a"}).architecture == kNewestArchitecture);
  CHECK(!optionsOf({"-arch=sm_120a"}).hopperFeatures);
  CHECK(optionsOf({"-gencode=arch=compute_90a,code=sm_90a", "-gencode=arch=compute_100,code=sm_100"}).hopperFeatures);
  CHECK(optionsOf({"-maxrregcount", "32", "-m64", "-lineinfo", "--threads", "0"}).maxRegisters == 32);
  CHECK(!optionsOf({"--fmad=false"}).fuseMultiplyAdd);
}

TEST_CASE("lists are split, and values that merely hold commas are not") {
  CHECK(optionsOf({"-DA,B=1", "-DSHAPE=4,4", "-DF(x,y)=x", "-UC"}).macros ==
        Words{"-DA", "-DB=1", "-DSHAPE=4,4", "-DF(x,y)=x", "-UC"});
  const NvccCommandLine line =
      parseNvccCommandLine({"-O3", "-Xcompiler", ",\"-Wall\",-fPIC -fopenmp", "--compiler-options=-Wl,-rpath,/x", "a.o",
                            "-lm,z", "-Xlinker", "-z,now"});
  CHECK(line.options.hostFlags == Words{"-O3", "-Wall", "-fPIC", "-fopenmp"});
  CHECK(line.inputs == Words{"-Wl,-rpath,/x", "a.o", "-lm", "-lz", "-Wl,-z", "-Wl,now"});
}

TEST_CASE("--default-stream per-thread defines nvcc's macro for CUDA and host sources, and the last one counts") {
  const test::Project project;
  for (const char* name : {"a.cu", "a.c"}) {
    project.write(name, "mode CUDA_API_PER_THREAD_DEFAULT_STREAM");
    const ProcessResult result = project.warpscope({"cc", "-E", "--default-stream", "per-thread", name});
    CHECK(test::contains(test::succeed(result), "mode 1"));
  }
  CHECK(!optionsOf({"--default-stream=per-thread", "-default-stream", "legacy"}).perThreadDefaultStream);
  CHECK_THROWS_AS(optionsOf({"--default-stream=mine"}), InputError);
}

TEST_CASE("an options file is read in place") {
  const test::Project project;
  project.write("flags", "-I\"a b\"\n-DX");
  CHECK(optionsOf({"--options-file", project.path("flags"), "-Ic"}).includeFolders == Words{"a b", "c"});
  project.write("loop", "-optf \"" + project.path("loop") + '"');
  CHECK_THROWS_AS(optionsOf({"-optf", project.path("loop")}), InputError);
}

TEST_CASE("a bad flag is named") {
  CHECK_THROWS_WITH(optionsOf({"--frobnicate"}), "unknown option '--frobnicate'");
  CHECK_THROWS_WITH(optionsOf({"-arch=pascal"}), "-arch: 'pascal' is not an architecture such as sm_70");
  CHECK_THROWS_WITH(optionsOf({"--dryrun"}), "--dryrun: warpscope does not have this option of nvcc's");
  CHECK(optionsOf({"--m64", "-noeh", "-opt-info", "inline", "-ldir", "x"}).hostFlags == Words{"-fno-exceptions"});
  CHECK_THROWS_WITH(optionsOf({"-o"}), "-o needs a value");
  CHECK_THROWS_WITH(optionsOf({"-m32"}), "-m32: only 64-bit programs are supported");
}

TEST_CASE("run tells its own options from the compiler's and the program's") {
  const auto request =
      parseRunRequest({"--device", "t4", "-DN=4", "a.cu", "--device=a100", "--quiet", "--", "--jobs", "--"});
  CHECK(request->options == std::map<std::string, std::string>{{"device", "t4,a100"}, {"quiet", "1"}});
  CHECK(request->build.inputs == Words{"a.cu"});
  CHECK(request->arguments == Words{"--jobs", "--"});
  CHECK(!parseRunRequest({"--help"}));
  CHECK_THROWS_AS(parseRunRequest({"a.cu", "--json"}), InputError);
}

TEST_CASE("a dependency rule keeps awkward paths") {
  const Words paths{"a b.cu", "c#/$d.h", "caf\xC3\xA9.h"};
  for (const bool phonyHeaders : {false, true})
    CHECK(parseDependencyRule(formatDependencyRule("a b.o", paths, phonyHeaders)) == paths);
}
