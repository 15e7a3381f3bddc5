/* What perfd-wrap settled with the site for this job on this node, passed on to the agent.
 *
 * Launchers copy variables from one node to the others, and job scripts to the jobs that they
 * submit, so the variables' names say which job and node they hold for. They are no interface. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "proto/perfd.pb-c.h"

/* No text is NULL. */
struct admission {
    Wire__Pause__State monitors;
    const char *reason; /* why they are not paused */
    int64_t until_ms;
    int64_t keeper_wait_ms; /* how long the keeper's hooks may take; 0 if there is no keeper */
    const char *service;    /* its socket, if it is to start the collector */
    const char *runtime;    /* the directory that it gave us, if any */
};

#define ADMISSION_NONE ((struct admission){.reason = "", .service = "", .runtime = ""})

/* False, with ADMISSION_NONE, if no perfd-wrap of this job ran on this node. The texts are in the
 * environment. It allocates nothing. */
bool admission_import(struct admission *admission);

/* Also drops those of other jobs and nodes. */
void admission_export(const struct admission *admission);
