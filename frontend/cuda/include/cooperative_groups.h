// Cooperative groups: a grid, a block, a tile of a block, or some lanes of a warp, as a value.
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_

#if defined(__cplusplus) && defined(__CUDA__)
// Programs count on this header for `uintptr_t` and its kin.
#include <cstdint>

#include "warpscope/group_partitions.h"
#endif

#endif
