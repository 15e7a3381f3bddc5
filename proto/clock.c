#include "proto/clock.h"

#include <string.h>

#include "support/files.h"

bool clock_counter_trusted(void)
{
    char source[64];
    read_small_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                    sizeof source);
    return strcmp(source, "tsc\n") == 0 || strcmp(source, "arch_sys_counter\n") == 0;
}

struct stamp clock_stamp(bool use_counter)
{
    /* Being descheduled between the two clocks would skew every time that is derived from this
     * stamp, so the tightest of a few tries counts. */
    struct stamp stamp = {0};
    uint64_t tightest = UINT64_MAX;
    for (int try = 0; try < 3; try++) {
        uint64_t before = clock_ns(CLOCK_MONOTONIC);
        uint64_t ticks = use_counter ? clock_counter() : 0;
        uint64_t gap = clock_ns(CLOCK_MONOTONIC) - before;
        if (gap < tightest) {
            tightest = gap;
            stamp.monotonic_ns = before + gap / 2;
            stamp.ticks = use_counter ? ticks : stamp.monotonic_ns;
        }
    }
    stamp.wall_ns = clock_ns(CLOCK_REALTIME);
    return stamp;
}

double clock_tick_s(const struct stamp *from, const struct stamp *to)
{
    if (to->ticks <= from->ticks || to->monotonic_ns <= from->monotonic_ns)
        return 0;
    return (double)(to->monotonic_ns - from->monotonic_ns) / 1e9 /
           (double)(to->ticks - from->ticks);
}
