#include "collectd/write/heap.h"

#include <sys/param.h>

struct allocations {
    uint64_t count, bytes, frees, live_bytes, peak_bytes;
};

/* A thread that frees the blocks of others has less than nothing, which the sum makes good. */
static void add(struct allocations *sum, const uint64_t *values, uint64_t high_water)
{
    uint64_t live = values[HEAP_SITE_BYTES] - values[HEAP_SITE_FREED_BYTES];
    sum->count += values[HEAP_SITE_ALLOCATIONS];
    sum->bytes += values[HEAP_SITE_BYTES];
    sum->frees += values[HEAP_SITE_FREES];
    sum->live_bytes += live;
    sum->peak_bytes += values[HEAP_SITE_MARK] >= high_water ? values[HEAP_SITE_AT_MARK] : live;
}

/* A running process's rows were read one after another, so a free may be in without its block. */
static int64_t not_negative(uint64_t sum)
{
    return MAX(I(sum), 0);
}

void write_heap(struct writer *writer, const struct written *written)
{
    const struct profile *profile = written->profile;
    uint64_t high_water = 0;
    bool is_recorded = false;
    FOR_TALLIES (tally, profile, TALLY_HEAP) {
        high_water += tally->values[1];
        is_recorded = true;
    }
    WRITE(writer, NULL, "DELETE FROM heap_mark WHERE process = ?", "i", written->process);
    WRITE(writer, NULL, "DELETE FROM allocation WHERE process = ?", "i", written->process);
    if (!is_recorded)
        return;

    AUTO_FREE struct allocations *sums = must_calloc(profile->paths.count + 1, sizeof *sums);
    FOR_TALLIES (tally, profile, TALLY_HEAP_SITE)
        add(&sums[tally->path], tally->values, high_water);
    WRITE(writer, NULL, "INSERT INTO heap_mark VALUES (?, ?)", "ii", written->process,
          not_negative(high_water));
    for (size_t path = 0; path <= profile->paths.count; path++) {
        const struct allocations *sum = &sums[path];
        if (sum->count)
            WRITE(writer, NULL, "INSERT INTO allocation VALUES (?, ?, ?, ?, ?, ?, ?)", "iiiiiii",
                  written->process, I(path), not_negative(sum->count), not_negative(sum->bytes),
                  not_negative(MIN(sum->frees, sum->count)), not_negative(sum->peak_bytes),
                  not_negative(sum->live_bytes));
    }
}
