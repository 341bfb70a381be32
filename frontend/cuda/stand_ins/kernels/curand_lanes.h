// How cuRAND's host API deals a generator's numbers out. The kernels and the host generators share it.
#pragma once

#include <curand_kernel.h>

namespace curand_stand_in {

enum class Distribution { Bits, Uniform, UniformDouble, Normal, NormalDouble, LogNormal, LogNormalDouble, Poisson };

/// The output goes round `lanes` sequences, and takes `run` draws from each in its turn.
struct Order {
  unsigned lanes, run;

  /// How many of the first `position` draws are a lane's.
  __host__ __device__ unsigned long long drawsOf(unsigned lane, unsigned long long position) const {
    const unsigned long long round = (unsigned long long)lanes * run, rest = position % round, start = lane * run;
    return position / round * run + (rest <= start ? 0 : rest - start < run ? rest - start : run);
  }
};

struct Generation {
  Distribution distribution;
  Order order;
  unsigned long long position, draws;  ///< A draw of a normal distribution is a pair.
  double mean, stddev;
};

template <typename Real, typename Pair>
__host__ __device__ void storePair(Pair pair, const Generation& request, bool isLog, Real* output) {
  const Real x = (Real)request.mean + (Real)request.stddev * pair.x,
             y = (Real)request.mean + (Real)request.stddev * pair.y;
  output[0] = isLog ? exp(x) : x;
  output[1] = isLog ? exp(y) : y;
}

template <typename State>
__host__ __device__ void draw(State& state, const Generation& request, void* output, unsigned long long i) {
  const Distribution which = request.distribution;
  if (which == Distribution::Bits) ((unsigned*)output)[i] = curand(&state);
  if (which == Distribution::Uniform) ((float*)output)[i] = curand_uniform(&state);
  if (which == Distribution::UniformDouble) ((double*)output)[i] = __warpscope::random::unitDouble(state);
  if (which == Distribution::Poisson) ((unsigned*)output)[i] = curand_poisson(&state, request.mean);
  if (which == Distribution::Normal || which == Distribution::LogNormal)
    storePair(curand_normal2(&state), request, which == Distribution::LogNormal, (float*)output + 2 * i);
  if (which == Distribution::NormalDouble || which == Distribution::LogNormalDouble)
    storePair(curand_normal2_double(&state), request, which == Distribution::LogNormalDouble, (double*)output + 2 * i);
}

template <typename State>
__host__ __device__ void drawInLane(unsigned lane, State& saved, const Generation& request, void* output) {
  const Order order = request.order;
  const unsigned long long first = order.drawsOf(lane, request.position);
  const unsigned long long end = order.drawsOf(lane, request.position + request.draws);
  if (first == end) return;
  State state = saved;
  for (unsigned long long own = first; own < end; ++own)
    draw(state, request, output,
         (own / order.run * order.lanes + lane) * order.run + own % order.run - request.position);
  saved = state;
}

}  // namespace curand_stand_in
