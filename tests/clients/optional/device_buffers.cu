// Two ranks hand device pointers to MPI. The argument plants a mistake.

#include <mpi.h>

#include <cstdio>
#include <string>

constexpr int kSide = 32;

__global__ void fillColumns(int* grid, int first, int value) { grid[threadIdx.x * kSide + first + blockIdx.x] = value; }

int cellOf(const int* grid, int index) {
  int value = -1;
  cudaMemcpy(&value, grid + index, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

int main(int count, char** arguments) {
  MPI_Init(&count, &arguments);
  const std::string mistake = arguments[1];
  const MPI_Comm all = MPI_COMM_WORLD;
  int rank = 0, *grid = nullptr, *gathered = nullptr;
  MPI_Comm_rank(all, &rank);
  cudaMalloc(&grid, kSide * kSide * sizeof(int));
  cudaMalloc(&gathered, 2 * kSide * sizeof(int));
  MPI_Datatype column;
  MPI_Type_vector(kSide, 1, kSide, MPI_INT, &column);
  MPI_Type_commit(&column);

  // Column 1 goes to the other rank's column 0, while a kernel fills the columns between.
  fillColumns<<<1, kSide>>>(grid, 1, 10 + rank);
  if (mistake != "early-send") cudaDeviceSynchronize();
  MPI_Request requests[2];
  MPI_Irecv(grid, 1, column, 1 - rank, 0, all, &requests[0]);
  MPI_Isend(grid + 1, 1, column, 1 - rank, 0, all, &requests[1]);  // sends
  fillColumns<<<kSide - 2, kSide>>>(grid, 2, 1);
  if (mistake == "early-kernel") fillColumns<<<1, kSide>>>(grid, 0, 0);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  bool isRight = cellOf(grid, kSide) == 11 - rank;

  const int sent = mistake == "overrun" ? 2 * kSide : kSide;
  MPI_Allreduce(MPI_IN_PLACE, grid + kSide * (kSide - 1), sent, MPI_INT, MPI_SUM, all);  // too many
  isRight &= cellOf(grid, kSide * (kSide - 1)) == 21;
  MPI_Gather(grid, kSide, MPI_INT, gathered, kSide, MPI_INT, 0, all);
  MPI_Bcast(gathered, 2 * kSide, MPI_INT, 0, all);
  isRight &= cellOf(gathered, kSide + 1) == 11;

  // Nothing is exchanged with the neighbour beyond an edge, so its buffer need not be there.
  MPI_Sendrecv(grid - kSide, kSide, MPI_INT, MPI_PROC_NULL, 0, grid - kSide, kSide, MPI_INT, MPI_PROC_NULL, 0, all,
               MPI_STATUS_IGNORE);

  // An upload that has returned needs no further wait.
  cudaMemcpy(grid, &rank, sizeof rank, cudaMemcpyHostToDevice);
  MPI_Sendrecv_replace(grid, 1, MPI_INT, 1 - rank, 0, 1 - rank, 0, all, MPI_STATUS_IGNORE);
  isRight &= cellOf(grid, 0) == 1 - rank;
  if (rank == 0 || !isRight) std::puts(isRight ? "right" : "wrong");
  cudaFree(grid);
  cudaFree(gathered);
  MPI_Finalize();
}
