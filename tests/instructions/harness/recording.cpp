#include "tests/instructions/harness/recording.hpp"

#include <fmt/core.h>

#include <sstream>

#include "sim/base/error.hpp"
#include "tests/instructions/harness/inputs.hpp"

namespace warpscope::test {
namespace {

constexpr std::string_view kFormat = "warpscope-instruction-results";
/// A change to the inputs or to the digest needs a new version and a new recording.
constexpr unsigned kVersion = 1;

}  // namespace

std::vector<std::string> Recording::texts() const {
  std::vector<std::string> texts;
  texts.reserve(forms.size());
  for (const RecordedForm& recorded : forms) texts.push_back(recorded.form);
  return texts;
}

Recording parseRecording(const std::string& text) {
  std::istringstream lines(text);
  std::string format;
  unsigned version = 0;
  if (!(lines >> format >> version) || format != kFormat) throw InputError("this is not a recording of instructions");
  if (version != kVersion) {
    throw InputError(fmt::format("the recording has version {}, and only {} can be read", version, kVersion));
  }
  Recording recording;
  std::getline(lines >> std::ws, recording.card);
  for (std::string form, rest; std::getline(lines, form, '\t') && std::getline(lines, rest);) {
    RecordedForm& recorded = recording.forms.emplace_back(RecordedForm{form});
    std::istringstream numbers(rest);
    numbers >> std::hex >> recorded.digest >> recorded.stride;
    for (uint64_t sample = 0; numbers >> sample;) recorded.samples.push_back(sample);
  }
  return recording;
}

std::string formatRecording(const Recording& recording) {
  std::string text = fmt::format("{} {}\n{}\n", kFormat, kVersion, recording.card);
  for (const RecordedForm& recorded : recording.forms) {
    text += fmt::format("{}\t{:x}", recorded.form, recorded.digest);
    if (recorded.stride != 0) text += fmt::format(" {:x}", recorded.stride);
    for (const uint64_t sample : recorded.samples) text += fmt::format(" {:x}", sample);
    text += '\n';
  }
  return text;
}

uint64_t digestOf(std::span<const uint64_t> results) {
  uint64_t digest = 0;
  for (const uint64_t result : results) digest = scramble(digest ^ result);
  return digest;
}

bool isApproximate(const std::string& form) {
  return form.find(".approx") != std::string::npos || form.find(".full") != std::string::npos;
}

}  // namespace warpscope::test
