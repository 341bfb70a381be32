#pragma once

#include <cstddef>
#include <cstdint>

namespace warpscope {

/// Overwrites the start of a loaded function, in memory alone, with a jump to `target`. `room` is how many bytes are
/// the function's own. False if it cannot be done.
bool redirectFunction(uintptr_t function, size_t room, const void* target);

/// The same for a function of the C library. Unlike a symbol of the same name, this also reaches the library's own
/// calls, and works from a library that was loaded late, as by Python.
bool redirectLibcFunction(const char* name, const void* target);

}  // namespace warpscope
