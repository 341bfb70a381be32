// cuRAND's host API. A generator on the device runs kernels/curand.cu, and one on the host runs the same code itself.

#include <cmath>
#include <utility>

#include "frontend/cuda/stand_ins/kernels/curand_lanes.h"
#include "frontend/cuda/stand_ins/stand_in_library.hpp"

namespace warpscope::cuda::random {
namespace {

using namespace curand_stand_in;

StandInLibrary& kernels() {
  static StandInLibrary library("curand", "cuRAND");
  return library;
}

struct Engine {
  const char* state;
  size_t stateBytes;
  Order order;  ///< For draws of one number each.
  void (*start)(void* states, unsigned lane, uint64_t seed, uint64_t skipped);
  void (*draw)(void* states, unsigned lane, const Generation& request, void* output);
};

template <typename State>
constexpr Engine engineOf(const char* name, Order order) {
  return {name, sizeof(State), order,
          [](void* states, unsigned lane, uint64_t seed, uint64_t skipped) {
            curand_init(seed, lane, skipped, static_cast<State*>(states) + lane);
          },
          [](void* states, unsigned lane, const Generation& request, void* output) {
            drawInLane(lane, static_cast<State*>(states)[lane], request, output);
          }};
}

// The orders are those that cuRAND's manual gives as the defaults.
constexpr Engine kXorwow = engineOf<curandStateXORWOW>("curandStateXORWOW", {4096, 1});
constexpr Engine kPhilox = engineOf<curandStatePhilox4_32_10>("curandStatePhilox4_32_10", {65536, 4});
constexpr Engine kMrg = engineOf<curandStateMRG32k3a>("curandStateMRG32k3a", {81920, 1});

const Engine& engineFor(curandRngType_t type) {
  switch (type) {
    case CURAND_RNG_PSEUDO_DEFAULT:
    case CURAND_RNG_PSEUDO_XORWOW: return kXorwow;
    case CURAND_RNG_PSEUDO_PHILOX4_32_10: return kPhilox;
    case CURAND_RNG_PSEUDO_MRG32K3A: return kMrg;
    case CURAND_RNG_PSEUDO_MTGP32:
    case CURAND_RNG_PSEUDO_MT19937:
      session().addHostFinding(
          {.kind = FindingKind::StandIn,
           .severity = Severity::Note,
           .message = "XORWOW stands in for the Mersenne Twister, so the numbers are not cuRAND's"},
          currentCall().site);
      return kXorwow;
    default: kernels().refuse("for quasirandom generators");
  }
}

class Generator {
 public:
  Generator(const Engine& engine, bool onHost) : engine_(engine), onHost_(onHost) {}

  cudaStream_t stream = nullptr;

  void setSeed(uint64_t seed) { seed_ = seed, started_ = false; }
  void setOffset(uint64_t offset) { offset_ = offset, started_ = false; }

  void start() {
    if (std::exchange(started_, true)) return;
    const Order order = engine_.order;
    position_ = offset_;
    if (onHost_) {
      hostStates_.resize(order.lanes * engine_.stateBytes / sizeof(Aligned));
      for (unsigned lane = 0; lane < order.lanes; ++lane)
        engine_.start(hostStates_.data(), lane, seed_, order.drawsOf(lane, offset_));
      return;
    }
    if (!states_) states_.emplace(order.lanes * engine_.stateBytes);
    launch("start", order.lanes, seed_, order, offset_);
  }

  /// `numbers` is how many one draw gives.
  void generate(Distribution distribution, void* output, size_t draws, unsigned numbers, double mean, double stddev) {
    if (draws == 0) return;
    require(output != nullptr, "the output is null");
    start();
    // A sequence's run holds fewer pairs than numbers.
    const unsigned step = std::min(numbers, engine_.order.run);
    const Order order{engine_.order.lanes, engine_.order.run / step};
    const Generation request{distribution, order, (position_ + step - 1) / step, draws, mean, stddev};
    position_ = (request.position + draws) * step;
    const unsigned firstLane = request.position / order.run % order.lanes;
    const unsigned lanes = std::min<uint64_t>(draws / order.run + 2, order.lanes);
    if (!onHost_) return launch("generate", lanes, firstLane, request, output);
    for (unsigned i = 0; i < lanes; ++i)
      engine_.draw(hostStates_.data(), (firstLane + i) % order.lanes, request, output);
  }

 private:
  using Aligned = uint4;

  template <typename... Arguments>
  void launch(const char* kernel, unsigned lanes, Arguments... arguments) {
    constexpr unsigned kBlock = 128;
    kernels().launch(fmt::format("{}<{}>", kernel, engine_.state), {(lanes + kBlock - 1) / kBlock}, {kBlock}, stream,
                     states_->address(), arguments...);
  }

  const Engine& engine_;
  bool onHost_, started_ = false;
  uint64_t seed_ = 0, offset_ = 0, position_ = 0;
  std::optional<Workspace> states_;
  std::vector<Aligned> hostStates_;
};

Handles<curandGenerator_t, Generator>& generators() {
  static Handles<curandGenerator_t, Generator> known("generator", cudaErrorInitializationError);
  return known;
}

/// The runtime has no code for an odd length, so it borrows this one.
constexpr cudaError_t kOddLength = cudaErrorInvalidPitchValue;

curandStatus_t statusFor(cudaError_t error) {
  switch (error) {
    case cudaSuccess: return CURAND_STATUS_SUCCESS;
    case cudaErrorInitializationError: return CURAND_STATUS_NOT_INITIALIZED;
    case cudaErrorMemoryAllocation: return CURAND_STATUS_ALLOCATION_FAILED;
    case cudaErrorNotSupported: return CURAND_STATUS_TYPE_ERROR;
    case cudaErrorInvalidValue: return CURAND_STATUS_OUT_OF_RANGE;
    case kOddLength: return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
    default: return CURAND_STATUS_PREEXISTING_FAILURE;
  }
}

const char* statusName(cudaError_t error) {
  switch (statusFor(error)) {
#define WARPSCOPE_STATUS(name, value) \
  case value: return "CURAND_STATUS_" #name;
    WARPSCOPE_CURAND_STATUSES(WARPSCOPE_STATUS)
#undef WARPSCOPE_STATUS
  }
  return "an unknown status";
}

curandStatus_t serveRandom(Body body, Call call = {__builtin_FUNCTION(), __builtin_return_address(0)}) {
  call.driverErrorName = statusName;
  return statusFor(serve(body, call));
}

template <typename Real>
void generatePairs(curandGenerator_t generator, Distribution distribution, Real* output, size_t n, Real mean,
                   Real stddev) {
  if (n % 2 != 0) fail(kOddLength, "normal numbers come in pairs, and {} is odd", n);
  generators()[generator].generate(distribution, output, n / 2, 2, mean, stddev);
}

}  // namespace

extern "C" {

curandStatus_t curandGetVersion(int* version) {
  return serveRandom([&] { out(version) = CURAND_VERSION; });
}

curandStatus_t curandGetProperty(libraryPropertyType property, int* value) {
  return serveRandom([&] {
    out(value) = property == MAJOR_VERSION ? CURAND_VER_MAJOR : property == MINOR_VERSION ? CURAND_VER_MINOR : 0;
  });
}

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type) {
  return serveRandom([&] { out(generator) = generators().add(std::make_shared<Generator>(engineFor(type), false)); });
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type) {
  return serveRandom([&] { out(generator) = generators().add(std::make_shared<Generator>(engineFor(type), true)); });
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  return serveRandom([&] { generators().remove(generator); });
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  return serveRandom([&] { generators()[generator].stream = stream; });
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator, unsigned long long seed) {
  return serveRandom([&] { generators()[generator].setSeed(seed); });
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
  return serveRandom([&] { generators()[generator].setOffset(offset); });
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t ordering) {
  return serveRandom([&] {
    generators()[generator];
    require(ordering >= CURAND_ORDERING_PSEUDO_BEST && ordering <= CURAND_ORDERING_PSEUDO_DYNAMIC,
            "the ordering is not one of a pseudorandom generator");
  });
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  return serveRandom([&] { generators()[generator].start(); });
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* output, size_t n) {
  return serveRandom([&] { generators()[generator].generate(Distribution::Bits, output, n, 1, 0, 0); });
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float* output, size_t n) {
  return serveRandom([&] { generators()[generator].generate(Distribution::Uniform, output, n, 1, 0, 0); });
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double* output, size_t n) {
  return serveRandom([&] { generators()[generator].generate(Distribution::UniformDouble, output, n, 1, 0, 0); });
}

curandStatus_t curandGenerateNormal(curandGenerator_t generator, float* output, size_t n, float mean, float stddev) {
  return serveRandom([&] { generatePairs(generator, Distribution::Normal, output, n, mean, stddev); });
}

curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double* output, size_t n, double mean,
                                          double stddev) {
  return serveRandom([&] { generatePairs(generator, Distribution::NormalDouble, output, n, mean, stddev); });
}

curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float* output, size_t n, float mean, float stddev) {
  return serveRandom([&] { generatePairs(generator, Distribution::LogNormal, output, n, mean, stddev); });
}

curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double* output, size_t n, double mean,
                                             double stddev) {
  return serveRandom([&] { generatePairs(generator, Distribution::LogNormalDouble, output, n, mean, stddev); });
}

curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned* output, size_t n, double lambda) {
  constexpr double kLargestLambda = 400'000;
  return serveRandom([&] {
    require(lambda > 0 && lambda <= kLargestLambda, "lambda must be above 0 and at most 400,000");
    generators()[generator].generate(Distribution::Poisson, output, n, 1, lambda, 0);
  });
}

// These belong to the quasirandom generators. PyCUDA and CuPy import them as they start.
#define REFUSED(name)                               \
  curandStatus_t name() {                           \
    return serveRandom([] { kernels().refuse(); }); \
  }
REFUSED(curandGenerateLongLong)
REFUSED(curandSetQuasiRandomGeneratorDimensions)
REFUSED(curandGetDirectionVectors32)
REFUSED(curandGetDirectionVectors64)
REFUSED(curandGetScrambleConstants32)
REFUSED(curandGetScrambleConstants64)
#undef REFUSED

}  // extern "C"
}  // namespace warpscope::cuda::random
