/* Lets an allocator that cuts one device allocation into pieces have each checked like an allocation of its own.
   docs/checks.md has an example. warpscope's compiler defines __WARPSCOPE__, so a program can leave these out
   elsewhere. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The piece takes the place of all that it overlaps. Findings call it `name`, which may be null.
   Returns 0, and does nothing, if the piece is empty or does not lie within one allocation. */
int warpscopeMarkPiece(const void* start, size_t bytes, const char* name);

/* Kernels may not use the piece any more, and its bytes count as unwritten. Returns 0 unless a marked one starts there.
 */
int warpscopeReleasePiece(const void* start);

#ifdef __cplusplus
}
#endif
