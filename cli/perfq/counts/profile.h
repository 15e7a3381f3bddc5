/* Each routine's counts: a rank at a time, so that memory does not grow with the job. */
#pragma once

#include "cli/perfq/counts/sums.h"
#include "support/map.h"

#define AUTO_PROFILE CLEANUP(profile_clear)
#define NO_THREAD (-1)

struct counted_routine {
    size_t number; /* in the profile, in the order of first calls */
    int64_t thread;
    char *name, *group;
    bool is_root; /* the own row of the program, or if threads are apart of any thread */
    int64_t ranks;
    wide_int calls, subrs, bytes;
    double incl_s;
    struct sums sums;
};

struct profile {
    int64_t rank;
    struct sums total; /* of the whole process */
    struct reasons reasons;
    ARRAY(struct counted_routine *) routines;
    struct map by_name;
};

/* False to stop. It may reorder the routines. */
typedef bool profile_visitor(struct profile *profile, void *context);

/* Visits the ranks in order. A routine's threads are added up, unless they are to be apart. */
int profile_each_rank(struct request *request, const struct measures *measures, bool threads_apart,
                      profile_visitor *visit, void *context);

/* Adds one of a rank's routines to a profile of several ranks. Returns the routine there. */
struct counted_routine *profile_merge(struct profile *job, const struct counted_routine *routine);

/* By thread, and then from the most inclusive time down. */
void profile_sort(struct profile *profile);

void profile_clear(struct profile *profile);
