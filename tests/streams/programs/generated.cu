// Makes random programs of streams, events, kernels, copies and host accesses, and runs each.
//
// A model of CUDA's rules, which shares nothing with warpscope, keeps the set of steps that each step follows. It
// rejects any step that would conflict with an earlier one, except for the last step of every second program.
#include <bitset>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <vector>

extern "C" const char* warpscopeTakeReport();

constexpr int kBytes = 256, kBuffers = 4, kEvents = 3, kStreams = 6, kSteps = 40;
enum { kLegacy, kPerThread, kFirstNonBlocking = 4 };
enum { kManaged = 2, kPinned };
using Steps = std::bitset<2 * kSteps>;

__global__ void store(char* bytes, int step) { bytes[threadIdx.x * step] = 1; }
__global__ void load(const char* bytes, int step) {
  if (bytes[threadIdx.x * step] == 99) __trap();
}
__global__ void update(int* words) { atomicAdd(words + threadIdx.x, 0); }

struct Use {
  int buffer, first, count, step;
  enum { kRead, kWrite, kAtomic } how;

  std::bitset<kBytes> bytes() const {
    std::bitset<kBytes> set;
    for (int i = 0; i < count; ++i) set.set(first + i * step);
    return set;
  }
  bool conflictsWith(const Use& other) const {
    return buffer == other.buffer && (how != other.how || how == kWrite) && (bytes() & other.bytes()).any();
  }
};

char* buffers[kBuffers];
cudaStream_t streams[kStreams] = {cudaStreamLegacy, cudaStreamPerThread};
cudaEvent_t events[kEvents];

class Program {
 public:
  explicit Program(unsigned seed) : random_(seed) {}

  /// Whether it ended with a conflict.
  bool run(bool wantsConflict) {
    const size_t length = 3 + pick(kSteps - 3);
    for (int attempt = 0; attempt < 1000 && !conflicted_; ++attempt) {
      mustConflict_ = uses_.size() >= length;
      if (mustConflict_ && !wantsConflict) break;
      mustConflict_ || pick(3) != 0 ? work() : order();
    }
    return conflicted_;
  }

 private:
  int pick(int count) { return random_() % count; }
  Use someUse(int buffer, decltype(Use::how) how, int step) { return {buffer, pick(128), 1 + pick(32), step, how}; }

  Steps frontOf(int stream) const {
    Steps front = host_ | ends_[stream];
    for (int other = 0; other < kFirstNonBlocking; ++other) {
      if (stream == kLegacy || (stream < kFirstNonBlocking && other == kLegacy)) front |= ends_[other];
    }
    return front;
  }

  bool accepts(const std::vector<Use>& uses, const Steps& follows) {
    bool conflicts = false;
    for (size_t earlier = 0; earlier < uses_.size(); ++earlier) {
      for (const Use& theirs : uses_[earlier]) {
        for (const Use& own : uses) conflicts |= !follows[earlier] && own.conflictsWith(theirs);
      }
    }
    return conflicts == mustConflict_ && (conflicted_ = conflicts, true);
  }

  bool issue(int stream, const std::vector<Use>& uses) {
    if (!accepts(uses, frontOf(stream))) return false;
    ends_[stream] = frontOf(stream).set(uses_.size());
    uses_.push_back(uses);
    return true;
  }

  void work() {
    const int stream = pick(kStreams), buffer = pick(kBuffers), kind = pick(8);
    Use use = someUse(buffer, kind % 2 == 0 ? Use::kWrite : Use::kRead, kind < 4 ? 1 + pick(4) : 1);
    char* const at = buffers[buffer] + use.first;
    if (kind < 2) {
      if (issue(stream, {use})) kind == 0 ? store<<<1, use.count, 0, streams[stream]>>>(at, use.step)
                                          : load<<<1, use.count, 0, streams[stream]>>>(at, use.step);
    } else if (kind < 4) {
      if (buffer < kManaged || !accepts({use}, host_)) return;
      volatile char* const bytes = at;
      for (int i = 0; i < use.count; ++i) kind == 2 ? void(bytes[i * use.step] = 1) : void(sink_ += bytes[i * use.step]);
    } else if (kind == 4) {
      if (issue(stream, {use})) cudaMemsetAsync(at, 1, use.count, streams[stream]);
    } else if (kind == 5) {
      use = {buffer, use.first / 4 * 4, 4 * use.count, 1, Use::kAtomic};
      if (issue(stream, {use})) update<<<1, use.count / 4, 0, streams[stream]>>>((int*)(buffers[buffer] + use.first));
    } else if (kind == 6) {
      const Use source{(buffer + 1 + pick(kBuffers - 1)) % kBuffers, pick(128), use.count, 1, Use::kRead};
      if (issue(stream, {use, source}))
        cudaMemcpyAsync(at, buffers[source.buffer] + source.first, use.count, cudaMemcpyDefault, streams[stream]);
    } else if (issue(kLegacy, {use})) {
      char pageable[kBytes];
      cudaMemcpy(pageable, at, use.count, cudaMemcpyDefault);
      host_ |= ends_[kLegacy];
    }
  }

  void order() {
    const int stream = pick(kStreams), event = pick(kEvents);
    const Steps awaited = stream == kLegacy ? frontOf(stream) : ends_[stream];
    switch (pick(12)) {
      case 0: cudaStreamSynchronize(streams[stream]), host_ |= awaited; break;
      case 1: cudaEventSynchronize(events[event]), host_ |= recorded_[event]; break;
      case 2:
        while (cudaStreamQuery(streams[stream]) == cudaErrorNotReady) continue;
        host_ |= awaited;
        break;
      case 3:
      case 4:
      case 5:
      case 6: cudaEventRecord(events[event], streams[stream]), recorded_[event] = ends_[stream] = frontOf(stream); break;
      default: cudaStreamWaitEvent(streams[stream], events[event]), ends_[stream] = frontOf(stream) | recorded_[event];
    }
  }

  std::mt19937 random_;
  std::vector<std::vector<Use>> uses_;
  Steps host_, ends_[kStreams], recorded_[kEvents];
  bool mustConflict_ = false, conflicted_ = false;
  int sink_ = 0;
};

int main(int, char** arguments) {
  cudaMalloc(&buffers[0], kBytes);
  cudaMalloc(&buffers[1], kBytes);
  cudaMallocManaged(&buffers[kManaged], kBytes);
  cudaMallocHost(&buffers[kPinned], kBytes);
  for (char* buffer : buffers) cudaMemset(buffer, 0, kBytes);
  for (int i = 2; i < kStreams; ++i) cudaStreamCreateWithFlags(&streams[i], i < kFirstNonBlocking ? 0 : cudaStreamNonBlocking);
  for (cudaEvent_t& event : events) cudaEventCreate(&event);

  int faulty = 0, misses = 0, falseAlarms = 0;
  for (int seed = 0; seed < atoi(arguments[1]); ++seed) {
    cudaDeviceSynchronize();
    const bool conflicts = Program(seed).run(seed % 2 == 0);
    cudaDeviceSynchronize();
    const bool found = strstr(warpscopeTakeReport(), "\"kind\":\"missing-" "wait") != nullptr;
    if (found != conflicts) fprintf(stderr, "program %d: %s\n", seed, found ? "false alarm" : "miss");
    faulty += conflicts;
    misses += conflicts && !found;
    falseAlarms += found && !conflicts;
  }
  printf("%s faulty, %d misses, %d false alarms\n", 3 * faulty > atoi(arguments[1]) ? "many" : "few", misses, falseAlarms);
  cudaDeviceReset();
}
