// Async copies. The work-items share the elements out at once, and wait_group_events is a barrier.

#define FOR_OWN_ELEMENTS(i, count)                                                                                 \
  _Pragma("nounroll") for (size_t i = get_local_id(0) +                                                            \
                                      get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)); \
                           i < count; i += get_local_size(0) * get_local_size(1) * get_local_size(2))

#define ASYNC_COPY(T, TO, FROM, toIndex, fromIndex)                                                        \
  BUILTIN event_t async_work_group_strided_copy(TO T* to, const FROM T* from, size_t count, size_t stride, \
                                                event_t event) {                                           \
    FOR_OWN_ELEMENTS(i, count) to[toIndex] = from[fromIndex];                                              \
    return event;                                                                                          \
  }                                                                                                        \
  BUILTIN event_t async_work_group_copy(TO T* to, const FROM T* from, size_t count, event_t event) {       \
    return async_work_group_strided_copy(to, from, count, 1, event);                                       \
  }

// libclc has these for every width but three.
#define ASYNC_COPIES(T)                          \
  ASYNC_COPY(T##3, local, global, i, i * stride) \
  ASYNC_COPY(T##3, global, local, i * stride, i) \
  BUILTIN void prefetch(const global T##3 * from, size_t count) {}

EVERY_SCALAR(ASYNC_COPIES)
