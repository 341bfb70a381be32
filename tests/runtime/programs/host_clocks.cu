// The program's clocks follow the card's, and its deadlines still come.
#include <semaphore.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <future>
#include <thread>

#include "expect.h"

using namespace std::chrono;
using namespace std::chrono_literals;

constexpr auto kStep = 20ms;
float* values;

__global__ void work(float* values) {
  for (int i = 0; i < 64; ++i) values[blockIdx.x * blockDim.x + threadIdx.x] += i;
}

/// Leaves the program's clocks well behind the real ones.
static void simulate() {
  work<<<256, 256>>>(values);
  OK(cudaDeviceSynchronize());
}

/// Each of these is near 0 for a copy that is only queued, and covers the copy once the host has waited.
static void clocksAgreeWithEvents() {
  constexpr size_t kBytes = 64 << 20;
  char *pinned, *device;
  cudaEvent_t start, end;
  OK(cudaMallocHost(&pinned, kBytes));
  OK(cudaMalloc(&device, kBytes));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  const auto steady = steady_clock::now();
  const auto system = system_clock::now();
  const clock_t processor = clock();
  timeval before, after;
  gettimeofday(&before, nullptr);
  OK(cudaEventRecord(start));
  OK(cudaMemcpyAsync(device, pinned, kBytes, cudaMemcpyHostToDevice));
  OK(cudaEventRecord(end));
  OK(cudaEventSynchronize(end));
  gettimeofday(&after, nullptr);
  float milliseconds;
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  const auto least = duration<double, std::milli>(0.99 * milliseconds);
  EXPECT(steady_clock::now() - steady >= least);
  EXPECT(system_clock::now() - system >= least);
  EXPECT(microseconds(clock() - processor) >= least);
  EXPECT(seconds(after.tv_sec - before.tv_sec) + microseconds(after.tv_usec - before.tv_usec) >= least);

  // A sleep gives the card time.
  OK(cudaMemcpyAsync(device, pinned, kBytes, cudaMemcpyHostToDevice));
  GIVES(cudaErrorNotReady, cudaStreamQuery(0));
  std::this_thread::sleep_for(2 * least);
  OK(cudaStreamQuery(0));
  OK(cudaFreeHost(pinned));
  OK(cudaFree(device));
}

template <class Wait>
static bool lastsAStep(const Wait& wait) {
  simulate();
  const auto start = steady_clock::now();
  wait();
  return steady_clock::now() - start >= kStep;
}

static void deadlinesCome() {
  std::mutex mutex;
  std::unique_lock<std::mutex> lock(mutex);
  std::condition_variable never;
  std::promise<void> promise;
  EXPECT(lastsAStep([] { std::this_thread::sleep_until(steady_clock::now() + kStep); }));
  EXPECT(lastsAStep([&] { never.wait_for(lock, kStep); }));
  EXPECT(lastsAStep([&] { never.wait_until(lock, system_clock::now() + kStep); }));
  EXPECT(lastsAStep([&] { promise.get_future().wait_for(kStep); }));
  EXPECT(lastsAStep([] {
    sem_t empty;
    sem_init(&empty, 0, 0);
    const long long deadline = nanoseconds((system_clock::now() + kStep).time_since_epoch()).count();
    const timespec time = {deadline / 1000000000, deadline % 1000000000};
    sem_timedwait(&empty, &time);
  }));
}

static double realProcessorSeconds() {
  timespec time;
  syscall(SYS_clock_gettime, CLOCK_PROCESS_CPUTIME_ID, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int count, char**) {
  OK(cudaMalloc(&values, 256 * 256 * sizeof(float)));
  OK(cudaMemset(values, 0, 256 * 256 * sizeof(float)));
  if (count > 1) {
    // The processor's time does not depend on what else the machine is doing.
    const double realStart = realProcessorSeconds();
    const clock_t start = clock();
    simulate();
    const double seen = double(clock() - start) / CLOCKS_PER_SEC;
    puts(seen < (realProcessorSeconds() - realStart) / 2 ? "card" : "simulator");
  } else {
    clocksAgreeWithEvents();
    deadlinesCome();
    puts("done");
  }
  OK(cudaFree(values));
}
