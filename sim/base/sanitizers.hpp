#pragma once

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define WARPSCOPE_ADDRESS_SANITIZER
#elif __has_feature(thread_sanitizer)
#define WARPSCOPE_THREAD_SANITIZER
#endif
#elif defined(__SANITIZE_ADDRESS__)
#define WARPSCOPE_ADDRESS_SANITIZER
#elif defined(__SANITIZE_THREAD__)
#define WARPSCOPE_THREAD_SANITIZER
#endif

#if defined(WARPSCOPE_ADDRESS_SANITIZER) || defined(WARPSCOPE_THREAD_SANITIZER)
#define WARPSCOPE_SANITIZED
#endif
