/* What perfd-wrap tells the agent in the program and its descendants, through PERFD_WRAPPED.
 * The variable is private to one installation, and no interface. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "proto/clock.h"

#define WRAPPED_VARIABLE "PERFD_WRAPPED"
#define WRAPPED_DEPTH 4

struct wrapped {
    pid_t pid; /* with the token: the process that perfd-wrap became */
    uint64_t token;
    uid_t uid;          /* before the program entered any user namespace */
    struct stamp start; /* by the cycle counter */
    bool problem_told;
    bool wanted_pause; /* of the monitors on its own node */
    /* The run that the process is as long as it starts no MPI, then those of enclosing wrappers.
     * Unused entries are 0. */
    uint64_t keys[WRAPPED_DEPTH];
};

/* False, with *wrapped zeroed, if no perfd-wrap is among this process's ancestors. */
bool wrapped_import(struct wrapped *wrapped);

/* The run of a wrapped ancestor that the launcher has hidden from us, or 0. */
uint64_t wrapped_hidden_key(void);

int wrapped_export(const struct wrapped *wrapped);
