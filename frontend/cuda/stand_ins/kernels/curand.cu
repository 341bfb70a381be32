// A plain kernel that stands in for cuRAND's host API. Each thread has one of a generator's sequences.

#include "curand_lanes.h"

namespace curand_stand_in {

template <typename State>
__global__ void generate(Lane<State>* lanes, unsigned used, Generation request, void* output) {
  const unsigned place = blockIdx.x * blockDim.x + threadIdx.x;
  if (place < used) takeTurns(place, lanes, request, output);
}

template __global__ void generate(Lane<curandStateXORWOW>*, unsigned, Generation, void*);
template __global__ void generate(Lane<curandStatePhilox4_32_10>*, unsigned, Generation, void*);
template __global__ void generate(Lane<curandStateMRG32k3a>*, unsigned, Generation, void*);

}  // namespace curand_stand_in
