#include "collectd/faults.h"

#include <string.h>

#include "support/cleanup.h"

#define MOST_NAMED 10

struct fault {
    const char *kind;
    const char *things, *lack; /* always plural, since reports add up the ranks' counts */
    uint64_t (*count)(const struct record *record, const struct profile_path *path);
};

/* In a process that was killed, an open region is no fault of the program's. */
static uint64_t missing_ends(const struct record *record, const struct profile_path *path)
{
    bool left_open = record->state == PROCESS_EXITED && path->opened &&
                     strcmp(profile_group(&record->profile, path->region), "user") == 0;
    return path->extras.missing_ends + left_open;
}

static uint64_t stray_ends(const struct record *record, const struct profile_path *path)
{
    (void)record;
    return path->extras.stray_ends;
}

static const struct fault faults[] = {
    {"missing_ends", "calls", "had no end", missing_ends},
    {"stray_ends", "ends", "had no begin", stray_ends},
};

static void list_fault(const struct record *record, const struct fault *fault, fault_sink *sink,
                       void *context)
{
    const struct profile *profile = &record->profile;
    AUTO_FREE uint64_t *counts = must_calloc(profile->regions.count + 1, sizeof *counts);
    for (size_t i = 0; i < profile->paths.count; i++)
        counts[profile->paths.items[i].region] += fault->count(record, &profile->paths.items[i]);

    uint64_t others = 0;
    for (uint32_t region = 1, named = 0; region <= profile->regions.count; region++) {
        if (counts[region] && named++ < MOST_NAMED) {
            AUTO_FREE char *text = must_format("%s of region \"%s\" %s", fault->things,
                                               profile_name(profile, region), fault->lack);
            sink(context, fault->kind, counts[region], text);
        } else {
            others += counts[region];
        }
    }
    if (others) {
        AUTO_FREE char *text = must_format("%s of other regions %s", fault->things, fault->lack);
        sink(context, fault->kind, others, text);
    }
}

void faults_list(const struct record *record, fault_sink *sink, void *context)
{
    for (size_t i = 0; i < LENGTH(faults); i++)
        list_fault(record, &faults[i], sink, context);

    uint64_t untimed = 0;
    for (size_t i = 0; i < record->profile.paths.count; i++)
        untimed += record->profile.paths.items[i].extras.untimed_calls;
    if (untimed)
        sink(context, "untimed_calls", untimed,
             "tiny calls were counted but not timed, so their times are estimates; "
             "perfd-wrap --throttle off times them all");
}
