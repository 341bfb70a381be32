#pragma once

#include <optional>
#include <string>

#include "frontend/command/run/runner.hpp"
#include "validate/validation.hpp"

namespace warpscope {

/// What `warpscope validate` was asked to do.
struct ValidateRequest {
  std::string recordingFile;  ///< Empty to run on this machine's device.
  std::string jsonFile, inputFile;
  validation::Tolerance tolerance;
  bool showAll = false;
  RunRequest run;       ///< For the simulator's side.
  Words recorderWords;  ///< For the device's side.
};

/// Empty if the words ask for help. Throws InputError.
std::optional<ValidateRequest> parseValidateRequest(const Words& words);
std::string_view validateHelp();

}  // namespace warpscope
