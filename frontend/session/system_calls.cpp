#include "frontend/session/system_calls.hpp"

#include <pthread.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "frontend/system/code_patch.hpp"
#include "sim/streams/host_guard.hpp"

namespace warpscope {
namespace {

using SystemUse = streams::HostGuard::SystemUse;

/// Like the functions that these replace, it is a point at which the thread can be cancelled.
template <typename... Arguments>
long callSystem(long number, Arguments... arguments) {
  int type = 0;
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, &type);
  const long result = syscall(number, arguments...);
  pthread_setcanceltype(type, nullptr);
  return result;
}

template <long kNumber, bool kFills, typename... Rest>
long withBuffer(int file, void* bytes, size_t size, Rest... rest) {
  const SystemUse use(bytes, size, kFills);
  return callSystem(kNumber, file, bytes, size, rest...);
}

template <long kNumber, bool kFills>
long withoutAddress(int socket, void* bytes, size_t size, int flags) {
  return withBuffer<kNumber, kFills>(socket, bytes, size, flags, nullptr, nullptr);
}

template <typename Call>
long whileUsing(const iovec* buffers, size_t count, bool fills, const Call& call) {
  if (buffers == nullptr || count == 0 || count > IOV_MAX) return call();
  const SystemUse use(buffers->iov_base, buffers->iov_len, fills);
  return whileUsing(buffers + 1, count - 1, fills, call);
}

/// The 0 is the upper half of the offset, for the calls that take one.
template <long kNumber, bool kFills, typename... Offset>
long withBuffers(int file, const iovec* buffers, int count, Offset... offset) {
  return whileUsing(buffers, count, kFills, [&] { return callSystem(kNumber, file, buffers, count, offset..., 0L); });
}

template <long kNumber, bool kFills>
long withMessage(int socket, const msghdr* message, int flags) {
  const auto call = [&] { return callSystem(kNumber, socket, message, flags); };
  return message == nullptr ? call() : whileUsing(message->msg_iov, message->msg_iovlen, kFills, call);
}

long getRandom(void* bytes, size_t size, unsigned flags) {
  const SystemUse use(bytes, size, true);
  return callSystem(SYS_getrandom, bytes, size, flags);
}

/// This is how `free` gives back a large block, which a command may still be using.
long unmap(void* bytes, size_t size) {
  const SystemUse use(bytes, streams::HostGuard::instance().isWatching() ? size : 0, true);
  return syscall(SYS_munmap, bytes, size);
}

template <typename Function>
bool replace(const char* name, Function* function) {
  return redirectLibcFunction(name, reinterpret_cast<const void*>(function));
}

}  // namespace

bool announceSystemCalls() {
  return replace("read", &withBuffer<SYS_read, true>) && replace("write", &withBuffer<SYS_write, false>) &&
         replace("pread64", &withBuffer<SYS_pread64, true, off_t>) &&
         replace("pwrite64", &withBuffer<SYS_pwrite64, false, off_t>) &&
         replace("readv", &withBuffers<SYS_readv, true>) && replace("writev", &withBuffers<SYS_writev, false>) &&
         replace("preadv64", &withBuffers<SYS_preadv, true, off_t>) &&
         replace("pwritev64", &withBuffers<SYS_pwritev, false, off_t>) &&
         replace("recv", &withoutAddress<SYS_recvfrom, true>) && replace("send", &withoutAddress<SYS_sendto, false>) &&
         replace("recvfrom", &withBuffer<SYS_recvfrom, true, int, void*, void*>) &&
         replace("sendto", &withBuffer<SYS_sendto, false, int, void*, socklen_t>) &&
         replace("recvmsg", &withMessage<SYS_recvmsg, true>) && replace("sendmsg", &withMessage<SYS_sendmsg, false>) &&
         replace("getrandom", &getRandom) && replace("munmap", &unmap);
}

}  // namespace warpscope
