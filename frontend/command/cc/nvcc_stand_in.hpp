#pragma once

#include "frontend/toolchain/cuda/nvcc_command_line.hpp"

namespace warpscope {

/// Does what nvcc would with these arguments, and returns the exit status. Throws InputError if the build fails.
int runAsNvcc(const Words& arguments);
int runNvccCommand(NvccCommandLine line);

/// Prints what the user should know about the flags that they gave: an old architecture, for one.
void printNotes(const NvccCommandLine& line);

/// Shell commands that put the stand-in in nvcc's place.
std::string standInEnvironment();

}  // namespace warpscope
