// A copy that a group's threads share. From global to shared memory, whole words are copied asynchronously.
#pragma once

#include "../cuda_pipeline_primitives.h"
#include "../warpscope/group_partitions.h"

namespace cooperative_groups {
namespace details {

template <class Word, class Group>
__WARPSCOPE_DEVICE void copyWords(const Group& group, void* to, const void* from, size_t bytes) {
  typedef Word __attribute__((__may_alias__)) AnyWord;
  const bool isAsynchronous = sizeof(Word) >= 4 && __isShared(to) && __isGlobal(from);
  for (size_t i = group.thread_rank(); i < bytes / sizeof(Word); i += group.size()) {
    if (isAsynchronous) {
      __pipeline_memcpy_async(static_cast<AnyWord*>(to) + i, static_cast<const AnyWord*>(from) + i, sizeof(Word));
    } else {
      static_cast<AnyWord*>(to)[i] = static_cast<const AnyWord*>(from)[i];
    }
  }
  __pipeline_commit();
}

}  // namespace details

template <class Group, class Element>
__WARPSCOPE_DEVICE void memcpy_async(const Group& group, Element* to, const Element* from, size_t bytes) {
  const size_t bits = size_t(to) | size_t(from) | bytes;
  if (bits % 16 == 0) return details::copyWords<__warpscope::Quad>(group, to, from, bytes);
  if (bits % 4 == 0) return details::copyWords<unsigned>(group, to, from, bytes);
  details::copyWords<char>(group, to, from, bytes);
}

template <class Group, class Element>
__WARPSCOPE_DEVICE void memcpy_async(const Group& group, Element* to, size_t toCount, const Element* from,
                                     size_t fromCount) {
  memcpy_async(group, to, from, min(toCount, fromCount) * sizeof(Element));
}

template <class Group>
__WARPSCOPE_DEVICE void wait(const Group& group) {
  __pipeline_wait_prior(0);
  group.sync();
}
template <unsigned Pending, class Group>
__WARPSCOPE_DEVICE void wait_prior(const Group& group) {
  __pipeline_wait_prior(Pending);
  group.sync();
}

}  // namespace cooperative_groups
