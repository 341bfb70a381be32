#pragma once

#include "frontend/toolchain/cuda/compile_options.hpp"

namespace warpscope {

// Each takes the words after its name, and returns the exit status. They throw InputError.
int runRecordCommand(const Words& words);
int runValidateCommand(const Words& words);

/// bin/warpscope-record, which does the work of `record`.
std::string recorderProgram();

}  // namespace warpscope
