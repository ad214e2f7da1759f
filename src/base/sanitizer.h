// What AddressSanitizer has to be told to see into arenas and across a change of stacks. Without it, all is nothing.
#pragma once

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define SANITIZER_IS_ON
#endif
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(SANITIZER_IS_ON)
#include <sanitizer/asan_interface.h>
#define SANITIZER_GAP 16 // forbidden bytes after each allocation
#define SANITIZER_FORBID __asan_poison_memory_region
#define SANITIZER_ALLOW __asan_unpoison_memory_region
#define SANITIZER_BEFORE_SWITCH __sanitizer_start_switch_fiber
#define SANITIZER_AFTER_SWITCH __sanitizer_finish_switch_fiber
#else
#define SANITIZER_GAP 0
#define SANITIZER_FORBID(memory, size) ((void)(memory), (void)(size))
#define SANITIZER_ALLOW(memory, size) ((void)(memory), (void)(size))
#define SANITIZER_BEFORE_SWITCH(saved, bottom, size) ((void)(saved), (void)(bottom), (void)(size))
#define SANITIZER_AFTER_SWITCH(saved, bottom, size) ((void)(saved), (void)(bottom), (void)(size))
#endif
