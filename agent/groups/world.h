/* For a group whose library makes ranks of processes, as MPI does. All of this keeps errno. */
#pragma once

#include "agent/groups/traced.h"

/* As in agent/life/process.h. */
EXPORT void perfd_traced_join(void);
EXPORT void perfd_traced_enter_world(int rank, int size, const char *library);
EXPORT void perfd_traced_checkpoint(void);
EXPORT void perfd_traced_complain(const char *text);

/* Adds one access to a rank's memory to the matrix, and its bytes to the call's row. */
EXPORT void perfd_traced_access(struct arena_path *path, enum peer_way way, int rank,
                                uint64_t bytes);
