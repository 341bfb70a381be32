#pragma once

#include "sim/ptx/kernel_plan.hpp"

// One pass a file. `planKernel` shows their order.

namespace warpscope::ptx {

/// Adds the kernel and every function that it may call.
void collectFunctions(KernelPlan& plan, uint32_t kernel);

/// Keeps the lanes of a warp in step, for a program whose conventions say that it counts on that.
void keepInLockstep(KernelPlan& plan);

/// Gives parameters, shared variables and local variables their offsets.
void layOutMemory(KernelPlan& plan);

/// Gives back its condition, for the checks alone, to a load that the compiler took out of a branch.
void guardHoistedLoads(FunctionPlan& function);

/// Turns the guard of an instruction that the warp model sees into a branch around it.
void branchAroundGuards(FunctionPlan& function);

void splitIntoSegments(KernelPlan& plan, FunctionPlan& function);

/// Points each call at the first segments of its possible callees.
void linkCalls(KernelPlan& plan);

/// Finds the loops, and where the lanes that part at each branch meet again.
void findJoins(KernelPlan& plan, const FunctionPlan& function);

void listSites(KernelPlan& plan, FunctionPlan& function);

/// Finds the array that each site points into.
void traceOrigins(KernelPlan& plan, const FunctionPlan& function);

/// Models how ptxas makes one wide access of neighbouring ones in shared memory.
void mergeSharedAccesses(KernelPlan& plan, const FunctionPlan& function);
/// The same in global memory, where it also drops a load that is repeated or unused.
void mergeGlobalAccesses(KernelPlan& plan, const FunctionPlan& function);

/// Finds the accesses at which a thread may be waiting for another.
void findWaits(KernelPlan& plan, FunctionPlan& function);

/// For a pass that has moved instruction `i` to `newIndices[i]`.
void renumberLabels(Instruction& instruction, const std::vector<uint32_t>& newIndices);

/// Whether an access needs its address checked. One that names a parameter does not.
bool isSite(const Instruction& instruction);
bool isOrdered(const Instruction& instruction);
/// What an atomic or a reduction does.
Site::Operation operationOf(const Instruction& instruction);

}  // namespace warpscope::ptx
