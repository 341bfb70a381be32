#include "sim/math/math_library.hpp"

#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <numbers>
#include <random>
#include <string>

namespace warpscope {
namespace {

template <typename Real>
Real call(const std::string& name, Real x) {
  const MathFunction* function = findMathFunction("__nv_" + name);
  REQUIRE(function != nullptr);
  REQUIRE(function->signature == (sizeof x == sizeof(float) ? "ff" : "dd"));
  return reinterpret_cast<Real (*)(Real)>(function->address)(x);
}

doctest::Approx near(double value) { return doctest::Approx(value).epsilon(1e-13).scale(0); }

TEST_CASE("a signature gives the result's type and then the parameters'") {
  CHECK(findMathFunction("__nv_ldexpf")->signature == "ffi");
  CHECK(findMathFunction("__nv_jn")->signature == "did");
  CHECK(findMathFunction("__nv_ilogbf")->signature == "if");
  CHECK(findMathFunction("__nv_norm4df")->signature == "fffff");
  CHECK(findMathFunction("__nv_pow")->name == "__nv_pow");
  CHECK(findMathFunction("pow") == nullptr);
}

TEST_CASE("inverse functions undo their functions") {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> unit(1e-9, 1);
  for (int i = 0; i < 500; ++i) {
    const double p = unit(random);
    CHECK(std::erf(call("erfinv", -p)) == near(-p));
    CHECK(std::erfc(call("erfcinv", p * p * p)) == near(p * p * p));
    CHECK(call("normcdf", call("normcdfinv", p)) == near(p));
  }
}

TEST_CASE("the ends of a domain give infinities, and what lies outside gives NaN") {
  CHECK(call("erfinv", -1.0) == -HUGE_VAL);
  CHECK(call("erfcinv", 0.0) == HUGE_VAL);
  CHECK(call("normcdfinv", 0.0) == -HUGE_VAL);
  CHECK(call("normcdfinv", 1.0) == HUGE_VAL);
  CHECK(call("cyl_bessel_i1", -1e300) == -HUGE_VAL);
  for (const char* name : {"erfinv", "erfcinv", "normcdfinv"}) CHECK(std::isnan(call(name, 2.5)));
  for (const char* name : {"erfinv", "erfcinv", "erfcx", "sinpi", "cospi", "cyl_bessel_i0"}) {
    CHECK(std::isnan(call(name, std::nan(""))));
  }
  CHECK(std::bit_cast<uint32_t>(call("logf", -1.0F)) == 0x7fffffff);
}

TEST_CASE("sinpi and cospi are exact at multiples of a half") {
  CHECK(call("sinpi", 1e15) == 0);
  CHECK(call("sinpi", 1e15 + 1.5) == -1);
  CHECK(call("cospi", 7.5) == 0);
  CHECK(call("cospif", -3.0F) == -1);
  CHECK(call("sinpi", 3.3) == near(std::sin(3.3 * std::numbers::pi)));
}

TEST_CASE("erfcx is smooth where its method changes, and finite where its factors are not") {
  CHECK(call("erfcx", 25.0) == near(call("erfcx", std::nextafter(25.0, 0.0))));
  CHECK(call("erfcx", 1e100) == near(std::numbers::inv_sqrtpi / 1e100));
  CHECK(call("erfcx", 1.0) == near(std::numbers::e * std::erfc(1.0)));
}

TEST_CASE("the modified Bessel functions equal their power series") {
  const double x = -1.5;
  double even = 0, odd = 0;
  for (int k = 0; k < 20; ++k) {
    even += std::pow(x / 2, 2 * k) / std::tgamma(k + 1) / std::tgamma(k + 1);
    odd += std::pow(x / 2, 2 * k + 1) / std::tgamma(k + 1) / std::tgamma(k + 2);
  }
  CHECK(call("cyl_bessel_i0", x) == near(even));
  CHECK(call("cyl_bessel_i1", x) == near(odd));
}

}  // namespace
}  // namespace warpscope
