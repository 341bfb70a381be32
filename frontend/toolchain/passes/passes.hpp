#pragma once

#include <string>
#include <string_view>

namespace llvm {
class AllocaInst;
class DILocation;
class DIScope;
class Type;
class Function;
class Loop;
struct LoopStandardAnalysisResults;
class Module;
class DominatorTree;
class ScalarEvolution;
}  // namespace llvm

/// The passes that make clang's PTX tell the same story as nvcc's. plugin.cpp shows their order.
namespace warpscope::passes {

// Device code, before optimisation

/// Leaves `//@warpscope` comments in the PTX with the names of kernel parameters and the shapes of arrays.
void describeNames(llvm::Module& module);
void describeShape(llvm::Module& module, std::string_view symbol, llvm::Type& type);
/// Leaves such a comment for each `__cluster_dims__`, which this LLVM cannot write as a directive.
void describeClusters(llvm::Module& module);
/// Inlines the functions of system headers and of warpscope's own, so that they can be counted on the caller's line.
void inlineLibraryCode(llvm::Module& module);
bool isLibraryCode(const llvm::DIScope& scope);
/// As LLVM writes it in a `.file` directive.
std::string pathOf(const llvm::DILocation& location);
/// Drops the debug records of the variables that the user never wrote, and readies the rest for the optimiser.
void prepareVariables(llvm::Function& function);
/// Lets a kernel hand on the address of a `__grid_constant__` parameter, in place of that of a local copy.
void markGridConstants(llvm::Module& module);
/// Makes a copy of an aligned struct, such as a float4, one access.
void keepVectorCopiesWhole(llvm::Function& function);
/// Converts a float to a char or a short through an int, as nvcc does, so that a value out of range wraps around.
void convertThroughInt(llvm::Function& function);
/// Stops the optimiser from hiding a bug, or from inventing one by hoisting a guarded load.
void protectBugs(llvm::Module& module);
/// Hides an index that certainly strays out of a local or constant array from the optimiser, which would drop it.
void keepStrayAccesses(llvm::Function& function, llvm::ScalarEvolution& evolution, llvm::DominatorTree& dominators);

// Device code, during optimisation

/// Tells the optimiser that no access through a kernel's parameter touches a shared variable.
void separateSharedFromGlobal(llvm::Function& function);
/// Has a loop unrolled in full where nvcc does that to keep an array in registers.
void unrollOverOwnArrays(llvm::Loop& loop, llvm::LoopStandardAnalysisResults& analyses);

// Device code, after optimisation

/// `while (*flag == 0) {}` reads the flag once and then loops on nothing. Once that loop polls a constant zero, the
/// simulator sees a wait that cannot end, and names the deadlock.
void exposeEndlessLoops(llvm::Function& function);
/// Lets go of the variables that protectBugs held.
void releaseVariables(llvm::Module& module);
/// Makes each local array a PTX variable with its own name and bounds, where LLVM would lump them all together.
void separateLocalArrays(llvm::Module& module);
/// Loads each element behind a `const __restrict__` parameter once, and before a loop that does not change its address.
void loadConstantDataOnce(llvm::Function& function);

/// Reads several fields of one aligned struct in one access, and no more of a whole struct than is used.
void fitVectorLoads(llvm::Function& function);
/// Sends sin, pow and the like, where they did not come through warpscope's headers, to the simulator's math library.
void callMathLibrary(llvm::Function& function);
/// Makes each saturating conversion to an integer a plain `cvt`, which saturates by itself.
void convertInOneInstruction(llvm::Function& function);
/// Fuses a product of halves or bfloat16s with the sum that takes it, as ptxas does.
void fuseNarrowProducts(llvm::Function& function);
/// Copies and clears a large struct or array in words as wide as its alignment.
void copyLargeStructsByWords(llvm::Function& function);
/// Gives every instruction a line of the user's own source.
void attributeToUserLines(llvm::Function& function);
/// Leaves the debug information that gives lines as it would be without variables, and has `printVariablesWithCode`
/// run.
void keepVariablesForNotes(llvm::Module& module, bool isOptimised);
/// Has the PTX printed with comments that say which register holds which of the source's variables.
void printVariablesWithCode(const llvm::Module& module);
/// For those comments: the array is about to become a PTX variable.
void noteHome(llvm::AllocaInst& array, std::string_view symbol);

/// Notes the line of each load and store for `attributeToUserLines`: one that is moved out of a loop loses its own.
void noteLines(llvm::Function& function);

// Host code

/// Tells the runtime of each cudaLaunchKernel whose result is thrown away, so that its failure is not taken as seen.
void markUncheckedLaunches(llvm::Module& hostModule);

// Variables that host and device share

void markManagedVariables(llvm::Module& deviceModule);
/// Sends the host's uses of each variable to the managed memory that the runtime gives it.
void redirectManagedVariables(llvm::Module& hostModule);
/// For relocatable code: lets other files name this one's device variables, which clang keeps private.
void exportDeviceVariables(llvm::Module& hostModule);

}  // namespace warpscope::passes
