#include "frontend/cuda/clients/mpi/library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace warpscope::cuda::mpi {
namespace {

bool isOpenMpi() {
  static const bool kIs = dlsym(RTLD_DEFAULT, "ompi_request_null") != nullptr;
  return kIs;
}

int answerOf(const char* question, Handle subject) {
  int answer = 0;
  callLibrary(question, subject, &answer);
  return answer;
}

/// Unpacking ones into zeros shows which bytes an element has, whatever its type was made of.
std::vector<Stretch> stretchesOfElement(Handle type, Handle communicator) {
  Stretch whole;
  callLibrary("PMPI_Type_get_true_extent", type, &whole.start, &whole.bytes);
  const int size = answerOf("PMPI_Type_size", type);
  if (size == whole.bytes) return {whole};

  const std::vector<char> packed(size, 1);
  std::vector<char> element(whole.bytes);
  int position = 0;
  callLibrary("PMPI_Unpack", packed.data(), size, &position, reinterpret_cast<uintptr_t>(element.data()) - whole.start,
              1, type, communicator);
  std::vector<Stretch> stretches;
  for (auto start = element.begin(); (start = std::find(start, element.end(), 1)) != element.end();) {
    const auto end = std::find(start, element.end(), 0);
    stretches.push_back({whole.start + (start - element.begin()), end - start});
    start = end;
  }
  return stretches;
}

}  // namespace

void* libraryFunction(const char* name) {
  if (void* const function = dlsym(RTLD_NEXT, name)) return function;
  fmt::print(stderr, "warpscope: error: the program calls `{}`, but is not linked with an MPI library\n", name);
  std::abort();
}

bool isNobody(int rank) { return rank == (isOpenMpi() ? -2 : -1); }

int rankIn(Handle communicator) { return answerOf("PMPI_Comm_rank", communicator); }

int peersIn(Handle communicator) {
  const bool joinsTwoGroups = answerOf("PMPI_Comm_test_inter", communicator) != 0;
  return answerOf(joinsTwoGroups ? "PMPI_Comm_remote_size" : "PMPI_Comm_size", communicator);
}

std::vector<Handle> requestsAt(const void* requests, int count) {
  const size_t bytes = isOpenMpi() ? sizeof(void*) : sizeof(int);
  std::vector<Handle> handles(requests != nullptr ? std::max(count, 0) : 0);
  for (size_t i = 0; i < handles.size(); ++i)
    std::memcpy(&handles[i], static_cast<const char*>(requests) + i * bytes, bytes);
  return handles;
}

std::vector<Stretch> stretchesOf(std::span<const Run> runs, Handle type, Handle communicator) {
  Stretch extent;
  callLibrary("PMPI_Type_get_extent", type, &extent.start, &extent.bytes);
  const std::vector<Stretch> stretches = stretchesOfElement(type, communicator);
  const bool isDense = stretches.size() == 1 && stretches[0].bytes == extent.bytes;
  std::vector<Stretch> all;
  for (const Run& run : runs) {
    for (int64_t i = 0; i < run.count; i += isDense ? run.count : 1) {
      for (const Stretch& stretch : stretches) {
        if (stretch.bytes != 0)
          all.push_back({(run.start + i) * extent.bytes + stretch.start, stretch.bytes * (isDense ? run.count : 1)});
      }
    }
  }
  return all;
}

}  // namespace warpscope::cuda::mpi
