/* The agent's life in a process: dormant, recording, gone.
 *
 * The process that perfd-wrap became records from its start. Any other stays dormant, with no
 * arena, socket or thread, until it joins. */
#pragma once

#include <stdbool.h>

#include "proto/clock.h"

/* Starts recording, unless it has. False, with one line said, if it cannot. */
bool process_join(void);

/* Whether a probe should go on to process_serve_probes: if others have, or if it may join a fresh
 * process, or may join a child of fork too. It costs next to nothing. */
bool process_wants_probes(bool may_join, bool may_join_forked);

/* Joins as a program that is a run in its own right, and starts sending batches. */
bool process_serve_probes(void);

/* Makes the process a rank of an MPI run, and starts sending batches. */
void process_enter_world(int rank, int size, const char *library);

/* Ends the agent's thread, unless probes need it. The collector goes on reading the arena. */
void process_leave_world(void);

/* Has all so far published, before the launcher kills the whole job. */
void process_checkpoint(void);

/* The one line about a fault that all of a node's ranks share: only the first of them says it. */
void process_complain(const char *text);

/* The same for MPI calls that pass us by. Reports will say so too. */
void process_miss_mpi(const char *why);
