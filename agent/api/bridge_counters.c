/* The part of bridge.h that is about counters. */
#include "agent/api/bridge.h"
#include "agent/counters/codes.h"
#include "agent/counters/counters.h"
#include "agent/counters/path_rows.h"

int perfd_bridge_count(const char *list, struct event_list *added, struct error *error)
{
    added->count = 0;
    if (!probe_thread())
        return error_set(error, "nothing is counted, as the process is not being recorded");
    return counters_add(list, false, added, error);
}

int perfd_bridge_value(const struct counts *counts, double seconds, const char *word, double *value,
                       struct error *error)
{
    return counts_value(counts, seconds, word, value, error);
}

void perfd_bridge_path_counts(const struct arena_path *path, struct counts *counts)
{
    path_rows_counts(path, counts);
}

int perfd_bridge_name_to_code(const char *name, int *code, struct error *error)
{
    return codes_of_name(name, code, error);
}

int perfd_bridge_code_to_name(int code, char name[CATALOGUE_EVENT_LIMIT + 1], struct error *error)
{
    return codes_to_name(code, name, error);
}

const char *perfd_bridge_event_name(size_t event)
{
    return event < load_acquire(&counted.event_count) && counted.events[event].term_count
               ? counted.events[event].plan.name
               : NULL;
}

int perfd_bridge_start_programs_papi(struct error *error)
{
    return !papi_is_programs() || papi_load(error) ? 0 : -1;
}
