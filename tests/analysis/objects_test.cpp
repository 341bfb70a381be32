#include <doctest/doctest.h>

#include "sim/analysis/objects/formula.hpp"
#include "tests/analysis/worded_marks.hpp"
#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

TEST_CASE("an overrun inside an object is found, and flattening is not one") {
  const std::string path = projectFile("tests/analysis/programs/inside_objects.cu");
  for (const std::string executor : {"warps", "threads"}) {
    CAPTURE(executor);
    checkWordedMarks(readFile(path), runFile(path, {"--executor", executor}));
  }
}

TEST_CASE("OpenCL kernels get the same checks of rows, members and unset variables") {
  const std::string path = projectFile("tests/analysis/programs/inside_objects.cpp");
  checkWordedMarks(readFile(path), runFile(path));
}

TEST_CASE("a malformed formula is refused") {
  CHECK(Formula::parse("tid.x 0 0 4 argument add s32").has_value());
  for (const char* text : {"", "add", "1 2", "1  2 add", "tid.x s64", "tid.x 0 4 argument", "0 0 9 argument", "clock"})
    CHECK_MESSAGE(!Formula::parse(text), text);
}

TEST_CASE("a store to a read-only mapping faults, and a load does not") {
  constexpr std::string_view kSource = R"(
    #include <cuda.h>
    __global__ void copy(int* to, const int* from) { *to = *from; }
    int main() {
      cudaFree(nullptr);
      const CUmemAllocationProp place = {CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
      const size_t page = 2 << 20;
      CUdeviceptr base;
      cuMemAddressReserve(&base, 2 * page, 0, 0, 0);
      for (int i = 0; i < 2; ++i) {
        CUmemGenericAllocationHandle memory;
        cuMemCreate(&memory, page, &place, 0);
        cuMemMap(base + i * page, page, 0, memory, 0);
        const CUmemAccessDesc access = {place.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
        cuMemSetAccess(base + i * page, page, &access, 1);
      }
      cuMemsetD8(base, 0, 2 * page);
      const CUmemAccessDesc reading = {place.location, CU_MEM_ACCESS_FLAGS_PROT_READ};
      cuMemSetAccess(base + page, page, &reading, 1);
      copy<<<1, 1>>>((int*)base, (int*)(base + page));
      printf("%d ", cudaDeviceSynchronize());
      copy<<<1, 1>>>((int*)(base + page), (int*)base);
      printf("%d", cudaDeviceSynchronize());
    })";
  for (const std::string executor : {"warps", "threads"}) {
    const Outcome outcome = runSource(kSource, {"--executor", executor});
    CHECK(outcome.out == "0 700");
    CHECK_MESSAGE(contains(outcome.err, "may only read"), outcome.err);
  }
}

}  // namespace
}  // namespace warpscope::test
