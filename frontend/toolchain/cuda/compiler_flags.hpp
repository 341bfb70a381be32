#pragma once

#include <map>

#include "frontend/toolchain/cuda/compile_options.hpp"

/// The command line of each compiler, without its input and output.
namespace warpscope {

/// Has the PTX say where the source's variables are. The code is the same without them.
Words variableFlags();

Words clangDeviceCommand(const CompileOptions& options);
Words clangHostCommand(const CompileOptions& options);
Words nvccCommand(const CompileOptions& options);
/// For sources that are not CUDA.
Words hostCommand(Language language, const CompileOptions& options);

/// The variables to set for any of these. `warpscope env` puts headers on CPATH that nvcc must not find.
std::map<std::string, std::string> compilerEnvironment(const CompileOptions& options);

/// Lets clang find an OpenMP runtime that was installed for another of its versions. Empty without -fopenmp.
Words openMpLinkFlags(const CompileOptions& options);

std::string passPlugin();

/// The plugin that makes clang take what nvcc takes, and the flags that load it. See dialect/plugin.cpp for the file.
std::string dialectPlugin();
Words dialectFlags(const std::string& editsFile);

/// Steers LLVM to the choices that nvcc makes, as seen in its PTX.
Words deviceOptimisationFlags();
/// What the language leaves undefined must stay in the code, for the simulator to find.
Words flagsThatKeepBugs();

}  // namespace warpscope
