#pragma once

#include "frontend/system/files.hpp"
#include "frontend/system/process.hpp"
#include "tests/instructions/harness/recording.hpp"

namespace warpscope::test {

/// The project's recording, unless INSTRUCTION_RECORDING names another file.
inline Recording loadRecording() {
  return parseRecording(readFile(
      environmentVariable("INSTRUCTION_RECORDING").value_or(WARPSCOPE_SOURCE_DIR "/tests/instructions/forms.txt")));
}

}  // namespace warpscope::test
