// The forms in which ptxas takes each instruction. instructions.inc lists the words that an instruction may have, and
// this table says which of them go together, and with what operands.
//
// SYNTAX(mnemonics, modifiers, types, operands)
//
// Spaces separate the places of a form. `a|b` is a choice for one place, and `[a|b]` a place that may be empty. Types
// come in order, and modifiers in any. An instruction is not judged if it has a word that none of its rows has.
//
// Each operand is a letter, and those after a `?` may be left out:
//
//   0 1 2   of the first, second or third type       A B   of the first or second type, or in a wider register
//   w       twice as wide as the first type          V v   as A and 0, in braces if the name has `.v2` or `.v4`
//   r l     an integer of 32 or 64 bits              p     a predicate
//   a       an address in brackets                   k     a constant
//   R       as r, in a register                      *     anything

#define SMALL "u16|s16|"
#define WORDS "u32|s32|u64|s64"
#define INTEGER SMALL WORDS
#define ANY_INTEGER "u8|s8|" INTEGER
#define BITS "b16|b32|b64"
#define HALF "f16|f16x2"
#define BRAIN "bf16|bf16x2"
#define ROUND "rn|rz|rm|rp"
#define TO_WHOLE "rni|rzi|rmi|rpi"
#define ORDERED "eq|ne|lt|le|gt|ge"
#define UNSIGNED ORDERED "|lo|ls|hi|hs"
#define UNORDERED ORDERED "|equ|neu|ltu|leu|gtu|geu|num|nan"
#define IN_MEMORY "b8|u8|s8|b128|f32|f64|" BITS "|" INTEGER
#define SHARED "shared|shared::cta|shared::cluster"
#define SCOPE "cta|cluster|gpu|sys"
#define EVICT "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate"
#define PREFETCH "[L2::64B|L2::128B|L2::256B] "
#define ATOMIC "[global|" SHARED "] [" SCOPE "] "

// Arithmetic
SYNTAX("add|sub", "", INTEGER, "000")
SYNTAX("add", "", "u16x2|s16x2", "000")
SYNTAX("add|sub", "sat", "s32", "000")
SYNTAX("add|sub", "cc", WORDS, "000")
SYNTAX("addc|subc", "[cc]", WORDS, "000")
SYNTAX("add|sub|mul", "[" ROUND "] [ftz] [sat]", "f32", "000")
SYNTAX("add|sub|mul", "[" ROUND "]", "f64", "000")
SYNTAX("add|sub|mul", "[rn] [ftz] [sat]", HALF, "000")
SYNTAX("add|sub|mul", "[rn]", BRAIN, "000")
SYNTAX("mul", "lo|hi", INTEGER, "000")
SYNTAX("mul", "wide", SMALL "u32|s32", "w00")
SYNTAX("mad", "lo|hi", INTEGER, "0000")
SYNTAX("mad", "wide", SMALL "u32|s32", "w00w")
SYNTAX("mad", "lo|hi cc", WORDS, "0000")
SYNTAX("madc", "lo|hi [cc]", WORDS, "0000")
SYNTAX("mad|mad24", "hi sat", "s32", "0000")
SYNTAX("mul24", "lo|hi", "u32|s32", "000")
SYNTAX("mad24", "lo|hi", "u32|s32", "0000")
SYNTAX("mad|fma", ROUND " [ftz] [sat]", "f32", "0000")
SYNTAX("mad|fma", ROUND, "f64", "0000")
SYNTAX("fma", "rn [ftz] [sat|relu]", HALF, "0000")
SYNTAX("fma", ROUND " [relu]", BRAIN, "0000")
SYNTAX("div|rem", "", INTEGER, "000")
SYNTAX("div", ROUND "|approx|full [ftz]", "f32", "000")
SYNTAX("div", ROUND, "f64", "000")
SYNTAX("abs|neg", "", "s16|s32|s64|f64|" BRAIN, "00")
SYNTAX("abs|neg", "[ftz]", "f32|" HALF, "00")
SYNTAX("min|max", "", INTEGER "|f64|u16x2|s16x2", "000")
SYNTAX("min|max", "relu", "s32|s16x2", "000")
SYNTAX("min|max", "[ftz] [NaN]", "f32|" HALF, "000")
SYNTAX("min|max", "[ftz] [NaN] xorsign abs", "f32|" HALF, "000")
SYNTAX("min|max", "[NaN]", BRAIN, "000")
SYNTAX("min|max", "[NaN] xorsign abs", BRAIN, "000")
SYNTAX("sad", "", INTEGER, "0000")
SYNTAX("dp4a", "", "u32|s32 u32|s32", "r01r")
SYNTAX("dp2a", "lo|hi", "u32|s32 u32|s32", "r01r")
SYNTAX("rcp|sqrt", ROUND "|approx [ftz]", "f32", "00")
SYNTAX("rcp", ROUND " [ftz]", "f64", "00")
SYNTAX("rcp", "approx ftz", "f64", "00")
SYNTAX("sqrt", ROUND, "f64", "00")
SYNTAX("rsqrt", "approx [ftz]", "f32|f64", "00")
SYNTAX("sin|cos|lg2|ex2", "approx [ftz]", "f32", "00")
SYNTAX("ex2", "approx", HALF, "00")
SYNTAX("ex2", "approx ftz", BRAIN, "00")
SYNTAX("tanh", "approx", "f32|" HALF "|" BRAIN, "00")
SYNTAX("copysign", "", "f32|f64", "000")
SYNTAX("testp", "[finite|infinite|number|notanumber|normal|subnormal]", "f32|f64", "p0")

// Logic, shifts and bit fields
SYNTAX("and|or|xor", "", BITS "|pred", "000")
SYNTAX("not", "", BITS "|pred", "00")
SYNTAX("cnot", "", BITS, "00")
SYNTAX("lop3", "", "b32", "0000k")
SYNTAX("shl", "", BITS, "00r")
SYNTAX("shr", "", BITS "|" INTEGER, "00r")
SYNTAX("shf", "l|r clamp|wrap", "b32", "000r")
SYNTAX("popc|clz", "", "b32|b64", "r0")
SYNTAX("bfind", "[shiftamt]", WORDS, "r0")
SYNTAX("fns", "", "b32", "0000")
SYNTAX("brev", "", "b32|b64", "00")
SYNTAX("bfe", "", WORDS, "00rr")
SYNTAX("bfi", "", "b32|b64", "000rr")
SYNTAX("bmsk", "clamp|wrap", "b32", "rrr")
SYNTAX("szext", "clamp|wrap", "u32|s32", "00r")
SYNTAX("prmt", "[f4e|b4e|rc8|ecl|ecr|rc16]", "b32", "0000")

// Video
#define TWO "u32|s32 u32|s32"
SYNTAX("vadd|vsub|vabsdiff|vmin|vmax", "[sat]", TWO " u32|s32", "rrr?r")
SYNTAX("vadd|vsub|vabsdiff|vmin|vmax", "[sat] add|min|max", TWO " u32|s32", "rrrr")
SYNTAX("vshl|vshr", "[sat] clamp|wrap", TWO " u32", "rrr?r")
SYNTAX("vshl|vshr", "[sat] clamp|wrap add|min|max", TWO " u32", "rrrr")
SYNTAX("vset", ORDERED, TWO, "rrr?r")
SYNTAX("vset", ORDERED " add|min|max", TWO, "rrrr")
SYNTAX("vmad", "[po] [sat] [shr7|shr15]", TWO " u32|s32", "rrrr")
SYNTAX("vadd2|vsub2|vavrg2|vabsdiff2|vmin2|vmax2|vadd4|vsub4|vavrg4|vabsdiff4|vmin4|vmax4", "[sat|add]",
       TWO " u32|s32", "RRRR")
SYNTAX("vset2|vset4", ORDERED " [add]", TWO, "RRRR")
#undef TWO

// Comparison and selection. Each comparison may be joined with a predicate.
#define COMPARISON(mnemonic, modifiers, types, operands) \
  SYNTAX(mnemonic, modifiers, types, operands) SYNTAX(mnemonic, modifiers " and|or|xor", types, operands "p")
COMPARISON("setp", "eq|ne", BITS, "p00")
COMPARISON("setp", UNSIGNED, "u16|u32|u64", "p00")
COMPARISON("setp", ORDERED, "s16|s32|s64", "p00")
COMPARISON("setp", UNORDERED " [ftz]", "f32|" HALF, "p00")
COMPARISON("setp", UNORDERED, "f64|" BRAIN, "p00")
COMPARISON("set", "eq|ne", "u32|s32|f32|f16|bf16 " BITS, "011")
COMPARISON("set", UNSIGNED, "u32|s32|f32|f16|bf16 u16|u32|u64", "011")
COMPARISON("set", ORDERED, "u32|s32|f32|f16|bf16 s16|s32|s64", "011")
COMPARISON("set", UNORDERED " [ftz]", "u32|s32|f32|f16 f32", "011")
COMPARISON("set", UNORDERED, "u32|s32|f32|f16 f64", "011")
COMPARISON("set", UNORDERED " [ftz]", SMALL "u32|s32|f16 f16", "011")
COMPARISON("set", UNORDERED " [ftz]", "u32|s32|f16x2 f16x2", "011")
COMPARISON("set", UNORDERED, SMALL "u32|s32 bf16", "011")
COMPARISON("set", UNORDERED, "bf16 f16|f32|f64|bf16", "011")
COMPARISON("set", UNORDERED, "u32|s32|bf16x2 bf16x2", "011")
#undef COMPARISON
SYNTAX("selp", "", BITS "|f32|f64|" INTEGER, "000p")
SYNTAX("slct", "", BITS "|f32|f64|" INTEGER " s32", "0001")
SYNTAX("slct", "[ftz]", BITS "|f32|f64|" INTEGER " f32", "0001")
SYNTAX("mov", "", BITS "|f32|f64|b128|pred|" INTEGER, "00")

// Conversion. One between integers may saturate only if the value may not fit.
SYNTAX("cvt", "", ANY_INTEGER " " ANY_INTEGER, "AB")
SYNTAX("cvt", "sat", "u8|u16|u32|u64 s8|s16|s32|s64", "AB")
SYNTAX("cvt", "sat", "u8 u16|u32|u64", "AB")
SYNTAX("cvt", "sat", "s8 u8|" INTEGER, "AB")
SYNTAX("cvt", "sat", "u16 u32|u64", "AB")
SYNTAX("cvt", "sat", "s16 u16|" WORDS, "AB")
SYNTAX("cvt", "sat", "u32|s64 u64", "AB")
SYNTAX("cvt", "sat", "s32 u32|u64|s64", "AB")
SYNTAX("cvt", TO_WHOLE " [ftz] [sat]", ANY_INTEGER " f32", "AB")
SYNTAX("cvt", TO_WHOLE " [sat]", ANY_INTEGER " f16|f64", "AB")
SYNTAX("cvt", TO_WHOLE, INTEGER " bf16", "AB")
SYNTAX("cvt", ROUND " [ftz] [sat]", "f32 f64|" ANY_INTEGER, "AB")
SYNTAX("cvt", ROUND " [sat]", "f16|f64 " ANY_INTEGER, "AB")
SYNTAX("cvt", ROUND " [sat]", "f16 f64", "AB")
SYNTAX("cvt", ROUND, "bf16 f64|" INTEGER, "AB")
SYNTAX("cvt", "[" TO_WHOLE "] [ftz] [sat]", "f32 f32", "AB")
SYNTAX("cvt", "[" TO_WHOLE "] [sat]", "f64 f64", "AB")
SYNTAX("cvt", "[" TO_WHOLE "] [sat]", "f16 f16", "AB")
SYNTAX("cvt", "[" TO_WHOLE "]", "bf16 bf16", "AB")
SYNTAX("cvt", "[ftz] [sat]", "f32 f16", "AB")
SYNTAX("cvt", "[ftz] [sat]", "f64 f32", "AB")
SYNTAX("cvt", "[sat]", "f64 f16", "AB")
SYNTAX("cvt", "[" ROUND "] [ftz]", "f32 bf16", "AB")
SYNTAX("cvt", "[" ROUND "]", "f16|f64 bf16", "AB")
SYNTAX("cvt", "[" ROUND "]", "bf16 f16", "AB")
SYNTAX("cvt", ROUND " [ftz] [sat]", "f16 f32", "AB")
SYNTAX("cvt", ROUND " [ftz]", "bf16 f32", "AB")
SYNTAX("cvt", "rn|rz [relu] [satfinite]", "f16|bf16 f32", "AB")
SYNTAX("cvt", "rn|rz [relu] [satfinite]", "f16x2|bf16x2 f32", "ABB")
SYNTAX("cvt", "rna [satfinite]", "tf32 f32", "AB")
SYNTAX("cvt", "rn|rz [relu] [satfinite]", "tf32 f32", "AB")
SYNTAX("cvt", "rn satfinite [relu]", "e4m3x2|e5m2x2 f32", "ABB")
SYNTAX("cvt", "rn satfinite [relu]", "e4m3x2|e5m2x2 f16x2", "AB")
SYNTAX("cvt", "rn [relu]", "f16x2 e4m3x2|e5m2x2", "AB")
SYNTAX("cvt", "pack sat", "u16|s16 s32", "r11")
SYNTAX("cvt", "pack sat", "u8|s8 s32 b32", "r112")

// Memory
#define ACCESS(mnemonic, modifiers, operands)                         \
  SYNTAX(mnemonic, "[v2|v4] " modifiers, IN_MEMORY, operands)         \
  SYNTAX(mnemonic, "[v2|v4] L2::cache_hint " modifiers, IN_MEMORY, operands "l")
#define PRIVATE "local|param|param::entry|param::func"
ACCESS("ld", "[weak] [global] " PREFETCH "[ca|cg|cs|lu|cv|" EVICT "]", "Va")
ACCESS("ld", "global nc " PREFETCH "[ca|cg|cs|" EVICT "]", "Va")
ACCESS("ld", "relaxed|acquire " SCOPE " [global] " PREFETCH "[" EVICT "]", "Va")
SYNTAX("ld", "[v2|v4] [weak] const|" PRIVATE "|" SHARED " [ca|cg|cs|lu|cv]", IN_MEMORY, "Va")
SYNTAX("ld", "[v2|v4] volatile [global] " PREFETCH, IN_MEMORY, "Va")
SYNTAX("ld", "[v2|v4] volatile " SHARED, IN_MEMORY, "Va")
SYNTAX("ld", "[v2|v4] relaxed|acquire " SCOPE " " SHARED, IN_MEMORY, "Va")
SYNTAX("ld", "mmio relaxed sys [global]", IN_MEMORY, "Va")
SYNTAX("ldu", "[v2|v4] [global]", IN_MEMORY, "Va")
ACCESS("st", "[weak] [global] [wb|cg|cs|wt|" EVICT "]", "aV")
ACCESS("st", "relaxed|release " SCOPE " [global] [" EVICT "]", "aV")
SYNTAX("st", "[v2|v4] [weak] " PRIVATE "|" SHARED " [wb|cg|cs|wt]", IN_MEMORY, "aV")
SYNTAX("st", "[v2|v4] volatile [global|" SHARED "]", IN_MEMORY, "aV")
SYNTAX("st", "[v2|v4] relaxed|release " SCOPE " " SHARED, IN_MEMORY, "aV")
SYNTAX("st", "mmio relaxed sys [global]", IN_MEMORY, "aV")
#undef PRIVATE
#undef ACCESS

#define UPDATE(modifiers, types)                                                  \
  SYNTAX("atom", "[relaxed|acquire|release|acq_rel] " modifiers, types, "vav") \
  SYNTAX("red", "[relaxed|release] " modifiers, types, "av")
UPDATE(ATOMIC "and|or|xor", "b32|b64")
UPDATE(ATOMIC "add", "u32|s32|u64|f32|f64")
UPDATE(ATOMIC "inc|dec", "u32")
UPDATE(ATOMIC "min|max", WORDS)
UPDATE(ATOMIC "add noftz", HALF "|" BRAIN)
UPDATE("[global] [" SCOPE "] add v2|v4", "f32")
UPDATE("[global] [" SCOPE "] add|min|max noftz v2|v4", HALF "|" BRAIN)
#undef UPDATE
SYNTAX("atom", "[relaxed|acquire|release|acq_rel] " ATOMIC "exch", "b32|b64|b128", "0a0")
SYNTAX("atom", "[relaxed|acquire|release|acq_rel] " ATOMIC "cas", BITS "|b128", "0a00")
SYNTAX("cvta", "[to] global|local|const|param|param::entry|" SHARED, "u32|u64", "00")
SYNTAX("isspacep", "global|local|const|param|param::entry|" SHARED, "", "pr")
SYNTAX("isspacep", "global|local|const|param|param::entry|" SHARED, "", "pl")
SYNTAX("alloca", "", "u32|u64", "00?k")
SYNTAX("stacksave|stackrestore", "", "u32|u64", "0")
SYNTAX("membar", "cta|gl|sys", "", "")
SYNTAX("fence", "[sc|acq_rel|acquire|release] " SCOPE, "", "")
SYNTAX("cp", "async ca|cg shared|shared::cta global " PREFETCH, "", "aak?p")
SYNTAX("cp", "async ca|cg shared|shared::cta global " PREFETCH, "", "aak?r")
SYNTAX("cp", "async commit_group|wait_all", "", "")
SYNTAX("cp", "async wait_group", "", "k")
SYNTAX("mbarrier", "init [shared|shared::cta]", "b64", "ar")
SYNTAX("mbarrier", "inval [shared|shared::cta]", "b64", "a")
SYNTAX("ldmatrix", "sync aligned m8n8 x1|x2|x4 [trans] [shared|shared::cta]", "b16", "*a")
SYNTAX("stmatrix", "sync aligned m8n8 x1|x2|x4 [trans] [shared|shared::cta]", "b16", "a*")
SYNTAX("movmatrix", "sync aligned m8n8 trans", "b16", "**")

// Blocks and warps
SYNTAX("nanosleep", "", "u32", "0")
SYNTAX("bar", "warp sync", "", "r")
#define BARRIER(modifiers, types, operands) \
  SYNTAX("bar", "[cta] " modifiers, types, operands) SYNTAX("barrier", "[cta] [aligned] " modifiers, types, operands)
BARRIER("sync", "", "r?r")
BARRIER("arrive", "", "rr")
BARRIER("red popc", "u32", "0rp")
BARRIER("red popc", "u32", "0rrp")
BARRIER("red and|or", "pred", "0rp")
BARRIER("red and|or", "pred", "0rrp")
#undef BARRIER
SYNTAX("shfl", "sync up|down|bfly|idx", "b32", "0000r")
SYNTAX("shfl", "up|down|bfly|idx", "b32", "0000")
SYNTAX("vote", "sync all|any|uni", "pred", "0pr")
SYNTAX("vote", "sync ballot", "b32", "0pr")
SYNTAX("vote", "all|any|uni", "pred", "0p")
SYNTAX("vote", "ballot", "b32", "0p")
SYNTAX("match", "any|all sync", "b32|b64", "r0r")
SYNTAX("redux", "sync add|min|max", "u32|s32", "00r")
SYNTAX("redux", "sync and|or|xor", "b32", "rrr")
SYNTAX("elect", "sync", "", "rr")
SYNTAX("activemask", "", "b32", "0")

#undef SMALL
#undef WORDS
#undef INTEGER
#undef ANY_INTEGER
#undef BITS
#undef HALF
#undef BRAIN
#undef ROUND
#undef TO_WHOLE
#undef ORDERED
#undef UNSIGNED
#undef UNORDERED
#undef IN_MEMORY
#undef SHARED
#undef SCOPE
#undef EVICT
#undef PREFETCH
#undef ATOMIC
