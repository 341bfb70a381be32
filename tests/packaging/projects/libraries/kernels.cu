__device__ int twice(int value);
__global__ void answer(int* out) { *out = twice(HALF); }

void launchAnswer(int* out) { answer<<<1, 1>>>(out); }
