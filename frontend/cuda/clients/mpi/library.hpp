#pragma once

#include <cstdint>
#include <span>
#include <vector>

// The program's own MPI library. Its header is not needed, so one build serves Open MPI and MPICH's family alike.

namespace warpscope::cuda::mpi {

/// A type, a communicator, an operation or a request: a pointer in Open MPI, and an int in MPICH. Either travels in one
/// register, or one slot of the stack.
using Handle = uintptr_t;

/// Ends the program if the library lacks it.
void* libraryFunction(const char* name);

template <typename... Arguments>
int callLibrary(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(libraryFunction(name))(arguments...);
}

/// Whether a rank is MPI_PROC_NULL, as the neighbour at a domain's edge is.
bool isNobody(int rank);
int rankIn(Handle communicator);
/// The number of ranks that a collective call exchanges data with.
int peersIn(Handle communicator);
std::vector<Handle> requestsAt(const void* requests, int count);

/// So many elements, which start at that element of a buffer.
struct Run {
  int64_t count = 0, start = 0;
};

struct Stretch {
  int64_t start = 0, bytes = 0;
};

/// The bytes of those elements, counted from the buffer's address. The gaps that a derived type leaves are not among
/// them.
std::vector<Stretch> stretchesOf(std::span<const Run> runs, Handle type, Handle communicator);

}  // namespace warpscope::cuda::mpi
