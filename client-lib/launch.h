/* What the launcher and the batch system say about this process. Nothing here allocates. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "proto/frame.h"

struct launch {
    bool launched; /* by a launcher that we know; else it is rank 0 of 1 */
    uint64_t key;  /* the same in all processes of this launch, and in no other */
    uint32_t rank, size;
    bool first_on_node; /* this one speaks for the node */
};

/* Call it before MPI starts, which adds variables of its own. */
struct launch launch_read(void);

/* The batch system's id for the job, or NULL. */
const char *launch_batch_job(void);

/* A short id for a job that has none. */
void launch_name_job(uint64_t key, char job[PROTOCOL_NAME_LIMIT + 1]);

/* Hydra gives the ranks on all nodes mpiexec's variables. This finds the value that one has on this
 * node, beneath that; false under any other launcher. */
bool launch_hidden_variable(const char *name, char *value, size_t size);

/* PERFD_NODE, else the batch system's name for this node, else the host name. */
void launch_node(char node[PROTOCOL_NAME_LIMIT + 1]);

/* Equal for the processes on one node; for those of one batch job there; and for those that the
 * batch system ends together, with any daemon that one of them started. */
uint64_t launch_node_id(void);
uint64_t launch_job_scope(void);
uint64_t launch_step_scope(void);
