// Kernels that mostly compute, in both precisions.
#include "../measure.cuh"

template <typename T>
struct Point {
  T x, y, z;
};

template <typename T, bool Divides>
__global__ void attract(Point<T>* force, const Point<T>* points, int n) {
  const Point<T> own = points[globalIndex()];
  Point<T> sum{};
  for (int j = 0; j < n; ++j) {
    const T dx = points[j].x - own.x, dy = points[j].y - own.y, dz = points[j].z - own.z;
    const T squared = dx * dx + dy * dy + dz * dz + T(0.01), inverse = Divides ? 1 / sqrt(squared) : rsqrt(squared);
    const T cubed = inverse * inverse * inverse;
    sum.x += dx * cubed, sum.y += dy * cubed, sum.z += dz * cubed;
  }
  force[globalIndex()] = sum;
}
__global__ void attractTiles(float4* force, const float4* points, int n) {
  __shared__ float4 tile[128];
  const float4 own = points[globalIndex()];
  float4 sum{};
  for (int start = 0; start < n; start += 128) {
    tile[threadIdx.x] = points[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 128; ++j) {
      const float dx = tile[j].x - own.x, dy = tile[j].y - own.y, dz = tile[j].z - own.z;
      const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f), pull = tile[j].w * inverse * inverse * inverse;
      sum.x += dx * pull, sum.y += dy * pull, sum.z += dz * pull;
    }
    __syncthreads();
  }
  force[globalIndex()] = sum;
}
template <typename T>
__global__ void integrate(T* out, int steps, T width) {
  T sum = 0;
  for (int k = 0; k < steps; ++k) {
    const T x = (globalIndex() * steps + k + T(0.5)) * width;
    sum += 4 / (1 + x * x);
  }
  out[globalIndex()] = sum;
}
template <typename T>
__global__ void price(T* out, const T* in, int n) {
  const T spot = 30 * in[globalIndex()], strike = 28 * in[globalIndex() + n], years = in[globalIndex() + 2 * n];
  const T spread = T(0.3) * sqrt(years), upper = (log(spot / strike) + T(0.065) * years) / spread;
  out[globalIndex()] =
      spot * erfc(-upper * T(0.7071)) - strike * exp(T(-0.02) * years) * erfc((spread - upper) * T(0.7071));
}
template <typename T, typename Function>
__global__ void sumTerms(T* out, int steps, Function function) {
  T sum = 0;
  for (int k = 0; k < steps; ++k) sum += function(T(0.5) + threadIdx.x * T(0.001) + k * T(0.01));
  out[globalIndex()] = sum;
}
struct Power {
  template <typename T>
  __device__ T operator()(T x) const {
    return pow(x, T(1.7));
  }
};
struct Logarithm {
  template <typename T>
  __device__ T operator()(T x) const {
    return log(x);
  }
};
struct Angle {
  template <typename T>
  __device__ T operator()(T x) const {
    return atan2(x, T(1.3));
  }
};
struct Squash {
  template <typename T>
  __device__ T operator()(T x) const {
    return tanh(x);
  }
};
struct Wave {
  template <typename T>
  __device__ T operator()(T x) const {
    return sin(x) * cos(2 * x);
  }
};
__global__ void escapeDouble(int* out, int n) {
  const double cx = globalIndex() % n * 3.0 / n - 2, cy = globalIndex() / n * 3.0 / n - 1.5;
  double x = 0, y = 0;
  int k = 0;
  for (; k < 200 && x * x + y * y < 4; ++k) {
    const double next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  out[globalIndex()] = k;
}
// The constants lack their f, so every step converts twice.
__global__ void promote(float* out, int steps) {
  float value = threadIdx.x;
  for (int k = 0; k < steps; ++k) value = value * 0.99 + 0.3;
  out[globalIndex()] = value;
}
__global__ void throwDarts(unsigned* out, int darts) {
  unsigned long long state = globalIndex() * 2654435761ULL + 1;
  unsigned hits = 0;
  for (int k = 0; k < darts; ++k) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    const float x = (state >> 40) / 16777216.0f, y = (state >> 16 & 0xffffff) / 16777216.0f;
    hits += x * x + y * y < 1;
  }
  out[globalIndex()] = hits;
}
__global__ void collatz(unsigned* out) {
  unsigned steps = 0;
  for (unsigned long long n = globalIndex() + 1; n != 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  out[globalIndex()] = steps;
}
__global__ void sortOwn(float* out, const float* in) {
  float own[16];
  for (int k = 0; k < 16; ++k) own[k] = in[k * 65536 + globalIndex()];
  for (int i = 1; i < 16; ++i) {
    const float value = own[i];
    int j = i;
    for (; j > 0 && own[j - 1] > value; --j) own[j] = own[j - 1];
    own[j] = value;
  }
  out[globalIndex()] = own[8];
}

template <typename T>
void measureIn(const std::string& type) {
  T *in = randomReals<T>(3 * kMi), *out = filled<T>(kMi);
  for (const int blocks : {16, 1056}) {
    const int n = blocks == 16 ? 1024 : 128;
    measure(named(type + "-attract-dividing", blocks),
            [&] { attract<T, true><<<blocks, 128>>>((Point<T>*)out, (Point<T>*)in, n); });
    measure(named(type + "-attract", blocks),
            [&] { attract<T, false><<<blocks, 128>>>((Point<T>*)out, (Point<T>*)in, n); });
    measure(named(type + "-integrate", blocks), [&] { integrate<<<blocks, 128>>>(out, n, T(1e-7)); });
  }
  measure(type + "-price", [&] { price<<<kMi / 256, 256>>>(out, in, kMi); });
  measure(type + "-power", [&] { sumTerms<<<1056, 256>>>(out, 16, Power{}); });
  measure(type + "-logarithm", [&] { sumTerms<<<1056, 256>>>(out, 16, Logarithm{}); });
  measure(type + "-angle", [&] { sumTerms<<<1056, 256>>>(out, 16, Angle{}); });
  measure(type + "-squash", [&] { sumTerms<<<1056, 256>>>(out, 16, Squash{}); });
  measure(type + "-wave", [&] { sumTerms<<<1056, 256>>>(out, 16, Wave{}); });
  measure(type + "-wave-one-block", [&] { sumTerms<<<1, 64>>>(out, 400, Wave{}); });
}

int main(int argc, char** argv) {
  readArguments(argc, argv);
  measureIn<float>("float");
  measureIn<double>("double");
  float *in = randomReals<float>(kMi), *out = filled<float>(kMi);
  for (const int blocks : {16, 528}) {
    measure(named("attract-tiles", blocks),
            [&] { attractTiles<<<blocks, 128>>>((float4*)out, (float4*)in, blocks == 16 ? 2048 : 512); });
  }
  measure("escape-double", [&] { escapeDouble<<<768 * 3, 256>>>((int*)out, 768); });
  measure("promote", [&] { promote<<<1056, 256>>>(out, 200); });
  measure("darts", [&] { throwDarts<<<1056, 256>>>((unsigned*)out, 128); });
  measure("collatz", [&] { collatz<<<1024, 256>>>((unsigned*)out); });
  measure("sort-own", [&] { sortOwn<<<256, 256>>>(out, in); });
}
