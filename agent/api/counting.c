/* The functions of perfd.h and perfd.f90 for counters. */
#include <math.h>

#include "agent/api/fortran.h"
#include "agent/api/perfd.h"
#include "agent/api/probe.h"
#include "agent/counters/codes.h"
#include "agent/counters/counters.h"
#include "agent/counters/ledger.h"

EXPORT int perfd_add_counters_(const char *list, hidden_length length);
EXPORT double perfd_count_(const char *name, const char *event, hidden_length name_length,
                           hidden_length event_length);
EXPORT int perfd_event_code_(const char *event, int *code, hidden_length length);
EXPORT int perfd_event_name_(const int *code, char *event, hidden_length length);

int perfd_add_counters(const char *list)
{
    struct event_list added;
    struct error told;
    return list && probe_thread() ? counters_add(list, true, &added, &told) : -1;
}

static double count_of(const char *name, size_t length, const char *event)
{
    const struct thread *thread = event ? probe_thread() : NULL;
    if (!thread)
        return -1;
    ledger_update();
    const struct region *region = probe_region(name, length, region_user);
    double seconds = probe_seconds(region), value;
    struct counts counts;
    struct error ignored;
    ledger_region_counts(thread, load_relaxed(&region->id), &counts);
    if (seconds < 0 || counts_value(&counts, seconds, event, &value, &ignored) < 0 || isnan(value))
        return -1;
    return value;
}

double perfd_count(const char *name, const char *event)
{
    return count_of(name, PROBE_TERMINATED, event);
}

int perfd_event_code(const char *event, int *code)
{
    struct error ignored;
    return event && code ? codes_of_name(event, code, &ignored) : -1;
}

int perfd_event_name(int code, char *event, int size)
{
    char name[PERFD_EVENT_SIZE];
    struct error ignored;
    if (!event || codes_to_name(code, name, &ignored) < 0 || (int)strlen(name) >= size)
        return -1;
    memcpy(event, name, strlen(name) + 1);
    return 0;
}

/* NULL if it does not fit. */
static const char *terminated(char *room, size_t size, const char *text, hidden_length length)
{
    size_t trimmed = fortran_trimmed(text, length);
    if (trimmed >= size)
        return NULL;
    *(char *)mempcpy(room, text, trimmed) = '\0';
    return room;
}

int perfd_add_counters_(const char *list, hidden_length length)
{
    char room[PLAN_LIST_SIZE];
    return perfd_add_counters(terminated(room, sizeof room, list, length));
}

double perfd_count_(const char *name, const char *event, hidden_length name_length,
                    hidden_length event_length)
{
    char room[PERFD_EVENT_SIZE];
    return count_of(name, fortran_trimmed(name, name_length),
                    terminated(room, sizeof room, event, event_length));
}

int perfd_event_code_(const char *event, int *code, hidden_length length)
{
    char room[PERFD_EVENT_SIZE];
    return perfd_event_code(terminated(room, sizeof room, event, length), code);
}

int perfd_event_name_(const int *code, char *event, hidden_length length)
{
    char name[PERFD_EVENT_SIZE];
    if (perfd_event_name(*code, name, sizeof name) < 0 || strlen(name) > length)
        return -1;
    memcpy(memset(event, ' ', length), name, strnlen(name, length));
    return 0;
}
