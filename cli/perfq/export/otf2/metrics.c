#include "cli/perfq/export/otf2/metrics.h"

#include <sys/param.h>

#define MOST_COUNTERS 64 /* far more than a run can ask for */

static size_t count_of(const struct metrics *metrics)
{
    return MIN(metrics->contents->counter_count, MOST_COUNTERS);
}

void metrics_write(struct metrics *metrics, OTF2_EvtWriter *writer, const struct trace_event *event)
{
    OTF2_Type types[MOST_COUNTERS];
    OTF2_MetricValue values[MOST_COUNTERS];
    uint64_t present = 0;
    uint8_t count = 0;
    for (size_t i = 0; i < count_of(metrics); i++) {
        if (event->counts[i] == TRACE_NO_COUNT)
            continue;
        present |= 1ULL << i;
        types[count] = OTF2_TYPE_UINT64;
        values[count++].unsigned_int = (uint64_t)MAX(event->counts[i], 0);
    }
    if (count == 0)
        return;
    size_t kind = 0;
    while (kind < metrics->classes.count && metrics->classes.items[kind] != present)
        kind++;
    if (kind == metrics->classes.count)
        *array_push(&metrics->classes) = present;
    OTF2_EvtWriter_Metric(writer, NULL, (OTF2_TimeStamp)event->time_ns, (OTF2_MetricRef)kind, count,
                          types, values);
}

void metrics_define(const struct metrics *metrics, struct definer *definer)
{
    for (size_t i = 0; i < count_of(metrics); i++) {
        OTF2_StringRef name = definer_string(definer, metrics->contents->counters[i]);
        OTF2_GlobalDefWriter_WriteMetricMember(definer->writer, (OTF2_MetricMemberRef)i, name, name,
                                               OTF2_METRIC_TYPE_PAPI, OTF2_METRIC_ACCUMULATED_START,
                                               OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0,
                                               definer_string(definer, "#"));
    }
    bool is_strict = !metrics->is_sparse && metrics->classes.count == 1;
    for (size_t kind = 0; kind < metrics->classes.count; kind++) {
        OTF2_MetricMemberRef members[MOST_COUNTERS];
        uint8_t count = 0;
        for (size_t i = 0; i < count_of(metrics); i++) {
            if (metrics->classes.items[kind] >> i & 1)
                members[count++] = (OTF2_MetricMemberRef)i;
        }
        OTF2_GlobalDefWriter_WriteMetricClass(definer->writer, (OTF2_MetricRef)kind, count, members,
                                              is_strict ? OTF2_METRIC_SYNCHRONOUS_STRICT
                                                        : OTF2_METRIC_SYNCHRONOUS,
                                              OTF2_RECORDER_KIND_CPU);
    }
}
