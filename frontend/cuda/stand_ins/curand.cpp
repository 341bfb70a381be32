// cuRAND's host API. A generator on the device runs kernels/curand.cu, and one on the host runs the same code itself.

#include <cmath>
#include <utility>

#include "frontend/cuda/stand_ins/curand_position.hpp"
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
  size_t laneBytes;
  void (*takeTurns)(unsigned place, void* lanes, const Generation& request, void* output);
  unsigned wordsPerTurn;
  /// How many lanes each ordering has. cuRAND fits the dynamic one to the card, and these are the H100's.
  unsigned defaultLanes, legacyLanes, dynamicLanes;
};

template <typename State>
void takeTurnsOnHost(unsigned place, void* lanes, const Generation& request, void* output) {
  takeTurns(place, static_cast<Lane<State>*>(lanes), request, output);
}

#define FOR_STATE(State) #State, sizeof(Lane<State>), takeTurnsOnHost<State>
constexpr Engine kXorwow{FOR_STATE(curandStateXORWOW), 1, 4096, 4096, 2816};
constexpr Engine kPhilox{FOR_STATE(curandStatePhilox4_32_10), 4, 65536, 65536, 67584};
constexpr Engine kMrg{FOR_STATE(curandStateMRG32k3a), 1, 81920, 4096, 270336};
#undef FOR_STATE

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
    default:
      if (type >= CURAND_RNG_QUASI_DEFAULT && type <= CURAND_RNG_QUASI_SCRAMBLED_SOBOL64)
        kernels().refuse("for quasirandom generators");
      fail(cudaErrorNotSupported, "{} is not a type of generator", static_cast<int>(type));
  }
}

/// The runtime has no code for an odd length, so it borrows this one.
constexpr cudaError_t kOddLength = cudaErrorInvalidPitchValue;

class Generator {
 public:
  Generator(curandRngType_t type, bool onHost) : type_(type), engine_(engineFor(type)), onHost_(onHost) {}

  cudaStream_t stream = nullptr;

  void setSeed(uint64_t seed) { position_.setSeed(seed); }
  void restart() { position_.restart(); }

  void setOffset(uint64_t offset) {
    if (isTwister()) fail(cudaErrorNotSupported, "a Mersenne Twister takes no offset");
    position_.setOffset(offset);
  }

  void setOrdering(curandOrdering_t ordering) {
    require(hasOrdering(ordering), "this generator has no such ordering");
    if (std::exchange(ordering_, ordering) == ordering) return;
    position_.setLanes(ordering == CURAND_ORDERING_PSEUDO_LEGACY    ? engine_.legacyLanes
                       : ordering == CURAND_ORDERING_PSEUDO_DYNAMIC ? engine_.dynamicLanes
                                                                    : engine_.defaultLanes,
                       ordering == CURAND_ORDERING_PSEUDO_SEEDED);
  }

  void generate(Distribution distribution, void* output, size_t count, double mean = 0, double stddev = 0) {
    if (comesInPairs(distribution) && count % 2 != 0 && &engine_ != &kPhilox && !isTwister())
      fail(kOddLength, "this generator makes normal numbers in pairs, and {} is odd", count);
    if (count == 0) return;
    require(output != nullptr, "the output is null");
    makeRoomForLanes();
    const Generation request = position_.advance(distribution, count, mean, stddev);
    const unsigned used = std::min<uint64_t>(request.turns(), position_.lanes());
    if (onHost_) {
      for (unsigned place = 0; place < used; ++place) engine_.takeTurns(place, hostLanes_.data(), request, output);
      return;
    }
    constexpr unsigned kBlock = 128;
    kernels().launch(fmt::format("generate<{}>", engine_.state), {(used + kBlock - 1) / kBlock}, {kBlock}, stream,
                     lanes_->address(), used, request, output);
  }

 private:
  using Aligned = uint4;

  bool isTwister() const { return type_ == CURAND_RNG_PSEUDO_MTGP32 || type_ == CURAND_RNG_PSEUDO_MT19937; }

  bool hasOrdering(curandOrdering_t ordering) const {
    switch (ordering) {
      case CURAND_ORDERING_PSEUDO_DEFAULT:
      case CURAND_ORDERING_PSEUDO_LEGACY: return true;
      case CURAND_ORDERING_PSEUDO_BEST: return !onHost_ || type_ != CURAND_RNG_PSEUDO_MT19937;
      case CURAND_ORDERING_PSEUDO_SEEDED: return &engine_ == &kXorwow && !isTwister();
      case CURAND_ORDERING_PSEUDO_DYNAMIC: return !onHost_ && type_ != CURAND_RNG_PSEUDO_MT19937;
      default: return false;
    }
  }

  void makeRoomForLanes() {
    if (position_.lanes() <= room_) return;
    const size_t bytes = position_.lanes() * engine_.laneBytes;
    if (lanes_) synchronize(*streamFor(stream));
    room_ = 0;
    onHost_ ? hostLanes_.resize(bytes / sizeof(Aligned)) : void(lanes_.emplace(bytes));
    room_ = position_.lanes();
  }

  curandRngType_t type_;
  const Engine& engine_;
  bool onHost_;
  curandOrdering_t ordering_ = CURAND_ORDERING_PSEUDO_DEFAULT;
  Position position_{engine_.defaultLanes, engine_.wordsPerTurn};
  unsigned room_ = 0;
  std::optional<Workspace> lanes_;
  std::vector<Aligned> hostLanes_;
};

Handles<curandGenerator_t, Generator>& generators() {
  static Handles<curandGenerator_t, Generator> known("generator", cudaErrorInitializationError);
  return known;
}

[[noreturn]] void failAsPseudorandom(curandGenerator_t generator) {
  generators()[generator];
  fail(cudaErrorNotSupported, "only a quasirandom generator can do this");
}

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
  return serveRandom([&] { out(generator) = generators().add(std::make_shared<Generator>(type, false)); });
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type) {
  return serveRandom([&] { out(generator) = generators().add(std::make_shared<Generator>(type, true)); });
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  return serveRandom([&] {
    // It frees device memory, which waits for the device.
    drain(currentDevice());
    generators().remove(generator);
  });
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
  return serveRandom([&] { generators()[generator].setOrdering(ordering); });
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  return serveRandom([&] { generators()[generator].restart(); });
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* output, size_t n) {
  return serveRandom([&] { generators()[generator].generate(Distribution::Bits, output, n); });
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float* output, size_t n) {
  return serveRandom([&] { generators()[generator].generate(Distribution::Uniform, output, n); });
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double* output, size_t n) {
  return serveRandom([&] { generators()[generator].generate(Distribution::UniformDouble, output, n); });
}

curandStatus_t curandGenerateNormal(curandGenerator_t generator, float* output, size_t n, float mean, float stddev) {
  return serveRandom([&] { generators()[generator].generate(Distribution::Normal, output, n, mean, stddev); });
}

curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double* output, size_t n, double mean,
                                          double stddev) {
  return serveRandom([&] { generators()[generator].generate(Distribution::NormalDouble, output, n, mean, stddev); });
}

curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float* output, size_t n, float mean, float stddev) {
  return serveRandom([&] { generators()[generator].generate(Distribution::LogNormal, output, n, mean, stddev); });
}

curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double* output, size_t n, double mean,
                                             double stddev) {
  return serveRandom([&] { generators()[generator].generate(Distribution::LogNormalDouble, output, n, mean, stddev); });
}

curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned* output, size_t n, double lambda) {
  constexpr double kLargestLambda = 400'000;
  return serveRandom([&] {
    require(lambda > 0 && lambda <= kLargestLambda, "lambda must be above 0 and at most 400,000");
    generators()[generator].generate(Distribution::Poisson, output, n, lambda);
  });
}

curandStatus_t curandGenerateLongLong(curandGenerator_t generator, unsigned long long* /*output*/, size_t /*n*/) {
  return serveRandom([&] { failAsPseudorandom(generator); });
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator, unsigned /*dimensions*/) {
  return serveRandom([&] { failAsPseudorandom(generator); });
}

// These belong to the quasirandom generators. PyCUDA and CuPy import them as they start.
#define REFUSED(name)                               \
  curandStatus_t name() {                           \
    return serveRandom([] { kernels().refuse(); }); \
  }
REFUSED(curandGetDirectionVectors32)
REFUSED(curandGetDirectionVectors64)
REFUSED(curandGetScrambleConstants32)
REFUSED(curandGetScrambleConstants64)
#undef REFUSED

}  // extern "C"
}  // namespace warpscope::cuda::random
