#include "collectd/write/summary.h"

#include <sys/param.h>

void write_summary(struct writer *writer, const struct written *written)
{
    const struct summary_counts *summary = &written->record->summary;
    for (int i = 0; summary->is_wanted && i < SUMMARY_EVENTS; i++) {
        const struct summary_count *count = &summary->counts[i];
        int64_t event = write_event(writer, summary_events[i]);
        WRITE(writer, NULL,
              "REPLACE INTO process_count (process, event, position, value, estimated, note)"
              " VALUES (?, ?, ?, ?, ?, ?)",
              "iiiIiT", written->process, event, I(i),
              count->is_counted ? I(MIN(count->value, INT64_MAX)) : -1, I(count->is_estimate),
              count->note[0] ? count->note : NULL);
    }
}
