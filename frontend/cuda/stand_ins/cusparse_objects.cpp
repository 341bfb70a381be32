#include "frontend/cuda/stand_ins/cusparse_objects.hpp"

#include <algorithm>

namespace warpscope::cuda::sparse {
namespace {

using cusparse_stand_in::Indices;

/// The older description of a matrix. No call of the stand-in's reads it.
struct Properties {};

template <typename Handle, typename Object>
Handles<Handle, Object>& known() {
  static Handles<Handle, Object> objects("cuSPARSE handle or description", cudaErrorInvalidValue);
  return objects;
}
constexpr auto contexts = known<cusparseHandle_t, SparseContext>;
constexpr auto properties = known<cusparseMatDescr_t, Properties>;
constexpr auto sparseMatrices = known<cusparseConstSpMatDescr_t, SparseMatrix>;
constexpr auto denseVectors = known<cusparseConstDnVecDescr_t, DenseMatrix>;
constexpr auto denseMatrices = known<cusparseConstDnMatDescr_t, DenseMatrix>;

cusparseStatus_t statusFor(cudaError_t error) {
  switch (error) {
    case cudaSuccess: return CUSPARSE_STATUS_SUCCESS;
    case cudaErrorMemoryAllocation: return CUSPARSE_STATUS_ALLOC_FAILED;
    case cudaErrorInvalidValue: return CUSPARSE_STATUS_INVALID_VALUE;
    case cudaErrorNotSupported: return CUSPARSE_STATUS_NOT_SUPPORTED;
    default: return CUSPARSE_STATUS_EXECUTION_FAILED;
  }
}

cusparseFormat_t formatOf(const cusparse_stand_in::Sparse& data) {
  return !data.isCompressed ? CUSPARSE_FORMAT_COO : data.transposed ? CUSPARSE_FORMAT_CSC : CUSPARSE_FORMAT_CSR;
}

template <typename Handle, typename Registry, typename Object>
void describe(Handle* handle, Registry& registry, const Object& object) {
  require(object.rows >= 0 && object.columns >= 0, "a size is negative");
  out(handle) = const_cast<Handle>(registry.add(std::make_shared<Object>(object)));
}

template <typename Handle>
void describeSparse(Handle* handle, cusparseFormat_t format, int64_t rows, int64_t columns, int64_t entries,
                    Indices majors, Indices minors, const void* values, cudaDataType type) {
  require(entries >= 0 && static_cast<double>(entries) <= std::abs(static_cast<double>(rows) * columns),
          "the number of entries is negative, or more than the matrix has room for");
  const bool byColumns = format == CUSPARSE_FORMAT_CSC;
  describe(handle, sparseMatrices(),
           SparseMatrix{rows,
                        columns,
                        type,
                        {majors, minors, values, byColumns ? columns : rows, entries, format != CUSPARSE_FORMAT_COO,
                         byColumns}});
}

template <typename Handle>
void describeDense(Handle* handle, int64_t rows, int64_t columns, int64_t leading, const void* values,
                   cudaDataType type, cusparseOrder_t order) {
  require(order == CUSPARSE_ORDER_COL || order == CUSPARSE_ORDER_ROW, "there is no such order");
  const bool byRows = order == CUSPARSE_ORDER_ROW;
  if (leading < (byRows ? columns : rows)) {
    fail(cudaErrorInvalidValue, "the leading dimension is {}, and each {} has {} elements", leading,
         byRows ? "row" : "column", byRows ? columns : rows);
  }
  describe(handle, denseMatrices(),
           DenseMatrix{rows, columns, type, {const_cast<void*>(values), byRows ? leading : 1, byRows ? 1 : leading}});
}

void setPointers(cusparseSpMatDescr_t matrix, cusparseFormat_t format, void* majors, void* minors, void* values) {
  cusparse_stand_in::Sparse& data = objectFor(matrix).data;
  require(formatOf(data) == format, "the matrix has another format");
  data.majors.values = majors;
  data.minors.values = minors;
  data.values = values;
}

}  // namespace

SparseContext& objectFor(cusparseHandle_t handle) { return contexts()[handle]; }
SparseMatrix& objectFor(cusparseConstSpMatDescr_t handle) { return sparseMatrices()[handle]; }
DenseMatrix& objectFor(cusparseConstDnVecDescr_t handle) { return denseVectors()[handle]; }
DenseMatrix& objectFor(cusparseConstDnMatDescr_t handle) { return denseMatrices()[handle]; }

Indices indicesOf(const void* values, cusparseIndexType_t type, cusparseIndexBase_t base) {
  require(static_cast<unsigned>(base) <= CUSPARSE_INDEX_BASE_ONE, "there is no such index base");
  if (type != CUSPARSE_INDEX_32I && type != CUSPARSE_INDEX_64I) sparseKernels().refuse("for this type of index");
  return {values, type == CUSPARSE_INDEX_64I, static_cast<int>(base)};
}

StandInLibrary& sparseKernels() {
  static StandInLibrary library("cusparse", "cuSPARSE");
  return library;
}

cusparseStatus_t serveSparse(Body body, Call call) {
  call.driverErrorName = [](cudaError_t error) { return cusparseGetErrorName(statusFor(error)); };
  return statusFor(serve(body, call));
}

extern "C" {

const char* cusparseGetErrorName(cusparseStatus_t status) {
  switch (status) {
#define WARPSCOPE_STATUS(name, value) \
  case value: return "CUSPARSE_STATUS_" #name;
    WARPSCOPE_CUSPARSE_STATUSES(WARPSCOPE_STATUS)
#undef WARPSCOPE_STATUS
  }
  return "an unknown status";
}

const char* cusparseGetErrorString(cusparseStatus_t status) { return cusparseGetErrorName(status); }

#define CALL(Name, parameters, body)           \
  cusparseStatus_t cusparse##Name parameters { \
    return serveSparse([&] { body; });         \
  }

cusparseStatus_t cusparseGetProperty(libraryPropertyType property, int* value) {
  return serveSparse([&] {
    require(static_cast<unsigned>(property) <= PATCH_LEVEL, "there is no such property");
    out(value) = std::array{CUSPARSE_VER_MAJOR, CUSPARSE_VER_MINOR, CUSPARSE_VER_PATCH}[property];
  });
}

cusparseStatus_t cusparseSetPointerMode(cusparseHandle_t handle, cusparsePointerMode_t mode) {
  return serveSparse([&] {
    require(static_cast<unsigned>(mode) <= CUSPARSE_POINTER_MODE_DEVICE, "there is no such pointer mode");
    objectFor(handle).pointerMode = mode;
  });
}

cusparseStatus_t cusparseSpMatGetSize(cusparseConstSpMatDescr_t matrix, int64_t* rows, int64_t* columns,
                                      int64_t* nonzeros) {
  return serveSparse([&] {
    const SparseMatrix& described = objectFor(matrix);
    out(rows) = described.rows;
    out(columns) = described.columns;
    out(nonzeros) = described.data.entries;
  });
}

// clang-format off
CALL(Create, (cusparseHandle_t* handle), out(handle) = contexts().add(std::make_shared<SparseContext>()))
CALL(Destroy, (cusparseHandle_t handle), contexts().remove(handle))
CALL(GetVersion, (cusparseHandle_t, int* version), out(version) = CUSPARSE_VERSION)
CALL(SetStream, (cusparseHandle_t handle, cudaStream_t stream), objectFor(handle).stream = stream)
CALL(GetStream, (cusparseHandle_t handle, cudaStream_t* stream), out(stream) = objectFor(handle).stream)
CALL(GetPointerMode, (cusparseHandle_t handle, cusparsePointerMode_t* mode), out(mode) = objectFor(handle).pointerMode)

CALL(CreateMatDescr, (cusparseMatDescr_t* made), out(made) = properties().add(std::make_shared<Properties>()))
CALL(DestroyMatDescr, (cusparseMatDescr_t description), properties().remove(description))
CALL(SetMatType, (cusparseMatDescr_t description, cusparseMatrixType_t), properties().share(description))
CALL(SetMatIndexBase, (cusparseMatDescr_t description, cusparseIndexBase_t), properties().share(description))

CALL(DestroySpMat, (cusparseConstSpMatDescr_t matrix), sparseMatrices().remove(matrix))
CALL(SpMatGetFormat, (cusparseConstSpMatDescr_t matrix, cusparseFormat_t* format),
     out(format) = formatOf(objectFor(matrix).data))
CALL(DestroyDnVec, (cusparseConstDnVecDescr_t vector), denseVectors().remove(vector))
CALL(DestroyDnMat, (cusparseConstDnMatDescr_t matrix), denseMatrices().remove(matrix))

#define VALUES(Kind)                                                                                    \
  CALL(Kind##GetValues, (cusparse##Kind##Descr_t described, void** values),                             \
       out(values) = const_cast<void*>(static_cast<const void*>(objectFor(described).data.values)))     \
  CALL(Kind##SetValues, (cusparse##Kind##Descr_t described, void* values), objectFor(described).data.values = values)
VALUES(SpMat)
VALUES(DnVec)
VALUES(DnMat)

#define POINTERS(Name, FORMAT)                                                                     \
  CALL(Name##SetPointers, (cusparseSpMatDescr_t matrix, void* majors, void* minors, void* values), \
       setPointers(matrix, CUSPARSE_FORMAT_##FORMAT, majors, minors, values))
POINTERS(Csr, CSR)
POINTERS(Csc, CSC)
POINTERS(Coo, COO)

#define SPARSE(Const, constant, Name, FORMAT, majorType, ...)                                                       \
  CALL(Create##Const##Name,                                                                                         \
       (cusparse##Const##SpMatDescr_t* matrix, int64_t rows, int64_t columns, int64_t nonzeros,                     \
        constant void* majors, constant void* minors, constant void* values, __VA_ARGS__, cusparseIndexBase_t base, \
        cudaDataType type),                                                                                         \
       describeSparse(matrix, CUSPARSE_FORMAT_##FORMAT, rows, columns, nonzeros, indicesOf(majors, majorType, base), \
                      indicesOf(minors, indexType, base), values, type))
// NOLINTBEGIN(bugprone-macro-parentheses): `constant` is a qualifier.
#define CREATORS(Const, constant)                                                                                   \
  SPARSE(Const, constant, Csr, CSR, offsetType, cusparseIndexType_t offsetType, cusparseIndexType_t indexType)      \
  SPARSE(Const, constant, Csc, CSC, offsetType, cusparseIndexType_t offsetType, cusparseIndexType_t indexType)      \
  SPARSE(Const, constant, Coo, COO, indexType, cusparseIndexType_t indexType)                                       \
  CALL(Create##Const##DnVec,                                                                                        \
       (cusparse##Const##DnVecDescr_t* vector, int64_t size, constant void* values, cudaDataType type),             \
       describe(vector, denseVectors(), DenseMatrix({size, 1, type, {const_cast<void*>(values), 1, 0}})))           \
  CALL(Create##Const##DnMat,                                                                                        \
       (cusparse##Const##DnMatDescr_t* matrix, int64_t rows, int64_t columns, int64_t leading,                      \
        constant void* values, cudaDataType type, cusparseOrder_t order),                                           \
       describeDense(matrix, rows, columns, leading, values, type, order))
CREATORS(, )
CREATORS(Const, const)
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on
#undef CREATORS
#undef SPARSE
#undef POINTERS
#undef VALUES
#undef CALL

}  // extern "C"
}  // namespace warpscope::cuda::sparse
