#include <doctest/doctest.h>

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "sim/math/math_library.hpp"

namespace warpscope {
namespace {

template <typename Real>
using Bits = std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t>;
template <typename Real>
using Lanes = std::array<Real, 32>;

/// The edges, any bits at all, and numbers of everyday size, of which some are whole or close to 1.
template <typename Real>
Real argumentFrom(std::mt19937_64& random) {
  using Limits = std::numeric_limits<Real>;
  constexpr Real kEdges[] = {
      0, 1, 2, Limits::infinity(), Limits::quiet_NaN(), Limits::min(), Limits::denorm_min(), Limits::max()};
  const Real unit = std::uniform_real_distribution<Real>(-1, 1)(random);
  switch (random() % 6) {
    case 0: return std::copysign(kEdges[random() % std::size(kEdges)], unit);
    case 1: return std::bit_cast<Real>(static_cast<Bits<Real>>(random()));
    case 2: return std::round(40 * unit);
    case 3: return 1 + std::ldexp(unit, -static_cast<int>(random() % 24));
    default: return std::ldexp(unit, static_cast<int>(random() % 24) - 3);
  }
}

/// In units of the last place. A wrong kind of result, or a wrong sign, is an infinite error.
template <typename Real>
double errorOf(Real result, long double exact) {
  using Limits = std::numeric_limits<Real>;
  if (std::isnan(exact) || std::isnan(result)) return std::isnan(exact) && std::isnan(result) ? 0 : HUGE_VAL;
  if (std::signbit(result) != std::signbit(exact)) return HUGE_VAL;
  if (result == static_cast<Real>(exact)) return 0;
  const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  return static_cast<double>(std::abs(result - exact) / std::ldexp(1.0L, exponent - Limits::digits + 1));
}

/// Gives the largest error of the function of `Reals`, and checks that a warp gets the bits that one lane gets.
template <typename Real, typename... Reals>
double largestError(const std::string& name, auto exact) {
  const MathFunction& function = *findMathFunction("__nv_" + name);
  const auto forLane = reinterpret_cast<Real (*)(Reals...)>(function.address);
  const auto forWarp = reinterpret_cast<void (*)(Real*, uint32_t, const Reals*...)>(function.forWarp);
  std::mt19937_64 random(1);
  double largest = 0;
  int differences = 0;
  const auto check = [&](Lanes<Reals>... arguments) {
    for (size_t lane = 0; lane < 32; ++lane) ((arguments[lane] = argumentFrom<Reals>(random)), ...);
    Lanes<Real> results;
    forWarp(results.data(), ~0U, arguments.data()...);
    for (size_t lane = 0; lane < 32; ++lane) {
      differences += std::bit_cast<Bits<Real>>(results[lane]) != std::bit_cast<Bits<Real>>(forLane(arguments[lane]...));
      largest = std::max(largest, errorOf(results[lane], exact(arguments[lane]...)));
    }
  };
  for (int round = 0; round < 1000; ++round) check(Lanes<Reals>{}...);
  CHECK_MESSAGE(differences == 0, name);
  return largest;
}

TEST_CASE("the formulas for floats round all but correctly, and alike for a lane and a warp") {
  const std::pair<std::string, long double (*)(long double)> functions[] = {
      {"expf", ::expl},     {"exp2f", ::exp2l}, {"exp10f", ::exp10l}, {"logf", ::logl},   {"log2f", ::log2l},
      {"log10f", ::log10l}, {"sinf", ::sinl},   {"cosf", ::cosl},     {"tanhf", ::tanhl}, {"erff", ::erfl}};
  for (const auto& [name, exact] : functions) {
    // The C library, which takes the largest angles, is a little less exact.
    const double bound = name == "sinf" || name == "cosf" ? 0.57 : 0.501;
    const double error = largestError<float, float>(name, exact);
    CHECK_MESSAGE(error < bound, name);
  }
  CHECK(largestError<float, float, float>("powf", ::powl) < 0.501);
}

TEST_CASE("the formulas for doubles are within a unit of the last place, and alike for a lane and a warp") {
  CHECK(largestError<double, double>("exp", ::expl) < 0.8);
  CHECK(largestError<double, double>("log", ::logl) < 0.8);
}

TEST_CASE("a formula's .ftz form neither takes nor gives a subnormal number") {
  const auto flushed = [](long double x) { return std::abs(static_cast<float>(x)) < 0x1p-126F ? x * 0 : x; };
  CHECK(largestError<float, float>("expf_ftz", [&](float x) { return flushed(::expl(x)); }) < 0.501);
  CHECK(largestError<float, float>("logf_ftz", [&](float x) { return ::logl(flushed(x)); }) < 0.501);
}

}  // namespace
}  // namespace warpscope
