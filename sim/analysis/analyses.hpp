#pragma once

#include "sim/analysis/analysis.hpp"

// Each analysis is a file that defines one of these. It gives null if the kernel has nothing for it to watch.

namespace warpscope {

std::unique_ptr<Analysis> countInstructions(const Launch& launch);
std::unique_ptr<Analysis> countAccesses(const Launch& launch);
std::unique_ptr<Analysis> countAsyncCopies(const Launch& launch);
std::unique_ptr<Analysis> checkBarriers(const Launch& launch);
std::unique_ptr<Analysis> checkRaces(const Launch& launch);
std::unique_ptr<Analysis> checkInitialization(const Launch& launch);
std::unique_ptr<Analysis> checkPendingCopies(const Launch& launch);
std::unique_ptr<Analysis> checkMbarrierWords(const Launch& launch);
std::unique_ptr<Analysis> checkBlockLifetimes(const Launch& launch);
std::unique_ptr<Analysis> checkRegisterPool(const Launch& launch);
std::unique_ptr<Analysis> checkGroupCopies(const Launch& launch);
std::unique_ptr<Analysis> checkTiles(const Launch& launch);
std::unique_ptr<Analysis> checkAccumulators(const Launch& launch);
std::unique_ptr<Analysis> checkForbiddenAccesses(const Launch& launch);
std::unique_ptr<Analysis> checkRestrictedArguments(const Launch& launch);
std::unique_ptr<Analysis> checkDynamicArrays(const Launch& launch);
std::unique_ptr<Analysis> checkSubscripts(const Launch& launch);
std::unique_ptr<Analysis> checkDividedAllocations(const Launch& launch);
std::unique_ptr<Analysis> checkWrappedIndices(const Launch& launch);
std::unique_ptr<Analysis> checkForeignLocals(const Launch& launch);

}  // namespace warpscope
