/* Who called whom in a run: the paths of its ranks and threads, merged by their names. */
#pragma once

#include "cli/perfq/counts/measures.h"
#include "cli/perfq/request.h"
#include "cli/perfq/tree/tree.h"

#define AUTO_CALLS CLEANUP(calls_clear)

struct calls {
    /* A branch for each distinct path. A thread's own row hangs beneath its program's. */
    struct tree tree;
    ARRAY(struct routine *) routines; /* by number */
    double elapsed_s;                 /* of all ranks together */
    const struct measures *measures;  /* set beforehand, if figures are to have counts */
};

/* With --sites, calls from different places stay apart. */
int calls_read(struct calls *calls, struct request *request);

/* One with no calls yet. */
struct routine *calls_add_routine(struct calls *calls, const char *name, const char *group);

void calls_clear(struct calls *calls);
