// Every function that is tried. The includer defines
//   GROUP(name, Result, operand types...) and END     rows that share their operands, which are called a, b, c and d
//   ROW(text, expression)                             a result that must have the card's bits
//   ROW_WITHIN(text, bound, expression)               one that may lie as far from the card's as `bound` says
// A bound is the programming guide's, under "Mathematical Functions". It may depend on `a` and `result`.
// Second results go to the variables n, p, q, r and s.

#define EXACT(...) EXACT_EXPANDED(__VA_ARGS__)
#define EXACT_EXPANDED(...) ROW(#__VA_ARGS__, __VA_ARGS__)
#define NEAR(bound, ...) NEAR_EXPANDED(bound, __VA_ARGS__)
#define NEAR_EXPANDED(bound, ...) ROW_WITHIN(#__VA_ARGS__, bound, __VA_ARGS__)
#define CONSTANT(name) ROW(#name, name)

#define ROUNDINGS(name, ...) ROUNDINGS_EXPANDED(name, __VA_ARGS__)
#define ROUNDINGS_EXPANDED(name, ...)                         \
  EXACT(name##_rn(__VA_ARGS__)) EXACT(name##_rz(__VA_ARGS__)) \
  EXACT(name##_rd(__VA_ARGS__)) EXACT(name##_ru(__VA_ARGS__))

#include "constants.inc"
#include "double.inc"
#include "float.inc"
#include "integer.inc"
#include "memory_and_warp.inc"

#define Scalar __half
#define Pair __half2
#define NAMED(before, after) before##half##after
#define BOTH __half2half2
#include "narrow.inc"

#define Scalar __nv_bfloat16
#define Pair __nv_bfloat162
#define NAMED(before, after) before##bfloat16##after
#define BOTH __bfloat162bfloat162
#include "narrow.inc"

#undef GROUP
#undef END
#undef ROW
#undef ROW_WITHIN
