// How cuRAND's host API deals a generator's numbers out. The kernels and the host generators share it.
//
// A generator has many lanes, each with a sequence of its own. They take turns, and in a turn a lane gives a few
// neighbouring numbers of the output.
#pragma once

#include <curand_kernel.h>

namespace curand_stand_in {

using Count = unsigned long long;

enum class Distribution { Bits, Uniform, UniformDouble, Normal, NormalDouble, LogNormal, LogNormalDouble, Poisson };

__host__ __device__ inline bool comesInPairs(Distribution distribution) {
  return distribution >= Distribution::Normal && distribution <= Distribution::LogNormalDouble;
}

/// Where a generator's lanes begin. A lane is set up when it is first needed, since most requests need few of them.
struct Start {
  Count number;  ///< Counts from 1, and tells this start from the generator's earlier ones.
  Count seed, turn;
  unsigned lanes, wordsPerTurn;
  bool seedsEachLane;  ///< As CURAND_ORDERING_PSEUDO_SEEDED asks, in place of a subsequence for each.
};

struct Generation {
  Start start;
  bool isFirst;  ///< The first after a start sets its lanes up in any case, so that a graph can repeat it.
  Distribution distribution;
  Count firstTurn, count;
  unsigned numbersPerTurn, skipped;  ///< `skipped` numbers of the first turn come before the output.
  double mean, stddev;

  __host__ __device__ Count turns() const { return (skipped + count + numbersPerTurn - 1) / numbersPerTurn; }
};

template <typename State>
struct Lane {
  State state;
  Count startNumber;
};

template <typename State>
__host__ __device__ State startOfLane(unsigned lane, const Start& start) {
  constexpr Count kSeedStep = 3133713;
  const Count turns = start.turn / start.lanes + (lane < start.turn % start.lanes ? 1 : 0);
  State state;
  curand_init(start.seed + (start.seedsEachLane ? lane * kSeedStep : 0), start.seedsEachLane ? 0 : lane,
              turns * start.wordsPerTurn, &state);
  return state;
}

/// An index before the output's beginning has wrapped around, so it is past the end too.
template <typename T>
__host__ __device__ void store(T value, const Generation& request, void* output, Count index) {
  if (index < request.count) static_cast<T*>(output)[index] = value;
}

template <typename Real, typename Pair>
__host__ __device__ void storePair(Pair pair, const Generation& request, bool isLog, void* output, Count index) {
  const Real x = (Real)request.mean + (Real)request.stddev * pair.x,
             y = (Real)request.mean + (Real)request.stddev * pair.y;
  store<Real>(isLog ? exp(x) : x, request, output, index);
  store<Real>(isLog ? exp(y) : y, request, output, index + 1);
}

/// Below a mean of 2,000 cuRAND looks one word up in a table of its own. The numbers here are others, but they too use
/// one word, so that what the generator gives afterwards is cuRAND's again.
template <typename State>
__host__ __device__ unsigned poisson(State& state, double mean) {
  if (mean < 2000) {
    curandStatePhilox4_32_10 further;
    curand_init(curand(&state), 0, 0, &further);
    return curand_poisson(&further, mean);
  }
  return (unsigned)(sqrt(mean) * curand_normal(&state) + mean + 0.5);
}

template <typename State>
__host__ __device__ void draw(State& state, const Generation& request, void* output, Count index) {
  const Distribution which = request.distribution;
  if (which == Distribution::Bits) store(curand(&state), request, output, index);
  if (which == Distribution::Uniform) store(curand_uniform(&state), request, output, index);
  if (which == Distribution::UniformDouble) store(__warpscope::random::unitDouble(state), request, output, index);
  if (which == Distribution::Poisson) store(poisson(state, request.mean), request, output, index);
  if (which == Distribution::Normal || which == Distribution::LogNormal)
    storePair<float>(curand_normal2(&state), request, which == Distribution::LogNormal, output, index);
  if (which == Distribution::NormalDouble || which == Distribution::LogNormalDouble)
    storePair<double>(curand_normal2_double(&state), request, which == Distribution::LogNormalDouble, output, index);
}

/// Takes all the turns of the lane that is `place`th in this request.
template <typename State>
__host__ __device__ void takeTurns(unsigned place, Lane<State>* lanes, const Generation& request, void* output) {
  const Start& start = request.start;
  const unsigned lane = (request.firstTurn + place) % start.lanes, step = comesInPairs(request.distribution) ? 2 : 1;
  const bool isNew = request.isFirst || lanes[lane].startNumber != start.number;
  State state = isNew ? startOfLane<State>(lane, start) : lanes[lane].state;
  for (Count turn = place; turn < request.turns(); turn += start.lanes) {
    const Count first = turn * request.numbersPerTurn - request.skipped;
    State moved = state;
    for (unsigned i = 0; i < request.numbersPerTurn; i += step) draw(moved, request, output, first + i);
    // When the output ends within a turn of Philox's, the next request takes that turn again and skips what is gone.
    if (start.wordsPerTurn == 1 || first + request.numbersPerTurn <= request.count) state = moved;
  }
  lanes[lane] = {state, start.number};
}

}  // namespace curand_stand_in
