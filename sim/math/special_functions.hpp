#pragma once

/// The functions of CUDA's math library that C's lacks. None throws: an argument out of range gives NaN.
namespace warpscope::special {

double sinpi(double x);
double cospi(double x);
double erfinv(double x);
double erfcinv(double x);
/// exp(x * x) * erfc(x), also where the factors would overflow and underflow.
double erfcx(double x);
double normcdf(double x);
double normcdfinv(double p);
double besselI0(double x);
double besselI1(double x);

}  // namespace warpscope::special
