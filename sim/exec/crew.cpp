#include "sim/exec/crew.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>

namespace warpscope {
namespace {

thread_local bool inBackground = false;
std::atomic<unsigned> backgroundThreads = 0;

}  // namespace

bool isBackgroundThread() noexcept { return inBackground; }

unsigned backgroundThreadCount() { return backgroundThreads; }

std::thread startBackgroundThread(std::function<void()> body) {
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  ++backgroundThreads;
  std::thread thread([body = std::move(body)] {
    inBackground = true;
    body();
    --backgroundThreads;
  });
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return thread;
}

Crew::~Crew() {
  {
    const std::lock_guard lock(mutex_);
    dismissed_ = true;
  }
  hasWork_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Crew::share(const std::function<void()>& work, uint64_t helpers) {
  helpers = std::min<uint64_t>(helpers, size_);
  if (helpers == 0) return work();
  {
    const std::lock_guard lock(mutex_);
    while (threads_.size() < helpers) threads_.push_back(startBackgroundThread([this] { help(); }));
    work_ = &work;
    vacancies_ = helpers;
  }
  hasWork_.notify_all();
  work();

  std::unique_lock lock(mutex_);
  vacancies_ = 0;
  allDone_.wait(lock, [&] { return busy_ == 0; });
}

void Crew::help() {
  std::unique_lock lock(mutex_);
  for (;;) {
    hasWork_.wait(lock, [&] { return vacancies_ > 0 || dismissed_; });
    if (dismissed_) return;
    --vacancies_;
    ++busy_;
    lock.unlock();
    (*work_)();
    lock.lock();
    if (--busy_ == 0) allDone_.notify_one();
  }
}

}  // namespace warpscope
