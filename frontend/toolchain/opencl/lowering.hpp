#pragma once

#include <string>
#include <vector>

#include "frontend/toolchain/opencl/compiler.hpp"

namespace llvm {
class CallInst;
class Function;
class Module;
class StructType;
}  // namespace llvm

namespace warpscope::opencl {

inline constexpr std::string_view kPtxTarget = "nvptx64-nvidia-cuda";

/// Makes bitcode from OpenCL C look like bitcode from CUDA, with the functions that it needs from `libraries`.
std::string lowerForPtx(const std::string& bitcode, const std::vector<std::string>& libraries);

// Its steps, in order.

/// `printf` becomes `vprintf`, with a conversion for each element of a vector.
void lowerPrintf(llvm::Module& module);
/// Barriers become the card's before the optimiser runs, so that it does not merge those of two branches.
void lowerBarriers(llvm::Module& module);
/// LLVM's back end loads a char16 in one piece even where it is not aligned, as in a packed struct.
void splitUnalignedCharLoads(llvm::Module& module);
/// Adds the hidden parameters, and turns each `__local` parameter into an array of unknown size.
void lowerKernels(llvm::Module& module);

Signature signatureOf(const llvm::Function& kernel);
/// What a parameter points at; null if that is no struct, or one whose members the program never needs.
llvm::StructType* structOf(const Parameter& parameter, const llvm::Module& module);
/// With `_` for each byte that is not ASCII.
std::string ptxName(std::string name);
bool isKernel(const llvm::Function& function);
/// None for null.
std::vector<llvm::CallInst*> callsOf(llvm::Function* function);

}  // namespace warpscope::opencl
