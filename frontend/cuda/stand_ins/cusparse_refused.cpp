// The routines that CuPy imports with its sparse matrices, and that the stand-in lacks. None looks at its arguments.

#include "frontend/cuda/stand_ins/cusparse_objects.hpp"

namespace warpscope::cuda::sparse {
extern "C" {

#define REFUSED(name)                                     \
  cusparseStatus_t cusparse##name() {                     \
    return serveSparse([] { sparseKernels().refuse(); }); \
  }
#define FOR_EACH_TYPE(name) REFUSED(S##name) REFUSED(D##name) REFUSED(C##name) REFUSED(Z##name)
#define WITH_BUFFER(name) FOR_EACH_TYPE(name) FOR_EACH_TYPE(name##_bufferSizeExt)
#define FACTORIZATION(name, Name) \
  FOR_EACH_TYPE(name)             \
  FOR_EACH_TYPE(name##_analysis)  \
  FOR_EACH_TYPE(name##_bufferSize) REFUSED(Create##Name##Info) REFUSED(Destroy##Name##Info) REFUSED(X##name##_zeroPivot)

// clang-format off
FACTORIZATION(bsric02, Bsric02) FACTORIZATION(bsrilu02, Bsrilu02) FOR_EACH_TYPE(bsrilu02_numericBoost)
FACTORIZATION(csric02, Csric02) FACTORIZATION(csrilu02, Csrilu02) FOR_EACH_TYPE(csrilu02_numericBoost)
WITH_BUFFER(gtsv2) WITH_BUFFER(gtsv2_nopivot) WITH_BUFFER(gtsv2StridedBatch) WITH_BUFFER(gtsvInterleavedBatch)
WITH_BUFFER(gpsvInterleavedBatch) WITH_BUFFER(csrgeam2) REFUSED(Xcsrgeam2Nnz)
FOR_EACH_TYPE(nnz) FOR_EACH_TYPE(nnz_compress) FOR_EACH_TYPE(csr2csr_compress)
REFUSED(Csr2cscEx2) REFUSED(Csr2cscEx2_bufferSize) REFUSED(CreateIdentityPermutation)
REFUSED(Xcoosort_bufferSizeExt) REFUSED(XcoosortByColumn) REFUSED(XcoosortByRow)
REFUSED(Xcscsort) REFUSED(Xcscsort_bufferSizeExt) REFUSED(Xcsrsort) REFUSED(Xcsrsort_bufferSizeExt)
REFUSED(SpGEMM_compute) REFUSED(SpGEMM_copy) REFUSED(SpGEMM_createDescr) REFUSED(SpGEMM_destroyDescr)
REFUSED(SpGEMM_workEstimation)
REFUSED(CreateSpVec) REFUSED(DestroySpVec) REFUSED(SpVecGet) REFUSED(SpVecGetIndexBase) REFUSED(SpVecGetValues)
REFUSED(SpVecSetValues) REFUSED(SpVV) REFUSED(SpVV_bufferSize) REFUSED(Gather)
REFUSED(CooGet) REFUSED(CsrGet) REFUSED(DnMatGet) REFUSED(DnVecGet) REFUSED(SpMatGetIndexBase)
REFUSED(DnMatGetStridedBatch) REFUSED(DnMatSetStridedBatch) REFUSED(SpMatGetStridedBatch)
REFUSED(SetMatDiagType) REFUSED(SetMatFillMode)
// clang-format on

#undef FACTORIZATION
#undef WITH_BUFFER
#undef FOR_EACH_TYPE
#undef REFUSED

}  // extern "C"
}  // namespace warpscope::cuda::sparse
