/* What the counters report has rows for: the whole program and each routine, in the job, in each
 * rank or in each thread. */
#pragma once

#include "cli/perfq/counts/profile.h"

enum breakdown {
    BY_JOB,
    BY_RANK,
    BY_THREAD
};

struct subject {
    int64_t rank, thread; /* where the breakdown has them; the thread may be NO_THREAD */
    const char *name, *group;
    bool is_process; /* its counts are those of whole processes */
    const struct sums *sums;
    const struct reasons *reasons;
};

/* False to stop. */
typedef bool subject_visitor(const struct subject *subject, void *context);

/* Reads --by. */
int subjects_breakdown(struct request *request, enum breakdown *breakdown);

/* In the report's order: each total, and then its routines from the most time down. */
int subjects_each(struct request *request, const struct measures *measures,
                  enum breakdown breakdown, subject_visitor *visit, void *context);

static inline bool subject_has(const struct subject *subject, const struct measure *measure)
{
    return subject->is_process || measure->is_per_routine;
}
