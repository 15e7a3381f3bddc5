/* Who this process is: its job, run, rank and program, and where its results go. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "client-lib/launch.h"
#include "client-lib/wrapped.h"
#include "proto/perfd.pb-c.h"
#include "support/error.h"

struct identity {
    Wire__Hello hello; /* points into the rest */
    Wire__Stamp start;
    struct launch launch;
    struct wrapped wrapped;
    char store[PATH_MAX];
    char job[PROTOCOL_NAME_LIMIT + 1], node[PROTOCOL_NAME_LIMIT + 1];
    char program[NAME_MAX + 1], command[PROTOCOL_COMMAND_LIMIT + 1], mpi_library[128];
    char run_key[17], wrapper_keys[WRAPPED_DEPTH + 2][17], *launcher_keys[WRAPPED_DEPTH + 2];
    uint64_t own_key; /* of the run that it is without MPI, once it stands alone */
    bool is_forked;
};

/* Notes the command line, before the program can change it. */
void identity_set_command(struct identity *identity, char **argv);

/* Reads the environment. The process is taken for a program without MPI. A child of fork stays
 * in its parent's job, and is no rank of its parent's launch. */
int identity_read(struct identity *identity, struct stamp start, bool is_forked,
                  struct error *error);

/* The line that names the job, which perfd-wrap would have said. */
void identity_announce(const struct identity *identity);

/* Makes it a run that the runs of its descendants do not replace, as they would a shell's. */
void identity_stand_alone(struct identity *identity);

/* Makes it a rank of an MPI run. */
void identity_set_world(struct identity *identity, int rank, int size, const char *library);
