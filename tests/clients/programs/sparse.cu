// Prints whether each sparse product agrees with the dense one, one of its values, and what cuSPARSE answers at its
// edges. sparse.txt is the output of cuSPARSE 12 on an H100. With an argument, a column index is too large.
#include <cusparse.h>

#include <cmath>
#include <complex>
#include <cstdio>
#include <vector>

constexpr int kRows = 37, kColumns = 23;
constexpr auto kPlain = CUSPARSE_OPERATION_NON_TRANSPOSE, kTransposed = CUSPARSE_OPERATION_TRANSPOSE,
               kConjugated = CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
using Number = std::complex<double>;
cusparseHandle_t handle;
std::vector<void*> allocations;

template <typename T>
T* upload(const std::vector<T>& values) {
  T* copy;
  cudaMalloc(&copy, values.size() * sizeof(T));
  cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyDefault);
  allocations.push_back(copy);
  return copy;
}

template <typename T>
constexpr cudaDataType kTypeOf = std::is_same_v<T, float>                 ? CUDA_R_32F
                                 : std::is_same_v<T, double>              ? CUDA_R_64F
                                 : std::is_same_v<T, std::complex<float>> ? CUDA_C_32F
                                                                          : CUDA_C_64F;

template <typename T>
T number(int i) {
  if constexpr (std::is_floating_point_v<T>) return i % 7 - 2.5;
  else return T(i % 7 - 2.5, i % 3);
}

template <typename T>
T entry(int row, int column) {
  return row % 9 != 4 && (row * 3 + column * 5) % 4 == 0 ? number<T>(row + 2 * column) : T(0);
}

template <typename T, typename Index>
cusparseSpMatDescr_t matrix(cusparseFormat_t format, Index base = 0) {
  const bool byColumns = format == CUSPARSE_FORMAT_CSC;
  std::vector<Index> offsets{base}, majors, minors;
  std::vector<T> values;
  for (int major = 0; major < (byColumns ? kColumns : kRows); ++major) {
    for (int minor = 0; minor < (byColumns ? kRows : kColumns); ++minor) {
      const T value = byColumns ? entry<T>(minor, major) : entry<T>(major, minor);
      if (value == T(0)) continue;
      majors.push_back(major + base), minors.push_back(minor + base), values.push_back(value);
    }
    offsets.push_back(values.size() + base);
  }
  const auto type = sizeof(Index) == 4 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;
  cusparseSpMatDescr_t made;
  if (format == CUSPARSE_FORMAT_COO) {
    cusparseCreateCoo(&made, kRows, kColumns, values.size(), upload(majors), upload(minors), upload(values), type,
                      cusparseIndexBase_t(base), kTypeOf<T>);
  } else {
    (byColumns ? cusparseCreateCsc : cusparseCreateCsr)(&made, kRows, kColumns, values.size(), upload(offsets),
                                                        upload(minors), upload(values), type, type,
                                                        cusparseIndexBase_t(base), kTypeOf<T>);
  }
  return made;
}

/// `width` 0 asks for SpMV.
template <typename T, typename Index>
void multiply(cusparseFormat_t format, cusparseOperation_t op, Index base, int width,
              cusparseOrder_t order = CUSPARSE_ORDER_COL, cusparseOperation_t opB = kPlain) {
  const int m = op == kPlain ? kRows : kColumns, k = op == kPlain ? kColumns : kRows, n = width == 0 ? 1 : width;
  const int leading = width == 0 ? 0 : 40;
  const auto place = [&](int row, int column) {
    return order == CUSPARSE_ORDER_COL ? row + column * leading : row * leading + column;
  };
  std::vector<T> b(1600), c(1600), result(1600);
  for (int i = 0; i < 1600; ++i) b[i] = number<T>(i), c[i] = number<T>(i + 3);
  T *onDeviceB = upload(b), *onDeviceC = upload(c), alpha = number<T>(4), beta = number<T>(2);
  const cusparseSpMatDescr_t A = matrix<T>(format, base);
  size_t bytes = 0;
  int status;
  if (width == 0) {
    cusparseDnVecDescr_t x, y;
    cusparseCreateDnVec(&x, k, onDeviceB, kTypeOf<T>);
    cusparseCreateDnVec(&y, m, onDeviceC, kTypeOf<T>);
    cusparseSpMV_bufferSize(handle, op, &alpha, A, x, &beta, y, kTypeOf<T>, CUSPARSE_SPMV_ALG_DEFAULT, &bytes);
    status = cusparseSpMV(handle, op, &alpha, A, x, &beta, y, kTypeOf<T>, CUSPARSE_SPMV_ALG_DEFAULT,
                          upload(std::vector<char>(bytes + 1)));
    cusparseDestroyDnVec(x), cusparseDestroyDnVec(y);
  } else {
    cusparseDnMatDescr_t B, C;
    cusparseCreateDnMat(&B, opB == kPlain ? k : n, opB == kPlain ? n : k, leading, onDeviceB, kTypeOf<T>, order);
    cusparseCreateDnMat(&C, m, n, leading, onDeviceC, kTypeOf<T>, order);
    cusparseSpMM_bufferSize(handle, op, opB, &alpha, A, B, &beta, C, kTypeOf<T>, CUSPARSE_SPMM_ALG_DEFAULT, &bytes);
    status = cusparseSpMM(handle, op, opB, &alpha, A, B, &beta, C, kTypeOf<T>, CUSPARSE_SPMM_ALG_DEFAULT,
                          upload(std::vector<char>(bytes + 1)));
    cusparseDestroyDnMat(B), cusparseDestroyDnMat(C);
  }
  cusparseDestroySpMat(A);
  cudaMemcpy(result.data(), onDeviceC, sizeof(T) * result.size(), cudaMemcpyDefault);

  const auto applied = [](cusparseOperation_t how, Number z) { return how == kConjugated ? std::conj(z) : z; };
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < n; ++j) {
      Number sum;
      for (int l = 0; l < k; ++l) {
        sum += applied(op, op == kPlain ? entry<T>(i, l) : entry<T>(l, i)) *
               applied(opB, b[opB == kPlain ? place(l, j) : place(j, l)]);
      }
      sum = Number(alpha) * sum + Number(beta) * Number(c[place(i, j)]);
      if constexpr (std::is_floating_point_v<T>) c[place(i, j)] = sum.real();
      else c[place(i, j)] = T(sum);
    }
  }
  // All of these numbers are exact.
  printf("format %d op %d %d type %d width %d: %d %s %.3f\n", format, op, opB, kTypeOf<T>, width, status,
         result == c ? "right" : "WRONG", Number(result[place(5, n - 1)]).real());
}

#define SHOW(call) printf("%s: %d\n", #call, int(call))

template <typename T>
void print(const char* name, const T* onDevice, int count) {
  std::vector<T> values(count);
  cudaMemcpy(values.data(), onDevice, count * sizeof(T), cudaMemcpyDefault);
  printf("%s", name);
  for (const T value : values) printf(" %g", double(value));
  puts("");
}

void edges() {
  constexpr auto kInt = CUSPARSE_INDEX_32I;
  constexpr auto kZero = CUSPARSE_INDEX_BASE_ZERO;
  const cusparseSpMatDescr_t A = matrix<float, int>(CUSPARSE_FORMAT_CSR);
  float *ones = upload(std::vector<float>(64, 1)), *out = upload(std::vector<float>(1024, NAN)), one = 1, zero = 0;
  int *rows = upload(std::vector<int>{1, 1, 3, 4, 4}), *room = upload(std::vector<int>(1024));
  cusparseSpMatDescr_t S;
  cusparseDnVecDescr_t x, y, wide;
  cusparseDnMatDescr_t D;
  SHOW(cusparseCreateCsr(&S, -1, 4, 0, rows, rows, ones, kInt, kInt, kZero, CUDA_R_32F));
  SHOW(cusparseCreateCsr(&S, 2, 2, 5, rows, rows, ones, kInt, kInt, kZero, CUDA_R_32F));
  SHOW(cusparseCreateCsr(&S, 2, 2, 2, rows, nullptr, ones, kInt, kInt, kZero, CUDA_R_32F));
  SHOW(cusparseCreateCsr(&S, 2, 2, 0, rows, nullptr, nullptr, kInt, kInt, kZero, CUDA_R_32F));
  SHOW(cusparseCreateCsr(&S, 2, 2, 2, rows, rows, ones, kInt, kInt, cusparseIndexBase_t(2), CUDA_R_32F));
  SHOW(cusparseCreateDnVec(&x, -1, ones, CUDA_R_32F));
  SHOW(cusparseCreateDnVec(&x, 4, nullptr, CUDA_R_32F));
  SHOW(cusparseCreateDnMat(&D, 4, 6, 5, ones, CUDA_R_32F, CUSPARSE_ORDER_ROW));
  SHOW(cusparseCreateDnVec(&x, kColumns, ones, CUDA_R_32F));
  SHOW(cusparseCreateDnVec(&y, kRows, out, CUDA_R_32F));
  SHOW(cusparseCreateDnVec(&wide, kColumns, ones, CUDA_R_64F));
  const auto product = [&](cusparseHandle_t with, cusparseOperation_t op, cusparseDnVecDescr_t in, const float* alpha) {
    return cusparseSpMV(with, op, alpha, A, in, &zero, y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, room);
  };
  SHOW(product(nullptr, kPlain, x, &one));
  SHOW(product(handle, kTransposed, x, &one));
  SHOW(product(handle, kPlain, nullptr, &one));
  SHOW(product(handle, kPlain, wide, &one));
  SHOW(product(handle, kPlain, x, nullptr));
  SHOW(product(handle, kPlain, x, &one));
  print("with a beta of zero", out, 6);
  SHOW(cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_DEVICE));
  SHOW(cusparseSpMV(handle, kPlain, ones, A, x, ones, y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, room));
  print("with scalars on the device", out, 6);

  SHOW(cusparseXcoo2csr(handle, rows, 5, 5, room, CUSPARSE_INDEX_BASE_ONE));
  print("offsets", room, 6);
  SHOW(cusparseXcsr2coo(handle, room, 5, 5, room + 8, CUSPARSE_INDEX_BASE_ONE));
  print("rows", room + 8, 5);
  SHOW(cusparseCreateDnMat(&D, kRows, kColumns, kColumns, out, CUDA_R_32F, CUSPARSE_ORDER_ROW));
  SHOW(cusparseSparseToDense(handle, A, D, CUSPARSE_SPARSETODENSE_ALG_DEFAULT, room));
  print("dense", out + kColumns, 9);
}

int main(int count, char**) {
  cusparseCreate(&handle);
  if (count > 1) {
    constexpr auto kInt = CUSPARSE_INDEX_32I;
    cusparseSpMatDescr_t A;
    cusparseDnVecDescr_t x, y;
    float one = 1;
    cusparseCreateCsr(&A, 1, 2, 1, upload(std::vector{0, 1}), upload(std::vector{2}), upload(std::vector{one}), kInt,
                      kInt, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    cusparseCreateDnVec(&x, 2, upload(std::vector{one, one}), CUDA_R_32F);
    cusparseCreateDnVec(&y, 1, upload(std::vector{one}), CUDA_R_32F);
    cusparseSpMV(handle, kPlain, &one, A, x, &one, y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, nullptr);  // counts from 1
    return cudaDeviceSynchronize();
  }
  for (const cusparseFormat_t format : {CUSPARSE_FORMAT_CSR, CUSPARSE_FORMAT_CSC, CUSPARSE_FORMAT_COO}) {
    multiply<float>(format, kPlain, 0, 0);
    multiply<double>(format, kTransposed, int64_t{1}, 0);
    multiply<std::complex<float>>(format, kConjugated, 1, 0);
    multiply<float>(format, kTransposed, 0, 5, CUSPARSE_ORDER_ROW);
    multiply<double>(format, kPlain, 1, 3, CUSPARSE_ORDER_COL, kTransposed);
    multiply<std::complex<double>>(format, kPlain, 0, 4, CUSPARSE_ORDER_ROW, kConjugated);
  }
  edges();
  cusparseDestroy(handle);
  for (void* allocation : allocations) cudaFree(allocation);
}
