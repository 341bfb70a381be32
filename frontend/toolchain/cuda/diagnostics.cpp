#include "frontend/toolchain/cuda/diagnostics.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <sstream>

namespace warpscope {
namespace {

std::string withoutColor(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\x1b') {
      i = std::min(text.find('m', i), text.size());
    } else {
      plain += text[i];
    }
  }
  return plain;
}

/// Cuts `:NUMBER` off the end of `place`. Gives 0 if there is none.
unsigned takeLastNumber(std::string_view& place) {
  const size_t colon = place.rfind(':');
  unsigned number = 0;
  if (colon != std::string_view::npos) std::from_chars(place.begin() + colon + 1, place.end(), number);
  place = place.substr(0, colon);
  return number;
}

std::optional<Diagnostic> parseDiagnostic(std::string_view line, std::string_view level) {
  const size_t found = line.find(level);
  if (found == std::string_view::npos) return std::nullopt;
  std::string_view place = line.substr(0, found);
  const unsigned column = takeLastNumber(place), lineNumber = takeLastNumber(place);
  if (column == 0 || lineNumber == 0) return std::nullopt;
  return Diagnostic{std::string(place), lineNumber, column, std::string(line.substr(found + level.size()))};
}

}  // namespace

std::vector<CompileError> parseCompileErrors(std::string_view output) {
  std::vector<CompileError> errors;
  bool followsError = false;
  std::istringstream lines(withoutColor(output));
  for (std::string line; std::getline(lines, line);) {
    if (const auto error = parseDiagnostic(line, ": error: ")) {
      errors.push_back({*error});
      followsError = true;
    } else if (parseDiagnostic(line, ": warning: ")) {
      followsError = false;
    } else if (const auto note = parseDiagnostic(line, ": note: "); note && followsError) {
      errors.back().notes.push_back(*note);
    }
  }
  return errors;
}

}  // namespace warpscope
