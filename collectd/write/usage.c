#include "collectd/write/usage.h"

#include <math.h>
#include <unistd.h>

static int64_t if_known(bool is_known, uint64_t value)
{
    return is_known ? I(value & INT64_MAX) : -1;
}

void write_usage(struct writer *writer, const struct written *written)
{
    const struct usage *usage = &written->record->usage;
    bool is_watched = usage->watched_s > 0;
    WRITE(writer, NULL, "REPLACE INTO process_usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          "iTDDDDITIIIII", written->process, usage->has_groups ? usage->groups : NULL,
          is_watched ? usage->watched_s : NAN, is_watched ? usage->cpu_s : NAN,
          usage->has_queue ? usage->running_s : NAN, usage->has_queue ? usage->queued_s : NAN,
          or_null(usage->threads), usage->cpus[0] ? usage->cpus : NULL,
          if_known(usage->has_io, usage->read_bytes), if_known(usage->has_io, usage->write_bytes),
          if_known(usage->has_growth, usage->growth_bytes),
          if_known(usage->has_growth, usage->least_growth_bytes),
          I(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE));
}
