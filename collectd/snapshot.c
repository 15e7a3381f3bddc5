#include "collectd/snapshot.h"

#include <stdlib.h>

#include "collectd/sampling/sampler.h"
#include "collectd/trace/tracer.h"

struct record record_copy(struct record *record)
{
    struct record copy = *record;
    copy.program = must_strdup(record->program);
    copy.command = must_strdup(record->command);
    copy.profile = profile_copy(&record->profile);
    copy.activity = activity_copy(&record->activity);
    record->readings = (reading_list){0};
    sampler_hold(record->samples);
    tracer_hold(record->trace);
    return copy;
}

void record_clear(struct record *record)
{
    free(record->program);
    free(record->command);
    free(record->readings.items);
    profile_clear(&record->profile);
    activity_clear(&record->activity);
    sampler_release(record->samples);
    tracer_release(record->trace);
    *record = (struct record){0};
}

void snapshot_clear(struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->records.count; i++)
        record_clear(&snapshot->records.items[i]);
    for (size_t i = 0; i < snapshot->launcher_keys.count; i++)
        free(snapshot->launcher_keys.items[i]);
    free(snapshot->records.items);
    free(snapshot->launcher_keys.items);
    *snapshot = (struct snapshot){0};
}
