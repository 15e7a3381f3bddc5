#include "agent/counters/calibrate.h"

#include <sys/param.h>

#include "agent/core/self.h"
#include "agent/core/tables.h"
#include "agent/counters/meters.h"

#define ROUNDS 16
#define TRUST_S 50e-6

void calibrate(void)
{
    static const struct arena_header *arena;
    static uint64_t plain_cost;
    double tick_s = counted.sees_calls ? self_tick_s() : 0;
    store_relaxed(&kernel_trust_ticks, tick_s > 0 ? (uint64_t)(TRUST_S / tick_s) : 0);
    struct meter *meter = meters_claim();
    if (!meter)
        return;
    uint64_t least_ticks = UINT64_MAX, last[MOST_EVENTS] = {0};
    int rises[MOST_EVENTS] = {0};
    meter_take_as_owner(meter);
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start = clock_ticks();
        meter_read(meter, READER_OWNER);
        uint64_t ticks = clock_ticks_since(start);
        least_ticks = MIN(least_ticks, ticks);
        for (size_t i = 0; i < meter->event_count; i++) {
            uint64_t value = event_reading(&counted.events[i], meter->terms).value;
            rises[i] += value > last[i];
            last[i] = value;
            counted.events[i].is_in_probes = rises[i] > ROUNDS / 2;
        }
    }
    meter_give_back(meter);

    if (arena != tables.header)
        plain_cost = tables.header->costs.timed;
    arena = tables.header;
    tables.header->costs.timed = plain_cost + 2 * least_ticks * ARENA_COST_CALLS;
}
