// cuFFT's plans and calls. Its answers to wrong arguments are those that tests/clients/programs/fourier.txt records.

#include <cufftXt.h>

#include <algorithm>
#include <optional>

#include "frontend/cuda/stand_ins/cufft_transform.hpp"

namespace warpscope::cuda::fft {
namespace {

// The runtime's codes that stand for those of cuFFT's own.
constexpr cudaError_t kWrongSize = cudaErrorInvalidConfiguration, kWrongType = cudaErrorInvalidChannelDescriptor;

cufftResult resultFor(cudaError_t error) {
  switch (error) {
    case cudaSuccess: return CUFFT_SUCCESS;
    case cudaErrorInvalidResourceHandle: return CUFFT_INVALID_PLAN;
    case cudaErrorMemoryAllocation: return CUFFT_ALLOC_FAILED;
    case cudaErrorInvalidValue: return CUFFT_INVALID_VALUE;
    case kWrongSize: return CUFFT_INVALID_SIZE;
    case kWrongType: return CUFFT_INVALID_TYPE;
    case cudaErrorNotSupported: return CUFFT_NOT_SUPPORTED;
    default: return CUFFT_EXEC_FAILED;
  }
}

cufftResult serveFft(Body body, Call call = {__builtin_FUNCTION(), __builtin_return_address(0)}) {
  call.driverErrorName = [](cudaError_t error) {
#define WARPSCOPE_STATUS(name, value) "CUFFT_" #name,
    static constexpr const char* kResultNames[] = {WARPSCOPE_CUFFT_RESULTS(WARPSCOPE_STATUS)};
#undef WARPSCOPE_STATUS
    return kResultNames[resultFor(error)];
  };
  return resultFor(serve(body, call));
}

/// Sizes along three axes, of which a transform of lower rank has the last.
using Extents = std::array<long long, 3>;

/// The layout that `cufftPlanMany` can give to the input or the output.
struct Embedding {
  Extents extents;
  long long stride, distance;
};

struct Shape {
  Extents extents;
  cufftType type;
  long long batch = 1;
  std::optional<Embedding> input, output;

  bool isDouble() const { return type >= CUFFT_Z2Z; }
  bool isFromReal() const { return type == CUFFT_R2C || type == CUFFT_D2Z; }
  bool isToReal() const { return type == CUFFT_C2R || type == CUFFT_Z2D; }
};

template <typename Size>
Extents extentsOf(int rank, const Size* sizes) {
  Extents extents{1, 1, 1};
  std::copy_n(sizes, rank, extents.end() - rank);
  return extents;
}

template <typename Size>
Shape shapeOf(WARPSCOPE_FFT_MANY(Size)) {
  require(rank >= 1 && rank <= 3 && n != nullptr, "the rank must be 1, 2 or 3, with a size for each axis");
  require((inembed == nullptr) == (onembed == nullptr), "`inembed` and `onembed` must both be given, or both be null");
  if (inembed == nullptr) return {extentsOf(rank, n), type, batch};
  require(std::min({istride, idist, ostride, odist}) > 0, "a stride or a distance is not positive");
  return {extentsOf(rank, n), type, batch, Embedding{extentsOf(rank, inembed), istride, idist},
          Embedding{extentsOf(rank, onembed), ostride, odist}};
}

void requireValid(const Shape& shape) {
  constexpr cufftType kTypes[] = {CUFFT_C2C, CUFFT_R2C, CUFFT_C2R, CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D};
  if (std::ranges::count(kTypes, shape.type) == 0) fail(kWrongType, "there is no such type of transform");
  if (std::min(std::ranges::min(shape.extents), shape.batch) < 1)
    fail(kWrongSize, "a size or the batch is not positive");
  auto elements = static_cast<double>(shape.batch);
  for (const long long extent : shape.extents) elements *= static_cast<double>(extent);
  if (elements >= Transform::kMostElements) fourierKernels().refuse("for 2^30 elements or more");
}

/// In place, a real signal's rows are padded so that their spectra fit.
Signal signalOf(const Shape& shape, const std::optional<Embedding>& given, Signal::Form form, bool inPlace) {
  const auto [planes, rows, columns] = shape.extents;
  const long long half = columns / 2 + 1;
  const long long row = form == Signal::kHalfSpectrum ? half : form == Signal::kReal && inPlace ? 2 * half : columns;
  const auto [extents, stride, distance] = given.value_or(Embedding{{planes, rows, row}, 1, planes * rows * row});
  return {form,
          {static_cast<unsigned>(planes), static_cast<unsigned>(rows), static_cast<unsigned>(columns)},
          {stride * extents[2] * extents[1], stride * extents[2], stride},
          distance};
}

struct Plan {
  Shape shape{};
  std::optional<Transform> transform;
  cudaStream_t stream = nullptr;
};

/// A handle is an `int`, and is never used twice.
struct Plans {
  std::map<cufftHandle, Plan> byHandle;
  cufftHandle latest = 0;
};

Plans& plans() {
  static Plans known;
  return known;
}

Plan& planFor(cufftHandle handle) {
  const auto found = plans().byHandle.find(handle);
  if (found == plans().byHandle.end())
    fail(cudaErrorInvalidResourceHandle, "the plan was never created, or has been destroyed");
  return found->second;
}

cufftHandle newPlan() { return plans().byHandle.try_emplace(++plans().latest).first->first; }

/// The stand-in needs no work area of the program's.
void measure(const Shape& shape, size_t* bytes) {
  requireValid(shape);
  if (bytes != nullptr) *bytes = 0;
}

void make(cufftHandle handle, const Shape& shape, size_t* bytes) {
  Plan& plan = planFor(handle);
  if (plan.transform) fail(cudaErrorInvalidResourceHandle, "the plan has been made already");
  measure(shape, bytes);
  plan.shape = shape;
  std::array<unsigned, 3> extents{};
  std::ranges::copy(shape.extents, extents.begin());
  plan.transform.emplace(extents, shape.batch, shape.isDouble());
}

void execute(cufftHandle handle, std::optional<cufftType> type, void* input, void* output, int direction) {
  Plan& plan = planFor(handle);
  if (!plan.transform) fail(cudaErrorInvalidResourceHandle, "the plan was created, but no call has given it a shape");
  const Shape& shape = plan.shape;
  tolerate(type.value_or(shape.type) == shape.type, "the plan was made for another type of transform",
           "make the plan with the type that this call's name ends in");
  require(input != nullptr && output != nullptr, "the input or the output is null");
  require((addressOf(input) | addressOf(output)) % (shape.isDouble() ? sizeof(double2) : sizeof(float2)) == 0,
          "the input and the output must be aligned like complex numbers, even where they are real");
  const bool isComplex = !shape.isFromReal() && !shape.isToReal();
  require(!isComplex || direction == CUFFT_FORWARD || direction == CUFFT_INVERSE,
          "the direction is neither CUFFT_FORWARD nor CUFFT_INVERSE");
  const auto formOf = [&](bool isReal) {
    return isComplex ? Signal::kComplex : isReal ? Signal::kReal : Signal::kHalfSpectrum;
  };
  plan.transform->run(input, signalOf(shape, shape.input, formOf(shape.isFromReal()), input == output), output,
                      signalOf(shape, shape.output, formOf(shape.isToReal()), input == output),
                      isComplex ? direction == CUFFT_INVERSE : shape.isToReal(), plan.stream);
}

cufftType typeBetween(cudaDataType input, cudaDataType output) {
  constexpr std::tuple<cudaDataType, cudaDataType, cufftType> kPairs[] = {
      {CUDA_C_32F, CUDA_C_32F, CUFFT_C2C}, {CUDA_R_32F, CUDA_C_32F, CUFFT_R2C}, {CUDA_C_32F, CUDA_R_32F, CUFFT_C2R},
      {CUDA_C_64F, CUDA_C_64F, CUFFT_Z2Z}, {CUDA_R_64F, CUDA_C_64F, CUFFT_D2Z}, {CUDA_C_64F, CUDA_R_64F, CUFFT_Z2D}};
  for (const auto& [from, to, type] : kPairs) {
    if (from == input && to == output) return type;
  }
  fourierKernels().refuse("for these types");
}

}  // namespace

extern "C" {

cufftResult cufftGetVersion(int* version) {
  return serveFft([&] { out(version) = CUFFT_VERSION; });
}

cufftResult cufftGetProperty(libraryPropertyType property, int* value) {
  return serveFft([&] {
    require(static_cast<unsigned>(property) <= PATCH_LEVEL, "there is no such property");
    out(value) = property == MAJOR_VERSION ? CUFFT_VER_MAJOR : 0;
  });
}

cufftResult cufftCreate(cufftHandle* plan) {
  return serveFft([&] { out(plan) = newPlan(); });
}

cufftResult cufftDestroy(cufftHandle plan) {
  return serveFft([&] {
    // Freeing its work area waits for the device.
    if (planFor(plan).transform) drain(currentDevice());
    plans().byHandle.erase(plan);
  });
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  return serveFft([&] { planFor(plan).stream = stream; });
}

cufftResult cufftSetAutoAllocation(cufftHandle plan, int /*allocates*/) {
  return serveFft([&] { planFor(plan); });
}

cufftResult cufftSetWorkArea(cufftHandle plan, void* /*area*/) {
  return serveFft([&] { planFor(plan); });
}

cufftResult cufftGetSize(cufftHandle plan, size_t* bytes) {
  return serveFft([&] { measure(planFor(plan).shape, &out(bytes)); });
}

#define PLANNED(Name, shape, ...)                                                 \
  cufftResult cufftMakePlan##Name(cufftHandle plan, __VA_ARGS__, size_t* bytes) { \
    return serveFft([&] { make(plan, shape, bytes); });                           \
  }                                                                               \
  cufftResult cufftGetSize##Name(cufftHandle, __VA_ARGS__, size_t* bytes) {       \
    return serveFft([&] { measure(shape, &out(bytes)); });                        \
  }
#define SHAPED(Name, shape, ...)                                \
  PLANNED(Name, shape, __VA_ARGS__)                             \
  cufftResult cufftEstimate##Name(__VA_ARGS__, size_t* bytes) { \
    return serveFft([&] { measure(shape, &out(bytes)); });      \
  }                                                             \
  cufftResult cufftPlan##Name(cufftHandle* plan, __VA_ARGS__) { \
    return serveFft([&] {                                       \
      requireValid(shape);                                      \
      make(out(plan) = newPlan(), shape, nullptr);              \
    });                                                         \
  }
#define MANY shapeOf(rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch)
SHAPED(1d, (Shape{{1, 1, nx}, type, batch}), int nx, cufftType type, int batch)
SHAPED(2d, (Shape{{1, nx, ny}, type}), int nx, int ny, cufftType type)
SHAPED(3d, (Shape{{nx, ny, nz}, type}), int nx, int ny, int nz, cufftType type)
SHAPED(Many, MANY, WARPSCOPE_FFT_MANY(int))
PLANNED(Many64, MANY, WARPSCOPE_FFT_MANY(long long))

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long* n, long long* inembed, long long istride,
                                long long idist, cudaDataType inputType, long long* onembed, long long ostride,
                                long long odist, cudaDataType outputType, long long batch, size_t* bytes,
                                cudaDataType /*executionType*/) {
  return serveFft([&] {
    const cufftType type = typeBetween(inputType, outputType);
    make(plan, MANY, bytes);
  });
}
#undef MANY
#undef SHAPED
#undef PLANNED

cufftResult cufftXtExec(cufftHandle plan, void* input, void* output, int direction) {
  return serveFft([&] { execute(plan, std::nullopt, input, output, direction); });
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define EXECUTIONS(C, R, Complex, Real)                                                              \
  cufftResult cufftExec##C##2##C(cufftHandle plan, Complex* input, Complex* output, int direction) { \
    return serveFft([&] { execute(plan, CUFFT_##C##2##C, input, output, direction); });              \
  }                                                                                                  \
  cufftResult cufftExec##R##2##C(cufftHandle plan, Real* input, Complex* output) {                   \
    return serveFft([&] { execute(plan, CUFFT_##R##2##C, input, output, CUFFT_FORWARD); });          \
  }                                                                                                  \
  cufftResult cufftExec##C##2##R(cufftHandle plan, Complex* input, Real* output) {                   \
    return serveFft([&] { execute(plan, CUFFT_##C##2##R, input, output, CUFFT_INVERSE); });          \
  }
EXECUTIONS(C, R, cufftComplex, cufftReal)
EXECUTIONS(Z, D, cufftDoubleComplex, cufftDoubleReal)
#undef EXECUTIONS
// NOLINTEND(bugprone-macro-parentheses)

// CuPy imports these with its FFT. None looks at its arguments.
#define REFUSED(name)                                   \
  cufftResult cufftXt##name() {                         \
    return serveFft([] { fourierKernels().refuse(); }); \
  }
REFUSED(ExecDescriptorC2C)
REFUSED(ExecDescriptorZ2Z)
REFUSED(Memcpy)
REFUSED(SetGPUs)
REFUSED(SetWorkArea)
#undef REFUSED

}  // extern "C"
}  // namespace warpscope::cuda::fft
