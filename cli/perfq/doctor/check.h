/* The doctor's checks. Each runs in a process of its own, which may crash or hang, and so need not
 * release what it takes. */
#pragma once

#include "support/alloc.h"
#include "support/config.h"

enum health {
    HEALTH_OK,
    HEALTH_SKIPPED, /* because of another fault */
    HEALTH_WARNING, /* jobs are recorded, but with less than could be */
    HEALTH_FAULT,
};

struct verdict {
    const char *check;
    enum health health;
    char detail[1536], remedy[512];
};

struct patient {
    const struct config *config;
    const char *config_fault; /* or NULL */
    const char *store;        /* as --store gives it, or NULL */
    const char *program;      /* that the user means to run, or NULL */
    int pipe;
};

struct verdicts {
    ARRAY(struct verdict) all;
};

/* Gives one verdict or more. */
typedef void check(const struct patient *patient);

void check_run(const char *name, check *function, struct patient patient,
               struct verdicts *verdicts);

/* `remedy` is NULL if nothing is to be done. */
void verdict(const struct patient *patient, enum health health, const char *remedy,
             const char *format, ...) PRINTF(4, 5);

/* Runs a command, found on PATH, and keeps the start of both its outputs. `environment` may be NULL
 * for ours. True if it exits with 0. */
bool check_command(char *const *argv, char *const *environment, char *output, size_t size);

check check_installation, check_configuration, check_metrics, check_store, check_runtime;
check check_counters, check_hardware, check_papi, check_sampling, check_clock;
check check_mpi, check_recording, check_collectors, check_service;
