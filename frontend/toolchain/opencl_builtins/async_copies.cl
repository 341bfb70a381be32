// Async copies. The work-items share the elements out at once, and wait_group_events is a barrier. The notes, which
// sim/ptx/note_calls.hpp describes, let the simulator check that a kernel does not count on either.

void __warpscope_note_copy_begins(ulong to, ulong from, ulong count, ulong bytes, ulong stride, ulong isToLocal,
                                  ulong event);
void __warpscope_note_copy_ends(void);
void __warpscope_note_copy_awaited(ulong event);

#define FOR_OWN_ELEMENTS(i, count)                                                                                 \
  _Pragma("nounroll") for (size_t i = get_local_id(0) +                                                            \
                                      get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)); \
                           i < count; i += get_local_size(0) * get_local_size(1) * get_local_size(2))

// A new event is named after the copy's destination, which no other pending copy may have.
#define ASYNC_COPY(T, TO, FROM, isToLocal)                                                                 \
  BUILTIN event_t async_work_group_strided_copy(TO T* to, const FROM T* from, size_t count, size_t stride, \
                                                event_t event) {                                           \
    const ulong given = __builtin_astype(event, ulong), name = given != 0 ? given : ~(ulong)to;            \
    __warpscope_note_copy_begins((ulong)to, (ulong)from, count, sizeof(T), stride, isToLocal, name);       \
    FOR_OWN_ELEMENTS(i, count) to[isToLocal ? i : i * stride] = from[isToLocal ? i * stride : i];          \
    __warpscope_note_copy_ends();                                                                          \
    return __builtin_astype(name, event_t);                                                                \
  }                                                                                                        \
  BUILTIN event_t async_work_group_copy(TO T* to, const FROM T* from, size_t count, event_t event) {       \
    return async_work_group_strided_copy(to, from, count, 1, event);                                       \
  }

#define ASYNC_COPIES(T) ASYNC_COPY(T, local, global, 1) ASYNC_COPY(T, global, local, 0)

// libclc has `prefetch` for every width but three.
#define ASYNC_COPIES_OF_EVERY_WIDTH(T) \
  EVERY_WIDTH(ASYNC_COPIES, T)         \
  BUILTIN void prefetch(const global T##3 * from, size_t count) {}

EVERY_SCALAR(ASYNC_COPIES_OF_EVERY_WIDTH)
EVERY_WIDTH(ASYNC_COPIES, half)

BUILTIN void wait_group_events(int count, event_t* events) {
  for (int i = 0; i < count; ++i) __warpscope_note_copy_awaited(__builtin_astype(events[i], ulong));
  __nvvm_bar_sync(0);
}
