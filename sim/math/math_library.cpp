#include "sim/math/math_library.hpp"

#include <bit>
#include <cfloat>
#include <cmath>
#include <map>
#include <string>
#include <type_traits>

#include "sim/math/formulas.hpp"
#include "sim/math/special_functions.hpp"

namespace warpscope {
namespace {

double logGamma(double x) {
  int sign = 0;  // Plain lgamma stores it in a global, and blocks run on several threads.
  return lgamma_r(x, &sign);
}

// A long double has the range for the square of any double.
long double wideNorm(double x, double y, double z, double w) {
  if (std::isinf(x) || std::isinf(y) || std::isinf(z) || std::isinf(w)) return HUGE_VAL;
  const auto square = [](long double value) { return value * value; };
  return std::sqrt(square(x) + square(y) + square(z) + square(w));
}
double norm4(double x, double y, double z, double w) { return static_cast<double>(wideNorm(x, y, z, w)); }
double norm3(double x, double y, double z) { return norm4(x, y, z, 0); }
double reciprocalNorm4(double x, double y, double z, double w) { return static_cast<double>(1 / wideNorm(x, y, z, w)); }
double reciprocalNorm3(double x, double y, double z) { return reciprocalNorm4(x, y, z, 0); }
double reciprocalNorm2(double x, double y) { return reciprocalNorm4(x, y, 0, 0); }
double reciprocalCubeRoot(double x) { return static_cast<double>(1 / std::cbrt(static_cast<long double>(x))); }
double reciprocalSquareRoot(double x) { return 1 / std::sqrt(x); }

/// CUDA has no Bessel functions of negative order.
template <auto bessel>
double ofOrder(int order, double x) {
  return order < 0 ? -NAN : bessel(order, x);
}

int remquoQuotient(double x, double y) {
  int quotient = 0;
  std::remquo(x, y, &quotient);
  return quotient % 8;
}

/// The card has one single-precision NaN, and it is positive.
template <typename T>
T asOnTheCard(T result) {
  if constexpr (std::is_same_v<T, float>) return std::isnan(result) ? std::bit_cast<float>(0x7fffffff) : result;
  return result;
}

template <typename T>
T flushed(T value) {
  if constexpr (std::is_same_v<T, float>) return std::abs(value) < FLT_MIN ? std::copysign(0.0F, value) : value;
  return value;
}

/// Without subnormal numbers, the neighbours of zero are the least normal ones.
float nextNormalAfter(float from, float toward) {
  const float next = std::nextafter(flushed(from), flushed(toward));
  const bool leavesZero = flushed(from) == 0 && std::fpclassify(next) == FP_SUBNORMAL;
  return leavesZero ? std::copysign(FLT_MIN, next) : flushed(asOnTheCard(next));
}

/// A function that is computed by a formula, and by the C library where the formula gives NaN.
template <auto formula, auto ofLibrary, bool Flushes, typename = decltype(formula)>
struct ByFormula;

template <auto formula, auto ofLibrary, bool Flushes, typename Real, typename... Reals>
struct ByFormula<formula, ofLibrary, Flushes, Real (*)(Reals...)> {
  WARPSCOPE_INLINE static Real given(Real value) { return Flushes ? flushed(value) : value; }

  static Real forLane(Reals... arguments) {
    const Real result = formula(given(arguments)...);
    return given(std::isnan(result) ? asOnTheCard(ofLibrary(given(arguments)...)) : result);
  }

  WARPSCOPE_INLINE static void forWarp(Real* __restrict results, LaneMask lanes, const Reals*... arguments) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) results[lane] = given(formula(given(arguments[lane])...));
    LaneMask left = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) left |= kLaneBits[lane] & -LaneMask{std::isnan(results[lane])};
    for (const unsigned lane : LanesOf(left & lanes)) {
      results[lane] = given(asOnTheCard(ofLibrary(given(arguments[lane])...)));
    }
  }
};

float notANumber(float /*x*/) { return NAN; }

template <typename T>
constexpr char kTypeLetter = std::is_same_v<T, float>    ? 'f'
                             : std::is_same_v<T, double> ? 'd'
                                                         : 'i';
template <typename... Types>
constexpr char kSignature[] = {kTypeLetter<Types>..., '\0'};

template <typename T>
using Narrowed = std::conditional_t<std::is_same_v<T, double>, float, T>;

/// What a call costs on the card.
struct Cost {
  uint16_t instructions, flops;
};

class MathTable {
 public:
  // Each row gives the cost for float and then for double: what one call of NVIDIA's version executes. They are the
  // counters of a one-thread kernel under `--compiler nvcc` (13.0), less its loads and stores, with the arguments
  // 0.7, 1.3, 2.1, 0.4 and n = 3, or 3.3 and 1.25 for acosh, the gamma functions and the remainders.
  MathTable() {
    addPair<::acosf, ::acos>("acos", {38, 26}, {64, 42});
    addPair<::acoshf, ::acosh>("acosh", {56, 38}, {103, 65});
    addPair<::asinf, ::asin>("asin", {34, 24}, {63, 47});
    addPair<::asinhf, ::asinh>("asinh", {54, 36}, {105, 70});
    addPair<::atanf, ::atan>("atan", {27, 19}, {49, 41});
    addPair<::atan2f, ::atan2>("atan2", {41, 20}, {66, 44});
    addPair<::atanhf, ::atanh>("atanh", {50, 31}, {84, 50});
    addPair<::cbrtf, ::cbrt>("cbrt", {17, 11}, {48, 20});
    addFormula<formulas::cosf, ::cosf>("cosf", {34, 18});
    add("cos", {42, 24}, ::cos);
    addPair<::coshf, ::cosh>("cosh", {24, 12}, {54, 39});
    addFormula<formulas::erff, ::erff>("erff", {22, 15});
    add("erf", {91, 80}, ::erf);
    addPair<::erfcf, ::erfc>("erfc", {71, 57}, {136, 114});
    addFormula<formulas::expf, ::expf>("expf", {18, 11});
    addFormula<formulas::exp, ::exp>("exp", {42, 29});
    addFormula<formulas::exp10f, ::exp10f>("exp10f", {18, 11});
    add("exp10", {45, 32}, ::exp10);
    addFormula<formulas::exp2f, ::exp2f>("exp2f", {1, 1});
    add("exp2", {41, 28}, ::exp2);
    addPair<::expm1f, ::expm1>("expm1", {36, 23}, {59, 34});
    addPair<::fdimf, ::fdim>("fdim", {3, 1}, {3, 1});
    addPair<::fmodf, ::fmod>("fmod", {21, 6}, {93, 1});
    addPair<::hypotf, ::hypot>("hypot", {24, 7}, {41, 16});
    addPair<::ilogbf, ::ilogb>("ilogb", {12, 0}, {18, 0});
    addPair<::j0f, ::j0>("j0", {43, 35}, {41, 35});
    addPair<::j1f, ::j1>("j1", {45, 31}, {43, 32});
    addRounded<ofOrder<::jn>>("jn", {214, 75}, {290, 89});
    addPair<::ldexpf, ::ldexp>("ldexp", {18, 4}, {19, 4});
    addFormula<formulas::logf, ::logf>("logf", {38, 25});
    addFormula<formulas::log, ::log>("log", {64, 45});
    addFormula<formulas::log10f, ::log10f>("log10f", {39, 26});
    add("log10", {67, 48}, ::log10);
    addPair<::log1pf, ::log1p>("log1p", {40, 26}, {77, 46});
    addFormula<formulas::log2f, ::log2f>("log2f", {41, 27});
    add("log2", {67, 48}, ::log2);
    addPair<::logbf, ::logb>("logb", {11, 1}, {17, 0});
    addPair<::nextafterf, ::nextafter>("nextafter", {34, 0}, {34, 0});
    addFormula<formulas::powf, ::powf>("powf", {109, 62});
    add("pow", {190, 122}, ::pow);
    addPair<::remainderf, ::remainder>("remainder", {26, 8}, {104, 3});
    addPair<::scalbnf, ::scalbn>("scalbn", {18, 4}, {19, 4});
    addFormula<formulas::sinf, ::sinf>("sinf", {30, 16});
    add("sin", {39, 22}, ::sin);
    addPair<::sinhf, ::sinh>("sinh", {37, 22}, {24, 16});
    addPair<::tanf, ::tan>("tan", {36, 22}, {54, 39});
    addFormula<formulas::tanhf, ::tanhf>("tanhf", {24, 17});
    add("tanh", {54, 39}, ::tanh);
    addPair<::tgammaf, ::tgamma>("tgamma", {125, 90}, {59, 39});
    addPair<::y0f, ::y0>("y0", {40, 27}, {135, 103});
    addPair<::y1f, ::y1>("y1", {109, 72}, {140, 98});
    addRounded<ofOrder<::yn>>("yn", {187, 106}, {324, 208});

    addRounded<special::cospi>("cospi", {37, 23}, {43, 22});
    addRounded<special::besselI0>("cyl_bessel_i0", {28, 21}, {42, 35});
    addRounded<special::besselI1>("cyl_bessel_i1", {27, 21}, {41, 35});
    addRounded<special::erfcinv>("erfcinv", {31, 23}, {109, 91});
    addRounded<special::erfcx>("erfcx", {46, 41}, {85, 77});
    addRounded<special::erfinv>("erfinv", {27, 22}, {111, 90});
    addRounded<logGamma>("lgamma", {29, 19}, {52, 30});
    addRounded<norm3>("norm3d", {28, 12}, {43, 21});
    addRounded<norm4>("norm4d", {34, 16}, {49, 25});
    addRounded<special::normcdf>("normcdf", {86, 64}, {152, 121});
    addRounded<special::normcdfinv>("normcdfinv", {35, 26}, {115, 96});
    addRounded<reciprocalCubeRoot>("rcbrt", {20, 11}, {49, 22});
    addRounded<reciprocalNorm2>("rhypot", {20, 7}, {34, 15});
    addRounded<reciprocalNorm3>("rnorm3d", {27, 12}, {37, 21});
    addRounded<reciprocalNorm4>("rnorm4d", {33, 16}, {43, 25});
    addRounded<special::sinpi>("sinpi", {36, 23}, {41, 22});

    addAsFloat<reciprocalSquareRoot>("frsqrt_rn", {32, 14}, reciprocalSquareRoot);
    addFormula<formulas::fastSinf, notANumber>("fast_sinf", {1, 1});
    addFormula<formulas::fastCosf, notANumber>("fast_cosf", {1, 1});
    add("nextafterf_ftz", {34, 0}, nextNormalAfter);
    // The quotient falls out of the remainder, for which the header makes a second call.
    add("remquo_quotient", {1, 0}, remquoQuotient);
  }

  const MathFunction* find(std::string_view name) const {
    const auto found = functions_.find(name);
    return found == functions_.end() ? nullptr : &found->second;
  }

 private:
  template <typename Result, typename... Parameters>
  MathFunction& add(const std::string& name, Cost cost, Result (*function)(Parameters...)) {
    auto& [key, entry] = *functions_.try_emplace("__nv_" + name).first;
    entry = {key, kSignature<Result, Parameters...>, reinterpret_cast<void (*)()>(function), cost.instructions,
             cost.flops};
    return entry;
  }

  /// A function of floats also gets its NAME_ftz form.
  template <auto formula, auto ofLibrary, bool Flushes = false>
  void addFormula(const std::string& name, Cost cost) {
    using Function = ByFormula<formula, ofLibrary, Flushes>;
    add(name, cost, Function::forLane).forWarp = reinterpret_cast<void (*)()>(forHostVectors<Function::forWarp>());
    if constexpr (!Flushes && std::is_same_v<decltype(Function::given(0)), float>) {
      addFormula<formula, ofLibrary, true>(name + "_ftz", cost);
    }
  }

  /// Adds `function` with each of its doubles made a float, and as NAME_ftz a form without subnormal numbers.
  template <auto function, typename Result, typename... Parameters>
  void addAsFloat(const std::string& name, Cost cost, Result (* /*typeOfFunction*/)(Parameters...)) {
    add(
        name, cost, +[](Narrowed<Parameters>... arguments) {
          return asOnTheCard(static_cast<Narrowed<Result>>(function(arguments...)));
        });
    add(
        name + "_ftz", cost, +[](Narrowed<Parameters>... arguments) {
          return flushed(asOnTheCard(static_cast<Narrowed<Result>>(function(flushed(arguments)...))));
        });
  }

  /// A function that the host has in both precisions.
  template <auto ofFloat, auto ofDouble>
  void addPair(const std::string& name, Cost floatCost, Cost doubleCost) {
    addAsFloat<ofFloat>(name + "f", floatCost, ofFloat);
    add(name, doubleCost, ofDouble);
  }

  /// One whose float form rounds the double's result.
  template <auto ofDouble>
  void addRounded(const std::string& name, Cost floatCost, Cost doubleCost) {
    addPair<ofDouble, ofDouble>(name, floatCost, doubleCost);
  }

  std::map<std::string, MathFunction, std::less<>> functions_;
};

}  // namespace

const MathFunction* findMathFunction(std::string_view name) {
  static const MathTable table;
  return table.find(name);
}

}  // namespace warpscope
