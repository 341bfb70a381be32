// Plain kernels that stand in for cuRAND's host API. Each thread has one of a generator's sequences.

#include "curand_lanes.h"

namespace curand_stand_in {

template <typename State>
__global__ void start(State* states, unsigned long long seed, Order order, unsigned long long position) {
  const unsigned lane = blockIdx.x * blockDim.x + threadIdx.x;
  curand_init(seed, lane, order.drawsOf(lane, position), &states[lane]);
}

/// `firstLane` is the one whose turn it is, so that a short request needs few threads.
template <typename State>
__global__ void generate(State* states, unsigned firstLane, Generation request, void* output) {
  const unsigned lane = (firstLane + blockIdx.x * blockDim.x + threadIdx.x) % request.order.lanes;
  drawInLane(lane, states[lane], request, output);
}

#define INSTANTIATE(State)                                                               \
  template __global__ void start(State*, unsigned long long, Order, unsigned long long); \
  template __global__ void generate(State*, unsigned, Generation, void*);
INSTANTIATE(curandStateXORWOW)
INSTANTIATE(curandStatePhilox4_32_10)
INSTANTIATE(curandStateMRG32k3a)

}  // namespace curand_stand_in
