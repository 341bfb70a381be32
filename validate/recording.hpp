#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "validate/recorder/format/format.hpp"

namespace warpscope::validation {

/// Everything that decides what a program does.
struct ProgramIdentity {
  struct File {
    std::string name, digest;
  };

  std::string name;
  std::string executable;  ///< Its digest, if the program came built.
  std::vector<File> sources, inputs;
  std::vector<std::string> flags, arguments;
};

struct RecordedDevice {
  std::string api;  ///< "cuda", "opencl" or "simulator".
  std::string name, platform, driver, computeCapability;
};

struct BufferContent {
  std::string digest, unorderedDigest;  ///< Of every byte.
  std::string data;                     ///< Every byte, or a sample.
};

/// A buffer that a launch changed.
struct RecordedBuffer {
  std::string id, name, type;
  std::optional<uint64_t> argument;
  uint64_t bytes = 0;
  BufferContent after;
  std::optional<BufferContent> before;  ///< On the simulator's side, of a buffer that the device left alone.
};

struct RecordedLaunch {
  using Shape = std::array<uint64_t, 3>;

  std::string kernel;
  Shape grid{}, block{};  ///< In OpenCL, the global and the local size.
  std::optional<uint64_t> registers, sharedBytes, blocksPerSm;
  std::string code;  ///< The digest of an OpenCL kernel's source.
  std::string fault;
  std::vector<RecordedBuffer> buffers;

  /// Null if the launch did not change it.
  const RecordedBuffer* buffer(std::string_view id) const;
};

/// What Nsight Compute measured of one launch.
struct RecordedCounters {
  std::string kernel;
  std::map<std::string, uint64_t, std::less<>> counts;
};

struct RecordedOutput {
  int status = 0;
  std::string text;
};

/// Something that was not recorded.
struct RecordingGap {
  std::string about, reason;
};

struct Recording {
  ProgramIdentity program;
  recorder::Detail detail;
  std::string toolchain;
  std::optional<RecordedDevice> device;
  std::vector<RecordedOutput> outputs;  ///< One for each run; the first was left undisturbed.
  std::vector<RecordedLaunch> launches;
  std::vector<RecordedCounters> counters;  ///< The first few launches of each kernel, in order.
  std::vector<RecordingGap> gaps;
  std::string damage;  ///< Why the records stop early; empty if the recording is whole.
};

/// Reads as far as the records are sound. Throws `InputError`, naming `origin`, if the text is no recording or has a
/// newer format.
Recording parseRecording(std::string_view text, const std::string& origin);
Recording loadRecording(const std::string& path);

/// The interposer's own records, which have no first and no last line.
Recording parseTrace(std::string_view text);

/// What tells the interposer to keep of the simulator's buffers just what `recording` has of the device's.
std::string planFor(const Recording& recording);

}  // namespace warpscope::validation
