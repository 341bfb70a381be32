#include "frontend/cuda/stand_ins/cufft_transform.hpp"

#include <bit>
#include <numbers>

#include "frontend/cuda/stand_ins/cublas_checks.hpp"

namespace warpscope::cuda::fft {
namespace {

using cufft_stand_in::Lines;
using Numbers = std::vector<std::complex<double>>;

/// Up to the first of these a radix has a kernel of its own, and past the second a convolution takes less work.
constexpr unsigned kLargestButterfly = 5, kLargestRadix = 61;

std::vector<unsigned> radicesOf(unsigned length) {
  std::vector<unsigned> radices;
  for (; length % 4 == 0; length /= 4) radices.push_back(4);
  for (unsigned factor = 2; factor <= kLargestRadix; ++factor) {
    for (; length % factor == 0; length /= factor) radices.push_back(factor);
  }
  if (length > 1) radices.push_back(length);
  return radices;
}

/// exp(-2 pi i k / n), which is exact at each quarter turn.
std::complex<double> rootOfUnity(uint64_t k, uint64_t n) {
  constexpr std::complex<double> kQuarters[] = {{1, 0}, {0, -1}, {-1, 0}, {0, 1}};
  const uint64_t quarters = 4 * (k % n);
  return kQuarters[quarters / n] * std::polar(1.0, -std::numbers::pi / 2 * static_cast<double>(quarters % n) / n);
}

Numbers rootsOfUnity(unsigned n) {
  Numbers roots(n);
  for (unsigned k = 0; k < n; ++k) roots[k] = rootOfUnity(k, n);
  return roots;
}

/// On the host, for a length that is a power of two.
Numbers spectrumOf(Numbers signal, const Numbers& roots) {
  const size_t half = signal.size() / 2;
  Numbers next(signal.size());
  for (size_t done = 1; done <= half; done *= 2, signal.swap(next)) {
    for (size_t j = 0; j < half; ++j) {
      const size_t phase = j % done;
      const std::complex<double> turned = signal[j + half] * roots[phase * (half / done)];
      next[2 * j - phase] = signal[j] + turned;
      next[2 * j - phase + done] = signal[j] - turned;
    }
  }
  return signal;
}

}  // namespace

StandInLibrary& fourierKernels() {
  static StandInLibrary library("cufft", "cuFFT");
  return library;
}

Transform::Transform(std::array<unsigned, 3> extents, unsigned batch, bool isDouble)
    : count_(extents[0] * extents[1] * extents[2] * batch), isDouble_(isDouble) {
  size_t room = count_;
  for (unsigned axis = extents.size(), step = 1; axis-- > 0; step *= extents[axis]) {
    if (extents[axis] == 1) continue;
    addAxis({extents[axis], step});
    room = std::max(room, size_t{count_} / extents[axis] * axes_.back().padded);
  }
  current_ = reserve(room);
  spare_ = reserve(room);
}

DeviceAddress Transform::reserve(size_t elements) {
  return memory_.emplace_back(elements * (isDouble_ ? sizeof(double2) : sizeof(float2))).address();
}

DeviceAddress Transform::upload(std::span<const std::complex<double>> numbers) {
  const DeviceAddress address = reserve(numbers.size());
  const std::vector<std::complex<float>> rounded(numbers.begin(), isDouble_ ? numbers.begin() : numbers.end());
  if (!session().memory().write(address, isDouble_ ? std::as_bytes(numbers) : std::as_bytes(std::span(rounded))))
    throw std::bad_alloc();
  return address;
}

void Transform::addAxis(Lines lines) {
  const unsigned n = lines.length;
  Axis& axis = axes_.emplace_back(Axis{lines, radicesOf(n).back() <= kLargestRadix ? n : std::bit_ceil(2 * n - 1)});
  const Numbers roots = rootsOfUnity(axis.padded);
  axis.roots = upload(roots);
  if (axis.padded == n) return;

  Numbers chirp(n), filter(axis.padded);
  for (uint64_t k = 0; k < n; ++k) {
    chirp[k] = rootOfUnity(k * k, uint64_t{2} * n);
    filter[k] = filter[(axis.padded - k) % axis.padded] = std::conj(chirp[k]);
  }
  filter = spectrumOf(std::move(filter), roots);
  // The way back is a forward transform of the conjugate, and divides by the length.
  for (std::complex<double>& factor : filter) factor = std::conj(factor) / static_cast<double>(axis.padded);
  axis.chirp = upload(chirp);
  axis.filter = upload(filter);
}

template <typename... Arguments>
void Transform::launch(std::string_view kernel, std::string_view variant, unsigned threads,
                       Arguments... arguments) const {
  blas::launchEach(fourierKernels(), threads, stream_,
                   fmt::format("{}<{}{}>", kernel, isDouble_ ? "double2" : "float2", variant), threads, arguments...);
}

void Transform::transformLines(unsigned count, Lines lines, DeviceAddress roots) {
  for (unsigned done = 1; const unsigned radix : radicesOf(lines.length)) {
    if (radix <= kLargestButterfly) {
      launch("butterflies", fmt::format(", {}", radix), count / radix, current_, spare_, lines, done, roots);
    } else {
      launch("sums", "", count, current_, spare_, lines, done, roots, radix);
    }
    std::swap(current_, spare_);
    done *= radix;
  }
}

void Transform::convolve(const Axis& axis) {
  const unsigned lineCount = count_ / axis.lines.length;
  const Lines padded{axis.padded, axis.lines.step};
  const auto modulate = [&](Lines from, Lines to, bool conjugates, DeviceAddress factors) {
    launch("modulate", "", lineCount * to.length, current_, spare_, from, to.length, conjugates, factors);
    std::swap(current_, spare_);
  };
  modulate(axis.lines, padded, false, axis.chirp);
  transformLines(lineCount * padded.length, padded, axis.roots);
  modulate(padded, padded, true, axis.filter);
  transformLines(lineCount * padded.length, padded, axis.roots);
  modulate(padded, axis.lines, true, axis.chirp);
}

void Transform::run(const void* input, const Signal& from, void* output, const Signal& to, bool inverse,
                    cudaStream_t stream) {
  stream_ = stream;
  launch("pack", "", count_, input, from, inverse, current_);
  for (const Axis& axis : axes_)
    axis.padded == axis.lines.length ? transformLines(count_, axis.lines, axis.roots) : convolve(axis);
  launch("unpack", "", count_, current_, inverse, output, to);
}

}  // namespace warpscope::cuda::fft
