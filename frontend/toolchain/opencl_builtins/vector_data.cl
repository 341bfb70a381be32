// vloadn and vstoren, whose addresses are aligned only as one element is. libclc's make one access of the whole vector,
// which LLVM's back end fails to take apart for 16 chars.

#define VLOAD(T, n, SPACE)                                    \
  BUILTIN T##n vload##n(size_t offset, const SPACE T* from) { \
    T##n vector = 0;                                          \
    EACH_ELEMENT(n) vector[i] = from[n * offset + i];         \
    return vector;                                            \
  }
#define VSTORE(T, n, SPACE)                                         \
  BUILTIN void vstore##n(T##n vector, size_t offset, SPACE T* to) { \
    EACH_ELEMENT(n) to[n * offset + i] = vector[i];                 \
  }

#define IN_EVERY_SPACE(T, n)                                                        \
  VLOAD(T, n, private) VLOAD(T, n, local) VLOAD(T, n, global) VLOAD(T, n, constant) \
  VSTORE(T, n, private) VSTORE(T, n, local) VSTORE(T, n, global)
#define VECTOR_DATA(T) \
  IN_EVERY_SPACE(T, 2) IN_EVERY_SPACE(T, 3) IN_EVERY_SPACE(T, 4) IN_EVERY_SPACE(T, 8) IN_EVERY_SPACE(T, 16)

EVERY_SCALAR(VECTOR_DATA)
