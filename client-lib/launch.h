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

/* PERFD_NODE, else the batch system's name for this node, else the host name. */
void launch_node(char node[PROTOCOL_NAME_LIMIT + 1]);

/* Equal for processes that the batch system ends together, and which can thus share a collector. */
uint64_t launch_scope(void);
