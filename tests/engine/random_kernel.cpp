#include "tests/engine/random_kernel.hpp"

#include <fmt/core.h>

namespace warpscope::test {

const char* const RandomKernel::kFunctions = R"(
.func (.param .b32 sum) halve(.param .b32 x, .param .b64 y) {
  .reg .b32 a, b, i; .reg .b64 w, p; .reg .pred c; .local .align 4 .b8 kept[16];
  ld.param.b32 a, [x]; ld.param.b64 w, [y]; mov.b64 {b, i}, w; and.b32 i, a, 12; mov.u64 p, kept;
  cvt.u64.u32 w, i; add.u64 p, p, w; st.local.u32 [p], b; and.b32 i, a, 3;
  AGAIN: setp.eq.u32 c, i, 0; @c bra DONE; shr.u32 a, a, 1; sub.u32 i, i, 1; bra AGAIN;
  DONE: ld.local.u32 b, [p]; add.u32 a, a, b; st.param.b32 [sum], a; ret;
}
.func (.param .b32 sum) mingle(.param .b32 x, .param .b64 y) {
  .reg .b32 a, m; .reg .b64 w; .reg .pred c;
  ld.param.b32 a, [x]; ld.param.b64 w, [y]; setp.lt.u32 c, a, 0x60000000; @c bra ALONE;
  { .param .b32 r; .param .b32 p0; .param .b64 p1; st.param.b32 [p0], a; st.param.b64 [p1], w;
    call (r), halve, (p0, p1); ld.param.b32 a, [r]; }
  ALONE: activemask.b32 m; add.u32 a, a, m; st.param.b32 [sum], a; ret;
}
)";

RandomKernel::RandomKernel(unsigned seed, unsigned threads, bool overruns)
    : random_(seed), threads_(threads), overruns_(overruns) {
  // The registers r are any thread's own, and those called u start out the same for the whole block.
  body = fmt::format(R"(
    .reg .b32 r<5>, u<3>, n<200>, t, v, x, y, z, lane, id; .reg .b64 in, own, q, w; .reg .pred c, kept; .reg .f32 f;
    .shared .align 16 .u32 tile[{0}]; .shared .u32 sum; .local .align 16 .u32 scratch[8];
    ld.param.u64 in, [out]; mov.u32 t, %tid.y; mov.u32 v, %ntid.x; mov.u32 x, %tid.x; mad.lo.u32 lane, t, v, x;
    mov.u32 u0, %ctaid.x; mad.lo.u32 id, u0, {0}, lane; mad.wide.u32 own, id, {1}, in; add.u64 own, own, {2};
    mov.u32 r0, id; mul.lo.u32 r1, id, 2654435761; mov.u32 r2, x; mov.u32 r3, 5; mov.u32 u1, 3;
    mov.u32 r4, 0; mov.u32 u2, 0; mov.u64 w, 0; mov.pred kept, 0;
    mov.u32 t, tile; mad.lo.u32 t, lane, 4, t; st.shared.u32 [t], r1; st.local.v4.u32 [scratch], {{r0, r1, r2, r3}};
    st.local.v4.u32 [scratch+16], {{r3, r2, r1, r0}}; setp.ne.u32 c, lane, 0; @!c st.shared.u32 [sum], 0; bar.sync 0;
  )",
                     threads, 4 * kOwnWords, 4 * kInputWords);
  addStatements(3, true);
  for (const char* name : {"r1", "r2", "r3", "r4", "u1"}) body += fmt::format("mad.lo.u32 r0, r0, 31, {};\n", name);
  body += "st.global.u32 [own], r0;\n";
}

std::string RandomKernel::anyRegister() {
  return below(4) == 0 ? fmt::format("u{}", below(3)) : fmt::format("r{}", below(5));
}

std::string RandomKernel::condition() {
  constexpr const char* kForms[] = {"setp.lt.u32 c, {0}, {1};", "and.b32 t, {0}, 3; setp.eq.u32 c, t, 1;",
                                    "setp.lt.u32 c, lane, {2};", "and.b32 t, u0, 1; setp.eq.u32 c, t, 0;"};
  const std::string first = anyRegister(), second = anyRegister();
  const unsigned number = below(threads_);
  return fmt::format(fmt::runtime(oneOf(kForms)), first, second, number);
}

/// Leaves in `t` an index below 256.
std::string RandomKernel::index() {
  constexpr const char* kForms[] = {
      "mov.u32 t, lane;",      "add.u32 t, lane, u1;",
      "mov.u32 t, {0};",       "mul.lo.u32 t, lane, {1};",
      "sub.u32 t, {1}, lane;", "shr.u32 t, lane, 3;",
      "mov.u32 t, %tid.x;",    "add.u32 t, id, {1};",
      "rem.u32 t, id, {1};",   "mov.u32 t, %tid.y; mov.u32 v, %tid.x; mad.lo.u32 t, t, 40, v;"};
  const std::string any = anyRegister();
  const unsigned number = 1 + below(33);
  return fmt::format(fmt::runtime(oneOf(kForms)), any, number) + " and.b32 t, t, 255;";
}

void RandomKernel::addStatements(unsigned depth, bool together) {
  for (unsigned count = 3 + below(3); count > 0; --count) {
    const unsigned choice = below(depth > 0 ? 12 : 8);
    if (choice < 4) {
      addSimpleStatement();
    } else if (choice < 7) {
      addAccess();
    } else if (choice == 7) {
      if (together) addBarriers();
    } else {
      choice < 10 ? addBranch(depth - 1) : addLoop(depth - 1, together);
    }
  }
}

void RandomKernel::addSimpleStatement() {
  constexpr const char* kForms[] = {
      "mad.lo.u32 {0}, {1}, 2654435761, {2};",
      "mov.u32 {0}, 123456789;",
      "add.u32 u1, u1, u2; add.u32 u2, u2, 7;",
      "mov.u32 u2, 11;",
      "setp.lt.u32 kept, {1}, {2};",
      "@kept add.u32 {0}, {1}, 99;",
      "add.cc.u32 {0}, {1}, 0xF0000000; addc.u32 {0}, {1}, {2};",
      "div.s32 t, {1}, {2}; rem.u32 {0}, t, {1};",
      "mad.wide.u32 w, {1}, {2}, w; mov.b64 {{t, {0}}}, w;",
      "cvt.rn.f32.u32 f, {1}; lg2.approx.f32 f, f; cvt.rzi.s32.f32 {0}, f;",
      "atom.shared.add.u32 {0}, [sum], {1};",
      "red.global.add.u32 [own+28], {1};",
      "st.volatile.global.u32 [own+24], {1}; ld.volatile.global.u32 {0}, [own+24];",
      "activemask.b32 t; shfl.sync.bfly.b32 {0}|kept, {1}, 0, 31, t;",
      "activemask.b32 t; vote.sync.ballot.b32 {0}, kept, t;",
      ("{{ .param .b32 r; .param .b32 a; .param .b64 b; st.param.b32 [a], {1}; st.param.b64 [b], w;"
       "call (r), mingle, (a, b); ld.param.b32 {0}, [r]; }}"),
      ("{{ .param .b32 r; .param .b32 a; .param .b64 b; st.param.b32 [a], {1}; st.param.b64 [b], w;"
       "setp.lt.u32 c, {1}, {2}; mov.u64 q, halve; @c mov.u64 q, mingle;"
       "shape: .callprototype (.param .b32 _) _ (.param .b32 _, .param .b64 _);"
       "call (r), q, (a, b), shape; ld.param.b32 {0}, [r]; }}"),
  };
  const std::string to = fmt::format("r{}", below(5)), first = anyRegister(), second = anyRegister();
  body += fmt::format(fmt::runtime(oneOf(kForms)), to, first, second) + '\n';
}

void RandomKernel::addAccess() {
  constexpr const char* kForms[] = {
      "mad.wide.u32 q, t, 4, in; ld.global.u32 x, [q]; ld.global.u32 y, [q+4]; add.u32 {0}, x, y;",
      "add.s32 t, t, -7; mul.wide.s32 q, t, 4; add.u64 q, q, in; ld.u32 {0}, [q+28];",
      "cvt.u64.u32 q, t; add.u64 q, q, in; ld.global.u8 {0}, [q+3];",
      "mad.wide.u32 q, t, 2, in; ld.global.s16 {0}, [q];",
      "mad.wide.u32 q, t, 8, in; ld.global.u64 w, [q];",
      "mad.wide.u32 q, t, 16, in; ld.global.v4.u32 {{x, y, z, v}}, [q]; xor.b32 x, x, z; mad.lo.u32 {0}, x, y, v;",
      "st.global.v2.u32 [own+8], {{{1}, t}}; ld.global.u32 {0}, [own+8];",
      "st.global.u8 [own+17], {1}; st.global.u16 [own+18], t; ld.global.u32 {0}, [own+16];",
      "rem.u32 t, t, {2}; mov.u32 v, tile; mad.lo.u32 t, t, 4, v; ld.shared.u32 {0}, [t];",
      ("and.b32 t, t, 7; mov.u64 q, scratch; mad.wide.u32 q, t, 4, q; ld.local.u32 x, [q]; st.local.u32 [q], {1};"
       "mov.u32 {0}, x;"),
      ("rem.u32 t, t, {2}; mov.u64 q, tile; cvta.shared.u64 q, q; selp.b64 q, q, in, kept; mad.wide.u32 q, t, 4, q;"
       "ld.u32 {0}, [q];"),
  };
  constexpr const char* kOverruns[] = {"mad.wide.s32 q, t, 4, in; ld.global.u32 {0}, [q+-40];",
                                       "cvt.u64.u32 q, t; shr.u64 q, q, 7; add.u64 q, q, in; ld.global.u32 {0}, [q];"};
  const std::string to = fmt::format("r{}", below(5)), from = anyRegister();
  body += index();
  body += fmt::format(fmt::runtime(overruns_ && below(6) == 0 ? oneOf(kOverruns) : oneOf(kForms)), to, from, threads_);
  body += '\n';
}

void RandomKernel::addBarriers() {
  body += fmt::format("bar.sync 0; mov.u32 t, tile; mad.lo.u32 t, lane, 4, t; st.shared.u32 [t], {};", anyRegister());
  body += below(2) == 0 ? "bar.sync 0;\n" : "bar.red.popc.u32 r4, 0, kept;\n";
}

void RandomKernel::addBranch(unsigned depth) {
  const unsigned label = ++labels_, form = below(5);
  body += condition();
  if (form == 0 && !loops_.empty()) {
    body += fmt::format("@c bra END{};\n", loops_[below(loops_.size())]);
    return;
  }
  body += fmt::format("@c bra ELSE{};\n", label);
  addStatements(depth, false);
  if (form == 1) body += fmt::format("st.global.u32 [own+4], {}; ret;\n", anyRegister());
  body += fmt::format("bra END{0};\nELSE{0}:\n", label);
  if (form == 2) addStatements(depth, false);
  body += fmt::format("END{}:\n", label);
}

void RandomKernel::addLoop(unsigned depth, bool together) {
  const unsigned label = ++labels_;
  const bool isEven = together && below(2) == 0;
  const std::vector<unsigned> outer = loops_;
  // Lanes that left a loop with barriers would meet the others at different ones.
  isEven ? loops_.clear() : loops_.push_back(label);
  body += fmt::format("mov.u32 n{0}, 0;\nLOOP{0}:\n", label);
  addStatements(depth, isEven);
  body += isEven || below(2) == 0 ? "mov.u32 t, 3;" : "and.b32 t, id, 3;";
  body += fmt::format("add.u32 n{0}, n{0}, 1; setp.lt.u32 c, n{0}, t; @c bra LOOP{0};\nEND{0}:\n", label);
  if (below(2) == 0) body += fmt::format("add.u32 r2, r2, n{};\n", label);
  loops_ = outer;
}

}  // namespace warpscope::test
