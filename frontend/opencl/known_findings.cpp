#include "frontend/opencl/known_findings.hpp"

#include <filesystem>

#include "frontend/session/session.hpp"
#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "sim/base/text_file.hpp"

namespace warpscope::opencl {
namespace {

struct KnownFinding {
  FindingKind kind;
  std::string code;  ///< On the finding's line.
};

std::vector<KnownFinding> readKnownFindings() {
  std::vector<KnownFinding> known;
  std::error_code missing;
  for (const auto& file :
       std::filesystem::directory_iterator(installation::dataFolder() + "/known_findings", missing)) {
    for (const std::string& line : splitLines(tryReadFile(file.path()).value_or(""))) {
      const size_t space = line.find(' ');
      const std::optional<FindingKind> kind = findingKindNamed(line.substr(0, space));
      if (kind && space < line.size() - 1) known.push_back({*kind, line.substr(space + 1)});
    }
  }
  return known;
}

}  // namespace

void suppressKnownFindings(const SourceText& source) {
  static const std::vector<KnownFinding> known = readKnownFindings();
  for (uint32_t number = 1; const std::string& line : splitLines(source.text)) {
    for (const auto& [kind, code] : known) {
      if (line.find(code) != std::string::npos) Session::instance().report().suppress({kind, source.name, number});
    }
    ++number;
  }
}

}  // namespace warpscope::opencl
