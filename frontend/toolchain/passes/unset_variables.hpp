#pragma once

namespace llvm {
class Function;
}

namespace warpscope::passes {

/// Before variables become registers: gives each of the user's a first value that stands for having none.
void markUnsetVariables(llvm::Function& function);

/// After optimisation: keeps of those values only the ones that are still used in registers.
void placeUnsetValues(llvm::Function& function);

}  // namespace warpscope::passes
