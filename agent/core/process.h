/* The agent's life in a process: dormant, recording, gone.
 *
 * The process that perfd-wrap became records from its start. Any other stays dormant, with no
 * arena, socket or thread, until it joins. */
#pragma once

#include <stdbool.h>

/* Starts recording, unless it has. False, with one line said, if it cannot. */
bool process_join(void);

/* Makes the process a rank of an MPI run, and starts sending batches. */
void process_enter_world(int rank, int size, const char *library);

/* Ends the agent's thread. The collector goes on reading the arena. */
void process_leave_world(void);

/* Has all so far published, before the launcher kills the whole job. */
void process_checkpoint(void);

/* The one line about a fault that all of a node's ranks share: only the first of them says it. */
void process_complain(const char *text);
