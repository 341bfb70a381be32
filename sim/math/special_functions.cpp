#include "sim/math/special_functions.hpp"

#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <limits>
#include <numbers>

namespace warpscope::special {
namespace {

namespace policies = boost::math::policies;
using Quiet = policies::policy<policies::domain_error<policies::ignore_error>,
                               policies::overflow_error<policies::ignore_error>, policies::promote_double<false>>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr long double kPi = std::numbers::pi_v<long double>;
constexpr long double kSqrt2 = std::numbers::sqrt2_v<long double>;

double besselI(int order, double magnitude) {
  constexpr double kOverflowsFrom = 714;
  if (magnitude >= kOverflowsFrom) return kInfinity;
  return static_cast<double>(std::cyl_bessel_il(order, magnitude));
}

}  // namespace

// The reductions below are exact, so whole and half turns give exact zeros however large x is.
double sinpi(double x) {
  double halfTurns = std::remainder(x, 2);
  if (std::abs(halfTurns) > 0.5) halfTurns = std::copysign(1, halfTurns) - halfTurns;
  return halfTurns == 0 ? std::copysign(0, x) : static_cast<double>(std::sin(kPi * halfTurns));
}

double cospi(double x) { return static_cast<double>(std::sin(kPi * (0.5L - std::abs(std::remainder(x, 2))))); }

double erfinv(double x) {
  if (x == 0 || std::isnan(x)) return x;
  return std::abs(x) == 1 ? x * kInfinity : boost::math::erf_inv(x, Quiet());
}

double erfcinv(double x) {
  if (std::isnan(x)) return x;
  return x == 0 || x == 2 ? (1 - x) * kInfinity : boost::math::erfc_inv(x, Quiet());
}

double erfcx(double x) {
  const long double wide = x;
  constexpr double kSeriesFrom = 25;
  if (x < kSeriesFrom) return static_cast<double>(std::exp(wide * wide) * std::erfc(wide));
  // The asymptotic series, Abramowitz and Stegun 7.1.23. From 25 on, the tenth term is below 1e-20.
  long double sum = 1, term = 1;
  for (int n = 1; n < 10; ++n) {
    term *= -(2 * n - 1) / (2 * wide * wide);
    sum += term;
  }
  return static_cast<double>(sum * std::numbers::inv_sqrtpi_v<long double> / wide);
}

double normcdf(double x) { return static_cast<double>(std::erfc(-x / kSqrt2) / 2); }

double normcdfinv(double p) { return static_cast<double>(0 - kSqrt2 * erfcinv(2 * p)); }

double besselI0(double x) { return besselI(0, std::abs(x)); }

double besselI1(double x) { return std::copysign(besselI(1, std::abs(x)), x); }

}  // namespace warpscope::special
