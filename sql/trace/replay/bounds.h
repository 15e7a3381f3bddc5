/* A damaged trace can have any times. Whatever is worked out from them is held within bounds, over
 * a century wide, in which two can be added or subtracted. */
#pragma once

#include <stdint.h>
#include <sys/param.h>

#define LATEST_NS                                                                  \
    ((INT64_MAX >> 1) - (INT64_C(1) << 20)) /* leaves room for a double's rounding \
                                             */

static inline int64_t bounded_offset(__int128 ns)
{
    return (int64_t)MIN(MAX(ns, -LATEST_NS), LATEST_NS);
}

static inline int64_t bounded_time(__int128 ns)
{
    return (int64_t)MIN(MAX(ns, -LATEST_NS / 4), LATEST_NS);
}
