#include "collectd/write/counts.h"

#include <sys/param.h>

#include "collectd/counts.h"
#include "proto/count.h"
#include "support/cleanup.h"
#include "support/counters/catalogue.h"

/* NULL for a count that is exact. */
static char *note_of(const struct written *written, const struct profile_tally *total)
{
    uint64_t flags = total->values[TOTAL_FLAGS], id = total->values[TOTAL_REASON];
    const char *reason = id && id <= written->profile->regions.count
                             ? profile_name(written->profile, (uint32_t)id)
                             : "the reason was not recorded";
    if (flags & COUNT_MISSING)
        return must_strdup(reason);
    if (flags & COUNT_PARTIAL)
        return must_format("part of it went uncounted: %s", reason);
    if (flags & COUNT_MULTIPLEXED)
        return must_strdup("multiplexed: counted for part of the time, and scaled up");
    if (!(flags & COUNT_FINAL) && written->record->state != PROCESS_RUNNING)
        return must_strdup("as last read, shortly before the process ended");
    return NULL;
}

static void write_paths(struct writer *writer, const struct written *written,
                        const struct profile_tally *total, int64_t event)
{
    AUTO_FREE struct path_count *counts = counts_of(written->profile, written->times, total);
    for (size_t i = 0; i < written->profile->paths.count; i++) {
        if (counts[i].is_known)
            WRITE(writer, NULL,
                  "REPLACE INTO path_count (process, path, event, incl, excl, estimated)"
                  " VALUES (?, ?, ?, ?, ?, ?)",
                  "iiiiii", written->process, I(i + 1), event, I(counts[i].incl), I(counts[i].excl),
                  I(counts[i].is_estimate));
    }
}

void write_counts(struct writer *writer, const struct written *written)
{
    int position = 0;
    /* After exec, the new program's paths have the ids of the old one's. */
    WRITE(writer, NULL, "DELETE FROM path_count WHERE process = ?", "i", written->process);
    WRITE(writer, NULL, "DELETE FROM process_count WHERE process = ?", "i", written->process);
    FOR_TALLIES (total, written->profile, TALLY_PROCESS_COUNT) {
        if (!total->name || position == CATALOGUE_MOST_CHOSEN)
            continue;
        bool is_missing = total->values[TOTAL_FLAGS] & COUNT_MISSING;
        int64_t event = write_event(writer, profile_name(written->profile, total->name));
        AUTO_FREE char *note = note_of(written, total);
        WRITE(writer, NULL,
              "REPLACE INTO process_count (process, event, position, value, estimated, note)"
              " VALUES (?, ?, ?, ?, ?, ?)",
              "iiiIiT", written->process, event, I(position),
              is_missing ? -1 : I(MIN(total->values[TOTAL_VALUE], INT64_MAX)),
              I(note && !is_missing), note);
        position++;
        if (!is_missing)
            write_paths(writer, written, total, event);
    }
}
