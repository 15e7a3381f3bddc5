/* Reading one of the CPU's counters without a system call, as perf_event_open(2) describes it. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#include "support/macros.h"

#if defined(__x86_64__)
#define USER_PAGE_WORKS true
#ifndef USER_PAGE_COUNTER
#define USER_PAGE_COUNTER(number) __builtin_ia32_rdpmc((int)(number))
#endif
#else
#define USER_PAGE_WORKS false
#ifndef USER_PAGE_COUNTER
#define USER_PAGE_COUNTER(number) 0
#endif
#endif

/* For the thread that the event counts. False if the kernel must be asked: the event is on no
 * counter just now, or has ever had to wait for one. */
ALWAYS_INLINE bool user_page_read(const volatile struct perf_event_mmap_page *page, uint64_t *count)
{
    uint32_t sequence;
    do {
        sequence = page->lock;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        uint32_t index = page->index, unused_bits = (64 - page->pmc_width) % 64;
        if (!page->cap_user_rdpmc || index == 0 || page->time_enabled != page->time_running)
            return false;
        uint64_t counter = USER_PAGE_COUNTER(index - 1);
        *count =
            (uint64_t)page->offset + (uint64_t)((int64_t)(counter << unused_bits) >> unused_bits);
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
    } while (page->lock != sequence);
    return true;
}
