/* Removes what perfd wrote and nobody needs any more. A sweep goes on past what it cannot do. */
#pragma once

#include <stdint.h>

#include "sql/find/run.h"

/* Something that was removed, or would have been. */
struct swept {
    const char *kind; /* "run", "launcher", "socket" or "working" */
    const char *path;
    const struct run *run; /* NULL for a file of the runtime directory */
    double updated;
    int64_t bytes;
};

struct sweep {
    double before;   /* what was last written before this moment goes */
    const char *job; /* ID or ID.RUN to look at that alone, or NULL */
    bool dry_run;
    void (*tell)(const struct swept *swept, void *context);
    void *context;
    struct texts *problems; /* what could not be read or removed */
    size_t failures;        /* how much could not be removed */
};

/* Leaves runs that are running or cannot be read in full, and files that are not a node's.
 * It removes nothing through a link, though `store` itself may be one. */
void sweep_store(struct sweep *sweep, const char *store);

/* The user's directory on this node: dead sockets, and results that never reached their store. */
void sweep_runtime(struct sweep *sweep);

/* Removes `name` from an open directory, unless this is a dry run. False, with the problem noted
 * under `path`, if it is still there. */
bool sweep_unlink(struct sweep *sweep, int directory, const char *name, const char *path);
