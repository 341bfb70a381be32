#include "options.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <set>
#include <stdexcept>

#include "../format/sample.hpp"

namespace warpscope::recorder {
namespace {

using Names = std::set<std::string>;

std::string extensionOf(const std::string& path) { return std::filesystem::path(path).extension(); }

bool isForCompiler(const std::string& path) {
  return isSourceFile(path) || Names{".o", ".a", ".so"}.count(extensionOf(path)) != 0;
}

size_t parseCount(const std::string& flag, const std::string& text, size_t least, size_t most) {
  size_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error == std::errc() && end == text.data() + text.size() && count >= least && count <= most) return count;
  throw std::runtime_error(flag + " takes a whole number from " + std::to_string(least) + " to " +
                           std::to_string(most) + ", not '" + text + "'");
}

bool takesValue(const std::string& flag) {
  static const Names kFlags{"-o",
                            "--output",
                            "--input",
                            "--platform",
                            "--buffer-bytes",
                            "-D",
                            "-U",
                            "-I",
                            "-L",
                            "--launches-per-kernel",
                            "-l",
                            "-std",
                            "-arch",
                            "-gencode",
                            "-Xcompiler",
                            "-Xlinker",
                            "-Xptxas",
                            "-ccbin",
                            "-include",
                            "-isystem",
                            "-rdc",
                            "-x",
                            "-maxrregcount",
                            "--std",
                            "--default-stream"};
  return kFlags.count(flag) != 0;
}

void applyFlag(Options& options, const std::string& flag, const std::string& value) {
  if (flag == "-o" || flag == "--output") {
    options.output = value == "-" ? "/dev/stdout" : value;
  } else if (flag == "--input") {
    options.inputFile = value;
  } else if (flag == "--platform") {
    options.platform = value;
  } else if (flag == "--buffer-bytes") {
    options.detail.bufferBytes = parseCount(flag, value, kPieceBytes, kMaxAllocationBytes);
  } else if (flag == "--launches-per-kernel") {
    options.detail.launchesPerKernel = parseCount(flag, value, 1, kMaxLaunches);
  } else if (flag == "--no-counters") {
    options.counters = false;
  } else if (flag == "--describe") {
    options.goal = Options::Goal::Describe;
  } else if (flag == "-h" || flag == "--help") {
    options.goal = Options::Goal::Help;
  } else {
    const bool joinsDirectly = flag.size() == 2 && flag != "-x";
    options.compilerFlags.push_back(value.empty() || joinsDirectly ? flag + value : flag + '=' + value);
  }
}

void checkFiles(Options& options) {
  if (options.files.empty()) throw std::runtime_error("name a source or a program to record; see --help");
  if (!options.inputFile.empty()) readWhole(options.inputFile);
  if (options.isBuilt()) {
    std::string& name = options.files[0];
    const auto found = findExecutable(name.find('/') == std::string::npos && isRegularFile(name) ? "./" + name : name);
    if (!found) throw std::runtime_error("'" + name + "' is neither a source nor a program that can be run");
    if (!options.compilerFlags.empty()) {
      throw std::runtime_error("did not expect '" + options.compilerFlags[0] + "' with a program that is built");
    }
    name = *found;
    return;
  }
  for (const std::string& file : options.files) {
    if (!isForCompiler(file)) {
      throw std::runtime_error("did not expect '" + file + "'; arguments for the program go after --");
    }
    readWhole(file);
  }
}

}  // namespace

bool isSourceFile(const std::string& path) {
  return Names{".cu", ".cpp", ".cc", ".cxx", ".c"}.count(extensionOf(path)) != 0;
}

bool Options::isBuilt() const { return files.size() == 1 && !isForCompiler(files[0]); }

bool Options::hasCudaSource() const {
  return std::count(compilerFlags.begin(), compilerFlags.end(), "-x=cu") != 0 ||
         std::any_of(files.begin(), files.end(), [](const std::string& file) { return extensionOf(file) == ".cu"; });
}

Options parseOptions(const Words& words) {
  Options options;
  const auto end = std::find(words.begin(), words.end(), "--");
  if (end != words.end()) options.arguments.assign(end + 1, words.end());
  for (auto word = words.begin(); word != end; ++word) {
    const std::string flag = word->substr(0, word->find('='));
    if (word->empty() || word->front() != '-') {
      options.files.push_back(*word);
    } else if (!takesValue(flag)) {
      applyFlag(options, *word, "");
    } else {
      const std::string value = flag != *word ? word->substr(flag.size() + 1) : word + 1 != end ? *++word : "";
      if (value.empty()) throw std::runtime_error(flag + " needs a value");
      applyFlag(options, flag, value);
    }
  }
  if (options.goal == Options::Goal::Help) return options;
  checkFiles(options);
  if (options.output.empty()) options.output = std::filesystem::path(options.files[0]).stem().string() + ".recording";
  return options;
}

std::string helpText() {
  const Detail defaults;
  return R"(Usage: warpscope record [OPTIONS] SOURCE... | PROGRAM [-- ARGUMENTS]

Runs a CUDA or OpenCL program on a real device, and writes a recording for `warpscope validate --against`.
The program runs up to three times: as it is, with its buffers read at each launch, and under Nsight Compute.

  -o, --output FILE          The recording (default: the first file's name, ending in .recording)
  --input FILE               The program's stdin (default: none)
  --platform NAME            Offer the program only the OpenCL platforms with this in their names
  --buffer-bytes N           Of a larger buffer, keep a checksum and a sample of N bytes (default: )" +
         std::to_string(defaults.bufferBytes) + R"()
  --launches-per-kernel N    Of later launches, keep checksums and small samples, and no counters (default: )" +
         std::to_string(defaults.launchesPerKernel) + R"()
  --no-counters              Do not run Nsight Compute
  --describe                 Print the recording's first line, which identifies the program, and run nothing
  --export-recorder FOLDER   Copy the recorder's sources, for a machine without warpscope; `make` builds them there

Other flags go to the compiler: -D NAME, -I DIR, -l NAME, -O2, ...
)";
}

}  // namespace warpscope::recorder
