// Every supported instruction, declared once for the parser, the JIT, the docs and the tests.
//
// INSTRUCTION(Name, mnemonic, Role, fewest operands, most operands, types, modifiers)
//
// `Name` gives `Opcode::Name` and the handler `lowerName` in sim/jit/instructions; a hint needs none, and a composite
// instruction is defined in sim/ptx/composites instead. The first row whose mnemonic fits is taken. A type or a
// modifier that it does not list makes the instruction unsupported, so that nothing is silently ignored.
// The N in a modifier such as `m64nNk16` stands for any number.

#define INTEGERS "u16 u32 u64 s16 s32 s64 "
#define BITS "b16 b32 b64 "
#define HALVES "f16 f16x2 bf16 bf16x2 "
#define FLOATS "f32 f64 "
#define ROUNDING "rn rz rm rp "
#define COMPARISONS "eq ne lt le gt ge lo ls hi hs equ neu ltu leu gtu geu num nan and or xor ftz "
#define IN_MEMORY "b8 u8 s8 b128 " BITS INTEGERS FLOATS
#define SHARED "shared shared::cta shared::cluster "
#define SPACES SHARED "global local const param param::entry param::func "
#define SCOPES "cta cluster gpu sys "
#define HINTS                                                                                              \
  "ca cg cs lu cv wb wt L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate " \
  "L2::cache_hint L2::64B L2::128B L2::256B "
#define ATOMICS SHARED "global relaxed acquire release acq_rel noftz v2 v4 and or xor add inc dec min max "
#define MBARRIER SHARED "relaxed acquire release cta cluster "
#define GEOMETRIES "1d 2d 3d a1d a2d "
#define MATRIX_TYPES "f16 bf16 tf32 f32 f64 u8 s8 s32"
#define FACTORS "f16 bf16 tf32 e4m3 e5m2 f32 u8 s8 b1 s32"
#define WGMMA "sync aligned m64nNk8 m64nNk16 m64nNk32 m64nNk256 satfinite and popc"
#define BOXES "1d 2d 3d 4d 5d tile global L2::cache_hint "
#define REDUCTIONS "add min max inc dec and or xor"
#define WMMA "sync aligned row col m16n16k16 m8n32k16 m32n8k16 m16n16k8 m8n8k4 "

// Arithmetic on integers and floats
INSTRUCTION(Add, "add", Compute, 3, 3, INTEGERS FLOATS HALVES "u16x2 s16x2", ROUNDING "ftz sat cc")
INSTRUCTION(Sub, "sub", Compute, 3, 3, INTEGERS FLOATS HALVES, ROUNDING "ftz sat cc")
INSTRUCTION(Mul, "mul", Compute, 3, 3, INTEGERS FLOATS HALVES, ROUNDING "ftz sat lo hi wide")
INSTRUCTION(Mad, "mad", Compute, 4, 4, INTEGERS FLOATS, ROUNDING "ftz sat lo hi wide cc")
INSTRUCTION(Div, "div", Compute, 3, 3, INTEGERS FLOATS, ROUNDING "ftz approx full")
INSTRUCTION(Abs, "abs", Compute, 2, 2, "s16 s32 s64 " FLOATS HALVES, "ftz")
INSTRUCTION(Neg, "neg", Compute, 2, 2, "s16 s32 s64 " FLOATS HALVES, "ftz")
INSTRUCTION(Min, "min", Compute, 3, 3, INTEGERS FLOATS HALVES "u16x2 s16x2", "ftz NaN relu xorsign abs")
INSTRUCTION(Max, "max", Compute, 3, 3, INTEGERS FLOATS HALVES "u16x2 s16x2", "ftz NaN relu xorsign abs")

// Integers
INSTRUCTION(Addc, "addc", Compute, 3, 3, "u32 s32 u64 s64", "cc")
INSTRUCTION(Subc, "subc", Compute, 3, 3, "u32 s32 u64 s64", "cc")
INSTRUCTION(Madc, "madc", Compute, 4, 4, "u32 s32 u64 s64", "lo hi cc")
INSTRUCTION(Mul24, "mul24", Compute, 3, 3, "u32 s32", "lo hi")
INSTRUCTION(Mad24, "mad24", Compute, 4, 4, "u32 s32", "lo hi sat")
INSTRUCTION(Rem, "rem", Compute, 3, 3, INTEGERS, "")
INSTRUCTION(Sad, "sad", Compute, 4, 4, INTEGERS, "")
INSTRUCTION(Dp4a, "dp4a", Compute, 4, 4, "u32 s32", "")
INSTRUCTION(Dp2a, "dp2a", Compute, 4, 4, "u32 s32", "lo hi")

// Logic, shifts and bit fields
INSTRUCTION(And, "and", Compute, 3, 3, BITS "pred", "")
INSTRUCTION(Or, "or", Compute, 3, 3, BITS "pred", "")
INSTRUCTION(Xor, "xor", Compute, 3, 3, BITS "pred", "")
INSTRUCTION(Not, "not", Compute, 2, 2, BITS "pred", "")
INSTRUCTION(Cnot, "cnot", Compute, 2, 2, BITS, "")
INSTRUCTION(Lop3, "lop3", Compute, 5, 5, "b32", "")
INSTRUCTION(Shl, "shl", Compute, 3, 3, BITS, "")
INSTRUCTION(Shr, "shr", Compute, 3, 3, BITS INTEGERS, "")
INSTRUCTION(Shf, "shf", Compute, 4, 4, "b32", "l r clamp wrap")
INSTRUCTION(Popc, "popc", Compute, 2, 2, "b32 b64", "")
INSTRUCTION(Clz, "clz", Compute, 2, 2, "b32 b64", "")
INSTRUCTION(Bfind, "bfind", Compute, 2, 2, "u32 u64 s32 s64", "shiftamt")
INSTRUCTION(Fns, "fns", Compute, 4, 4, "b32", "")
INSTRUCTION(Brev, "brev", Compute, 2, 2, "b32 b64", "")
INSTRUCTION(Bfe, "bfe", Compute, 4, 4, "u32 u64 s32 s64", "")
INSTRUCTION(Bfi, "bfi", Compute, 5, 5, "b32 b64", "")
INSTRUCTION(Bmsk, "bmsk", Compute, 3, 3, "b32", "clamp wrap")
INSTRUCTION(Szext, "szext", Compute, 3, 3, "u32 s32", "clamp wrap")
INSTRUCTION(Prmt, "prmt", Compute, 4, 4, "b32", "f4e b4e rc8 ecl ecr rc16")

// Floats
INSTRUCTION(Fma, "fma", Compute, 4, 4, FLOATS HALVES, ROUNDING "ftz sat relu")
INSTRUCTION(Rcp, "rcp", Compute, 2, 2, FLOATS, ROUNDING "ftz approx")
INSTRUCTION(Sqrt, "sqrt", Compute, 2, 2, FLOATS, ROUNDING "ftz approx")
INSTRUCTION(Rsqrt, "rsqrt", Compute, 2, 2, FLOATS, "ftz approx")
INSTRUCTION(Sin, "sin", Compute, 2, 2, "f32", "ftz approx")
INSTRUCTION(Cos, "cos", Compute, 2, 2, "f32", "ftz approx")
INSTRUCTION(Lg2, "lg2", Compute, 2, 2, "f32", "ftz approx")
INSTRUCTION(Ex2, "ex2", Compute, 2, 2, "f32 " HALVES, "ftz approx")
INSTRUCTION(Tanh, "tanh", Compute, 2, 2, "f32 " HALVES, "approx")
INSTRUCTION(Copysign, "copysign", Compute, 3, 3, FLOATS, "")
INSTRUCTION(Testp, "testp", Compute, 2, 2, FLOATS, "finite infinite number notanumber normal subnormal")

// Video: arithmetic on the bytes and halves that an operand selects, as in "%r1.b2"
INSTRUCTION(Vadd, "vadd", Compute, 3, 4, "u32 s32", "sat add min max")
INSTRUCTION(Vsub, "vsub", Compute, 3, 4, "u32 s32", "sat add min max")
INSTRUCTION(Vabsdiff, "vabsdiff", Compute, 3, 4, "u32 s32", "sat add min max")
INSTRUCTION(Vmin, "vmin", Compute, 3, 4, "u32 s32", "sat add min max")
INSTRUCTION(Vmax, "vmax", Compute, 3, 4, "u32 s32", "sat add min max")
INSTRUCTION(Vshl, "vshl", Compute, 3, 4, "u32 s32", "sat clamp wrap add min max")
INSTRUCTION(Vshr, "vshr", Compute, 3, 4, "u32 s32", "sat clamp wrap add min max")
INSTRUCTION(Vset, "vset", Compute, 3, 4, "u32 s32", "eq ne lt le gt ge add min max")
INSTRUCTION(Vmad, "vmad", Compute, 4, 4, "u32 s32", "po sat shr7 shr15")
INSTRUCTION(Vadd2, "vadd2", Compute, 4, 4, "u32 s32", "sat add")
INSTRUCTION(Vsub2, "vsub2", Compute, 4, 4, "u32 s32", "sat add")
INSTRUCTION(Vavrg2, "vavrg2", Compute, 4, 4, "u32 s32", "sat add")
INSTRUCTION(Vabsdiff2, "vabsdiff2", Compute, 4, 4, "u32 s32", "sat add")
INSTRUCTION(Vmin2, "vmin2", Compute, 4, 4, "u32 s32", "sat add")
INSTRUCTION(Vmax2, "vmax2", Compute, 4, 4, "u32 s32", "sat add")
INSTRUCTION(Vset2, "vset2", Compute, 4, 4, "u32 s32", "eq ne lt le gt ge add")
INSTRUCTION(Vadd4, "vadd4", Compute, 4, 4, "u32 s32", "sat add")
INSTRUCTION(Vsub4, "vsub4", Compute, 4, 4, "u32 s32", "sat add")
INSTRUCTION(Vavrg4, "vavrg4", Compute, 4, 4, "u32 s32", "sat add")
INSTRUCTION(Vabsdiff4, "vabsdiff4", Compute, 4, 4, "u32 s32", "sat add")
INSTRUCTION(Vmin4, "vmin4", Compute, 4, 4, "u32 s32", "sat add")
INSTRUCTION(Vmax4, "vmax4", Compute, 4, 4, "u32 s32", "sat add")
INSTRUCTION(Vset4, "vset4", Compute, 4, 4, "u32 s32", "eq ne lt le gt ge add")

// Comparison, selection and conversion
INSTRUCTION(Setp, "setp", Compute, 3, 4, BITS INTEGERS FLOATS HALVES, COMPARISONS)
INSTRUCTION(Set, "set", Compute, 3, 4, BITS INTEGERS FLOATS HALVES, COMPARISONS)
INSTRUCTION(Selp, "selp", Compute, 4, 4, BITS INTEGERS FLOATS, "")
INSTRUCTION(Slct, "slct", Compute, 4, 4, BITS INTEGERS FLOATS, "ftz")
INSTRUCTION(Mov, "mov", Compute, 2, 2, BITS INTEGERS FLOATS "b128 pred", "v2 v4")
INSTRUCTION(CvtPack, "cvt.pack", Compute, 3, 4, "u8 s8 u16 s16 s32 b32", "sat")
INSTRUCTION(Cvt, "cvt", Compute, 2, 3, "u8 s8 tf32 e4m3x2 e5m2x2 " INTEGERS FLOATS HALVES,
            ROUNDING "rna rni rzi rmi rpi ftz sat satfinite relu")

// Memory
INSTRUCTION(Ld, "ld", Load, 2, 3, IN_MEMORY, SPACES SCOPES HINTS "v2 v4 nc weak volatile relaxed acquire mmio")
INSTRUCTION(Ldu, "ldu", Load, 2, 2, IN_MEMORY, "global v2 v4")
INSTRUCTION(AsyncStore, "st.async", Composite, 3, 3, "b32 b64 u32 u64 s32 s64 " FLOATS,
            "weak shared::cluster mbarrier::complete_tx::bytes v2 v4")
INSTRUCTION(St, "st", Store, 2, 3, IN_MEMORY, SPACES SCOPES HINTS "v2 v4 weak volatile relaxed release mmio")
INSTRUCTION(Atom, "atom", Atomic, 3, 4, BITS "u32 u64 s32 s64 " FLOATS HALVES, ATOMICS SCOPES "cas exch")
INSTRUCTION(AsyncRed, "red.async", Composite, 3, 3, "b32 u32 u64 s32",
            "relaxed cluster shared::cluster mbarrier::complete_tx::bytes and or xor add inc dec min max")
INSTRUCTION(Red, "red", Atomic, 2, 2, "b32 b64 u32 u64 s32 s64 " FLOATS HALVES, ATOMICS SCOPES)
INSTRUCTION(Cvta, "cvta", Compute, 2, 2, "u32 u64", SPACES "to")
INSTRUCTION(Isspacep, "isspacep", Compute, 2, 2, "", SPACES)
INSTRUCTION(Mapa, "mapa", Compute, 3, 3, "u32 u64", "shared::cluster")
INSTRUCTION(Getctarank, "getctarank", Compute, 2, 2, "u32 u64", "shared::cluster")
INSTRUCTION(Alloca, "alloca", Compute, 2, 3, "u32 u64", "")
INSTRUCTION(Stacksave, "stacksave", Compute, 1, 1, "u32 u64", "")
INSTRUCTION(Stackrestore, "stackrestore", Effect, 1, 1, "u32 u64", "")
INSTRUCTION(Membar, "membar", Fence, 0, 0, "", "cta gl sys")
INSTRUCTION(ProxyFence, "fence.proxy", Hint, 0, 2, "",
            SCOPES "alias async global shared::cta shared::cluster tensormap::generic release acquire")
INSTRUCTION(Fence, "fence", Fence, 0, 0, "",
            SCOPES "sc acq_rel acquire release mbarrier_init sync_restrict::shared::cta sync_restrict::shared::cluster")
INSTRUCTION(Prefetch, "prefetch", Hint, 1, 1, "", "global local const param tensormap L1 L2 L2::evict_last L2::evict_normal")
INSTRUCTION(Createpolicy, "createpolicy", Compute, 1, 4, "b64",
            "fractional range cvt L2 global L2::evict_last L2::evict_normal L2::evict_first L2::evict_unchanged")
INSTRUCTION(Applypriority, "applypriority", Hint, 2, 2, "", "global L2::evict_normal")
INSTRUCTION(Prefetchu, "prefetchu", Hint, 1, 1, "", "L1")

// Asynchronous copies, and the barriers in shared memory that wait for them
INSTRUCTION(CommitCopies, "cp.async.commit_group", Hint, 0, 0, "", "")
INSTRUCTION(WaitForCopies, "cp.async.wait_group", Hint, 1, 1, "", "")
INSTRUCTION(WaitForAllCopies, "cp.async.wait_all", Hint, 0, 0, "", "")
INSTRUCTION(CommitBulkCopies, "cp.async.bulk.commit_group", Hint, 0, 0, "", "")
INSTRUCTION(WaitForBulkCopies, "cp.async.bulk.wait_group", Hint, 1, 1, "", "read")
INSTRUCTION(TensorPrefetch, "cp.async.bulk.prefetch.tensor", Hint, 1, 2, "", BOXES "L2")
INSTRUCTION(TensorCopy, "cp.async.bulk.tensor", Composite, 2, 5, "",
            BOXES SHARED "mbarrier::complete_tx::bytes bulk_group multicast::cluster")
INSTRUCTION(TensorReduce, "cp.reduce.async.bulk.tensor", Composite, 2, 3, "", BOXES "shared::cta bulk_group " REDUCTIONS)
INSTRUCTION(TensormapReplace, "tensormap.replace", Composite, 2, 3, "b32 b64",
            "tile global shared::cta b1024 global_address rank box_dim global_dim global_stride element_stride elemtype "
            "interleave_layout swizzle_mode fill_mode")
INSTRUCTION(TensormapCopy, "tensormap.cp_fenceproxy", Composite, 3, 3, "",
            SCOPES "global shared::cta tensormap::generic release sync aligned")
INSTRUCTION(BulkPrefetch, "cp.async.bulk.prefetch.L2", Hint, 2, 3, "", "global L2::cache_hint")
INSTRUCTION(BulkCopy, "cp.async.bulk", Composite, 3, 6, "",
            SHARED "global mbarrier::complete_tx::bytes bulk_group multicast::cluster L2::cache_hint")
INSTRUCTION(BulkReduction, "cp.reduce.async.bulk", Composite, 3, 4, "b32 b64 u32 u64 s32 s64 f16 bf16 " FLOATS,
            SHARED "global mbarrier::complete_tx::bytes bulk_group L2::cache_hint noftz and or xor add inc dec min max")
INSTRUCTION(ArriveAfterCopies, "cp.async.mbarrier.arrive", Atomic, 1, 1, "b64", SHARED "noinc")
INSTRUCTION(AsyncCopy, "cp.async", Composite, 3, 5, "", SHARED "global ca cg L2::cache_hint L2::64B L2::128B L2::256B")
INSTRUCTION(MbarrierInit, "mbarrier.init", Composite, 2, 2, "b64", SHARED)
INSTRUCTION(MbarrierInval, "mbarrier.inval", Composite, 1, 1, "b64", SHARED)
INSTRUCTION(MbarrierArrive, "mbarrier.arrive", Atomic, 2, 3, "b64", MBARRIER "noComplete expect_tx")
INSTRUCTION(MbarrierArriveDrop, "mbarrier.arrive_drop", Atomic, 2, 3, "b64", MBARRIER "noComplete expect_tx")
INSTRUCTION(MbarrierExpectTx, "mbarrier.expect_tx", Atomic, 2, 2, "b64", MBARRIER)
INSTRUCTION(MbarrierCompleteTx, "mbarrier.complete_tx", Atomic, 2, 2, "b64", MBARRIER)
INSTRUCTION(MbarrierTestWait, "mbarrier.test_wait", Load, 3, 3, "b64", MBARRIER "parity")
INSTRUCTION(MbarrierTryWait, "mbarrier.try_wait", Load, 3, 4, "b64", MBARRIER "parity")
INSTRUCTION(MbarrierPendingCount, "mbarrier.pending_count", Composite, 2, 2, "b64", "")

// Textures and surfaces
INSTRUCTION(Tex, "tex", Compute, 2, 4, "u32 s32 f32", GEOMETRIES "cube acube v4 base level grad")
INSTRUCTION(Tld4, "tld4", Compute, 2, 2, "u32 s32 f32", "r g b a 2d a2d cube acube v4")
INSTRUCTION(Txq, "txq", Compute, 2, 2, "b32", "width height depth array_size num_mipmap_levels normalized_coords")
INSTRUCTION(Suq, "suq", Compute, 2, 2, "b32", "width height depth array_size")
INSTRUCTION(Suld, "suld.b", Compute, 2, 2, "b8 " BITS, GEOMETRIES "ca cg cs cv v2 v4 trap clamp zero")
INSTRUCTION(Sust, "sust.b", Effect, 2, 2, "b8 " BITS, GEOMETRIES "wb cg cs wt v2 v4 trap clamp zero")

// Tensor cores
INSTRUCTION(WmmaLoad, "wmma.load", Composite, 2, 3, MATRIX_TYPES, WMMA "a b c global shared shared::cta")
INSTRUCTION(WmmaStore, "wmma.store", Composite, 2, 3, "f16 f32 f64 s32", WMMA "d global shared shared::cta")
INSTRUCTION(WmmaMma, "wmma.mma", Collective, 4, 4, MATRIX_TYPES, WMMA ROUNDING "satfinite")
INSTRUCTION(Mma, "mma", Collective, 4, 4, MATRIX_TYPES " e4m3 e5m2",
            ROUNDING "sync aligned row col satfinite m8n8k4 m8n8k16 m16n8k4 m16n8k8 m16n8k16 m16n8k32")
INSTRUCTION(Wgmma, "wgmma.mma_async", Composite, 4, 8, FACTORS, WGMMA)
INSTRUCTION(WgmmaFence, "wgmma.fence", Hint, 0, 0, "", "sync aligned")
INSTRUCTION(WgmmaCommit, "wgmma.commit_group", Hint, 0, 0, "", "sync aligned")
INSTRUCTION(WgmmaWait, "wgmma.wait_group", Hint, 1, 1, "", "sync aligned")
INSTRUCTION(Ldmatrix, "ldmatrix", Composite, 2, 2, "b16", "sync aligned m8n8 x1 x2 x4 trans shared shared::cta")
INSTRUCTION(Stmatrix, "stmatrix", Composite, 2, 2, "b16", "sync aligned m8n8 x1 x2 x4 trans shared shared::cta")
INSTRUCTION(Movmatrix, "movmatrix", Composite, 2, 2, "b16", "sync aligned m8n8 trans")

// These are not PTX. Only the definitions of composite instructions use them, for what the warp model does.
INSTRUCTION(WarpgroupMma, "warpscope.wgmma.mma_async", Collective, 4, 8, FACTORS, WGMMA)
INSTRUCTION(MoveBox, "warpscope.box", Collective, 6, 6, "", "load " REDUCTIONS)
INSTRUCTION(ExchangeRows, "warpscope.rows", Collective, 2, 2, "", "trans")

// Control flow
INSTRUCTION(Bra, "bra", Control, 1, 1, "", "uni")
INSTRUCTION(Brx, "brx", Control, 2, 2, "", "idx uni")
INSTRUCTION(Call, "call", Control, 3, 3, "", "uni")
INSTRUCTION(Ret, "ret", Control, 0, 0, "", "uni")
INSTRUCTION(Exit, "exit", Control, 0, 0, "", "")
INSTRUCTION(Trap, "trap", Control, 0, 0, "", "")
INSTRUCTION(Brkpt, "brkpt", Control, 0, 0, "", "")
INSTRUCTION(Nanosleep, "nanosleep", Hint, 1, 1, "u32", "")
INSTRUCTION(Pmevent, "pmevent", Hint, 1, 1, "", "mask")
INSTRUCTION(Griddepcontrol, "griddepcontrol", Hint, 0, 0, "", "launch_dependents wait")
INSTRUCTION(Setmaxnreg, "setmaxnreg", Hint, 1, 1, "u32", "inc dec sync aligned")

// Clusters, blocks and warps. `barrier` is another spelling of `bar`.
INSTRUCTION(ClusterArrive, "barrier.cluster.arrive", Barrier, 0, 0, "", "release relaxed aligned")
INSTRUCTION(ClusterWait, "barrier.cluster.wait", Barrier, 0, 0, "", "acquire aligned")
INSTRUCTION(WarpSync, "bar.warp", Collective, 1, 1, "", "sync")
INSTRUCTION(Bar, "bar", Barrier, 1, 4, "u32 pred", "cta sync arrive red popc and or aligned")
INSTRUCTION(Shfl, "shfl", Collective, 4, 5, "b32", "sync up down bfly idx")
INSTRUCTION(Vote, "vote", Collective, 2, 3, "b32 pred", "sync all any uni ballot")
INSTRUCTION(Match, "match", Collective, 3, 3, "b32 b64", "sync any all")
INSTRUCTION(Redux, "redux", Collective, 3, 3, "b32 u32 s32", "sync add min max and or xor")
INSTRUCTION(Elect, "elect", Collective, 2, 2, "", "sync")
INSTRUCTION(Activemask, "activemask", Collective, 1, 1, "b32", "")

#undef INTEGERS
#undef BITS
#undef HALVES
#undef FLOATS
#undef ROUNDING
#undef COMPARISONS
#undef IN_MEMORY
#undef SPACES
#undef SCOPES
#undef HINTS
#undef ATOMICS
#undef SHARED
#undef MBARRIER
#undef MATRIX_TYPES
#undef GEOMETRIES
#undef WMMA
#undef FACTORS
#undef WGMMA
#undef BOXES
#undef REDUCTIONS
