// Where cell (x, y, z) is kept, in an array of nx * ny * nz floats.
__host__ __device__ int placeOf(int x, int y, int z, int nx, int ny, int nz) { return (z * nx + x) * ny + y; }

__global__ void sweepX(float* field, int nx, int ny, int nz) {
  int y = blockIdx.x * blockDim.x + threadIdx.x;
  int z = blockIdx.y * blockDim.y + threadIdx.y;
  if (y >= ny || z >= nz) return;
  float sum = 0;
  for (int x = 0; x < nx; ++x) {
    sum += field[placeOf(x, y, z, nx, ny, nz)];
    field[placeOf(x, y, z, nx, ny, nz)] = sum;
  }
}

__global__ void sweepZ(float* field, int nx, int ny, int nz) {
  int y = blockIdx.x * blockDim.x + threadIdx.x;
  int x = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= nx || y >= ny) return;
  float sum = 0;
  for (int z = 0; z < nz; ++z) {
    sum += field[placeOf(x, y, z, nx, ny, nz)];
    field[placeOf(x, y, z, nx, ny, nz)] = sum;
  }
}

// Replaces the field by its running sums along x, and then along z. Each extent is a multiple of 8.
void accumulate(float* field, int nx, int ny, int nz) {
  dim3 block(32, 4);
  sweepX<<<dim3((ny + 31) / 32, (nz + 3) / 4), block>>>(field, nx, ny, nz);
  sweepZ<<<dim3((ny + 31) / 32, (nx + 3) / 4), block>>>(field, nx, ny, nz);
}
