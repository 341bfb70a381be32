// Prints what cuBLAS answers at its edges: statuses, and the results of calls that have little or nothing to do.
// blas_edges.txt holds what cuBLAS 13 gave on an H200, without the lines in which it names a wrong parameter.

#include <cublas_v2.h>

#include <cmath>
#include <cstdio>
#include <cstring>
#include <initializer_list>

constexpr int kFloats = 256;
constexpr cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
const float one = 1, zero = 0, two = 2;

cublasHandle_t h;
float *x, *y, *c, *nans, *infinities, result;
int place;

void reset() {
  cudaDeviceSynchronize();
  for (int i = 0; i < kFloats; ++i)
    x[i] = i + 1, y[i] = 10 * (i + 1), c[i] = 5, nans[i] = NAN, infinities[i] = INFINITY;
  nans[1] = 3, infinities[1] = 3;
  result = place = -7;
}

void print(float value) { std::isnan(value) ? printf(" nan") : printf(" %g", value); }

void report(const char* call, cublasStatus_t status) {
  cudaDeviceSynchronize();
  printf("%s: %d", call, status);
  if (result != -7) print(result);
  if (place != -7) print(place);
  for (int i = 0; i < 4 && strstr(call, ", c,") != nullptr; ++i) print(c[i]);
  puts("");
  fflush(stdout);
  reset();
}
#define TRY(...) report(#__VA_ARGS__, cublas##__VA_ARGS__)

void trySettings() {
  printf("math modes:");
  for (int mode = -1; mode < 40; ++mode) {
    if (cublasSetMathMode(h, cublasMath_t(mode)) == CUBLAS_STATUS_SUCCESS) printf(" %d", mode);
  }
  puts("");
  TRY(SetMathMode(h, CUBLAS_DEFAULT_MATH));
  TRY(SetPointerMode(h, cublasPointerMode_t(2)));
  TRY(SetAtomicsMode(h, cublasAtomicsMode_t(2)));
  TRY(GetPointerMode(h, nullptr));
  TRY(GetMathMode(h, nullptr));
  TRY(GetStream(h, nullptr));
  TRY(GetVersion(h, nullptr));
  TRY(GetProperty(libraryPropertyType(9), &place));
  TRY(SetStream(nullptr, nullptr));
  TRY(Destroy(nullptr));
  TRY(Saxpy(nullptr, 0, &one, x, 1, c, 1));
}

void tryCopies() {
  const float from[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  TRY(SetVector(0, 4, from, 1, c, 1));
  TRY(SetVector(-1, 4, from, 1, c, 1));
  TRY(SetVector(2, 0, from, 1, c, 1));
  TRY(SetVector(2, 4, from, 0, c, 1));
  TRY(SetVector(2, 4, from, 1, c, -1));
  TRY(SetVector(0, 4, from, 0, c, 0));
  TRY(SetVector(2, 4, from, 3, c, 2));
  TRY(SetVector(2, 4, nullptr, 1, c, 1));
  TRY(SetMatrix(0, 2, 4, from, 1, c, 1));
  TRY(SetMatrix(0, 2, 4, from, 0, c, 0));
  TRY(SetMatrix(-1, 2, 4, from, 1, c, 1));
  TRY(SetMatrix(2, 2, 4, from, 1, c, 2));
  TRY(SetMatrix(2, 2, 4, from, 2, c, 1));
  TRY(SetMatrix(2, 1, 4, from, 1, c, 1));
  TRY(SetMatrix(2, 2, 4, from, 3, c, 2));
  cudaGetLastError();
}

void tryVectors() {
  TRY(Saxpy(h, -1, &one, x, 1, c, 1));
  TRY(Saxpy(h, 0, nullptr, nullptr, 1, nullptr, 1));
  TRY(Saxpy(h, 2, &zero, nans, 1, c, 1));
  TRY(Saxpy(h, 3, &one, x, 0, c, 1));
  TRY(Saxpy(h, 3, &one, x, 1, c, -1));
  TRY(Saxpy(h, 1, &one, x, 1, c, 0));
  TRY(Sscal(h, 0, nullptr, c, 1));
  TRY(Sscal(h, 2, &two, c, 0));
  TRY(Sscal(h, 2, &two, c, -1));
  c[0] = NAN, c[1] = INFINITY, c[2] = -1;
  TRY(Sscal(h, 3, &zero, c, 1));
  TRY(Scopy(h, -1, x, 1, c, 1));
  TRY(Scopy(h, 3, x, 0, c, 1));
  TRY(Scopy(h, 3, x, -1, c, 1));
  TRY(Sswap(h, 3, x, -2, c, 1));
  TRY(Sdot(h, -1, x, 1, y, 1, &result));
  TRY(Sdot(h, 3, x, 0, y, 1, &result));
  TRY(Sdot(h, 3, x, -1, y, 1, &result));
  TRY(Sasum(h, 3, x, 0, &result));
  TRY(Sasum(h, 3, x, -1, &result));
  TRY(Snrm2(h, 3, x, 0, &result));
  TRY(Snrm2(h, 3, x, -1, &result));
  TRY(Snrm2(h, 3, nans, 1, &result));
  TRY(Snrm2(h, 3, infinities, 1, &result));
  TRY(Snrm2(h, 2, nans + 1, 1, &result));
  TRY(Isamax(h, 0, x, 1, &place));
  TRY(Isamax(h, 3, x, -1, &place));
  TRY(Isamax(h, 3, nans, 1, &place));
  TRY(Isamax(h, 3, nans + 1, 1, &place));
  TRY(Isamax(h, 3, nans + 2, 1, &place));
  TRY(Isamin(h, 3, nans, 1, &place));
  TRY(Isamin(h, 3, nans + 1, 1, &place));
  TRY(Isamin(h, 3, nans + 2, 1, &place));
  TRY(Isamax(h, 3, infinities + 1, 1, &place));
  TRY(Isamin(h, 3, infinities + 2, 1, &place));
}

void tryMatrices() {
  TRY(Sgemv(h, N, 2, 0, &one, x, 2, y, 1, &two, c, 1));
  TRY(Sgemv(h, T, 0, 2, &one, x, 1, y, 1, &two, c, 1));
  TRY(Sgemv(h, N, 0, 2, &one, x, 0, y, 1, &two, c, 1));
  TRY(Sgemv(h, N, 0, 0, nullptr, x, 1, y, 1, nullptr, c, 1));
  TRY(Sgemv(h, N, 2, 2, &zero, nans, 2, y, 1, &two, c, 1));
  TRY(Sgemv(h, N, 2, 2, &one, x, 1, y, 1, &two, c, 1));
  TRY(Sgemv(h, N, 2, 2, &one, x, 2, y, 0, &two, c, 1));
  TRY(Sgemv(h, N, 2, 2, &one, x, 2, y, -1, &two, c, -1));
  TRY(Sger(h, 2, 2, &zero, nans, 1, y, 1, c, 2));
  TRY(Sger(h, 2, 2, &one, x, 0, y, 1, c, 2));
  TRY(Sger(h, 2, 2, &one, x, -1, y, 1, c, 2));
  TRY(Sger(h, 0, 2, nullptr, x, 1, y, 1, c, 1));
  TRY(Sger(h, 0, 2, &one, x, 1, y, 1, c, 0));
  TRY(Sgeam(h, N, N, 2, 2, &one, c, 2, &one, y, 2, c, 2));
  TRY(Sgeam(h, N, N, 2, 2, &one, c, 3, &one, y, 2, c, 2));
  TRY(Sgeam(h, N, T, 2, 2, &one, x, 2, &one, c, 2, c, 2));
  TRY(Sgeam(h, N, T, 2, 2, &one, x, 2, &zero, c, 2, c, 2));
  TRY(Sgeam(h, T, N, 2, 2, &zero, c, 2, &one, y, 2, c, 2));
  TRY(Sgeam(h, T, N, 0, 0, &one, c, 2, &one, y, 2, c, 2));
  TRY(Sgeam(h, T, N, 2, 2, &one, x, 2, &zero, nullptr, 2, c, 2));
  TRY(Sgeam(h, T, N, 2, 2, &one, x, 2, &zero, y, 1, c, 2));
  TRY(Sgeam(h, N, N, 2, 2, &zero, nans, 2, &zero, nans, 2, c, 2));
  TRY(Sgeam(h, N, N, 0, 2, &one, x, 0, &one, y, 0, c, 0));
  TRY(Sgeam(h, N, N, 0, 2, nullptr, x, 1, nullptr, y, 1, c, 1));
  TRY(Sgemm(h, N, N, 2, 2, 0, &one, x, 2, y, 1, &two, c, 2));
  TRY(Sgemm(h, N, N, 2, 2, 0, &one, x, 2, y, 0, &two, c, 2));
  TRY(Sgemm(h, N, N, 2, 2, 0, nans, x, 2, y, 1, &two, c, 2));
  TRY(Sgemm(h, N, N, 0, 2, 2, &one, x, 0, y, 2, &two, c, 0));
  TRY(Sgemm(h, N, N, 0, 2, 2, nullptr, x, 1, y, 2, nullptr, c, 1));
  TRY(Sgemm(h, N, N, 2, 2, -1, &one, x, 2, y, 2, &two, c, 2));
  TRY(Sgemm(h, N, N, 2, 2, 2, &zero, nans, 2, y, 2, &two, c, 2));
  TRY(Sgemm(h, N, N, 2, 2, 2, &zero, nullptr, 2, nullptr, 2, &zero, c, 2));
  TRY(Sgemm(h, cublasOperation_t(3), N, 2, 2, 2, &one, x, 2, y, 2, &two, c, 2));
  TRY(SgemmStridedBatched(h, N, N, 1, 1, 1, &one, x, 1, 1, y, 1, 1, &two, c, 1, 1, 0));
  TRY(SgemmStridedBatched(h, N, N, 1, 1, 1, &one, x, 1, 1, y, 1, 1, &two, c, 1, 1, -1));
  TRY(SgemmStridedBatched(h, N, N, 1, 1, 1, &one, x + 3, 1, -1, y, 1, 0, &two, c, 1, 1, 3));

  y[0] = 0;
  cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE);
  TRY(Saxpy(h, 2, y, nans, 1, c, 1));
  y[0] = 0;
  TRY(Sger(h, 2, 2, y, nans, 1, x, 1, c, 2));
  y[0] = 0;
  TRY(Sgemm(h, N, N, 2, 2, 2, y, nans, 2, x, 2, x + 1, c, 2));
  TRY(Sdot(h, 0, x, 1, y, 1, c));
  cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST);
}

// ---- The types of mixed products.

/// Makes `count` elements of the type equal 2.
void fill(void* to, int type, int count) {
  for (int i = 0; i < count; ++i) {
    if (type == CUDA_R_32F) ((float*)to)[i] = 2;
    if (type == CUDA_R_64F) ((double*)to)[i] = 2;
    if (type == CUDA_C_32F) ((float2*)to)[i] = {2, 0};
    if (type == CUDA_C_64F) ((double2*)to)[i] = {2, 0};
    if (type == CUDA_R_16F || type == CUDA_R_16BF) ((short*)to)[i] = 0x4000;
    if (type == CUDA_R_8I) ((char*)to)[i] = 2;
    if (type == CUDA_C_8I) ((char2*)to)[i] = {2, 0};
    if (type == CUDA_R_32I) ((int*)to)[i] = 2;
  }
}

int factorType(int typeC, int compute) {
  if (typeC == CUDA_C_32F || typeC == CUDA_C_64F || typeC == CUDA_R_64F || typeC == CUDA_R_32I) return typeC;
  return compute == CUBLAS_COMPUTE_16F || compute == CUBLAS_COMPUTE_16F_PEDANTIC ? CUDA_R_16F : CUDA_R_32F;
}

/// Multiplies 4 by 4 matrices of twos, with an alpha and a beta of 2. Gives the status.
int multiply(char form, int a, int b, int typeC, int compute, int m = 4, int leading = 4, int algorithm = -1,
             cublasOperation_t transa = N, cublasOperation_t transb = N) {
  double2 factor{};
  fill(&factor, factorType(typeC, compute), 1);
  fill(x, a, 32), fill(y, b, 32), fill(c, typeC, 32);
  const cudaDataType A = cudaDataType(a), B = cudaDataType(b), C = cudaDataType(typeC);
  const auto as = cublasComputeType_t(compute);
  const auto by = cublasGemmAlgo_t(algorithm);
  void** lists = (void**)nans;
  lists[0] = x, lists[1] = y, lists[2] = c;
  const int status = form == 'E'   ? cublasGemmEx(h, transa, transb, m, 4, 4, &factor, x, A, leading, y, B, leading,
                                                  &factor, c, C, 4, as, by)
                     : form == 'S' ? cublasGemmStridedBatchedEx(h, transa, transb, m, 4, 4, &factor, x, A, leading, 0,
                                                                y, B, leading, 0, &factor, c, C, 4, 16, 2, as, by)
                     : form == 'B' ? cublasGemmBatchedEx(h, transa, transb, m, 4, 4, &factor, lists, A, leading,
                                                         lists + 1, B, leading, &factor, lists + 2, C, 4, 1, as, by)
                                   : cublasSgemmEx(h, transa, transb, m, 4, 4, (float*)&factor, x, A, leading, y, B,
                                                   leading, (float*)&factor, c, C, 4);
  cudaDeviceSynchronize();
  return status;
}

/// The forms are GemmEx, GemmStridedBatchedEx, GemmBatchedEx and SgemmEx. Whatever is not printed is not supported.
void tryTypes() {
  const auto types = {0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 14};
  for (const char form : {'E', 'S', 'B', 'F'}) {
    for (const int a : types) {
      for (const int typeC : types) {
        bool any = false;
        for (const int compute : {64, 65, 68, 69, 70, 71, 72, 73, 74, 75, 77, 78, 79}) {
          if (form == 'F' && compute != CUBLAS_COMPUTE_32F) continue;
          const int status = multiply(form, a, a, typeC, compute);
          if (status == CUBLAS_STATUS_NOT_SUPPORTED) continue;
          if (!any) printf("%c %d into %d:", form, a, typeC);
          any = true;
          status != 0 ? printf(" %d=status %d", compute, status) : printf(" %d=%llx", compute, *(long long*)c);
        }
        if (any) puts("");
      }
    }
#define STATUS(...) printf("%c %s: %d\n", form, #__VA_ARGS__, multiply(form, __VA_ARGS__))
    STATUS(CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, 68);
    STATUS(CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, 68);
    STATUS(99, 99, CUDA_R_32F, 68);
    STATUS(CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, 66);
    STATUS(CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F);
    STATUS(CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_16F);
    STATUS(CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F);
    STATUS(CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, 68, 0);
    STATUS(CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, 68, 4, 1);
    for (const int algorithm : {-2, 0, 23, 24, 98, 99, 115, 116})
      printf("%c algorithm %d: %d\n", form, algorithm, multiply(form, 0, 0, 0, 68, 4, 4, algorithm));
    for (const int leading : {4, 5, 6}) {
      printf("%c bytes, leading %d:", form, leading);
      for (int i = 0; i < 8; ++i)
        printf(" %d",
               multiply(form, 3, 3, i < 4 ? 10 : 0, i < 4 ? 72 : 68, 4, leading, -1, i & 1 ? T : N, i & 2 ? T : N));
      puts("");
    }
    fflush(stdout);
  }
}

int main() {
  cublasCreate(&h);
  for (float** array : {&x, &y, &c, &nans, &infinities}) cudaMallocManaged(array, kFloats * sizeof(float));
  reset();
  trySettings();
  tryCopies();
  tryVectors();
  tryMatrices();
  tryTypes();
  cublasDestroy(h);
  cudaDeviceReset();
}
