// cuBLAS's handles, settings and copies, and the calls that are refused.

#include "frontend/cuda/stand_ins/cublas_context.hpp"

#include <algorithm>

namespace warpscope::cuda {
namespace {

Handles<cublasHandle_t, BlasContext>& blasContexts() {
  static Handles<cublasHandle_t, BlasContext> known("cuBLAS handle", cudaErrorInitializationError);
  return known;
}

/// cuBLAS has one status for all copies that the runtime refuses. This code stands for it.
constexpr cudaError_t kFailedCopy = cudaErrorMapBufferObjectFailed;

cublasStatus_t blasStatusFor(cudaError_t error) {
  switch (error) {
    case cudaSuccess: return CUBLAS_STATUS_SUCCESS;
    case cudaErrorInitializationError: return CUBLAS_STATUS_NOT_INITIALIZED;
    case cudaErrorMemoryAllocation: return CUBLAS_STATUS_ALLOC_FAILED;
    case cudaErrorInvalidValue: return CUBLAS_STATUS_INVALID_VALUE;
    case kFailedCopy: return CUBLAS_STATUS_MAPPING_ERROR;
    case cudaErrorNotSupported: return CUBLAS_STATUS_NOT_SUPPORTED;
    default: return CUBLAS_STATUS_EXECUTION_FAILED;
  }
}

/// Without a stream, the host waits for the copy.
void copyMatrix(int rows, int columns, int elementBytes, const void* from, int fromLeading, void* to, int toLeading,
                cudaMemcpyKind kind, std::optional<cudaStream_t> stream) {
  require(rows >= 0 && columns >= 0 && elementBytes > 0, "a size is negative");
  require(fromLeading > 0 && toLeading > 0, "an increment or a leading dimension is not positive");
  if (columns > 0 && rows > std::min(fromLeading, toLeading))
    fail(kFailedCopy, "the matrix has {} rows, and a leading dimension is only {}", rows,
         std::min(fromLeading, toLeading));
  const size_t bytes = elementBytes;
  try {
    if (rows == fromLeading && rows == toLeading) {
      cudaMemcpyAsync(to, from, bytes * rows * columns, kind, stream.value_or(nullptr));
    } else {
      cudaMemcpy2DAsync(to, toLeading * bytes, from, fromLeading * bytes, rows * bytes, columns, kind,
                        stream.value_or(nullptr));
    }
  } catch (ApiError& error) {
    error.code = kFailedCopy;
    throw;
  }
  if (!stream) cudaStreamSynchronize(nullptr);
}

void copyVector(int n, int elementBytes, const void* from, int fromStep, void* to, int toStep, cudaMemcpyKind kind,
                std::optional<cudaStream_t> stream) {
  if (n < 0) fail(kFailedCopy, "the number of elements is negative");
  copyMatrix(1, n, elementBytes, from, fromStep, to, toStep, kind, stream);
}

}  // namespace

BlasContext& blasContext(cublasHandle_t handle) { return blasContexts()[handle]; }

StandInLibrary& blasKernels() {
  static StandInLibrary library("cublas", "cuBLAS");
  return library;
}

cublasStatus_t serveBlas(Body body, Call call) {
  call.driverErrorName = [](cudaError_t error) { return cublasGetStatusName(blasStatusFor(error)); };
  return blasStatusFor(serve(body, call));
}

extern "C" {

const char* cublasGetStatusName(cublasStatus_t status) {
  switch (status) {
#define WARPSCOPE_STATUS(name, value) \
  case value: return "CUBLAS_STATUS_" #name;
    WARPSCOPE_CUBLAS_STATUSES(WARPSCOPE_STATUS)
#undef WARPSCOPE_STATUS
  }
  return "an unknown status";
}

const char* cublasGetStatusString(cublasStatus_t status) { return cublasGetStatusName(status); }

cublasStatus_t cublasGetProperty(libraryPropertyType property, int* value) {
  return serveBlas([&] {
    require(static_cast<unsigned>(property) <= PATCH_LEVEL, "there is no such property");
    out(value) = property == MAJOR_VERSION ? CUBLAS_VER_MAJOR : 0;
  });
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  return serveBlas([&] { out(handle) = blasContexts().add(std::make_shared<BlasContext>()); });
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  return serveBlas([&] {
    // The manual says that this call waits for the device.
    drain(currentDevice());
    blasContexts().remove(handle);
  });
}

cublasStatus_t cublasGetVersion(cublasHandle_t /*handle*/, int* version) {
  return serveBlas([&] { out(version) = CUBLAS_VERSION; });
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  return serveBlas([&] { blasContext(handle).stream = stream; });
}

cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t* stream) {
  return serveBlas([&] { out(stream) = blasContext(handle).stream; });
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
  return serveBlas([&] {
    BlasContext& context = blasContext(handle);
    require(static_cast<unsigned>(mode) <= CUBLAS_POINTER_MODE_DEVICE, "there is no such pointer mode");
    context.pointerMode = mode;
  });
}

cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode) {
  return serveBlas([&] { out(mode) = blasContext(handle).pointerMode; });
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return serveBlas([&] {
    BlasContext& context = blasContext(handle);
    require(static_cast<unsigned>(mode) < 2 * CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION,
            "there is no such math mode");
    context.mathMode = mode;
  });
}

cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  return serveBlas([&] { out(mode) = blasContext(handle).mathMode; });
}

// The stand-ins use neither atomics nor the program's workspace.
cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode) {
  return serveBlas([&] {
    blasContext(handle);
    require(static_cast<unsigned>(mode) <= CUBLAS_ATOMICS_ALLOWED, "there is no such atomics mode");
  });
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* /*workspace*/, size_t /*bytes*/) {
  return serveBlas([&] { blasContext(handle); });
}

#define COPIES(Verb, kind)                                                                                    \
  cublasStatus_t cublas##Verb##Vector(int n, int bytes, const void* x, int incx, void* y, int incy) {         \
    return serveBlas([&] { copyVector(n, bytes, x, incx, y, incy, kind, std::nullopt); });                    \
  }                                                                                                           \
  cublasStatus_t cublas##Verb##Matrix(int m, int n, int bytes, const void* A, int lda, void* B, int ldb) {    \
    return serveBlas([&] { copyMatrix(m, n, bytes, A, lda, B, ldb, kind, std::nullopt); });                   \
  }                                                                                                           \
  cublasStatus_t cublas##Verb##VectorAsync(int n, int bytes, const void* x, int incx, void* y, int incy,      \
                                           cudaStream_t stream) {                                             \
    return serveBlas([&] { copyVector(n, bytes, x, incx, y, incy, kind, stream); });                          \
  }                                                                                                           \
  cublasStatus_t cublas##Verb##MatrixAsync(int m, int n, int bytes, const void* A, int lda, void* B, int ldb, \
                                           cudaStream_t stream) {                                             \
    return serveBlas([&] { copyMatrix(m, n, bytes, A, lda, B, ldb, kind, stream); });                         \
  }
COPIES(Set, cudaMemcpyHostToDevice)
COPIES(Get, cudaMemcpyDeviceToHost)
#undef COPIES

// CuPy imports these as it starts. None looks at its arguments.
#define REFUSED(name)                                 \
  cublasStatus_t name() {                             \
    return serveBlas([] { blasKernels().refuse(); }); \
  }
#define REFUSED_FOR_REAL(name) REFUSED(cublasS##name) REFUSED(cublasD##name)
#define REFUSED_FOR_ALL(name) REFUSED_FOR_REAL(name) REFUSED(cublasC##name) REFUSED(cublasZ##name)
REFUSED_FOR_ALL(dgmm)
REFUSED_FOR_ALL(getrfBatched)
REFUSED_FOR_ALL(getriBatched)
REFUSED_FOR_ALL(getrsBatched)
REFUSED_FOR_ALL(syrk_v2)
REFUSED_FOR_ALL(trsm_v2)
REFUSED_FOR_ALL(trsmBatched)
REFUSED_FOR_REAL(sbmv_v2)
REFUSED_FOR_REAL(tpttr)
REFUSED_FOR_REAL(trttp)
#undef REFUSED_FOR_ALL
#undef REFUSED_FOR_REAL
#undef REFUSED

}  // extern "C"
}  // namespace warpscope::cuda
