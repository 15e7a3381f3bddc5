/* The kernel's generic events, which need no knowledge of the CPU. Nothing here allocates. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "support/error.h"

struct perf_event {
    const char *name;    /* as PAPI lists it */
    const char *aliases; /* each followed by a blank; PAPI's preset is first, if there is one */
    __u32 type;
    __u64 config;
    bool is_in_kernel; /* it would count nothing in user mode */
    const char *meaning;
};

extern const struct perf_event perf_events[];
extern const size_t perf_event_count;

/* By name or alias, in any letter case, with or without "perf::". NULL if it is none of these. */
const struct perf_event *perf_event_find(const char *name);

/* Attributes that count the event from the moment that it is opened, in user mode if that can be.
 */
struct perf_event_attr perf_event_attributes(const struct perf_event *event);

/* For one thread (0 is the caller) on any CPU. `group` may be -1. A descriptor that is closed on
 * exec, or -1 with errno. The first call on an idle machine can take 20 ms. */
int perf_event_open(struct perf_event_attr *attributes, pid_t thread, int group);

/* Whether this process may open any at all; if not, why. It takes no time. */
int perf_events_check(struct error *why);

/* The same question, asked first by a child where system calls are filtered, since a filter may
 * kill the caller. perf_event_open then fails from now on instead. Not for inside a program. */
bool perf_events_are_forbidden(void);

/* Says why perf_event_open failed with errno, in words that read well after "not counted: ".
 * Returns -1. */
int perf_event_explain(const struct perf_event_attr *attributes, struct error *why);

/* kernel.perf_event_paranoid; INT_MIN if it cannot be read. */
int perf_event_paranoia(void);
