/* Waits at collectives. A rank waited for the last one that entered while it was inside; in a
 * collective from a root, for the root if that came later than itself. */
#pragma once

#include "cli/perfq/waits/held.h"

struct collectives *collectives_create(struct stage *stage);
void collectives_destroy(struct collectives *collectives);

void collectives_start(struct collectives *collectives, size_t strand, uint32_t routine,
                       int64_t time_ns, const struct trace_collective *collective);

/* A rank has come back to MPI, which its latest non-blocking collective may have needed. */
void collectives_resume(struct collectives *collectives, const struct presence *presence);

/* At the end of a request, which need not be a collective's. */
void collectives_complete(struct collectives *collectives, size_t strand, uint64_t request);

/* At the exit of any MPI call. */
void collectives_leave(struct collectives *collectives, size_t strand);
