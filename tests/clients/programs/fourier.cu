// Prints whether each transform agrees with the definition, one of its values, and what cuFFT answers at its edges.
// fourier.txt is the output of cuFFT 12 on an H100. With an argument, an output is too short.
#include <cufftXt.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <vector>

using Number = std::complex<double>;
enum Shape { kComplex, kFromReal, kToReal };
enum Layout { kPacked, kInPlace, kStrided };

/// Where one side of a transform keeps its elements.
struct Side {
  std::vector<int> extents, embed;
  int parts, stride, distance;

  Side(std::vector<int> n, bool isReal, bool isHalf, Layout layout, int gap) : extents(n), parts(isReal ? 1 : 2) {
    if (isHalf) extents.back() = n.back() / 2 + 1;
    embed = extents;
    if (isReal && layout == kInPlace) embed.back() = 2 * (n.back() / 2 + 1);
    stride = distance = layout == kStrided ? gap : 1;
    for (int& extent : embed) distance *= extent += layout == kStrided ? gap : 0;
  }
  /// Of element `i` of the whole transform, in real numbers; -1 if it is left out.
  int placeOf(int i, int batch, const std::vector<int>& n) const {
    int place = 0, step = stride;
    for (int axis = n.size() - 1; axis >= 0; i /= n[axis], step *= embed[axis--]) {
      if (i % n[axis] >= extents[axis]) return -1;
      place += i % n[axis] * step;
    }
    return (batch * distance + place) * parts;
  }
};

double signal(int i, int batch) { return std::sin(i * 0.7 + batch) + i % 5 * 0.25; }

Number sumFor(int k, const std::vector<Number>& x, const std::vector<int>& n, int sign) {
  Number sum;
  for (size_t j = 0; j < x.size(); ++j) {
    double turns = 0;
    for (int axis = n.size() - 1, a = j, b = k; axis >= 0; a /= n[axis], b /= n[axis--])
      turns += double(a % n[axis]) * (b % n[axis]) / n[axis];
    sum += x[j] * std::polar(1.0, sign * 2 * M_PI * (turns - std::floor(turns)));
  }
  return sum;
}

cufftResult execute(cufftHandle plan, Shape shape, float* in, float* out, int sign) {
  if (shape == kComplex) return cufftExecC2C(plan, (cufftComplex*)in, (cufftComplex*)out, sign);
  return shape == kFromReal ? cufftExecR2C(plan, in, (cufftComplex*)out) : cufftExecC2R(plan, (cufftComplex*)in, out);
}
cufftResult execute(cufftHandle plan, Shape shape, double* in, double* out, int sign) {
  using Complex = cufftDoubleComplex;
  if (shape == kComplex) return cufftExecZ2Z(plan, (Complex*)in, (Complex*)out, sign);
  return shape == kFromReal ? cufftExecD2Z(plan, in, (Complex*)out) : cufftExecZ2D(plan, (Complex*)in, out);
}

template <typename Real>
void transform(Shape shape, Layout layout, std::vector<int> n, int batches = 1, int sign = CUFFT_FORWARD) {
  constexpr cufftType kTypes[2][3] = {{CUFFT_C2C, CUFFT_R2C, CUFFT_C2R}, {CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D}};
  Side from(n, shape == kFromReal, shape == kToReal, layout, 2), to(n, shape == kToReal, shape == kFromReal, layout, 3);
  int count = 1;
  for (const int extent : n) count *= extent;
  std::vector<Real> input(from.distance * from.parts * batches), output(to.distance * to.parts * batches);
  std::vector<std::vector<Number>> signals(batches, std::vector<Number>(count));
  for (int batch = 0; batch < batches; ++batch) {
    for (int i = 0; i < count; ++i) signals[batch][i] = {signal(i, batch), shape == kComplex ? signal(i, 7) : 0};
    for (int i = 0; i < count; ++i) {
      const int place = from.placeOf(i, batch, n);
      if (place < 0) continue;
      const Number value = shape == kToReal ? sumFor(i, signals[batch], n, -1) / double(count) : signals[batch][i];
      input[place] = value.real();
      if (from.parts == 2) input[place + 1] = value.imag();
    }
  }

  Real *in, *out;
  cudaMalloc(&in, input.size() * sizeof(Real));
  cudaMalloc(&out, output.size() * sizeof(Real));
  cudaMemcpy(in, input.data(), input.size() * sizeof(Real), cudaMemcpyDefault);
  cudaMemset(out, 0, output.size() * sizeof(Real));
  cufftHandle plan;
  const bool embeds = layout == kStrided;
  const int planned = cufftPlanMany(&plan, n.size(), n.data(), embeds ? from.embed.data() : nullptr, from.stride,
                                    from.distance, embeds ? to.embed.data() : nullptr, to.stride, to.distance,
                                    kTypes[sizeof(Real) == 8][shape], batches);
  const int ran = execute(plan, shape, in, layout == kInPlace ? in : out, sign);
  cudaMemcpy(output.data(), layout == kInPlace ? in : out, output.size() * sizeof(Real), cudaMemcpyDefault);
  cufftDestroy(plan);
  cudaFree(in);
  cudaFree(out);

  double worst = 0;
  for (int batch = 0; batch < batches; ++batch) {
    for (int i = 0; i < count; i += 1 + count / 97) {
      const int place = to.placeOf(i, batch, n);
      if (place < 0) continue;
      const Number wanted = shape == kToReal ? signals[batch][i] : sumFor(i, signals[batch], n, sign);
      worst = std::max(worst, std::abs(Number(output[place], to.parts == 2 ? output[place + 1] : 0) - wanted));
    }
  }
  printf("shape %d layout %d of %d in %zu: %d %d %s %.5f\n", shape, layout, count, n.size(), planned, ran,
         worst < count * (sizeof(Real) == 8 ? 1e-12 : 1e-6) ? "right" : "WRONG",
         output[to.placeOf(1 % count, batches - 1, n)]);
}

#define SHOW(call) printf("%s: %d\n", #call, int(call))

void edges() {
  cufftComplex* data;
  cudaMalloc(&data, 4096);
  cudaMemset(data, 0, 4096);
  cufftReal* reals = &data->x;
  cufftHandle plan, other;
  size_t bytes;
  int n[] = {4, 4, 4, 4}, narrow[] = {4, 3};
  SHOW(cufftPlan1d(&plan, 0, CUFFT_C2C, 1));
  SHOW(cufftPlan1d(&plan, -4, CUFFT_C2C, 1));
  SHOW(cufftPlan1d(&plan, 8, CUFFT_C2C, 0));
  SHOW(cufftPlan1d(&plan, 8, cufftType(5), 1));
  SHOW(cufftPlan1d(nullptr, 8, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&plan, 4, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&plan, 0, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&plan, 2, n, narrow, 1, 16, n, 1, 16, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&plan, 2, n, n, 0, 16, n, 1, 16, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&plan, 2, n, n, 1, 0, n, 1, 0, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&plan, 2, n, n, 1, 0, n, 1, 16, CUFFT_C2C, 2));
  SHOW(cufftCreate(&other));
  SHOW(cufftExecC2C(other, data, data, CUFFT_FORWARD));
  SHOW(cufftSetAutoAllocation(other, 0));
  SHOW(cufftMakePlan2d(other, 4, 4, CUFFT_R2C, &bytes));
  SHOW(cufftMakePlan1d(other, 8, CUFFT_R2C, 1, &bytes));
  SHOW(cufftSetWorkArea(other, data + 256));
  SHOW(cufftExecR2C(other, reals + 1, data + 128));
  SHOW(cufftDestroy(other));
  SHOW(cufftDestroy(other));
  SHOW(cufftExecC2C(other, data, data, CUFFT_FORWARD));
  SHOW(cufftPlan3d(&plan, 2, 2, 2, CUFFT_C2C));
  SHOW(cufftExecC2C(plan, data, data, 0));
  SHOW(cufftExecR2C(plan, reals, data));
  SHOW(cufftExecZ2Z(plan, (cufftDoubleComplex*)data, (cufftDoubleComplex*)data, CUFFT_FORWARD));
  SHOW(cufftXtExec(plan, data, data, CUFFT_INVERSE));
  SHOW(cufftDestroy(plan));
  SHOW(cufftPlanMany(&plan, 1, n, n, 2, 8, nullptr, 1, 4, CUFFT_C2C, 1));
  cudaFree(data);
}

int main(int count, char**) {
  if (count > 1) {
    cufftComplex* data;
    cudaMalloc(&data, 100 * sizeof(cufftReal));
    cudaMemset(data, 0, 100 * sizeof(cufftReal));
    cufftHandle plan;
    cufftPlan1d(&plan, 100, CUFFT_R2C, 1);
    cufftExecR2C(plan, &data->x, data);  // needs two more
    return cudaDeviceSynchronize();
  }
  for (const int n : {1, 2, 64, 105, 143, 2 * 67, 1009}) transform<float>(kComplex, kPacked, {n});
  transform<double>(kComplex, kInPlace, {3, 71}, 2, CUFFT_INVERSE);
  transform<double>(kComplex, kPacked, {67, 2}, 2);
  for (const Shape shape : {kComplex, kFromReal, kToReal}) {
    for (const Layout layout : {kPacked, kInPlace, kStrided}) {
      transform<float>(shape, layout, {10}, 3, shape == kComplex ? CUFFT_INVERSE : CUFFT_FORWARD);
      transform<double>(shape, layout, {3, 4, 5}, 2);
    }
  }
  edges();
}
