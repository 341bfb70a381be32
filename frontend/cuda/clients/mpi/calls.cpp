// The calls of MPI that take device pointers. They come before the program's MPI library, and pass each call on to it.

#include "frontend/cuda/clients/mpi/exchange.hpp"

namespace warpscope::cuda::mpi {
namespace {

using Runs = Exchange::Runs;

bool isInPlace(const void* buffer) {
  const auto value = reinterpret_cast<intptr_t>(buffer);
  return value == 1 || value == -1;  // Open MPI's and MPICH's.
}

Runs message(int count, int peer) { return isNobody(peer) ? Runs() : Runs{{count}}; }

Runs ofEachPeer(int count, Handle group) { return {{int64_t{count} * peersIn(group)}}; }

Runs ofEachPeer(const int* counts, const int* starts, Handle group) {
  Runs runs(counts != nullptr && starts != nullptr ? peersIn(group) : 0);
  for (size_t i = 0; i < runs.size(); ++i) runs[i] = {counts[i], starts[i]};
  return runs;
}

}  // namespace

/// Defines a call, and its twin that returns at once with a request. The rest are the arguments for the library.
#define WITH_TWIN(blocking, twin, parameters, ...) \
  int blocking(UNWRAP parameters) {                \
    Exchange exchange(group);                      \
    return exchange.perform(__VA_ARGS__);          \
  }                                                \
  int twin(UNWRAP parameters, void* request) {     \
    Exchange exchange(group);                      \
    return exchange.start(request, __VA_ARGS__);   \
  }
#define UNWRAP(...) __VA_ARGS__
/// Only the root's arguments mean anything.
#define AT_ROOT(...) (rankIn(group) == root ? Runs(__VA_ARGS__) : Runs())

// NOLINTBEGIN(readability-identifier-naming): these are MPI's names.
extern "C" {

int MPIX_Query_cuda_support() { return 1; }

#define SEND(blocking, twin)                                                                             \
  WITH_TWIN(blocking, twin, (const void* from, int count, Handle type, int peer, int tag, Handle group), \
            exchange.reads(from, message(count, peer), type), count, type, peer, tag, group)
SEND(MPI_Send, MPI_Isend)
SEND(MPI_Ssend, MPI_Issend)
SEND(MPI_Bsend, MPI_Ibsend)
SEND(MPI_Rsend, MPI_Irsend)

int MPI_Recv(void* to, int count, Handle type, int peer, int tag, Handle group, void* status) {
  Exchange exchange(group);
  return exchange.perform(exchange.writes(to, message(count, peer), type), count, type, peer, tag, group, status);
}

int MPI_Irecv(void* to, int count, Handle type, int peer, int tag, Handle group, void* request) {
  Exchange exchange(group);
  return exchange.start(request, exchange.writes(to, message(count, peer), type), count, type, peer, tag, group);
}

int MPI_Sendrecv(const void* from, int count, Handle type, int target, int tag, void* to, int toCount, Handle toType,
                 int source, int toTag, Handle group, void* status) {
  Exchange exchange(group);
  return exchange.perform(exchange.reads(from, message(count, target), type), count, type, target, tag,
                          exchange.writes(to, message(toCount, source), toType), toCount, toType, source, toTag, group,
                          status);
}

int MPI_Sendrecv_replace(void* both, int count, Handle type, int target, int tag, int source, int toTag, Handle group,
                         void* status) {
  Exchange exchange(group);
  void* const sent = exchange.reads(both, message(count, target), type);
  return exchange.perform(isNobody(source) ? sent : exchange.writes(both, {{count}}, type), count, type, target, tag,
                          source, toTag, group, status);
}

WITH_TWIN(MPI_Bcast, MPI_Ibcast, (void* both, int count, Handle type, int root, Handle group),
          rankIn(group) == root ? exchange.reads(both, {{count}}, type) : exchange.writes(both, {{count}}, type), count,
          type, root, group)
WITH_TWIN(MPI_Reduce, MPI_Ireduce,
          (const void* from, void* to, int count, Handle type, Handle operation, int root, Handle group),
          exchange.reads(from, {{count}}, type), exchange.writes(to, AT_ROOT(1, {count}), type), count, type, operation,
          root, group)

#define REDUCTION(blocking, twin)                                                                                 \
  WITH_TWIN(blocking, twin, (const void* from, void* to, int count, Handle type, Handle operation, Handle group), \
            exchange.reads(from, {{count}}, type), exchange.writes(to, {{count}}, type), count, type, operation,  \
            group)
REDUCTION(MPI_Allreduce, MPI_Iallreduce)
REDUCTION(MPI_Scan, MPI_Iscan)
REDUCTION(MPI_Exscan, MPI_Iexscan)

WITH_TWIN(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block,
          (const void* from, void* to, int count, Handle type, Handle operation, Handle group),
          exchange.reads(from, ofEachPeer(count, group), type),
          exchange.writes(to, isInPlace(from) ? ofEachPeer(count, group) : Runs{{count}}, type), count, type, operation,
          group)
WITH_TWIN(MPI_Gather, MPI_Igather,
          (const void* from, int count, Handle type, void* to, int toCount, Handle toType, int root, Handle group),
          exchange.reads(from, {{count}}, type), count, type,
          exchange.writes(to, AT_ROOT(ofEachPeer(toCount, group)), toType), toCount, toType, root, group)
WITH_TWIN(MPI_Gatherv, MPI_Igatherv,
          (const void* from, int count, Handle type, void* to, const int* toCounts, const int* toStarts, Handle toType,
           int root, Handle group),
          exchange.reads(from, {{count}}, type), count, type,
          exchange.writes(to, AT_ROOT(ofEachPeer(toCounts, toStarts, group)), toType), toCounts, toStarts, toType, root,
          group)
WITH_TWIN(MPI_Scatter, MPI_Iscatter,
          (const void* from, int count, Handle type, void* to, int toCount, Handle toType, int root, Handle group),
          exchange.reads(from, AT_ROOT(ofEachPeer(count, group)), type), count, type,
          exchange.writes(to, {{toCount}}, toType), toCount, toType, root, group)
WITH_TWIN(MPI_Scatterv, MPI_Iscatterv,
          (const void* from, const int* counts, const int* starts, Handle type, void* to, int toCount, Handle toType,
           int root, Handle group),
          exchange.reads(from, AT_ROOT(ofEachPeer(counts, starts, group)), type), counts, starts, type,
          exchange.writes(to, {{toCount}}, toType), toCount, toType, root, group)
WITH_TWIN(MPI_Allgather, MPI_Iallgather,
          (const void* from, int count, Handle type, void* to, int toCount, Handle toType, Handle group),
          exchange.reads(from, {{count}}, type), count, type, exchange.writes(to, ofEachPeer(toCount, group), toType),
          toCount, toType, group)
WITH_TWIN(MPI_Allgatherv, MPI_Iallgatherv,
          (const void* from, int count, Handle type, void* to, const int* toCounts, const int* toStarts, Handle toType,
           Handle group),
          exchange.reads(from, {{count}}, type), count, type,
          exchange.writes(to, ofEachPeer(toCounts, toStarts, group), toType), toCounts, toStarts, toType, group)
WITH_TWIN(MPI_Alltoall, MPI_Ialltoall,
          (const void* from, int count, Handle type, void* to, int toCount, Handle toType, Handle group),
          exchange.reads(from, ofEachPeer(count, group), type), count, type,
          exchange.writes(to, ofEachPeer(toCount, group), toType), toCount, toType, group)
WITH_TWIN(MPI_Alltoallv, MPI_Ialltoallv,
          (const void* from, const int* counts, const int* starts, Handle type, void* to, const int* toCounts,
           const int* toStarts, Handle toType, Handle group),
          exchange.reads(from, isInPlace(from) ? Runs() : ofEachPeer(counts, starts, group), type), counts, starts,
          type, exchange.writes(to, ofEachPeer(toCounts, toStarts, group), toType), toCounts, toStarts, toType, group)

#define COMPLETION(name, parameters, count, ...)                                                \
  int name parameters {                                                                         \
    return Exchange::complete(requests, count, [&] { return callLibrary(#name, __VA_ARGS__); }, \
                              {#name, __builtin_return_address(0)});                            \
  }
COMPLETION(MPI_Wait, (void* requests, void* status), 1, requests, status)
COMPLETION(MPI_Test, (void* requests, int* isDone, void* status), 1, requests, isDone, status)
COMPLETION(MPI_Request_free, (void* requests), 1, requests)
COMPLETION(MPI_Waitall, (int count, void* requests, void* statuses), count, count, requests, statuses)
COMPLETION(MPI_Testall, (int count, void* requests, int* isDone, void* statuses), count, count, requests, isDone,
           statuses)
COMPLETION(MPI_Waitany, (int count, void* requests, int* which, void* status), count, count, requests, which, status)
COMPLETION(MPI_Testany, (int count, void* requests, int* which, int* isDone, void* status), count, count, requests,
           which, isDone, status)
COMPLETION(MPI_Waitsome, (int count, void* requests, int* done, int* which, void* statuses), count, count, requests,
           done, which, statuses)
COMPLETION(MPI_Testsome, (int count, void* requests, int* done, int* which, void* statuses), count, count, requests,
           done, which, statuses)

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace warpscope::cuda::mpi
