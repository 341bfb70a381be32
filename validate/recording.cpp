#include "validate/recording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sim/base/error.hpp"
#include "sim/base/input_file.hpp"
#include "sim/base/text_file.hpp"
#include "validate/recorder/format/base64.hpp"
#include "validate/recorder/format/sample.hpp"

namespace warpscope::validation {
namespace {

using nlohmann::json;

constexpr size_t kMaxRecordingBytes = size_t{1} << 30;

[[noreturn]] void refuseAsNoRecording(const std::string& origin) {
  throw InputError(fmt::format("'{}' is not a recording; `warpscope record` makes one", origin));
}

// Each reader throws if a record is unsound.

uint64_t wholeNumber(const json& value) {
  if (!value.is_number_unsigned()) throw InputError("a number is not whole");
  return value.get<uint64_t>();
}

std::optional<uint64_t> numberIn(const json& record, const char* key) {
  return record.contains(key) ? std::optional(wholeNumber(record[key])) : std::nullopt;
}

BufferContent readContent(const json& record, uint64_t bytes) {
  auto data = recorder::fromBase64(record.at("data").get_ref<const std::string&>());
  if (!data || data->empty() || data->size() > bytes || bytes > recorder::kMaxAllocationBytes ||
      (data->size() < bytes && data->size() % recorder::kPieceBytes != 0)) {
    throw InputError("a buffer's data does not fit its size");
  }
  return {record.at("digest"), record.at("unordered_digest"), std::move(*data)};
}

RecordedBuffer readBuffer(const json& record) {
  RecordedBuffer buffer{record.at("id"), record.value("name", ""), record.value("type", ""),
                        numberIn(record, "argument"), wholeNumber(record.at("bytes"))};
  buffer.after = readContent(record.at("after"), buffer.bytes);
  if (record.contains("before")) buffer.before = readContent(record["before"], buffer.bytes);
  return buffer;
}

RecordedLaunch readLaunch(const json& record) {
  RecordedLaunch launch{.kernel = record.at("kernel"),
                        .grid = record.at(record.contains("global") ? "global" : "grid"),
                        .block = record.at("block"),
                        .registers = numberIn(record, "registers"),
                        .sharedBytes = numberIn(record, "shared_bytes"),
                        .blocksPerSm = numberIn(record, "blocks_per_sm"),
                        .code = record.value("code", ""),
                        .fault = record.value("fault", "")};
  for (const json& buffer : record.at("buffers")) launch.buffers.push_back(readBuffer(buffer));
  return launch;
}

RecordedCounters readCounters(const json& record) {
  RecordedCounters counters{record.at("kernel")};
  for (const auto& count : record.at("counts").items()) counters.counts[count.key()] = wholeNumber(count.value());
  return counters;
}

void readHeader(const json& header, Recording& recording) {
  const auto filesIn = [&](const char* key) {
    std::vector<ProgramIdentity::File> files;
    for (const json& file : header.at(key)) files.push_back({file.at("name"), file.at("digest")});
    return files;
  };
  recording.program = {header.at("program"), header.value("executable", ""), filesIn("sources"), filesIn("inputs"),
                       header.at("flags"),   header.at("arguments")};
  recording.detail = {std::max(wholeNumber(header.at("buffer_bytes")), recorder::kPieceBytes),
                      wholeNumber(header.at("launches_per_kernel"))};
  recording.toolchain = header.value("toolchain", "");
}

/// Returns false for the last record.
bool readRecord(const json& record, Recording& recording) {
  const std::string kind = record.at("record");
  if (kind == "launch") {
    recording.launches.push_back(readLaunch(record));
  } else if (kind == "counters") {
    recording.counters.push_back(readCounters(record));
  } else if (kind == "output") {
    recording.outputs.push_back({record.at("status"), record.at("stdout")});
  } else if (kind == "gap") {
    recording.gaps.push_back({record.at("about"), record.at("reason")});
  } else if (kind == "device" && !recording.device) {
    recording.device = {record.at("api"), record.at("name"), record.value("platform", ""), record.value("driver", ""),
                        record.value("compute_capability", "")};
  }
  return kind != "end";
}

/// Takes the next line that is not blank off `text`. What is not JSON gives a discarded value.
json takeLine(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  // Records nest five deep. Far deeper ones would overflow the stack when they are destroyed or copied.
  const auto isShallow = [](int depth, json::parse_event_t, json&) { return depth < 16; };
  return json::parse(toUtf8(line), isShallow, false);
}

void readRecords(std::string_view text, Recording& recording) {
  for (size_t number = 2; text.find_first_not_of(" \t\r\n") != std::string_view::npos; ++number) {
    try {
      if (!readRecord(takeLine(text), recording)) return;
    } catch (const std::exception&) {
      if (text.empty()) break;
      recording.damage = fmt::format("the recording is damaged at line {}", number);
      return;
    }
  }
  recording.damage = "the recording is cut short";
}

}  // namespace

const RecordedBuffer* RecordedLaunch::buffer(std::string_view id) const {
  const auto found = std::ranges::find(buffers, id, &RecordedBuffer::id);
  return found != buffers.end() ? &*found : nullptr;
}

Recording parseRecording(std::string_view text, const std::string& origin) {
  const bool looksLikeOne = text.substr(0, 64).find(recorder::kFormatKey) != std::string_view::npos;
  const json header = takeLine(text);
  if (!looksLikeOne && !header.contains(recorder::kFormatKey)) refuseAsNoRecording(origin);
  Recording recording;
  try {
    if (const uint64_t format = wholeNumber(header.at(recorder::kFormatKey)); format > recorder::kFormat) {
      recording.damage = fmt::format("has format {}, and this warpscope reads up to {}; use a newer warpscope", format,
                                     recorder::kFormat);
    } else {
      readHeader(header, recording);
    }
  } catch (const std::exception&) {
    recording.damage = "is cut short or damaged in its first line";
  }
  if (!recording.damage.empty()) throw InputError(fmt::format("the recording '{}' {}", origin, recording.damage));
  readRecords(text, recording);
  return recording;
}

Recording loadRecording(const std::string& path) {
  InputFile file(path, kMaxRecordingBytes);
  // Its start tells whether it is a recording at all.
  if (file.peek().find(recorder::kFormatKey) == std::string_view::npos) refuseAsNoRecording(path);
  return parseRecording(file.readRest(), path);
}

Recording parseTrace(std::string_view text) {
  Recording trace;
  readRecords(text, trace);
  trace.damage.clear();
  return trace;
}

std::string planFor(const Recording& recording) {
  std::string plan = fmt::format("{}\n", recording.launches.size());
  for (size_t launch = 0; launch < recording.launches.size(); ++launch) {
    for (const RecordedBuffer& buffer : recording.launches[launch].buffers) {
      plan += fmt::format("{} {} {}\n", launch, buffer.after.data.size(), buffer.id);
    }
  }
  return plan;
}

}  // namespace warpscope::validation
