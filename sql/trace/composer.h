/* Writes a node's trace file from events that the caller makes up, for tests and benchmarks.
 * trace_next gives them back as they went in, though routines get other numbers. */
#pragma once

#include "sql/trace/trace.h"

struct composer;

/* The file is DIRECTORY/NODE.trace. `world_size` is 0 for a run without MPI. An event's `routine`
 * is a place in `routines`, which must outlast the composer. */
struct composer *composer_create(const char *directory, const char *node, uint32_t world_size,
                                 const struct trace_routine *routines);

/* MPI_COMM_WORLD needs no definition. */
void composer_define_comm(struct composer *composer, const struct trace_comm *comm);

/* Before the first event, for each value that a TRACE_COUNTS has. */
void composer_define_counter(struct composer *composer, const char *name);

/* Each thread's events come in their order, from the entry of its own row on. Only an entry needs
 * a `routine`, and none `is_cut`: a gap cuts what is open, and the next event takes that up again.
 * What is open at the end is cut at the rank's last event. */
void composer_add(struct composer *composer, int rank, int thread, const struct trace_event *event);

/* Writes the rest, and frees the composer. */
int composer_finish(struct composer *composer, struct error *error);
