/* The summary set: a few counters of a whole process, which the collector opens and reads from
 * outside. The program gets no descriptor, thread or cost per call, and the counts outlive it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define SUMMARY_EVENTS 6

extern const char *const summary_events[SUMMARY_EVENTS];

/* All zeros for a process that has no summary set. */
struct summary_counts {
    bool is_wanted, has_yielded;
    struct summary_count {
        bool is_counted, is_estimate;
        uint64_t value;
        char note[120]; /* why it is not counted, or an estimate */
    } counts[SUMMARY_EVENTS];
};

struct summary;

/* Returns at once: the kernel can take 20 ms to open the first counter. */
struct summary *summary_start(pid_t pid);

/* The counters go on while anyone has a share. Both take NULL. */
struct summary *summary_share(struct summary *summary);
void summary_release(struct summary *summary);

/* Closes the counters, for a process that has its own. It takes NULL. */
void summary_stop(struct summary *summary);

/* The program may have changed: the next read looks whether it uses counters itself. */
void summary_look_again(struct summary *summary);

/* The counts since the process began. Closes the counters if the program uses any itself. */
void summary_read(struct summary *summary, struct summary_counts *counts);
