// Overruns an array, unless its second argument is "clean", and then ends in the way that the first one names.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>

__global__ void put(int* data, int at) { data[at] = 1; }
__global__ void other(int* data, int at) { data[at] = 2; }
__global__ void endless(int* data, int at, volatile int* started) {
  data[at] = 3;
  for (;;) *started = *started % 1000 + 1;
}

int* array() {
  int* data = nullptr;
  cudaMalloc(&data, 16 * sizeof(int));
  return data;
}

int main(int count, char** arguments) {
  const std::string how = arguments[1];
  const int at = count > 2 ? 0 : 16;
  if (how == "fork" || how == "fork-exit") {
    if (fork() == 0) {
      put<<<1, 1>>>(array(), at);
      how == "fork" ? _exit(0) : exit(0);
    }
    wait(nullptr);
    other<<<1, 1>>>(array(), 0);
    return 0;
  }
  if (how == "thread") {
    int* started = nullptr;
    cudaMallocManaged(&started, sizeof(int));
    std::thread([=] { endless<<<1, 1>>>(array(), at, started); }).detach();
    while (*static_cast<volatile int*>(started) == 0) usleep(1000);
    return 0;
  }
  if (how == "many") {
    for (int i = 0; i < 500; ++i) put<<<1, 1>>>(array(), 0);
    int* managed = nullptr;
    cudaMallocManaged(&managed, 1 << 20);
    put<<<1, 1>>>(managed, 5);
    cudaDeviceSynchronize();
    void* huge = nullptr;
    printf("%d %s\n", managed[5], cudaGetErrorName(cudaMalloc(&huge, size_t{5} << 30)));
    cudaFree(managed);
    return managed[5];
  }

  put<<<1, 1>>>(array(), at);
  cudaDeviceSynchronize();
  if (how == "_exit") _exit(0);
  if (how == "_Exit") _Exit(0);
  if (how == "quick_exit") quick_exit(0);
  if (how == "exec") execlp("true", "true", nullptr);
  if (how == "exec-self") execl(arguments[0], arguments[0], "return", "clean", nullptr);
  if (how == "exec-fails") execl("/no/such/program", "program", nullptr);
  if (how == "system") return system("true");
  if (how == "handler") {
    signal(SIGTERM, [](int) { _exit(0); });
    raise(SIGTERM);
  }
  if (how.rfind("signal", 0) == 0) {
    raise(std::stoi(how.substr(6)));
    pause();
  }
}
