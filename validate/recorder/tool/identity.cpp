#include "identity.hpp"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <set>
#include <sstream>
#include <stdexcept>

#include "../format/digest.hpp"

namespace warpscope::recorder {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t kMaxSourceBytes = 64 << 20;

/// The sources and the user's headers that they include, found without running the preprocessor.
class SourceCollector {
 public:
  explicit SourceCollector(const Words& compilerFlags) {
    for (const std::string& flag : compilerFlags) {
      if (flag.rfind("-I", 0) == 0 && flag.rfind("-I/usr/", 0) != 0) folders_.emplace_back(flag.substr(2));
    }
  }

  /// Whether there is such a file.
  bool add(const fs::path& path) {
    if (!isRegularFile(path)) return false;
    if (!seen_.insert(fs::canonical(path)).second) return true;
    if (fs::file_size(path) > kMaxSourceBytes) {
      throw std::runtime_error("'" + path.string() + "' is larger than 64 MiB, which is too much for a source");
    }
    const std::string code = readWhole(path);
    // Without its folder, which is another on the machine that reads the recording.
    sources.push_back(JsonObject().text("name", path.filename().string()).text("digest", codeDigestOf(code)));
    std::istringstream lines(code);
    for (std::string line; std::getline(lines, line);) addIncluded(line, path.parent_path());
    return true;
  }

  std::vector<JsonObject> sources;

 private:
  void addIncluded(const std::string& line, const fs::path& ownFolder) {
    const size_t hash = line.find_first_not_of(" \t\xEF\xBB\xBF"), opener = line.find_first_of("\"<");
    if (opener == std::string::npos || line[hash] != '#' || line.find("include") > opener) return;
    const std::string name = line.substr(opener + 1, line.find_first_of("\">", opener + 1) - opener - 1);
    if (line[opener] == '"' && add(ownFolder / name)) return;
    for (const fs::path& folder : folders_) {
      if (add(folder / name)) return;
    }
  }

  std::vector<fs::path> folders_;
  std::set<fs::path> seen_;
};

}  // namespace

Words filesAmong(const Words& arguments) {
  Words files;
  std::copy_if(arguments.begin(), arguments.end(), std::back_inserter(files), isRegularFile);
  return files;
}

JsonObject headerRecord(const Options& options, const Words& inputs) {
  SourceCollector collector(options.compilerFlags);
  for (const std::string& file : options.files) {
    if (isSourceFile(file)) collector.add(file);
  }
  std::vector<JsonObject> files;
  const auto addFile = [&](const std::string& name, const std::string& path) {
    files.push_back(JsonObject().text("name", name).text("digest", digestOf(readWhole(path))));
  };
  for (const std::string& file : inputs) addFile(file, file);
  if (!options.inputFile.empty()) addFile("stdin", options.inputFile);

  JsonObject header = JsonObject().number(kFormatKey, kFormat);
  header.text("program", fs::path(options.files[0]).filename().string());
  if (options.isBuilt()) header.text("executable", digestOf(readWhole(options.files[0])));
  header.list("sources", collector.sources).list("inputs", files);
  header.list("flags", options.compilerFlags).list("arguments", options.arguments);
  header.number("buffer_bytes", options.detail.bufferBytes);
  return header.number("launches_per_kernel", options.detail.launchesPerKernel);
}

}  // namespace warpscope::recorder
