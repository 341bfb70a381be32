// Overruns that stay inside a variable or an allocation. The marks are as in unwritten_values.cu.
#include <warpscope/pools.h>

#include "harness.cuh"

struct Scratch {
  int centre[3], weights[61];
};
__global__ void intoNextMember(int* out) {
  __shared__ Scratch s;
  s.weights[THREAD] = 1;
  __syncthreads();
  s.centre[THREAD] = 0;  // error: `centre\[3\]`, past the end of that member
  __syncthreads();
  out[THREAD] = s.weights[THREAD];
}
__global__ void byUnrolledLoop(int* out) {
  Scratch own = {};
  for (int i = 0; i <= 3; ++i) own.centre[i] = i;  // error: `centre\[3\]`
  out[THREAD] = own.weights[0];
}
struct Stack {
  int size, items[4], limit;
};
__global__ void byDataInLocal(const int* in, int* out, int n) {
  Stack stack = {};
  for (int i = 0; i < n; ++i) {
    if (in[i] == 0) stack.items[stack.size++] = i;  // error: `items\[4\]`
  }
  out[THREAD] = stack.items[in[0]] + stack.limit;
}
__global__ void byDataInGlobal(Stack* stacks, const int* in) {
  stacks[THREAD].items[in[THREAD] - 1] = 1;  // error: `items\[-1\]`, before the start
}
__global__ void inUnknownStruct(Stack* stacks, const int* in, int* out) {
  out[THREAD] = stacks[in[0]].items[in[1] + 4];  // warning: outside `items`, which has 4 elements
}
__global__ void inArgument(Stack stack, int* out) { out[THREAD] = stack.items[THREAD % 5]; }  // warning: `items\[4\]`

__global__ void intoNextRow(int* out) {
  __shared__ int tile[5][8];
  const int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = 1;
  if (y == 0) tile[4][x] = 1;
  __syncthreads();
  out[y * 8 + x] = tile[y][x + 1];  // warning: element 8 of a row of `tile`, past the end
}
__global__ void byLoopInBothIndices(int* out, int rows, int columns) {
  __shared__ int tile[8][8];
#pragma unroll 1
  for (int y = 0; y < rows; ++y) {
#pragma unroll 1
    for (int x = 0; x <= columns; ++x) tile[y][x] = x;  // error: element 8 of a row
  }
  *out = tile[1][1];
}
__device__ int bins[4][16];
__global__ void byAtomic(const int* in) { atomicAdd(&bins[blockIdx.x][in[THREAD] + 16], 1); }  // error: element 16
__global__ void throughArgument(int (*matrix)[48]) { matrix[2][THREAD] = 1; }                  // error: element 48
__global__ void firstRowForAll(int* out) {
  __shared__ int tile[4][8];
  tile[0][THREAD] = 1;  // warning: element 8 of a row
  __syncthreads();
  out[THREAD] = tile[THREAD % 4][THREAD / 4];
}

__global__ void flattened(int* out) {
  __shared__ int tile[4][8];
  int* const all = &tile[0][0];
  all[THREAD] = 1;
  __syncthreads();
  const int* const fromSecond = tile[1];
  const int* const end = &tile[1][8];
  out[THREAD] = fromSecond[THREAD % 24] + end[-1] + (THREAD % 8 < 7 ? tile[THREAD / 8][THREAD % 8 + 1] : 0);
}
struct Packet {
  int size, data[1];
};
struct Message {
  int size, data[];
};
__global__ void flexible(Packet* packet, Message* message) { packet->data[THREAD] = message->data[THREAD]; }

__global__ void intoPadding(int* image, size_t pitch) {
  int* const row = reinterpret_cast<int*>(reinterpret_cast<char*>(image) + blockIdx.x * pitch);
  if (threadIdx.x < 25) row[threadIdx.x] = 1;
  if (threadIdx.x <= 25) row[threadIdx.x] = 2;  // warning: padding after row 0
}

__global__ void staysInPiece(int* piece) { piece[THREAD] = 1; }
__global__ void leavesPiece(int* piece) { piece[THREAD + 1] = 1; }     // error: `first\[32\]`, past the end of its piece
__global__ void leavesLoadedPiece(int** piece) { (*piece)[THREAD + 1] = 1; }  // error: `first\[32\]`
__global__ void usesEachPiece(int** pieces) { pieces[blockIdx.x][threadIdx.x] = 1; }
__global__ void usesReleasedPiece(int* piece) { piece[THREAD] = 1; }  // error: given back to its pool

void inPool() {
  const Ints pool;
  int* const pieces[] = {pool, pool + 32};
  warpscopeMarkPiece(pieces[0], 128, "first");
  warpscopeMarkPiece(pieces[1], 128, nullptr);
  const Buffer<int*> table(2);
  cudaMemcpy(table, pieces, sizeof pieces, cudaMemcpyHostToDevice);
  for (int* piece : pieces) staysInPiece<<<1, 32>>>(piece);
  leavesPiece<<<1, 32>>>(pieces[0]);
  leavesLoadedPiece<<<1, 32>>>(table);
  usesEachPiece<<<2, 32>>>(table);
  warpscopeReleasePiece(pieces[1]);
  usesReleasedPiece<<<1, 32>>>(pieces[1]);
}

__global__ void wrapsAround(char* rows, unsigned width) { rows[blockIdx.x * width + threadIdx.x] = 1; }  // error: overflowed 32 bits
__global__ void doesNotWrap(char* rows, size_t width) { rows[blockIdx.x * width + threadIdx.x] = 1; }

int main() {
  const Ints zeros;
  intoNextMember<<<1, 32>>>(Ints());
  byUnrolledLoop<<<1, 32>>>(Ints());
  byDataInLocal<<<1, 32>>>(zeros, Ints(), 5);
  byDataInGlobal<<<1, 32>>>(Buffer<Stack>(), zeros);
  inUnknownStruct<<<1, 32>>>(Buffer<Stack>(), zeros, Ints());
  inArgument<<<1, 32>>>(Stack{}, Ints());
  intoNextRow<<<1, dim3(8, 4)>>>(Ints());
  byLoopInBothIndices<<<1, 1>>>(Ints(), 4, 8);
  byAtomic<<<2, 32>>>(zeros);
  throughArgument<<<2, 32>>>(Buffer<int[48]>(4));
  firstRowForAll<<<1, 32>>>(Ints());
  flattened<<<1, 32>>>(Ints());
  flexible<<<1, 32>>>(Buffer<Packet>(), Buffer<Message>());
  inPool();

  int* image;
  size_t pitch;
  cudaMallocPitch(&image, &pitch, 25 * sizeof(int), 3);
  intoPadding<<<3, 32>>>(image, pitch);
  cudaFree(image);

  // Only a few pages of it are ever touched.
  constexpr unsigned kWidth = (1U << 30) + 4096;
  const Buffer<char> huge(size_t{kWidth} * 4 + 32, false);
  wrapsAround<<<5, 32>>>(huge, kWidth);
  doesNotWrap<<<5, 32>>>(huge, kWidth);
}
